//! What the run loop asks of a trainer.

use super::merge::Rounds;
use super::state::{State, Tensors};
use crate::base::control::{self, Watch};
use crate::base::error::Result;
use crate::model::vectors::{Provenance, Vectors};
use serde::{Deserialize, Serialize};
use std::iter::Sum;
use std::ops::{AddAssign, Range};

/// The shape of a run.
#[derive(Clone, Copy)]
pub struct Plan {
    pub epochs: usize,
    /// The steps of one epoch: chunks of text, or whatever else the method works through.
    pub steps: usize,
    /// The steps between two looks at the loss.
    pub round: usize,
    /// Sets those instead, if a round ends in a merge of replicas.
    pub rounds: Option<Rounds>,
    /// What progress counts, and how many of them an epoch has.
    pub unit: &'static str,
    pub units: u64,
    /// A mean loss above this is far worse than knowing nothing, and counts as divergence.
    pub loss_ceiling: f64,
}

/// What some steps added up to. `f64`, because an `f32` total stops growing at 2^27.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Tally {
    /// The sum over the examples.
    pub loss: f64,
    /// The predictions or cells.
    pub examples: u64,
    /// The tokens read.
    pub tokens: u64,
}

impl Tally {
    pub(super) fn mean_loss(&self) -> f64 {
        self.loss / self.examples.max(1) as f64
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.loss += other.loss;
        self.examples += other.examples;
        self.tokens += other.tokens;
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        let mut total = Self::default();
        tallies.for_each(|tally| total += tally);
        total
    }
}

/// What a run gives.
pub trait Outcome: Send {
    fn is_finite(&self) -> bool;

    fn keep(&mut self, record: Provenance);

    /// Its vectors of the job's vocabulary, if it has those.
    fn word_vectors(&mut self) -> Option<&mut Vectors>;

    /// What a callback sees of it.
    fn into_vectors(self) -> Result<Vectors>;
}

impl Outcome for Vectors {
    fn is_finite(&self) -> bool {
        self.table.is_finite()
    }

    fn keep(&mut self, mut record: Provenance) {
        // A method leaves here what it could only choose once it had trained.
        record.settings.append(&mut self.settings);
        self.set_provenance(record);
    }

    fn word_vectors(&mut self) -> Option<&mut Vectors> {
        if self.word_vectors.is_some() { self.word_vectors.as_deref_mut() } else { Some(self) }
    }

    fn into_vectors(self) -> Result<Vectors> {
        Ok(self)
    }
}

/// One way to learn. The functions that take a `Watch` run on the pool.
pub trait Method: Send + Sync {
    type State: State;
    type Output: Outcome;

    fn plan(&self) -> Plan;

    /// The plan's round, unless that differs between epochs.
    fn round(&self, _epoch: usize) -> usize {
        self.plan().round
    }

    fn start(&self, watch: &Watch) -> Result<Self::State>;

    /// The start in floats, which the merging of replicas needs.
    fn start_in_floats(&self, watch: &Watch) -> Result<Self::State> {
        self.start(watch)
    }

    /// Trains some steps of an epoch, counted from 0, advancing `watch` and obeying it.
    fn train(
        &self,
        state: &mut Self::State,
        epoch: usize,
        steps: Range<usize>,
        watch: &Watch,
    ) -> Result<Tally>;

    /// Has a round trained, from the calling thread.
    fn advance(&self, state: &mut Self::State, epoch: usize, steps: Range<usize>) -> Result<Tally> {
        control::supervise(|watch| self.train(state, epoch, steps, watch))
    }

    /// The perplexity on held-out text, for a method that keeps some.
    fn perplexity(&self, _: &mut Self::State, _: &Watch) -> Result<Option<f64>> {
        Ok(None)
    }

    fn finish(&self, state: Self::State, watch: &Watch) -> Result<Self::Output>;

    fn boxed<'a>(self) -> AnyMethod<'a, Self::Output>
    where
        Self: Sized + 'a,
    {
        Box::new(Untyped(self))
    }
}

/// A method whose state can be saved, copied and merged without knowing its type.
pub type AnyMethod<'a, Output> = Box<dyn Method<State = Tensors, Output = Output> + 'a>;

struct Untyped<M>(M);

fn with_typed<S: State, T>(
    tensors: &mut Tensors,
    work: impl FnOnce(&mut S) -> Result<T>,
) -> Result<T> {
    let mut state = S::from_tensors(std::mem::take(tensors))?;
    let result = work(&mut state);
    *tensors = state.into_tensors();
    result
}

impl<M: Method> Method for Untyped<M> {
    type State = Tensors;
    type Output = M::Output;

    fn plan(&self) -> Plan {
        self.0.plan()
    }

    fn round(&self, epoch: usize) -> usize {
        self.0.round(epoch)
    }

    fn start(&self, watch: &Watch) -> Result<Tensors> {
        self.0.start(watch).map(State::into_tensors)
    }

    fn start_in_floats(&self, watch: &Watch) -> Result<Tensors> {
        self.0.start_in_floats(watch).map(State::into_tensors)
    }

    fn train(
        &self,
        tensors: &mut Tensors,
        epoch: usize,
        steps: Range<usize>,
        watch: &Watch,
    ) -> Result<Tally> {
        with_typed(tensors, |state| self.0.train(state, epoch, steps, watch))
    }

    fn advance(&self, tensors: &mut Tensors, epoch: usize, steps: Range<usize>) -> Result<Tally> {
        with_typed(tensors, |state| self.0.advance(state, epoch, steps))
    }

    fn perplexity(&self, tensors: &mut Tensors, watch: &Watch) -> Result<Option<f64>> {
        with_typed(tensors, |state| self.0.perplexity(state, watch))
    }

    fn finish(&self, tensors: Tensors, watch: &Watch) -> Result<M::Output> {
        self.0.finish(M::State::from_tensors(tensors)?, watch)
    }
}

#[cfg(test)]
mod tests {
    use super::Tally;

    #[test]
    fn a_large_loss_total_still_grows() {
        let mut total = Tally { loss: 2f64.powi(27), ..Tally::default() };
        (0..1000).for_each(|_| total += Tally { loss: 0.5, ..Tally::default() });
        assert_eq!(total.loss - 2f64.powi(27), 500.0);
    }
}
