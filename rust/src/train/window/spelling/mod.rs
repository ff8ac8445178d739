//! Spelling, learnt from finished word vectors.
//!
//! A word's vector is regressed on its character n-grams, and the fitted part is added to it. An
//! n-gram counts only as far as the words that have it are alike in use. So "walked" draws on
//! "walking" far more than on words that merely look alike. N-grams that train with the words, as
//! in FastText, join both kinds, and take twice as long.

mod frequency;
mod ridge;

use super::composition::Composition;
use crate::base::control::Watch;
use crate::base::error::{Error, Result};
use crate::base::math::tensor::{Precision, Tensor};
use crate::base::math::{matrix::Matrix, products};
use crate::model::transform::scatter;
use crate::model::vectors::{Table, Vectors};
use crate::text::{keys::Keys, ngrams::Ngrams};
use crate::train::init::Init;
use faer::{Mat, Side};
use frequency::remove_frequency;
use rayon::prelude::*;
use ridge::Ridge;
use wordvec_kernels::dense;
use wordvec_kernels::window::Parts;

const NGRAMS: Ngrams = Ngrams { minn: 2, maxn: 5, buckets: 2_000_000 };
/// How much of a word's unit vector no spelling explains, as a variance.
const OWN_VARIANCE: f32 = 0.015;
/// A word seen this often has as much noise again. So common words teach, and rare ones learn.
const NOISY_COUNT: f32 = 250.0;
/// The cosine that one pair of unrelated words may have by chance.
const CHANCE_COSINE: f32 = 0.25;
/// An n-gram tells which word was meant by its number of words to this power.
const RARITY_EXPONENT: f32 = -0.3;
/// One at a word's start or end tells this many times as much.
const EDGE_WEIGHT: f32 = 3.0;
/// The noise that the rows for unseen words allow a known word, where its n-grams have variance 1.
const UNSEEN_NOISE: f32 = 1.0;
/// A direction is stretched by its variance to this power. At -0.5, word classes blur.
const WHITENING_EXPONENT: f64 = -0.4;
/// A direction with less than this share of the mean variance is stretched no further.
const LEAST_VARIANCE: f64 = 0.01;
/// More passes change no score.
const SWEEPS: usize = 4;

/// Adds `weight` times its spelling's part to each blended row, and fits n-gram rows for unseen
/// words. Runs on the current pool.
pub fn spell(
    vectors: &mut Vectors,
    counts: &[u64],
    weight: f32,
    old: Option<&OldSpelling>,
    watch: &Watch,
) -> Result<()> {
    let (composition, parts) = Composition::new(&vectors.keys, NGRAMS, None, watch)?;
    let spellings = Spellings::new(&composition, &parts);
    let mut spelt = spellings.smooth(&vectors.table, counts, weight, watch)?;
    remove_frequency(&mut spelt, counts);
    old.iter().for_each(|old| old.keep(&vectors.table, &mut spelt));
    let spelt = Table::from_matrix(spelt);
    let rows =
        spellings.rows_for_unseen(&spelt, &edge_weights(&vectors.keys, &composition), watch)?;
    vectors.subwords = Some(composition.subwords(Table::from_tensor(rows))?);
    let unspelt = std::mem::replace(&mut vectors.table, spelt);
    vectors.blend.iter_mut().for_each(|blend| blend.unspelt = Some(unspelt.clone()));
    Ok(())
}

/// What spelling did to the words of the vectors that a model goes on from.
pub struct OldSpelling {
    spelt: Table,
    unspelt: Table,
    /// For each old row, its row in the new model and that row's pace.
    rows: Vec<(usize, f32)>,
}

impl OldSpelling {
    pub fn of(init: &Init) -> Option<Self> {
        let unspelt = init.vectors.blend.as_ref()?.unspelt.clone()?;
        let rows = init.rows().map(|(row, _)| (row, init.evidence()[row].pace())).collect();
        Some(Self { spelt: init.vectors.table.clone(), unspelt, rows })
    }

    /// An old word takes what spelling now adds only at its pace, and keeps the rest of what it had.
    /// Otherwise new words would move every word that shares letters with them.
    fn keep(&self, unspelt: &Table, spelt: &mut Matrix) {
        for (old, &(row, pace)) in self.rows.iter().enumerate() {
            let mut as_before = unspelt.row(row).into_owned();
            dense::add_scaled(&mut as_before, -1.0, &self.unspelt.row(old));
            dense::add_scaled(&mut as_before, 1.0, &self.spelt.row(old));
            dense::scale(spelt.row_mut(row), pace);
            dense::add_scaled(spelt.row_mut(row), 1.0 - pace, &as_before);
        }
    }
}

/// Each row's weight for its place in a word.
fn edge_weights(keys: &Keys, composition: &Composition) -> Vec<f32> {
    let mut weights = vec![1.0; composition.len()];
    for word in keys.iter() {
        NGRAMS.each(word, |ngram, bucket| {
            if ngram.starts_with(b"<") || ngram.ends_with(b">") {
                weights[composition.row_of(bucket)] = EDGE_WEIGHT;
            }
        });
    }
    weights
}

/// Which words have which n-gram rows.
struct Spellings<'a> {
    parts: &'a Parts,
    /// The n-grams that each row stands for.
    sizes: &'a [f32],
    /// Each row's words.
    words: Vec<Vec<u32>>,
}

impl<'a> Spellings<'a> {
    fn new(composition: &'a Composition, parts: &'a Parts) -> Self {
        let mut words = vec![Vec::new(); composition.len()];
        for word in 0..parts.words() {
            parts.of(word).0.iter().for_each(|&row| words[row as usize].push(word as u32));
        }
        words.iter_mut().for_each(Vec::dedup);
        Self { parts, sizes: &composition.sizes, words }
    }

    /// For each word, the root of the sum of its rows' variances, so that its target fits their scale.
    fn scales(&self, variances: &[f32]) -> Vec<f32> {
        let sum =
            |word| self.parts.of(word).0.iter().map(|&row| variances[row as usize]).sum::<f32>();
        (0..self.parts.words()).map(|word| sum(word).max(1.0).sqrt()).collect()
    }

    /// The mean cosine of the pairs of a row's words, as far as it is beyond chance.
    fn agreement(&self, row: usize, units: &Matrix) -> f32 {
        let len = self.words[row].len() as f32;
        if len < 2.0 {
            return 0.0;
        }
        let mut sum = vec![0.0; units.dim()];
        for &word in &self.words[row] {
            dense::add_scaled(&mut sum, 1.0, units.row(word as usize));
        }
        let pairs = len * (len - 1.0) / 2.0;
        let mean = (dense::dot(&sum, &sum) - len) / (2.0 * pairs);
        (mean - CHANCE_COSINE / pairs.sqrt()).max(0.0)
    }

    fn smooth(&self, table: &Table, counts: &[u64], weight: f32, watch: &Watch) -> Result<Matrix> {
        let mut rest = unit_rows(table)?;
        let variance = |row: usize| self.sizes[row] * self.agreement(row, &rest);
        let variances = (0..self.words.len()).into_par_iter().map(variance).collect();
        let scales = self.scales(self.sizes);
        let noise = |count: u64| OWN_VARIANCE * (1.0 + NOISY_COUNT / count.max(1) as f32);
        let weights =
            counts.iter().zip(&scales).map(|(&n, scale)| (noise(n) * scale * scale).recip());
        let ridge =
            Ridge { words: &self.words, variances, weights: weights.collect(), sweeps: SWEEPS };
        rest.par_rows_mut().zip(&scales).for_each(|(row, &scale)| dense::scale(row, scale));
        ridge.solve(&mut rest, None, watch)?;
        rest.par_rows_mut().enumerate().for_each(|(word, row)| {
            // The fitted part, at the word's own length, is its vector less the rest.
            dense::scale(row, -weight * table.norms()[word] / scales[word]);
            dense::add_scaled(row, 1.0 + weight, &table.row(word));
        });
        Ok(rest)
    }

    /// Rows whose mean, over an unseen word's n-grams, points at the words that it is spelt like.
    ///
    /// Every n-gram counts here, since spelling is all that is known. The targets are whitened, or
    /// the mean would keep only what many words share, and be near to them all.
    fn rows_for_unseen(&self, table: &Table, edges: &[f32], watch: &Watch) -> Result<Tensor> {
        let rarity = |row: usize| (self.words[row].len() as f32).powf(RARITY_EXPONENT);
        let variance = |row: usize| self.sizes[row] * edges[row] * rarity(row);
        let variances: Vec<_> = (0..self.words.len()).map(variance).collect();
        let scales = self.scales(&variances);
        let weights = scales.iter().map(|scale| (UNSEEN_NOISE * scale * scale).recip()).collect();
        let mut targets = whitened(table, watch)?;
        targets.par_rows_mut().zip(&scales).for_each(|(row, &scale)| dense::scale(row, scale));
        let mut rows = Matrix::zeros(self.words.len(), table.dim())?;
        let ridge = Ridge { words: &self.words, variances, weights, sweeps: SWEEPS };
        ridge.solve(&mut targets, Some(&mut rows), watch)?;
        drop(targets);

        let factor = table.norms().iter().sum::<f32>() * dense::inverse(self.total_length(&rows));
        let shared_by = rows.par_rows_mut().zip(self.sizes);
        shared_by.for_each(|(row, size)| dense::scale(row, factor / size.max(1.0)));
        let rows = Tensor::Floats(rows);
        // Sixteen bits hold them, and let the n-grams of one row share its memory.
        let largest = rows.extent(None).largest_number.max(1e-6);
        rows.to(Precision::Fixed(14 - largest.log2().ceil() as i32))
    }

    /// The sum of the lengths that the known words would have if they were unseen.
    fn total_length(&self, rows: &Matrix) -> f32 {
        let length = |word: usize| {
            let (mut sum, mut ngrams) = (vec![0.0; rows.dim()], 0.0);
            for &row in self.parts.of(word).0 {
                dense::add_scaled(&mut sum, 1.0, rows.row(row as usize));
                ngrams += self.sizes[row as usize];
            }
            dense::norm(&sum) * dense::inverse(ngrams)
        };
        let lengths: Vec<f32> = (0..self.parts.words()).into_par_iter().map(length).collect();
        lengths.iter().sum()
    }
}

fn unit_rows(table: &Table) -> Result<Matrix> {
    let mut units = Matrix::zeros(table.len(), table.dim())?;
    units.par_rows_mut().enumerate().for_each(|(word, row)| {
        dense::add_scaled(row, dense::inverse(table.norms()[word]), &table.row(word))
    });
    Ok(units)
}

/// The unit rows, stretched so that they vary about alike in every direction.
fn whitened(table: &Table, watch: &Watch) -> Result<Matrix> {
    const BLOCK_ROWS: usize = 256;
    let dim = table.dim();
    let moments = scatter(table, watch, |row| {
        let length = row.iter().map(|x| x * x).sum::<f64>().sqrt().max(f64::MIN_POSITIVE);
        row.iter_mut().for_each(|x| *x /= length);
    })?;
    let eigen = moments.self_adjoint_eigen(Side::Lower);
    let eigen = eigen.map_err(|_| Error::Data("the vectors are not finite: lower lr".into()))?;
    let least = LEAST_VARIANCE * table.len() as f64 / dim as f64;
    let stretch = |axis: usize| eigen.S()[axis].max(least).powf(WHITENING_EXPONENT);
    let stretched = Mat::from_fn(dim, dim, |at, axis| eigen.U()[(at, axis)] * stretch(axis));
    let whitening = stretched * eigen.U().transpose();
    let mut rows = Matrix::zeros(table.len(), dim)?;
    let stride = rows.stride();
    // The padding's columns are zeros.
    let number = |at, column| if column < dim { whitening[(at, column)] as f32 } else { 0.0 };
    let whitening = Mat::from_fn(dim, stride, number);
    rows.padded_mut().par_chunks_mut(BLOCK_ROWS * stride).enumerate().try_for_each(
        |(block, out)| {
            let first = block * BLOCK_ROWS;
            let units = table.unit_rows(first..first + out.len() / stride);
            products::multiply(out, products::view(&units, dim), whitening.as_ref());
            watch.check()
        },
    )?;
    Ok(rows)
}
