//! CSV and its kin, as pandas, R and spreadsheets save them.

use super::bytes::Input;
use super::cell::Cell;
use super::dialect::Dialect;
use super::header::{self, Start, Wanted};
use super::rows::{QUOTING, Row, Rows};
use super::table::Table;
use crate::base::control;
use crate::base::error::{Error, Place, Result};
use std::path::Path;

/// How R, pandas, spreadsheets and databases write a missing value.
const MARKS: [&[u8]; 8] = [b"NA", b"NaN", b"nan", b"<NA>", b"N/A", b"#N/A", b"NULL", b"\\N"];
/// The most rows that are remembered as skipped.
const MOST_SKIPPED: usize = 1 << 16;

pub struct Delimited<'a> {
    rows: Rows<'a>,
    path: &'a Path,
    start: Start,
    names: Vec<String>,
    /// The current row, and before the first the header.
    pub row: Row,
    marks: &'static [u8],
    is_ragged: bool,
    dialect: Dialect,
    skipped: Vec<Row>,
    /// The rows above the header that are as wide as it.
    titles: usize,
    repeated_headers: usize,
}

impl<'a> Delimited<'a> {
    pub fn open(mut text: Input<'a>, dialect: &Dialect, wanted: &Wanted) -> Result<Self> {
        let head = text.peek(header::HEAD_BYTES)?;
        let start = header::find(&head, text.path, dialect, wanted)?;
        let first = &start.first;
        let index = start.has_row_names.then(String::new);
        let name = |at: usize| match start.has_header {
            true => String::from_utf8_lossy(first.cell(at)).into(),
            false => at.to_string(),
        };
        let width = if start.has_header { first.width() } else { first.len() };
        let mut table = Self {
            rows: Rows::new(text.stream, &start.separator, wanted.marks, text.path),
            path: text.path,
            names: index.into_iter().chain((0..width).map(name)).collect(),
            row: if start.has_header { first.clone() } else { Row::default() },
            start,
            marks: wanted.marks,
            is_ragged: wanted.is_ragged,
            dialect: dialect.clone(),
            skipped: Vec::new(),
            titles: 0,
            repeated_headers: 0,
        };
        if header::declared_separator(&head).is_some() {
            table.rows.next(&mut Row::default())?;
        }
        if table.names.is_empty() {
            // There is no row, or the first is broken, which reading it says.
            table.advance(&[])?;
        }
        Ok(table)
    }

    pub fn has_header(&self) -> bool {
        self.start.has_header
    }

    /// Spreadsheets pad rows with separators, and nothing is lost with those.
    fn is_whole(&self) -> bool {
        let (row, len) = (&self.row, self.names.len());
        let least = self.start.first.width() + usize::from(self.start.has_row_names);
        row.width() <= len && (row.len() >= least || row.has_len(least))
    }

    /// A hashtag starts as a comment does, but has no space after its mark and fills a whole row.
    fn is_comment(&self) -> Result<bool> {
        let after_mark = self.row.trimmed(0).get(1);
        let is_name = after_mark.is_some_and(|next| *next != b' ' && !self.marks.contains(next));
        if !self.row.is_marked(self.marks) || !is_name || !(self.is_ragged || self.is_whole()) {
            return Ok(self.row.is_marked(self.marks));
        }
        if self.has_header() || self.dialect.header.is_some() {
            return Ok(false);
        }
        let question = "this may be a comment or a row of data: put a space after its mark, or set \
                        header to False to read it as data";
        Err(Error::ambiguous("header", question).at(self.place(), self.row.raw()))
    }

    /// Whether the current row is no data.
    fn skips_row(&mut self) -> Result<bool> {
        let Start { first, has_header, .. } = &self.start;
        if *has_header && self.row.line() <= first.line() {
            let is_like_data = self.row.width() == first.width() && !self.row.is_marked(self.marks);
            self.titles += usize::from(self.row.line() < first.line() && is_like_data);
            return Ok(true);
        }
        // In a single column, a cell that equals the name may well be data.
        if *has_header && self.names.len() > 1 && self.row.repeats(first) {
            self.repeated_headers += 1;
            return Ok(true);
        }
        self.is_comment()
    }

    fn ragged_row(&self) -> Error {
        let fault = format!(
            "the row has {} cell(s) but {} has {}: complete or remove the row, or set separator, \
             or if a cell holds {:?} or a line break, {QUOTING}",
            self.row.len(),
            if self.has_header() { "the header" } else { "the first row" },
            self.names.len(),
            String::from_utf8_lossy(&self.start.separator)
        );
        Error::at_line(self.path, self.row.line(), fault)
    }
}

impl Table for Delimited<'_> {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn advance(&mut self, _: &[usize]) -> Result<bool> {
        while self.rows.next(&mut self.row)? {
            if !self.skips_row()? {
                return if self.is_ragged || self.is_whole() {
                    Ok(true)
                } else {
                    Err(self.ragged_row())
                };
            }
            if self.skipped.len() < MOST_SKIPPED {
                self.skipped.push(self.row.clone());
            }
        }
        let counts = [(self.titles, "above"), (self.repeated_headers, "that repeat")];
        for (count, what) in counts.into_iter().filter(|&(count, _)| count > 0) {
            control::warn(format!(
                "{}: skipped {count} row(s) {what} the header",
                self.path.display()
            ))?;
        }
        Ok(false)
    }

    fn cell(&self, column: usize) -> Cell<'_> {
        let text = self.row.trimmed(column);
        let is_listed = |marks: &Vec<String>| marks.iter().any(|mark| mark.as_bytes() == text);
        let is_mark = || {
            self.dialect.missing.is_none() && !self.row.is_quoted(column) && MARKS.contains(&text)
        };
        if text.is_empty() || self.dialect.missing.as_ref().is_some_and(is_listed) {
            Cell::Missing
        } else if is_mark() {
            // A file that quotes its names would have quoted this too, if it were text.
            if self.start.first.is_quoted(0) { Cell::Missing } else { Cell::Mark(text) }
        } else {
            Cell::Text(self.row.cell(column).into())
        }
    }

    fn width(&self) -> usize {
        self.row.len()
    }

    fn place(&self) -> Place {
        Place::line(self.path, self.row.line().max(self.start.first.line()))
    }

    fn written(&self) -> &[u8] {
        self.row.raw()
    }

    fn skipped(&self) -> &[Row] {
        &self.skipped
    }
}
