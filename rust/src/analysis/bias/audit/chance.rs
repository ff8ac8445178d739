//! Chance levels and intervals, from seeded repetitions of a measure.

use crate::base::control::{Watch, in_turns};
use crate::base::error::{Error, Result, ensure};
use crate::base::math::statistics::{Z, central_interval, mean_and_deviation};
use std::ops::Range;
use wordvec_kernels::random::Random;

const FIRST_DRAWS: u64 = 200;
const MOST_DRAWS: u64 = 2000;
/// A score that the first draws leave above this p-value is no finding, and needs no more of them.
const SETTLED_P: f64 = 0.05;
const HALF_SAMPLES: u64 = 60;
/// Scores that differ by less do so by the rounding of float32 vectors.
const TIE: f64 = 1e-6;

/// Which scores show bias.
#[derive(Clone, Copy, PartialEq)]
pub enum Tail {
    High,
    Low,
    /// Those far from 0 on either side.
    Both,
}

/// What a measure gives by chance, and where one score stands in that.
pub struct Chance {
    pub mean: f64,
    pub interval: (f64, f64),
    pub p_value: f64,
    /// About the lowest p-value that any score could get, for lack of distinct draws.
    pub least_p: f64,
}

impl Chance {
    /// Sets `score` against the results of `draw`, which repeats the measure by chance.
    pub fn simulate(
        score: f64,
        tail: Tail,
        watch: &Watch,
        draw: impl Fn(&mut Random) -> Result<f64> + Sync,
    ) -> Result<Self> {
        let mut draws = repeat("chance", 0..FIRST_DRAWS, watch, &draw)?;
        if Self::among(score, tail, &draws).p_value <= SETTLED_P {
            draws.extend(repeat("chance", FIRST_DRAWS..MOST_DRAWS, watch, &draw)?);
        }
        Ok(Self::among(score, tail, &draws))
    }

    /// The score counts as one of the draws, so its p-value is never 0.
    pub fn among(score: f64, tail: Tail, draws: &[f64]) -> Self {
        let bias = |value: f64| match tail {
            Tail::High => value,
            Tail::Low => -value,
            Tail::Both => value.abs(),
        };
        let as_biased = draws.iter().filter(|&&draw| bias(draw) >= bias(score) - TIE).count();
        Self {
            mean: draws.iter().sum::<f64>() / draws.len() as f64,
            interval: central_interval(draws.to_vec()),
            p_value: (as_biased + 1) as f64 / (draws.len() + 1) as f64,
            least_p: 0.0,
        }
    }
}

/// The 95% interval of `score`, within `range`, from its values on random halves of the words.
/// These vary about as much as whole new lists would, and unlike a bootstrap repeat no word.
pub fn interval(
    score: f64,
    (least, most): (f64, f64),
    watch: &Watch,
    on_half: impl Fn(&mut Random) -> Result<f64> + Sync,
) -> Result<(f64, f64)> {
    let spread = match repeat("halves", 0..HALF_SAMPLES, watch, on_half) {
        Ok(scores) => Z * mean_and_deviation(&scores).1,
        // Half of so few words give no score.
        Err(Error::Data(_)) => most - least,
        Err(other) => return Err(other),
    };
    Ok(((score - spread).max(least).min(score), (score + spread).min(most).max(score)))
}

/// A random half of `items`, rounded up.
pub fn half<T: Clone>(items: &[T], random: &mut Random) -> Vec<T> {
    let mut items = shuffled(items, random);
    items.truncate(items.len().div_ceil(2));
    items
}

pub fn shuffled<T: Clone>(items: &[T], random: &mut Random) -> Vec<T> {
    let mut items = items.to_vec();
    for last in (1..items.len()).rev() {
        items.swap(last, random.below(last + 1));
    }
    items
}

/// The results of `trial` on each turn's own stream, less those whose words gave no score. Runs on
/// the current pool.
pub fn repeat<T: Send>(
    purpose: &str,
    turns: Range<u64>,
    watch: &Watch,
    trial: impl Fn(&mut Random) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let wanted = (turns.end - turns.start) as usize;
    let results = in_turns(wanted, |turn| {
        watch.check()?;
        match trial(&mut Random::new(1, purpose).branch(turns.start + turn as u64)) {
            Err(Error::Data(_)) => Ok(None),
            result => result.map(Some),
        }
    })?;
    let results: Vec<T> = results.into_iter().flatten().collect();
    ensure!(
        4 * results.len() >= wanted,
        Data,
        "random words seldom give a score on this model, so its chance level is unknown"
    );
    Ok(results)
}
