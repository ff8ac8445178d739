//! What a prediction is scored against: noise words, a path in a tree, or every word.

mod noise;

pub use noise::Noise;

use crate::arithmetic::Arithmetic;
use crate::hogwild::{Kernels, Line, MAX_INPUTS, MAX_OUTPUTS, Row, Shared, even_runs};
use crate::{dense, huffman::HuffmanTree, random::Random};
use noise::Negatives;
use std::f64::consts::LN_2;

/// The most words that one step predicts.
pub const MAX_TARGETS: usize = 2;
/// The deepest nodes of a path, which are rare enough to be missing from the cache.
const COLD_NODES: usize = 6;

/// Some of a step's targets: a bit for each, by its place.
pub type Targets = u8;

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

/// The words that a step predicts, and those that the next one probably will.
#[derive(Clone, Copy)]
pub struct Goals<'a> {
    pub now: &'a [u32],
    pub next: &'a [u32],
}

/// One worker's use of the objective.
pub struct Outputs<'a, A: Arithmetic> {
    objective: &'a Objective,
    output: Shared<'a, A::Number>,
    negatives: Option<Negatives<'a, Row<'a, A::Number>>>,
    /// Every row under the softmax, and this step's rows under a tree.
    rows: Vec<Row<'a, A::Number>>,
    /// For each number of targets, and each line of rows, the weights for each set of [`Targets`].
    weights: [Vec<[Line; 4]>; MAX_TARGETS],
    /// The signs of the rows of a single target.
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
    weights: &'b [[Line; 4]],
}

impl<'a, A: Arithmetic> Outputs<'a, A> {
    pub fn new(
        objective: &'a Objective,
        kernels: &Kernels<'a, A>,
        output: Shared<'a, A::Number>,
        random: &mut Random,
    ) -> Self {
        let (rows, weights, signs, scores) = Default::default();
        let mut own = Self {
            objective,
            output,
            negatives: None,
            rows,
            weights,
            signs,
            scores,
            loss: 0.0,
            predictions: 0,
        };
        match objective {
            Objective::Negative(noise) | Objective::Both(noise, _) => {
                let find = |word: u32| kernels.row(&output, word as usize);
                own.negatives = Some(Negatives::new(noise, random, find));
                own.weights = [1, 2].map(|targets| sampled_weights(targets, noise.negatives));
                own.signs = own.weights[0].iter().map(|weights| weights[1]).collect();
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

    /// The targets share one set of negatives. A tree takes a single target.
    #[inline(always)]
    fn choose(
        &mut self,
        kernels: &mut Kernels<'a, A>,
        goals: Goals,
        random: &mut Random,
    ) -> Chosen<'a, '_, A::Number> {
        let Self { objective, output, negatives, rows, weights, signs, .. } = self;
        let (mut sampled, mut coming) = (&[][..], &[][..]);
        if let Some(negatives) = negatives {
            let find = |word: u32| kernels.row(output, word as usize);
            let [own, next] = negatives.advance(random, find);
            sampled = with_targets(own, goals.now, find);
            coming = with_targets(next, goals.next, find);
        }
        let Some((tree, first_node)) = objective.tree() else {
            return Chosen { rows: sampled, coming, signs, weights: &weights[goals.now.len() - 1] };
        };
        let find = |node: u32| kernels.row(output, first_node + node as usize);
        rows.clear();
        rows.extend_from_slice(sampled);
        let path = tree.path(goals.now[0] as usize).map(|(node, sign)| {
            rows.push(find(node));
            sign
        });
        set_signs(signs, sampled_signs(0, 1, sampled.len()).chain(path));
        weights[0].clear();
        weights[0].extend(signs.iter().map(|&signs| [signs; 4]));
        let len = rows.len();
        rows.extend_from_slice(coming);
        for &word in goals.next {
            rows.extend(tree.path(word as usize).take(COLD_NODES).map(|(node, _)| find(node)));
        }
        let (rows, coming) = rows.split_at(len);
        Chosen { rows, coming, signs, weights: &weights[0] }
    }

    /// Teaches the mean of `context` to predict one word. Not for the softmax.
    #[inline(always)]
    pub fn predict_from_mean(
        &mut self,
        kernels: &mut Kernels<'a, A>,
        context: &[Row<A::Number>],
        goals: Goals,
        rate: f32,
        random: &mut Random,
    ) {
        let Chosen { rows, coming, signs, .. } = self.choose(kernels, goals, random);
        kernels.mean_step(context, rows, coming, signs, rate);
        self.predictions += 1;
    }

    /// Teaches each of `inputs` to predict those of the words that `aims` gives for it.
    #[inline(always)]
    pub fn predict(
        &mut self,
        kernels: &mut Kernels<'a, A>,
        (inputs, aims): (&[Row<A::Number>], &[Targets]),
        goals: Goals,
        rate: f32,
        random: &mut Random,
    ) {
        self.predictions += aims.iter().map(|&aim| u64::from(aim.div_ceil(2))).sum::<u64>();
        if self.is_softmax() {
            let mut steps = |_, scores: &mut [f32]| softmax_steps(scores, goals.now, rate);
            self.loss += f64::from(kernels.dense_step(
                [inputs; 2],
                &self.rows,
                &mut self.scores,
                &mut steps,
            ));
            return;
        }
        let Chosen { rows, coming, weights, .. } = self.choose(kernels, goals, random);
        let mut coming = coming.chunks(MAX_OUTPUTS);
        for (outputs, weights) in rows.chunks(MAX_OUTPUTS).zip(weights) {
            let mut coming = coming.next();
            for (start, len) in even_runs(inputs.len(), MAX_INPUTS) {
                let (inputs, aims) = (&inputs[start..start + len], &aims[start..start + len]);
                let coming = coming.take().unwrap_or_default();
                kernels.tile_step(inputs, aims, outputs, coming, weights, rate);
            }
        }
    }
}

/// Puts the rows of `words` right before the negatives of `list`, and returns both.
#[inline(always)]
fn with_targets<'a, T>(list: &'a mut [T], words: &[u32], find: impl Fn(u32) -> T) -> &'a [T] {
    let list = &mut list[MAX_TARGETS - words.len()..];
    for (place, &word) in list.iter_mut().zip(words).take(MAX_TARGETS) {
        *place = find(word);
    }
    list
}

/// A negative that both of an input's predictions share counts twice.
fn sampled_weights(targets: usize, negatives: usize) -> Vec<[Line; 4]> {
    let [first, second] = [0, 1].map(|target| {
        let mut lines = Vec::new();
        set_signs(&mut lines, sampled_signs(target, targets, targets + negatives));
        lines
    });
    let both = |(first, second): (Line, Line)| {
        [Line::default(), first, second, std::array::from_fn(|k| first[k] + second[k])]
    };
    first.into_iter().zip(second).map(both).collect()
}

/// For one of `targets` that are followed by negatives, up to `rows` in all.
fn sampled_signs(target: usize, targets: usize, rows: usize) -> impl Iterator<Item = f32> {
    (0..rows).map(move |row| if row < targets { f32::from(row == target) } else { -1.0 })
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
