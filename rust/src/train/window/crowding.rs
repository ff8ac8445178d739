//! When the shortcuts of a large vocabulary would spoil a model.
//!
//! A window's pairs take one step together, from the same scores and against the same noise words.
//! Among many words those gradients are nearly unrelated, and summing them is harmless. Among few,
//! they push the same rows the same way, so the sum overshoots as a rate many times higher would.

use crate::corpus::chunks::Chunks;
use crate::train::objective::Goal;

const FEW_WORDS: usize = 1000;
/// The chance that two draws are the same word. Prose stays under 0.01 even without subsampling.
const OFTEN_THE_SAME: f64 = 0.02;

/// Whether the same few rows would fill most steps.
pub fn is_crowded(chunks: &Chunks, goal: Goal) -> bool {
    let seen = || chunks.counts().iter().filter(|&&count| count > 0);
    let noise: Vec<f64> = seen().map(|&count| (count as f64).powf(goal.noise_exponent)).collect();
    seen().count() < FEW_WORDS
        || chance_of_the_same(&chunks.uses()) > OFTEN_THE_SAME
        || (goal.loss.has_noise() && chance_of_the_same(&noise) > OFTEN_THE_SAME)
}

fn chance_of_the_same(weights: &[f64]) -> f64 {
    let total: f64 = weights.iter().sum();
    weights.iter().map(|weight| (weight / total).powi(2)).sum()
}
