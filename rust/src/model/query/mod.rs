//! Questions to [`Vectors`]: cosines, neighbours, analogies and predictions. All are exact.

mod best;
pub(crate) mod bonus;
mod embed;
mod filter;
pub(crate) mod find;
mod pieces;
mod predict;
mod question;
mod rank;
pub(crate) mod recommend;
mod scan;
mod search;
mod translate;

pub use embed::Pooling;
pub(crate) use embed::warn_of_empty_texts;
pub use filter::Filter;
pub use pieces::Pieces;
pub use predict::Prediction;
pub use question::{Combination, Question};
pub use recommend::History;
pub use search::{Metric, SearchOptions, SearchResult, Side};
pub use translate::Translation;
pub(crate) use {best::Best, best::Hit, question::COSMUL_EPSILON, rank::Ranking};

use crate::base::{error::Result, key::Key};
use crate::model::vectors::Vectors;
use serde::Serialize;
use wordvec_kernels::dense;

/// A word near a query.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Neighbor {
    /// The word.
    pub word: Key,
    /// Its cosine with the query.
    pub score: f32,
}

/// What to find the neighbours of. Words and `Vec<f32>` convert into it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Query {
    /// A word, which is not its own neighbour.
    Word(Key),
    /// A direction; no word is left out.
    Vector(Vec<f32>),
}

impl<K: Into<Key>> From<K> for Query {
    fn from(word: K) -> Self {
        Self::Word(word.into())
    }
}

impl From<Vec<f32>> for Query {
    fn from(vector: Vec<f32>) -> Self {
        Self::Vector(vector)
    }
}

impl Vectors {
    /// The cosine of two words; 0 if either vector is zero.
    ///
    /// # Errors
    /// [`Error::UnknownWord`](crate::Error::UnknownWord) for a word that has no vector.
    pub fn similarity(&self, a: impl Into<Key>, b: impl Into<Key>) -> Result<f32> {
        let a = self.unit_vector(a)?;
        let b = self.vector(b)?;
        Ok(cosine(dense::dot(&a, &b), dense::norm(&b)))
    }

    /// The `k` words nearest by cosine to a word or a vector: best first, ties in row order.
    ///
    /// # Errors
    /// If the word is unknown, or the vector is zero, not finite or of another dim.
    pub fn similar(&self, query: impl Into<Query>, k: usize) -> Result<Vec<Neighbor>> {
        match query.into() {
            Query::Word(word) => {
                let unit =
                    self.unit_query(self.vector(&word)?, &format!("the vector of {word:?}"))?;
                self.near(&unit, k, self.row(word).as_slice())
            }
            Query::Vector(vector) => self.near(&self.unit_query(vector, "the query")?, k, &[]),
        }
    }

    /// `a` is to `b` as `c` is to what? The `k` other words nearest to b - a + c, of unit vectors.
    ///
    /// # Errors
    /// If a word is unknown, or its vector is zero.
    pub fn analogy(
        &self,
        a: impl Into<Key>,
        b: impl Into<Key>,
        c: impl Into<Key>,
        k: usize,
    ) -> Result<Vec<Neighbor>> {
        self.nearest(&Question::new([(a.into(), -1.0), (b.into(), 1.0), (c.into(), 1.0)]), k)
    }

    fn unit_vector(&self, word: impl Into<Key>) -> Result<Vec<f32>> {
        let mut vector = self.vector(word)?;
        dense::normalize(&mut vector);
        Ok(vector)
    }
}

/// From a row's dot product with a unit vector, and its length. Rounding never takes it past 1.
#[inline]
fn cosine(dot: f32, norm: f32) -> f32 {
    (dot * dense::inverse(norm)).clamp(-1.0, 1.0)
}
