//! Models that predict a word from those around it: skip-gram and CBOW (Mikolov et al. 2013), and
//! the same over subwords (Bojanowski et al. 2017).

mod blend;
mod composition;
mod crowding;
mod inputs;
#[cfg(test)]
mod tests;
mod trainers;
mod worker;

pub use trainers::{Architecture, CBOW, FastText, SkipGram};

use super::hogwild::{Shared, share_steps};
use super::init::Init;
use super::objective::{Goal, Loss, NegativeSharing, Objective};
use super::{Job, decayed, sampled_plan};
use crate::control::Watch;
use crate::corpus::chunks::{Chunk, Chunks};
use crate::error::{Result, ensure};
use crate::math::{matrix::Matrix, random::Random, simd::Cpu};
use crate::run::{Method, Plan, Tally, state};
use crate::text::{keys::Keys, ngrams::Ngrams};
use crate::vectors::{Table, Vectors};
use composition::Composition;
use std::ops::Range;
use worker::Worker;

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

state!(Layers { input, output });

struct WindowModel {
    config: Config,
    cpu: Cpu,
    threads: usize,
    keys: Keys,
    chunks: Chunks,
    objective: Objective,
    composition: Option<Composition>,
    init: Option<Init>,
    /// The window, or less if no line is as long.
    reach: usize,
    /// Of the input and of the output.
    paces: [Vec<f32>; 2],
    /// Whether each pair takes its own step, and not each window.
    pair_by_pair: bool,
}

impl WindowModel {
    fn new(mut config: Config, job: &Job) -> Result<Self> {
        let corpus = job.corpus()?;
        let keys = job.vocabulary.keys.clone();
        if job.share.is_none() {
            job.vocabulary.require_pairs(corpus)?;
        }
        if config.goal.loss == Loss::Softmax && keys.len() > SLOW_SOFTMAX {
            job.control.warn(format!(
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
        let is_crowded = crowding::is_crowded(&chunks, &config);
        if is_crowded && config.goal.loss.has_noise() {
            config.goal.sharing = NegativeSharing::Pair;
        }
        let pair_by_pair = match config.goal.loss {
            Loss::Negative | Loss::Both => config.goal.sharing == NegativeSharing::Pair,
            _ => is_crowded,
        };
        let objective = Objective::new(config.goal, chunks.counts(), &job.vocabulary.counts);
        let inherit = |init| config.goal.loss.inherit(init, job.control);
        let init = job.init.clone().map(inherit).transpose()?;
        let composition =
            config.ngrams.map(|ngrams| compose(ngrams, init.as_ref(), job)).transpose()?;
        let paces = init.as_ref().map(|init| paces(init, composition.as_ref())).unwrap_or_default();
        // Only composed words hold memory for each position of a window.
        let longest_line = composition.as_ref().and_then(|_| corpus.line_lengths().max());
        let reach = longest_line.unwrap_or(corpus.stream.len()).min(config.window);
        Ok(Self {
            paces,
            pair_by_pair,
            config,
            cpu: Cpu::current(),
            threads: job.threads,
            keys,
            chunks,
            objective,
            composition,
            init,
            reach,
        })
    }

    fn rate(&self, epoch: usize, elapsed: f32) -> f32 {
        let Config { lr, final_lr, epochs, .. } = self.config;
        final_lr + decayed(lr - final_lr, epoch, elapsed, epochs)
    }
}

fn compose(ngrams: Ngrams, init: Option<&Init>, job: &Job) -> Result<Composition> {
    let inherited =
        init.and_then(|init| init.vectors.subwords.as_ref()).filter(|old| old.table.len() > 0);
    let old @ Ngrams { minn, maxn, buckets } = inherited.map_or(ngrams, |old| old.ngrams);
    ensure!(
        old == ngrams,
        Setting,
        "init has other n-grams: set minn={minn}, maxn={maxn} and buckets={buckets}"
    );
    let keys = &job.vocabulary.keys;
    job.control.supervise(|watch| Composition::new(keys, ngrams, inherited, watch))
}

/// Of the input and of the output.
fn paces(init: &Init, composition: Option<&Composition>) -> [Vec<f32>; 2] {
    let input = composition.map_or_else(|| init.paces(), |parts| parts.paces(init));
    [input, init.output_paces()]
}

impl Method for WindowModel {
    type State = Layers;
    type Output = Vectors;

    fn plan(&self) -> Plan {
        let untrained_loss = self.objective.untrained_loss(self.keys.len());
        sampled_plan(&self.chunks, self.config.epochs, self.threads, untrained_loss)
    }

    fn start(&self, _: &Watch) -> Result<Layers> {
        let words = self.keys.len();
        let dim = self.config.dim;
        let inputs = self.composition.as_ref().map_or(words, |composition| composition.len);
        let mut input = Matrix::uniform(
            inputs,
            dim,
            1.0 / dim as f32,
            &Random::new(self.config.seed, "input"),
        )?;
        let output = self.config.goal.loss.start(words, dim, self.init.as_ref())?;
        if let Some(init) = &self.init {
            match &self.composition {
                Some(composition) => composition.inherit(init, &mut input),
                None => init.copy_rows(&init.vectors.table, &mut input),
            }
        }
        Ok(Layers { input, output })
    }

    fn train(
        &self,
        Layers { input, output }: &mut Layers,
        epoch: usize,
        steps: Range<usize>,
        watch: &Watch,
    ) -> Result<Tally> {
        let input = Shared::new(input).paced(&self.paces[0]);
        let output = Shared::new(output).paced(&self.paces[1]);
        let random = &Random::new(self.config.stream_seed, "train").branch(epoch as u64);
        share_steps(steps, self.threads, watch, || {
            let mut chunk = Chunk::default();
            let mut worker = Worker::new(self, input, output)?;
            Ok(move |step| {
                self.chunks.read(epoch, step, &mut chunk);
                worker.train(&chunk, epoch, random.branch(step as u64), watch)
            })
        })
    }

    fn finish(&self, Layers { input, output }: Layers, _: &Watch) -> Result<Vectors> {
        let composed = self.composition.as_ref().map(|composition| composition.finish(&input));
        let (table, subwords) = composed.transpose()?.unzip();
        let table = table.unwrap_or_else(|| Table::from_matrix(input));
        let mut vectors = Vectors::from_parts(self.keys.clone(), table);
        vectors.subwords = subwords;
        self.config.goal.loss.finish(output, &mut vectors)?;
        if let Some(weight) = self.config.context_weight {
            blend::add_context(&mut vectors, weight)?;
        }
        Ok(vectors)
    }
}
