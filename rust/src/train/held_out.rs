//! Parts of the training data that a trial does not see, so that it can be judged on them.

use std::ops::Range;
use wordvec_kernels::random::{Permutation, Random};

/// A trial learns from at least four fifths of the data, so that it is like the final model.
const LARGEST_SHARE: usize = 5;
const MOST_FOLDS: usize = 3;

/// A division of some examples, at random, into those to train on and those held out.
#[derive(Clone)]
pub struct Fold {
    len: usize,
    order: Permutation,
    /// Places in `order`.
    held: Range<usize>,
}

impl Fold {
    /// Holds nothing out.
    pub fn whole(len: usize, seed: u64) -> Self {
        Self { len, order: Permutation::new(len, Random::new(seed, "held out")), held: 0..0 }
    }

    /// Folds that together hold out about `wanted` examples, each once. Tiny data have none.
    pub fn several(len: usize, wanted: usize, seed: u64) -> Vec<Self> {
        let size = wanted.min(len / LARGEST_SHARE);
        let count = wanted.checked_div(size).unwrap_or(0).min(MOST_FOLDS);
        let fold =
            |index| Self { held: index * size..(index + 1) * size, ..Self::whole(len, seed) };
        (0..count).map(fold).collect()
    }

    pub fn training_len(&self) -> usize {
        self.len - self.held.len()
    }

    /// The example at a place among those to train on.
    pub fn training(&self, place: usize) -> usize {
        self.order.at(if place < self.held.start { place } else { place + self.held.len() })
    }

    pub fn held_out(&self) -> impl ExactSizeIterator<Item = usize> {
        self.held.clone().map(|place| self.order.at(place))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_example_is_trained_on_or_held_out_and_held_out_once() {
        let mut times_held = [0; 103];
        for fold in Fold::several(103, 1000, 7) {
            let training = (0..fold.training_len()).map(|place| fold.training(place));
            let mut all: Vec<_> = training.chain(fold.held_out()).collect();
            all.sort_unstable();
            assert_eq!(all, Vec::from_iter(0..103));
            fold.held_out().for_each(|example| times_held[example] += 1);
        }
        assert_eq!((times_held.iter().sum::<i32>(), times_held.iter().max()), (60, Some(&1)));
    }
}
