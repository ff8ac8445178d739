//! Rows of cells with their line numbers, once the separator is known.
//!
//! The csv crate accepts any quoting, so a stray quote would swallow the rows after it. Each row
//! is therefore compared with the bytes that it came from.

use super::bytes::Stream;
use super::text::{MAX_ROW_BYTES, count_lines, row_too_long};
use crate::base::error::{Error, Result};
use csv::{ByteRecord, Position, Reader, ReaderBuilder};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

/// No row holds it, so it reads a table of one column.
pub const NO_SEPARATOR: &[u8] = b"\n";
pub const QUOTING: &str = "put the whole cell in quotes and double each quote inside it";

/// The cells of one row, without their quotes. A cell past the end is empty.
#[derive(Clone, Debug, Default)]
pub struct Row {
    cells: ByteRecord,
    quoted: Vec<bool>,
    /// Whether it ended in the space that separates, so that its last cell may be a blank one.
    is_open_ended: bool,
    line: u64,
    /// As the file has it, with its line end.
    raw: Vec<u8>,
}

impl Row {
    /// The line on which the row starts, counted from 1.
    pub fn line(&self) -> u64 {
        self.line
    }

    pub fn raw(&self) -> &[u8] {
        &self.raw
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// Whether it can be read as exactly `len` cells.
    pub fn has_len(&self, len: usize) -> bool {
        self.len() == len || (self.is_open_ended && self.len() + 1 == len)
    }

    /// The number of cells without the blank ones at the end.
    pub fn width(&self) -> usize {
        (0..self.len()).rfind(|&at| !self.is_blank(at)).map_or(0, |last| last + 1)
    }

    pub fn cell(&self, at: usize) -> &[u8] {
        self.cells.get(at).unwrap_or_default()
    }

    pub fn cells(&self) -> impl DoubleEndedIterator<Item = &[u8]> + ExactSizeIterator {
        self.cells.iter()
    }

    /// A cell without the ASCII white space around it.
    pub fn trimmed(&self, at: usize) -> &[u8] {
        self.cell(at).trim_ascii()
    }

    pub fn is_blank(&self, at: usize) -> bool {
        self.trimmed(at).is_empty()
    }

    pub fn is_quoted(&self, at: usize) -> bool {
        self.quoted.get(at) == Some(&true)
    }

    /// Whether this is `header` again. Files that were joined keep their byte order marks.
    pub(super) fn repeats(&self, header: &Self) -> bool {
        let first = self.cell(0).strip_prefix("\u{feff}".as_bytes()).unwrap_or(self.cell(0));
        first == header.cell(0) && self.cells().skip(1).eq(header.cells().skip(1))
    }

    /// Whether it starts with one of these marks of a comment.
    pub(super) fn is_marked(&self, marks: &[u8]) -> bool {
        self.trimmed(0).first().is_some_and(|first| marks.contains(first))
    }

    /// A comment as the header that it may be.
    pub(super) fn without_marks(&self, marks: &[u8], separator: &[u8]) -> Self {
        let mut row = self.clone();
        let start = self.raw.iter().take_while(|byte| marks.contains(byte)).count();
        row.split(self.raw[start..].trim_ascii_end(), separator);
        if separator == b" " {
            row.merge_white_space();
        }
        row
    }

    /// Cuts `line` at each separator, and takes its quotes for text.
    fn split(&mut self, line: &[u8], separator: &[u8]) {
        self.cells.clear();
        self.quoted.clear();
        let mut start = 0;
        for end in memchr::memmem::find_iter(line, separator).chain([line.len()]) {
            self.cells.push_field(&line[start..end]);
            start = end + separator.len();
        }
    }

    /// Notes which cells open with a quote in `raw`. Returns whether each closes with one.
    fn match_quotes(&mut self, mut raw: &[u8]) -> bool {
        self.quoted.clear();
        for cell in &self.cells {
            let mut len = cell.len();
            self.quoted.push(raw.starts_with(b"\""));
            if raw.starts_with(b"\"") {
                len += 2 + memchr::memchr_iter(b'"', cell).count();
                let Some(written) = raw.get(..len) else { return false };
                // Spaces after the closing quote do no harm.
                let written = written.trim_ascii_end();
                let quotes = memchr::memchr_iter(b'"', written).count();
                if !written.ends_with(b"\"") || quotes != 2 * (len - cell.len() - 1) {
                    return false;
                }
            }
            raw = raw.get(len + 1..).unwrap_or_default();
        }
        true
    }

    /// Reads a line in which a quote inside quotes is `\"`, as R's `write.table` has it.
    fn read_escaped(&mut self, line: &[u8], separator: &[u8]) -> bool {
        let mut doubled = line.to_vec();
        memchr::memmem::find_iter(line, b"\\\"").for_each(|at| doubled[at] = b'"');
        doubled != line
            && parser(&doubled[..], separator).read_byte_record(&mut self.cells).is_ok()
            && self.match_quotes(&doubled)
    }

    /// Makes each run of spaces and tabs outside quotes one separator.
    fn merge_white_space(&mut self) {
        self.is_open_ended = self.cells.iter().next_back().is_some_and(<[u8]>::is_empty);
        if !self.cells.as_slice().contains(&b'\t') && self.cells().all(|cell| !cell.is_empty()) {
            return;
        }
        let mut merged = Self::default();
        for (at, cell) in self.cells.iter().enumerate() {
            let is_quoted = self.is_quoted(at);
            let parts = cell.split(|&byte| byte == b'\t' && !is_quoted);
            for part in parts.filter(|part| is_quoted || !part.is_empty()) {
                merged.cells.push_field(part);
                merged.quoted.push(is_quoted);
            }
        }
        (self.cells, self.quoted) = (merged.cells, merged.quoted);
    }

    /// Makes one cell of a dict that ends the row, as NetworkX writes an edge's attributes.
    fn join_dict(&mut self) {
        if self.cells.as_slice().ends_with(b"}")
            && let Some(first) = (2..self.len()).find(|&at| self.cell(at).starts_with(b"{'"))
        {
            let dict = Vec::from_iter(self.cells().skip(first)).join(&b' ');
            self.cells.truncate(first);
            self.cells.push_field(&dict);
        }
    }
}

/// A separator of several bytes is none to the parser: its rows are split afterwards.
fn parser<R: Read>(source: R, separator: &[u8]) -> Reader<R> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(
        if let &[byte @ ..=127] = separator
            && byte != b'\n'
        {
            byte
        } else {
            0
        },
    );
    builder.quoting(separator.len() == 1).has_headers(false).flexible(true).from_reader(source)
}

fn is_line_end(byte: &u8) -> bool {
    b"\r\n".contains(byte)
}

/// Keeps what the parser has read, from the start of the current row.
struct Recorder<'a> {
    stream: Stream<'a>,
    path: &'a Path,
    bytes: Vec<u8>,
    /// How much of `bytes` the parser has had.
    served: usize,
    /// Where the current row starts: in `bytes`, and as a line.
    start: usize,
    line: u64,
}

impl Read for Recorder<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.served < self.bytes.len() {
            let len = (&self.bytes[self.served..]).read(out)?;
            self.served += len;
            return Ok(len);
        }
        self.bytes.drain(..std::mem::take(&mut self.start));
        if self.bytes.len() > MAX_ROW_BYTES {
            let advice = "look for a quote that is never closed, or split the text";
            return Err(io::Error::other(row_too_long(self.path, self.line, advice)));
        }
        let len = self.stream.read(out)?;
        self.bytes.extend_from_slice(&out[..len]);
        self.served = self.bytes.len();
        Ok(len)
    }
}

/// The only place to seek is the start of the current row.
impl Seek for Recorder<'_> {
    fn seek(&mut self, _: SeekFrom) -> io::Result<u64> {
        self.served = self.start;
        Ok(0)
    }
}

pub struct Rows<'a> {
    parser: Reader<Recorder<'a>>,
    separator: Vec<u8>,
    /// What starts a comment, in which quotes need not match.
    marks: &'static [u8],
    /// Whether the last row ended at a CR, whose LF the parser leaves for the next.
    after_cr: bool,
}

impl<'a> Rows<'a> {
    pub fn new(stream: Stream<'a>, separator: &[u8], marks: &'static [u8], path: &'a Path) -> Self {
        let recorder = Recorder { stream, path, bytes: Vec::new(), served: 0, start: 0, line: 1 };
        let parser = parser(recorder, separator);
        Self { parser, separator: separator.into(), marks, after_cr: false }
    }

    /// Reads the next row that is not empty. Returns false at the end.
    pub fn next(&mut self, row: &mut Row) -> Result<bool> {
        while self.next_or_empty(row)? {
            if self.separator == b" " {
                row.merge_white_space();
            }
            if row.width() > 0 {
                row.join_dict();
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn next_or_empty(&mut self, row: &mut Row) -> Result<bool> {
        let path = self.parser.get_ref().path;
        let failed = |error: csv::Error| match error.into_kind() {
            csv::ErrorKind::Io(error) => Error::file("read", path)(error),
            other => Error::in_file(path, format!("{other:?}")),
        };
        let before = self.parser.position().byte();
        if !self.parser.read_byte_record(&mut row.cells).map_err(failed)? {
            return Ok(false);
        }
        let parsed = (self.parser.position().byte() - before) as usize;
        let recorder = self.parser.get_mut();
        let raw = &recorder.bytes[recorder.start..][..parsed];
        let counted = usize::from(self.after_cr && raw.starts_with(b"\n"));
        let gap = raw.iter().copied().take_while(is_line_end).count();
        row.line = recorder.line + count_lines(&raw[counted..gap]);
        let mut used = parsed;
        let separator = &self.separator[..];
        if separator.len() > 1 || !row.match_quotes(&raw[gap..]) {
            let line = raw[gap..].split(is_line_end).next().unwrap_or_default();
            used = parsed.min(gap + line.len() + 1);
            // Much that white space separates is written with no quoting: its quotes are text.
            let may_be_unquoted = !matches!(separator, [byte] if !b"\t ".contains(byte));
            if separator.len() > 1 || !row.read_escaped(line, separator) {
                if !may_be_unquoted && !row.is_marked(self.marks) {
                    let fault =
                        format!("a quote in this row is not closed at its cell's end: {QUOTING}");
                    return Err(Error::at_line(path, row.line, fault));
                }
                row.split(line, separator);
            }
        }
        row.raw.clear();
        row.raw.extend_from_slice(&raw[gap..used]);
        // The parser stops at a CR, and leaves the LF after it for the next row.
        if row.raw.ends_with(b"\r") {
            row.raw.push(b'\n');
        }
        self.after_cr = raw[..used].ends_with(b"\r");
        recorder.line += count_lines(&raw[counted..used]);
        recorder.start += used;
        if used < parsed {
            self.parser.seek_raw(SeekFrom::Start(0), Position::new()).map_err(failed)?;
        }
        Ok(true)
    }
}
