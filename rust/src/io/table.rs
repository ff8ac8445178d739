//! The one reader of delimited tables, as pandas, R and spreadsheets save them.
//!
//! [`Table::open`] settles the separator and the header from the start of a file, and
//! [`Table::next`] then streams its rows. What the cells mean is the caller's business.

mod layout;
mod rows;
#[cfg(test)]
mod tests;

pub use rows::{MAX_ROW_BYTES, Row, row_too_long};

use super::input::{self, Stream};
use crate::Control;
use crate::error::{Error, Result, quote};
use encoding_rs_io::DecodeReaderBytesBuilder;
use rows::{NO_SEPARATOR, QUOTING, Rows};
use std::path::Path;

/// The most column names that a message lists.
pub const LISTED_COLUMNS: usize = 40;

/// What the user said of a table. Whatever is `None` is taken from the file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TableOptions {
    /// One ASCII character, or `\t` spelt out. A space stands for any run of spaces and tabs, and
    /// a line feed makes each row one cell.
    pub separator: Option<String>,
    /// Whether the table starts with the names of its columns. If not, it has no title either.
    pub header: Option<bool>,
}

impl TableOptions {
    /// The separator as a byte, or an error if it cannot be one.
    pub fn separator_byte(&self) -> Result<Option<u8>> {
        let Some(separator) = &self.separator else { return Ok(None) };
        match separator.as_bytes() {
            b"\\t" => Ok(Some(b'\t')),
            b"\n" | b"\\n" => Ok(Some(NO_SEPARATOR)),
            &[byte] if !b"\"\r".contains(&byte) => Ok(Some(byte)),
            _ => Err(Error::Setting(format!(
                "separator must be one ASCII character such as \",\" or \"\\t\", not {separator:?}"
            ))),
        }
    }
}

/// How a reader knows its header when the user has not said whether there is one.
#[derive(Clone, Copy)]
pub enum Header<'a> {
    /// There is one: the row that has this name, or else the likeliest row.
    Naming(Option<&'a str>),
    /// The first row is one if it passes this test, or if its first cell is empty, as above an
    /// index. The test might be that no cell is a number.
    If(&'a dyn Fn(&Row) -> bool),
}

/// A table that is being read.
pub struct Table<'a> {
    rows: Rows<'a>,
    path: &'a Path,
    names: Row,
    /// The header as the file has it, which for R's row names is one cell short.
    header: Option<Row>,
    titles: Vec<Row>,
    repeated_headers: u64,
}

impl<'a> Table<'a> {
    /// Reads up to the first row of data. A byte order mark is dropped, and UTF-16 that has one
    /// is decoded. A file with no row gives a table with no names and no rows.
    ///
    /// # Errors
    /// If the separator is not usable, or several fit the file equally well.
    pub fn open(
        stream: Stream<'a>,
        path: &'a Path,
        options: &TableOptions,
        header: Header,
    ) -> Result<Self> {
        let mut decoder = DecodeReaderBytesBuilder::new();
        let text = Box::new(decoder.utf8_passthru(true).strip_bom(true).build(stream));
        let (head, text) = input::peek(text, layout::HEAD_BYTES as u64, path)?;
        let layout = layout::find(&head, path, options, header)?;
        let mut rows = Rows::new(text, layout.separator, path);
        rows.skip_through(layout.last_line_above());
        let names = layout.names();
        let header = layout.has_header.then_some(layout.first);
        Ok(Self { rows, path, names, header, titles: layout.titles, repeated_headers: 0 })
    }

    /// One name for each cell of a row. An index has an empty name, also where R left it out.
    /// Without a header the names are the positions: "0", "1" and so on.
    pub fn names(&self) -> &Row {
        &self.names
    }

    /// The byte between cells; a space for any white space.
    pub fn separator(&self) -> u8 {
        self.rows.separator()
    }

    pub fn has_header(&self) -> bool {
        self.header.is_some()
    }

    /// Whether the first column has no name: it holds pandas' index or R's row names.
    pub fn has_index(&self) -> bool {
        self.names.len() > 1 && matches!(self.names.trimmed(0), b"" | b"Unnamed: 0")
    }

    /// The rows above the table, which [`next`](Self::next) does not give.
    pub fn titles(&self) -> &[Row] {
        &self.titles
    }

    /// Where the column `name` is. The exact spelling wins over another letter case.
    ///
    /// # Errors
    /// If no column or several have that name. The message lists the names.
    pub fn column(&self, name: &str) -> Result<usize> {
        let mut found: Vec<_> =
            (0..self.names.len()).filter(|&at| is_named(self.names.cell(at), name)).collect();
        let exact = |&at: &usize| self.names.cell(at) == name.as_bytes();
        if found.iter().any(exact) {
            found.retain(exact);
        }
        match found[..] {
            [index] => Ok(index),
            [] => Err(Error::in_file(
                self.path,
                format!(
                    "there is no column {name:?}: the columns are {}. \
                     If those are not the names, set separator or header",
                    list_names(self.names.cells())
                ),
            )),
            _ => {
                Err(Error::in_file(self.path, format!("several columns are {name:?}: rename one")))
            }
        }
    }

    /// Reads the next row of data into `row`, and returns false at the end. Empty rows and
    /// repeats of the header are skipped.
    ///
    /// # Errors
    /// If the row is badly quoted, or has more or fewer cells than there are names.
    pub fn next(&mut self, row: &mut Row) -> Result<bool> {
        if !self.next_ragged(row)? {
            return Ok(false);
        }
        // Spreadsheets pad rows with separators; nothing is lost with those.
        let is_whole = row.len() >= self.names.width() || row.has_len(self.names.width());
        if is_whole && row.width() <= self.names.len() {
            return Ok(true);
        }
        let fault = format!(
            "the row has {} cell(s) but {} has {}: complete or remove the row, or set separator, \
             or if a cell holds {:?} or a line break, {QUOTING}",
            row.len(),
            if self.has_header() { "the header" } else { "the first row" },
            self.names.width(),
            char::from(self.rows.separator())
        );
        Err(Error::at_line(self.path, row.line(), fault))
    }

    /// As [`next`](Self::next), for files whose rows may have any number of cells.
    pub fn next_ragged(&mut self, row: &mut Row) -> Result<bool> {
        while self.rows.next(row)? {
            // In a single column, a cell that equals the name may well be data.
            let is_repeat = |header: &Row| self.names.width() > 1 && row.repeats(header);
            if !self.header.as_ref().is_some_and(is_repeat) {
                return Ok(true);
            }
            self.repeated_headers += 1;
        }
        Ok(false)
    }

    /// Warns of the titles and repeated headers that were left out. Call it after the last row.
    pub fn warn_of_skipped_rows(&self, control: &Control) -> Result<()> {
        let above = if self.has_header() { "above the header" } else { "above the table" };
        let skipped =
            [(self.titles.len() as u64, above), (self.repeated_headers, "that repeat the header")];
        for (count, what) in skipped.into_iter().filter(|&(count, _)| count > 0) {
            control.warn(format!("{}: skipped {count} row(s) {what}", self.path.display()))?;
        }
        Ok(())
    }
}

/// Whether `name` is `column`, but for letter case and the white space around it.
pub fn is_named(name: &[u8], column: &str) -> bool {
    String::from_utf8_lossy(name).trim().to_lowercase() == column.trim().to_lowercase()
}

/// The names of columns, for a message.
pub fn list_names<'a>(names: impl IntoIterator<Item = &'a [u8]>) -> String {
    let mut names = names.into_iter().filter(|name| !name.is_empty());
    let listed: Vec<_> = names.by_ref().take(LISTED_COLUMNS).map(quote).collect();
    listed.join(", ") + if names.next().is_some() { ", ..." } else { "" }
}
