//! Models that predict a word from those around it: skip-gram and CBOW (Mikolov et al. 2013).

mod noise;
#[cfg(test)]
mod tests;
mod trainers;
mod worker;

pub use noise::NegativeSharing;
pub use trainers::{CBOW, SkipGram};

use super::Job;
use super::hogwild::{Shared, share_steps};
use crate::Result;
use crate::control::Watch;
use crate::corpus::chunks::{Chunk, Chunks};
use crate::math::{matrix::Matrix, random::Random, simd::Cpu};
use crate::run::{Method, Plan, Tally, Tensors};
use crate::text::keys::Keys;
use crate::vectors::{Table, Vectors};
use noise::Noise;
use std::ops::Range;
use worker::Worker;

/// The rate never falls below this share of its start.
const FINAL_RATE: f32 = 1e-4;

#[derive(Clone, Copy, PartialEq)]
enum Architecture {
    SkipGram,
    Cbow,
}

/// The settings that these models share, with none left to choose.
struct Config {
    architecture: Architecture,
    dim: usize,
    seed: u64,
    window: usize,
    shrink_window: bool,
    negatives: usize,
    negative_sharing: NegativeSharing,
    noise_exponent: f64,
    sample: f64,
    epochs: usize,
    lr: f32,
}

struct WindowModel {
    config: Config,
    cpu: Cpu,
    threads: usize,
    keys: Keys,
    chunks: Chunks,
    noise: Noise,
}

impl WindowModel {
    fn new(config: Config, job: &Job) -> Result<Self> {
        let chunks =
            Chunks::new(job.corpus()?, &job.vocabulary, config.sample, config.window, config.seed);
        job.vocabulary.require_pairs(job.corpus()?)?;
        let noise = Noise::new(chunks.counts(), &config);
        let (keys, threads) = (job.vocabulary.keys.clone(), job.control.thread_count());
        Ok(Self { config, cpu: Cpu::current(), threads, keys, chunks, noise })
    }

    /// The rate falls in a straight line over the whole run.
    fn rate(&self, epoch: usize, elapsed: f32) -> f32 {
        let done = (epoch as f32 + elapsed) / self.config.epochs as f32;
        self.config.lr * (1.0 - done).max(FINAL_RATE)
    }
}

impl Method for WindowModel {
    fn plan(&self) -> Plan {
        let untrained_loss = (1 + self.config.negatives) as f64 * std::f64::consts::LN_2;
        Plan {
            epochs: self.config.epochs,
            steps: self.chunks.len(),
            round: 64 * self.threads,
            unit: "tokens",
            units: self.chunks.tokens(),
            loss_ceiling: 10.0 * untrained_loss,
        }
    }

    fn start(&self, _: &Watch) -> Result<Tensors> {
        let (words, dim) = (self.keys.len(), self.config.dim);
        let random = Random::new(self.config.seed, "input");
        let input = Matrix::uniform(words, dim, 1.0 / dim as f32, &random)?;
        Ok(vec![("input", input), ("output", Matrix::zeros(words, dim)?)])
    }

    fn train(
        &self,
        tensors: &mut Tensors,
        epoch: usize,
        steps: Range<usize>,
        watch: &Watch,
    ) -> Result<Tally> {
        let [(_, input), (_, output)] = &mut tensors[..] else { unreachable!("see `start`") };
        let (input, output) = (Shared::new(input), Shared::new(output));
        share_steps(steps, watch, || {
            let (mut chunk, mut scratch) = (Chunk::default(), Matrix::zeros(2, self.config.dim)?);
            Ok(move |step| {
                self.chunks.read(epoch, step, &mut chunk);
                let random =
                    Random::new(self.config.seed, "train").branch(epoch as u64).branch(step as u64);
                Worker::new(self, input, output, Shared::new(&mut scratch), random)
                    .train(&chunk, epoch, watch)
            })
        })
    }

    fn finish(&self, tensors: Tensors, _: &Watch) -> Result<Vectors> {
        let mut tables = tensors.into_iter().map(|(_, matrix)| Table::from_matrix(matrix));
        let mut vectors =
            Vectors::from_parts(self.keys.clone(), tables.next().expect("see `start`"));
        vectors.context = tables.next();
        Ok(vectors)
    }
}
