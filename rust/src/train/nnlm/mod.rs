//! The feed-forward language model of Bengio et al. 2003, trained by a sampled softmax.
//!
//! Workers copy the rows that a batch needs, and add their changes back without locks. Each row
//! has AdaGrad's sum as its last number.

mod batch;

use super::init::{Init, warn_of_fresh_context};
use super::settings::trainer;
use super::steps::share_steps;
use super::{Job, Recipe, decayed, sampled_plan};
use crate::base::math::matrix::Matrix;
use crate::base::{control::Watch, error::Result, math::products, memory};
use crate::corpus::chunks::{Chunk, Chunks};
use crate::model::vectors::{Predictor, Table, Vectors};
use crate::text::keys::Keys;
use crate::train::run::{AnyMethod, Method, Plan, Tally, state};
use batch::{Batch, activate};
use rayon::prelude::*;
use std::ops::Range;
use wordvec_kernels::dense;
use wordvec_kernels::random::{AliasTable, Random};

type Shared<'a> = wordvec_kernels::hogwild::Shared<'a, f32>;

const BATCH_LEN: usize = 128;
/// AdaGrad's first steps move every number by the whole rate, so the rate rises over these batches.
const WARM_UP_BATCHES: usize = 50;
/// Early steps are large, and the hidden layer that another thread has read is soon far off. So
/// the run starts on one thread, and takes on one more for each so many steps that it has done.
const STEPS_PER_NEW_THREAD: usize = 8;
/// A fiftieth of the text is held out, but no more than this: each costs an exact softmax.
const MOST_HELD_OUT: usize = 20_000;

trainer!(
    /// A feed-forward language model (Bengio et al. 2003), whose lookup table is the result.
    NNLM as "nnlm" {
        /// The words before a word that predict it.
        window: usize = 4, in [1, 100];
        /// The units of the tanh layer.
        hidden: usize = 127, in [1, 65_536];
        /// The noise words that each batch is set against.
        negatives: usize = 255, in [1, 100_000];
        /// Passes over the corpus.
        epochs: usize = 2, in [1, 1e6];
        /// AdaGrad's learning rate at the start. It falls in a straight line to zero.
        lr: f64 = 0.1, in [1e-12, 1e12];
    }
);

impl Recipe for NNLM {
    type Output = Vectors;

    fn prepare(&mut self, job: &Job) -> Result<AnyMethod<'static, Vectors>> {
        job.vocabulary.require_pairs(job.corpus()?)?;
        let mut chunks =
            Chunks::new(job.corpus()?, &job.vocabulary, job.counts()?, 0.0, self.window, self.seed);
        let held_out = chunks.hold_out((chunks.tokens() as usize / 50).min(MOST_HELD_OUT));
        let weights: Vec<f64> =
            chunks.counts().iter().map(|&count| (count as f64).powf(0.75)).collect();
        let scale = self.negatives as f64 / weights.iter().sum::<f64>();
        let mut init = job.init.clone();
        if let Some(Init { vectors, .. }) = &mut init {
            let shape = (self.hidden, self.window * self.dim + 1);
            if !matches!(&vectors.predictor, Some(Predictor::Network { hidden, .. }) if (hidden.len(), hidden.dim()) == shape)
            {
                vectors.predictor = None;
                warn_of_fresh_context()?;
            }
        }
        Ok(Model {
            paces: init.as_ref().map(|init| paces(init, self.hidden)).unwrap_or_default(),
            counts: job.vocabulary.counts.to_vec(),
            init,
            settings: self.clone(),
            keys: job.vocabulary.keys.clone(),
            threads: job.threads,
            noise: AliasTable::new(&weights),
            log_draws: weights.iter().map(|weight| (weight * scale).ln() as f32).collect(),
            chunks,
            held_out,
        }
        .boxed())
    }
}

state!(Layers { input, hidden, output });

struct Model {
    settings: NNLM,
    keys: Keys,
    /// In all text, old and new.
    counts: Vec<u64>,
    init: Option<Init>,
    /// Of the input, the hidden layer and the output.
    paces: [Vec<f32>; 3],
    threads: usize,
    chunks: Chunks,
    held_out: Chunk,
    noise: AliasTable,
    /// The log of how often each word is expected among a batch's noise words.
    log_draws: Vec<f32>,
}

/// Appends a row's parameters to `out`, without AdaGrad's sum.
fn fetch(matrix: Shared, row: u32, out: &mut Vec<f32>) {
    matrix.append_row(row as usize, out);
    out.pop();
}

/// One AdaGrad step for each row, down the sum of its slopes. A step for each slope would
/// overshoot, since they all come from before the first.
fn descend<'a>(matrix: Shared, slopes: impl Iterator<Item = (u32, &'a [f32])>, rate: f32) {
    let mut slopes: Vec<_> = slopes.collect();
    slopes.sort_by_key(|&(row, _)| row);
    let mut sum = Vec::new();
    for same in slopes.chunk_by(|a, b| a.0 == b.0) {
        let (row, first) = same[0];
        first.clone_into(&mut sum);
        same[1..].iter().for_each(|(_, slope)| dense::add_scaled(&mut sum, 1.0, slope));
        let square = dense::dot(&sum, &sum) / sum.len() as f32;
        let squares = matrix.add_to_last(row as usize, square);
        let rate = rate * matrix.pace(row as usize);
        matrix.add_scaled(row as usize, -rate / (squares + 1e-4).sqrt(), &sum);
    }
}

impl Model {
    fn share<'a>(&'a self, Layers { input, hidden, output }: &'a mut Layers) -> [Shared<'a>; 3] {
        let layers = [input, hidden, output].map(Matrix::shared);
        std::array::from_fn(|at| layers[at].paced(&self.paces[at]))
    }

    /// Each word of a chunk, after the `window` rows before it. The last input row pads.
    fn examples(&self, chunk: &Chunk) -> Vec<u32> {
        let window = self.settings.window;
        let mut examples = Vec::new();
        for line in &chunk.lines {
            for at in line.centres.clone() {
                let words = &chunk.rows[at.saturating_sub(window).max(line.context.start)..=at];
                examples
                    .extend(std::iter::repeat_n(self.keys.len() as u32, window + 1 - words.len()));
                examples.extend(words);
            }
        }
        examples
    }

    /// Fills the inputs and the hidden layer of `batch`, and returns the words to predict.
    fn load(
        &self,
        examples: &[u32],
        [input, hidden, _]: [Shared; 3],
        batch: &mut Batch,
    ) -> Vec<u32> {
        let window = self.settings.window;
        let examples = examples.chunks(self.settings.window + 1);
        batch.inputs.clear();
        for example in examples.clone() {
            example[..window].iter().for_each(|&word| fetch(input, word, &mut batch.inputs));
            batch.inputs.push(1.0);
        }
        batch.hidden.clear();
        (0..self.settings.hidden as u32).for_each(|unit| fetch(hidden, unit, &mut batch.hidden));
        examples.map(|example| example[window]).collect()
    }

    /// Trains one batch and returns its loss.
    fn step(
        &self,
        examples: &[u32],
        layers: [Shared; 3],
        rate: f32,
        random: &mut Random,
        [batch, slopes]: &mut [Batch; 2],
    ) -> f64 {
        let NNLM { dim, window, hidden: units, negatives, .. } = self.settings.clone();
        let [input, hidden, output] = layers;
        let targets = self.load(examples, layers, batch);
        let noise: Vec<u32> = (0..negatives).map(|_| self.noise.draw(random)).collect();
        let log_draws: Vec<f32> = noise.iter().map(|&word| self.log_draws[word as usize]).collect();
        batch.targets.clear();
        targets.iter().for_each(|&word| fetch(output, word, &mut batch.targets));
        batch.noise.clear();
        batch.noise.resize(units + 1, 0.0);
        noise.iter().for_each(|&word| fetch(output, word, &mut batch.noise));
        // With these corrections, the noise words estimate the sum over all other words.
        let correct = |example: usize, scores: &mut [f32]| {
            let target = targets[example];
            for ((score, &word), log_draws) in scores[1..].iter_mut().zip(&noise).zip(&log_draws) {
                *score -= if word == target { 1e9 } else { *log_draws };
            }
        };
        let loss = batch.gradient(units, correct, slopes);

        let outputs =
            slopes.targets.chunks(units + 1).chain(slopes.noise.chunks(units + 1).skip(1));
        descend(output, targets.iter().chain(&noise).copied().zip(outputs), rate);
        descend(hidden, (0..).zip(slopes.hidden.chunks(window * dim + 1)), rate);
        let inputs = examples.chunks(window + 1).zip(slopes.inputs.chunks(window * dim + 1));
        let inputs = inputs.flat_map(|(words, slopes)| {
            words.iter().copied().zip(slopes.chunks_exact(dim)).take(window)
        });
        descend(input, inputs, rate);
        loss
    }
}

/// Layers that start afresh take whole steps.
fn paces(init: &Init, units: usize) -> [Vec<f32>; 3] {
    if init.vectors.predictor.is_none() {
        return [init.paces(), Vec::new(), Vec::new()];
    }
    let padding = vec![init.overall_pace()];
    [[init.paces(), padding].concat(), vec![init.overall_pace(); units], init.paces()]
}

/// Takes over the old lookup table, and the other layers if there are any.
fn inherit(init: &Init, [input, hidden, output]: [&mut Matrix; 3]) {
    let set = |matrix: &mut Matrix, row, table: &Table, old| {
        matrix.row_mut(row)[..table.dim()].copy_from_slice(&table.row(old))
    };
    init.copy_rows(&init.vectors.table, input);
    if let Some(Predictor::Network { start, hidden: old_hidden, output: old_output }) =
        &init.vectors.predictor
    {
        set(input, input.rows() - 1, start, 0);
        (0..hidden.rows()).for_each(|unit| set(hidden, unit, old_hidden, unit));
        init.copy_rows(old_output, output);
    }
}

/// Some rows without AdaGrad's sums.
fn parameters(matrix: &Matrix, rows: Range<usize>) -> Result<Table> {
    Table::from_rows(rows.map(|row| matrix.row(row)), matrix.dim() - 1)
}

impl Method for Model {
    type State = Layers;
    type Output = Vectors;

    fn plan(&self) -> Plan {
        sampled_plan(
            &self.chunks,
            self.settings.epochs,
            self.threads,
            (self.keys.len() as f64).ln(),
        )
    }

    fn start(&self, _: &Watch) -> Result<Layers> {
        let NNLM { dim, window, hidden: units, seed, .. } = self.settings;
        let layer = |name, rows, width: usize, bound| -> Result<_> {
            let mut matrix = Matrix::uniform(rows, width + 1, bound, &Random::new(seed, name))?;
            matrix.par_rows_mut().for_each(|row| row[width] = 0.0);
            Ok(matrix)
        };
        let mut output = layer("output", self.keys.len(), units + 1, 0.0)?;
        // Starting as the unigram model spares the hidden layer from learning frequencies.
        output
            .par_rows_mut()
            .zip(&self.counts)
            .for_each(|(row, &count)| row[units] = (count as f32).ln_1p());
        let fan_in = window * dim + 1;
        let mut input = layer("input", self.keys.len() + 1, dim, 0.05)?;
        let mut hidden = layer("hidden", units, fan_in, (3.0 / fan_in as f32).sqrt())?;
        if let Some(init) = &self.init {
            inherit(init, [&mut input, &mut hidden, &mut output]);
        }
        Ok(Layers { input, hidden, output })
    }

    fn train(
        &self,
        state: &mut Layers,
        epoch: usize,
        steps: Range<usize>,
        watch: &Watch,
    ) -> Result<Tally> {
        let layers = self.share(state);
        let settings = &self.settings;
        // A batch and its slopes, on each thread.
        let widths = settings.window * settings.dim + settings.hidden + settings.negatives;
        let floats = widths * BATCH_LEN + (widths - settings.hidden) * settings.hidden;
        memory::require(16 * (floats * self.threads) as u128)?;
        let new_worker = || {
            let mut chunk = Chunk::default();
            let mut batches = Default::default();
            Ok(move |step| {
                self.chunks.read(epoch, step, &mut chunk);
                let mut random =
                    Random::new(settings.seed, "train").branch(epoch as u64).branch(step as u64);
                let rate = decayed(
                    settings.lr as f32,
                    epoch,
                    step as f32 / self.chunks.len() as f32,
                    settings.epochs,
                );
                let examples = self.examples(&chunk);
                let mut loss = 0.0;
                let batches_here = examples.chunks(BATCH_LEN * (settings.window + 1));
                let before = (epoch * self.chunks.len() + step) * batches_here.len();
                for (number, examples) in (before + 1..).zip(batches_here) {
                    watch.check()?;
                    let rate = rate * (number as f32 / WARM_UP_BATCHES as f32).min(1.0);
                    loss += self.step(examples, layers, rate, &mut random, &mut batches);
                }
                Ok(Tally {
                    loss,
                    examples: (examples.len() / (settings.window + 1)) as u64,
                    tokens: chunk.tokens,
                })
            })
        };
        let mut tally = Tally::default();
        let mut start = steps.start;
        while start < steps.end {
            let threads = 1 + (epoch * self.chunks.len() + start) / STEPS_PER_NEW_THREAD;
            let end = steps.end.min(start + threads * STEPS_PER_NEW_THREAD);
            tally += share_steps(start..end, threads.min(self.threads), Some(watch), new_worker)?;
            start = end;
        }
        Ok(tally)
    }

    fn perplexity(&self, state: &mut Layers, watch: &Watch) -> Result<Option<f64>> {
        let words = self.keys.len();
        let units = self.settings.hidden;
        let width = self.settings.window + 1;
        let output = parameters(&state.output, 0..words)?;
        let examples = self.examples(&self.held_out);
        let output = output.all();
        let layers = self.share(state);
        let losses = examples.par_chunks(64 * width).map(|examples| {
            watch.check()?;
            let mut batch = Batch::default();
            let targets = self.load(examples, layers, &mut batch);
            let activations = activate(&batch.inputs, &batch.hidden, units);
            let mut scores = memory::filled(0.0, targets.len() * words)?;
            products::multiply(
                &mut scores,
                products::view(&activations, units + 1),
                products::view(&output, units + 1).transpose(),
            );
            let loss = |(scores, word): (&mut [f32], u32)| {
                f64::from(-scores[word as usize] + dense::softmax(scores))
            };
            Ok(scores.chunks_mut(words).zip(targets).map(loss).sum())
        });
        let loss: f64 = losses.collect::<Result<Vec<f64>>>()?.iter().sum();
        Ok((!examples.is_empty()).then(|| (loss * width as f64 / examples.len() as f64).exp()))
    }

    fn finish(&self, state: Layers, _: &Watch) -> Result<Vectors> {
        let Layers { input, hidden, output } = &state;
        let words = self.keys.len();
        let mut vectors = Vectors::from_parts(self.keys.clone(), parameters(input, 0..words)?);
        vectors.predictor = Some(Predictor::Network {
            start: parameters(input, words..words + 1)?,
            hidden: parameters(hidden, 0..hidden.rows())?,
            output: parameters(output, 0..words)?,
        });
        Ok(vectors)
    }
}
