//! Which weights a model has that scores labels straight from features.
//!
//! A small model has every label's weight for every feature. In a large one, a feature that meets
//! few labels has weights for only those, so the model is never larger than its texts call for.

use super::counted::Rows;
use super::texts::Texts;
use crate::base::math::matrix::Matrix;
use crate::base::{control::Watch, error::Result, memory};
use crate::corpus::cooccur::sparse::{Entry, Sparse, SparseBuilder};
use std::ops::Range;
use wordvec_kernels::dense;

/// The most weights in a model that has them all.
pub const DENSE_WEIGHTS: usize = 1 << 26;
/// A feature that meets one label in this many gets a full row, which is as quick to add.
const FULL_SHARE: usize = 8;
/// The weights of partial rows lie end to end, in a matrix this wide.
const PARTIAL_WIDTH: usize = 64;

pub enum Place {
    /// A row of the matrix of full rows.
    Full(usize),
    /// Some of the partial weights, and as many of [`Layout::labels`].
    Partial(Range<usize>),
}

/// Empty if all rows are full.
#[derive(Default)]
pub struct Layout {
    /// For each feature and one more, the full rows and the partial weights before it.
    before: Vec<(u32, usize)>,
    pub labels: Vec<u32>,
}

impl Layout {
    pub fn sparse(texts: &Texts, watch: &Watch) -> Result<Self> {
        let mut met: Vec<Vec<u32>> = memory::filled(Vec::new(), texts.features.len())?;
        let most = texts.examples().names.len().div_ceil(FULL_SHARE);
        let mut labels = Vec::new();
        texts.each_of(0..texts.len(), watch, |text, rows| {
            texts.labels(text, &mut labels);
            for (&(row, _), &label) in
                rows.iter().flat_map(|row| labels.iter().map(move |own| (row, own)))
            {
                let met = &mut met[row as usize];
                if met.len() < most
                    && let Err(at) = met.binary_search(&label)
                {
                    memory::reserve(met, 1)?;
                    met.insert(at, label);
                }
            }
            Ok(())
        })?;
        let mut this = Self { before: vec![(0, 0)], labels: Vec::new() };
        let mut full_rows = 0;
        for labels in met {
            if labels.len() < most {
                memory::reserve(&mut this.labels, labels.len())?;
                this.labels.extend(labels);
            } else {
                full_rows += 1;
            }
            this.before.push((full_rows, this.labels.len()));
        }
        Ok(this)
    }

    pub fn is_dense(&self) -> bool {
        self.before.is_empty()
    }

    #[inline]
    pub fn place(&self, feature: usize) -> Place {
        match self.before.get(feature..feature + 2) {
            Some(&[(row, start), (next_row, end)]) if row == next_row => Place::Partial(start..end),
            Some(&[(row, _), _]) => Place::Full(row as usize),
            _ => Place::Full(feature),
        }
    }

    /// The full rows and the partial weights, as zeros.
    pub fn zeros(&self, features: usize, labels: usize) -> Result<[Matrix; 2]> {
        let full_rows = self.before.last().map_or(features, |&(rows, _)| rows as usize);
        let partial_rows = self.labels.len() / PARTIAL_WIDTH + 1;
        Ok([Matrix::zeros(full_rows.max(1), labels)?, Matrix::zeros(partial_rows, PARTIAL_WIDTH)?])
    }

    /// Sets `scores` to the weighted sum of some features' weights.
    pub fn score(
        &self,
        [full, partial]: [&Matrix; 2],
        features: &[(u32, f32)],
        scores: &mut [f32],
    ) {
        scores.fill(0.0);
        for &(feature, weight) in features {
            match self.place(feature as usize) {
                Place::Full(row) => dense::add_scaled(scores, weight, full.row(row)),
                Place::Partial(places) => places.for_each(|at| {
                    scores[self.labels[at] as usize] += weight * partial.padded()[at];
                }),
            }
        }
    }

    pub fn to_sparse(&self, full: &Matrix, partial: &Matrix) -> Result<Sparse> {
        let mut rows = SparseBuilder::new(usize::MAX);
        for feature in 0..self.before.len() - 1 {
            let entry = |(column, &value)| Entry { column, value };
            let mut entries: Vec<_> = match self.place(feature) {
                Place::Full(row) => (0..).zip(full.row(row)).map(entry).collect(),
                Place::Partial(at) => {
                    let labels = self.labels[at.clone()].iter().copied();
                    labels.zip(&partial.padded()[at]).map(entry).collect()
                }
            };
            entries.retain(|entry| entry.value != 0.0);
            rows.push_row(&entries)?;
        }
        rows.finish(full.dim())
    }
}
