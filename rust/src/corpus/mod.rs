//! Text, read once into counts and a stream of `u32` ids that any number of fits can share.

mod again;
pub(crate) mod chunks;
pub(crate) mod cooccur;
pub(crate) mod documents;
pub(crate) mod encode;
mod events;
mod graph;
mod kind;
mod options;
mod pairs;
mod periods;
pub(crate) mod phrases;
mod read;
mod saved;
mod sink;
pub(crate) mod tags;
pub(crate) mod text;
pub(crate) mod vocabulary;

pub use cooccur::{CompressedRows, Cooccurrence, CooccurrenceOptions, Weighting};
pub use documents::Document;
pub use events::time::{Gap, TimeUnit};
pub use graph::{Graph, GraphFormat, GraphOptions, Walks};
pub use options::{CorpusOptions, SourceFormat};
pub use pairs::Pairs;
pub use phrases::{PhraseOptions, Scoring};
pub use sink::Sink;
pub use text::records::Record;

use crate::base::buffer::Buffer;
use crate::base::error::{Result, Warning};
use crate::base::key::Key;
use crate::text::{keys::Keys, phrases::Phrases, tokenizer::Tokenization};
use std::{fmt, path::Path};

/// In the stream, the end of a line: no window crosses it. Every smaller value is a word.
pub(crate) const LINE_END: u32 = u32::MAX - 1;
/// The end of a line that is also the last of its document.
pub(crate) const DOCUMENT_END: u32 = u32::MAX;

/// What kind of source a corpus was read from.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Origin {
    /// Plain files or bare token lists, which do not say what their lines or tokens are.
    #[default]
    Text,
    /// Rows or strings, each of which is a document.
    Records,
    /// Sequences of items.
    Events,
    /// Walks on a graph, each of whose nodes is to get a vector.
    Walks,
}

/// Tokenised text. Cloning is cheap, and the source is never read again.
///
/// ```
/// let corpus = wordvec::Corpus::from_texts(["We sat on the bank.", "The bank was shut."])?;
/// assert_eq!((corpus.tokens(), corpus.count("bank")), (9, 2));
/// # Ok::<(), wordvec::Error>(())
/// ```
#[derive(Clone)]
pub struct Corpus {
    /// Every distinct word, by falling count and then by key.
    pub(crate) keys: Keys,
    pub(crate) counts: Buffer<u64>,
    /// Ids in order of first appearance, with one end mark after each line. No line is empty.
    pub(crate) stream: Buffer<u32>,
    /// For each id of the stream, its row in `keys`.
    pub(crate) rows: Buffer<u32>,
    /// For events that have weights: one for each place of the stream, and 0 at its end marks.
    pub(crate) weights: Option<Buffer<f32>>,
    /// The numbers, rising, of the documents that had no token and so are not in the stream.
    empty_documents: Buffer<u64>,
    /// The same for the lines of the first document.
    empty_lines: Buffer<u64>,
    pub(crate) tags: tags::Tags,
    pub(crate) origin: Origin,
    pub(crate) tokenization: Tokenization,
    tokens: u64,
    warnings: Vec<Warning>,
}

impl Corpus {
    /// Reads a text file, or every file below a folder. See [`CorpusOptions`] for the rest.
    /// A file from [`save`](Self::save) is mapped instead.
    ///
    /// # Errors
    /// If a file cannot be read or is not text, or there is no token.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        CorpusOptions::new().open(path)
    }

    /// Reads raw text, cut into lower-case words. Each string is a document.
    ///
    /// # Errors
    /// If there is no token, or one of over a megabyte.
    pub fn from_texts(texts: impl IntoIterator<Item: AsRef<str>>) -> Result<Self> {
        CorpusOptions::new().read_texts(texts)
    }

    /// Reads sentences that are already tokenised, or sequences of integer ids.
    ///
    /// # Errors
    /// If there is no token, or they mix words and ids.
    pub fn from_tokens<S>(sentences: impl IntoIterator<Item = S>) -> Result<Self>
    where
        S: IntoIterator<Item: Into<Key>>,
    {
        CorpusOptions::new().read(|sink| {
            sentences.into_iter().try_for_each(|sentence| {
                sentence.into_iter().try_for_each(|token| sink.key(&token.into()))?;
                sink.end_document()
            })
        })
    }

    /// The number of tokens, rare ones included.
    pub fn tokens(&self) -> u64 {
        self.tokens
    }

    /// The number of lines, or token lists, that hold a token.
    pub fn lines(&self) -> u64 {
        self.stream.len() as u64 - self.tokens
    }

    /// The number of files, rows, texts or token lists that hold a token.
    pub fn documents(&self) -> u64 {
        self.stream.iter().filter(|&&id| id == DOCUMENT_END).count() as u64
    }

    /// The share of the tokens, from 0 to 1, that a trainer with this `min_count` leaves out.
    pub fn dropped(&self, min_count: u64) -> f64 {
        let kept = self.counts.partition_point(|&count| count >= min_count);
        self.counts[kept..].iter().sum::<u64>() as f64 / self.tokens as f64
    }

    /// The phrases that were learnt, with their scores, best first.
    pub fn phrases(&self) -> Vec<(Key, f64)> {
        self.tokenization.listed_phrases()
    }

    /// The rules behind [`phrases`](Self::phrases), for [`CorpusOptions::join_phrases`].
    pub fn learnt_phrases(&self) -> Option<&Phrases> {
        self.tokenization.phrases.as_ref()
    }

    /// The number of distinct words.
    #[expect(clippy::len_without_is_empty, reason = "reading refuses an empty corpus")]
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    /// The distinct words, by falling count and then by key.
    pub fn words(&self) -> impl ExactSizeIterator<Item = Key> {
        (0..self.len()).map(|row| self.keys.key(row))
    }

    /// How often each of [`words`](Self::words) occurs.
    pub fn counts(&self) -> &[u64] {
        &self.counts
    }

    /// How often a word occurs; 0 if it never does.
    pub fn count(&self, word: impl Into<Key>) -> u64 {
        self.keys.find(&word.into()).map_or(0, |row| self.counts[row])
    }

    /// What looked wrong while reading.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The length of each line, in tokens.
    pub(crate) fn line_lengths(&self) -> impl Iterator<Item = usize> {
        self.stream.split_inclusive(|&id| id >= LINE_END).map(|line| line.len() - 1)
    }
}

impl fmt::Debug for Corpus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Corpus({} tokens, {} lines, {} words)", self.tokens, self.lines(), self.len())
    }
}
