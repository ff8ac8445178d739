//! What a caller can ask of a run.

use crate::base::error::{Result, ensure};
use crate::model::vectors::{Epoch, Vectors};
use std::{ops::ControlFlow, path::PathBuf, time::Duration};

/// What [`FitOptions::on_epoch`] sees.
#[non_exhaustive]
pub struct EpochEnd<'a> {
    /// The epoch that has just ended.
    pub epoch: Epoch,
    pub(super) snapshot: &'a dyn Fn() -> Result<Vectors>,
}

impl EpochEnd<'_> {
    /// A copy of the vectors so far.
    ///
    /// # Errors
    /// If the copy does not fit in memory.
    pub fn vectors(&self) -> Result<Vectors> {
        (self.snapshot)()
    }
}

pub(crate) type OnEpoch<'a> = Box<dyn FnMut(&EpochEnd) -> Result<ControlFlow<()>> + 'a>;

/// What a fit does besides training. Threads, memory and progress belong to [`Control`](crate::Control).
pub struct FitOptions<'a> {
    pub(crate) on_epoch: Option<OnEpoch<'a>>,
    pub(crate) checkpoint: Option<PathBuf>,
    pub(crate) checkpoint_interval: Duration,
    pub(crate) init: Option<Vectors>,
    pub(crate) init_weight: f64,
    pub(crate) freeze: bool,
    pub(crate) deterministic: bool,
    pub(crate) replicas: Option<usize>,
    pub(crate) round_tokens: Option<u64>,
}

impl Default for FitOptions<'_> {
    fn default() -> Self {
        Self {
            on_epoch: None,
            checkpoint: None,
            checkpoint_interval: Duration::from_secs(300),
            init: None,
            init_weight: 1.0,
            freeze: false,
            deterministic: false,
            replicas: None,
            round_tokens: None,
        }
    }
}

impl<'a> FitOptions<'a> {
    /// A plain run.
    pub fn new() -> Self {
        Self::default()
    }

    /// Called on the calling thread after each epoch. `Break` ends the run with the vectors so far.
    pub fn on_epoch(self, callback: impl FnMut(&EpochEnd) -> Result<ControlFlow<()>> + 'a) -> Self {
        Self { on_epoch: Some(Box::new(callback)), ..self }
    }

    /// Keeps the whole state in this folder after each epoch, and resumes from what is there.
    pub fn checkpoint(self, folder: impl Into<PathBuf>) -> Self {
        Self { checkpoint: Some(folder.into()), ..self }
    }

    /// How often the checkpoint is also saved within an epoch; by default every five minutes.
    pub fn checkpoint_interval(self, checkpoint_interval: Duration) -> Self {
        Self { checkpoint_interval, ..self }
    }

    /// Goes on from these vectors. Their words stay, new ones are added, and counts are summed.
    /// An old word learns as fast as the new text's share of its occurrences.
    pub fn init(self, vectors: &Vectors) -> Self {
        Self { init: Some(vectors.clone()), ..self }
    }

    /// What an occurrence in [`init`](Self::init)'s text counts for beside one in the new text;
    /// by default 1. At 0, old words move as freely as new ones.
    pub fn init_weight(self, init_weight: f64) -> Self {
        Self { init_weight, ..self }
    }

    /// Leaves the vectors and context vectors of [`init`](Self::init)'s words as they are, and
    /// trains only new words.
    pub fn freeze(self, freeze: bool) -> Self {
        Self { freeze, ..self }
    }

    /// Makes the same seed and [`simd_level`](crate::simd_level) give the same bits, on any number
    /// of threads. Each thread that trains has a replica of the model, and rounds end in a merge.
    pub fn deterministic(self, deterministic: bool) -> Self {
        Self { deterministic, ..self }
    }

    /// How many replicas are merged. By default, as many as the run bears without a loss of
    /// quality: two from 170 million tokens over all epochs, and twice as many for four times that.
    /// A classifier takes two from 1.3 million texts over all epochs.
    pub fn replicas(self, replicas: impl Into<Option<usize>>) -> Self {
        Self { replicas: replicas.into(), ..self }
    }

    /// The tokens, over all replicas, between two merges. By default an eightieth of the run.
    pub fn round_tokens(self, round_tokens: impl Into<Option<u64>>) -> Self {
        Self { round_tokens: round_tokens.into(), ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let weight = self.init_weight;
        ensure!(
            weight >= 0.0 && weight.is_finite(),
            Setting,
            "init_weight must be a finite number that is not negative, not {weight}"
        );
        ensure!(self.round_tokens != Some(0), Setting, "round_tokens must be at least 1, not 0");
        ensure!(self.replicas != Some(0), Setting, "replicas must be at least 1, not 0");
        if self.init.is_none() {
            ensure!(!self.freeze, Setting, "freeze needs init: the vectors to keep");
            ensure!(weight == 1.0, Setting, "init_weight needs init: the vectors to go on from");
        }
        Ok(())
    }
}
