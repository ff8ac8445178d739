//! What every trainer returns and every file holds: keys with their vectors.

pub(crate) mod blend;
mod fixed;
pub(crate) mod index;
pub(crate) mod pairs;
mod parts;
mod predictor;
mod sketch;
mod step;
mod storage;
mod subwords;
mod table;
mod text;

pub(crate) use predictor::Predictor;
pub(crate) use step::Step;
pub use storage::Dtype;
pub(crate) use subwords::{Mean, Subwords};
pub(crate) use table::{Table, checked_norm};

use crate::base::buffer::Buffer;
use crate::base::error::{Error, Result, Warning, ensure};
use crate::base::key::{Key, KeyKind};
use crate::text::{interner::Interner, keys::Keys, tokenizer::Tokenization};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::{borrow::Cow, fmt};

/// One pass over the corpus.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Epoch {
    /// Counted from 1.
    pub number: usize,
    /// The mean loss of its examples.
    pub loss: f64,
    /// The tokens read, before subsampling.
    pub tokens: u64,
    /// NNLM's perplexity on the text that it held out, by the exact softmax.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub perplexity: Option<f64>,
}

/// What an operation may have to drop, and some calls need.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Context,
    /// Those beside documents.
    Words,
}

/// How a result came about.
#[derive(Clone, Default)]
pub struct Provenance {
    pub settings: Map<String, Value>,
    pub tokenization: Tokenization,
    pub history: Vec<Epoch>,
    pub warnings: Vec<Warning>,
}

/// One vector for each word. It never changes; clones share their memory.
///
/// ```
/// let vectors = wordvec::Vectors::new(["a", "b", "c"], vec![1., 0., 0., 1., 8., 6.], 2)?;
/// assert_eq!(vectors.vector("c")?, [8., 6.]);
/// assert_eq!(vectors.similar("a", 1)?[0].word, "c");
/// # Ok::<(), wordvec::Error>(())
/// ```
#[derive(Clone)]
pub struct Vectors {
    pub(crate) keys: Keys,
    pub(crate) table: Table,
    pub(crate) counts: Option<Buffer<u64>>,
    pub(crate) context: Option<Table>,
    pub(crate) blend: Option<blend::Blend>,
    pub(crate) predictor: Option<Predictor>,
    pub(crate) subwords: Option<Subwords>,
    /// If the rows are documents: the words that they were learnt from.
    pub(crate) word_vectors: Option<Box<Vectors>>,
    /// For documents that are searched by their terms too.
    pub(crate) index: Option<index::Index>,
    /// For a model of items.
    pub(crate) pairs: Option<pairs::Pairs>,
    pub(crate) tokenization: Tokenization,
    pub(crate) settings: Map<String, Value>,
    pub(crate) history: Vec<Epoch>,
    pub(crate) operations: Vec<String>,
    pub(crate) dropped: Vec<Part>,
    pub(crate) warnings: Vec<Warning>,
}

impl Vectors {
    /// Vectors from distinct words and their finite rows of `dim` numbers, laid end to end.
    ///
    /// # Errors
    /// If words repeat or mix text and ids, the shapes disagree, or a number is not finite.
    pub fn new(
        words: impl IntoIterator<Item = impl Into<Key>>,
        matrix: Vec<f32>,
        dim: usize,
    ) -> Result<Self> {
        let keys = distinct_keys(words)?;
        ensure!(dim > 0, Data, "dim is 0: each vector needs at least one number");
        ensure!(
            matrix.len().is_multiple_of(dim),
            Data,
            "{} numbers do not make whole rows of dim {dim}",
            matrix.len()
        );
        let len = keys.len();
        let rows = matrix.len() / dim;
        ensure!(len == rows, Data, "{len} words but {rows} rows: give one row for each word");
        let norms = matrix.chunks_exact(dim).enumerate().map(|(row, vector)| {
            checked_norm(vector).map_err(|fault| {
                Error::Data(format!("the vector of {:?} (row {row}): {fault}", keys.key(row)))
            })
        });
        let norms = norms.collect::<Result<_>>()?;
        Ok(Self::from_parts(keys, Table::with_norms(matrix.into(), norms, dim)))
    }

    pub(crate) fn from_parts(keys: Keys, table: Table) -> Self {
        Self {
            keys,
            table,
            counts: None,
            context: None,
            blend: None,
            predictor: None,
            subwords: None,
            word_vectors: None,
            pairs: None,
            index: None,
            tokenization: Tokenization::default(),
            settings: Map::new(),
            history: Vec::new(),
            operations: Vec::new(),
            dropped: Vec::new(),
            warnings: Vec::new(),
        }
    }

    pub(crate) fn set_provenance(&mut self, own: Provenance) {
        Provenance {
            settings: self.settings,
            tokenization: self.tokenization,
            history: self.history,
            warnings: self.warnings,
        } = own;
    }

    /// Refuses a `call` that would be wrong without this part, if an operation has dropped it.
    pub(crate) fn require_part(&self, part: Part, call: &str) -> Result<()> {
        ensure!(
            !self.dropped.contains(&part),
            Setting,
            "{call} needs the {} vectors, which this model lost in {}: use the one from before",
            if part == Part::Context { "context" } else { "word" },
            self.operations.join(".")
        );
        Ok(())
    }

    pub(crate) fn require_dim_of(&self, target: &Self) -> Result<()> {
        let from = self.dim();
        let to = target.dim();
        ensure!(
            from == to,
            Data,
            "the source has dim {from} and the target {to}: reduce the larger"
        );
        Ok(())
    }

    /// The number of words.
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    /// Whether there are no words.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The length of each vector.
    pub fn dim(&self) -> usize {
        self.table.dim()
    }

    /// How the vectors are stored.
    pub fn dtype(&self) -> Dtype {
        self.table.dtype()
    }

    /// Whether the keys are text or integers.
    pub fn key_kind(&self) -> KeyKind {
        self.keys.kind()
    }

    /// The words in row order: commonest first, if they were trained here.
    pub fn words(&self) -> impl ExactSizeIterator<Item = Key> {
        (0..self.len()).map(|row| self.keys.key(row))
    }

    /// The word of a row.
    pub fn word(&self, row: usize) -> Option<Key> {
        (row < self.len()).then(|| self.keys.key(row))
    }

    /// The row of a word.
    pub fn row(&self, word: impl Into<Key>) -> Option<usize> {
        self.keys.find(&word.into())
    }

    /// Whether a word is in the vocabulary.
    pub fn contains(&self, word: impl Into<Key>) -> bool {
        self.row(word).is_some()
    }

    /// A copy of a word's vector. A subword model gives an unseen word the mean of its n-grams,
    /// or zeros if it has none; any other returns an error that suggests near spellings.
    ///
    /// # Errors
    /// [`Error::UnknownWord`](crate::Error::UnknownWord) for a word that has none.
    pub fn vector(&self, word: impl Into<Key>) -> Result<Vec<f32>> {
        let word = word.into();
        match (self.keys.find(&word), &self.subwords, &word) {
            (Some(row), ..) => Ok(self.table.row(row).into_owned()),
            (None, Some(subwords), Key::Text(bytes)) => {
                Ok(subwords.compose(bytes).unwrap_or_else(|| vec![0.0; self.dim()]))
            }
            _ => Err(self.keys.unknown(&word)),
        }
    }

    /// The vector of a row. It is borrowed if the vectors are stored as `f32`.
    pub fn vector_at(&self, row: usize) -> Option<Cow<'_, [f32]>> {
        (row < self.len()).then(|| self.table.row(row))
    }

    /// Each word's bytes and vector, in row order, borrowed as by [`vector_at`](Self::vector_at).
    /// An integer id is its decimal digits.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&[u8], Cow<'_, [f32]>)> {
        (0..self.len()).map(|row| (self.keys.bytes(row), self.table.row(row)))
    }

    /// All vectors end to end, in row order.
    ///
    /// # Errors
    /// If they are stored in a narrower type, and do not fit in memory as `f32`.
    pub fn matrix(&self) -> Result<Cow<'_, [f32]>> {
        self.table.try_all()
    }

    /// The output vectors, laid out as [`matrix`](Self::matrix), if the model has them.
    ///
    /// # Errors
    /// As for [`matrix`](Self::matrix).
    pub fn context(&self) -> Result<Option<Cow<'_, [f32]>>> {
        self.context.as_ref().map(Table::try_all).transpose()
    }

    /// How often each word occurred in the corpus, if that is known.
    pub fn counts(&self) -> Option<&[u64]> {
        self.counts.as_deref()
    }

    /// The trainer's name, as "model", and the settings that it used. Empty if unknown.
    pub fn settings(&self) -> &Map<String, Value> {
        &self.settings
    }

    /// If these are the vectors of documents, those of their words.
    pub fn word_vectors(&self) -> Option<Self> {
        let words = self.word_vectors.as_deref()?.clone();
        Some(Self {
            tokenization: self.tokenization.clone(),
            settings: self.settings.clone(),
            ..words
        })
    }

    /// The epochs of training.
    pub fn history(&self) -> &[Epoch] {
        &self.history
    }

    /// What was done to these vectors since, in order, such as "reduce(50)".
    pub fn operations(&self) -> &[String] {
        &self.operations
    }

    /// What was doubtful while these vectors were trained or loaded. Files do not keep it.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

impl fmt::Debug for Vectors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Vectors")
            .field("len", &self.len())
            .field("dim", &self.dim())
            .field("settings", &self.settings)
            .finish_non_exhaustive()
    }
}

fn distinct_keys(words: impl IntoIterator<Item = impl Into<Key>>) -> Result<Keys> {
    let mut seen = Interner::default();
    let mut kind = None;
    for (row, key) in words.into_iter().map(Into::into).enumerate() {
        ensure!(
            *kind.get_or_insert(key.kind()) == key.kind(),
            InputType,
            "words must be all text or all integers, but {key:?} (row {row}) differs from the first"
        );
        let first = seen.intern(&key.bytes()) as usize;
        ensure!(first == row, Data, "{key:?} is in rows {first} and {row}: words must be distinct");
    }
    let kind = kind.ok_or_else(|| Error::Data("no words: vectors need at least one".into()))?;
    Ok(Keys::new(seen.into_strings(), kind))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{any_vectors, seeded};
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded(24))]

        #[test]
        fn an_owned_model_outlives_its_file_and_lends_its_rows(vectors in any_vectors()) {
            let file = tempfile::NamedTempFile::new()?.into_temp_path();
            vectors.save(&file)?;
            let owned = Vectors::load(&file)?.into_owned()?;
            std::fs::write(&file, vec![0; vectors.to_bytes().len()])?;
            for (row, (word, vector)) in owned.iter().enumerate() {
                prop_assert!(matches!(owned.vector_at(row), Some(Cow::Borrowed(_))));
                prop_assert_eq!(vectors.vector(word)?, &*vector);
            }
            prop_assert_eq!(owned.vector_at(owned.len()), None);
        }
    }
}
