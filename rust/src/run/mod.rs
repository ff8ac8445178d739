//! The one run loop: epochs made of rounds, with progress, loss, callbacks, checkpoints and a
//! divergence check.
//!
//! A trainer is a [`Method`]: a fixed plan that advances named tensors over a range of steps.
//! All that changes during a run is those tensors and a cursor.

mod checkpoint;
mod options;

pub(crate) use checkpoint::{Checkpoint, Identity};
pub use options::{EpochEnd, FitOptions};

use crate::control::{Control, Watch};
use crate::error::{Error, Result, ensure};
use crate::math::matrix::Matrix;
use crate::train::merge::Rounds;
use crate::vectors::{Epoch, Vectors};
use options::OnEpoch;
use serde::{Deserialize, Serialize};
use std::iter::Sum;
use std::ops::{AddAssign, Range};

/// A trainer's parameters and optimiser state.
pub(crate) type Tensors = Vec<(&'static str, Matrix)>;

/// The shape of a run.
#[derive(Clone, Copy)]
pub(crate) struct Plan {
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
    fn mean_loss(&self) -> f64 {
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

pub(crate) fn copy_of(tensors: &Tensors) -> Result<Tensors> {
    tensors.iter().map(|(name, matrix)| Ok((*name, matrix.try_clone()?))).collect()
}

/// One way to learn vectors. The functions that take a `Watch` run on the pool.
pub(crate) trait Method: Send + Sync {
    fn plan(&self) -> Plan;

    /// The plan's round, unless that differs between epochs.
    fn round(&self, _epoch: usize) -> usize {
        self.plan().round
    }

    fn start(&self, watch: &Watch) -> Result<Tensors>;

    /// Trains some steps of an epoch, counted from 0, advancing `watch` and obeying it.
    fn train(
        &self,
        tensors: &mut Tensors,
        epoch: usize,
        steps: Range<usize>,
        watch: &Watch,
    ) -> Result<Tally>;

    /// Has a round trained, from the calling thread.
    fn advance(
        &self,
        tensors: &mut Tensors,
        epoch: usize,
        steps: Range<usize>,
        control: &Control,
    ) -> Result<Tally> {
        control.supervise(|watch| self.train(tensors, epoch, steps, watch))
    }

    /// The perplexity on held-out text, for a method that keeps some.
    fn perplexity(&self, _: &mut Tensors, _: &Watch) -> Result<Option<f64>> {
        Ok(None)
    }

    fn finish(&self, tensors: Tensors, watch: &Watch) -> Result<Vectors>;
}

/// Where a run has got to.
#[derive(Default, Serialize, Deserialize)]
struct Cursor {
    /// The finished epochs.
    history: Vec<Epoch>,
    /// The finished steps of the next one, and what they added up to.
    step: usize,
    tally: Tally,
}

/// Trains `method` to its end. `label` adds what the method does not know to its vectors.
pub(crate) fn run(
    method: &dyn Method,
    control: &Control,
    mut on_epoch: Option<OnEpoch>,
    mut checkpoint: Option<Checkpoint>,
    label: &dyn Fn(&mut Vectors) -> Result<()>,
) -> Result<Vectors> {
    let plan = method.plan();
    let finish = |tensors: Tensors, history: &[Epoch]| {
        let mut vectors = control.supervise(|watch| method.finish(tensors, watch))?;
        if !vectors.table.is_finite() {
            return Err(Error::Divergence { epoch: history.len() });
        }
        (vectors.history, vectors.warnings) = (history.into(), control.warnings());
        label(&mut vectors)?;
        Ok(vectors)
    };
    let mut tensors = control.supervise(|watch| method.start(watch))?;
    let mut cursor =
        checkpoint.as_mut().map_or(Ok(Cursor::default()), |saved| saved.restore(&mut tensors))?;
    let epochs_left = plan.epochs.saturating_sub(cursor.history.len()) as f64
        - cursor.step as f64 / plan.steps as f64;
    control.begin("training", plan.unit, Some((plan.units as f64 * epochs_left) as u64));
    while cursor.history.len() < plan.epochs {
        let ended = train_round(method, &plan, &mut tensors, &mut cursor, control)?;
        let save_to =
            checkpoint.as_mut().filter(|checkpoint| ended.is_some() || checkpoint.is_due());
        // Nothing that is not finite may reach the caller or replace a sound checkpoint.
        if (ended.is_some() || save_to.is_some())
            && !control.supervise(|_| Ok(tensors.iter().all(|(_, matrix)| matrix.is_finite())))?
        {
            return Err(Error::Divergence {
                epoch: cursor.history.len() + usize::from(ended.is_none()),
            });
        }
        save_to.map_or(Ok(()), |checkpoint| checkpoint.save(&tensors, &cursor, control))?;
        let snapshot = || finish(copy_of(&tensors)?, &cursor.history);
        if let (Some(epoch), Some(on_epoch)) = (ended, &mut on_epoch)
            && on_epoch(&EpochEnd { epoch, snapshot: &snapshot })?.is_break()
        {
            break;
        }
    }
    control.report()?;
    finish(tensors, &cursor.history)
}

/// Trains the next round, and returns the epoch if that ended one.
fn train_round(
    method: &dyn Method,
    plan: &Plan,
    tensors: &mut Tensors,
    cursor: &mut Cursor,
    control: &Control,
) -> Result<Option<Epoch>> {
    let (epoch, number) = (cursor.history.len(), cursor.history.len() + 1);
    let (done, all) = (epoch * plan.steps + cursor.step, plan.epochs * plan.steps);
    let (len, left) = (
        plan.rounds.map_or(method.round(epoch), |rounds| rounds.steps(done, all)),
        plan.steps - cursor.step,
    );
    // A merge is too dear to spend on the last few steps of an epoch.
    let steps = cursor.step
        ..cursor.step
            + if 2 * left < len.saturating_mul(3) && plan.rounds.is_some() {
                left
            } else {
                len.min(left)
            };
    cursor.step = steps.end;
    let round = method.advance(tensors, epoch, steps, control)?;
    if round.loss.is_nan() || round.mean_loss() > plan.loss_ceiling {
        return Err(Error::Divergence { epoch: number });
    }
    control.show_loss(round.mean_loss());
    cursor.tally += round;
    if cursor.step < plan.steps {
        return Ok(None);
    }
    let total = std::mem::take(&mut cursor.tally);
    ensure!(
        total.examples > 0,
        Data,
        "epoch {number} had no context pairs left after subsampling: set sample=0 or add text"
    );
    let perplexity = control.supervise(|watch| method.perplexity(tensors, watch))?;
    cursor.step = 0;
    cursor.history.push(Epoch {
        number,
        loss: total.mean_loss(),
        tokens: total.tokens,
        perplexity,
    });
    Ok(cursor.history.last().copied())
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
