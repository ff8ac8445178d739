//! Vectors in a table, as pandas, R and spreadsheets save it: a word and its numbers in each row.

use super::columns::{Columns, is_header, is_like_row};
use super::fields::{CUT_SAMPLE, decimals, may_be_cut, number};
use super::rows::Rows;
use crate::control::Control;
use crate::error::{Error, Result, quote};
use crate::io::input::Stream;
use crate::io::table::{Header, Row, Table, TableOptions};
use crate::vectors::{Vectors, checked_norm};
use std::cell::Cell;
use std::collections::VecDeque;
use std::io::{self, Read};
use std::path::Path;

/// The rows from which the columns are told.
const SAMPLE_ROWS: usize = 16;

/// Whether a file that starts with `head` is a table with numbers in its first row of data.
pub fn matches(head: &[u8], options: &TableOptions, path: &Path) -> Result<bool> {
    let mut table = Table::open(Box::new(head), path, options, Header::If(&is_header))?;
    let mut row = Row::default();
    let has_row = table.next_ragged(&mut row).unwrap_or(false);
    let holds_numbers = |cell: &[u8]| number(cell).is_some() || Columns::list(cell).is_some();
    let has_broken_row = table.titles().iter().any(|title| is_like_row(title, &row));
    Ok(has_row && row.cells().skip(1).any(holds_numbers) && !has_broken_row)
}

pub fn read(
    stream: Stream,
    options: &TableOptions,
    limit: Option<u64>,
    path: &Path,
    control: &Control,
) -> Result<Vectors> {
    let last_byte = Cell::new(b'\n');
    let stream = Box::new(Watched { stream, last_byte: &last_byte });
    let mut table = Table::open(stream, path, options, Header::If(&is_header))?;
    let mut row = Row::default();
    let mut sample = Vec::new();
    while sample.len() < SAMPLE_ROWS
        && Some(sample.len() as u64) != limit
        && table.next(&mut row)?
    {
        sample.push(row.clone());
    }
    let columns = Columns::find(&table, &sample, options.header)
        .map_err(|fault| Error::in_file(path, fault))?;
    let mut reader = Reader {
        rows: Rows::new(columns.dim, 0, limit),
        columns,
        names: table.names().clone(),
        path,
        vector: Vec::new(),
        marks: Marks::default(),
        last_decimals: VecDeque::new(),
    };
    sample.iter().try_for_each(|row| reader.add(row))?;
    while !reader.rows.at_limit() && table.next(&mut row)? {
        reader.add(&row)?;
    }
    table.warn_of_skipped_rows(control)?;
    let Reader { mut rows, last_decimals, .. } = reader;
    let ends_in_digit = !rows.at_limit() && last_byte.get().is_ascii_digit();
    rows.may_be_cut = ends_in_digit && may_be_cut(last_decimals.into_iter());
    rows.finish(path)
}

struct Reader<'a> {
    rows: Rows,
    columns: Columns,
    names: Row,
    path: &'a Path,
    vector: Vec<f32>,
    marks: Marks,
    /// Of the last cells of the latest rows, the latest first.
    last_decimals: VecDeque<usize>,
}

impl Reader<'_> {
    fn add(&mut self, row: &Row) -> Result<()> {
        let word = row.cell(self.columns.words);
        let norm = self.parse(row).map_err(|fault| {
            Error::at_line(self.path, row.line(), format!("the vector of {}: {fault}", quote(word)))
        })?;
        self.last_decimals.truncate(CUT_SAMPLE);
        self.last_decimals.push_front(decimals(row.cell(row.len() - 1)));
        self.rows.push(word, &self.vector, norm)
    }

    /// Fills `vector` and returns its norm.
    fn parse(&mut self, row: &Row) -> Result<f32, String> {
        self.vector.clear();
        for &at in &self.columns.numbers {
            let column = || quote(self.names.cell(at));
            if row.is_missing(at) {
                return Err(format!("column {} has no value: fill it or drop the row", column()));
            }
            let mut push = |text: &[u8]| {
                let value = number(text).ok_or_else(|| {
                    format!("{} in column {} is not a number like -1.5", quote(text), column())
                })?;
                self.vector.push(value);
                self.marks.note(text)
            };
            match Columns::list(row.cell(at)) {
                Some(mut list) => list.try_for_each(push)?,
                None => push(row.cell(at))?,
            }
        }
        if self.vector.len() != self.columns.dim {
            let found = self.vector.len();
            return Err(format!("expected {} numbers, found {found}", self.columns.dim));
        }
        checked_norm(&self.vector)
    }
}

/// The decimal marks seen so far. Beside `1.5`, the comma of `1,234` may group thousands.
#[derive(Default)]
struct Marks {
    point: bool,
    comma: bool,
}

impl Marks {
    fn note(&mut self, number: &[u8]) -> Result<(), String> {
        self.point |= number.contains(&b'.');
        self.comma |= number.contains(&b',');
        if self.point && self.comma {
            let fix = "write all with a decimal point and no grouping";
            return Err(format!("{} mixes points and commas in numbers: {fix}", quote(number)));
        }
        Ok(())
    }
}

/// Notes how the file ends, which the rows do not show.
struct Watched<'a> {
    stream: Stream<'a>,
    last_byte: &'a Cell<u8>,
}

impl Read for Watched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.stream.read(buffer)?;
        if let Some(&byte) = buffer[..len].last() {
            self.last_byte.set(byte);
        }
        Ok(len)
    }
}
