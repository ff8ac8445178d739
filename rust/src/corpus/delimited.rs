//! One column of CSV or TSV.
//!
//! The csv crate accepts any quoting, so a stray quote would swallow the rows after it. Each row
//! is therefore compared with the bytes that it came from.

use super::files::check_token_lengths;
use super::read::Sink;
use super::table::{MAX_ROW_BYTES, is_named, no_column, row_too_long};
use crate::error::{Error, Result, quote};
use crate::io::input::{self, Stream};
use crate::text::split::line_ends;
use csv::{ByteRecord, Reader, ReaderBuilder};
use std::cmp::Reverse;
use std::io::{self, Read};
use std::path::Path;

/// The last never occurs in text: it reads a table of one column. Ties go to the later one.
const SEPARATORS: [u8; 5] = [b'|', b';', b'\t', b',', 0];
/// The header is sought in this many bytes and rows.
const HEAD_BYTES: u64 = 1 << 18;
const HEAD_ROWS: usize = 50;
const QUOTING: &str = "put the whole cell in quotes and double each quote inside it";

pub fn read(sink: &mut Sink, stream: Stream, path: &Path, column: Option<&str>) -> Result<()> {
    let (head, stream) = input::peek(stream, HEAD_BYTES, path)?;
    let Some(header) = find_header(&head, column) else { return Ok(()) };
    let index = header.index(column, path)?;
    let named = header.names.len() - trailing_blanks(&header.names);
    let mut rows = Rows::new(stream, header.separator, path);
    let (mut row, mut above, mut repeats) = (ByteRecord::new(), 0, 0);
    while rows.next(&mut row)?.is_some() && above < header.rows_above {
        above += 1;
    }
    let mut has_text = false;
    while let Some(line) = rows.next(&mut row)? {
        // Spreadsheets pad rows with separators; nothing is lost with those.
        if row.len() < named || row.len() - trailing_blanks(&row) > header.names.len() {
            let fault = format!(
                "the row has {} cell(s) but the header has {named}: complete or remove the row, \
                 or if a cell holds {:?} or a line break, {QUOTING}",
                row.len(),
                char::from(header.separator)
            );
            return Err(Error::at_line(path, line, fault));
        }
        if named > 1 && row == header.names {
            repeats += 1;
            continue;
        }
        let cell = row.get(index).unwrap_or_default();
        check_token_lengths(cell, path, |at| line + line_ends(&cell[..at]).count() as u64)?;
        has_text |= !is_blank(cell);
        sink.text(cell)?;
    }
    if !has_text {
        let name = quote(&header.names[index]);
        sink.control
            .warn(format!("{}: the column {name} is empty in every row", path.display()))?;
    }
    for (count, what) in [(above, "above the header"), (repeats, "that repeat the header")] {
        if count > 0 {
            sink.control.warn(format!("{}: skipped {count} row(s) {what}", path.display()))?;
        }
    }
    Ok(())
}

fn reader<R: Read>(source: R, separator: u8) -> Reader<R> {
    ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(source)
}

fn is_blank(cell: &[u8]) -> bool {
    cell.trim_ascii().is_empty()
}

fn filled(row: &ByteRecord) -> usize {
    row.iter().filter(|cell| !is_blank(cell)).count()
}

fn trailing_blanks(row: &ByteRecord) -> usize {
    row.iter().rev().take_while(|cell| is_blank(cell)).count()
}

/// A row that may be the header.
struct Header {
    separator: u8,
    names: ByteRecord,
    /// Rows of title, not counting empty ones.
    rows_above: usize,
    /// The percentage of the rows below that have as many cells.
    fit: usize,
}

impl Header {
    fn has(&self, column: Option<&str>) -> bool {
        column.is_some_and(|column| self.names.iter().any(|name| is_named(name, column)))
    }

    /// Where `column` is. The exact spelling wins over another letter case.
    fn index(&self, column: Option<&str>, path: &Path) -> Result<usize> {
        let missing = || no_column(path, column, &self.names);
        let column = column.ok_or_else(missing)?;
        let mut found: Vec<_> =
            (0..self.names.len()).filter(|&at| is_named(&self.names[at], column)).collect();
        let exact = |&at: &usize| &self.names[at] == column.as_bytes();
        if found.iter().any(exact) {
            found.retain(exact);
        }
        match found[..] {
            [] => Err(missing()),
            [index] => Ok(index),
            _ => Err(Error::in_file(path, format!("several columns are {column:?}: rename one"))),
        }
    }
}

/// The row that names `column`, or else the likeliest header. None if the file has no row.
fn find_header(head: &[u8], column: Option<&str>) -> Option<Header> {
    let mut candidates = Vec::new();
    for separator in SEPARATORS {
        let records = reader(head, separator).into_byte_records().map_while(Result::ok);
        let rows: Vec<_> = records.filter(|row| filled(row) > 0).take(HEAD_ROWS).collect();
        // A title has fewer cells than the header, so a row of data is never taken for one.
        let mut widest_above = 0;
        for (rows_above, names) in rows.iter().enumerate() {
            if filled(names) > widest_above || separator == 0 {
                let below = &rows[rows_above + 1..];
                let fitting = below.iter().filter(|row| row.len() == names.len()).count();
                let fit = (100 * fitting).checked_div(below.len()).unwrap_or(0);
                candidates.push(Header { separator, names: names.clone(), rows_above, fit });
            }
            widest_above = widest_above.max(filled(names));
        }
    }
    let is_table = |header: &Header| filled(&header.names) > 1 && header.fit > 50;
    if candidates.iter().any(is_table) {
        candidates.retain(|header| header.separator != 0 || header.rows_above == 0);
    }
    candidates.into_iter().max_by_key(|header| {
        let (has, width) = (header.has(column), filled(&header.names));
        let fit = if is_table(header) { header.fit } else { 0 };
        // A blank among the names is a sign of a title that a spreadsheet padded.
        let whole = trailing_blanks(&header.names) == 0;
        (
            has,
            is_table(header),
            whole && width > 1 && fit > 0,
            Reverse(header.rows_above),
            fit,
            width,
        )
    })
}

/// Keeps what the parser has read, from the start of the current row.
struct Recorder<'a> {
    stream: Stream<'a>,
    path: &'a Path,
    bytes: Vec<u8>,
    /// Where the current row starts: in `bytes`, and as a line.
    start: usize,
    line: u64,
}

impl Read for Recorder<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.bytes.drain(..std::mem::take(&mut self.start));
        if self.bytes.len() > MAX_ROW_BYTES {
            let advice = "look for a quote that is never closed, or split the text";
            return Err(io::Error::other(row_too_long(self.path, self.line, advice)));
        }
        let len = self.stream.read(out)?;
        self.bytes.extend_from_slice(&out[..len]);
        Ok(len)
    }
}

struct Rows<'a> {
    reader: Reader<Recorder<'a>>,
    separator: u8,
    /// Whether the last row ended at a CR, whose LF the parser leaves for the next.
    after_cr: bool,
}

impl<'a> Rows<'a> {
    fn new(stream: Stream<'a>, separator: u8, path: &'a Path) -> Self {
        let recorder = Recorder { stream, path, bytes: Vec::new(), start: 0, line: 1 };
        Self { reader: reader(recorder, separator), separator, after_cr: false }
    }

    /// Reads the next row that is not empty, and returns the line on which it starts.
    fn next(&mut self, row: &mut ByteRecord) -> Result<Option<u64>> {
        let path = self.reader.get_ref().path;
        loop {
            let before = self.reader.position().byte();
            let more =
                self.reader.read_byte_record(row).map_err(|error| match error.into_kind() {
                    csv::ErrorKind::Io(error) => Error::file("read", path)(error),
                    other => Error::in_file(path, format!("{other:?}")),
                })?;
            if !more {
                return Ok(None);
            }
            let len = (self.reader.position().byte() - before) as usize;
            let recorder = self.reader.get_mut();
            let raw = &recorder.bytes[recorder.start..][..len];
            let raw = raw.strip_prefix(b"\n").filter(|_| self.after_cr).unwrap_or(raw);
            let (gap, text) = raw.split_at(raw.iter().take_while(|b| b"\r\n".contains(b)).count());
            let line = recorder.line + line_ends(gap).count() as u64;
            if !is_well_quoted(text, row) {
                let text = text.strip_suffix(b"\n").or(text.strip_suffix(b"\r")).unwrap_or(text);
                if self.separator != b'\t' || line_ends(text).next().is_some() {
                    let fault =
                        format!("a quote in this row is not closed at its cell's end: {QUOTING}");
                    return Err(Error::at_line(path, line, fault));
                }
                // Much TSV is written with no quoting, so its quotes are text.
                *row = text.split(|&byte| byte == b'\t').collect();
            }
            self.after_cr = raw.ends_with(b"\r");
            recorder.line += line_ends(raw).count() as u64;
            recorder.start += len;
            if filled(row) > 0 {
                return Ok(Some(line));
            }
        }
    }
}

/// Whether each cell that opens with a quote in `raw` closes with one.
fn is_well_quoted(mut raw: &[u8], row: &ByteRecord) -> bool {
    row.iter().all(|cell| {
        let mut len = cell.len();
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
        true
    })
}
