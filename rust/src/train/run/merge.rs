//! Replicas that train apart from one start: how long they may, and how their changes are joined.

use crate::corpus::chunks::CHUNK_LEN;

/// A run of n² times this many steps bears n replicas.
const STEPS_FOR_ONE_REPLICA: usize = 2560;
/// A run has at least this many merges. Between fewer, replicas learn the same things twice.
const LEAST_ROUNDS: usize = 80;
/// The relay takes one part in this many of a run, but no more than one replica's steps.
const RELAY_SHARE: usize = 16;
/// Changes that agree are merged to this many times their mean. Replicas agree both on rows that
/// have settled, which need the mean, and on rows that are still under way, which need the sum.
/// From 2 on, settled rows would swing ever wider.
const OVERSHOOT: f32 = 1.5;

/// The factor on the sum of the replicas' changes to a row, from the sum of their squared lengths
/// and the squared length of their sum. It gives the sum where they are unrelated, and less where
/// they agree: plain sums diverge on common words, and plain means starve rare ones.
#[inline]
pub fn agreement(squares: f32, square_of_sum: f32) -> f32 {
    let most = OVERSHOOT * squares;
    if square_of_sum > most { most / square_of_sum } else { 1.0 }
}

/// The most replicas with which a run of so many steps learns as much as it would with one.
///
/// Every merge loses a little, so the number follows from the run and never from the machine.
pub fn bearable_replicas(steps: usize) -> usize {
    (steps / STEPS_FOR_ONE_REPLICA).isqrt().max(1)
}

/// The rounds of a run with replicas.
///
/// It starts with a *relay*, in which the replicas train one after another, each from where the
/// last stopped. Replicas that started apart would settle on different axes.
#[derive(Clone, Copy)]
pub struct Rounds {
    pub replicas: usize,
    /// The steps of the whole run.
    pub total: usize,
    /// The tokens of a round over all replicas, if the caller chose them.
    pub tokens: Option<u64>,
}

impl Rounds {
    fn relay_steps(self) -> usize {
        (self.total / RELAY_SHARE).min(STEPS_FOR_ONE_REPLICA)
    }

    /// Whether the round that starts after `done` steps belongs to the relay.
    pub fn is_relay(self, done: usize) -> bool {
        self.replicas > 1 && done < self.relay_steps()
    }

    /// The steps of the round that starts after `done`.
    pub fn steps(self, done: usize) -> usize {
        let usual = self.total / LEAST_ROUNDS;
        let steps = match self.tokens {
            _ if self.is_relay(done) => self.relay_steps() - done,
            Some(tokens) => (tokens / CHUNK_LEN as u64) as usize,
            // A cluster's only worker sends its changes just so that they are not lost.
            None if self.replicas == 1 => usual.max(STEPS_FOR_ONE_REPLICA),
            None => usual,
        };
        steps.max(1).next_multiple_of(self.replicas)
    }
}
