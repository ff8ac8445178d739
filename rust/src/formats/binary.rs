//! word2vec binary: a `count dim` line, then each word, a space and `dim` little-endian floats.

use super::Format;
use super::rows::{Rows, require_writable};
use crate::base::error::{Error, Result};
use crate::base::{atomic, control, key::quote};
use crate::input::bytes::Stream;
use crate::model::vectors::{Vectors, checked_norm};
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

/// The rest of a word with a space in it is sought in this many bytes of its vector.
const SPILLED_BYTES: usize = 64;

/// Reads what follows the header.
pub fn read(stream: Stream, count: u64, mut rows: Rows, path: &Path) -> Result<Vectors> {
    let mut stream = BufReader::with_capacity(1 << 18, stream);
    let mut field = Vec::new();
    let mut vector = Vec::new();
    let row_bytes = rows.dim.saturating_mul(4);
    // What to add to a complaint once a word has looked like part of a vector.
    let mut slip = String::new();
    while !rows.at_limit() {
        field.clear();
        let bytes = (stream.read_until(b' ', &mut field))
            .and_then(|_| read_floats(&mut stream, row_bytes, &mut vector))
            .map_err(Error::file("read", path))?;
        if bytes == 0 && field.trim_ascii().is_empty() {
            break;
        }
        // word2vec.c ends each vector with a line feed; gensim does not.
        let word = field.strip_suffix(b" ").unwrap_or(&field);
        let word = word.strip_prefix(b"\n").unwrap_or(word);
        let row = rows.read() + 1;
        if slip.is_empty() && is_garbled(word) {
            slip = format!(
                "; from row {row} on, the rows do not seem to line up: the header's dim is wrong, \
                 the numbers are not float32, or the file's line ends were converted"
            );
        }
        let at_row = |fault: &str| {
            let place = format!("row {row} of {count} ({})", quote(word));
            Error::in_file(path, format!("read as word2vec binary, {place}: {fault}{slip}"))
        };
        if bytes < row_bytes {
            return Err(at_row("the file is cut off, or its header is wrong"));
        }
        if !are_ordinary(vector.iter().copied().take(SPILLED_BYTES / 4)) {
            let ahead = stream.fill_buf().map_err(Error::file("read", path))?;
            if let Some(rest) = rest_of_word(bytemuck::cast_slice(&vector), ahead) {
                return Err(at_row(&format!(
                    "the word {} has a space, at which this format ends a word, so the rows do not \
                     line up: save the vectors as text, or with \"_\" for spaces",
                    quote(&[word, b" ", rest].concat())
                )));
            }
        }
        let norm = checked_norm(&vector).map_err(|fault| at_row(&fault))?;
        rows.push(word, &vector, norm)?;
    }
    rows.expect(count, &slip, path)?;
    let vectors = rows.finish(path)?;
    if !slip.is_empty() {
        control::warn(format!("{}: a word is not text{slip}", path.display()))?;
    }
    Ok(vectors)
}

/// Whether a word is more like bytes of floats than text in any encoding.
fn is_garbled(word: &[u8]) -> bool {
    word.iter().any(|&byte| byte < b' ')
        && (word.starts_with(b"\r\n") || str::from_utf8(word).is_err())
}

/// Whether numbers are of a size that training gives. Text and shifted bytes, as floats, are not.
fn are_ordinary(numbers: impl Iterator<Item = f32>) -> bool {
    // With no early exit, this compiles to a few vector instructions.
    numbers.fold(true, |all, number| all & ((number == 0.0) | (1e-12..1e6).contains(&number.abs())))
}

/// The text that `vector` starts with, if a space ends it and ordinary numbers follow, on into
/// the bytes `ahead`. gensim writes words with spaces, though nothing can read them back.
fn rest_of_word<'a>(vector: &'a [u8], ahead: &[u8]) -> Option<&'a [u8]> {
    let bytes = [vector, &ahead[..ahead.len().min(SPILLED_BYTES)]].concat();
    let text = bytes.iter().take(SPILLED_BYTES).take_while(|&&byte| byte >= b' ');
    let mut spaces = text.enumerate().filter(|&(_, &byte)| byte == b' ').map(|(at, _)| at);
    let end = spaces.find(|&space| {
        let shifted = bytes.get(space + 1..space + 1 + vector.len());
        let floats =
            shifted.map(|bytes| bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes));
        floats.is_some_and(are_ordinary) && str::from_utf8(&bytes[..space]).is_ok()
    })?;
    Some(&vector[..end.min(vector.len())])
}

/// Decodes up to `bytes` bytes into `vector`, and returns how many there were.
fn read_floats(
    stream: &mut BufReader<Stream>,
    bytes: usize,
    vector: &mut Vec<f32>,
) -> io::Result<usize> {
    let mut decode = |bytes: &[u8]| {
        vector.clear();
        vector.extend(bytes.as_chunks().0.iter().map(|&value| f32::from_le_bytes(value)));
        bytes.len()
    };
    if let Some(buffered) = stream.buffer().get(..bytes) {
        decode(buffered);
        stream.consume(bytes);
        return Ok(bytes);
    }
    let mut joined = Vec::new();
    stream.take(bytes as u64).read_to_end(&mut joined)?;
    Ok(decode(&joined))
}

pub fn save(vectors: &Vectors, path: &Path) -> Result<()> {
    let rule = "a word has no space or line feed";
    require_writable(vectors, Format::Word2VecBinary, rule, |word| {
        memchr::memchr2(b' ', b'\n', word).is_some()
    })?;
    atomic::write(path, |out| {
        writeln!(out, "{} {}", vectors.len(), vectors.dim())?;
        vectors.keys.iter().enumerate().try_for_each(|(row, word)| {
            let vector = vectors.table.row(row);
            let parts: [&[u8]; 4] = [word, b" ", bytemuck::cast_slice(&vector), b"\n"];
            parts.iter().try_for_each(|part| out.write_all(part))
        })
    })
}
