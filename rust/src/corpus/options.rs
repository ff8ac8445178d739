//! How sources become a corpus.

use super::Corpus;
use super::events::time::{Gap, TimeUnit};
use crate::base::error::{Error, Result};
use crate::base::options::options;
use crate::corpus::PhraseOptions;
use crate::input::{dialect::Dialect, table::Column};
use crate::text::tokenizer::{Tokenization, Tokenizer};
use crate::text::{phrases::Phrases, split::Split};
use serde::Deserialize;
use std::path::Path;

/// What a file holds, once it is decompressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum SourceFormat {
    /// Plain text: the file is one document.
    Text,
    /// A table with a header, such as CSV, TSV or Parquet: each row is a document.
    #[serde(alias = "tsv", alias = "parquet")]
    Csv,
    /// JSON Lines: each line is a document.
    Jsonl,
    /// A delimited file whose rows each hold a sequence of items, of any length.
    Baskets,
}

options!(
    /// How sources become a [`Corpus`].
    ///
    /// ```
    /// use wordvec::{CorpusOptions, Split};
    ///
    /// let options = CorpusOptions::new().split(Split::Sentence).stop_words(["the"]);
    /// let corpus = options.read_texts(["We sat on the bank. The Bank was shut."])?;
    /// assert_eq!((corpus.lines(), corpus.count("bank"), corpus.count("the")), (2, 2, 0));
    /// # Ok::<(), wordvec::Error>(())
    /// ```
    #[derive(Clone, Debug, PartialEq, Deserialize)]
    #[serde(default)]
    pub struct CorpusOptions {
        /// What the files hold, where their names do not say.
        format: Option<SourceFormat>,
        /// Their separator, header, encoding and marks of missing values.
        #[serde(flatten)]
        dialect: Dialect,
        /// The column of a table that holds the text, or the items. By default it is `text`.
        column: Option<String>,
        /// The column that holds each row's label or list of labels; or several columns of zeros
        /// and ones, each of which is a label. If no `column` is named either, it is `label`.
        label: Vec<String>,
        /// What stands between the labels in one cell, such as "|". With "", a cell is one label.
        label_separator: Option<String>,
        /// The column that holds each row's id. No two rows may have the same.
        id: Option<String>,
        /// Takes each row for an event, whose `column` is one item. The rows with the same value
        /// in this column make a sequence, wherever they stand.
        group: Option<String>,
        /// The column of numbers or dates by which a group is sorted. By default, as in the table.
        order: Option<String>,
        /// The column that says how much each event counts, such as a rating or a quantity.
        weight: Option<String>,
        /// Also ends a sequence where `order` rises by more than this.
        gap: Option<Gap>,
        /// What `order` counts, if it holds numbers and `gap` is a duration.
        time_unit: Option<TimeUnit>,
        /// How dates are written if not with the year first, as for Python's `strptime`.
        date_format: Option<String>,
        /// By default [`Tokenizer::Words`], unless the start of the text is already cut into tokens.
        tokenizer: Option<Tokenizer>,
        /// Whether tokens go to lower case. By default they do only under [`Tokenizer::Words`].
        lowercase: Option<bool>,
        /// Words to leave out before windows form.
        stop_words: Vec<String>,
        /// Where a window ends inside a document.
        split: Split,
        /// Learns phrases such as `new_york` from the text, and joins them in it.
        phrases: Option<PhraseOptions>,
        /// Joins phrases that were learnt from other text, and learns none.
        #[serde(skip)]
        join_phrases: Option<Phrases>,
    }
    {
        /// A model's, which applies unless a tokeniser is named.
        #[serde(skip)]
        like: Option<Tokenization>,
        /// What applies in its place if the text is raw prose.
        #[serde(skip)]
        like_for_prose: Option<Tokenization>,
        /// Whether this is one machine's part of a corpus, which may be empty.
        #[serde(skip)]
        is_part: bool,
        /// Whether rows are documents to search. Unless other columns are named, `_id` then holds
        /// their ids, as in BEIR's files, and `title` the start of their texts. A text file's id is its path.
        are_documents: bool,
    }
);

impl CorpusOptions {
    /// Reads a file, every file below a folder, or standard input for `-`.
    ///
    /// # Errors
    /// If options are at odds, a file cannot be read as they say, or there is no token.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Corpus> {
        self.read(|sink| sink.path(path.as_ref()))
    }

    /// Reads raw text. Each string is a document.
    ///
    /// # Errors
    /// If options are at odds, or there is no token.
    pub fn read_texts(&self, texts: impl IntoIterator<Item: AsRef<str>>) -> Result<Corpus> {
        self.read(|sink| texts.into_iter().try_for_each(|text| sink.text(text.as_ref().as_bytes())))
    }

    /// Refuses options that are out of range or at odds. Reading does this first.
    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        self.phrases.iter().try_for_each(PhraseOptions::check)?;
        self.dialect.check()?;
        let has_times =
            self.gap.is_some() || self.date_format.is_some() || self.time_unit.is_some();
        let has_items = self.group.is_some() || self.format == Some(SourceFormat::Baskets);
        let reads_characters = self.tokenizer.as_ref().is_some_and(Tokenizer::reads_characters);
        let drops_tokens =
            !self.stop_words.is_empty() || self.phrases.is_some() || self.join_phrases.is_some();
        let fault = if self.format == Some(SourceFormat::Text) && self.describes_table() {
            "plain text has no column, separator or header: drop those, or format"
        } else if self.format == Some(SourceFormat::Baskets) && self.column.is_some() {
            "every cell of a basket is an item: drop column"
        } else if self.order.is_some() && self.group.is_none() {
            "order needs group"
        } else if self.weight.is_some() && self.group.is_none() {
            "weight needs group"
        } else if self.weight.is_some() && drops_tokens {
            "weighted events take no stop_words or phrases: leave such rows out of the table"
        } else if has_times && self.order.is_none() {
            "gap, time_unit and date_format need order"
        } else if has_items && (!self.label.is_empty() || self.id.is_some()) {
            "events take no label or id"
        } else if self.dialect.keeps_bytes() && (reads_characters || self.split == Split::Sentence)
        {
            "encoding=\"bytes\" gives no characters to cut words or sentences by: name the real encoding"
        } else {
            return Ok(());
        };
        Err(Error::Setting(fault.into()))
    }

    /// The text or item, the id, the group, the order and the weight.
    pub(super) fn columns(&self) -> [Column<'_>; 5] {
        let usual: &[_] = if self.group.is_some() { &["item", "itemid"] } else { &["text"] };
        [
            Column::new("column", &self.column).or_usual(usual),
            Column::new("id", &self.id),
            Column::new("group", &self.group),
            Column::new("order", &self.order),
            Column::new("weight", &self.weight),
        ]
    }

    pub(crate) fn describes_table(&self) -> bool {
        let Dialect { separator, header, .. } = &self.dialect;
        let names_column = self.columns().iter().any(|column| column.given.is_some());
        names_column || !self.label.is_empty() || separator.is_some() || header.is_some()
    }

    /// The same, but unless they name a tokeniser, text is cut as a model's was.
    pub(crate) fn cut_like(&self, model: &Tokenization) -> Self {
        let applies = self.tokenizer.is_none() && model.tokenizer.function().is_none();
        Self { like: applies.then(|| model.clone()), ..self.clone() }
    }

    /// After [`cut_like`](Self::cut_like), how raw prose is cut instead.
    pub(crate) fn or_for_prose(self, for_prose: Option<Tokenization>) -> Self {
        Self { like_for_prose: for_prose.filter(|_| self.like.is_some()), ..self }
    }

    /// What happens to text or tokens. `chosen` is the tokeniser unless one is known.
    pub(super) fn tokenization(&self, chosen: impl FnOnce() -> Tokenizer) -> Tokenization {
        let own = self.tokenizer.clone().unwrap_or_else(chosen);
        let like =
            self.like_for_prose.as_ref().filter(|_| own.is_for_prose()).or(self.like.as_ref());
        let tokenizer = like.map_or(own, |model| model.tokenizer.clone());
        let lowercase = self.lowercase.or(like.map(|model| model.lowercase));
        let lowercase = lowercase.unwrap_or(tokenizer.is_for_prose());
        let stop_words = match like {
            Some(model) if self.stop_words.is_empty() => &Vec::from_iter(model.stop_words.clone()),
            _ => &self.stop_words,
        };
        let own = Tokenization::new(tokenizer, lowercase, stop_words);
        Tokenization { keeps_emoji: like.map_or(own.keeps_emoji, |model| model.keeps_emoji), ..own }
    }

    /// The phrases that are to be joined without learning any.
    pub(super) fn known_phrases(&self) -> Option<&Phrases> {
        let models = self.like.as_ref().filter(|_| self.phrases.is_none());
        self.join_phrases.as_ref().or_else(|| models?.phrases.as_ref())
    }
}
