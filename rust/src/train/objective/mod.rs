//! What a prediction is scored against: noise words, a path in a tree, or every word.

mod layer;
mod noise;

pub use noise::NegativeSharing;

use crate::math::{dense, huffman::HuffmanTree, random::Random};
use crate::train::hogwild::{Kernels, MAX_OUTPUTS, Row, Shared};
use crate::train::settings::choice;
use noise::{Noise, NoisePool};
use std::f64::consts::LN_2;

choice!(
    /// How the probability of a word in its context is trained.
    Loss {
        /// Tell the word from a few noise words.
        Negative = "negative",
        /// Find the word down a Huffman tree, by one binary choice at each node.
        Hierarchical = "hierarchical",
        /// The exact softmax over all words. Only for small vocabularies.
        Softmax = "softmax",
        /// The sum of the negative and the hierarchical loss, as gensim has it under `hs=1`.
        Both = "both",
    }
);

/// The deepest nodes of a path, which are rare enough to be missing from the cache.
const COLD_NODES: usize = 6;

/// The settings of an [`Objective`].
#[derive(Clone, Copy)]
pub struct Goal {
    pub loss: Loss,
    pub negatives: usize,
    pub sharing: NegativeSharing,
    pub noise_exponent: f64,
}

pub enum Objective {
    Negative(Noise),
    Hierarchical(HuffmanTree),
    Softmax,
    /// The tree's nodes follow the words' rows.
    Both(Noise, HuffmanTree),
}

impl Objective {
    /// `seen` are the counts in the text at hand, and `kept` those that the model will keep.
    pub fn new(goal: Goal, seen: &[u64], kept: &[u64]) -> Self {
        let noise = || Noise::new(seen, goal.noise_exponent, goal.negatives, goal.sharing);
        match goal.loss {
            Loss::Negative => Self::Negative(noise()),
            Loss::Both => Self::Both(noise(), HuffmanTree::new(kept)),
            Loss::Hierarchical => Self::Hierarchical(HuffmanTree::new(kept)),
            Loss::Softmax => Self::Softmax,
        }
    }

    /// About the loss of one prediction before any training.
    pub fn untrained_loss(&self, words: usize) -> f64 {
        match self {
            Self::Negative(noise) => (1 + noise.negatives) as f64 * LN_2,
            Self::Both(noise, _) => (2 + noise.negatives) as f64 * LN_2 + (words as f64).ln(),
            _ => (words as f64).ln() + LN_2,
        }
    }
}

/// Turns scores into their steps towards equal shares for `targets`, and returns the loss.
pub fn softmax_steps(scores: &mut [f32], targets: &[u32], rate: f32) -> f32 {
    let share = 1.0 / targets.len() as f32;
    let aimed: f32 = targets.iter().map(|&target| share * scores[target as usize]).sum();
    let loss = dense::softmax(scores) - aimed;
    targets.iter().for_each(|&target| scores[target as usize] -= share);
    dense::scale(scores, -rate);
    loss
}

/// One worker's use of the objective.
pub struct Outputs<'a> {
    objective: &'a Objective,
    kernels: Kernels,
    output: Shared<'a>,
    pool: Option<NoisePool<'a, Row<'a>>>,
    rows: Vec<Row<'a>>,
    signs: Vec<f32>,
    scores: Vec<f32>,
    /// The rows that the next window will need and the cache may lack.
    pub ahead: Vec<Row<'a>>,
    pub loss: f64,
    pub predictions: u64,
}

impl<'a> Outputs<'a> {
    pub fn new(
        objective: &'a Objective,
        kernels: Kernels,
        output: Shared<'a>,
        random: &mut Random,
    ) -> Self {
        let mut pool = None;
        let mut rows = Vec::new();
        let mut signs = vec![1.0];
        match objective {
            Objective::Negative(noise) | Objective::Both(noise, _) => {
                pool =
                    Some(NoisePool::new(noise, random, |word| kernels.row(&output, word as usize)));
                rows.resize(1 + noise.negatives, kernels.row(&output, 0));
                signs.resize(rows.len(), -1.0);
            }
            Objective::Softmax => {
                rows.extend((0..output.rows()).map(|word| kernels.row(&output, word)))
            }
            Objective::Hierarchical(_) => {}
        }
        let (scores, ahead) = Default::default();
        Self {
            objective,
            kernels,
            output,
            pool,
            rows,
            signs,
            scores,
            ahead,
            loss: 0.0,
            predictions: 0,
        }
    }

    /// Says that `target` is soon to be predicted.
    #[inline]
    pub fn expect(&mut self, target: u32) {
        let mut want = |index: u32| self.ahead.push(self.kernels.row(&self.output, index as usize));
        match self.objective {
            Objective::Hierarchical(tree) => {
                tree.path(target as usize).take(COLD_NODES).for_each(|(node, _)| want(node))
            }
            _ => want(target),
        }
    }

    /// Sets the rows and signs that a prediction of `target` is scored against.
    #[inline]
    fn choose(&mut self, target: u32, random: &mut Random) {
        let row = |index: u32| self.kernels.row(&self.output, index as usize);
        let (tree, first_node, sampled) = match self.objective {
            Objective::Hierarchical(tree) => (Some(tree), 0, 0),
            Objective::Both(noise, tree) => (Some(tree), tree.leaves(), 1 + noise.negatives),
            _ => (None, 0, self.rows.len()),
        };
        if let Some(pool) = &mut self.pool {
            self.rows[0] = row(target);
            pool.draw(random, row, &mut self.rows[1..sampled], |row| self.ahead.push(row));
        }
        if let Some(tree) = tree {
            self.rows.truncate(sampled);
            self.signs.truncate(sampled);
            for (node, sign) in tree.path(target as usize) {
                self.rows.push(row(first_node as u32 + node));
                self.signs.push(sign);
            }
        }
    }

    /// Teaches each of `inputs` to predict `target`.
    pub fn predict(&mut self, inputs: &[Row], target: u32, rate: f32, random: &mut Random) {
        self.choose(target, random);
        let Self { kernels, rows, signs, scores, ahead, .. } = self;
        let loss = match self.objective {
            Objective::Softmax => kernels.dense_step(inputs, rows, scores, |_, scores| {
                softmax_steps(scores, &[target], rate)
            }),
            _ => kernels.logistic_step(inputs, rows, signs, rate, ahead),
        };
        self.count(inputs.len(), loss);
    }

    /// Teaches the mean of `context` to predict `target`. Each row gets the mean's whole change,
    /// as in word2vec. `mean` is scratch.
    pub fn predict_from_mean(
        &mut self,
        context: &[Row],
        mean: [Row; 2],
        target: u32,
        rate: f32,
        random: &mut Random,
    ) {
        if matches!(self.objective, Objective::Negative(_)) && self.rows.len() <= MAX_OUTPUTS {
            self.choose(target, random);
            let Self { kernels, rows, signs, ahead, .. } = self;
            let loss = kernels.mean_step(context, mean[0], rows, signs, rate, ahead);
            return self.count(1, loss);
        }
        let share = 1.0 / context.len() as f32;
        self.kernels.gather(context, |_| share, mean);
        self.predict(&mean[..1], target, rate, random);
        self.kernels.scatter(context, mean);
    }

    #[inline]
    fn count(&mut self, predictions: usize, loss: f32) {
        self.predictions += predictions as u64;
        self.loss += f64::from(loss);
        self.ahead.clear();
    }
}
