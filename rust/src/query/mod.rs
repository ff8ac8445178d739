//! Questions to [`Vectors`]: cosines, neighbours, analogies and predictions. All are exact.

mod predict;
mod scan;

pub use predict::Prediction;

use crate::error::{Error, Result, ensure};
use crate::math::dense;
use crate::text::key::Key;
use crate::vectors::{Vectors, checked_norm};
use serde::Serialize;

/// A word near a query.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Neighbor {
    /// The word.
    pub word: Key,
    /// Its cosine with the query.
    pub score: f32,
}

/// What to find the neighbours of. Words and `Vec<f32>` convert into it.
#[derive(Clone, Debug, PartialEq)]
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
    pub fn similarity(&self, a: impl Into<Key>, b: impl Into<Key>) -> Result<f32> {
        let (a, b) = (self.unit_vector(a)?, self.vector(b)?);
        Ok(cosine(dense::dot(&a, &b), dense::norm(&b)))
    }

    /// The `k` words nearest by cosine to a word or a vector: best first, ties in row order.
    pub fn similar(&self, query: impl Into<Query>, k: usize) -> Result<Vec<Neighbor>> {
        match query.into() {
            Query::Word(word) => {
                self.nearest(self.vector(&word)?, &format!("the vector of {word:?}"), &[word], k)
            }
            Query::Vector(vector) => self.nearest(vector, "the query", &[], k),
        }
    }

    /// `a` is to `b` as `c` is to what? The `k` other words nearest to b - a + c, of unit vectors.
    pub fn analogy(
        &self,
        a: impl Into<Key>,
        b: impl Into<Key>,
        c: impl Into<Key>,
        k: usize,
    ) -> Result<Vec<Neighbor>> {
        let (words, mut target) = ([a.into(), b.into(), c.into()], vec![0.0; self.dim()]);
        for (word, sign) in words.iter().zip([-1.0, 1.0, 1.0]) {
            dense::add_scaled(&mut target, sign, &self.unit_vector(word)?);
        }
        let [a, b, c] = &words;
        self.nearest(target, &format!("{b:?} - {a:?} + {c:?}"), &words, k)
    }

    fn unit_vector(&self, word: impl Into<Key>) -> Result<Vec<f32>> {
        let mut vector = self.vector(word)?;
        dense::normalize(&mut vector);
        Ok(vector)
    }

    /// `name` stands for the target in errors.
    fn nearest(
        &self,
        mut target: Vec<f32>,
        name: &str,
        left_out: &[Key],
        k: usize,
    ) -> Result<Vec<Neighbor>> {
        let (len, dim) = (target.len(), self.dim());
        ensure!(len == dim, Data, "{name} has {len} numbers, but these vectors have {dim}");
        let norm =
            checked_norm(&target).map_err(|fault| Error::Data(format!("{name}: {fault}")))?;
        ensure!(dense::inverse(norm) > 0.0, Data, "{name} is zero, so it has no neighbours");
        dense::scale(&mut target, dense::inverse(norm));
        let mut scores = scan::dots(&self.table, &target)?;
        for (score, &norm) in scores.iter_mut().zip(self.table.norms()) {
            *score = cosine(*score, norm);
        }
        let left_out: Vec<usize> = left_out.iter().filter_map(|word| self.row(word)).collect();
        let best = scan::top_k(&scores, k, &left_out).into_iter();
        Ok(best.map(|(row, score)| Neighbor { word: self.keys.key(row), score }).collect())
    }
}

/// From a row's dot product with a unit vector, and its length. Rounding never takes it past 1.
#[inline]
fn cosine(dot: f32, norm: f32) -> f32 {
    (dot * dense::inverse(norm)).clamp(-1.0, 1.0)
}
