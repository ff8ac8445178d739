//! Models that predict a word from those around it: skip-gram and CBOW (Mikolov et al. 2013), and
//! the same over subwords (Bojanowski et al. 2017).

mod composition;
mod crowding;
pub(super) mod learner;
mod precision;
mod trainers;

pub use trainers::{Architecture, CBOW, FastText, SkipGram};

use super::Job;
use super::init::Init;
use super::objective::{Goal, Loss};
use crate::base::control::{self, Watch};
use crate::base::error::{Result, ensure};
use crate::base::math::tensor::{Precision, Tensor};
use crate::corpus::chunks::Chunks;
use crate::model::vectors::blend::{Blend, Terms};
use crate::model::vectors::{Table, Vectors};
use crate::text::{keys::Keys, ngrams::Ngrams};
use crate::train::run::{Method, Plan, Tally, Tensors, unnamed};
use composition::Composition;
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
    context_weight: Option<f32>,
}

struct WindowModel {
    config: Config,
    keys: Keys,
    composition: Option<Composition>,
    init: Option<Init>,
    /// The result is blended as init was, so that its words stay in place.
    old_blend: Option<Terms>,
    learner: Learner,
}

impl WindowModel {
    fn new(config: Config, job: &Job) -> Result<Self> {
        let corpus = job.corpus()?;
        let keys = job.vocabulary.keys.clone();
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
        let old_blend = init.as_mut().map_or(Ok(None), |init| Blend::undo(&mut init.vectors))?;
        let is_plain = config.context_weight.is_none() || init.is_none() || old_blend.is_some();
        ensure!(is_plain, Setting, "context_weight would move init's words: leave one out");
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
            window: config.window,
            shrink_window: config.shrink_window,
            dim: config.dim,
            epochs: config.epochs,
            lr: config.lr,
            final_lr: config.final_lr,
            seed: config.stream_seed,
            paces,
        };
        let learner = Learner::new(lesson, chunks, job)?;
        Ok(Self { config, keys, composition, init, old_blend, learner })
    }

    fn composed(&self) -> Option<(&Composition, &Parts)> {
        self.composition.as_ref().zip(self.learner.windows.parts.as_ref())
    }

    fn tensors(&self, precisions: [Precision; 2]) -> Result<Tensors> {
        let [precision, of_output] =
            if self.init.is_some() { [Precision::Floats; 2] } else { precisions };
        let Config { dim, seed, goal, .. } = self.config;
        let words = self.keys.len();
        let inputs = self.composition.as_ref().map_or(words, |composition| composition.len);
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

    fn finish(&self, mut tensors: Tensors, _: &Watch) -> Result<Vectors> {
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
        let mut vectors = Vectors::from_parts(self.keys.clone(), table);
        vectors.subwords = subwords;
        self.config.goal.loss.finish(output, &mut vectors)?;
        let new_blend = || Terms::fit(&vectors, self.config.context_weight?);
        if let Some(terms) = self.old_blend.clone().or_else(new_blend) {
            terms.apply(&mut vectors)?;
        }
        Ok(vectors)
    }
}
