//! How sources become a corpus.

use super::{Corpus, PhraseOptions};
use crate::error::ensure;
use crate::io::table::TableOptions;
use crate::text::phrases::Phrases;
use crate::text::split::Split;
use crate::text::tokenizer::{Tokenization, Tokenizer};
use crate::{Control, Result};
use serde::Deserialize;
use std::path::Path;

/// What a file holds, once it is decompressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum SourceFormat {
    /// Plain text: the file is one document.
    Text,
    /// A table with a header, such as CSV or TSV: each row is a document.
    #[serde(alias = "tsv")]
    Csv,
    /// JSON Lines: each line is a document.
    Jsonl,
}

/// Where the phrases of a corpus come from.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(untagged)]
pub(crate) enum PhraseSource {
    Learn(PhraseOptions),
    #[serde(skip)]
    Given(Box<Phrases>),
}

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
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CorpusOptions {
    pub(crate) tokenizer: Option<Tokenizer>,
    pub(crate) lowercase: Option<bool>,
    pub(crate) stop_words: Vec<String>,
    pub(crate) split: Split,
    pub(crate) column: Option<String>,
    pub(crate) label: Option<String>,
    pub(crate) id: Option<String>,
    pub(crate) group: Option<String>,
    pub(crate) order: Option<String>,
    pub(crate) gap: Option<f64>,
    pub(crate) date_format: Option<String>,
    pub(crate) separator: Option<String>,
    pub(crate) header: Option<bool>,
    pub(crate) format: Option<SourceFormat>,
    pub(crate) encoding: Option<String>,
    pub(crate) phrases: Option<PhraseSource>,
    #[serde(skip)]
    pub(crate) is_part: bool,
}

impl CorpusOptions {
    /// The defaults: tokens end at white space, and windows at each line.
    pub fn new() -> Self {
        Self::default()
    }

    /// The default is [`Tokenizer::Words`] for a column or for texts, else white space.
    pub fn tokenizer(mut self, tokenizer: Tokenizer) -> Self {
        self.tokenizer = Some(tokenizer);
        self
    }

    /// Whether tokens go to lower case. By default they do only under [`Tokenizer::Words`].
    pub fn lowercase(mut self, lowercase: bool) -> Self {
        self.lowercase = Some(lowercase);
        self
    }

    /// Words to leave out before windows form.
    pub fn stop_words(mut self, words: impl IntoIterator<Item: Into<String>>) -> Self {
        self.stop_words = words.into_iter().map(Into::into).collect();
        self
    }

    /// Where a window ends inside a document.
    pub fn split(mut self, split: Split) -> Self {
        self.split = split;
        self
    }

    /// The column of a table, or field of JSON Lines, that holds the text.
    pub fn column(mut self, name: impl Into<String>) -> Self {
        self.column = Some(name.into());
        self
    }

    /// The column that holds each row's label. In JSON Lines, it may hold a list of them.
    pub fn label(mut self, name: impl Into<String>) -> Self {
        self.label = Some(name.into());
        self
    }

    /// The column that holds each row's id. No two rows may have the same.
    pub fn id(mut self, name: impl Into<String>) -> Self {
        self.id = Some(name.into());
        self
    }

    /// Takes each row for an event, whose `column` is one item, kept as it is written. The rows
    /// with the same value in this column make a sequence, wherever they stand.
    pub fn group(mut self, name: impl Into<String>) -> Self {
        self.group = Some(name.into());
        self
    }

    /// The column of numbers or dates by which a group is sorted. By default, as in the file.
    pub fn order(mut self, name: impl Into<String>) -> Self {
        self.order = Some(name.into());
        self
    }

    /// Also ends a sequence where `order` rises by more than this, in seconds if it holds dates.
    pub fn gap(mut self, gap: f64) -> Self {
        self.gap = Some(gap);
        self
    }

    /// How dates are written if not with the year first, such as `%d/%m/%Y %H:%M`.
    pub fn date_format(mut self, format: impl Into<String>) -> Self {
        self.date_format = Some(format.into());
        self
    }

    /// What stands between the cells of a table: one ASCII character. A space stands for any run
    /// of spaces and tabs, and a line feed makes each row one cell. By default the header shows it.
    pub fn separator(mut self, separator: impl Into<String>) -> Self {
        self.separator = Some(separator.into());
        self
    }

    /// Whether a table has a header, as it does by default. If not, its columns are named by
    /// position: "0", "1" and so on.
    pub fn header(mut self, header: bool) -> Self {
        self.header = Some(header);
        self
    }

    /// What the files hold, where their names do not say.
    pub fn format(mut self, format: SourceFormat) -> Self {
        self.format = Some(format);
        self
    }

    /// The encoding of the files, such as "latin-1". The default is UTF-8.
    pub fn encoding(mut self, label: impl Into<String>) -> Self {
        self.encoding = Some(label.into());
        self
    }

    /// Learns phrases such as `new_york` from the text, and joins them in it.
    pub fn phrases(mut self, options: PhraseOptions) -> Self {
        self.phrases = Some(PhraseSource::Learn(options));
        self
    }

    /// Joins phrases that were learnt from other text, and learns none.
    pub fn join_phrases(mut self, phrases: Phrases) -> Self {
        self.phrases = Some(PhraseSource::Given(Box::new(phrases)));
        self
    }

    /// For one machine's part of a corpus, which may be empty.
    #[doc(hidden)]
    pub fn of_part(self) -> Self {
        Self { is_part: true, ..self }
    }

    /// Reads a file, every file below a folder, or standard input for `-`.
    ///
    /// # Errors
    /// If options are at odds, a file cannot be read as they say, or there is no token.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Corpus> {
        self.read(&Control::new(), |sink| sink.path(path.as_ref()))
    }

    /// Reads raw text. Each string is a document.
    ///
    /// # Errors
    /// If options are at odds, or there is no token.
    pub fn read_texts(&self, texts: impl IntoIterator<Item: AsRef<str>>) -> Result<Corpus> {
        let options = self.clone().tokenizer(self.tokenizer.clone().unwrap_or(Tokenizer::Words));
        options.read(&Control::new(), |sink| {
            texts.into_iter().try_for_each(|text| sink.text(text.as_ref().as_bytes()))
        })
    }

    /// Refuses options that are out of range or at odds.
    pub(super) fn check(&self) -> Result<()> {
        if let Some(PhraseSource::Learn(options)) = &self.phrases {
            options.check()?;
        }
        ensure!(
            self.column.is_some() || self.table() == TableOptions::default(),
            Setting,
            "separator and header describe a table: set column to say where its text is"
        );
        ensure!(
            self.column.is_some() || (self.label.is_none() && self.id.is_none()),
            Setting,
            "label and id name columns of a table: set column to say where its text is"
        );
        let needs = [
            (
                self.group.is_some() && self.column.is_none(),
                "group needs column, which holds the items",
            ),
            (self.order.is_some() && self.group.is_none(), "order needs group"),
            (
                (self.gap.is_some() || self.date_format.is_some()) && self.order.is_none(),
                "gap and date_format need order",
            ),
            (self.gap.is_some_and(|gap| gap.is_nan() || gap < 0.0), "gap must not be negative"),
            (
                self.group.is_some() && (self.label.is_some() || self.id.is_some()),
                "events take no label or id",
            ),
        ];
        if let Some((_, fault)) = needs.into_iter().find(|need| need.0) {
            return Err(crate::Error::Setting(fault.into()));
        }
        self.table().separator_byte().map(drop)
    }

    pub(super) fn table(&self) -> TableOptions {
        TableOptions { separator: self.separator.clone(), header: self.header }
    }

    /// What happens to raw text.
    pub(super) fn for_text(&self) -> Tokenization {
        self.tokenization(self.column.as_ref().map_or(Tokenizer::Whitespace, |_| Tokenizer::Words))
    }

    /// What happens to finished tokens: nothing that was not asked for, even in a column.
    pub(super) fn for_tokens(&self) -> Tokenization {
        self.tokenization(Tokenizer::Whitespace)
    }

    fn tokenization(&self, default: Tokenizer) -> Tokenization {
        let tokenizer = self.tokenizer.clone().unwrap_or(default);
        let lowercase = self.lowercase.unwrap_or(tokenizer.is_for_prose());
        Tokenization::new(tokenizer, lowercase, &self.stop_words)
    }
}
