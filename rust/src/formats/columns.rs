//! Which row of a table is its header, and which columns hold the words and the numbers.

use super::fields::{is_fraction, number};
use super::rows::NO_WORDS;
use crate::error::quote;
use crate::io::table::{Row, Table};

/// What `to_frame` calls its index.
const WORD_COLUMN: &[u8] = b"word";
pub const SETTLE_HEADER: &str = "set header=True if it is a header, or header=False if it is a row";

/// Whether cells are pandas' names for the columns of a bare matrix: 0, 1, 2 and so on.
pub fn is_numbering<'a>(cells: impl Iterator<Item = &'a [u8]>) -> bool {
    let mut cells = cells.enumerate().peekable();
    cells.peek().is_some() && cells.all(|(at, cell)| number(cell) == Some(at as f32))
}

/// Whether a first row holds names, and no word's numbers.
pub fn is_header(row: &Row) -> bool {
    let cells = || (0..row.width()).map(|at| row.trimmed(at));
    let is_name = |at| {
        !row.is_missing(at)
            && number(row.cell(at)).is_none()
            && Columns::list(row.cell(at)).is_none()
    };
    let is_numbered = is_numbering(cells().filter(|cell| number(cell).is_some()));
    let has_words = cells().any(|cell| cell.eq_ignore_ascii_case(WORD_COLUMN));
    row.width() > 1 && (1..row.width()).all(is_name) || has_words && is_numbered
}

/// Whether a first row such as `id 0 1 2` could be names as well as a word's numbers.
pub fn may_be_header(first: &[&[u8]], mut cells_below: impl Iterator<Item: AsRef<[u8]>>) -> bool {
    first.len() > 2
        && !first.iter().any(|cell| is_fraction(cell))
        && is_numbering(first[1..].iter().copied())
        && cells_below.any(|cell| is_fraction(cell.as_ref()))
}

/// Whether what the table's reader took for a title is rather a broken row, like `row`.
pub fn is_like_row(title: &Row, row: &Row) -> bool {
    let numbers = title.cells().skip(1).filter_map(number).count();
    2 * numbers >= row.width() || title.cells().any(is_fraction)
}

pub struct Columns {
    pub words: usize,
    /// Each holds a number, or a list of them.
    pub numbers: Vec<usize>,
    pub dim: usize,
}

impl Columns {
    /// `sample` is the first rows, and `header` the caller's word on whether there is one.
    pub fn find(table: &Table, sample: &[Row], header: Option<bool>) -> Result<Self, String> {
        let first = sample.first().ok_or("the file holds no vectors, only a header or nothing")?;
        if let Some(title) = table.titles().iter().find(|title| is_like_row(title, first)) {
            let line = title.line();
            return Err(format!("line {line} has fewer cells than the rows below: complete it"));
        }
        let names = table.names();
        let width = if table.has_header() { names.width() } else { first.width() };
        let holds_text = |&at: &usize| {
            let is_text = |row: &&Row| {
                let cell = row.cell(at);
                !row.is_missing(at) && number(cell).is_none() && Self::list(cell).is_none()
            };
            2 * sample.iter().filter(is_text).count() > sample.len()
        };
        let (words, numbers) = match table.has_header() {
            true => Self::by_names(table, width, holds_text)?,
            false => (0, Vec::from_iter(1..width)),
        };
        if sample.len() > 1 && sample.iter().all(|row| row.is_blank(words)) {
            return Err(NO_WORDS.into());
        }
        let cells = Vec::from_iter(first.cells().take(width));
        let cells_below = sample[1..].iter().flat_map(Row::cells);
        if !table.has_header() && header.is_none() && may_be_header(&cells, cells_below) {
            return Err(format!("line {} counts from 0: {SETTLE_HEADER}", first.line()));
        }
        let len = |&at: &usize| Self::list(first.cell(at)).map_or(1, Iterator::count);
        match numbers.iter().map(len).sum() {
            0 => Err("no column holds numbers: check separator".into()),
            dim => Ok(Self { words, numbers, dim }),
        }
    }

    /// The column of words and those of numbers. An index is left out unless it is the words.
    fn by_names(
        table: &Table,
        width: usize,
        holds_text: impl Fn(&usize) -> bool,
    ) -> Result<(usize, Vec<usize>), String> {
        let names = table.names();
        if names.cells().any(is_fraction) && !is_header(names) {
            let line = names.line();
            return Err(format!("line {line} has numbers and is no header: set header=False"));
        }
        let series = series(names, width);
        let in_series = |&at: &usize| series.is_some() && stem(names.trimmed(at)) == series;
        let is_apart = |at: &usize| if series.is_some() { !in_series(at) } else { holds_text(at) };
        let first_named = usize::from(table.has_index());
        let words = (0..width)
            .find(&holds_text)
            .or_else(|| (first_named..=first_named).find(|at| *at < width && is_apart(at)))
            .unwrap_or(0);
        if in_series(&words) && !holds_text(&words) && !(table.has_index() && words == 0) {
            return Err(NO_WORDS.into());
        }
        let numbers = Vec::from_iter((first_named..width).filter(|&at| at != words));
        match numbers.iter().find(|at| is_apart(at)) {
            None => Ok((words, numbers)),
            Some(&extra) => Err(format!(
                "column {} is neither the words nor one of the vector's numbers: \
                 save the table without it",
                quote(names.cell(extra))
            )),
        }
    }

    /// The items of a cell such as `[0.1, 0.2]`, as pandas writes a list or an array.
    pub fn list(cell: &[u8]) -> Option<impl Iterator<Item = &[u8]>> {
        let items = cell.trim_ascii().strip_prefix(b"[")?.strip_suffix(b"]")?;
        let items = items.split(|byte| *byte == b',' || byte.is_ascii_whitespace());
        let items = items.filter(|item| !item.is_empty());
        // `[CLS]` is a word.
        items.clone().next().and_then(number).map(|_| items)
    }
}

/// A name without the number that it ends in, if it ends in one.
fn stem(name: &[u8]) -> Option<&[u8]> {
    let digits = name.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    (digits > 0).then(|| &name[..name.len() - digits])
}

/// The stem of numbered columns such as `V1`, `V2`: that of the last two neighbours to share one.
fn series(names: &Row, width: usize) -> Option<&[u8]> {
    let stem = |at| stem(names.trimmed(at));
    (1..width).rev().find_map(|at| stem(at).filter(|_| stem(at) == stem(at - 1)))
}
