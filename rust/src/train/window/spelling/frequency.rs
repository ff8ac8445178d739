//! Takes out of vectors what only tells how common a word is.
//!
//! Rare words lie to one side of common ones, the more so the longer they train. They also share
//! their n-grams mostly with each other, so spelling adds to that offset.

use crate::base::math::matrix::Matrix;
use crate::model::vectors::blend::CENTRE_EXPONENT;
use rayon::prelude::*;
use wordvec_kernels::dense;

/// With this many words, half of the line is taken. Among fewer, it follows their meanings.
const FEW_WORDS: f64 = 1000.0;

/// Leaves what a straight line in the logarithm of the count does not predict.
pub fn remove_frequency(rows: &mut Matrix, counts: &[u64]) {
    let len = counts.len() as f64;
    let logs: Vec<_> = counts.iter().map(|&count| (count.max(1) as f64).ln()).collect();
    // Weighed as for the centre: a line through the many rare words would miss the common ones.
    let weights: Vec<_> = logs.iter().map(|log| (CENTRE_EXPONENT * log).exp()).collect();
    let usual = weights.iter().sum::<f64>() / len;
    let words = || logs.iter().zip(&weights).map(|(log, weight)| (log, weight / usual));
    let mean = words().map(|(log, weight)| weight * log).sum::<f64>() / len;
    let squares: f64 = words().map(|(log, weight)| weight * (log - mean).powi(2)).sum();
    let share = 1.0 / (1.0 + (FEW_WORDS / len).powi(2));
    let (mut centre, mut slope) = (vec![0.0; rows.dim()], vec![0.0; rows.dim()]);
    for (word, (log, weight)) in words().enumerate() {
        let leverage = share * weight * (log - mean) / squares.max(1.0);
        dense::add_scaled(&mut centre, (share * weight / len) as f32, rows.row(word));
        dense::add_scaled(&mut slope, leverage as f32, rows.row(word));
    }
    rows.par_rows_mut().zip(&logs).for_each(|(row, log)| {
        dense::add_scaled(row, -1.0, &centre);
        dense::add_scaled(row, (mean - log) as f32, &slope);
    });
}
