//! The training that every model of windows shares: chunks, threads, rates and precision.
//!
//! A model trains in 16-bit fixed point where it can. Its values are looked at now and then, and
//! its range is doubled once they pass half of it. If a look finds them at the limit all the same,
//! the run so far is repeated in floats.

use super::crowding::is_crowded;
use super::precision::{self, Extents};
use crate::base::control::Watch;
use crate::base::error::{Error, Result};
use crate::base::math::matrix::Matrix;
use crate::base::math::tensor::{Precision, Tensor};
use crate::corpus::chunks::Chunks;
use crate::train::objective::{Goal, NegativeSharing};
use crate::train::run::{Plan, Tally, Tensors};
use crate::train::{Job, decayed, sampled_plan, steps::share_steps};
use std::ops::Range;
use wordvec_kernels::arithmetic::Number;
use wordvec_kernels::hogwild::{Shared, Units};
use wordvec_kernels::objective::Objective;
use wordvec_kernels::random::Random;
use wordvec_kernels::simd::Cpu;
use wordvec_kernels::window::{
    Chunk, Grouping, Layers, Parts, Pass, Totals, Windows, train_fixed, train_floats,
};

/// Below these rates, steps would drown in rounding. Above them, values outrun any range.
const FIXED_RATES: Range<f32> = 0.002..1.0;
/// In a mean of a wider window, each word's part would be too coarse in fixed point.
const FIXED_REACH: usize = 64;
/// A look at the values takes about a fiftieth of the time of one step for so many rows.
const ROWS_FOR_EACH_STEP: usize = 1024;

/// What a learner is to do, with nothing left to choose.
pub struct Lesson {
    pub goal: Goal,
    pub parts: Option<Parts>,
    pub takes_mean: bool,
    pub side_dim: usize,
    /// 0 if documents predict alone.
    pub window: usize,
    pub shrink_window: bool,
    pub dim: usize,
    pub epochs: usize,
    pub lr: f32,
    pub final_lr: f32,
    pub seed: u64,
    /// The factor on the steps of each word's input row, and of each output row.
    pub paces: [Vec<f32>; 2],
}

/// Makes a model's tensors as they are before training: any documents, the input and the output.
/// It is given the precision of the inputs and that of the output. A model that goes on from given
/// vectors may ignore them and make floats.
pub type Start<'a> = &'a (dyn Fn([Precision; 2]) -> Result<Tensors> + Sync);

pub struct Learner {
    pub windows: Windows,
    /// How noise words are shared in the end.
    pub sharing: NegativeSharing,
    chunks: Chunks,
    dim: usize,
    epochs: usize,
    lr: f32,
    final_lr: f32,
    seed: u64,
    paces: [Vec<f32>; 2],
    threads: usize,
}

impl Learner {
    pub fn new(lesson: Lesson, chunks: Chunks, job: &Job) -> Result<Self> {
        let Lesson { mut goal, parts, takes_mean, window, shrink_window, dim, .. } = lesson;
        let Lesson { side_dim, epochs, lr, final_lr, seed, paces, .. } = lesson;
        let is_crowded = is_crowded(&chunks, goal);
        let usual = if is_crowded { NegativeSharing::Pair } else { NegativeSharing::Pool };
        let sharing = *goal.sharing.get_or_insert(usual);
        let is_by_pair =
            if goal.loss.has_noise() { sharing == NegativeSharing::Pair } else { is_crowded };
        let grouping = if is_by_pair { Grouping::Pair } else { Grouping::Window };
        let corpus = job.corpus()?;
        // Finding the longest line takes a pass over the text, which only a wide window is worth.
        let longest_line = (window > 50).then(|| corpus.line_lengths().max().unwrap_or(0));
        let windows = Windows {
            objective: goal.objective(&job.vocabulary.counts),
            reach: longest_line.map_or(window, |line| line.min(window)),
            parts,
            takes_mean,
            side_dim,
            window,
            shrink_window,
            grouping,
        };
        let threads = job.threads;
        Ok(Self { windows, sharing, chunks, dim, epochs, lr, final_lr, seed, paces, threads })
    }

    pub fn plan(&self) -> Plan {
        let untrained_loss = self.windows.objective.untrained_loss(self.chunks.counts().len());
        sampled_plan(&self.chunks, self.epochs, self.threads, untrained_loss)
    }

    /// The bits after the point that the inputs and the output start with; 12 hold ±8. A row of a
    /// mean gets the mean's whole change, and so grows faster. Each pair leaves room for the
    /// fastest growth between two looks that was seen on prose at the default rate.
    fn first_bits(&self) -> [i32; 2] {
        let Windows { parts, takes_mean, .. } = &self.windows;
        match (parts.is_some(), takes_mean) {
            (false, false) => [12, 12],
            (false, true) => [11, 12],
            (true, false) => [10, 12],
            (true, true) => [8, 10],
        }
    }

    /// The smallest typical number of the inputs that a mean does not round to zero in fixed point.
    fn least_spread(&self) -> f32 {
        let Windows { parts, takes_mean, reach, .. } = &self.windows;
        let parts = parts.as_ref().map_or(1, |parts| parts.rows.len() / parts.words());
        let words = if *takes_mean { 1 + (*reach).min(FIXED_REACH) } else { 1 };
        // Each term of a mean is rounded to the nearest, so it must be over half a unit. A mean of
        // means is smaller by the root of its terms. A lone row needs two units to have a direction.
        let shrinkage = (parts as f32).max((parts as f32).sqrt() * words as f32);
        0.5 * shrinkage.max(4.0) * Precision::Fixed(self.first_bits()[0]).unit()
    }

    /// Input rows start uniform within this: word2vec's bound, or three times the least spread if
    /// that is more. It holds in floats too, so that the precision does not change the model.
    /// Beside given vectors, larger random rows would drown what little text teaches a new word.
    pub fn start_bound(&self, has_init: bool) -> f32 {
        let least = if has_init { 0.0 } else { 3.0 * self.least_spread() };
        (1.0 / self.dim as f32).max(least)
    }

    /// The tensors before training, in fixed point if that suits them.
    pub fn start(&self, start: Start) -> Result<Tensors> {
        let is_exact_softmax = matches!(self.windows.objective, Objective::Softmax);
        let is_wide_mean = self.windows.takes_mean && self.windows.reach > FIXED_REACH;
        if is_exact_softmax || is_wide_mean || !FIXED_RATES.contains(&self.lr.max(self.final_lr)) {
            return start([Precision::Floats; 2]);
        }
        let mut tensors = start(self.first_bits().map(Precision::Fixed))?;
        if precision::bits(&tensors).is_some() {
            return Ok(tensors);
        }
        // Rows that round to zero would learn nothing, or only in a few of their coordinates.
        let [.., (_, input), _output] = &tensors[..] else { unreachable!("a model has both") };
        let is_visible = input.least_spread() > self.least_spread();
        let bits =
            Extents::of(&tensors, self.windows.parts.as_ref()).fitting_bits(self.first_bits());
        if let Some(bits) = bits.filter(|_| is_visible) {
            for (tensor, bits) in precision::with_bits(&mut tensors, bits) {
                *tensor = tensor.to(Precision::Fixed(bits))?;
            }
        }
        Ok(tensors)
    }

    /// Gives trained tensors the bits that fixed point dropped from given vectors.
    pub fn restore(tensors: Tensors, start: Start) -> Result<Tensors> {
        if precision::bits(&tensors).is_none() {
            return Ok(tensors);
        }
        let pairs = tensors.into_iter().zip(start([Precision::Floats; 2])?);
        let restore = |((name, own), (_, start)): ((_, Tensor), (_, Tensor))| {
            (name, Tensor::Floats(own.added_to(start.into_floats())))
        };
        Ok(pairs.map(restore).collect())
    }

    /// The step of the run before which the values are next looked at, once `done` are done.
    /// Values grow fastest at first. The looks do not depend on rounds or checkpoints.
    fn next_look(&self, done: usize, tensors: &Tensors) -> usize {
        let rows: usize = tensors.iter().map(|(_, tensor)| tensor.rows()).sum();
        let interval = self.plan().round.max(rows / ROWS_FOR_EACH_STEP).next_power_of_two();
        let doubled = (done + 1).next_power_of_two().max(interval / 64);
        let regular = (done + 1).next_multiple_of(interval);
        doubled.min(regular).min((done + 1).next_multiple_of(self.chunks.len()))
    }

    pub fn train(
        &self,
        tensors: &mut Tensors,
        start: Start,
        epoch: usize,
        mut steps: Range<usize>,
        watch: &Watch,
    ) -> Result<Tally> {
        let earlier = epoch * self.chunks.len();
        let mut total = Tally::default();
        while let Some(bits) = precision::bits(tensors).filter(|_| !steps.is_empty()) {
            let look = self.next_look(earlier + steps.start, tensors) - earlier;
            let end = look.min(steps.end);
            let tally = self.train_steps(tensors, epoch, steps.start..end, true, watch)?;
            if end == look {
                let extents = Extents::of(tensors, self.windows.parts.as_ref());
                let fitting =
                    extents.fitting_bits(bits).filter(|_| !extents.may_have_overflowed(bits));
                let Some(bits) = fitting else {
                    self.repeat_in_floats(tensors, start, epoch, steps.start, watch)?;
                    total += self.train_steps(tensors, epoch, steps.start..end, false, watch)?;
                    steps.start = end;
                    break;
                };
                precision::with_bits(tensors, bits).for_each(|(tensor, bits)| tensor.coarsen(bits));
            }
            total += tally;
            steps.start = end;
        }
        if !steps.is_empty() {
            total += self.train_steps(tensors, epoch, steps, true, watch)?;
        }
        Ok(total)
    }

    /// Starts again, and trains up to that step of that epoch.
    fn repeat_in_floats(
        &self,
        tensors: &mut Tensors,
        start: Start,
        epoch: usize,
        step: usize,
        watch: &Watch,
    ) -> Result<()> {
        tensors.clear();
        *tensors = start([Precision::Floats; 2])?;
        for earlier in 0..epoch {
            self.train_steps(tensors, earlier, 0..self.chunks.len(), false, watch)?;
        }
        self.train_steps(tensors, epoch, 0..step, false, watch).map(drop)
    }

    /// Only steps that are `new` count as progress.
    fn train_steps(
        &self,
        tensors: &mut Tensors,
        epoch: usize,
        steps: Range<usize>,
        is_new: bool,
        watch: &Watch,
    ) -> Result<Tally> {
        let [input, output] = [0, tensors.len() - 1].map(|at| tensors[at].1.precision().unit());
        let units = Units { input, output };
        let (mut floats, mut codes) = (Vec::new(), Vec::new());
        for (_, tensor) in tensors {
            match tensor {
                Tensor::Floats(matrix) => floats.push(matrix.shared()),
                Tensor::Fixed { codes: matrix, .. } => codes.push(matrix.shared()),
            }
        }
        let progress = is_new.then_some(watch);
        if codes.is_empty() {
            self.pass(self.layers(&floats, units), train_floats, epoch, steps, watch, progress)
        } else {
            self.pass(self.layers(&codes, units), train_fixed, epoch, steps, watch, progress)
        }
    }

    fn layers<'a, N: Number>(&'a self, matrices: &[Shared<'a, N>], units: Units) -> Layers<'a, N> {
        let [ref documents @ .., input, output] = *matrices else {
            unreachable!("a model has both")
        };
        Layers {
            input: input.paced(&self.paces[0]),
            output: output.paced(&self.paces[1]),
            documents: documents.first().copied(),
            units,
        }
    }

    fn pass<N: Number>(
        &self,
        layers: Layers<N>,
        train: fn(Cpu, Pass<N>) -> Option<Totals>,
        epoch: usize,
        steps: Range<usize>,
        watch: &Watch,
        progress: Option<&Watch>,
    ) -> Result<Tally> {
        let random = &Random::new(self.seed, "train").branch(epoch as u64);
        share_steps(steps, self.threads, progress, || {
            let mut chunk = Chunk::default();
            let mut scratch = Matrix::<N>::zeros(self.windows.scratch_rows(), self.dim)?;
            Ok(move |step| {
                self.chunks.read(epoch, step, &mut chunk);
                let fall = self.lr - self.final_lr;
                let pass = Pass {
                    windows: &self.windows,
                    layers,
                    scratch: scratch.shared(),
                    chunk: &chunk,
                    rate: self.final_lr + decayed(fall, epoch, chunk.elapsed, self.epochs),
                    random: random.branch(step as u64),
                    is_stopped: watch.is_stopped(),
                };
                let Totals { loss, predictions } =
                    train(Cpu::current(), pass).ok_or(Error::Interrupted)?;
                Ok(Tally { loss, examples: predictions, tokens: chunk.tokens })
            })
        })
    }
}
