//! word2vec binary: a `count dim` line, then each word, a space and `dim` little-endian floats.

use super::Format;
use super::rows::{Rows, require_writable};
use crate::error::{Error, Result, quote};
use crate::io::{atomic, input::Stream};
use crate::vectors::{Vectors, checked_norm};
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

/// Reads what follows the header.
pub fn read(stream: Stream, count: u64, dim: usize, path: &Path) -> Result<Vectors> {
    let (mut stream, mut rows) = (BufReader::with_capacity(1 << 18, stream), Rows::default());
    let (mut field, mut bytes, mut vector) = (Vec::new(), Vec::new(), Vec::new());
    let row_bytes = (dim as u64).saturating_mul(4);
    loop {
        field.clear();
        bytes.clear();
        stream
            .read_until(b' ', &mut field)
            .and_then(|_| stream.by_ref().take(row_bytes).read_to_end(&mut bytes))
            .map_err(Error::file("read", path))?;
        if bytes.is_empty() && field.trim_ascii().is_empty() {
            break;
        }
        // word2vec.c ends each vector with a line feed; gensim does not.
        let word = field.strip_suffix(b" ").unwrap_or(&field);
        let word = word.strip_prefix(b"\n").unwrap_or(word);
        let at_row = |fault: &str| {
            let place = format!("row {} of {count} ({})", rows.read() + 1, quote(word));
            Error::in_file(path, format!("read as word2vec binary, {place}: {fault}"))
        };
        if (bytes.len() as u64) < row_bytes {
            return Err(at_row("the file is cut off, or its header is wrong"));
        }
        vector.clear();
        vector.extend(bytes.as_chunks().0.iter().map(|&value| f32::from_le_bytes(value)));
        let norm = checked_norm(&vector).map_err(|fault| at_row(&fault))?;
        rows.push(word, &vector, norm)?;
    }
    rows.expect(count, "", path)?;
    rows.finish(dim, path)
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
