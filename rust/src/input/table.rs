//! Records with named columns, whether they come from a file or from memory.

use super::cell::Cell;
use super::rows::Row;
use crate::base::error::{Error, Place, Result};
use crate::base::{control, key::quote};

/// The most column names that a message lists.
const LISTED_COLUMNS: usize = 40;

/// Rows that are read one after another. Implement it to read a corpus or a graph from a data
/// frame or a database, with the same rules as for a file.
pub trait Table {
    /// The names of the columns. It is empty only if there is no row either.
    fn names(&self) -> &[String];

    /// Moves to the next row, of which only `columns` will be asked for. False at the end.
    ///
    /// # Errors
    /// If that row cannot be read.
    fn advance(&mut self, columns: &[usize]) -> Result<bool>;

    /// A cell of the current row.
    fn cell(&self, column: usize) -> Cell<'_>;

    /// The cells of the current row, which in a file may be more than there are names.
    fn width(&self) -> usize {
        self.names().len()
    }

    /// Where the current row is, or before the first, where the names are.
    fn place(&self) -> Place;

    /// That row, or before the first the header, as its file has it.
    fn written(&self) -> &[u8] {
        b""
    }

    /// The titles, comments and headers that have been passed over.
    #[doc(hidden)]
    fn skipped(&self) -> &[Row] {
        &[]
    }
}

/// A column that a job reads.
#[derive(Clone, Copy)]
pub struct Column<'a> {
    /// The option that names it.
    pub argument: &'static str,
    /// The name or position that the user gave.
    pub given: Option<&'a str>,
    /// Otherwise, what such a column is called: in lower case, and only letters and digits.
    pub usual: &'static [&'static str],
}

impl<'a> Column<'a> {
    pub fn new(argument: &'static str, given: &'a Option<String>) -> Self {
        Self { argument, given: given.as_deref(), usual: &[] }
    }

    pub fn given(argument: &'static str, name: &'a str) -> Self {
        Self { argument, given: Some(name), usual: &[] }
    }

    pub fn or_usual(self, usual: &'static [&'static str]) -> Self {
        Self { usual, ..self }
    }

    pub fn position(&self) -> Option<usize> {
        self.given?.parse().ok()
    }

    /// Letter case does not matter, and for a usual name nor do spaces and punctuation.
    pub fn is_named(&self, name: &str) -> bool {
        let name = name.trim().to_lowercase();
        match self.given {
            Some(given) => name == given.trim().to_lowercase(),
            None => self.usual.contains(&&*name.replace(|c: char| !c.is_alphanumeric(), "")),
        }
    }
}

impl dyn Table + '_ {
    /// Where a column is, or `None` if none was given and none has a usual name.
    pub(crate) fn find(&self, column: Column) -> Result<Option<usize>> {
        let names = self.names();
        let mut found = Vec::from_iter((0..names.len()).filter(|&at| column.is_named(&names[at])));
        let is_exact = |&at: &usize| column.given == Some(&names[at]);
        if found.iter().any(is_exact) {
            found.retain(is_exact);
        }
        if found.is_empty() {
            found.extend(column.position().filter(|&at| at < names.len()));
        }
        match (&found[..], column.given) {
            (&[only], _) => Ok(Some(only)),
            ([], None) => Ok(None),
            ([], Some(name)) => Err(self.ask(column, &format!("there is no column {name:?}"))),
            _ => Err(self.ask(column, "several columns could be meant")),
        }
    }

    pub(crate) fn require(&self, column: Column) -> Result<usize> {
        self.find(column)?.ok_or_else(|| self.ask(column, "no column has a usual name for this"))
    }

    /// The error that asks which column is meant.
    pub(crate) fn ask(&self, column: Column, cause: &str) -> Error {
        let names = self.names().iter().filter(|name| !name.is_empty());
        let names = Vec::from_iter(names.take(LISTED_COLUMNS).map(|name| quote(name.as_bytes())));
        let mut question =
            format!("{cause}: set {} to one of {}", column.argument, names.join(", "));
        if !self.written().is_empty() {
            question += ". If those are not the names, set separator or header";
        }
        self.locate(Error::ambiguous(column.argument, question))
    }

    /// The columns but for `taken`, and for an index as pandas and R write one.
    pub(crate) fn others(&self, taken: &[usize]) -> Vec<usize> {
        (0..self.names().len()).filter(|at| !taken.contains(at) && !self.is_index(*at)).collect()
    }

    /// Those of the current row, without an index.
    pub(crate) fn cells(&self) -> impl Iterator<Item = Cell<'_>> {
        (0..self.width()).filter(|&at| !self.is_index(at)).map(|at| self.cell(at))
    }

    fn is_index(&self, column: usize) -> bool {
        self.names().get(column).is_some_and(|name| matches!(name.trim(), "" | "Unnamed: 0"))
    }

    /// Whether a column is known only by a number, as when there is no header.
    pub(crate) fn is_numbered(&self, column: usize) -> bool {
        self.names()[column].parse::<usize>().is_ok()
    }

    /// Gives an error the place of the current row.
    pub(crate) fn locate(&self, error: Error) -> Error {
        error.at(self.place(), self.written())
    }

    /// Calls `visit` on each row, of which it may read `columns`.
    pub(crate) fn each(
        &mut self,
        columns: impl IntoIterator<Item: Into<Option<usize>>>,
        mut visit: impl FnMut(&Self) -> Result<()>,
    ) -> Result<()> {
        let columns = Vec::from_iter(columns.into_iter().filter_map(Into::into));
        for row in 0_u64.. {
            if !self.advance(&columns)? {
                break;
            }
            visit(self).map_err(|error| self.locate(error))?;
            if row % 1024 == 0 {
                control::poll()?;
            }
        }
        Ok(())
    }
}
