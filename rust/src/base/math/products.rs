//! Products of row-major matrices. Nothing here starts threads: callers split the work.

use faer::{Accum, MatMut, MatRef, Par};

/// A row-major matrix of the given width.
pub fn view<T>(values: &[T], columns: usize) -> MatRef<'_, T> {
    MatRef::from_row_major_slice(values, values.len() / columns, columns)
}

/// Sets the row-major `out` to `left * right`.
pub fn multiply(out: &mut [f32], left: MatRef<f32>, right: MatRef<f32>) {
    let out = MatMut::from_row_major_slice_mut(out, left.nrows(), right.ncols());
    faer::linalg::matmul::matmul(out, Accum::Replace, left, right, 1.0, Par::Seq);
}
