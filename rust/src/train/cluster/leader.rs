//! The client's side: the usual run loop, over rounds that workers train.

use super::{Census, Tally, cell_division, changes};
use crate::base::control::{self, Watch};
use crate::base::error::{Result, ensure};
use crate::base::memory;
use crate::corpus::cooccur::sparse::SparseBuilder;
use crate::corpus::{Corpus, CorpusOptions, chunks::CHUNK_LEN, cooccur::Cooccurrence};
use crate::model::vectors::Vectors;
use crate::train::run::merge::{Rounds, bearable_replicas};
use crate::train::run::{AnyMethod, FitOptions, Method, Plan, Tensors};
use crate::train::{Job, Source, Trainer, fit::train};
use std::ops::Range;

/// What the workers are asked to train.
pub struct Round {
    /// Counted from 0.
    pub epoch: usize,
    /// These of the epoch's `all` steps.
    pub steps: Range<usize>,
    /// The steps of an epoch.
    pub all: usize,
    /// The only part that trains, in a relay.
    pub part: Option<usize>,
    /// The size of the model.
    pub bytes: usize,
    /// The whole model, if the workers asked for it. Empty at the start, which they can make.
    pub state: Option<Vec<f32>>,
}

/// What the workers made of a round.
pub struct RoundEnd {
    /// Each worker's loss and counts.
    pub tallies: Vec<Tally>,
    /// The merged changes, in stripes.
    pub merged: Vec<Vec<u16>>,
}

impl RoundEnd {
    /// A stripe of changes, copied faster than `to_vec` would.
    pub fn copy_of(stripe: &[u16]) -> Vec<u16> {
        let mut copy = memory::roomy(stripe.len());
        copy.extend_from_slice(stripe);
        copy
    }
}

/// Trains a round on the workers, or returns `None` to be called again with the state.
type Workers<'a> = &'a (dyn Fn(Round) -> Result<Option<RoundEnd>> + Send + Sync);

/// The client has no text: its trainer only plans, starts and finishes the model.
fn no_text() -> Result<Corpus> {
    CorpusOptions { is_part: true, ..CorpusOptions::new() }.read(|_| Ok(()))
}

fn steps_of_all_parts(job: &Job) -> usize {
    (job.tokens() as usize).div_ceil(CHUNK_LEN)
}

/// The most parts with which a trainer learns as much as on one machine.
pub fn bearable_parts(trainer: &Trainer, census: &Census) -> Result<usize> {
    let corpus = no_text()?;
    let job = census.job((&corpus).into(), 0, 1);
    let epochs = match trainer.settings()["epochs"].as_u64() {
        Some(epochs) => epochs as usize,
        None => trainer.clone().recipe_mut().prepare(&job)?.plan().epochs,
    };
    Ok(bearable_replicas(epochs * steps_of_all_parts(&job)))
}

/// Runs a fit whose training is done by `workers`, on the calling thread. The client's model
/// follows every round, so a lost worker costs only the round that it was in.
pub fn lead(
    trainer: &Trainer,
    census: &Census,
    parts: usize,
    workers: Workers,
    mut options: FitOptions,
) -> Result<Vectors> {
    ensure!(options.init.is_none(), Setting, "init cannot run on a cluster");
    let _call = control::call();
    census.warnings.iter().try_for_each(control::warn)?;
    let words = census.vocabulary.len();
    let mut no_cells = SparseBuilder::new(usize::MAX);
    (0..words).try_for_each(|_| no_cells.push_row(&[]))?;
    let counts = Cooccurrence::of_matrix(census.vocabulary.clone(), no_cells.finish(words)?);
    let corpus = no_text()?;
    let is_counted = cell_division(trainer).is_some();
    ensure!(
        !is_counted || options.round_tokens.is_none(),
        Setting,
        "{} takes no round_tokens: its rounds are its blocks",
        trainer.model()
    );
    let source = if is_counted { Source::Cooccurrence(&counts) } else { Source::Corpus(&corpus) };
    let job = census.job(source, 0, parts);
    let tokens = options.round_tokens.take();
    let wrap = |method: AnyMethod<'static, Vectors>| {
        let own = method.plan();
        let steps = steps_of_all_parts(&job);
        let rounds = Some(Rounds { replicas: parts, total: own.epochs * steps, tokens });
        let text = Plan { steps, rounds, ..own };
        let plan =
            Plan { unit: "tokens", units: job.tokens(), ..if is_counted { own } else { text } };
        Box::new(Led { method, plan, workers }) as AnyMethod<Vectors>
    };
    let fingerprint = || census.fingerprint.wrapping_add(parts as u64);
    let mut trainer = trainer.clone();
    trainer.recipe_mut().fill_in("min_count", crate::train::USUAL_MIN_COUNT.into())?;
    train(trainer.recipe_mut(), &job, options, &fingerprint, &wrap, &census.tokenization)
}

struct Led<'a> {
    method: AnyMethod<'static, Vectors>,
    plan: Plan,
    workers: Workers<'a>,
}

impl Method for Led<'_> {
    type State = Tensors;
    type Output = Vectors;

    fn plan(&self) -> Plan {
        self.plan
    }

    fn round(&self, epoch: usize) -> usize {
        self.method.round(epoch)
    }

    fn start(&self, watch: &Watch) -> Result<Tensors> {
        self.method.start_in_floats(watch)
    }

    fn train(
        &self,
        tensors: &mut Tensors,
        epoch: usize,
        steps: Range<usize>,
        watch: &Watch,
    ) -> Result<Tally> {
        self.method.train(tensors, epoch, steps, watch)
    }

    fn advance(&self, tensors: &mut Tensors, epoch: usize, steps: Range<usize>) -> Result<Tally> {
        let all = self.plan.steps;
        let steps_done = epoch * all + steps.start;
        let turns = match self.plan.rounds {
            Some(rounds) if rounds.is_relay(steps_done) => (0..rounds.replicas).map(Some).collect(),
            _ => vec![None],
        };
        let mut tally = Tally::default();
        for (turn, part) in turns.into_iter().enumerate() {
            let mut state = None;
            let values = || tensors.iter().map(|(_, matrix)| matrix.floats().padded());
            let bytes = values().map(size_of_val).sum();
            let is_trained = steps_done + turn > 0;
            let end = loop {
                let round = Round { epoch, steps: steps.clone(), all, part, bytes, state };
                if let Some(end) = (self.workers)(round)? {
                    break end;
                }
                memory::require(bytes as u128)?;
                state = Some(values().filter(|_| is_trained).collect::<Vec<_>>().concat());
            };
            let merged: Vec<&[u16]> = end.merged.iter().map(Vec::as_slice).collect();
            control::pool()?.install(|| changes::apply(&merged, tensors, None));
            tally += end.tallies.into_iter().sum();
        }
        let done = |step: usize| (u128::from(self.plan.units) * step as u128 / all as u128) as u64;
        control::advance(done(steps.end) - done(steps.start));
        control::report()?;
        Ok(tally)
    }

    fn finish(&self, tensors: Tensors, watch: &Watch) -> Result<Vectors> {
        self.method.finish(tensors, watch)
    }
}
