//! word2vec, GloVe and spaCy text: an optional `count dim` line, then a word and `dim` numbers on each line.

use super::Format;
use super::fields::{
    BOM, decimals, fields, has_space, lines, may_be_cut, parse_row, trim_end, trim_start,
};
use super::rows::{Rows, require_writable};
use crate::base::error::{Error, Result};
use crate::base::{atomic, control, key::quote};
use crate::input::bytes::Stream;
use crate::model::vectors::{Vectors, checked_norm};
use crate::text::interner::Strings;
use rayon::{ThreadPool, prelude::*};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

/// A block of text is one thread's task, and stays in its cache.
const BLOCK_BYTES: usize = 1 << 18;
/// The numbers that make about one block of text.
const BLOCK_VALUES: usize = BLOCK_BYTES / 12;
/// The blocks that are in memory together.
const BATCH_BLOCKS: usize = 32;

/// Reads the rows, which start after `lines` lines. `count` is the header's, if there is one.
pub fn read(
    stream: Stream,
    count: Option<u64>,
    rows: Rows,
    lines: u64,
    path: &Path,
) -> Result<Vectors> {
    let mut stream = BufReader::with_capacity(1 << 16, stream);
    let dim = rows.dim;
    let mut wanted = rows.limit;
    let mut reader = Reader { path, dim, lines, rows, spaced: None, ends_in_unk: false };
    let mut texts = Vec::new();
    let mut blocks = Vec::new();
    loop {
        // The pool parses one batch while this thread stores the last and reads the next.
        let parsed = std::mem::take(&mut blocks);
        let next = control::pool()?.in_place_scope(|scope| {
            scope.spawn(|_| {
                blocks = texts.par_iter().map(|text: &Vec<u8>| Block::parse(text, dim)).collect()
            });
            parsed.into_iter().try_for_each(|block| reader.store(block))?;
            read_batch(&mut stream, &mut wanted).map_err(Error::file("read", path))
        })?;
        if next.is_empty() && blocks.is_empty() {
            return reader.finish(count);
        }
        texts = next;
    }
}

/// Blocks of whole lines; none at the end of the file, or once no more rows are `wanted`.
fn read_batch(stream: &mut impl BufRead, wanted: &mut Option<u64>) -> io::Result<Vec<Vec<u8>>> {
    let mut texts = Vec::new();
    while texts.len() < BATCH_BLOCKS && *wanted != Some(0) && !stream.fill_buf()?.is_empty() {
        let mut text = Vec::with_capacity(BLOCK_BYTES + BLOCK_BYTES / 8);
        if let Some(wanted) = wanted {
            while let start = text.len()
                && start < BLOCK_BYTES
                && *wanted > 0
                && stream.read_until(b'\n', &mut text)? > 0
            {
                *wanted -= u64::from(!trim_start(&text[start..]).is_empty());
            }
        } else {
            stream.by_ref().take(BLOCK_BYTES as u64).read_to_end(&mut text)?;
            stream.read_until(b'\n', &mut text)?;
        }
        texts.push(text);
    }
    Ok(texts)
}

/// Puts parsed blocks together in the order of the file.
struct Reader<'a> {
    path: &'a Path,
    dim: usize,
    lines: u64,
    rows: Rows,
    /// The first word with white space in it, and its line.
    spaced: Option<(u64, String)>,
    ends_in_unk: bool,
}

impl Reader<'_> {
    fn store(&mut self, block: Block) -> Result<()> {
        if let Some(fault) = block.fault {
            return Err(Error::at_line(self.path, self.lines + block.lines, fault));
        }
        let vectors = block.values.chunks_exact(self.dim);
        for ((word, row), vector) in block.words.iter().zip(&block.rows).zip(vectors) {
            if self.spaced.is_none() && has_space(word) {
                self.spaced = Some((self.lines + row.line, quote(word)));
            }
            self.ends_in_unk = word == b"<unk>";
            self.rows.push(word, vector, row.norm)?;
        }
        self.lines += block.lines;
        self.rows.may_be_cut = block.may_be_cut;
        Ok(())
    }

    fn finish(self, count: Option<u64>) -> Result<Vectors> {
        // Stanford's GloVe leaves its last row, <unk>, out of the count.
        if let Some(count) = count
            && !(self.ends_in_unk && self.rows.read() - 1 == count)
        {
            let advice =
                if self.dim == 1 { "; if the first line is a row, set header=False" } else { "" };
            self.rows.expect(count, advice, self.path)?;
        }
        let vectors = self.rows.finish(self.path)?;
        if let Some((line, word)) = self.spaced {
            control::warn(format!(
                "{}, line {line}: took {word} for one word with spaces; \
                 if it is not, the line has more than {} numbers",
                self.path.display(),
                self.dim
            ))?;
        }
        Ok(vectors)
    }
}

struct Row {
    norm: f32,
    /// Within the block, from 1.
    line: u64,
}

#[derive(Default)]
struct Block {
    words: Strings,
    rows: Vec<Row>,
    values: Vec<f32>,
    lines: u64,
    /// What is wrong with the last of `lines`.
    fault: Option<String>,
    may_be_cut: bool,
}

impl Block {
    fn parse(text: &[u8], dim: usize) -> Self {
        let mut block = Self { values: Vec::with_capacity(text.len() / 8), ..Self::default() };
        block.fault = lines(text).try_for_each(|line| block.add(line, dim)).err();
        // Only the file's last block can end without a line feed.
        if text.last().is_some_and(|byte| !byte.is_ascii_whitespace()) {
            let last_numbers =
                text.rsplit(|&byte| byte == b'\n').flat_map(|line| fields(line).last());
            block.may_be_cut = may_be_cut(last_numbers.map(decimals));
        }
        block
    }

    fn add(&mut self, line: &[u8], dim: usize) -> Result<(), String> {
        self.lines += 1;
        if !trim_start(line).is_empty() {
            let start = self.values.len();
            let word = parse_row(line, dim, &mut self.values)?;
            let norm = checked_norm(&self.values[start..])
                .map_err(|fault| format!("the vector of {}: {fault}", quote(word)))?;
            self.words.push(word);
            self.rows.push(Row { norm, line: self.lines });
        }
        Ok(())
    }
}

pub fn save(vectors: &Vectors, format: Format, path: &Path) -> Result<()> {
    let is_one_field = |word: &[u8]| !word.is_empty() && !has_space(word);
    if format == Format::Spacy {
        let rule = "a word is UTF-8, not empty, and has no white space";
        require_writable(vectors, format, rule, |word| {
            !is_one_field(word) || str::from_utf8(word).is_err()
        })?;
    }
    if format == Format::GloVe {
        // With no header, the first row gives the dim.
        let rule = "the first word is not empty, and has no white space or byte order mark";
        require_writable(vectors, format, rule, |word| {
            word == vectors.keys.bytes(0) && (!is_one_field(word) || word.starts_with(BOM))
        })?;
    }
    let rule = "a word has no line feed, and no white space at its ends";
    require_writable(vectors, format, rule, |word| {
        word.contains(&b'\n') || trim_start(trim_end(word)) != word
    })?;
    let pool = control::pool()?;
    atomic::write(path, |out| {
        if format != Format::GloVe {
            writeln!(out, "{} {}", vectors.len(), vectors.dim())?;
        }
        write_lines(vectors, out, &pool, |row, text| {
            text.extend_from_slice(vectors.keys.bytes(row));
            text.push(b' ');
            format_numbers(&vectors.table.row(row), b' ', text);
        })
    })
}

/// Writes a line for each row, in order. `format` appends it to a text, on the pool.
pub fn write_lines(
    vectors: &Vectors,
    out: &mut dyn Write,
    pool: &ThreadPool,
    format: impl Fn(usize, &mut Vec<u8>) + Sync,
) -> io::Result<()> {
    let len = vectors.len();
    let step = BLOCK_VALUES.div_ceil(vectors.dim());
    let block = |&start: &usize| {
        let mut text = Vec::with_capacity(BLOCK_BYTES);
        for row in start..len.min(start + step) {
            format(row, &mut text);
            text.push(b'\n');
        }
        text
    };
    Vec::from_iter((0..len).step_by(step)).chunks(BATCH_BLOCKS).try_for_each(|batch| {
        let texts: Vec<_> = pool.install(|| batch.par_iter().map(block).collect());
        texts.iter().try_for_each(|text| out.write_all(text))
    })
}

/// Each number gets the fewest digits that give its bits back.
pub fn format_numbers(vector: &[f32], separator: u8, text: &mut Vec<u8>) {
    let mut digits = ryu::Buffer::new();
    for &value in vector {
        text.extend_from_slice(digits.format(value).as_bytes());
        text.push(separator);
    }
    text.pop();
}
