//! Models that predict a word from those around it: skip-gram and CBOW (Mikolov et al. 2013), and
//! the same over subwords (Bojanowski et al. 2017).

mod composition;
mod crowding;
mod finish;
pub(super) mod learner;
mod precision;
mod spelling;
mod trainers;

pub use trainers::{Architecture, CBOW, FastText, SkipGram};

use super::Job;
use super::init::Init;
use super::objective::{Goal, Loss};
use crate::base::control::{self, Watch};
use crate::base::error::{Result, ensure};
use crate::base::math::tensor::{Precision, Tensor};
use crate::corpus::{chunks::Chunks, vocabulary::Vocabulary};
use crate::model::vectors::{Table, Vectors};
use crate::text::ngrams::Ngrams;
use crate::train::run::{Method, Plan, Tally, Tensors, unnamed};
use composition::Composition;
use finish::{Finish, OldFinish};
use learner::{Learner, Lesson};
use std::ops::Range;
use wordvec_kernels::random::Random;
use wordvec_kernels::window::Parts;

/// The vocabulary from which the exact softmax is hundreds of times the work of the other losses.
const SLOW_SOFTMAX: usize = 3000;

/// The settings that these models share, with none left to choose.
struct Config {
    architecture: Architecture,
    ngrams: Option<Ngrams>,
    dim: usize,
    seed: u64,
    /// The parts of a cluster start from the same model, but each draws its own noise.
    stream_seed: u64,
    window: usize,
    shrink_window: bool,
    goal: Goal,
    sample: f64,
    epochs: usize,
    lr: f32,
    final_lr: f32,
    finish: Finish,
    /// Whether the trainer has `side_dim` and `spelling_weight`.
    can_have_sides: bool,
}

impl Config {
    /// The length of a trained row. A finished one has the sides of its context vector too.
    fn trained_dim(&self) -> usize {
        self.dim - 2 * self.finish.side_dim()
    }
}

struct WindowModel {
    config: Config,
    vocabulary: Vocabulary,
    composition: Option<Composition>,
    init: Option<Init>,
    /// The result is finished as init was, so that its words stay in place.
    old_finish: OldFinish,
    learner: Learner,
}

impl WindowModel {
    fn new(mut config: Config, job: &Job) -> Result<Self> {
        let corpus = job.corpus()?;
        let keys = &job.vocabulary.keys;
        if job.share.is_none() {
            job.vocabulary.require_pairs(corpus)?;
        }
        if config.goal.loss == Loss::Softmax && keys.len() > SLOW_SOFTMAX {
            control::warn(format!(
                "the exact softmax over {} words is slow: about {} times the work of negative sampling. \
                 Use loss=\"negative\" or \"hierarchical\", or lower max_vocab",
                keys.len(),
                keys.len() / 6
            ))?;
        }
        let chunks = Chunks::new(
            corpus,
            &job.vocabulary,
            job.counts()?,
            config.sample,
            config.window,
            config.stream_seed,
        );
        let mut init = job.init.clone();
        let inherit = |init| config.finish.inherit(init, config.goal.loss, config.can_have_sides);
        let old_finish = init.as_mut().map(inherit).transpose()?.unwrap_or_default();
        config.finish.require_context(config.goal.loss)?;
        let init = init.map(|init| config.goal.loss.inherit(init)).transpose()?;
        let composed =
            config.ngrams.map(|ngrams| compose(ngrams, init.as_ref(), job)).transpose()?;
        let paces = |init: &Init| match &composed {
            Some((composition, parts)) => [composition.paces(parts, init), init.output_paces()],
            None => [init.paces(), init.output_paces()],
        };
        let paces = init.as_ref().map(paces).unwrap_or_default();
        let (composition, parts) = composed.unzip();
        let lesson = Lesson {
            goal: config.goal,
            parts,
            takes_mean: config.architecture == Architecture::Cbow,
            side_dim: config.finish.side_dim(),
            window: config.window,
            shrink_window: config.shrink_window,
            dim: config.trained_dim(),
            epochs: config.epochs,
            lr: config.lr,
            final_lr: config.final_lr,
            seed: config.stream_seed,
            paces,
        };
        let learner = Learner::new(lesson, chunks, job)?;
        Ok(Self {
            config,
            vocabulary: job.vocabulary.clone(),
            composition,
            init,
            old_finish,
            learner,
        })
    }

    fn composed(&self) -> Option<(&Composition, &Parts)> {
        self.composition.as_ref().zip(self.learner.windows.parts.as_ref())
    }

    fn tensors(&self, precisions: [Precision; 2]) -> Result<Tensors> {
        let [precision, of_output] =
            if self.init.is_some() { [Precision::Floats; 2] } else { precisions };
        let Config { seed, goal, .. } = self.config;
        let (words, dim) = (self.vocabulary.keys.len(), self.config.trained_dim());
        let inputs = self.composition.as_ref().map_or(words, Composition::len);
        let random = Random::new(seed, "input");
        let mut input = Tensor::uniform(
            (inputs, dim),
            self.learner.start_bound(self.init.is_some()),
            &random,
            precision,
        )?;
        if let Some(init) = &self.init {
            match self.composed() {
                Some((composition, parts)) => composition.inherit(parts, init, input.floats_mut()),
                None => init.copy_rows(&init.vectors.table, input.floats_mut()),
            }
        }
        let output = goal.loss.start(words, dim, self.init.as_ref(), of_output)?;
        Ok(vec![("input", input), ("output", output)])
    }
}

fn compose(ngrams: Ngrams, init: Option<&Init>, job: &Job) -> Result<(Composition, Parts)> {
    let inherited =
        init.and_then(|init| init.vectors.subwords.as_ref()).filter(|old| old.table.len() > 0);
    let old @ Ngrams { minn, maxn, buckets } = inherited.map_or(ngrams, |old| old.ngrams);
    ensure!(
        old == ngrams,
        Setting,
        "init has other n-grams: set minn={minn}, maxn={maxn} and buckets={buckets}"
    );
    let keys = &job.vocabulary.keys;
    control::supervise(|watch| Composition::new(keys, ngrams, inherited, watch))
}

impl Method for WindowModel {
    type State = Tensors;
    type Output = Vectors;

    fn plan(&self) -> Plan {
        self.learner.plan()
    }

    fn start(&self, _: &Watch) -> Result<Tensors> {
        self.learner.start(&|precisions| self.tensors(precisions))
    }

    fn start_in_floats(&self, _: &Watch) -> Result<Tensors> {
        self.tensors([Precision::Floats; 2])
    }

    fn train(
        &self,
        tensors: &mut Tensors,
        epoch: usize,
        steps: Range<usize>,
        watch: &Watch,
    ) -> Result<Tally> {
        self.learner.train(tensors, &|precisions| self.tensors(precisions), epoch, steps, watch)
    }

    fn finish(&self, mut tensors: Tensors, watch: &Watch) -> Result<Vectors> {
        if self.init.is_some() {
            tensors = Learner::restore(tensors, &|precisions| self.tensors(precisions))?;
        }
        let [input, output] = unnamed(tensors);
        let (table, subwords) = match self.composed() {
            Some((composition, parts)) => {
                composition.finish(parts, input).map(|(words, ngrams)| (words, Some(ngrams)))?
            }
            None => (Table::from_tensor(input), None),
        };
        let mut vectors = Vectors::from_parts(self.vocabulary.keys.clone(), table);
        vectors.subwords = subwords;
        self.config.goal.loss.finish(output, &mut vectors)?;
        let Self { config, vocabulary, old_finish, .. } = self;
        config.finish.apply(&mut vectors, &vocabulary.counts, old_finish, watch)?;
        Ok(vectors)
    }
}
