//! The files of analogy questions, rated pairs and words. [`crate::io::table`] cuts them into
//! cells; these modules say what the cells mean.

mod analogies;
mod ratings;
mod sheet;
mod words;

pub use analogies::read_analogies;
pub use ratings::{read_pairs, read_sentence_pairs};
pub use words::read_words;

use crate::io::table::TableOptions;
use std::path::{Path, PathBuf};

/// The file of a test set, and how to read it where the file leaves that open. Any path converts
/// to one. Columns without a header are named by position: "0", "1" and so on.
///
/// ```
/// use wordvec::evaluate::SetFile;
///
/// let simlex = SetFile::new("SimLex-999.txt").rating_column("SimLex999");
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct SetFile {
    pub(super) path: PathBuf,
    table: TableOptions,
    rating_column: Option<String>,
    word_columns: Vec<String>,
}

impl SetFile {
    /// A file whose layout is told from its content.
    pub fn new(path: impl AsRef<Path>) -> Self {
        Self {
            path: path.as_ref().into(),
            table: TableOptions::default(),
            rating_column: None,
            word_columns: Vec::new(),
        }
    }

    /// The character between cells. A space stands for any run of spaces and tabs.
    pub fn separator(mut self, separator: impl Into<String>) -> Self {
        self.table.separator = Some(separator.into());
        self
    }

    /// Whether the table starts with the names of its columns.
    pub fn header(mut self, header: bool) -> Self {
        self.table.header = Some(header);
        self
    }

    /// The column that holds the ratings of word pairs.
    pub fn rating_column(mut self, name: impl Into<String>) -> Self {
        self.rating_column = Some(name.into());
        self
    }

    /// The columns that hold the two words of a pair, or the four of a question, in order.
    pub fn word_columns(mut self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.word_columns = names.into_iter().map(Into::into).collect();
        self
    }
}

impl<P: AsRef<Path>> From<P> for SetFile {
    fn from(path: P) -> Self {
        Self::new(path)
    }
}
