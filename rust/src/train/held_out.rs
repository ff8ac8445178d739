//! Parts of the training data that a trial does not see, and the choice of settings on them.
//!
//! Classifiers, recommenders and document models all choose so: hold some data out, try a few
//! settings near the usual ones, and then train on everything with the best.

use crate::base::error::Result;
use hashbrown::HashMap;
use std::sync::Arc;
use wordvec_kernels::random::Random;

/// A trial learns from about four fifths of the data or more, so that it is like the final model.
const LARGEST_SHARE: usize = 5;
const MOST_FOLDS: usize = 3;
/// Steps of this size around a circle fall evenly, and in no period that a file could have.
const GOLDEN_RATIO: f64 = 0.618_033_988_749_895;

/// A division of some examples into those to train on and those held out.
#[derive(Clone)]
pub struct Fold {
    len: usize,
    /// Rising.
    held: Arc<[usize]>,
    /// For each of those, how many training examples come before it.
    before: Arc<[usize]>,
}

impl Fold {
    /// Holds nothing out.
    pub fn whole(len: usize) -> Self {
        Self::holding(len, Vec::new())
    }

    fn holding(len: usize, held: Vec<usize>) -> Self {
        let before = held.iter().zip(0..).map(|(example, earlier)| example - earlier).collect();
        Self { len, held: held.into(), before }
    }

    /// Folds that together hold out about `wanted` examples, each once, and as large a share of each
    /// group. Tiny data have none. Copies, which have one `content`, go with the first of them.
    pub fn several(
        groups: &[u32],
        wanted: usize,
        seed: u64,
        content: impl Fn(usize) -> u64,
    ) -> Vec<Self> {
        let len = groups.len();
        let mut first_of = HashMap::new();
        let mut distinct = Vec::new();
        let number = |example: usize| {
            *first_of.entry(content(example)).or_insert_with(|| {
                distinct.push(groups[example]);
                distinct.len() - 1
            })
        };
        let numbers = Vec::from_iter((0..len).map(number));
        let size = wanted.min(distinct.len() / LARGEST_SHARE);
        let count = wanted.checked_div(size).unwrap_or(0).min(MOST_FOLDS);
        let fold = |place: f64| (place * distinct.len() as f64) as usize / size.max(1);
        let folds = Vec::from_iter(places(&distinct, seed).map(fold));
        let mut held = vec![Vec::new(); count];
        for (example, number) in numbers.into_iter().enumerate() {
            held.get_mut(folds[number]).into_iter().for_each(|own| own.push(example));
        }
        held.retain(|own| (1..=len / 2).contains(&own.len()));
        held.into_iter().map(|own| Self::holding(len, own)).collect()
    }

    /// The same for examples that have no groups, from all over the file.
    pub fn scattered(
        len: usize,
        wanted: usize,
        seed: u64,
        content: impl Fn(usize) -> u64,
    ) -> Vec<Self> {
        Self::several(&vec![0; len], wanted, seed, content)
    }

    pub fn training_len(&self) -> usize {
        self.len - self.held.len()
    }

    /// The example at a place among those to train on.
    pub fn training(&self, place: usize) -> usize {
        place + self.before.partition_point(|&before| before <= place)
    }

    pub fn held_out(&self) -> &[usize] {
        &self.held
    }
}

/// For each example a number from 0 to 1. Those of a group are spread evenly, whatever its order.
fn places(groups: &[u32], seed: u64) -> impl Iterator<Item = f64> {
    let count = groups.iter().max().map_or(0, |&last| last as usize + 1);
    let mut random = Random::new(seed, "folds");
    let mut next = Vec::from_iter((0..count).map(|_| f64::from(random.unit())));
    groups.iter().map(move |&group| {
        let place = &mut next[group as usize];
        *place = (*place + GOLDEN_RATIO).fract();
        *place
    })
}

/// How well a trial did on each held-out example, where more is better.
pub type Scores = Vec<f32>;

/// The candidates that are one step from a given one, in one setting.
pub type Steps<'a, C> = &'a dyn Fn(&C) -> Vec<C>;

/// Walks from `start`, along each of `steps` in turn, for as long as that gains more than chance
/// would. So where the data say little, `start` stays. `score` is given each candidate once.
pub fn choose<C: Clone + PartialEq>(
    start: C,
    steps: &[Steps<C>],
    mut score: impl FnMut(&[C]) -> Result<Vec<Scores>>,
) -> Result<C> {
    let mut best = start;
    let mut tried: Vec<(C, Scores)> = Vec::new();
    for step in steps {
        loop {
            let mut near = step(&best);
            near.retain(|own| *own != best);
            if near.is_empty() {
                break;
            }
            let is_new = |own: &&C| tried.iter().all(|(other, _)| other != *own);
            let new = Vec::from_iter([&best].into_iter().chain(&near).filter(is_new).cloned());
            let scores = score(&new)?;
            tried.extend(new.into_iter().zip(scores));
            let of =
                |own: &C| &tried.iter().find(|(other, _)| other == own).expect("it was tried").1;
            let gains =
                near.into_iter().filter_map(|own| Some((clear_gain(of(&own), of(&best))?, own)));
            let Some((_, better)) = gains.max_by(|a, b| a.0.total_cmp(&b.0)) else { break };
            best = better;
        }
    }
    Ok(best)
}

/// The mean gain over the same examples, if it is above its standard error.
fn clear_gain(new: &[f32], old: &[f32]) -> Option<f64> {
    let gains = || new.iter().zip(old).map(|(new, old)| f64::from(new - old));
    let len = new.len() as f64;
    let mean = gains().sum::<f64>() / len;
    let variance = gains().map(|gain| (gain - mean).powi(2)).sum::<f64>() / (len - 1.0);
    // What one example could bring about is no gain, however alike the others are.
    (mean > (variance / len).sqrt() && mean * len > 1.0).then_some(mean)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Scores with noise, that are best at `peak` if there is one.
    fn chosen(peak: Option<i32>, seed: u64) -> i32 {
        let mut random = Random::new(seed, "test");
        let mut score = |own: &i32| -> Scores {
            let loss = peak.map_or(0.0, |peak| 0.1 * (own - peak).abs() as f32);
            (0..1000).map(|_| random.unit() - loss).collect()
        };
        choose(0, &[&|own| vec![own + 1, own - 1]], |all| Ok(all.iter().map(&mut score).collect()))
            .unwrap()
    }

    #[test]
    fn the_walk_finds_a_peak_and_mostly_stays_put_on_noise() {
        assert_eq!([chosen(Some(4), 1), chosen(Some(-3), 1)], [4, -3]);
        let on_noise = Vec::from_iter((0..200).map(|seed| chosen(None, seed).abs()));
        assert!(on_noise.iter().filter(|&&steps| steps == 0).count() > 130);
        assert!(on_noise.iter().all(|&steps| steps <= 3));
    }

    #[test]
    fn each_example_is_trained_on_or_held_out_once_with_its_copies() {
        let mut times_held = [0; 1000];
        for fold in Fold::several(&[0; 1000], 5000, 7, |example| example as u64 % 500) {
            let training = (0..fold.training_len()).map(|place| fold.training(place));
            let mut all: Vec<_> = training.chain(fold.held_out().iter().copied()).collect();
            all.sort_unstable();
            assert_eq!(all, Vec::from_iter(0..1000));
            let (first, copies) = fold.held_out().split_at(fold.held_out().len() / 2);
            assert!(first.iter().zip(copies).all(|(first, copy)| first + 500 == *copy));
            fold.held_out().iter().for_each(|&example| times_held[example] += 1);
        }
        assert!((520..680).contains(&times_held.iter().sum::<i32>()));
        assert_eq!(times_held.iter().max(), Some(&1));
    }
}
