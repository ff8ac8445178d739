//! Scores on analogy and word similarity sets, each with its coverage and a 95% interval.
//!
//! Given several models, both functions score only what all of them cover, and give each model's
//! paired difference from the first.

mod analogy;
mod lookup;
mod sentences;
mod sets;
mod similarity;

pub use analogy::{AnalogyReport, Mistake, Tally, analogies};
pub use lookup::Policy;
pub use sentences::sentences;
pub use sets::SetFile;
#[doc(hidden)]
pub use sets::read_words;
pub use similarity::{SimilarityReport, similarity};

use crate::math::statistics;
use crate::{Combination, Control, Result, Vectors};
use serde::Serialize;

/// Scores one model. The functions of this module compare several, and take a [`Control`].
///
/// ```no_run
/// use wordvec::{Vectors, evaluate::Evaluation};
///
/// let vectors = Vectors::load("model.wv")?;
/// let evaluation = Evaluation::new(&vectors).limit(30_000);
/// println!("{}", evaluation.similarity("wordsim353.tsv")?.spearman);
/// # Ok::<(), wordvec::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Evaluation<'a> {
    vectors: &'a Vectors,
    policy: Policy,
    method: Combination,
}

impl<'a> Evaluation<'a> {
    /// All words take part, in any letter case.
    pub fn new(vectors: &'a Vectors) -> Self {
        Self { vectors, policy: Policy::new(), method: Combination::default() }
    }

    /// Only this many first rows are known words and possible answers.
    pub fn limit(self, limit: usize) -> Self {
        Self { policy: self.policy.limit(limit), ..self }
    }

    /// Whether words must match in letter case.
    pub fn case_sensitive(self, case_sensitive: bool) -> Self {
        Self { policy: self.policy.case_sensitive(case_sensitive), ..self }
    }

    /// How the words of an analogy are combined.
    pub fn method(self, method: Combination) -> Self {
        Self { method, ..self }
    }

    /// The accuracy on a file of analogies.
    ///
    /// # Errors
    /// As for [`analogies`].
    pub fn analogies(&self, file: impl Into<SetFile>) -> Result<AnalogyReport> {
        Ok(analogies(&[self.vectors], file, self.method, self.policy, &Control::new())?.remove(0))
    }

    /// The correlation with a file of rated pairs.
    ///
    /// # Errors
    /// As for [`similarity`].
    pub fn similarity(&self, file: impl Into<SetFile>) -> Result<SimilarityReport> {
        Ok(similarity(&[self.vectors], file, self.policy, &Control::new())?.remove(0))
    }
}

/// A model's score less the first model's, on the same questions.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// The difference.
    pub value: f64,
    /// Its 95% interval. If that holds 0, these questions cannot tell the models apart.
    pub interval: (f64, f64),
}

/// The 95% interval (Wilson's) for the share of `hits` among independent `trials`.
#[doc(hidden)]
pub fn share_interval(hits: usize, trials: usize) -> (f64, f64) {
    statistics::wilson(hits.min(trials), trials.max(1))
}
