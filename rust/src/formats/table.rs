//! Vectors in a table, as pandas, R and spreadsheets save it: a word and its numbers in each row.

use super::fields::{CUT_SAMPLE, decimals, may_be_cut};
use super::rows::{NO_WORDS, Rows};
use crate::base::error::{Error, Result, ensure};
use crate::base::key::quote;
use crate::input::cell::{Cell, is_number, list, number};
use crate::input::header::{Sample, Wanted, is_numbering};
use crate::input::table::{Column, Table};
use crate::input::{bytes::Input, delimited::Delimited, dialect::Dialect, rows::Row};
use crate::model::vectors::{Vectors, checked_norm};
use std::collections::VecDeque;

const WORD: Column =
    Column { argument: "header", given: None, usual: &["word", "words", "token", "term"] };

pub fn read(input: Input, dialect: &Dialect, limit: Option<u64>) -> Result<Vectors> {
    let path = input.path;
    let wanted = Wanted { columns: &[WORD], is_data: Some(&is_vector), ..Wanted::default() };
    let mut table = Delimited::open(input, dialect, &wanted)?;
    if !table.advance(&[])? {
        return Err(Error::in_file(path, "the file holds no vectors, only a header or nothing"));
    }
    let mut reader = Reader::new(&table).map_err(|error| error.at(table.place(), b""))?;
    let mut rows = Rows::new(reader.dim, 0, limit);
    let mut last_decimals = VecDeque::new();
    let mut has_word = false;
    loop {
        let word = table.row.cell(reader.words);
        has_word |= !word.is_empty();
        let norm = reader.parse(&table).map_err(|fault| {
            Error::at_line(
                path,
                table.row.line(),
                format!("the vector of {}: {fault}", quote(word)),
            )
        })?;
        rows.push(word, &reader.vector, norm)?;
        last_decimals.truncate(CUT_SAMPLE);
        last_decimals.push_front(decimals(table.row.cell(table.row.len() - 1)));
        rows.may_be_cut = table.written().last().is_some_and(u8::is_ascii_digit)
            && may_be_cut(last_decimals.iter().copied());
        if rows.at_limit() || !table.advance(&[])? {
            return if has_word { rows.finish(path) } else { Err(Error::in_file(path, NO_WORDS)) };
        }
    }
}

fn holds_numbers(cell: &[u8]) -> bool {
    is_number(cell)
        || list(cell).is_some_and(|items| items.first().is_some_and(|first| is_number(first)))
}

/// A word and then numbers, unless those could be the names that pandas gives to columns. Between
/// spaces, a comma is a fault of word2vec's format, and not a table's decimal mark.
fn is_vector(row: &Row, sample: &Sample) -> bool {
    let numbers = || (1..row.width()).map(|at| row.cell(at));
    let has_comma = sample.separator == b" " && numbers().any(|cell| cell.contains(&b','));
    let may_be_names = row.width() > 2 && is_numbering(numbers()) && row.cell(1).starts_with(b"0");
    row.width() > 1
        && !row.is_blank(0)
        && numbers().all(holds_numbers)
        && !may_be_names
        && !has_comma
}

struct Reader {
    words: usize,
    /// Each of these columns holds a number, or a list of them.
    numbers: Vec<usize>,
    dim: usize,
    vector: Vec<f32>,
    /// Whether a number has had a point, and whether one has had a comma.
    marks: [bool; 2],
}

impl Reader {
    /// Finds the columns by their names, and by the first row.
    fn new(file: &Delimited) -> Result<Self> {
        let (table, row): (&dyn Table, _) = (file, &file.row);
        let names = table.names();
        let columns = table.others(&[]);
        let series = series(names).filter(|_| file.has_header());
        let is_in_series = |at: &usize| series.is_some() && stem(&names[*at]) == series;
        let holds_text = |&at: &usize| !row.is_blank(at) && !holds_numbers(row.cell(at));
        let words = match table.find(WORD)? {
            _ if !file.has_header() => 0,
            Some(named) => named,
            None => (0..names.len())
                .find(holds_text)
                .or(columns.first().copied().filter(|at| series.is_some() && !is_in_series(at)))
                .unwrap_or(0),
        };
        ensure!(!is_in_series(&words) || holds_text(&words), Data, "{NO_WORDS}");
        let numbers = table.others(&[words]);
        let is_apart = |at: &&usize| series.is_some() && !is_in_series(at);
        if let Some(&extra) = numbers.iter().find(is_apart) {
            let fault =
                "is neither the words nor one of the vector's numbers: save the table without it";
            return Err(Error::Data(format!("column {:?} {fault}", names[extra])));
        }
        let dim = numbers.iter().map(|&at| list(row.cell(at)).map_or(1, |items| items.len())).sum();
        ensure!(dim > 0, Data, "no column holds numbers: check separator");
        Ok(Self { words, numbers, dim, vector: Vec::new(), marks: [false; 2] })
    }

    /// Fills `vector` from the current row, and returns its norm.
    fn parse(&mut self, table: &Delimited) -> Result<f32, String> {
        self.vector.clear();
        for &at in &self.numbers {
            let name = &table.names()[at];
            let Cell::Text(text) = table.cell(at) else {
                return Err(format!("column {name:?} has no value: fill it or drop the row"));
            };
            let mut push = |text: &[u8]| {
                let fault =
                    || format!("{} in column {name:?} is not a number like -1.5", quote(text));
                self.vector.push(number(text).ok_or_else(fault)?);
                self.marks =
                    [self.marks[0] || text.contains(&b'.'), self.marks[1] || text.contains(&b',')];
                Ok::<_, String>(())
            };
            match list(&text) {
                Some(items) => items.iter().try_for_each(|item| push(item))?,
                None => push(&text)?,
            }
        }
        // Beside `1.5`, the comma of `1,234` may group thousands.
        if self.marks == [true; 2] {
            return Err("the numbers mix points and commas: write all with a decimal point".into());
        }
        if self.vector.len() != self.dim {
            return Err(format!("expected {} numbers, found {}", self.dim, self.vector.len()));
        }
        checked_norm(&self.vector)
    }
}

/// A name without the number that it ends in, if it ends in one.
fn stem(name: &str) -> Option<&str> {
    let name = name.trim();
    Some(name.trim_end_matches(|letter: char| letter.is_ascii_digit()))
        .filter(|stem| stem.len() < name.len())
}

/// The stem of numbered columns such as `V1`, `V2`: that of the last two neighbours to share one.
fn series(names: &[String]) -> Option<&str> {
    names
        .windows(2)
        .rev()
        .find_map(|pair| stem(&pair[0]).filter(|&own| Some(own) == stem(&pair[1])))
}
