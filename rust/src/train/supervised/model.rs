//! Stochastic gradient descent over shuffled texts.

use super::texts::Texts;
use crate::base::math::matrix::Matrix;
use crate::base::{control::Watch, error::Result};
use crate::model::classifier::{Classifier, LabelLoss, examples::Examples};
use crate::model::vectors::{Provenance, Table, Vectors};
use crate::train::run::{Method, Outcome, Plan, Tally, state};
use crate::train::{Job, Loss, NegativeSharing, decayed, objective::Goal, steps::share_steps};
use std::ops::Range;
use wordvec_kernels::arithmetic::{Arithmetic, Floats};
use wordvec_kernels::dense;
use wordvec_kernels::hogwild::{Kernels, MAX_OUTPUTS, Row, Shared, Units};
use wordvec_kernels::huffman::HuffmanTree;
use wordvec_kernels::objective::{Objective, Outputs, Target, softmax_steps};
use wordvec_kernels::random::{Permutation, Random};
use wordvec_kernels::simd::{Cpu, with_simd};

const TEXTS_PER_STEP: usize = 256;
/// Texts that pass through a learnt layer together, so that it is read once for all of them.
const BATCH: usize = 8;
/// A text with a lower loss has little left to teach, and writing its rows takes half the time.
const LEARNT: f32 = 1e-3;

pub struct Config {
    /// `None` for a column for each label, and no layer.
    pub dim: Option<usize>,
    pub seed: u64,
    pub loss: LabelLoss,
    pub negatives: usize,
    pub epochs: usize,
    pub lr: f32,
}

state!(Layers { input, output });

pub struct Model {
    config: Config,
    examples: Examples,
    texts: Texts,
    /// For the losses that score only some labels.
    sampled: Option<Objective>,
    pretrained: Option<Vectors>,
    threads: usize,
}

/// A text in a batch.
#[derive(Default)]
struct Member<'a> {
    rows: Vec<Row<'a, f32>>,
    weights: Vec<f32>,
    labels: Vec<u32>,
}

impl Model {
    pub fn new(config: Config, examples: Examples, texts: Texts, job: &Job) -> Self {
        let counts = &examples.names.counts;
        // With even noise, the likeliest label also has the highest score.
        let goal = Goal {
            loss: Loss::Negative,
            negatives: config.negatives,
            sharing: Some(NegativeSharing::Pair),
            noise_exponent: 0.0,
        };
        let sampled = match config.loss {
            LabelLoss::Hierarchical => {
                Some(Objective::Hierarchical(HuffmanTree::as_in_fasttext(counts)))
            }
            LabelLoss::Negative => Some(goal.objective(counts, counts)),
            _ => None,
        };
        let layer_rows =
            if sampled.is_some() { counts.len().ilog2() as usize } else { counts.len() };
        let features = texts.weights.entries().len() / examples.len();
        // Every text writes the layer, and two threads that are in it at once undo each other's
        // steps. With this many, the others are nearly always at the features.
        let most_threads = config.dim.map_or(usize::MAX, |_| 1 + features / layer_rows);
        Self {
            config,
            examples,
            texts,
            sampled,
            pretrained: job.pretrained.clone(),
            threads: job.threads.min(most_threads),
        }
    }

    fn dim(&self) -> usize {
        self.config.dim.unwrap_or(self.examples.names.len())
    }

    /// Turns a text's scores into their steps, and returns its loss.
    fn steps(&self, scores: &mut [f32], labels: &[u32], rate: f32) -> f32 {
        if self.config.loss == LabelLoss::Softmax {
            return softmax_steps(scores, labels, rate);
        }
        // Mirrored, a true label's score should be as low as the others'.
        let mirror = if self.config.loss == LabelLoss::Hinge { 2.0 } else { 0.0 };
        labels.iter().for_each(|&label| scores[label as usize] = mirror - scores[label as usize]);
        let loss = if self.config.loss == LabelLoss::Hinge {
            scores.iter_mut().for_each(|score| *score = if *score < 0.0 { 0.0 } else { *score });
            0.5 * dense::dot(scores, scores)
        } else {
            // The logistic loss, from the sigmoid by way of the fast tanh.
            let sizes: f32 = scores.iter().map(|score| score.max(0.0)).sum();
            dense::scale(scores, 0.5);
            dense::tanh(scores);
            let surer =
                |group: &[f32]| group.iter().map(|t| 0.5 + 0.5 * t.abs()).product::<f32>().ln();
            let loss = sizes - scores.chunks(64).map(surer).sum::<f32>();
            scores.iter_mut().for_each(|score| *score = 0.5 + 0.5 * *score);
            loss
        };
        dense::scale(scores, -rate);
        labels.iter().for_each(|&label| scores[label as usize] *= -1.0);
        loss
    }

    fn train_step(
        &self,
        arithmetic: impl Arithmetic<Number = f32>,
        [input, output, scratch]: [Shared<f32>; 3],
        epoch: usize,
        step: usize,
        watch: &Watch,
    ) -> Result<Tally> {
        let Config { seed, lr, epochs, dim, .. } = self.config;
        let kernels = &mut Kernels::new(arithmetic, Units::ONE, [input, output, scratch], 0);
        let sums = scratch.part(MAX_OUTPUTS..scratch.rows());
        let len = self.examples.len();
        let order = Permutation::new(len, Random::new(seed, "order").branch(epoch as u64));
        let mut random = Random::new(seed, "train").branch(epoch as u64).branch(step as u64);
        let layer: Vec<_> = (0..output.rows()).map(|row| kernels.row(&output, row)).collect();
        let hidden: [_; BATCH] = std::array::from_fn(|at| kernels.mean(&sums, at));
        let mut sampled = self
            .sampled
            .as_ref()
            .map(|objective| Outputs::new(objective, kernels, output, &mut random));
        let batch_len = if dim.is_some() && sampled.is_none() { BATCH } else { 1 };
        let mut batch: Vec<Member> = (0..batch_len).map(|_| Member::default()).collect();
        // Scores come from the backups, so that the whole layer learns from the same sums.
        let (moved, sums_before) = (hidden.map(|mean| mean.row), hidden.map(|mean| mean.backup));
        let mut scores = Vec::new();
        let mut tally = Tally::default();
        let turns = step * TEXTS_PER_STEP..len.min((step + 1) * TEXTS_PER_STEP);
        for first in turns.clone().step_by(batch_len) {
            watch.check()?;
            let rate = decayed(lr, epoch, first as f32 / len as f32, epochs);
            let mut filled = 0;
            let mut losses = [f32::INFINITY; BATCH];
            for example in (first..turns.end).take(batch_len).map(|turn| order.at(turn)) {
                tally.tokens += self.examples.size(example) as u64;
                let Member { rows, weights, labels } = &mut batch[filled];
                self.examples.labels(example, labels);
                if labels.is_empty() {
                    continue;
                }
                // As in fastText. Under a learnt layer, this noise keeps it from learning by heart.
                if dim.is_some() && self.config.loss == LabelLoss::Softmax {
                    *labels = vec![labels[random.below(labels.len())]];
                }
                let entries = self.texts.weights.row(example);
                rows.clear();
                rows.extend(entries.iter().map(|entry| kernels.row(&input, entry.column as usize)));
                weights.clear();
                weights.extend(entries.iter().map(|entry| entry.value));
                entries.iter().for_each(|entry| input.prefetch(entry.column as usize));
                kernels.gather(rows, weights, hidden[filled]);
                filled += 1;
            }
            let batch = &batch[..filled];
            let Some(Member { labels, .. }) = batch.first() else { continue };
            if let Some(outputs) = &mut sampled {
                let label = labels[random.below(labels.len())];
                outputs.predict_from_mean(
                    kernels,
                    &moved[..1],
                    Target { now: label, next: None },
                    rate,
                    &mut random,
                );
            } else if dim.is_some() {
                let steps = &mut |at: usize, scores: &mut [f32]| {
                    losses[at] = self.steps(scores, &batch[at].labels, rate);
                    losses[at]
                };
                tally.loss += f64::from(kernels.dense_step(
                    [&sums_before[..filled], &moved[..filled]],
                    &layer,
                    &mut scores,
                    steps,
                ));
            } else {
                scores.clear();
                sums.append_row(0, &mut scores);
                losses[0] = self.steps(&mut scores, labels, rate);
                tally.loss += f64::from(losses[0]);
                sums.add_scaled(0, 1.0, &scores);
            }
            for (at, member) in batch.iter().enumerate().filter(|&(at, _)| losses[at] > LEARNT) {
                let weight = |row: usize| member.weights[row];
                kernels.scatter_at(&member.rows, Some(weight), hidden[at]);
            }
            tally.examples += filled as u64;
        }
        tally.loss += sampled.map_or(0.0, |mut outputs| outputs.loss(kernels));
        Ok(tally)
    }
}

impl Method for Model {
    type State = Layers;
    type Output = Classifier;

    fn plan(&self) -> Plan {
        Plan {
            epochs: self.config.epochs,
            steps: self.examples.len().div_ceil(TEXTS_PER_STEP),
            round: 256 * self.threads,
            rounds: None,
            unit: "tokens",
            units: (0..self.examples.len()).map(|example| self.examples.size(example) as u64).sum(),
            loss_ceiling: 100.0 * (self.examples.names.len() + self.config.negatives) as f64,
        }
    }

    fn start(&self, _: &Watch) -> Result<Layers> {
        let features = &self.texts.features;
        let Some(dim) = self.config.dim else {
            return Ok(Layers {
                input: Matrix::zeros(features.len(), self.dim())?,
                output: Matrix::zeros(1, self.dim())?,
            });
        };
        let random = Random::new(self.config.seed, "input");
        let mut input = Matrix::uniform(features.len(), dim, 1.0 / dim as f32, &random)?;
        if let Some(old) = &self.pretrained {
            for (word, vector) in old.iter() {
                if let Some(row) = features.words.keys.find_bytes(word) {
                    input.row_mut(row).copy_from_slice(&vector);
                }
            }
        }
        Ok(Layers { input, output: Matrix::zeros(self.examples.names.len(), dim)? })
    }

    fn train(
        &self,
        Layers { input, output }: &mut Layers,
        epoch: usize,
        steps: Range<usize>,
        watch: &Watch,
    ) -> Result<Tally> {
        let input = input.shared();
        let output = output.shared();
        share_steps(steps, self.threads, Some(watch), || {
            let mut scratch = Matrix::zeros(MAX_OUTPUTS + 2 * BATCH, self.dim())?;
            Ok(move |step| {
                let layers = [input, output, scratch.shared()];
                with_simd!(Cpu::current(), |simd| self.train_step(
                    Floats(simd),
                    layers,
                    epoch,
                    step,
                    watch
                ))
            })
        })
    }

    fn finish(&self, Layers { input, output }: Layers, _: &Watch) -> Result<Classifier> {
        let features = self.texts.features.clone();
        let table =
            |rows: Range<usize>| Table::from_rows(rows.map(|row| input.row(row)), input.dim());
        Ok(Classifier {
            word_rows: table(0..features.words.len())?,
            ngram_rows: table(features.words.len()..features.len())?,
            features,
            quantized: None,
            labels: self.examples.names.clone(),
            output: self.config.dim.map(|_| Table::from_matrix(output)),
            loss: self.config.loss,
            record: Provenance::default(),
        })
    }
}

impl Outcome for Classifier {
    fn is_finite(&self) -> bool {
        [&self.word_rows, &self.ngram_rows].into_iter().chain(&self.output).all(Table::is_finite)
    }

    fn keep(&mut self, record: Provenance) {
        self.record = record;
    }

    fn word_vectors(&mut self) -> Option<&mut Vectors> {
        None
    }

    fn into_vectors(self) -> Result<Vectors> {
        Ok(self.vectors())
    }
}
