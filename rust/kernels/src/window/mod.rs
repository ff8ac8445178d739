//! One thread's pass over a chunk of text, for every model that predicts a word from its
//! surroundings: skip-gram, CBOW, both over subwords, and paragraph vectors.
//!
//! Skip-gram's pairs are symmetric, so it too may predict the centre from its context. All pairs of
//! a window then have the same outputs, and take one step. If two windows shared their negatives
//! too, training would be 1.3 times as fast, but lose up to four points of analogies.

mod inputs;
#[cfg(test)]
mod tests;

pub use inputs::Parts;

use crate::arithmetic::{Arithmetic, Job, Number};
use crate::hogwild::{Kernels, MAX_OUTPUTS, Mean, Row, Shared, Sides, Units, side_masks};
use crate::objective::{Objective, Outputs, Target};
use crate::{random::Random, simd::Cpu};
use inputs::Inputs;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The scratch rows of the kernels, and then the two of a context's mean.
const FIRST_MEAN: usize = MAX_OUTPUTS;
const FIRST_OF_RING: usize = FIRST_MEAN + 2;

/// Part of a line, as ranges of [`Chunk::rows`].
pub struct Line {
    /// The tokens that may serve as context.
    pub context: Range<usize>,
    /// The tokens that this chunk trains as centres; within `context`.
    pub centres: Range<usize>,
}

/// The text of one unit of work.
#[derive(Default)]
pub struct Chunk {
    /// The model's rows for the tokens that survived.
    pub rows: Vec<u32>,
    pub lines: Vec<Line>,
    /// The document of each line, if the model has documents.
    pub documents: Vec<usize>,
    /// The tokens read, before any was dropped.
    pub tokens: u64,
    /// The share of the epoch that came before, from 0 to 1.
    pub elapsed: f32,
}

/// Which predictions take one step together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Grouping {
    Pair,
    Window,
}

/// What a pass computes.
pub struct Windows {
    pub objective: Objective,
    /// For a model whose words are composed.
    pub parts: Option<Parts>,
    /// Whether the mean of a context predicts, and not each of its words.
    pub takes_mean: bool,
    /// How many numbers of a mean stand for the word before the centre, and as many for the word
    /// after it. The exact softmax has none.
    pub side_dim: usize,
    /// The most words on each side of a centre. With 0, a document predicts alone.
    pub window: usize,
    /// The window, or less if no line is as long.
    pub reach: usize,
    pub shrink_window: bool,
    pub grouping: Grouping,
}

/// The matrices of a pass.
#[derive(Clone, Copy)]
pub struct Layers<'a, N> {
    pub input: Shared<'a, N>,
    pub output: Shared<'a, N>,
    /// A row for each document, in the input's unit, which is one more word of each context. A
    /// model with [`Parts`] has none.
    pub documents: Option<Shared<'a, N>>,
    pub units: Units,
}

/// One chunk's work.
pub struct Pass<'a, N> {
    pub windows: &'a Windows,
    pub layers: Layers<'a, N>,
    /// This thread's own [`Windows::scratch_rows`].
    pub scratch: Shared<'a, N>,
    pub chunk: &'a Chunk,
    pub rate: f32,
    pub random: Random,
    /// Asked before each step.
    pub is_stopped: &'a AtomicBool,
}

/// What a pass added up to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Totals {
    pub loss: f64,
    pub predictions: u64,
}

impl Windows {
    pub fn scratch_rows(&self) -> usize {
        FIRST_OF_RING + self.parts.as_ref().map_or(0, |_| inputs::ring_rows(self.reach))
    }
}

/// Trains on 16-bit rows, and gives `None` if it was stopped.
///
/// This and [`train_floats`] are not generic, so that their code is compiled in this crate.
pub fn train_fixed(cpu: Cpu, pass: Pass<i16>) -> Option<Totals> {
    i16::dispatch(cpu, pass)
}

/// Trains on `f32` rows, and gives `None` if it was stopped.
pub fn train_floats(cpu: Cpu, pass: Pass<f32>) -> Option<Totals> {
    f32::dispatch(cpu, pass)
}

impl<N: Number> Job<N> for Pass<'_, N> {
    type Output = Option<Totals>;

    fn run<A: Arithmetic<Number = N>>(self, arithmetic: A) -> Option<Totals> {
        let Self { windows, layers, scratch, chunk, rate, mut random, is_stopped } = self;
        let words = &chunk.rows;
        let mut masks = side_masks(scratch.dim(), windows.side_dim);
        let masks = Shared::new(&mut masks, scratch.dim());
        let lift = if windows.parts.is_some() { N::LIFT } else { 0 };
        let kernels = Kernels::new(
            arithmetic,
            Units { input: layers.units.input / (1 << lift) as f32, ..layers.units },
            [layers.input, layers.output, scratch],
            random.bits() as u16,
        );
        let ring = scratch.part(FIRST_OF_RING..scratch.rows());
        let means = scratch.part(FIRST_MEAN..FIRST_OF_RING);
        let mut worker = Worker {
            inputs: Inputs::new(&kernels, layers.input, windows.parts.as_ref(), ring, words),
            outputs: Outputs::new(&windows.objective, &kernels, layers.output, &mut random),
            mean: kernels.mean(&means, 0),
            sides: (windows.side_dim > 0).then(|| kernels.sides(&masks, windows.side_dim)),
            kernels,
            random,
            rate,
        };
        for (index, line) in chunk.lines.iter().enumerate() {
            let document =
                layers.documents.map(|all| worker.kernels.row(&all, chunk.documents[index]));
            for centre in line.centres.clone() {
                if is_stopped.load(Relaxed) {
                    return None;
                }
                let Worker { kernels, inputs, random, .. } = &mut worker;
                if windows.window > 0 {
                    inputs.hold(kernels, around(centre, windows.reach, &line.context));
                }
                let shrink = if windows.shrink_window { random.below(windows.window) } else { 0 };
                let span =
                    around(centre, windows.reach.min(windows.window - shrink), &line.context);
                let target = Target { now: words[centre], next: words.get(centre + 1).copied() };
                worker.step(Window { span, centre, target, document }, windows)
            }
        }
        worker.inputs.hold(&mut worker.kernels, words.len()..words.len());
        Some(Totals {
            loss: worker.outputs.loss(&mut worker.kernels),
            predictions: worker.outputs.predictions,
        })
    }
}

/// The positions of `line` that are within `reach` of `centre`.
#[inline(always)]
fn around(centre: usize, reach: usize, line: &Range<usize>) -> Range<usize> {
    centre.saturating_sub(reach).max(line.start)..(centre + 1 + reach).min(line.end)
}

/// A centre and its context, as positions in the chunk.
struct Window<'a, N> {
    span: Range<usize>,
    centre: usize,
    target: Target,
    document: Option<Row<'a, N>>,
}

struct Worker<'a, A: Arithmetic> {
    kernels: Kernels<'a, A>,
    inputs: Inputs<'a, A>,
    outputs: Outputs<'a, A>,
    mean: Mean<'a, A::Number>,
    sides: Option<Sides<'a, A::Number>>,
    random: Random,
    rate: f32,
}

impl<'a, A: Arithmetic> Worker<'a, A> {
    /// The context predicts the centre.
    #[inline(always)]
    fn step(&mut self, window: Window<'a, A::Number>, windows: &Windows) {
        let Window { span, centre, target, document } = window;
        let Self { kernels, inputs, outputs, mean, sides, random, rate } = self;
        let centre = centre - span.start;
        let rows = inputs.rows(span);
        if let Some(sides) = sides {
            sides.neighbours = [centre.wrapping_sub(1), centre + 1].map(|at| rows.get(at).copied());
        }
        // The first word takes the centre's place, and the document the first's, so that the
        // context is one list without a copy.
        let (first_row, centre_row) = (rows[0], rows[centre]);
        rows[centre] = first_row;
        rows[0] = document.unwrap_or(first_row);
        let context = &rows[usize::from(document.is_none())..];
        let together = if windows.grouping == Grouping::Pair { 1 } else { context.len() };
        if windows.takes_mean && !outputs.is_softmax() {
            outputs.predict_from_mean(kernels, context, sides.as_ref(), target, *rate, random);
        } else if windows.takes_mean {
            let shares = vec![1.0 / context.len() as f32; context.len()];
            kernels.gather(context, &shares, *mean);
            outputs.predict(kernels, &[mean.row], target, *rate, random);
            kernels.scatter(context, *mean);
        } else if together == 1 && !outputs.is_softmax() {
            context.chunks(1).for_each(|row| {
                outputs.predict_from_mean(kernels, row, None, target, *rate, random)
            });
        } else {
            context
                .chunks(together)
                .for_each(|rows| outputs.predict(kernels, rows, target, *rate, random));
        }
        (rows[0], rows[centre]) = (first_row, centre_row);
    }
}
