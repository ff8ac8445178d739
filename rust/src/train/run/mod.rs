//! The one run loop: epochs made of rounds, with progress, loss, callbacks, checkpoints and a
//! divergence check.
//!
//! A trainer is a [`Method`]: a fixed plan that advances named tensors over a range of steps.
//! All that changes during a run is those tensors and a cursor.

mod checkpoint;
pub(crate) mod merge;
mod method;
mod options;
mod replicated;
mod state;

pub(crate) use checkpoint::{Checkpoint, Identity};
pub use method::Tally;
pub(crate) use method::{AnyMethod, Method, Outcome, Plan};
pub use options::{EpochEnd, FitOptions};
pub(crate) use replicated::Replicated;
pub(crate) use state::{State, Tensors, copy_of, state, take_tensor, unnamed};

use crate::base::control;
use crate::base::error::{Error, Result};
use crate::model::vectors::{Epoch, Provenance, Vectors};
use options::OnEpoch;
use serde::{Deserialize, Serialize};

/// Where a run has got to.
#[derive(Default, Serialize, Deserialize)]
struct Cursor {
    /// The finished epochs.
    history: Vec<Epoch>,
    /// The finished steps of the next one, and what they added up to.
    step: usize,
    tally: Tally,
}

/// Trains `method` to its end. `label` adds what the method does not know to its word vectors.
pub(crate) fn run<Output: Outcome>(
    method: &AnyMethod<Output>,
    mut on_epoch: Option<OnEpoch>,
    mut checkpoint: Option<Checkpoint>,
    record: &Provenance,
    label: &dyn Fn(&mut Vectors) -> Result<()>,
) -> Result<Output> {
    let plan = method.plan();
    let finish = |tensors: Tensors, history: &[Epoch]| {
        let mut output = control::supervise(|watch| method.finish(tensors, watch))?;
        if !output.is_finite() {
            return Err(Error::Divergence { epoch: history.len() });
        }
        output.keep(Provenance {
            history: history.into(),
            warnings: control::warnings(),
            ..record.clone()
        });
        output.word_vectors().map_or(Ok(()), label)?;
        Ok(output)
    };
    let mut tensors = control::supervise(|watch| method.start(watch))?;
    let mut cursor = match &mut checkpoint {
        Some(saved) => control::supervise(|_| saved.restore(&mut tensors))?,
        None => Cursor::default(),
    };
    let epochs_left = plan.epochs.saturating_sub(cursor.history.len()) as f64
        - cursor.step as f64 / plan.steps as f64;
    control::begin("training", plan.unit, Some((plan.units as f64 * epochs_left) as u64));
    while cursor.history.len() < plan.epochs {
        let ended = train_round(method, &plan, &mut tensors, &mut cursor)?;
        let save_to =
            checkpoint.as_mut().filter(|checkpoint| ended.is_some() || checkpoint.is_due());
        // Nothing that is not finite may reach the caller or replace a sound checkpoint.
        if (ended.is_some() || save_to.is_some())
            && !control::supervise(|_| Ok(tensors.iter().all(|(_, matrix)| matrix.is_finite())))?
        {
            return Err(Error::Divergence {
                epoch: cursor.history.len() + usize::from(ended.is_none()),
            });
        }
        save_to.map_or(Ok(()), |checkpoint| checkpoint.save(&tensors, &cursor))?;
        let snapshot = || finish(copy_of(&tensors)?, &cursor.history)?.into_vectors();
        if let (Some(epoch), Some(on_epoch)) = (ended, &mut on_epoch)
            && on_epoch(&EpochEnd { epoch, snapshot: &snapshot })?.is_break()
        {
            break;
        }
    }
    control::report()?;
    finish(tensors, &cursor.history)
}

/// Trains the next round, and returns the epoch if that ended one.
fn train_round<Output: Outcome>(
    method: &AnyMethod<Output>,
    plan: &Plan,
    tensors: &mut Tensors,
    cursor: &mut Cursor,
) -> Result<Option<Epoch>> {
    let epoch = cursor.history.len();
    let number = epoch + 1;
    let left = plan.steps - cursor.step;
    let len = match plan.rounds {
        None => method.round(epoch).min(left),
        Some(rounds) => {
            let len = rounds.steps(epoch * plan.steps + cursor.step);
            // A merge is too dear to spend on the last few steps of an epoch.
            if 2 * left < len.saturating_mul(3) { left } else { len }
        }
    };
    let steps = cursor.step..cursor.step + len;
    cursor.step = steps.end;
    let round = method.advance(tensors, epoch, steps)?;
    if round.loss.is_nan() || round.mean_loss() > plan.loss_ceiling {
        return Err(Error::Divergence { epoch: number });
    }
    control::show_loss(round.mean_loss());
    cursor.tally += round;
    if cursor.step < plan.steps {
        return Ok(None);
    }
    let total = std::mem::take(&mut cursor.tally);
    if total.examples == 0 {
        return Err(Error::NoPairs { after_subsampling: true });
    }
    let perplexity = control::supervise(|watch| method.perplexity(tensors, watch))?;
    cursor.step = 0;
    cursor.history.push(Epoch {
        number,
        loss: total.mean_loss(),
        tokens: total.tokens,
        perplexity,
    });
    Ok(cursor.history.last().copied())
}
