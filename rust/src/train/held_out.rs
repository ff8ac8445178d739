//! Parts of the training data that a trial does not see, so that it can be judged on them.

use std::sync::Arc;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A trial learns from about four fifths of the data or more, so that it is like the final model.
const LARGEST_SHARE: usize = 5;
const MOST_FOLDS: usize = 3;

/// A division of some examples, at random, into those to train on and those held out.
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

    /// Folds that together hold out about `wanted` examples, each once. Tiny data have none.
    /// Examples of one `content` stay together, since a trial would know a copy by heart.
    pub fn several(
        len: usize,
        wanted: usize,
        seed: u64,
        content: impl Fn(usize) -> u64,
    ) -> Vec<Self> {
        let size = wanted.min(len / LARGEST_SHARE);
        let count = wanted.checked_div(size).unwrap_or(0).min(MOST_FOLDS);
        let mut held = vec![Vec::new(); count];
        for example in (0..len).filter(|_| count > 0) {
            let place = xxh3_64_with_seed(&content(example).to_le_bytes(), seed) % len as u64;
            held.get_mut(place as usize / size).into_iter().for_each(|own| own.push(example));
        }
        held.retain(|own| (1..=len / 2).contains(&own.len()));
        held.into_iter().map(|own| Self::holding(len, own)).collect()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_example_is_trained_on_or_held_out_once_with_its_copies() {
        let mut times_held = [0; 1000];
        for fold in Fold::several(1000, 5000, 7, |example| example as u64 % 500) {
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
