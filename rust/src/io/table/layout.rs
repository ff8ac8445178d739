//! Which separator a table has, where it starts, and whether it starts with a header.

use super::rows::{NO_SEPARATOR, Row, Rows};
use super::{Header, TableOptions, is_named};
use crate::error::{Error, Result};
use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::Path;

/// The layout is judged from this many bytes and rows.
pub const HEAD_BYTES: usize = 1 << 18;
const HEAD_ROWS: usize = 50;
/// Ties go to the later one.
const SEPARATORS: [u8; 6] = [b' ', b',', b'|', b';', b'\t', NO_SEPARATOR];

/// One way to read the start of a file.
#[derive(Default)]
pub struct Layout {
    pub separator: u8,
    pub titles: Vec<Row>,
    /// The header, or else the first row of data.
    pub first: Row,
    pub has_header: bool,
    /// Whether each row starts with a name for which the header has no cell, as R writes it.
    has_row_names: bool,
    /// Whether `first` has the column that the reader wants.
    has_column: bool,
    /// The percentage of the rows below `first` that have as many cells.
    fit: usize,
}

impl Layout {
    pub fn names(&self) -> Row {
        let line = self.first.line();
        if !self.has_header {
            return Row::from_cells((0..self.first.len()).map(|at| at.to_string()), line);
        }
        let index = self.has_row_names.then_some(&b""[..]);
        Row::from_cells(index.into_iter().chain(self.first.cells()), line)
    }

    /// The last line on which a row starts that is not data.
    pub fn last_line_above(&self) -> u64 {
        self.first.line().saturating_sub(u64::from(!self.has_header))
    }

    fn width(&self) -> usize {
        self.first.width() + usize::from(self.has_row_names)
    }

    fn is_table(&self) -> bool {
        self.width() > 1 && self.fit > 50
    }

    /// Greater is likelier.
    fn rank(&self) -> impl Ord + use<> {
        let is_table = self.is_table();
        // Cells of other tables often hold spaces.
        let is_delimited = is_table && self.separator != b' ';
        // A blank at the end is a sign of a title that a spreadsheet padded.
        let is_whole = is_table && self.first.width() == self.first.len();
        let fit = if is_table { self.fit } else { 0 };
        let is_cut = self.width() > 1 && self.separator != b' ';
        (self.has_column, is_table, is_delimited, is_whole, Reverse(self.titles.len()), fit, is_cut)
    }
}

pub fn find(head: &[u8], path: &Path, options: &TableOptions, header: Header) -> Result<Layout> {
    let declared = declared_separator(head);
    let given = options.separator_byte()?.or(declared);
    let judge = Judge { header, has_header: options.header, is_separator_given: given.is_some() };
    let mut layouts = Vec::new();
    for separator in given.map_or(SEPARATORS.to_vec(), |separator| vec![separator]) {
        let rows = first_rows(head, separator, declared.is_some(), path);
        if given.is_some() || !(separator == b',' && has_decimal_commas(&rows)) {
            layouts.extend(judge.layouts(&rows, separator));
        }
    }
    if layouts.iter().any(Layout::is_table) {
        layouts.retain(|layout| layout.separator != NO_SEPARATOR || layout.titles.is_empty());
    }
    layouts.sort_by_key(Layout::rank);
    // With no layout there is no row, or the first is broken, which reading it will say.
    let Some(best) = layouts.pop() else {
        let first = Row::from_cells([""; 0], u64::from(declared.is_some()) + 1);
        return Ok(Layout { separator: given.unwrap_or(b','), first, ..Layout::default() });
    };
    // Tabs are rare inside cells, so they win a tie.
    let is_open = best.is_table() && best.separator != b'\t';
    match layouts.last().filter(|rival| is_open && rival.rank() == best.rank()) {
        None => Ok(best),
        Some(rival) => {
            let [one, other] = [&best, rival].map(|layout| char::from(layout.separator));
            let fault = format!("both {one:?} and {other:?} could separate cells: set separator");
            Err(Error::at_line(path, best.first.line(), fault))
        }
    }
}

/// The separator that a first line such as `sep=;` gives to Excel.
fn declared_separator(head: &[u8]) -> Option<u8> {
    match head.split(|byte| b"\r\n".contains(byte)).next()? {
        [b's', b'e', b'p', b'=', separator] | [b'"', b's', b'e', b'p', b'=', separator, b'"'] => {
            Some(*separator)
        }
        _ => None,
    }
}

/// The rows of `head` up to the first fault.
fn first_rows(head: &[u8], separator: u8, skips_line: bool, path: &Path) -> Vec<Row> {
    let mut reader = Rows::new(Box::new(head), separator, path);
    reader.skip_through(skips_line.into());
    let mut rows = Vec::new();
    let mut row = Row::default();
    while rows.len() <= HEAD_ROWS && matches!(reader.next(&mut row), Ok(true)) {
        rows.push(row.clone());
    }
    if head.len() == HEAD_BYTES && rows.len() > 1 {
        rows.pop(); // It may be cut short.
    }
    rows
}

/// Whether rows that were cut at commas are really like `tea;0,5`.
fn has_decimal_commas(rows: &[Row]) -> bool {
    let is_decimal = |row: &Row| {
        let between_digits = |at: usize| {
            row.cell(at - 1).last().is_some_and(u8::is_ascii_digit)
                && row.cell(at).first().is_some_and(u8::is_ascii_digit)
        };
        row.cell(0).iter().any(|byte| b";|\t ".contains(byte)) && (1..row.len()).all(between_digits)
    };
    rows.iter().all(is_decimal)
}

fn is_all_quoted(row: &Row) -> bool {
    (0..row.len()).all(|at| row.is_quoted(at))
}

/// What is known before the file is seen.
struct Judge<'a> {
    header: Header<'a>,
    has_header: Option<bool>,
    is_separator_given: bool,
}

impl Judge<'_> {
    /// One layout for each row at which the table could start.
    fn layouts(&self, rows: &[Row], separator: u8) -> Vec<Layout> {
        let starts = if self.has_header == Some(false) { 1 } else { rows.len() };
        let mut layouts = Vec::new();
        // A title has fewer cells than the header, so a row of data is never taken for one.
        // Where spaces separate, each word of a title is a cell.
        let mut widest_above = 0;
        for (start, first) in rows.iter().enumerate().take(starts) {
            if first.width() > widest_above || [b' ', NO_SEPARATOR].contains(&separator) {
                layouts.extend(self.layout(rows, start, separator));
            }
            widest_above = widest_above.max(first.width());
        }
        layouts
    }

    fn layout(&self, rows: &[Row], start: usize, separator: u8) -> Option<Layout> {
        let first = &rows[start];
        let below = &rows[start + 1..];
        let has_row_names = self.has_row_names(first, below, separator);
        let len = first.len() + usize::from(has_row_names);
        let fitting = below.iter().filter(|row| row.has_len(len)).count();
        let wants_name = matches!(self.header, Header::Naming(_));
        // A single row fits itself, unless it is a header, which then has no table.
        let alone =
            if start == 0 && !(wants_name && self.has_header != Some(false)) { 100 } else { 0 };
        let fit = (100 * fitting).checked_div(below.len()).unwrap_or(alone);
        // A column of prose is not a table of its words.
        let may_be_prose = wants_name && separator == b' ' && !self.is_separator_given;
        let is_plain_table = start == 0 && fit == 100 && self.has_header != Some(false);
        if may_be_prose && !is_all_quoted(first) && !is_plain_table {
            return None;
        }
        let seems_header = wants_name || has_row_names || first.is_blank(0) || self.passes(first);
        let has_header = self.has_header.unwrap_or(seems_header);
        Some(Layout {
            separator,
            titles: rows[..start].to_vec(),
            first: first.clone(),
            has_header,
            has_row_names,
            has_column: wants_name && has_header && self.passes(first),
            fit,
        })
    }

    /// Whether the reader would know `row` for its header.
    fn passes(&self, row: &Row) -> bool {
        match self.header {
            Header::Naming(None) => false,
            Header::Naming(Some(column)) => row.cells().any(|name| is_named(name, column)),
            Header::If(test) => test(row),
        }
    }

    /// Whether every row has one cell more than `header`, and that cell is the row's name. A
    /// title above a table has the same shape, and so has prose with one comma in each row.
    fn has_row_names(&self, header: &Row, below: &[Row], separator: u8) -> bool {
        let mut names = HashSet::new();
        let is_named_row = |row: &&Row| row.has_len(header.len() + 1) && !row.is_blank(0);
        let has_shape = self.has_header != Some(false)
            && below.iter().any(|row| row.width() > header.len())
            && below.iter().all(|row| is_named_row(&row) && names.insert(row.cell(0)));
        if !has_shape {
            return false;
        }
        let is_quoted = is_all_quoted(header) && below.iter().all(|row| row.is_quoted(0));
        let is_numbered = below.iter().all(|row| row.cell(0).iter().all(u8::is_ascii_digit));
        let has_prose_gap = |row: &Row| row.cells().any(|cell| cell.starts_with(b" "));
        let is_header = self.passes(header) || self.has_header == Some(true);
        if is_quoted {
            return is_numbered || !self.passes(&below[0]);
        }
        let is_delimited = separator != b' ' || below.iter().any(|row| row.is_quoted(1));
        let is_wide = header.len() > 1 || (is_numbered && is_delimited);
        is_header && is_wide && !self.passes(&below[0]) && !below.iter().all(has_prose_gap)
    }
}
