//! What a prediction is scored against: noise words, a path in a tree, or every word.

mod noise;

pub use noise::Noise;

use crate::arithmetic::Arithmetic;
use crate::hogwild::{Kernels, Line, MAX_INPUTS, MAX_OUTPUTS, Row, Shared, Sides, even_runs};
use crate::{dense, huffman::HuffmanTree, random::Random};
use noise::Negatives;
use std::f64::consts::LN_2;

/// The deepest nodes of a path, which are rare enough to be missing from the cache.
const COLD_NODES: usize = 6;

pub enum Objective {
    Negative(Noise),
    Hierarchical(HuffmanTree),
    Softmax,
    /// The tree's nodes follow the words' rows.
    Both(Noise, HuffmanTree),
}

impl Objective {
    /// About the loss of one prediction before any training.
    pub fn untrained_loss(&self, words: usize) -> f64 {
        match self {
            Self::Negative(noise) => (1 + noise.negatives) as f64 * LN_2,
            Self::Both(noise, _) => (2 + noise.negatives) as f64 * LN_2 + (words as f64).ln(),
            _ => (words as f64).ln() + LN_2,
        }
    }

    /// The tree, and the row of its first node.
    fn tree(&self) -> Option<(&HuffmanTree, usize)> {
        match self {
            Self::Hierarchical(tree) => Some((tree, 0)),
            Self::Both(_, tree) => Some((tree, tree.leaves())),
            _ => None,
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

/// The word that a step predicts, and the one that the next step probably will.
#[derive(Clone, Copy)]
pub struct Target {
    pub now: u32,
    pub next: Option<u32>,
}

/// One worker's use of the objective.
pub struct Outputs<'a, A: Arithmetic> {
    objective: &'a Objective,
    output: Shared<'a, A::Number>,
    negatives: Option<Negatives<'a, Row<'a, A::Number>>>,
    /// Every row under the softmax, and this step's rows under a tree.
    rows: Vec<Row<'a, A::Number>>,
    /// The signs of this step's rows: 1 where the score should be high, and -1 where low.
    signs: Vec<Line>,
    scores: Vec<f32>,
    loss: f64,
    pub predictions: u64,
}

/// What a step is scored against.
struct Chosen<'a, 'b, N> {
    rows: &'b [Row<'a, N>],
    /// Some of the next step's rows.
    coming: &'b [Row<'a, N>],
    signs: &'b [Line],
}

impl<'a, A: Arithmetic> Outputs<'a, A> {
    pub fn new(
        objective: &'a Objective,
        kernels: &Kernels<'a, A>,
        output: Shared<'a, A::Number>,
        random: &mut Random,
    ) -> Self {
        let (rows, signs, scores) = Default::default();
        let mut own = Self {
            objective,
            output,
            negatives: None,
            rows,
            signs,
            scores,
            loss: 0.0,
            predictions: 0,
        };
        match objective {
            Objective::Negative(noise) | Objective::Both(noise, _) => {
                let find = |word: u32| kernels.row(&output, word as usize);
                own.negatives = Some(Negatives::new(noise, random, find));
                set_signs(&mut own.signs, sampled_signs(1 + noise.negatives));
            }
            Objective::Softmax => {
                own.rows.extend((0..output.rows()).map(|word| kernels.row(&output, word)))
            }
            Objective::Hierarchical(_) => {}
        }
        own
    }

    /// The loss of all predictions so far.
    pub fn loss(&mut self, kernels: &mut Kernels<'a, A>) -> f64 {
        self.loss += kernels.take_loss();
        self.loss
    }

    pub fn is_softmax(&self) -> bool {
        matches!(self.objective, Objective::Softmax)
    }

    #[inline(always)]
    fn choose(
        &mut self,
        kernels: &mut Kernels<'a, A>,
        target: Target,
        random: &mut Random,
    ) -> Chosen<'a, '_, A::Number> {
        let Self { objective, output, negatives, rows, signs, .. } = self;
        let (mut sampled, mut coming) = (&[][..], &[][..]);
        if let Some(negatives) = negatives {
            let find = |word: u32| kernels.row(output, word as usize);
            let [own, next] = negatives.advance(random, find);
            own[0] = find(target.now);
            next[0] = target.next.map_or(own[0], find);
            (sampled, coming) = (own, next);
        }
        let Some((tree, first_node)) = objective.tree() else {
            return Chosen { rows: sampled, coming, signs };
        };
        let find = |node: u32| kernels.row(output, first_node + node as usize);
        rows.clear();
        rows.extend_from_slice(sampled);
        let path = tree.path(target.now as usize).map(|(node, sign)| {
            rows.push(find(node));
            sign
        });
        set_signs(signs, sampled_signs(sampled.len()).chain(path));
        let len = rows.len();
        rows.extend_from_slice(coming);
        if let Some(word) = target.next {
            rows.extend(tree.path(word as usize).take(COLD_NODES).map(|(node, _)| find(node)));
        }
        let (rows, coming) = rows.split_at(len);
        Chosen { rows, coming, signs }
    }

    /// Teaches the mean of `context` to predict one word. Not for the softmax.
    #[inline(always)]
    pub fn predict_from_mean(
        &mut self,
        kernels: &mut Kernels<'a, A>,
        context: &[Row<A::Number>],
        sides: Option<&Sides<A::Number>>,
        target: Target,
        rate: f32,
        random: &mut Random,
    ) {
        let Chosen { rows, coming, signs } = self.choose(kernels, target, random);
        kernels.mean_step(context, sides, rows, coming, signs, rate);
        self.predictions += 1;
    }

    /// Teaches each of `inputs` to predict the word.
    #[inline(always)]
    pub fn predict(
        &mut self,
        kernels: &mut Kernels<'a, A>,
        inputs: &[Row<A::Number>],
        target: Target,
        rate: f32,
        random: &mut Random,
    ) {
        self.predictions += inputs.len() as u64;
        if self.is_softmax() {
            let mut steps = |_, scores: &mut [f32]| softmax_steps(scores, &[target.now], rate);
            self.loss += f64::from(kernels.dense_step(
                [inputs; 2],
                &self.rows,
                &mut self.scores,
                &mut steps,
            ));
            return;
        }
        let Chosen { rows, coming, signs } = self.choose(kernels, target, random);
        let mut coming = coming.chunks(MAX_OUTPUTS);
        for (outputs, signs) in rows.chunks(MAX_OUTPUTS).zip(signs) {
            let mut coming = coming.next();
            for (start, len) in even_runs(inputs.len(), MAX_INPUTS) {
                let coming = coming.take().unwrap_or_default();
                kernels.tile_step(&inputs[start..start + len], outputs, coming, signs, rate);
            }
        }
    }
}

/// For a target and its negatives, which are so many `rows` together.
fn sampled_signs(rows: usize) -> impl Iterator<Item = f32> {
    (0..rows).map(|row| if row == 0 { 1.0 } else { -1.0 })
}

#[inline(always)]
fn set_signs(lines: &mut Vec<Line>, signs: impl Iterator<Item = f32>) {
    lines.clear();
    for (row, sign) in signs.enumerate() {
        if row % MAX_OUTPUTS == 0 {
            lines.push(Line::default());
        }
        lines[row / MAX_OUTPUTS][row % MAX_OUTPUTS] = sign;
    }
}
