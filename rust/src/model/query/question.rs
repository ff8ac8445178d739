//! Questions made of several words.

use super::best::{Hit, top_k};
use super::{Neighbor, scan};
use crate::base::error::{Result, ensure};
use crate::base::key::Key;
use crate::model::vectors::Vectors;
use serde::{Deserialize, Serialize};
use wordvec_kernels::dense;

/// Keeps 3CosMul's quotient finite; gensim's value.
pub const COSMUL_EPSILON: f32 = 1e-6;

/// How the words of a question are combined (Levy and Goldberg 2014).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Combination {
    /// The cosine with the weighted sum of their unit vectors.
    #[default]
    #[serde(rename = "3cosadd")]
    CosAdd,
    /// The product of (1 + cosine) / 2 with each positive word, over that with each negative one.
    /// Weights are exponents.
    #[serde(rename = "3cosmul")]
    CosMul,
}

/// Words to be near and words to be far from, for [`Vectors::nearest`].
#[derive(Clone, Debug, Default)]
pub struct Question {
    terms: Vec<(Key, f32)>,
    method: Combination,
    keep_query: bool,
}

impl Question {
    /// Words with their weights; a negative weight pushes away.
    pub fn new<K: Into<Key>>(terms: impl IntoIterator<Item = (K, f32)>) -> Self {
        Self {
            terms: terms.into_iter().map(|(word, weight)| (word.into(), weight)).collect(),
            ..Self::default()
        }
    }

    /// How the words are combined.
    pub fn method(self, method: Combination) -> Self {
        Self { method, ..self }
    }

    /// Whether the question's own words may be answers.
    pub fn keep_query(self, keep_query: bool) -> Self {
        Self { keep_query, ..self }
    }
}

impl Vectors {
    /// The `k` best answers to a question: best first, ties in row order.
    ///
    /// # Errors
    /// If there is no word, one is unknown or zero, or a weight is not finite.
    pub fn nearest(&self, question: &Question, k: usize) -> Result<Vec<Neighbor>> {
        let terms = &question.terms;
        ensure!(!terms.is_empty(), Data, "the question needs at least one word");
        ensure!(
            terms.iter().all(|(_, weight)| weight.is_finite()),
            Setting,
            "a word's weight must be finite"
        );
        let own = terms.iter().filter(|_| !question.keep_query);
        let own: Vec<_> = own.filter_map(|(word, _)| self.row(word)).collect();
        match question.method {
            Combination::CosAdd => {
                let mut sum = vec![0.0; self.dim()];
                for (word, weight) in terms {
                    dense::add_scaled(&mut sum, *weight, &self.direction(word)?);
                }
                self.near(&self.unit_query(sum, "the sum of the question's words")?, k, &own)
            }
            Combination::CosMul => {
                let mut products = [vec![1.0; self.len()], vec![1.0; self.len()]];
                for (word, weight) in terms {
                    let unit =
                        self.unit_query(self.vector(word)?, &format!("the vector of {word:?}"))?;
                    let cosines = scan::cosines(&self.table, &unit)?;
                    for (product, cosine) in
                        products[usize::from(*weight < 0.0)].iter_mut().zip(cosines)
                    {
                        *product *= f32::midpoint(1.0, cosine).powf(weight.abs());
                    }
                }
                let [near, far] = &products;
                let scores = near.iter().zip(far).map(|(near, far)| near / (far + COSMUL_EPSILON));
                Ok(self.neighbors(top_k(&scores.collect::<Vec<_>>(), k, &own)))
            }
        }
    }

    /// The word whose vector is furthest, by cosine, from the mean of all their unit vectors.
    ///
    /// # Errors
    /// If there are under three words, or one is unknown or zero.
    pub fn odd_one_out(&self, words: impl IntoIterator<Item = impl Into<Key>>) -> Result<Key> {
        let mut words: Vec<Key> = words.into_iter().map(Into::into).collect();
        ensure!(
            words.len() >= 3,
            Data,
            "an odd one out needs at least 3 words, not {}",
            words.len()
        );
        let units = words.iter().map(|word| self.direction(word)).collect::<Result<Vec<_>>>()?;
        let mut sum = vec![0.0; self.dim()];
        units.iter().for_each(|unit| dense::add_scaled(&mut sum, 1.0, unit));
        let distances: Vec<f32> = units.iter().map(|unit| -dense::dot(unit, &sum)).collect();
        Ok(words.swap_remove(top_k(&distances, 1, &[]).first().map_or(0, |hit| hit.0)))
    }

    /// A word's unit vector. A zero one would drop out of a question unnoticed.
    fn direction(&self, word: &Key) -> Result<Vec<f32>> {
        let unit = self.unit_vector(word)?;
        ensure!(dense::norm(&unit) > 0.0, Data, "the vector of {word:?} is zero: leave it out");
        Ok(unit)
    }

    /// `target` at unit length. `name` stands for it in errors.
    pub(super) fn unit_query(&self, target: Vec<f32>, name: &str) -> Result<Vec<f32>> {
        let mut target = self.checked_query(target, name)?;
        ensure!(
            dense::inverse(dense::norm(&target)) > 0.0,
            Data,
            "{name} is zero, so it has no neighbours"
        );
        dense::normalize(&mut target);
        Ok(target)
    }

    pub(super) fn near(&self, unit: &[f32], k: usize, left_out: &[usize]) -> Result<Vec<Neighbor>> {
        Ok(self.neighbors(scan::nearest(&self.table, unit, k, |row| !left_out.contains(&row))?))
    }

    fn neighbors(&self, hits: Vec<Hit>) -> Vec<Neighbor> {
        hits.into_iter().map(|(row, score)| Neighbor { word: self.keys.key(row), score }).collect()
    }
}
