//! The matrices that training changes.

use crate::base::error::Result;
use crate::base::memory::{self, pages};
use memmap2::MmapMut;
use rayon::prelude::*;
use std::marker::PhantomData;
use wordvec_kernels::arithmetic::Number;
use wordvec_kernels::hogwild::Shared;
use wordvec_kernels::random::Random;

/// Rows of numbers, each padded with zeros to whole cache lines.
pub struct Matrix<N = f32> {
    memory: MmapMut,
    rows: usize,
    dim: usize,
    stride: usize,
    number: PhantomData<N>,
}

impl Matrix {
    /// Values uniform in ±`bound`, the same on any number of threads. Runs on the current pool.
    pub fn uniform(rows: usize, dim: usize, bound: f32, random: &Random) -> Result<Self> {
        let mut matrix = Self::zeros(rows, dim)?;
        let rows = matrix.par_rows_mut().enumerate();
        rows.for_each(|(index, row)| random.branch(index as u64).fill_uniform(row, bound));
        Ok(matrix)
    }

    /// Runs on the current pool.
    pub fn is_finite(&self) -> bool {
        // No early exit inside a block, so that the loop vectorises.
        let finite = |block: &[f32]| block.iter().fold(true, |all, x| all & x.is_finite());
        self.padded().par_chunks(1 << 16).all(finite)
    }
}

impl<N: Number> Matrix<N> {
    pub fn zeros(rows: usize, dim: usize) -> Result<Self> {
        let stride = N::stride(dim);
        let memory = pages(rows as u128 * stride as u128 * size_of::<N>() as u128)?;
        Ok(Self { memory, rows, dim, stride, number: PhantomData })
    }

    /// Lends the rows to threads that race on them.
    pub fn shared(&mut self) -> Shared<'_, N> {
        let dim = self.dim;
        Shared::new(self.padded_mut(), dim)
    }

    pub fn try_clone(&self) -> Result<Self> {
        let mut copy = Self::zeros(self.rows, self.dim)?;
        copy.memory.copy_from_slice(&self.memory);
        Ok(copy)
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn dim(&self) -> usize {
        self.dim
    }

    /// The distance between rows, in numbers.
    pub fn stride(&self) -> usize {
        self.stride
    }

    /// All rows, with their padding.
    pub fn padded(&self) -> &[N] {
        bytemuck::cast_slice(&self.memory)
    }

    pub fn padded_mut(&mut self) -> &mut [N] {
        bytemuck::cast_slice_mut(&mut self.memory)
    }

    pub fn row(&self, index: usize) -> &[N] {
        &self.padded()[index * self.stride..][..self.dim]
    }

    pub fn row_mut(&mut self, index: usize) -> &mut [N] {
        let start = index * self.stride;
        let dim = self.dim;
        &mut self.padded_mut()[start..][..dim]
    }

    pub fn par_rows_mut(&mut self) -> impl IndexedParallelIterator<Item = &mut [N]> {
        let stride = self.stride;
        let dim = self.dim;
        self.padded_mut().par_chunks_mut(stride).map(move |row| &mut row[..dim])
    }

    /// Closes up the padding in place, so that a trained model is never held twice.
    /// Returns the memory and the length in bytes of the rows at its start.
    pub fn into_packed(mut self) -> (MmapMut, usize) {
        let rows = self.rows;
        let dim = self.dim;
        let stride = self.stride;
        let values = self.padded_mut();
        for row in 1..rows {
            values.copy_within(row * stride..row * stride + dim, row * dim);
        }
        let bytes = rows * dim * size_of::<N>();
        memory::release_from(&mut self.memory, bytes);
        (self.memory, bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::error::Error;

    #[test]
    #[cfg(target_os = "linux")]
    fn offsets_pass_the_range_of_i32() {
        // The pages are never touched, so this takes address space alone.
        let Ok(matrix) = Matrix::<f32>::zeros(8_000_001, 300) else {
            return eprintln!("skipped: this machine refuses 10 GB of address space");
        };
        let offset = matrix.row(8_000_000).as_ptr().addr() - matrix.row(0).as_ptr().addr();
        assert_eq!(offset / 4, 8_000_000 * 304);
    }

    #[test]
    fn an_impossible_size_is_an_error() {
        assert!(matches!(Matrix::<f32>::zeros(usize::MAX, 300), Err(Error::OutOfMemory { .. })));
    }
}
