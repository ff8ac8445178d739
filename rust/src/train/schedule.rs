//! The shape of a run over chunks of text, and its learning rate.

use super::Job;
use crate::base::error::Result;
use crate::corpus::{chunks::Chunks, vocabulary::FEW_RARE_WORDS};
use crate::train::run::Plan;

/// The rate never falls below this share of its start.
const FINAL_RATE: f32 = 1e-4;

/// The rate when the share `elapsed` of `epoch` is done: it falls in a straight line over the run.
/// A whole chunk takes the rate at its start, since a run of few chunks needs the larger steps.
pub fn decayed(rate: f32, epoch: usize, elapsed: f32, epochs: usize) -> f32 {
    rate * (1.0 - (epoch as f32 + elapsed) / epochs as f32).max(FINAL_RATE)
}

/// A step is a chunk. Rounds are long enough that threads rarely wait for each other.
pub fn sampled_plan(chunks: &Chunks, epochs: usize, threads: usize, untrained_loss: f64) -> Plan {
    let steps = chunks.len();
    let units = chunks.tokens();
    Plan {
        epochs,
        steps,
        round: 64 * threads,
        rounds: None,
        unit: "tokens",
        units,
        loss_ceiling: 10.0 * untrained_loss,
    }
}

/// 1e-4, raised on a small corpus so that a word seen 100 times is never thinned. It is also raised
/// for items, whose commonest are no function words: unlike in prose, few of them are rare.
pub fn default_sample(job: &Job) -> Result<f64> {
    let kept: u64 = job.counts()?.iter().sum();
    let least = if job.median_count()? >= FEW_RARE_WORDS { 1e-3 } else { 1e-4 };
    Ok((100.0 / kept as f64).clamp(least, 1.0))
}
