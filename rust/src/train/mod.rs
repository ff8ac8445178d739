//! The trainers. Each declares its settings and turns them into a `Method` for the run loop.

mod glove;
mod hogwild;
mod init;
mod job;
pub(crate) mod merge;
mod nnlm;
mod replicated;
mod schedule;
mod settings;
mod svd;
mod window;

pub use glove::GloVe;
pub use job::Source;
pub use nnlm::NNLM;
pub use settings::SettingInfo;
pub use svd::{LSA, PPMI};
pub use window::{Architecture, CBOW, FastText, Loss, NegativeSharing, SkipGram};

use crate::corpus::vocabulary::Vocabulary;
use crate::error::ensure;
use crate::memory;
use crate::run::{Checkpoint, FitOptions, Identity, Method, run};
use crate::text::tokenizer::Tokenization;
use crate::{Control, Cooccurrence, Error, Result, Vectors};
pub(crate) use glove::part_of as glove_part_of;
use init::Init;
pub(crate) use job::{Job, Share};
use merge::Rounds;
use replicated::Replicated;
use schedule::{decayed, sampled_plan};
use serde_json::{Map, Value};
use std::path::PathBuf;

/// Below this many tokens, neighbours are mostly noise.
const LITTLE_TEXT: u64 = 50_000;

/// Access to settings by name. `trainer!` implements it.
pub(crate) trait Settings {
    fn describe(&self) -> Vec<SettingInfo>;
    fn values(&self) -> Map<String, Value>;
    fn set(&mut self, name: &str, value: &Value) -> Result<()>;
    fn check_ranges(&self) -> Result<()>;
    /// `min_count` and `max_vocab`.
    fn vocabulary_limits(&self) -> (u64, Option<usize>);
}

/// What is particular to one trainer.
pub(crate) trait Recipe: Settings {
    /// Checks settings against each other.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// Whether it can train on co-occurrence counts in place of a corpus.
    fn takes_counts(&self) -> bool {
        false
    }

    /// Whether its threads write to the same rows, so that their timing changes the result.
    fn has_races(&self) -> bool {
        true
    }

    /// Among how many machines it can divide its work.
    fn most_parts(&self) -> usize {
        1
    }

    /// Fills in the settings that depend on the corpus, and prepares to train.
    fn prepare(&mut self, job: &Job) -> Result<Box<dyn Method>>;
}

macro_rules! trainers {
    ($($name:ident => $model:literal),*) => {
        /// Any trainer, for programs that choose one by name.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum Trainer {
            $(#[doc = concat!("The model \"", $model, "\".")] $name($name)),*
        }

        $(impl From<$name> for Trainer {
            fn from(trainer: $name) -> Self {
                Self::$name(trainer)
            }
        })*

        impl Trainer {
            /// The names of all models.
            pub const MODELS: &[&str] = &[$($model),*];

            /// This trainer's name among [`MODELS`](Self::MODELS).
            pub fn model(&self) -> &'static str {
                match self { $(Self::$name(_) => $model),* }
            }

            fn named(model: &str) -> Option<Self> {
                match model { $($model => Some($name::new().into()),)* _ => None }
            }

            pub(crate) fn recipe(&self) -> &dyn Recipe {
                match self { $(Self::$name(trainer) => trainer),* }
            }

            pub(crate) fn recipe_mut(&mut self) -> &mut dyn Recipe {
                match self { $(Self::$name(trainer) => trainer),* }
            }
        }
    };
}
trainers!(SkipGram => "skipgram", CBOW => "cbow", FastText => "fasttext", GloVe => "glove", PPMI => "ppmi", LSA => "lsa", NNLM => "nnlm");

impl Trainer {
    /// The named model with the given settings and defaults for the rest, checked.
    pub fn from_settings(model: &str, settings: &Map<String, Value>) -> Result<Self> {
        let mut trainer = Self::named(model).ok_or_else(|| {
            Error::Setting(format!("no model {model:?}: use one of {}", Self::MODELS.join(", ")))
        })?;
        settings.iter().try_for_each(|(name, value)| trainer.recipe_mut().set(name, value))?;
        trainer.check()?;
        Ok(trainer)
    }

    /// Every setting's value, by name.
    pub fn settings(&self) -> Map<String, Value> {
        self.recipe().values()
    }

    /// Every setting's name, type, default and meaning.
    pub fn describe(&self) -> Vec<SettingInfo> {
        self.recipe().describe()
    }

    fn check(&self) -> Result<()> {
        self.recipe().check_ranges()?;
        self.recipe().check()
    }

    /// Takes over the settings that `counts` were made with. One that is neither at its default
    /// nor theirs is an error, since it would be ignored.
    fn adopt(&mut self, counts: &Cooccurrence) -> Result<()> {
        let (own, counted) = (self.settings(), serde_json::json!(counts.options()));
        for SettingInfo { name, default, .. } in self.describe() {
            let Some(value) = counted.get(name) else { continue };
            ensure!(
                own[name] == default || own[name] == *value,
                Setting,
                "{name} is {} here, but the counts were made with {value}: leave it out, or count again",
                own[name]
            );
            self.recipe_mut().set(name, value)?;
        }
        Ok(())
    }

    /// The settings and the model's name, as vectors and checkpoints keep them.
    fn description(&self) -> Map<String, Value> {
        self.settings().into_iter().chain([("model".into(), self.model().into())]).collect()
    }

    /// Chooses the vocabulary, from the counts, the corpus, or the corpus and earlier vectors.
    fn job<'a>(
        &mut self,
        source: Source<'a>,
        options: &FitOptions,
        control: &'a Control,
    ) -> Result<Job<'a>> {
        let init = options.init.clone();
        if let Source::Cooccurrence(counts) = source
            && self.recipe().takes_counts()
        {
            ensure!(init.is_none(), Setting, "init needs the new text, not its counts");
            self.adopt(counts)?;
            return Ok(Job::new(source, counts.vocabulary.clone(), control));
        }
        let (corpus, limits) = (source.corpus()?, self.recipe().vocabulary_limits());
        let words = || corpus.keys.iter().chain(init.iter().flat_map(|old| old.keys.iter()));
        memory::require_for_words(words().count(), words().map(<[u8]>::len).sum())?;
        let Some(old) = init else {
            let vocabulary = Vocabulary::select(&corpus.keys, &corpus.counts, limits.0, limits.1)?;
            return Ok(Job::new(source, vocabulary, control));
        };
        let dim = &self.settings()["dim"];
        ensure!(
            *dim == old.dim(),
            Setting,
            "dim is {dim}, but init has dim {0}: set dim={0}",
            old.dim()
        );
        let weight = if options.freeze { f64::INFINITY } else { options.init_weight };
        let (init, vocabulary) = Init::new(old, weight, corpus, limits, control)?;
        Ok(Job { init: Some(init), ..Job::new(source, vocabulary, control) })
    }

    /// Trains with the given threads, callbacks and options.
    pub fn fit_with<'a>(
        &self,
        source: impl Into<Source<'a>>,
        control: &Control,
        options: FitOptions,
    ) -> Result<Vectors> {
        self.check()?;
        let _call = control.call();
        let source = source.into();
        let mut resolved = self.clone();
        let mut job = resolved.job(source, &options, control)?;
        let has_races = self.recipe().has_races();
        ensure!(
            options.round_tokens.is_none() || (options.deterministic && has_races),
            Setting,
            "round_tokens applies only where replicas are merged: on a cluster, or to a deterministic fit that samples"
        );
        let rounds = Rounds {
            replicas: job.threads,
            words: job.vocabulary.len(),
            tokens: options.round_tokens,
        };
        let is_replicated = options.deterministic && has_races && job.threads > 1;
        if is_replicated {
            job.threads = 1;
        }
        let wrap = |method| {
            if is_replicated { Box::new(Replicated::new(method, rounds)) as _ } else { method }
        };
        resolved.train(&job, options, &|| source.fingerprint(), &wrap, source.tokenization())
    }

    /// Prepares this trainer's method for `job`, and runs what `wrap` makes of it.
    pub(crate) fn train<'m>(
        mut self,
        job: &Job,
        options: FitOptions,
        fingerprint: &dyn Fn() -> u64,
        wrap: &dyn Fn(Box<dyn Method>) -> Box<dyn Method + 'm>,
        tokenization: &Tokenization,
    ) -> Result<Vectors> {
        options.check()?;
        let FitOptions { on_epoch, checkpoint, checkpoint_interval, freeze, init_weight, .. } =
            options;
        let open = |folder: PathBuf| {
            let hash =
                |old: &Vectors| job::fingerprint(&old.keys, [bytemuck::cast_slice(&old.matrix())]);
            let init = job.init.as_ref().map(|init| hash(&init.vectors));
            let identity = Identity {
                settings: self.description(),
                source: fingerprint(),
                init,
                freeze,
                init_weight,
            };
            Checkpoint::open(&folder, checkpoint_interval, identity)
        };
        let checkpoint = checkpoint.map(open).transpose()?;
        let method = wrap(self.recipe_mut().prepare(job)?);
        if job.tokens() < LITTLE_TEXT && job.init.is_none() {
            job.control.warn(format!(
                "too little text: {} tokens give vectors that are mostly noise. \
                 Useful ones take a few hundred thousand tokens or more",
                job.tokens()
            ))?;
        }
        run(&*method, job.control, on_epoch, checkpoint, &|vectors| {
            vectors.counts = Some(job.vocabulary.counts.clone());
            vectors.tokenization = tokenization.clone();
            vectors.settings = self.description();
            job.init.as_ref().map_or(Ok(()), |init| init.restore(vectors))
        })
    }
}
