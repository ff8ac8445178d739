//! The AdaGrad step for one word against up to eight of its contexts.
//!
//! It follows half the gradient of f(x) (w . c + b + b' - log x)^2, as Stanford's code does. Each
//! vector has one AdaGrad sum, the mean over its components, which halves the memory traffic.
#![allow(unsafe_code)]

use crate::base::{control::Watch, error::Result};
use crate::corpus::cooccur::sparse::Entry;
use crate::train::run::Tally;
use bytemuck::{Pod, Zeroable};
use wordvec_kernels::simd::{Cpu, Lanes, MAX_LANES, prefetch, with_simd};

const TILE: usize = 8;
/// No weighted error counts for more than this.
const ERROR_LIMIT: f32 = 100.0;
/// A vector's step is divided by the root of 1 plus this times its summed squared gradients.
const DAMPING: f32 = 0.1;
pub const STATE_LEN: usize = size_of::<State>() / size_of::<f32>();

/// What a row has besides its vector.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct State {
    bias: f32,
    bias_squares: f32,
    vector_squares: f32,
}

/// Starts a row's AdaGrad sum where its vector's steps are `pace` times a new row's.
pub fn set_pace(state: &mut [f32], pace: f32) {
    // So large that no step changes a row, and still finite.
    const FROZEN: f32 = 1e30;
    let state: &mut State = bytemuck::from_bytes_mut(bytemuck::cast_slice_mut(state));
    state.vector_squares = (pace.powi(-2) - 1.0).min(FROZEN);
}

/// One side's rows in one block. The last row is spare.
pub struct Block<'a> {
    vectors: &'a mut [f32],
    states: &'a mut [State],
    dim: usize,
    stride: usize,
    /// `DAMPING` for each component.
    damping: f32,
}

impl<'a> Block<'a> {
    pub fn new(vectors: &'a mut [f32], states: &'a mut [f32], dim: usize) -> Self {
        let stride = dim.next_multiple_of(MAX_LANES);
        let states = bytemuck::cast_slice_mut(&mut states[..vectors.len() / stride * STATE_LEN]);
        Self { vectors, states, dim, stride, damping: DAMPING / dim as f32 }
    }
}

#[derive(Clone, Copy)]
pub struct Objective {
    pub log_x_max: f32,
    pub exponent: f32,
    pub rate: f32,
}

impl Objective {
    pub fn train<'a>(
        self,
        cpu: Cpu,
        words: &mut Block,
        contexts: &mut Block,
        runs: impl Iterator<Item = (usize, &'a [Entry])>,
        watch: &Watch,
    ) -> Result<Tally> {
        let mut tally = Tally::default();
        let mut gradient = vec![0.0; words.stride];
        let mut runs = runs.peekable();
        while let Some((row, cells)) = runs.next() {
            watch.check()?;
            if let Some(&(next, _)) = runs.peek() {
                let lines = words.vectors[next * words.stride..][..words.stride].chunks(MAX_LANES);
                lines.for_each(|line| prefetch(line.as_ptr()));
            }
            let word = &mut words.vectors[row * words.stride..][..words.stride];
            let state = &mut words.states[row];
            tally.loss += f64::from(with_simd!(cpu, |simd| {
                let mut loss = 0.0;
                for cells in cells.chunks(TILE) {
                    // Most runs are short, so the spare row should fill few places.
                    loss += match cells.len() {
                        ..=2 => {
                            self.step::<_, 2>(simd, word, state, contexts, cells, &mut gradient)
                        }
                        3..=4 => {
                            self.step::<_, 4>(simd, word, state, contexts, cells, &mut gradient)
                        }
                        _ => {
                            self.step::<_, TILE>(simd, word, state, contexts, cells, &mut gradient)
                        }
                    };
                }
                loss
            }));
            tally.examples += cells.len() as u64;
        }
        Ok(tally)
    }

    /// f(x) of each log count.
    #[inline(always)]
    fn weights<S: Lanes>(self, simd: S, logs: [f32; TILE]) -> [f32; MAX_LANES] {
        let mut weights = [0.0; MAX_LANES];
        for k in 0..TILE {
            weights[k] = ((logs[k] - self.log_x_max) * self.exponent).clamp(-60.0, 0.0);
        }
        for weight in S::as_mut_simd_f32s(&mut weights[..TILE.max(S::F32_LANES)]).0 {
            *weight = simd.exp(*weight);
        }
        weights
    }

    /// Returns the loss of up to `N` cells before the step.
    #[inline(always)]
    fn step<S: Lanes, const N: usize>(
        self,
        simd: S,
        word: &mut [f32],
        state: &mut State,
        contexts: &mut Block,
        cells: &[Entry],
        gradient: &mut [f32],
    ) -> f32 {
        let dim = contexts.dim;
        let zero = simd.splat_f32s(0.0);
        let mut columns = [contexts.states.len() - 1; TILE];
        let mut logs = [0.0; TILE];
        for (k, cell) in cells.iter().enumerate() {
            columns[k] = cell.column as usize;
            logs[k] = cell.value;
        }
        let first = contexts.vectors.as_mut_ptr();
        let mut rows = [std::ptr::null_mut(); TILE];
        let [mut biases, mut bias_squares, mut vector_squares] = [[0.0; TILE]; 3];
        for k in 0..N {
            let own = contexts.states[columns[k]];
            biases[k] = own.bias;
            bias_squares[k] = own.bias_squares;
            vector_squares[k] = own.vector_squares;
            rows[k] = first.wrapping_add(columns[k] * contexts.stride);
        }
        let word = &mut S::as_mut_simd_f32s(word).0[..dim.div_ceil(S::F32_LANES)];
        let gradient = &mut S::as_mut_simd_f32s(gradient).0[..word.len()];

        let mut dots = [zero; TILE];
        let mut word_square = zero;
        for (at, &w) in word.iter().enumerate() {
            word_square = simd.fma(w, w, word_square);
            for k in 0..N {
                // SAFETY: the column has a state, so it has a row, padded to whole vectors.
                dots[k] =
                    simd.fma(w, unsafe { simd.load(rows[k].add(at * S::F32_LANES)) }, dots[k]);
            }
        }
        let dots = simd.sums(dots);
        let weights = self.weights(simd, logs);
        let mean_square = contexts.damping * simd.reduce_sum_f32s(word_square);
        let [mut errors, mut steps, mut losses] = [[0.0; TILE]; 3];
        for k in 0..TILE {
            let miss = dots[k] + state.bias + biases[k] - logs[k];
            let weighted = if k < cells.len() { weights[k] * miss } else { 0.0 };
            let error = weighted.clamp(-ERROR_LIMIT, ERROR_LIMIT);
            bias_squares[k] += error * error;
            vector_squares[k] += error * error * mean_square;
            biases[k] -= error / (1.0 + bias_squares[k]).sqrt();
            steps[k] = -self.rate * error / (1.0 + vector_squares[k]).sqrt();
            errors[k] = error;
            losses[k] = weighted * miss;
        }
        for k in 0..N {
            contexts.states[columns[k]] = State {
                bias: biases[k],
                bias_squares: bias_squares[k],
                vector_squares: vector_squares[k],
            };
        }

        let mut gradient_square = zero;
        for (at, (&w, sum)) in word.iter().zip(gradient.iter_mut()).enumerate() {
            let mut halves = [zero; 2];
            for k in 0..N {
                // SAFETY: as above, and the block is borrowed exclusively.
                unsafe {
                    let place = rows[k].add(at * S::F32_LANES);
                    let c = simd.load(place);
                    halves[k % 2] = simd.fma(simd.splat_f32s(errors[k]), c, halves[k % 2]);
                    simd.store(place, simd.fma(simd.splat_f32s(steps[k]), w, c));
                }
            }
            *sum = simd.add_f32s(halves[0], halves[1]);
            gradient_square = simd.fma(*sum, *sum, gradient_square);
        }
        state.vector_squares += contexts.damping * simd.reduce_sum_f32s(gradient_square);
        let step = simd.splat_f32s(-self.rate / (1.0 + state.vector_squares).sqrt());
        for (w, &slope) in word.iter_mut().zip(gradient.iter()) {
            *w = simd.fma(step, slope, *w);
        }
        let error: f32 = errors.iter().sum();
        state.bias_squares += error * error;
        state.bias -= error / (1.0 + state.bias_squares).sqrt();
        losses.iter().sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::math::matrix::Matrix;
    use wordvec_kernels::random::Random;

    fn objective(x_max: f32) -> Objective {
        Objective { log_x_max: x_max.ln(), exponent: 0.75, rate: 0.05 }
    }

    #[test]
    fn the_worked_weight_and_loss_of_a_count_of_two() {
        let [mut w, mut c] = [[0.0; 32]; 2];
        let [mut a, mut b] = [[0.0; 2 * STATE_LEN]; 2];
        let mut words = Block::new(&mut w, &mut a, 4);
        let mut contexts = Block::new(&mut c, &mut b, 4);
        let cells = [Entry { column: 0, value: 2f32.ln() }];
        let runs = [(0, &cells[..])].into_iter();
        let tally = objective(100.0).train(
            Cpu::current(),
            &mut words,
            &mut contexts,
            runs,
            &Watch::default(),
        );
        assert!((tally.unwrap().loss - 0.053 * 0.693 * 0.693).abs() < 2e-4);
    }

    #[test]
    fn a_step_is_half_the_finite_difference_scaled_by_adagrad_at_every_level() {
        let counts = [0.5f32, 2.0, 7.0, 10.0, 40.0];
        let cells: Vec<_> =
            (0..).zip(counts).map(|(column, x)| Entry { column, value: x.ln() }).collect();
        for (cpu, dim) in
            Cpu::available().into_iter().flat_map(|cpu| [1, 7, 33, 100].map(|dim| (cpu, dim)))
        {
            let mut sides =
                ["w", "c"].map(|side| Matrix::uniform(6, dim, 0.3, &Random::new(1, side)).unwrap());
            // Each row's vector, then its bias.
            let parameters = |side: &Matrix, states: &[f32]| -> Vec<Vec<f64>> {
                (0..5)
                    .map(|row| {
                        side.row(row)
                            .iter()
                            .chain([&states[row * STATE_LEN]])
                            .map(|&x| x.into())
                            .collect()
                    })
                    .collect()
            };
            let mut states = [[0.25; 6 * STATE_LEN]; 2];
            let start = [0, 1].map(|side| parameters(&sides[side], &states[side]));
            let loss = |[w, c]: &[Vec<Vec<f64>>; 2]| -> f64 {
                let cell = |(c, x): (&Vec<f64>, f32)| {
                    let score = (0..dim).map(|d| w[0][d] * c[d]).sum::<f64>() + w[0][dim] + c[dim];
                    f64::from(x / 10.0).powf(0.75).min(1.0) * (score - f64::from(x).ln()).powi(2)
                };
                c.iter().zip(counts).map(cell).sum()
            };
            let [w, c] = &mut sides;
            let [a, b] = &mut states;
            let mut words = Block::new(w.padded_mut(), a, dim);
            let mut contexts = Block::new(c.padded_mut(), b, dim);
            let runs = [(0, &cells[..])].into_iter();
            let tally = objective(10.0)
                .train(cpu, &mut words, &mut contexts, runs, &Watch::default())
                .unwrap();
            assert!((tally.loss - loss(&start)).abs() < 1e-3);
            for (side, row) in [(0, 0), (1, 0), (1, 1), (1, 2), (1, 3), (1, 4)] {
                let half_slope = |d: usize| {
                    let at = |offset: f64| {
                        let mut point = start.clone();
                        point[side][row][d] += offset;
                        loss(&point)
                    };
                    (at(1e-5) - at(-1e-5)) / 4e-5
                };
                let mean_square = (0..dim).map(|d| half_slope(d).powi(2)).sum::<f64>() / dim as f64;
                for (d, moved) in parameters(&sides[side], &states[side])[row].iter().enumerate() {
                    let scale = match d < dim {
                        true => 0.05 / (1.25 + f64::from(DAMPING) * mean_square).sqrt(),
                        false => 1.0 / (1.25 + half_slope(d).powi(2)).sqrt(),
                    };
                    assert!(
                        (start[side][row][d] - scale * half_slope(d) - moved).abs() < 1e-5,
                        "{} at dim {dim}",
                        cpu.name()
                    );
                }
            }
        }
    }
}
