//! Replicas that train apart from one start: how long they may, and how their changes are joined.

use crate::corpus::chunks::CHUNK_LEN;

/// The longest round of two replicas, for each word of the vocabulary.
const TOKENS_PER_WORD: usize = 240;
const FIRST_STEPS: usize = 32;

/// The factor on the sum of the replicas' changes to a row, from the sum of their squared lengths
/// and the squared length of their sum. It gives the sum where they are unrelated, and the mean
/// where they are equal: plain sums diverge on common words, and plain means starve rare ones.
#[inline]
pub fn agreement(squares: f32, square_of_sum: f32) -> f32 {
    if square_of_sum > squares { squares / square_of_sum } else { 1.0 }
}

/// The length of the rounds between merges.
#[derive(Clone, Copy)]
pub struct Rounds {
    pub replicas: usize,
    pub words: usize,
    /// The tokens of a round over all replicas, if the caller chose them.
    pub tokens: Option<u64>,
}

impl Rounds {
    /// The chunks of the round that starts after `done` of the run's `total`.
    ///
    /// Rounds start short, while replicas could still settle on different axes, and grow until
    /// a merge, whose cost follows the vocabulary, is small beside them.
    pub fn steps(self, done: usize, total: usize) -> usize {
        // More replicas drift further apart, and so must meet more often.
        let meetings = self.replicas.clamp(2, 9) - 1;
        let longest =
            (TOKENS_PER_WORD * self.words / CHUNK_LEN / meetings).min(total / (5 * meetings));
        let chosen = (done / meetings).max(FIRST_STEPS).min(longest);
        let steps = self.tokens.map_or(chosen, |tokens| (tokens / CHUNK_LEN as u64) as usize);
        steps.max(1).next_multiple_of(self.replicas)
    }
}
