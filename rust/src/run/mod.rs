//! The one run loop: epochs made of rounds, with progress, loss, callbacks and a divergence check.
//!
//! A trainer is a [`Method`]: a fixed plan that advances named tensors over a range of steps.
//! All that changes during a run is those tensors and a cursor.

use crate::control::{Control, Watch};
use crate::error::{Error, Result, ensure};
use crate::math::matrix::Matrix;
use crate::vectors::{Epoch, Vectors};
use std::ops::{AddAssign, ControlFlow, Range};

/// A trainer's parameters and optimiser state.
pub(crate) type Tensors = Vec<(&'static str, Matrix)>;

/// The shape of a run.
pub(crate) struct Plan {
    pub epochs: usize,
    /// The steps of one epoch: chunks of text, or whatever else the method works through.
    pub steps: usize,
    /// The steps between two looks at the loss.
    pub round: usize,
    /// What progress counts, and how many of them an epoch has.
    pub unit: &'static str,
    pub units: u64,
    /// A mean loss above this is far worse than knowing nothing, and counts as divergence.
    pub loss_ceiling: f64,
}

/// What some steps added up to. `f64`, because an `f32` total stops growing at 2^27.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    pub loss: f64,
    pub examples: u64,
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

/// One way to learn vectors. Its functions run on the pool.
pub(crate) trait Method: Sync {
    fn plan(&self) -> Plan;

    fn start(&self, watch: &Watch) -> Result<Tensors>;

    /// Trains some steps of an epoch, counted from 0, advancing `watch` and obeying it.
    fn train(
        &self,
        tensors: &mut Tensors,
        epoch: usize,
        steps: Range<usize>,
        watch: &Watch,
    ) -> Result<Tally>;

    /// The perplexity on held-out text, for a method that keeps some.
    fn perplexity(&self, _: &mut Tensors, _: &Watch) -> Result<Option<f64>> {
        Ok(None)
    }

    fn finish(&self, tensors: Tensors, watch: &Watch) -> Result<Vectors>;
}

/// What [`FitOptions::on_epoch`] sees.
#[non_exhaustive]
pub struct EpochEnd<'a> {
    /// The epoch that has just ended.
    pub epoch: Epoch,
    snapshot: &'a dyn Fn() -> Result<Vectors>,
}

impl EpochEnd<'_> {
    /// A copy of the vectors so far.
    pub fn vectors(&self) -> Result<Vectors> {
        (self.snapshot)()
    }
}

type OnEpoch<'a> = Box<dyn FnMut(&EpochEnd) -> Result<ControlFlow<()>> + 'a>;

/// What a fit does besides training. Threads, memory and progress belong to [`Control`].
#[derive(Default)]
pub struct FitOptions<'a> {
    on_epoch: Option<OnEpoch<'a>>,
}

impl<'a> FitOptions<'a> {
    /// A plain run.
    pub fn new() -> Self {
        Self::default()
    }

    /// Called on the calling thread after each epoch. `Break` ends the run with the vectors so far.
    pub fn on_epoch(
        mut self,
        callback: impl FnMut(&EpochEnd) -> Result<ControlFlow<()>> + 'a,
    ) -> Self {
        self.on_epoch = Some(Box::new(callback));
        self
    }
}

/// Trains `method` to its end. `label` adds what the method does not know to its vectors.
pub(crate) fn run(
    method: &dyn Method,
    control: &Control,
    mut options: FitOptions,
    label: &dyn Fn(&mut Vectors),
) -> Result<Vectors> {
    let plan = method.plan();
    let finish = |tensors: Tensors, history: &[Epoch]| {
        let mut vectors = control.supervise(|watch| method.finish(tensors, watch))?;
        if !vectors.table.is_finite() {
            return Err(Error::Divergence { epoch: history.len() });
        }
        (vectors.history, vectors.warnings) = (history.into(), control.warnings());
        label(&mut vectors);
        Ok(vectors)
    };
    let (mut tensors, mut history) = (control.supervise(|watch| method.start(watch))?, Vec::new());
    control.begin("training", plan.unit, Some(plan.units.saturating_mul(plan.epochs as u64)));
    for epoch in 0..plan.epochs {
        history.push(train_epoch(method, &plan, &mut tensors, epoch, control)?);
        let snapshot = || {
            let copies = tensors.iter().map(|(name, matrix)| Ok((*name, matrix.try_clone()?)));
            finish(copies.collect::<Result<_>>()?, &history)
        };
        if let Some(on_epoch) = &mut options.on_epoch
            && on_epoch(&EpochEnd { epoch: history[epoch], snapshot: &snapshot })?.is_break()
        {
            break;
        }
    }
    control.report()?;
    finish(tensors, &history)
}

fn train_epoch(
    method: &dyn Method,
    plan: &Plan,
    tensors: &mut Tensors,
    epoch: usize,
    control: &Control,
) -> Result<Epoch> {
    let (number, mut total) = (epoch + 1, Tally::default());
    for first in (0..plan.steps).step_by(plan.round) {
        let steps = first..plan.steps.min(first + plan.round);
        let round = control.supervise(|watch| method.train(tensors, epoch, steps, watch))?;
        if round.loss.is_nan() || round.mean_loss() > plan.loss_ceiling {
            return Err(Error::Divergence { epoch: number });
        }
        control.show_loss(round.mean_loss());
        total += round;
    }
    ensure!(
        total.examples > 0,
        Data,
        "epoch {number} had no context pairs left after subsampling: set sample=0 or add text"
    );
    if !control.supervise(|_| Ok(tensors.iter().all(|(_, matrix)| matrix.is_finite())))? {
        return Err(Error::Divergence { epoch: number });
    }
    let perplexity = control.supervise(|watch| method.perplexity(tensors, watch))?;
    Ok(Epoch { number, loss: total.mean_loss(), tokens: total.tokens, perplexity })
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
