//! word2vec text: an optional `count dim` line, then a word and `dim` numbers on each line.

use super::Format;
use super::rows::{Rows, require_writable};
use crate::control::Control;
use crate::error::{Error, Result, Warning, quote};
use crate::io::{atomic, input::Stream};
use crate::text::tokenizer::is_space;
use crate::vectors::{Vectors, checked_norm};
use rayon::prelude::*;
use std::io::{self, BufRead, BufReader, Read};
use std::{ops::Range, path::Path};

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
    dim: usize,
    lines: u64,
    path: &Path,
    control: &Control,
) -> Result<Vectors> {
    let mut stream = BufReader::new(stream);
    let mut reader =
        Reader { path, dim, lines, rows: Rows::default(), spaced: None, ends_in_unk: false };
    let (mut texts, mut blocks) = (Vec::new(), Vec::new());
    loop {
        // The pool parses one batch while this thread stores the last and reads the next.
        let parsed = std::mem::take(&mut blocks);
        let next = control.pool()?.in_place_scope(|scope| {
            scope.spawn(|_| {
                blocks = texts.par_iter().map(|text: &Vec<u8>| Block::parse(text, dim)).collect()
            });
            parsed.into_iter().try_for_each(|block| reader.store(block))?;
            read_batch(&mut stream).map_err(Error::file("read", path))
        })?;
        if next.is_empty() && blocks.is_empty() {
            return reader.finish(count);
        }
        texts = next;
    }
}

/// Blocks of whole lines; none at the end of the file.
fn read_batch(stream: &mut impl BufRead) -> io::Result<Vec<Vec<u8>>> {
    let mut texts = Vec::new();
    while texts.len() < BATCH_BLOCKS && !stream.fill_buf()?.is_empty() {
        let mut text = Vec::with_capacity(BLOCK_BYTES + BLOCK_BYTES / 8);
        stream.by_ref().take(BLOCK_BYTES as u64).read_to_end(&mut text)?;
        stream.read_until(b'\n', &mut text)?;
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
        for (row, vector) in block.rows.iter().zip(block.values.chunks_exact(self.dim)) {
            if self.spaced.is_none() && row.word.iter().any(|&byte| is_space(byte)) {
                self.spaced = Some((self.lines + row.line, quote(&row.word)));
            }
            self.ends_in_unk = row.word == b"<unk>";
            self.rows.push(&row.word, vector, row.norm)?;
        }
        self.lines += block.lines;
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
        let mut vectors = self.rows.finish(self.dim, self.path)?;
        if let Some((line, word)) = self.spaced {
            vectors.warnings.push(Warning(format!(
                "{}, line {line}: took {word} for one word with spaces; \
                 if it is not, the line has more than {} numbers",
                self.path.display(),
                self.dim
            )));
        }
        Ok(vectors)
    }
}

struct Row {
    word: Vec<u8>,
    norm: f32,
    /// Within the block, from 1.
    line: u64,
}

#[derive(Default)]
struct Block {
    rows: Vec<Row>,
    values: Vec<f32>,
    lines: u64,
    /// What is wrong with the last of `lines`.
    fault: Option<String>,
}

impl Block {
    fn parse(text: &[u8], dim: usize) -> Self {
        let mut block = Self { values: Vec::with_capacity(text.len() / 8), ..Self::default() };
        block.fault = lines(text).try_for_each(|line| block.add(line, dim)).err();
        block
    }

    fn add(&mut self, line: &[u8], dim: usize) -> Result<(), String> {
        self.lines += 1;
        if !trim_start(line).is_empty() {
            let start = self.values.len();
            let word = parse_row(line, dim, &mut self.values)?;
            let norm = checked_norm(&self.values[start..])
                .map_err(|fault| format!("the vector of {}: {fault}", quote(word)))?;
            self.rows.push(Row { word: word.into(), norm, line: self.lines });
        }
        Ok(())
    }
}

/// Each line, with its line feed if it has one.
pub fn lines(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let end = memchr::memchr(b'\n', text).map_or(text.len(), |at| at + 1);
        text.split_off(..end).filter(|line| !line.is_empty())
    })
}

pub fn fields(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(|&byte| is_space(byte)).filter(|field| !field.is_empty())
}

/// Appends the last `dim` fields of a line to `values`, and returns what comes before: the word.
pub fn parse_row<'a>(
    line: &'a [u8],
    dim: usize,
    values: &mut Vec<f32>,
) -> Result<&'a [u8], String> {
    let start = values.len();
    // Nearly every word is one field, and then one pass from the left will do.
    let (word, mut rest) = line.split_at(line.iter().position(|&byte| is_space(byte)).unwrap_or(0));
    while let [separator, number @ ..] = rest
        && is_space(*separator)
        && let Ok((value, len)) = fast_float2::parse_partial(number)
    {
        values.push(value);
        rest = &number[len..];
    }
    if values.len() - start == dim && trim_start(rest).is_empty() {
        return Ok(word);
    }
    values.truncate(start);
    let mut word = line;
    for _ in 0..dim {
        word = trim_end(word);
        let Some(separator) = word.iter().rposition(|&byte| is_space(byte)) else {
            let found = fields(line).count().saturating_sub(1);
            return Err(format!("expected {dim} numbers after the word, found {found}"));
        };
        let field = &word[separator + 1..];
        values.push(fast_float2::parse(field).map_err(|_| {
            format!(
                "{} is not a number like -1.5 or 2e-3 (a row is a word and {dim} numbers)",
                quote(field)
            )
        })?);
        word = &word[..separator];
    }
    values[start..].reverse();
    Ok(trim_start(trim_end(word)))
}

fn trim_start(text: &[u8]) -> &[u8] {
    &text[text.iter().take_while(|&&byte| is_space(byte)).count()..]
}

fn trim_end(text: &[u8]) -> &[u8] {
    &text[..text.len() - text.iter().rev().take_while(|&&byte| is_space(byte)).count()]
}

pub fn save(vectors: &Vectors, path: &Path) -> Result<()> {
    let rule = "a word has no line feed, and no white space at its ends";
    require_writable(vectors, Format::Word2Vec, rule, |word| {
        word.contains(&b'\n') || trim_start(trim_end(word)) != word
    })?;
    let (len, step, control) =
        (vectors.len(), BLOCK_VALUES.div_ceil(vectors.dim()), Control::new());
    let (starts, pool) = (Vec::from_iter((0..len).step_by(step)), control.pool()?);
    atomic::write(path, |out| {
        writeln!(out, "{len} {}", vectors.dim())?;
        starts.chunks(BATCH_BLOCKS).try_for_each(|batch| {
            let texts =
                batch.par_iter().map(|&start| format_rows(vectors, start..len.min(start + step)));
            pool.install(|| texts.collect::<Vec<_>>())
                .iter()
                .try_for_each(|text| out.write_all(text))
        })
    })
}

/// Each number gets the fewest digits that give its bits back.
fn format_rows(vectors: &Vectors, rows: Range<usize>) -> Vec<u8> {
    let (mut text, mut digits) = (Vec::with_capacity(BLOCK_BYTES), ryu::Buffer::new());
    for row in rows {
        text.extend_from_slice(vectors.keys.bytes(row));
        for &value in vectors.table.row(row).iter() {
            text.push(b' ');
            text.extend_from_slice(digits.format(value).as_bytes());
        }
        text.push(b'\n');
    }
    text
}
