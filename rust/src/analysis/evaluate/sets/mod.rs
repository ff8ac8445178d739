//! The files of analogy questions, rated pairs, judged queries and words.

mod analogies;
mod judgements;
mod ratings;
mod words;

pub use analogies::read_analogies;
pub use judgements::{read_judgements, read_queries};
pub use ratings::read_pairs;
pub use words::read_words;

use crate::base::error::{Result, ensure};
use crate::base::{control, memory, options::options};
use crate::input;
use crate::input::dialect::Dialect;
use crate::input::header::{IsData, Wanted};
use crate::input::table::{Column, Table};
use std::path::{Path, PathBuf};

options!(
    /// The file of a test set, and how to read it where the file leaves that open. Any path converts
    /// to one.
    ///
    /// ```
    /// use wordvec::evaluate::SetFile;
    ///
    /// let ratings = SetFile::from("ratings.csv").rating_column("relatedness");
    /// ```
    #[derive(Clone, Debug, PartialEq, serde::Deserialize)]
    #[serde(default)]
    pub struct SetFile {
        /// The file.
        #[serde(skip)]
        path: PathBuf,
        /// Its separator, header, encoding and marks of missing values.
        #[serde(flatten)]
        dialect: Dialect,
        /// The column that holds the ratings of pairs.
        rating_column: Option<String>,
        /// The columns that hold the two words of a pair, or the four of a question, in order.
        word_columns: Vec<String>,
    }
);

impl<P: AsRef<Path>> From<P> for SetFile {
    fn from(path: P) -> Self {
        Self::new().path(path.as_ref().to_owned())
    }
}

impl SetFile {
    /// The `N` columns of words, each with its usual names.
    fn words<const N: usize>(
        &self,
        usual: [&'static [&'static str]; N],
    ) -> Result<[Column<'_>; N]> {
        let given = self.word_columns.len();
        ensure!(
            [0, N].contains(&given),
            Setting,
            "word_columns must name {N} columns, not {given}"
        );
        Ok(std::array::from_fn(|at| Column {
            argument: "word_columns",
            given: self.word_columns.get(at).map(String::as_str),
            usual: usual[at],
        }))
    }

    fn read<T>(
        &self,
        (columns, marks, is_data): (&[Column], &'static [u8], IsData),
        visit: impl FnOnce(&mut dyn Table) -> Result<T>,
    ) -> Result<T> {
        let wanted = Wanted { columns, marks, is_data: Some(is_data), is_ragged: false };
        input::read_table(&self.path, &self.dialect, &wanted, |table| {
            ensure!(
                !table.names().is_empty(),
                Data,
                "{}: the file has no rows",
                self.path.display()
            );
            visit(table)
        })
    }
}

/// Where the words are: in the columns that are named for them, or else in the only `others`.
fn find_words<const N: usize>(
    table: &dyn Table,
    words: [Column; N],
    others: &[usize],
) -> Result<[usize; N]> {
    let named = words.iter().flat_map(|&word| table.find(word).transpose());
    let found = named.collect::<Result<Vec<_>>>()?.try_into().or_else(|_| others.try_into());
    found.map_err(|_| table.ask(words[0], &format!("{N} columns must hold the words")))
}

/// The words of the current row, unless one is missing.
fn words_of<const N: usize>(row: &dyn Table, columns: [usize; N]) -> Option<[String; N]> {
    let word = |&column: &usize| Some(String::from_utf8_lossy(&row.cell(column).text()?).into());
    columns.iter().map(word).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// What `parse` makes of each row. It gives `None` if a value is missing, and a warning counts those.
fn whole_rows<T>(
    table: &mut dyn Table,
    mut parse: impl FnMut(&dyn Table) -> Result<Option<T>>,
) -> Result<Vec<T>> {
    let (mut whole, mut incomplete) = (Vec::new(), Vec::new());
    table.each(0..table.names().len(), |row| {
        memory::reserve(&mut whole, 1)?;
        match parse(row)? {
            Some(parsed) => whole.push(parsed),
            None => incomplete.push(row.place()),
        }
        Ok(())
    })?;
    if let [first, ..] = &incomplete[..] {
        control::warn(format!(
            "{first}left out {} row(s) with a missing value, from here on",
            incomplete.len()
        ))?;
    }
    Ok(whole)
}
