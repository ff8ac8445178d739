//! Ridge regression of words' vectors on the n-gram rows that they have.
//!
//! It takes one row at a time to its best value. The columns of the vectors do not depend on each
//! other, so threads take blocks of them, and any number of threads give the same bits.

use crate::base::control::Watch;
use crate::base::error::Result;
use crate::base::math::matrix::Matrix;
use rayon::prelude::*;
use std::cmp::Reverse;
use std::sync::Mutex;

/// A cache line of one word's or one row's numbers.
const BLOCK: usize = 16;
type Block = [f32; BLOCK];

/// Minimises the sum of `weight * |target - the sum of the word's rows|²` over the words, and of
/// `|row|² / variance` over the rows.
pub struct Ridge<'a> {
    /// For each row, the words that have it.
    pub words: &'a [Vec<u32>],
    /// Each row's. A row with 0 stays zero.
    pub variances: Vec<f32>,
    /// Each word's.
    pub weights: Vec<f32>,
    /// Passes over the rows.
    pub sweeps: usize,
}

impl Ridge<'_> {
    /// Takes what the rows explain off `targets`, and sets `rows` to them if it is given.
    /// Runs on the current pool.
    pub fn solve(
        &self,
        targets: &mut Matrix,
        rows: Option<&mut Matrix>,
        watch: &Watch,
    ) -> Result<()> {
        let mut order: Vec<_> =
            (0..self.words.len()).filter(|&row| self.variances[row] > 0.0).collect();
        // What many words share is taken off before the rows of a few words can claim it.
        order.sort_by_key(|&row| Reverse(self.words[row].len()));
        let (words, stride) = (targets.rows(), targets.stride());
        let matrices = Mutex::new((targets, rows));
        let lock = || matrices.lock().expect("no thread panics under the lock");
        (0..stride).into_par_iter().step_by(BLOCK).try_for_each(|first| {
            let block = |row: usize| row * stride + first..row * stride + first + BLOCK;
            let mut residuals = vec![[0.0; BLOCK]; words];
            let given = lock();
            for (word, residual) in residuals.iter_mut().enumerate() {
                residual.copy_from_slice(&given.0.padded()[block(word)]);
            }
            drop(given);
            let mut values = vec![[0.0; BLOCK]; order.len()];
            for _ in 0..self.sweeps {
                watch.check()?;
                for (&row, value) in order.iter().zip(&mut values) {
                    self.settle(row, value, &mut residuals);
                }
            }
            let (targets, rows) = &mut *lock();
            for (word, residual) in residuals.iter().enumerate() {
                targets.padded_mut()[block(word)].copy_from_slice(residual);
            }
            if let Some(rows) = rows {
                for (&row, value) in order.iter().zip(&values) {
                    rows.padded_mut()[block(row)].copy_from_slice(value);
                }
            }
            Ok(())
        })
    }

    /// Moves one row to its best value, given all the others.
    fn settle(&self, row: usize, value: &mut Block, residuals: &mut [Block]) {
        let mut curvature = self.variances[row].recip();
        let mut slope = value.map(|x| -curvature * x);
        for &word in &self.words[row] {
            let weight = self.weights[word as usize];
            curvature += weight;
            add_scaled(&mut slope, weight, &residuals[word as usize]);
        }
        let step = curvature.recip();
        add_scaled(value, step, &slope);
        for &word in &self.words[row] {
            add_scaled(&mut residuals[word as usize], -step, &slope);
        }
    }
}

#[inline(always)]
fn add_scaled(sum: &mut Block, factor: f32, block: &Block) {
    sum.iter_mut().zip(block).for_each(|(sum, x)| *sum += factor * x);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::control::supervise;
    use faer::{Mat, prelude::Solve};
    use wordvec_kernels::random::Random;

    #[test]
    fn the_rows_solve_the_normal_equations() {
        const DIM: usize = 21;
        let words = [vec![0, 1, 2, 3], vec![1, 2], vec![3], vec![0, 3], vec![2]];
        let (variances, weights) = (vec![0.5, 2.0, 1.0, 0.3, 0.0], vec![1.0, 3.0, 0.2, 2.0]);
        let mut targets = Matrix::uniform(4, DIM, 1.0, &Random::new(1, "test")).unwrap();
        let given = Mat::from_fn(4, DIM, |word, column| targets.row(word)[column]);
        let has = Mat::from_fn(4, 4, |word, row| f32::from(words[row].contains(&(word as u32))));
        let weighed = Mat::from_fn(4, 4, |row, word| weights[word] * has[(word, row)]);
        let penalty = Mat::from_fn(4, 4, |row, other| f32::from(row == other) / variances[row]);
        let expected = (&weighed * &has + penalty).partial_piv_lu().solve(&weighed * &given);
        let left = given - has * &expected;

        let mut rows = Matrix::zeros(5, DIM).unwrap();
        let ridge = Ridge { words: &words, variances, weights, sweeps: 200 };
        supervise(|watch| ridge.solve(&mut targets, Some(&mut rows), watch)).unwrap();
        for (at, column) in (0..4).flat_map(|at| (0..DIM).map(move |column| (at, column))) {
            assert!((rows.row(at)[column] - expected[(at, column)]).abs() < 1e-5);
            assert!((targets.row(at)[column] - left[(at, column)]).abs() < 1e-5);
        }
        assert_eq!(rows.row(4), [0.0; DIM]);
    }
}
