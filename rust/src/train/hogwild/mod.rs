//! Lock-free updates of shared rows (Hogwild; Niu et al. 2011). Every data race of the crate is in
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
mod products;
mod tile;

pub use tile::MAX_OUTPUTS;

use crate::control::Watch;
use crate::error::{Error, Result};
use crate::math::matrix::Matrix;
use crate::math::simd::{Cpu, Lanes, MAX_LANES, prefetch, with_simd};
use crate::run::Tally;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{marker::PhantomData, ops::Range};

/// Hands out `steps` to `threads` of the pool's threads, each of which builds its own worker.
pub fn share_steps<W: FnMut(usize) -> Result<Tally>>(
    steps: Range<usize>,
    threads: usize,
    watch: &Watch,
    new_worker: impl Fn() -> Result<W> + Sync,
) -> Result<Tally> {
    let next = AtomicUsize::new(steps.start);
    let work = || {
        let mut worker = new_worker()?;
        let mut total = Tally::default();
        while let step = next.fetch_add(1, Relaxed)
            && step < steps.end
        {
            let tally = worker(step)?;
            watch.advance(tally.tokens);
            total += tally;
        }
        Ok(total)
    };
    // A worker that fails uses up the steps, which stops the rest.
    let stop = |_: &Error| next.store(steps.end, Relaxed);
    let tallies = rayon::broadcast(|own| (own.index() < threads).then(|| work().inspect_err(stop)));
    tallies.into_iter().flatten().sum()
}

/// A matrix that many workers change at once, borrowed exclusively for as long as they do.
#[derive(Clone, Copy)]
pub struct Shared<'a> {
    first: *mut f32,
    rows: usize,
    dim: usize,
    stride: usize,
    /// The factor on each row's steps. Rows past its end take whole steps.
    paces: &'a [f32],
}

// SAFETY: racing on the rows is the point; see the module's documentation.
unsafe impl Send for Shared<'_> {}
// SAFETY: as above.
unsafe impl Sync for Shared<'_> {}

impl<'a> Shared<'a> {
    pub fn new(matrix: &'a mut Matrix) -> Self {
        let rows = matrix.rows();
        let dim = matrix.dim();
        let stride = matrix.stride();
        let first = matrix.padded_mut().as_mut_ptr();
        Self { first, rows, dim, stride, paces: &[] }
    }

    /// Slows each row's steps by its factor, from 0 (frozen) to 1.
    pub fn paced(self, paces: &'a [f32]) -> Self {
        Self { paces, ..self }
    }

    #[inline(always)]
    pub fn pace(&self, row: usize) -> f32 {
        self.paces.get(row).copied().unwrap_or(1.0)
    }

    pub fn rows(self) -> usize {
        self.rows
    }

    #[inline(always)]
    fn start(&self, row: usize) -> *mut f32 {
        assert!(row < self.rows);
        self.first.wrapping_add(row * self.stride)
    }

    /// Appends a copy of a row to `out`.
    #[inline]
    pub fn append_row(self, row: usize, out: &mut Vec<f32>) {
        let start = self.start(row);
        // SAFETY: the row holds `dim` floats.
        out.extend((0..self.dim).map(|at| unsafe { start.add(at).read() }));
    }

    /// Adds `factor * values` to the start of a row.
    #[inline]
    pub fn add_scaled(self, row: usize, factor: f32, values: &[f32]) {
        let start = self.start(row);
        for (at, value) in values[..values.len().min(self.dim)].iter().enumerate() {
            // SAFETY: the row holds `dim` floats.
            unsafe { start.add(at).write(start.add(at).read() + factor * value) }
        }
    }

    /// Adds to the last number of a row, and returns the sum.
    pub fn add_to_last(self, row: usize, value: f32) -> f32 {
        let last = self.start(row).wrapping_add(self.dim - 1);
        // SAFETY: the row holds `dim` floats, and at least one.
        unsafe {
            let sum = last.read() + value;
            last.write(sum);
            sum
        }
    }
}

/// A padded row of a [`Shared`] matrix. Only [`Kernels::row`] hands them out.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    start: *mut f32,
    /// The factor on its steps.
    pace: f32,
    /// Its cache lines.
    lines: u16,
    matrix: PhantomData<&'a mut f32>,
}

impl Row<'_> {
    /// The same row, with its steps scaled.
    #[inline(always)]
    pub fn weighted(self, weight: f32) -> Self {
        Self { pace: self.pace * weight, ..self }
    }

    /// Asks for its first cache lines; the hardware follows with the rest.
    #[inline(always)]
    pub fn prefetch(self) {
        let lines = 0..usize::from(self.lines.min(8));
        lines.for_each(|line| prefetch(self.start.wrapping_add(line * MAX_LANES)));
    }

    /// # Safety
    /// A whole vector from float `at` must lie within the row.
    #[inline(always)]
    unsafe fn load<S: Lanes>(self, simd: S, at: usize) -> S::f32s {
        debug_assert!(at + S::F32_LANES <= usize::from(self.lines) * MAX_LANES);
        // SAFETY: the caller's promise.
        unsafe { simd.load(self.start.add(at)) }
    }

    /// # Safety
    /// As for [`load`](Self::load).
    #[inline(always)]
    unsafe fn store<S: Lanes>(self, simd: S, at: usize, value: S::f32s) {
        debug_assert!(at + S::F32_LANES <= usize::from(self.lines) * MAX_LANES);
        // SAFETY: the caller's promise.
        unsafe { simd.store(self.start.add(at), value) }
    }

    /// Adds `change`, at the row's pace.
    ///
    /// # Safety
    /// As for [`load`](Self::load).
    #[inline(always)]
    unsafe fn step<S: Lanes>(self, simd: S, at: usize, change: S::f32s) {
        // SAFETY: the caller's promise.
        unsafe {
            let moved = simd.fma(simd.splat_f32s(self.pace), change, self.load(simd, at));
            self.store(simd, at, moved);
        }
    }
}

/// The operations on shared rows of one length. A worker has one, and uses it for all its rows.
///
/// They run over whole vectors into the padding, which starts as zeros and stays so.
#[derive(Clone, Copy)]
pub struct Kernels {
    cpu: Cpu,
    dim: usize,
}

impl Kernels {
    pub fn new(cpu: Cpu, dim: usize) -> Self {
        Self { cpu, dim }
    }

    #[inline(always)]
    pub fn row<'a>(self, matrix: &Shared<'a>, index: usize) -> Row<'a> {
        assert!(matrix.dim == self.dim);
        Row {
            start: matrix.start(index),
            pace: matrix.pace(index),
            lines: (matrix.stride / MAX_LANES) as u16,
            matrix: PhantomData,
        }
    }

    /// Sets both `mean` and `backup` to the sum of `rows`, each times the weight of its index.
    pub fn gather(self, rows: &[Row], weight: impl Fn(usize) -> f32, to: [Row; 2]) {
        with_simd!(self.cpu, |simd| gather(simd, self.dim, rows, weight, to))
    }

    /// Adds to each of `rows` the whole change of `mean` since it was gathered, as word2vec does.
    pub fn scatter(self, rows: &[Row], [mean, backup]: [Row; 2]) {
        with_simd!(self.cpu, |simd| scatter(simd, self.dim, rows, [mean, backup]))
    }
}

/// Runs `$body` over a row in groups of vectors: `$width` of them, starting at float `$at`.
/// Groups give the CPU independent sums, and spread the cost of the loop over the rows.
macro_rules! in_groups {
    ($lanes:expr, $dim:expr, |$at:ident, $width:ident| $body:block) => {{
        let mut $at = 0;
        let end = $dim.next_multiple_of($lanes);
        while $at + 4 * $lanes <= end {
            const $width: usize = 4;
            $body
            $at += 4 * $lanes;
        }
        match (end - $at) / $lanes {
            3 => { const $width: usize = 3; $body }
            2 => { const $width: usize = 2; $body }
            1 => { const $width: usize = 1; $body }
            _ => {}
        }
    }};
}
use in_groups;

#[inline(always)]
fn gather<S: Lanes>(
    simd: S,
    dim: usize,
    rows: &[Row],
    weight: impl Fn(usize) -> f32,
    [mean, backup]: [Row; 2],
) {
    // SAFETY: each row holds `dim` floats, padded to a whole number of the widest vectors.
    unsafe {
        in_groups!(S::F32_LANES, dim, |at, WIDTH| {
            let mut sums = [simd.splat_f32s(0.0); WIDTH];
            for (index, &row) in rows.iter().enumerate() {
                let weight = simd.splat_f32s(weight(index));
                for (v, sum) in sums.iter_mut().enumerate() {
                    *sum = simd.fma(weight, row.load(simd, at + v * S::F32_LANES), *sum);
                }
            }
            for (v, sum) in sums.into_iter().enumerate() {
                mean.store(simd, at + v * S::F32_LANES, sum);
                backup.store(simd, at + v * S::F32_LANES, sum);
            }
        })
    }
}

#[inline(always)]
fn scatter<S: Lanes>(simd: S, dim: usize, rows: &[Row], [mean, backup]: [Row; 2]) {
    // SAFETY: as in `gather`.
    unsafe {
        in_groups!(S::F32_LANES, dim, |at, WIDTH| {
            let mut changes = [simd.splat_f32s(0.0); WIDTH];
            for (v, change) in changes.iter_mut().enumerate() {
                let at = at + v * S::F32_LANES;
                *change = simd.sub_f32s(mean.load(simd, at), backup.load(simd, at));
            }
            for &row in rows {
                for (v, change) in changes.into_iter().enumerate() {
                    row.step(simd, at + v * S::F32_LANES, change);
                }
            }
        })
    }
}
