//! A classifier of texts: a weighted sum of word and n-gram rows, and then a linear layer.

pub(crate) mod examples;
pub(crate) mod features;
mod predict;
mod shrink;
pub(crate) mod stored;
mod test;

pub use features::FeatureWeighting;
pub use predict::Explanation;
pub use test::{LabelScore, TestReport};

use crate::base::math::quantize::Quantized;
use crate::base::{error::Warning, key::Key};
use crate::corpus::{CorpusOptions, vocabulary::Vocabulary};
use crate::model::vectors::{Epoch, Mean, Provenance, Subwords, Table, Vectors};
use features::Features;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::{fmt, sync::Arc};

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
    pub(crate) word_rows: Table,
    pub(crate) ngram_rows: Table,
    /// What those rows were decoded from, if they are stored so.
    pub(crate) quantized: Option<Arc<Quantized>>,
    pub(crate) labels: Vocabulary,
    /// A row for each label or node. Without it, the rows have a column for each label.
    pub(crate) output: Option<Table>,
    pub(crate) loss: LabelLoss,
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
        self.quantized.is_some()
    }

    /// Its words as vectors, each the mean of its own row and its character n-grams'.
    pub fn vectors(&self) -> Vectors {
        let Features { words, ngrams, buckets, is_pruned, .. } = &self.features;
        let table = self.ngram_rows.clone();
        let subwords =
            Subwords { ngrams: *ngrams, buckets: buckets.clone(), table, steps: Vec::new() };
        let rule = Mean { is_pruned: *is_pruned, cuts_line_end: false };
        let mut vectors = rule.compose(words.keys.clone(), self.word_rows.all().into(), subwords);
        vectors.subwords.take_if(|subwords| subwords.ngrams.maxn == 0);
        vectors.counts = Some(words.counts.clone());
        vectors.set_provenance(self.record.clone());
        vectors
    }

    /// `options`, but unless they name a tokeniser, text is cut as this model's was.
    pub fn reading(&self, options: &CorpusOptions) -> CorpusOptions {
        options.cut_like(&self.record.tokenization)
    }

    pub(crate) fn dim(&self) -> usize {
        self.word_rows.dim()
    }
}

impl fmt::Debug for Classifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Classifier({} labels, {} features)", self.labels.len(), self.features.len())
    }
}
