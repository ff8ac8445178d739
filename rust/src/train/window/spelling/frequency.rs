//! Takes out of vectors what only tells how common a word is.
//!
//! Rare words lie to one side of common ones, the more so the longer they train. They also share
//! their n-grams mostly with each other, so spelling adds to that offset.

use crate::base::math::matrix::Matrix;
use rayon::prelude::*;
use wordvec_kernels::dense;

/// With about this many words, half of the line is taken. Among fewer, it follows their meanings.
const FEW_WORDS: f64 = 1000.0;

/// Leaves what a straight line in the logarithm of the count does not predict.
pub fn remove_frequency(rows: &mut Matrix, counts: &[u64]) {
    let len = counts.len() as f64;
    let logs: Vec<_> = counts.iter().map(|&count| (count.max(1) as f64).ln()).collect();
    let mean = logs.iter().sum::<f64>() / len;
    let squares: f64 = logs.iter().map(|log| (log - mean).powi(2)).sum();
    let (mut centre, mut slope) = (vec![0.0; rows.dim()], vec![0.0; rows.dim()]);
    for (word, log) in logs.iter().enumerate() {
        dense::add_scaled(&mut centre, (len + FEW_WORDS).recip() as f32, rows.row(word));
        dense::add_scaled(
            &mut slope,
            ((log - mean) / (squares + FEW_WORDS)) as f32,
            rows.row(word),
        );
    }
    rows.par_rows_mut().zip(&logs).for_each(|(row, log)| {
        dense::add_scaled(row, -1.0, &centre);
        dense::add_scaled(row, (mean - log) as f32, &slope);
    });
}
