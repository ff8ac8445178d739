//! Held-out texts that a trial partly knows by heart, as when a reply quotes a training text.
//! Calibrated on those, a model would be too sure of texts that are really new.

use crate::base::{control::Watch, error::Result};
use crate::model::classifier::examples::Examples;
use crate::train::held_out::Fold;
use hashbrown::HashMap;
use rayon::prelude::*;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Texts are compared by their runs of this many words.
const RUN: usize = 5;
/// A run that training has more often is a set phrase, which new texts will have too.
const MOST_TIMES: u32 = 5;
/// A text is a near copy if training has this share of its runs.
const KNOWN_SHARE: f32 = 0.2;
/// If nearly all are, this share of the texts stays all the same.
const LEAST_KEPT: f32 = 0.2;

/// Those of `texts` that are no near copies of the fold's training texts.
pub fn without_near_copies(
    texts: Vec<usize>,
    examples: &Examples,
    fold: &Fold,
    watch: &Watch,
) -> Result<Vec<usize>> {
    let runs: Vec<Vec<u64>> = texts.par_iter().map(|&text| examples.runs(text, RUN)).collect();
    let times: HashMap<_, _> = runs.iter().flatten().map(|&run| (run, AtomicU32::new(0))).collect();
    (0..fold.training_len()).into_par_iter().try_for_each(|at| {
        let own = examples.runs(fold.training(at), RUN);
        let known = own.iter().filter_map(|run| times.get(run));
        known
            .filter(|times| times.load(Relaxed) <= MOST_TIMES)
            .for_each(|times| _ = times.fetch_add(1, Relaxed));
        watch.check()
    })?;
    let is_known = |run: &&u64| (1..=MOST_TIMES).contains(&times[*run].load(Relaxed));
    let share =
        |own: &Vec<u64>| own.iter().filter(is_known).count() as f32 / own.len().max(1) as f32;
    let shares = Vec::from_iter(runs.iter().map(share));
    let mut rising = shares.clone();
    rising.sort_unstable_by(f32::total_cmp);
    let most = rising
        .get((LEAST_KEPT * rising.len() as f32) as usize)
        .map_or(0.0, |own| own.max(KNOWN_SHARE));
    Ok(texts.into_iter().zip(shares).filter(|own| own.1 <= most).map(|own| own.0).collect())
}
