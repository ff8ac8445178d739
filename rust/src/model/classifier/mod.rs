//! A classifier of texts: a weighted sum of word and n-gram rows, and then a linear layer.

pub(crate) mod calibration;
pub(crate) mod examples;
pub(crate) mod features;
pub(crate) mod predict;
pub(crate) mod rows;
pub(crate) mod shrink;
pub(crate) mod stored;
mod test;

pub use features::FeatureWeighting;
pub use predict::{Explanation, Threshold};
pub use test::{LabelScore, TestReport};

use crate::base::error::{Result, Warning};
use crate::base::key::Key;
use crate::corpus::{CorpusOptions, vocabulary::Vocabulary};
use crate::model::vectors::{Epoch, Mean, Provenance, Subwords, Table, Vectors};
use crate::text::ngrams::END_OF_LINE;
use calibration::{Calibration, Prior};
use features::Features;
use rows::Rows;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::fmt;

/// How a classifier's scores are trained, and become probabilities.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum LabelLoss {
    /// The labels compete, and their probabilities add up to 1.
    Softmax,
    /// The same down a Huffman tree, which is faster among thousands of labels.
    Hierarchical,
    /// Each label is told from a few others, drawn at random.
    Negative,
    /// Each label has its own logistic regression.
    OneVsAll,
    /// Each label has its own squared hinge loss, as in a linear SVM.
    Hinge,
}

/// Gives labels to texts. It never changes; clones share their memory.
///
/// ```
/// use wordvec::{Corpus, Supervised};
///
/// let lines = ["__label__pet a cat purrs", "__label__car an engine roars"];
/// let corpus = Corpus::from_tokens(lines.iter().cycle().take(40).map(|line| line.split(' ')))?;
/// let classifier = Supervised::new().fit(&corpus)?;
/// assert_eq!(classifier.predict("my cat", 1)?[0].0, "pet");
/// assert_eq!(classifier.test(&corpus, 1, 0.0)?.precision, 1.0);
/// # Ok::<(), wordvec::Error>(())
/// ```
#[derive(Clone)]
pub struct Classifier {
    pub(crate) features: Features,
    pub(crate) rows: Rows,
    pub(crate) labels: Vocabulary,
    /// A row for each label or node. Without it, the rows have a column for each label.
    pub(crate) output: Option<Table>,
    pub(crate) loss: LabelLoss,
    /// Without it, probabilities are those of the loss, as in fastText.
    pub(crate) calibration: Option<Calibration>,
    pub(crate) record: Provenance,
}

impl Classifier {
    /// The labels, commonest first, without the prefix `__label__`.
    pub fn labels(&self) -> impl ExactSizeIterator<Item = Key> {
        (0..self.labels.len()).map(|row| self.labels.keys.key(row))
    }

    /// How many training texts had each of them.
    pub fn label_counts(&self) -> &[u64] {
        &self.labels.counts
    }

    /// The settings that it was trained with, those chosen from the data included.
    pub fn settings(&self) -> &Map<String, Value> {
        &self.record.settings
    }

    /// The epochs of training.
    pub fn history(&self) -> &[Epoch] {
        &self.record.history
    }

    /// What was doubtful while it was trained. Files do not keep it.
    pub fn warnings(&self) -> &[Warning] {
        &self.record.warnings
    }

    /// Whether its rows are stored as codes.
    pub fn is_quantized(&self) -> bool {
        self.rows.codes().is_some()
    }

    /// Its words as vectors, each the mean of its own row and its character n-grams'.
    ///
    /// # Errors
    /// If they do not fit in memory.
    pub fn vectors(&self) -> Result<Vectors> {
        let Features { words, hashing, buckets, is_pruned, .. } = &self.features;
        let ngrams = hashing.ngrams;
        let of_characters = |&bucket: &u32| ngrams.maxn > 0 && bucket < ngrams.buckets;
        let used = buckets.partition_point(of_characters);
        let table = match &self.rows {
            Rows::Dense([_, table], _) if used == table.len() => table.clone(),
            rows => rows.table(words.len()..words.len() + used)?,
        };
        let buckets = buckets[..used].to_vec().into();
        let subwords =
            Subwords { ngrams, buckets, table, is_pruned: *is_pruned, steps: Vec::new() };
        let rule = Mean { cuts_line_end: false };
        let rows = self.rows.table(0..words.len())?.all().into();
        let mut vectors = rule.compose(words.keys.clone(), rows, subwords);
        vectors.subwords.take_if(|subwords| subwords.ngrams.maxn == 0);
        vectors.counts = Some(words.counts.clone());
        vectors.set_provenance(self.record.clone());
        Ok(vectors)
    }

    /// `options`, but unless they name a tokeniser, text is cut as this model's was.
    pub fn reading(&self, options: &CorpusOptions) -> CorpusOptions {
        options.cut_like(&self.record.tokenization)
    }

    pub(crate) fn dim(&self) -> usize {
        self.rows.dim()
    }

    /// Whether some training text had more than one label.
    pub fn has_several_labels(&self) -> bool {
        match &self.calibration {
            Some(calibration) => !calibration.is_exclusive,
            None => self.labels.counts.iter().copied().fold(0, u64::saturating_add) > self.texts(),
        }
    }

    /// How many it was trained on.
    fn texts(&self) -> u64 {
        let words = &self.features.words;
        words.keys.find_bytes(END_OF_LINE).map_or(u64::MAX, |row| words.counts[row])
    }

    pub(crate) fn prior(&self, is_exclusive: bool) -> Prior {
        Prior::new(&self.labels.counts, self.texts(), is_exclusive)
    }
}

impl fmt::Debug for Classifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Classifier({} labels, {} features)", self.labels.len(), self.features.len())
    }
}
