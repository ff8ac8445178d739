//! Lock-free updates of shared rows (Hogwild; Niu et al. 2011). Every data race of wordvec is in
//! this module.
//!
//! Workers read and write the same rows with plain vector loads and stores. In Rust's memory model
//! that is undefined behaviour; relaxed atomics would be sound, but do not vectorise. It is confined
//! so that the worst outcome on real hardware is a lost or stale update: no reference into a shared
//! row ever exists, and no value read from one decides an index or a length.
//!
//! All threads share every row. A busy row moves so fast that a private copy of it is stale at
//! once, and merging such copies loses more quality the more threads there are.
#![allow(unsafe_code)]

mod logistic;
mod means;
mod products;
mod rows;
mod sides;
mod single;
#[cfg(test)]
pub(crate) mod tests;
mod tile;

pub use logistic::{Line, MAX_INPUTS, MAX_OUTPUTS};
pub use means::Mean;
pub use rows::{Row, Shared};
pub use sides::{SIDE_WEIGHT, Sides, side_masks};

use crate::arithmetic::{Arithmetic, Dither, LINE_BYTES, Number};
use crate::simd::prefetch_to_write;
use logistic::Losses;

/// What one whole number stands for, in the input rows and in the output rows. Both are 1 for `f32`.
#[derive(Clone, Copy, Debug)]
pub struct Units {
    pub input: f32,
    pub output: f32,
}

impl Units {
    pub const ONE: Self = Self { input: 1.0, output: 1.0 };
}

/// One worker's operations on shared rows of one length.
///
/// They run over whole vectors into the padding, which starts as zeros and stays so. A
/// [`Row`] does not know its length, so each must come from [`row`](Self::row) of the kernels that
/// are given it. That rule is one reason why this crate is for wordvec alone.
pub struct Kernels<'a, A: Arithmetic> {
    arithmetic: A,
    dim: usize,
    /// The vectors that cover a row.
    vectors: usize,
    /// What turns a dot product into a score.
    score_unit: f32,
    /// What turns a step times an output into the input's change, and the other way round.
    to_input: f32,
    to_output: f32,
    /// The matrices whose paces apply.
    input: Shared<'a, A::Number>,
    output: Shared<'a, A::Number>,
    /// Where a tile keeps its output rows as they were before its step.
    old_outputs: [Row<'a, A::Number>; MAX_OUTPUTS],
    /// A tile's steps, for its inputs' changes and for its outputs'.
    weights: [products::Weights; 2],
    /// The input rows that are needed next, and that the cache may lack.
    ahead: Vec<Row<'a, A::Number>>,
    /// The number from which the next tile's dither is made.
    dither: u16,
    losses: Losses,
}

impl<'a, A: Arithmetic> Kernels<'a, A> {
    /// The first [`MAX_OUTPUTS`] rows of `scratch` are these kernels' alone.
    pub fn new(
        arithmetic: A,
        units: Units,
        [input, output, scratch]: [Shared<'a, A::Number>; 3],
        dither: u16,
    ) -> Self {
        Self {
            arithmetic,
            dim: scratch.dim(),
            vectors: scratch.dim().div_ceil(A::LANES),
            score_unit: units.input * units.output,
            to_input: units.output / units.input,
            to_output: units.input / units.output,
            input,
            output,
            old_outputs: std::array::from_fn(|row| scratch.row(row)),
            weights: Default::default(),
            ahead: Vec::new(),
            dither,
            losses: Losses::ZERO,
        }
    }

    #[inline(always)]
    pub fn row(&self, matrix: &Shared<'a, A::Number>, index: usize) -> Row<'a, A::Number> {
        assert!(matrix.dim() == self.dim);
        matrix.row(index)
    }

    /// Says that input rows will soon be written. They are fetched during the next step.
    #[inline(always)]
    pub fn expect(&mut self, rows: &[Row<'a, A::Number>]) {
        if let [row] = *rows { self.ahead.push(row) } else { self.ahead.extend_from_slice(rows) }
    }

    /// The logistic loss of the steps since this was last asked. Its sums are `f32`, so ask after
    /// each chunk.
    pub fn take_loss(&mut self) -> f64 {
        std::mem::replace(&mut self.losses, Losses::ZERO).total()
    }

    /// Goes through all 16-bit numbers, in a scrambled order. A change may be rounded twice, and
    /// would be biased if one number gave the other away.
    #[inline(always)]
    fn next_dither(&mut self) -> u16 {
        self.dither = self.dither.wrapping_add(DITHER_FACTORS[0]);
        let mixed = (self.dither ^ self.dither >> 8).wrapping_mul(DITHER_FACTORS[1]);
        mixed ^ mixed >> 7
    }
}

/// Each is odd, so that a uniform number times it is exactly uniform too. A busy row would add up
/// the slightest bias over its millions of changes.
const DITHER_FACTORS: Dither = [
    0x9e37, 0x79b9, 0x7f4b, 0x7c15, 0xf39d, 0xc061, 0x5ced, 0xc835, 0x1083, 0x276b, 0xf3a3, 0x7251,
    0xf86d, 0x6a11, 0xd0c1, 0x8e95,
];

#[inline(always)]
fn dither_of(number: u16) -> Dither {
    let mut dither = DITHER_FACTORS;
    dither.iter_mut().for_each(|factor| *factor = factor.wrapping_mul(number));
    dither
}

/// Marks a branch as seldom taken.
#[cold]
fn rarely() {}

/// In how many equal parts steps of this total size are taken so that no sum wraps, and the share
/// of each part.
#[inline(always)]
fn parts_of<N: Number>(size: f32) -> (usize, f32) {
    if size > N::MOST_STEPS {
        rarely();
        let parts = (size / N::MOST_STEPS) as usize + 1;
        return (parts, 1.0 / parts as f32);
    }
    (1, 1.0)
}

/// Asks for the cache lines of `W` vectors of a row, from vector `first`, in order to write them.
/// That saves a second trip to the core that last wrote them.
#[inline(always)]
fn fetch<A: Arithmetic, const W: usize>(row: Row<A::Number>, first: usize) {
    let lines = (W * size_of::<A::Vector>()).div_ceil(LINE_BYTES);
    prefetch_to_write(row.address(first * A::LANES), lines);
}

/// Expands `$body` with the constant `$name` equal to `$value`, which is one of the listed numbers.
macro_rules! with_constant {
    ($value:expr, [$($n:literal)*], |$name:ident| $body:expr) => {
        match $value {
            $($n => { const $name: usize = $n; $body })*
            _ => unreachable!("no kernel has this size"),
        }
    };
}
use with_constant;

/// Runs `$body` over a row in runs that fit the registers: `$width` vectors, from vector `$first`.
macro_rules! in_runs {
    ($vectors:expr, |$first:ident, $width:ident| $body:expr) => {
        for ($first, width) in $crate::hogwild::even_runs($vectors, 10) {
            $crate::hogwild::with_constant!(width, [1 2 3 4 5 6 7 8 9 10], |$width| $body)
        }
    };
}
use in_runs;

/// The fewest runs of at most `most` that cover `0..len`, as starts and nearly equal lengths.
#[inline(always)]
pub(crate) fn even_runs(len: usize, most: usize) -> impl Iterator<Item = (usize, usize)> {
    let mut first = 0;
    std::iter::from_fn(move || {
        let left = len - first;
        let run = if left <= most {
            left
        } else if left < 2 * most {
            left.div_ceil(2)
        } else {
            most
        };
        first += run;
        (run > 0).then_some((first - run, run))
    })
}
