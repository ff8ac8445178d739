//! One SGD step for several input rows against several output rows: a tile.
//!
//! All scores are taken first and all rows moved afterwards, as two small matrix products in
//! registers, so each row is read twice and written once however many pairs it is in.

#![allow(clippy::needless_range_loop, reason = "plain indices unroll into registers")]

use super::{Kernels, Row};
use crate::math::dense;
use crate::math::simd::{Lanes, MAX_LANES, prefetch_to_write, with_simd};

/// The most output rows in a tile: AVX2's 16 registers hold six rows and their six changes.
const MAX_OUTPUTS: usize = 6;
/// The most input rows in a tile. Even, so that scores fill whole 16-lane vectors.
const MAX_INPUTS: usize = 10;
/// Scores beyond this are saturated; further out, their steps would be slow subnormal numbers.
const SATURATION: f32 = 30.0;

/// A number for each pair: a line for each input, whose first entries are the outputs'.
#[repr(align(64))]
struct Grid([[f32; 8]; MAX_INPUTS]);

/// A sum of logistic losses. Most of it is kept as a product, to take a logarithm only rarely.
pub struct LossSum {
    sum: f64,
    product: f64,
}

impl LossSum {
    pub fn new() -> Self {
        Self { sum: 0.0, product: 1.0 }
    }

    #[inline(always)]
    fn add(&mut self, term: f32, factor: f32) {
        self.sum += f64::from(term);
        self.product *= f64::from(factor);
        if self.product > 1e250 {
            self.sum = self.total();
            self.product = 1.0;
        }
    }

    pub fn total(&self) -> f64 {
        self.sum + self.product.ln()
    }
}

/// Expands `$body` with the constant `$count` equal to the length of a tile's outputs.
macro_rules! with_count {
    ($len:expr, |$count:ident| $body:expr) => {
        with_count!($len, $count, $body, 1 2 3 4 5 6)
    };
    ($len:expr, $count:ident, $body:expr, $($n:literal)*) => {
        match $len {
            $($n => { const $count: usize = $n; $body })*
            _ => unreachable!("a tile has from 1 to MAX_OUTPUTS outputs"),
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
    /// where an output's sign is 1 or -1. Meanwhile fetches `ahead`, the rows needed next.
    pub fn logistic_step(
        self,
        inputs: &[Row],
        outputs: &[Row],
        signs: &[f32],
        rate: f32,
        mut ahead: &[Row],
        loss: &mut LossSum,
    ) {
        let part = even_part(outputs.len(), MAX_OUTPUTS);
        for inputs in inputs.chunks(even_part(inputs.len(), MAX_INPUTS)) {
            for (outputs, signs) in outputs.chunks(part).zip(signs.chunks(part)) {
                with_count!(outputs.len(), |K| self
                    .tile::<K>(inputs, outputs, signs, rate, ahead, loss));
                ahead = &[];
            }
        }
    }

    /// Moves each input, and all outputs, down the loss of the exact softmax at `target`.
    pub fn softmax_step(
        self,
        inputs: &[Row],
        outputs: &[Row],
        target: usize,
        rate: f32,
        scores: &mut Vec<f32>,
        loss: &mut LossSum,
    ) {
        let words = outputs.len();
        let mut grid = Grid([[0.0; 8]; MAX_INPUTS]);
        let groups = || (0..words).step_by(MAX_OUTPUTS).zip(outputs.chunks(MAX_OUTPUTS));
        for inputs in inputs.chunks(MAX_INPUTS) {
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
            for scores in scores.chunks_mut(words) {
                loss.add(-scores[target] + dense::softmax(scores), 1.0);
                scores[target] -= 1.0;
                dense::scale(scores, -rate);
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
    }

    #[inline(never)]
    fn tile<const K: usize>(
        self,
        inputs: &[Row],
        outputs: &[Row],
        signs: &[f32],
        rate: f32,
        ahead: &[Row],
        loss: &mut LossSum,
    ) {
        let outputs: [Row; K] = std::array::from_fn(|k| outputs[k]);
        let signs = std::array::from_fn(|k| if k < K { signs[k] } else { 0.0 });
        with_simd!(self.cpu, |simd| {
            let mut grid = Grid([[0.0; 8]; MAX_INPUTS]);
            score(simd, self.dim, inputs, outputs, &mut grid);
            logistic(simd, &mut grid, inputs.len(), signs, rate, loss);
            update(simd, self.dim, inputs, outputs, &grid, ahead);
        })
    }
}

/// Fills `grid` with the dot products.
#[inline(always)]
fn score<S: Lanes, const K: usize>(
    simd: S,
    dim: usize,
    inputs: &[Row],
    outputs: [Row; K],
    grid: &mut Grid,
) {
    let mut done = 0;
    while S::REGISTER_COUNT >= 32 && done + 4 <= inputs.len() {
        score_rows::<S, 4, K>(simd, dim, &inputs[done..], outputs, &mut grid.0[done..]);
        done += 4;
    }
    while done + 2 <= inputs.len() {
        score_rows::<S, 2, K>(simd, dim, &inputs[done..], outputs, &mut grid.0[done..]);
        done += 2;
    }
    if done < inputs.len() {
        score_rows::<S, 1, K>(simd, dim, &inputs[done..], outputs, &mut grid.0[done..]);
    }
}

#[inline(always)]
fn score_rows<S: Lanes, const N: usize, const K: usize>(
    simd: S,
    dim: usize,
    inputs: &[Row],
    outputs: [Row; K],
    scores: &mut [[f32; 8]],
) {
    let inputs = &inputs[..N];
    let zero = simd.splat_f32s(0.0);
    let mut sums = [[zero; 8]; N];
    let mut at = 0;
    while at < dim {
        let mut x = [zero; N];
        for i in 0..N {
            // SAFETY: each row holds `dim` floats, padded to a whole number of the widest vectors.
            x[i] = unsafe { inputs[i].load(simd, at) };
        }
        for (k, output) in outputs.iter().enumerate() {
            // SAFETY: as above.
            let u = unsafe { output.load(simd, at) };
            for i in 0..N {
                sums[i][k] = simd.fma(x[i], u, sums[i][k]);
            }
        }
        at += S::F32_LANES;
    }
    for i in 0..N {
        scores[i] = simd.sums(sums[i]);
    }
}

/// Turns the scores of `lines` inputs into step sizes, and adds their loss. Sign 0 marks no pair.
#[inline(always)]
fn logistic<S: Lanes>(
    simd: S,
    grid: &mut Grid,
    lines: usize,
    signs: [f32; 8],
    rate: f32,
    loss: &mut LossSum,
) {
    let zero = simd.splat_f32s(0.0);
    let one = simd.splat_f32s(1.0);
    // Lines go two at a time in the widest vectors, so an odd last line is followed by no pairs.
    let whole = [signs, signs];
    let last = [signs, [0.0; 8]];
    let mut linear = zero;
    let mut product = one;
    for (index, two) in
        grid.0[..lines.next_multiple_of(S::F32_LANES.div_ceil(8))].chunks_mut(2).enumerate()
    {
        let signs = if 2 * index + 1 < lines { &whole } else { &last };
        let scores = S::as_mut_simd_f32s(two.as_flattened_mut()).0;
        for (score, &sign) in scores.iter_mut().zip(S::as_simd_f32s(signs.as_flattened()).0) {
            // With margin m and e = exp(-|m|): the loss is max(-m, 0) + log(1 + e), and its slope
            // sigmoid(-m) is e / (1 + e) for m > 0, and 1 / (1 + e) otherwise.
            let margin = simd.mul_f32s(sign, *score);
            let size = simd.min_f32s(simd.abs_f32s(margin), simd.splat_f32s(SATURATION));
            let e = simd.exp(simd.neg_f32s(size));
            let denominator = simd.fma(e, simd.abs_f32s(sign), one);
            let numerator = simd.select_f32s(simd.greater_than_f32s(margin, zero), e, one);
            let step = simd.mul_f32s(simd.mul_f32s(sign, simd.splat_f32s(rate)), numerator);
            *score = simd.div_f32s(step, denominator);
            linear = simd.add_f32s(linear, simd.sub_f32s(simd.abs_f32s(margin), margin));
            product = simd.mul_f32s(product, denominator);
        }
    }
    loss.add(0.5 * simd.reduce_sum_f32s(linear), simd.reduce_product_f32s(product));
}

/// Adds step * output to each input, and step * input to each output.
#[inline(always)]
fn update<S: Lanes, const K: usize>(
    simd: S,
    dim: usize,
    inputs: &[Row],
    outputs: [Row; K],
    steps: &Grid,
    ahead: &[Row],
) {
    let mut at = 0;
    // With 32 registers, two vectors of each row share the loads of the steps.
    while S::REGISTER_COUNT >= 32 && at + S::F32_LANES < dim {
        update_columns::<S, K, 2>(simd, at, inputs, outputs, steps, ahead);
        at += 2 * S::F32_LANES;
    }
    while at < dim {
        update_columns::<S, K, 1>(simd, at, inputs, outputs, steps, ahead);
        at += S::F32_LANES;
    }
}

/// The same for `W` vectors of each row, from float `start`.
#[inline(always)]
fn update_columns<S: Lanes, const K: usize, const W: usize>(
    simd: S,
    start: usize,
    inputs: &[Row],
    outputs: [Row; K],
    steps: &Grid,
    ahead: &[Row],
) {
    // A line or two of each coming row at a time: a burst would stall on the miss buffers.
    if start.is_multiple_of(MAX_LANES) {
        for row in ahead {
            for line in 0..(W * S::F32_LANES).div_ceil(MAX_LANES) {
                prefetch_to_write(row.start.wrapping_add(start + line * MAX_LANES));
            }
        }
    }
    let zero = simd.splat_f32s(0.0);
    let at = |v: usize| start + v * S::F32_LANES;
    let mut u = [[zero; W]; K];
    let mut changes = [[zero; W]; K];
    // SAFETY: each row holds `dim` floats, padded to a whole number of the widest vectors.
    unsafe {
        for k in 0..K {
            for v in 0..W {
                u[k][v] = outputs[k].load(simd, at(v));
            }
        }
        for (input, steps) in inputs.iter().zip(&steps.0) {
            let mut x = [zero; W];
            for v in 0..W {
                x[v] = input.load(simd, at(v));
            }
            let mut moved = x;
            for k in 0..K {
                let step = simd.splat_f32s(steps[k]);
                for v in 0..W {
                    moved[v] = simd.fma(step, u[k][v], moved[v]);
                    changes[k][v] = simd.fma(step, x[v], changes[k][v]);
                }
            }
            for v in 0..W {
                if input.pace == 1.0 {
                    input.store(simd, at(v), moved[v]);
                } else {
                    input.step(simd, at(v), simd.sub_f32s(moved[v], x[v]));
                }
            }
        }
        // Loaded again, so that a row that is in the tile twice gets both changes.
        for k in 0..K {
            for v in 0..W {
                outputs[k].step(simd, at(v), changes[k][v]);
            }
        }
    }
}
