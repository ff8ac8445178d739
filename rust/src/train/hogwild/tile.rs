//! One SGD step for several input rows against several output rows: a tile.
//!
//! All scores are taken first and all rows moved afterwards, as two small matrix products in
//! registers, so each row is read twice and written once however many pairs it is in.

use super::logistic::{Grid, LINES, logistic};
use super::products::{score, score_mean, update, update_one};
use super::{Kernels, Row};
use crate::math::simd::with_simd;

/// The most output rows in a tile: AVX2's 16 registers hold two vectors of each of six.
pub const MAX_OUTPUTS: usize = 6;

/// Expands `$body` with the constant `$count` equal to the length of a tile's outputs.
macro_rules! with_count {
    ($len:expr, |$count:ident| $body:expr) => {
        with_count!($len, $count, $body, 1 2 3 4 5)
    };
    ($len:expr, $count:ident, $body:expr, $($n:literal)*) => {
        match $len {
            $($n => { const $count: usize = $n; $body })*
            _ => { const $count: usize = MAX_OUTPUTS; $body }
        }
    };
}

/// The length of the fewest, nearly equal parts of at most `most` that make up `len`.
#[inline(always)]
fn even_part(len: usize, most: usize) -> usize {
    if len <= most { most } else { len.div_ceil(len.div_ceil(most)) }
}

impl Kernels {
    /// Moves every pair of an input and an output down its loss, -log sigmoid(sign * score),
    /// where an output's sign is 1 or -1. Returns that loss. Meanwhile fetches `ahead`, the rows
    /// that are needed next.
    pub fn logistic_step(
        self,
        inputs: &[Row],
        outputs: &[Row],
        signs: &[f32],
        rate: f32,
        mut ahead: &[Row],
    ) -> f32 {
        let width = even_part(outputs.len(), MAX_OUTPUTS);
        let mut loss = 0.0;
        for inputs in inputs.chunks(even_part(inputs.len(), LINES)) {
            for (outputs, signs) in outputs.chunks(width).zip(signs.chunks(width)) {
                loss += with_count!(outputs.len(), |K| self
                    .tile::<K>(inputs, outputs, signs, rate, ahead));
                ahead = &[];
            }
        }
        loss
    }

    /// The same for the mean of `context` against at most [`MAX_OUTPUTS`], in two passes where
    /// gathering, stepping and scattering take four. `mean` is scratch.
    pub fn mean_step(
        self,
        context: &[Row],
        mean: Row,
        outputs: &[Row],
        signs: &[f32],
        rate: f32,
        ahead: &[Row],
    ) -> f32 {
        with_count!(outputs.len(), |K| with_simd!(self.cpu, |simd| {
            let outputs: [Row; K] = std::array::from_fn(|k| outputs[k]);
            let signs = std::array::from_fn(|k| if k < K { signs[k] } else { 0.0 });
            let mut grid = Grid::zeros();
            grid.0[0] = score_mean(simd, self.dim, context, mean, outputs);
            let loss = logistic(simd, &mut grid, signs, 1, rate);
            update_one(simd, self.dim, mean, context, &outputs, &grid.0[0], ahead);
            loss
        }))
    }

    /// Scores each input against all outputs, and moves them by what `steps` makes of those
    /// scores. It gets the input's index, and returns its loss.
    pub fn dense_step(
        self,
        inputs: &[Row],
        outputs: &[Row],
        scores: &mut Vec<f32>,
        mut steps: impl FnMut(usize, &mut [f32]) -> f32,
    ) -> f32 {
        let mut loss = 0.0;
        let words = outputs.len();
        let mut grid = Grid::zeros();
        let groups = || (0..words).step_by(MAX_OUTPUTS).zip(outputs.chunks(MAX_OUTPUTS));
        for (part, inputs) in inputs.chunks(LINES).enumerate() {
            scores.resize(inputs.len() * words, 0.0);
            for (first, group) in groups() {
                with_count!(group.len(), |K| {
                    let group: [Row; K] = std::array::from_fn(|k| group[k]);
                    with_simd!(self.cpu, |simd| score(simd, self.dim, inputs, group, &mut grid));
                    (0..inputs.len()).for_each(|i| {
                        scores[i * words + first..][..K].copy_from_slice(&grid.0[i][..K])
                    });
                });
            }
            for (line, scores) in scores.chunks_mut(words).enumerate() {
                loss += steps(part * LINES + line, scores);
            }
            for (first, group) in groups() {
                with_count!(group.len(), |K| {
                    let group: [Row; K] = std::array::from_fn(|k| group[k]);
                    (0..inputs.len()).for_each(|i| {
                        grid.0[i][..K].copy_from_slice(&scores[i * words + first..][..K])
                    });
                    with_simd!(self.cpu, |simd| update(simd, self.dim, inputs, group, &grid, &[]));
                });
            }
        }
        loss
    }

    #[inline(never)]
    fn tile<const K: usize>(
        self,
        inputs: &[Row],
        outputs: &[Row],
        signs: &[f32],
        rate: f32,
        ahead: &[Row],
    ) -> f32 {
        let outputs: [Row; K] = std::array::from_fn(|k| outputs[k]);
        let signs = std::array::from_fn(|k| if k < K { signs[k] } else { 0.0 });
        with_simd!(self.cpu, |simd| {
            let mut grid = Grid::zeros();
            score(simd, self.dim, inputs, outputs, &mut grid);
            let loss = logistic(simd, &mut grid, signs, inputs.len(), rate);
            update(simd, self.dim, inputs, outputs, &grid, ahead);
            loss
        })
    }
}
