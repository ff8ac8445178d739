//! Matrices and rows that many workers change at once.

use crate::arithmetic::{Arithmetic, LINE_BYTES, Number};
use crate::simd::prefetch;
use std::{marker::PhantomData, ops::Range};

/// A matrix that many workers change at once, borrowed exclusively for as long as they do.
#[derive(Clone, Copy)]
pub struct Shared<'a, N> {
    first: *mut N,
    rows: usize,
    dim: usize,
    stride: usize,
    /// The factor on each row's steps. Rows past its end take whole steps.
    paces: &'a [f32],
}

// SAFETY: racing on the rows is the point; see the module's documentation.
unsafe impl<N: Number> Send for Shared<'_, N> {}
// SAFETY: as above.
unsafe impl<N: Number> Sync for Shared<'_, N> {}

impl<'a, N: Number> Shared<'a, N> {
    /// `values` are rows of `dim` numbers, each padded with zeros to [`Number::stride`].
    pub fn new(values: &'a mut [N], dim: usize) -> Self {
        let stride = N::stride(dim);
        Self { first: values.as_mut_ptr(), rows: values.len() / stride, dim, stride, paces: &[] }
    }

    /// Slows each row's steps by its factor, from 0 (frozen) to 1.
    pub fn paced(self, paces: &'a [f32]) -> Self {
        Self { paces: &paces[..paces.len().min(self.rows)], ..self }
    }

    /// Some of the rows, at whole steps.
    pub fn part(self, rows: Range<usize>) -> Self {
        assert!(rows.start <= rows.end && rows.end <= self.rows);
        let first = self.first.wrapping_add(rows.start * self.stride);
        Self { first, rows: rows.len(), paces: &[], ..self }
    }

    #[inline(always)]
    pub fn pace(&self, row: usize) -> f32 {
        self.paces.get(row).copied().unwrap_or(1.0)
    }

    #[inline(always)]
    pub(super) fn is_paced(&self) -> bool {
        !self.paces.is_empty()
    }

    /// The pace of a row, which is 1 if the row is another matrix's.
    #[inline(always)]
    pub(super) fn pace_of(&self, row: Row<N>) -> f32 {
        self.pace(row.start.addr().wrapping_sub(self.first.addr()) / (self.stride * size_of::<N>()))
    }

    pub fn rows(self) -> usize {
        self.rows
    }

    #[inline(always)]
    pub fn dim(&self) -> usize {
        self.dim
    }

    #[inline(always)]
    pub(super) fn row(&self, index: usize) -> Row<'a, N> {
        assert!(index < self.rows);
        let start = self.first.wrapping_add(index * self.stride);
        Row { start, matrix: PhantomData }
    }
}

impl Shared<'_, f32> {
    /// Appends a copy of a row to `out`.
    #[inline]
    pub fn append_row(self, row: usize, out: &mut Vec<f32>) {
        let start = self.row(row).start;
        // SAFETY: the row holds `dim` floats.
        out.extend((0..self.dim).map(|at| unsafe { start.add(at).read() }));
    }

    /// Adds `factor * values` to the start of a row.
    #[inline]
    pub fn add_scaled(self, row: usize, factor: f32, values: &[f32]) {
        let start = self.row(row).start;
        for (at, value) in values[..values.len().min(self.dim)].iter().enumerate() {
            // SAFETY: the row holds `dim` floats.
            unsafe { start.add(at).write(start.add(at).read() + factor * value) }
        }
    }

    /// The number at a place among all of the matrix's, its padding included.
    #[inline]
    pub fn get(self, at: usize) -> f32 {
        assert!(at < self.rows * self.stride);
        // SAFETY: the place was just checked.
        unsafe { self.first.add(at).read() }
    }

    /// Adds to the number at such a place.
    #[inline]
    pub fn add(self, at: usize, value: f32) {
        let sum = self.get(at) + value;
        // SAFETY: `get` checked the place.
        unsafe { self.first.add(at).write(sum) }
    }

    /// Adds to the last number of a row, and returns the sum.
    pub fn add_to_last(self, row: usize, value: f32) -> f32 {
        let last = self.row(row).start.wrapping_add(self.dim - 1);
        // SAFETY: the row holds `dim` floats, and at least one.
        unsafe {
            let sum = last.read() + value;
            last.write(sum);
            sum
        }
    }

    /// Asks for a row's first cache lines; the hardware follows with the rest.
    #[inline(always)]
    pub fn prefetch(self, row: usize) {
        let numbers = LINE_BYTES / size_of::<f32>();
        let lines = 0..(self.stride / numbers).min(8);
        lines.for_each(|line| prefetch(self.row(row).address(line * numbers)));
    }
}

/// A padded row of a [`Shared`] matrix. Only [`Kernels::row`](super::Kernels::row) hands them out.
#[derive(Clone, Copy)]
pub struct Row<'a, N> {
    start: *mut N,
    matrix: PhantomData<&'a mut N>,
}

impl<N: Number> Row<'_, N> {
    #[inline(always)]
    pub(super) fn address(self, number: usize) -> *const N {
        self.start.wrapping_add(number)
    }

    /// The vector `first + offset`.
    ///
    /// # Safety
    /// It must lie within the row.
    #[inline(always)]
    pub(super) unsafe fn load<A: Arithmetic<Number = N>>(
        self,
        _: A,
        first: usize,
        offset: usize,
    ) -> A::Vector {
        // SAFETY: the caller's promise.
        unsafe { self.start.cast::<A::Vector>().add(first).add(offset).read_unaligned() }
    }

    /// # Safety
    /// As for [`load`](Self::load).
    #[inline(always)]
    pub(super) unsafe fn store<A: Arithmetic<Number = N>>(
        self,
        _: A,
        first: usize,
        offset: usize,
        value: A::Vector,
    ) {
        // SAFETY: the caller's promise.
        unsafe { self.start.cast::<A::Vector>().add(first).add(offset).write_unaligned(value) }
    }
}
