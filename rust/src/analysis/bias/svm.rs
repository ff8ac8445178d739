//! Support vector machines with C = 1, by dual coordinate descent (Hsieh et al. 2008). The
//! intercept is the weight of a constant feature.

use crate::base::math::products::{self, view};
use crate::base::{control::Watch, error::Result};
use wordvec_kernels::dense;
use wordvec_kernels::random::{Permutation, Random};

const MOST_PASSES: usize = 200;
const TOLERANCE: f32 = 0.01;

/// Each example's signed coefficient. `state` is whatever makes `score(state, example)` quick, and
/// `add(state, example, change)` keeps it up. `curvature` is an example's kernel with itself.
fn descend(
    signs: &[f32],
    state: &mut [f32],
    curvature: impl Fn(usize) -> f32,
    score: impl Fn(&[f32], usize) -> f32,
    add: impl Fn(&mut [f32], usize, f32),
    watch: &Watch,
) -> Result<Vec<f32>> {
    let mut coefficients = vec![0.0; signs.len()];
    for pass in 0..MOST_PASSES {
        watch.check()?;
        let order = Permutation::new(signs.len(), Random::new(pass as u64, "svm"));
        let mut largest = 0f32;
        for at in (0..signs.len()).map(|turn| order.at(turn)) {
            let wanted =
                signs[at] * coefficients[at] + (1.0 - signs[at] * score(state, at)) / curvature(at);
            let change = signs[at] * wanted.clamp(0.0, 1.0) - coefficients[at];
            if change != 0.0 {
                coefficients[at] += change;
                add(state, at, change);
                largest = largest.max(change.abs());
            }
        }
        if largest < TOLERANCE {
            break;
        }
    }
    Ok(coefficients)
}

/// The weights of the linear machine that tells the rows' signs, and then its intercept.
pub fn linear(rows: &[f32], dim: usize, signs: &[f32], watch: &Watch) -> Result<Vec<f32>> {
    let row = |at: usize| &rows[at * dim..][..dim];
    let mut weights = vec![0.0; dim + 1];
    let curvatures: Vec<f32> = rows.chunks(dim).map(|row| dense::dot(row, row) + 1.0).collect();
    let score = |weights: &[f32], at| dense::dot(&weights[..dim], row(at)) + weights[dim];
    let add = |weights: &mut [f32], at, change| {
        dense::add_scaled(&mut weights[..dim], change, row(at));
        weights[dim] += change;
    };
    descend(signs, &mut weights, |at| curvatures[at], score, add, watch)?;
    Ok(weights)
}

/// The scores that the machine with the kernel exp(-|a - b|²) gives the `tests`. On unit vectors
/// that width is scikit-learn's default.
pub fn radial(
    units: &[f32],
    dim: usize,
    signs: &[f32],
    tests: &[f32],
    watch: &Watch,
) -> Result<Vec<f32>> {
    let len = signs.len();
    let kernel = |others: &[f32]| {
        let mut values = vec![0.0; others.len() / dim * len];
        products::multiply(&mut values, view(others, dim), view(units, dim).transpose());
        values.iter_mut().for_each(|cosine| *cosine = (2.0 * *cosine - 2.0).exp() + 1.0);
        values
    };
    let own = kernel(units);
    let mut scores = vec![0.0; len];
    let add = |scores: &mut [f32], at: usize, change| {
        dense::add_scaled(scores, change, &own[at * len..][..len])
    };
    let coefficients =
        descend(signs, &mut scores, |at| own[at * len + at], |scores, at| scores[at], add, watch)?;
    Ok(kernel(tests).chunks(len).map(|row| dense::dot(row, &coefficients)).collect())
}
