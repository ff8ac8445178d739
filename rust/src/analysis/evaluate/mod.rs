//! Scores on analogy and word similarity sets, each with its coverage and a 95% interval.
//!
//! Given several models, both functions score only what all of them cover, and give each model's
//! paired difference from the first.

mod analogy;
mod lookup;
mod retrieval;
mod sentences;
mod sets;
mod similarity;

pub use analogy::{AnalogyReport, Mistake, Tally, analogies};
pub use lookup::Policy;
pub use retrieval::{RetrievalReport, retrieval};
pub use sentences::sentences;
pub use sets::SetFile;
#[doc(hidden)]
pub use sets::read_words;
pub use similarity::{SimilarityReport, similarity};

use crate::base::math::statistics;
use serde::Serialize;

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
