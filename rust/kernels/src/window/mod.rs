//! One thread's pass over a chunk of text, for every model that predicts a word from its
//! surroundings: skip-gram, CBOW, both over subwords, and paragraph vectors.
//!
//! Skip-gram's pairs are symmetric, so it too may predict the centre from its context. All pairs of
//! a window then have the same outputs. Neighbouring windows have nearly the same inputs, so a
//! *block* of them shares its negatives too, and takes one step.

mod inputs;
#[cfg(test)]
mod tests;

pub use inputs::Parts;

use crate::arithmetic::{Arithmetic, Job, Number};
use crate::hogwild::{Kernels, MAX_OUTPUTS, Mean, Row, Shared, Units};
use crate::objective::{Goals, MAX_TARGETS, Objective, Outputs, Targets};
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
    /// Those of two neighbouring windows, under negative sampling. A mean still steps alone.
    Block,
}

/// What a pass computes.
pub struct Windows {
    pub objective: Objective,
    /// For a model whose words are composed.
    pub parts: Option<Parts>,
    /// Whether the mean of a context predicts, and not each of its words.
    pub takes_mean: bool,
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
    /// A row for each document, in the input's unit, which is one more word of each context.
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
        let kernels = Kernels::new(
            arithmetic,
            layers.units,
            [layers.input, layers.output, scratch],
            random.bits() as u16,
        );
        let ring = scratch.part(FIRST_OF_RING..scratch.rows());
        let means = scratch.part(FIRST_MEAN..FIRST_OF_RING);
        let mut worker = Worker {
            inputs: Inputs::new(&kernels, layers.input, windows.parts.as_ref(), ring, words),
            outputs: Outputs::new(&windows.objective, &kernels, layers.output, &mut random),
            mean: kernels.mean(&means, 0),
            context: Vec::new(),
            aims: Vec::new(),
            kernels,
            random,
            rate,
        };
        let block_len = if windows.grouping == Grouping::Block && !windows.takes_mean {
            MAX_TARGETS
        } else {
            1
        };
        for (index, line) in chunk.lines.iter().enumerate() {
            let document =
                layers.documents.map(|all| worker.kernels.row(&all, chunk.documents[index]));
            for first in line.centres.clone().step_by(block_len) {
                if is_stopped.load(Relaxed) {
                    return None;
                }
                let centres = first..line.centres.end.min(first + block_len);
                let Worker { kernels, inputs, random, .. } = &mut worker;
                if windows.window > 0 {
                    inputs.hold(kernels, around(&centres, windows.reach, &line.context), block_len);
                }

                let shrink = if windows.shrink_window { random.below(windows.window) } else { 0 };
                let reach = windows.reach.min(windows.window - shrink);
                let next = &words[centres.end..words.len().min(centres.end + block_len)];
                let goals = Goals { now: &words[centres.clone()], next };
                let block = Block { centres, goals, reach, line, document };
                if block.centres.len() == 1 {
                    worker.step_of_window(block, windows)
                } else {
                    worker.step_of_block(block)
                }
            }
        }
        worker.inputs.hold(&mut worker.kernels, words.len()..words.len(), 0);
        Some(Totals {
            loss: worker.outputs.loss(&mut worker.kernels),
            predictions: worker.outputs.predictions,
        })
    }
}

/// The positions of `line` that are within `reach` of `centres`.
#[inline(always)]
fn around(centres: &Range<usize>, reach: usize, line: &Range<usize>) -> Range<usize> {
    centres.start.saturating_sub(reach).max(line.start)..(centres.end + reach).min(line.end)
}

/// Neighbouring centres that take one step.
struct Block<'a, 'b, N> {
    centres: Range<usize>,
    goals: Goals<'b>,
    /// The words on each side of a centre.
    reach: usize,
    line: &'b Line,
    document: Option<Row<'a, N>>,
}

struct Worker<'a, A: Arithmetic> {
    kernels: Kernels<'a, A>,
    inputs: Inputs<'a, A>,
    outputs: Outputs<'a, A>,
    mean: Mean<'a, A::Number>,
    context: Vec<Row<'a, A::Number>>,
    aims: Vec<Targets>,
    random: Random,
    rate: f32,
}

impl<'a, A: Arithmetic> Worker<'a, A> {
    /// Each word predicts those of two centres whose windows it is in, and a document predicts both.
    #[inline(always)]
    fn step_of_block(&mut self, block: Block<'a, '_, A::Number>) {
        const FIRST: Targets = 1;
        const SECOND: Targets = 2;
        let Block { centres, goals, reach, line, document } = block;
        let Self { kernels, inputs, outputs, aims, random, context, .. } = self;
        let span = if reach == 0 { 0..0 } else { around(&centres, reach, &line.context) };
        aims.clear();
        aims.resize(span.len() + usize::from(document.is_some()), FIRST | SECOND);
        if reach > 0 {
            aims[centres.start - span.start] = SECOND;
            aims[centres.start - span.start + 1] = FIRST;
            if span.start + reach == centres.start {
                aims[0] = FIRST;
            }
            if centres.end + reach == span.end {
                aims[span.len() - 1] = SECOND;
            }
        }
        let mut rows = &*inputs.rows(span);
        if let Some(document) = document {
            context.clear();
            context.extend(rows.iter().chain([&document]));
            rows = context;
        }
        outputs.predict(kernels, (rows, aims), goals, self.rate, random);
    }

    /// The context of one centre predicts it.
    #[inline(always)]
    fn step_of_window(&mut self, block: Block<'a, '_, A::Number>, windows: &Windows) {
        let Block { centres, goals, reach, line, document } = block;
        let Self { kernels, inputs, outputs, aims, mean, random, rate, .. } = self;
        let span = around(&centres, reach, &line.context);
        let centre = centres.start - span.start;
        let rows = inputs.rows(span);
        // The first word takes the centre's place, and the document the first's, so that the
        // context is one list without a copy.
        let (first_row, centre_row) = (rows[0], rows[centre]);
        rows[centre] = first_row;
        rows[0] = document.unwrap_or(first_row);
        let context = &rows[usize::from(document.is_none())..];
        let together = if windows.grouping == Grouping::Pair { 1 } else { context.len() };
        if windows.takes_mean && !outputs.is_softmax() {
            outputs.predict_from_mean(kernels, context, goals, *rate, random);
        } else if windows.takes_mean {
            let shares = vec![1.0 / context.len() as f32; context.len()];
            kernels.gather(context, &shares, *mean);
            outputs.predict(kernels, (&[mean.row], &[1]), goals, *rate, random);
            kernels.scatter(context, *mean);
        } else if together == 1 && !outputs.is_softmax() {
            context
                .chunks(1)
                .for_each(|row| outputs.predict_from_mean(kernels, row, goals, *rate, random));
        } else {
            aims.clear();
            aims.resize(together, 1);
            context
                .chunks(together)
                .for_each(|rows| outputs.predict(kernels, (rows, aims), goals, *rate, random));
        }
        (rows[0], rows[centre]) = (first_row, centre_row);
    }
}
