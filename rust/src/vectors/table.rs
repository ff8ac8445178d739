//! Stored rows and their lengths.

use crate::error::Result;
use crate::io::buffer::Buffer;
use crate::io::tensors::{TensorFile, TensorWriter};
use crate::math::{dense, matrix::Matrix};
use std::{borrow::Cow, ops::Range};

/// Unpadded rows, owned or mapped. Readers get `f32` and never learn how a row is stored.
#[derive(Clone)]
pub struct Table {
    values: Buffer<f32>,
    norms: Buffer<f32>,
    dim: usize,
}

impl Table {
    pub fn new(values: Buffer<f32>, dim: usize) -> Self {
        let norms = values.chunks_exact(dim).map(dense::norm).collect();
        Self::with_norms(values, norms, dim)
    }

    /// For a caller that has measured each row already.
    pub fn with_norms(values: Buffer<f32>, norms: Buffer<f32>, dim: usize) -> Self {
        debug_assert_eq!(values.len(), norms.len() * dim);
        Self { values, norms, dim }
    }

    /// Takes over the matrix's memory.
    pub fn from_matrix(matrix: Matrix) -> Self {
        let dim = matrix.dim();
        let (pages, bytes) = matrix.into_packed();
        Self::new(Buffer::from_pages(pages, bytes), dim)
    }

    pub fn len(&self) -> usize {
        self.norms.len()
    }

    pub fn dim(&self) -> usize {
        self.dim
    }

    /// The Euclidean length of each row.
    pub fn norms(&self) -> &[f32] {
        &self.norms
    }

    /// Whether every row has a finite length, and so finite values.
    pub fn is_finite(&self) -> bool {
        self.norms.iter().all(|norm| norm.is_finite())
    }

    /// Some rows end to end, borrowed where the storage allows. Scans ask for a block at a time.
    pub fn rows(&self, range: Range<usize>) -> Cow<'_, [f32]> {
        Cow::Borrowed(&self.values[range.start * self.dim..range.end * self.dim])
    }

    pub fn row(&self, index: usize) -> Cow<'_, [f32]> {
        self.rows(index..index + 1)
    }

    pub fn all(&self) -> Cow<'_, [f32]> {
        self.rows(0..self.len())
    }

    pub fn write<'a>(&'a self, name: &str, out: &mut TensorWriter<'a>) {
        out.matrix(name, &self.values, self.dim);
        out.list(&format!("{name}.norms"), &self.norms);
    }

    /// Checks the shapes without touching the rows, so that opening takes no time.
    pub fn read(name: &str, file: &TensorFile) -> Result<Self> {
        let (values, dim) = file.matrix::<f32>(name)?;
        let norms = file.list::<f32>(&format!("{name}.norms"))?;
        let fits = dim > 0 && norms.len().checked_mul(dim) == Some(values.len());
        file.require(fits, "the rows and their norms differ in number")?;
        Ok(Self::with_norms(values, norms, dim))
    }
}

/// The length of a row that may be stored, or why it may not.
pub fn checked_norm(row: &[f32]) -> Result<f32, String> {
    let norm = dense::norm(row);
    if norm.is_finite() {
        return Ok(norm);
    }
    Err(match row.iter().position(|value| !value.is_finite()) {
        Some(at) => format!("number {} is {}, not a finite float32", at + 1, row[at]),
        None => "its length is too large for float32: scale it down".into(),
    })
}
