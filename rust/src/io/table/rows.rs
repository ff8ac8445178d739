//! Rows of cells with their line numbers, once the separator is known.
//!
//! The csv crate accepts any quoting, so a stray quote would swallow the rows after it. Each row
//! is therefore compared with the bytes that it came from.

use crate::error::{Error, Result};
use crate::io::input::Stream;
use csv::{ByteRecord, Position, Reader, ReaderBuilder};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

/// The most bytes of one row, so that an unclosed quote or a missing line end cannot fill memory.
pub const MAX_ROW_BYTES: usize = 64 << 20;
/// Never occurs in text, so it reads a table of one column.
pub const NO_SEPARATOR: u8 = 0;
pub const QUOTING: &str = "put the whole cell in quotes and double each quote inside it";
/// How R, pandas, spreadsheets and databases write a missing value.
const MISSING: [&[u8]; 8] = [b"NA", b"NaN", b"nan", b"<NA>", b"N/A", b"#N/A", b"NULL", b"\\N"];

pub fn row_too_long(path: &Path, line: u64, advice: &str) -> Error {
    Error::at_line(path, line, format!("a row of over {} MiB: {advice}", MAX_ROW_BYTES >> 20))
}

/// The cells of one row, without their quotes. A cell past the end is empty.
#[derive(Clone, Debug, Default)]
pub struct Row {
    cells: ByteRecord,
    quoted: Vec<bool>,
    /// Whether it ended in the space that separates, so that its last cell may be a blank one.
    is_open_ended: bool,
    line: u64,
}

impl Row {
    /// The line on which the row starts, counted from 1.
    pub fn line(&self) -> u64 {
        self.line
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// Whether it can be read as exactly `len` cells.
    pub(super) fn has_len(&self, len: usize) -> bool {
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

    /// Whether a cell is blank, or a mark such as `NA` outside quotes. Among words, such a mark
    /// may be a word.
    pub fn is_missing(&self, at: usize) -> bool {
        self.is_blank(at) || (!self.is_quoted(at) && MISSING.contains(&self.trimmed(at)))
    }

    /// Whether this is `header` again. Files that were joined keep their byte order marks.
    pub(super) fn repeats(&self, header: &Self) -> bool {
        let first = self.cell(0).strip_prefix("\u{feff}".as_bytes()).unwrap_or(self.cell(0));
        first == header.cell(0) && self.cells().skip(1).eq(header.cells().skip(1))
    }

    pub(super) fn from_cells(cells: impl IntoIterator<Item: AsRef<[u8]>>, line: u64) -> Self {
        Self { cells: cells.into_iter().collect(), line, ..Self::default() }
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
    fn read_escaped(&mut self, line: &[u8], separator: u8) -> bool {
        let mut doubled = line.to_vec();
        memchr::memmem::find_iter(line, b"\\\"").for_each(|at| doubled[at] = b'"');
        doubled != line
            && parser(&doubled[..], separator).read_byte_record(&mut self.cells).is_ok()
            && self.match_quotes(&doubled)
    }

    /// Makes each run of spaces and tabs outside quotes one separator.
    fn merge_white_space(&mut self) {
        let is_open_ended = self.cells().next_back().is_some_and(<[u8]>::is_empty);
        let mut merged = Self { line: self.line, is_open_ended, ..Self::default() };
        for (at, cell) in self.cells.iter().enumerate() {
            let is_quoted = self.is_quoted(at);
            let parts = cell.split(|&byte| byte == b'\t' && !is_quoted);
            for part in parts.filter(|part| is_quoted || !part.is_empty()) {
                merged.cells.push_field(part);
                merged.quoted.push(is_quoted);
            }
        }
        *self = merged;
    }
}

fn parser<R: Read>(source: R, separator: u8) -> Reader<R> {
    ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(source)
}

fn is_line_end(byte: &u8) -> bool {
    b"\r\n".contains(byte)
}

/// The number of LFs, CRLFs and lone CRs.
fn count_lines(text: &[u8]) -> u64 {
    let ends = memchr::memchr2_iter(b'\n', b'\r', text);
    ends.filter(|&at| !text[at..].starts_with(b"\r\n")).count() as u64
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
    separator: u8,
    /// Whether the last row ended at a CR, whose LF the parser leaves for the next.
    after_cr: bool,
    /// Rows that start on this line or before it are not given.
    skipped_through: u64,
}

impl<'a> Rows<'a> {
    pub fn new(stream: Stream<'a>, separator: u8, path: &'a Path) -> Self {
        let recorder = Recorder { stream, path, bytes: Vec::new(), served: 0, start: 0, line: 1 };
        Self { parser: parser(recorder, separator), separator, after_cr: false, skipped_through: 0 }
    }

    pub fn separator(&self) -> u8 {
        self.separator
    }

    pub fn skip_through(&mut self, line: u64) {
        self.skipped_through = line;
    }

    /// Reads the next row that is not empty. Returns false at the end.
    pub fn next(&mut self, row: &mut Row) -> Result<bool> {
        while self.next_or_empty(row)? {
            if self.separator == b' ' {
                row.merge_white_space();
            }
            if row.width() > 0 && row.line > self.skipped_through {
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
        if !row.match_quotes(&raw[gap..]) {
            let line = raw[gap..].split(is_line_end).next().unwrap_or_default();
            used = parsed.min(gap + line.len() + 1);
            if !row.read_escaped(line, self.separator) {
                if !b"\t ".contains(&self.separator) {
                    let fault =
                        format!("a quote in this row is not closed at its cell's end: {QUOTING}");
                    return Err(Error::at_line(path, row.line, fault));
                }
                // Much that white space separates is written with no quoting: its quotes are text.
                *row = Row::from_cells(line.split(|&byte| byte == self.separator), row.line);
            }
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
