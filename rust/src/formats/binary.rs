//! word2vec binary: a `count dim` line, then each word, a space and `dim` little-endian floats.

use super::Format;
use super::rows::{Rows, require_writable};
use crate::control::Control;
use crate::error::{Error, Result, quote};
use crate::io::{atomic, input::Stream};
use crate::vectors::{Vectors, checked_norm};
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

/// Reads what follows the header.
pub fn read(stream: Stream, count: u64, mut rows: Rows, path: &Path) -> Result<Vectors> {
    let mut stream = BufReader::with_capacity(1 << 18, stream);
    let (mut field, mut vector) = (Vec::new(), Vec::new());
    let row_bytes = rows.dim.saturating_mul(4);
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
        let at_row = |fault: &str| {
            let place = format!("row {} of {count} ({})", rows.read() + 1, quote(word));
            Error::in_file(path, format!("read as word2vec binary, {place}: {fault}"))
        };
        if bytes < row_bytes {
            return Err(at_row("the file is cut off, or its header is wrong"));
        }
        let norm = checked_norm(&vector).map_err(|fault| at_row(&fault))?;
        rows.push(word, &vector, norm)?;
    }
    rows.expect(count, "", path)?;
    rows.finish(path)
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

pub fn save(vectors: &Vectors, path: &Path, control: &Control) -> Result<()> {
    let rule = "a word has no space or line feed";
    require_writable(vectors, Format::Word2VecBinary, rule, |word| {
        memchr::memchr2(b' ', b'\n', word).is_some()
    })?;
    atomic::write(path, control, |out| {
        writeln!(out, "{} {}", vectors.len(), vectors.dim())?;
        vectors.keys.iter().enumerate().try_for_each(|(row, word)| {
            let vector = vectors.table.row(row);
            let parts: [&[u8]; 4] = [word, b" ", bytemuck::cast_slice(&vector), b"\n"];
            parts.iter().try_for_each(|part| out.write_all(part))
        })
    })
}
