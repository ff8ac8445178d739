//! The matrices that training changes.

use super::{random::Random, simd::MAX_LANES};
use crate::error::Result;
use crate::memory::pages;
use memmap2::MmapMut;
use rayon::prelude::*;

/// Rows of floats, each padded with zeros to whole cache lines.
pub struct Matrix {
    memory: MmapMut,
    rows: usize,
    dim: usize,
    stride: usize,
}

impl Matrix {
    pub fn zeros(rows: usize, dim: usize) -> Result<Self> {
        let stride = dim.next_multiple_of(MAX_LANES);
        Ok(Self { memory: pages(rows as u128 * stride as u128 * 4)?, rows, dim, stride })
    }

    /// Values uniform in ±`bound`, the same on any number of threads. Runs on the current pool.
    pub fn uniform(rows: usize, dim: usize, bound: f32, random: &Random) -> Result<Self> {
        let mut matrix = Self::zeros(rows, dim)?;
        matrix.par_rows_mut().enumerate().for_each(|(index, row)| {
            let mut random = random.branch(index as u64);
            row.fill_with(|| (2.0 * random.unit() - 1.0) * bound);
        });
        Ok(matrix)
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

    /// The distance between rows, in floats.
    pub fn stride(&self) -> usize {
        self.stride
    }

    /// All rows, with their padding.
    pub fn padded(&self) -> &[f32] {
        bytemuck::cast_slice(&self.memory)
    }

    pub fn padded_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(&mut self.memory)
    }

    pub fn row(&self, index: usize) -> &[f32] {
        &self.padded()[index * self.stride..][..self.dim]
    }

    pub fn row_mut(&mut self, index: usize) -> &mut [f32] {
        let start = index * self.stride;
        let dim = self.dim;
        &mut self.padded_mut()[start..][..dim]
    }

    pub fn par_rows_mut(&mut self) -> impl IndexedParallelIterator<Item = &mut [f32]> {
        let stride = self.stride;
        let dim = self.dim;
        self.padded_mut().par_chunks_mut(stride).map(move |row| &mut row[..dim])
    }

    /// Runs on the current pool.
    pub fn is_finite(&self) -> bool {
        // No early exit inside a block, so that the loop vectorises.
        let finite = |block: &[f32]| block.iter().fold(true, |all, x| all & x.is_finite());
        self.padded().par_chunks(1 << 16).all(finite)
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
        (self.memory, rows * dim * 4)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Error;

    #[test]
    #[cfg(target_os = "linux")]
    fn offsets_pass_the_range_of_i32() {
        // The pages are never touched, so this takes address space alone.
        let Ok(matrix) = Matrix::zeros(8_000_001, 300) else {
            return eprintln!("skipped: this machine refuses 10 GB of address space");
        };
        let offset = matrix.row(8_000_000).as_ptr().addr() - matrix.row(0).as_ptr().addr();
        assert_eq!(offset / 4, 8_000_000 * 304);
    }

    #[test]
    fn an_impossible_size_is_an_error() {
        assert!(matches!(Matrix::zeros(usize::MAX, 300), Err(Error::OutOfMemory { .. })));
    }
}
