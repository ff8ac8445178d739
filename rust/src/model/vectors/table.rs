//! Stored rows and their lengths.

use super::fixed::FixedRows;
use super::sketch::Sketch;
use super::storage::{Code, Dtype, Storage};
use crate::base::math::{matrix::Matrix, tensor::Tensor};
use crate::base::memory::{self, pages};
use crate::base::tensors::{TensorFile, TensorWriter};
use crate::base::{buffer::Buffer, control::Watch, error::Result};
use bytemuck::Pod;
use half::f16;
use rayon::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::{borrow::Cow, ops::Range};
use wordvec_kernels::arithmetic::Number;
use wordvec_kernels::dense;

/// The rows that a worker makes between two looks at its `Watch`.
const BLOCK_ROWS: usize = 256;

/// Making a sketch takes about as long as it would have saved on this many scans.
const SCANS_BEFORE_SKETCH: usize = 16;

/// Unpadded rows, owned or mapped. Readers get `f32` and never learn how a row is stored.
#[derive(Clone)]
pub struct Table {
    storage: Storage,
    norms: Buffer<f32>,
    dim: usize,
    /// How often a sketch was asked for, and the sketch once that is often enough.
    sketch: Arc<(AtomicUsize, OnceLock<Sketch>)>,
}

impl Table {
    pub fn new(values: Buffer<f32>, dim: usize) -> Self {
        let norms = values.chunks_exact(dim).map(dense::norm).collect();
        Self::with_norms(values, norms, dim)
    }

    /// For a caller that has measured each row already.
    pub fn with_norms(values: Buffer<f32>, norms: Buffer<f32>, dim: usize) -> Self {
        debug_assert_eq!(values.len(), norms.len() * dim);
        Self { storage: Storage::Float32(values), norms, dim, sketch: Arc::default() }
    }

    /// Takes over the matrix's memory.
    pub fn from_matrix(matrix: Matrix) -> Self {
        let dim = matrix.dim();
        Self::new(packed(matrix), dim)
    }

    /// Takes over the tensor's memory. Runs on the current pool.
    pub fn from_tensor(tensor: Tensor) -> Self {
        let (dim, unit, norms) = (tensor.dim(), tensor.precision().unit(), norms_of(&tensor));
        let storage = match tensor {
            Tensor::Floats(matrix) => Storage::Float32(packed(matrix)),
            Tensor::Fixed { codes, .. } => Storage::Fixed(FixedRows::new(packed(codes), unit, dim)),
        };
        Self { storage, norms: norms.into(), dim, sketch: Arc::default() }
    }

    /// The rows at these places, which may repeat.
    pub fn at_places(self, places: Vec<u32>) -> Result<Self> {
        let Storage::Fixed(rows) = self.storage else {
            return Self::from_rows(places.iter().map(|&place| self.row(place as usize)), self.dim);
        };
        let norms = places.iter().map(|&place| self.norms[place as usize]).collect();
        Ok(Self { storage: Storage::Fixed(rows.at_places(places)), norms, ..self })
    }

    /// A copy of the first `dim` numbers of each row.
    pub fn from_rows(rows: impl ExactSizeIterator<Item: AsRef<[f32]>>, dim: usize) -> Result<Self> {
        let mut values = memory::with_capacity(rows.len() * dim)?;
        rows.for_each(|row| values.extend_from_slice(&row.as_ref()[..dim]));
        Ok(Self::new(values.into(), dim))
    }

    /// What `change(first row, rows)` makes of each block, `dim` wide and stored as `dtype`.
    /// A row that overflows gets a norm that is not finite.
    pub fn map(
        &self,
        (dim, dtype): (usize, Dtype),
        watch: &Watch,
        change: impl Fn(usize, Vec<f32>) -> Vec<f32> + Sync,
    ) -> Result<Self> {
        match dtype {
            Dtype::Float32 => self.map_to::<f32>(dim, watch, &change),
            Dtype::Float16 => self.map_to::<f16>(dim, watch, &change),
            Dtype::Int8 => self.map_to::<i8>(dim, watch, &change),
        }
    }

    fn map_to<T: Code>(
        &self,
        dim: usize,
        watch: &Watch,
        change: &(dyn Fn(usize, Vec<f32>) -> Vec<f32> + Sync),
    ) -> Result<Self> {
        let bytes = self.len() * dim * size_of::<T>();
        let mut memory = pages(bytes as u128)?;
        let codes: &mut [T] = bytemuck::cast_slice_mut(&mut memory[..bytes]);
        let mut measures = vec![(0.0, 0.0); self.len()];
        let blocks =
            codes.par_chunks_mut(BLOCK_ROWS * dim).zip(measures.par_chunks_mut(BLOCK_ROWS));
        blocks.enumerate().try_for_each(|(block, (codes, measures))| {
            let first = block * BLOCK_ROWS;
            let mut values = change(first, self.rows(first..first + measures.len()).into_owned());
            let rows = values.chunks_mut(dim).zip(codes.chunks_mut(dim));
            for ((row, codes), (scale, norm)) in rows.zip(measures) {
                *scale = T::encode(row, codes);
                *norm = dense::norm(row);
            }
            watch.check()
        })?;
        let (scales, norms): (Vec<f32>, Vec<f32>) = measures.into_iter().unzip();
        Ok(Self {
            storage: T::store(Buffer::from_pages(memory, bytes), scales),
            norms: norms.into(),
            dim,
            sketch: Arc::default(),
        })
    }

    /// A copy of some rows, exactly as they are stored.
    pub fn select(&self, rows: &[usize], watch: &Watch) -> Result<Self> {
        let dim = self.dim;
        let storage = match &self.storage {
            Storage::Float32(values) => Storage::Float32(gather(values, dim, rows, watch)?),
            Storage::Float16(values) => Storage::Float16(gather(values, dim, rows, watch)?),
            Storage::Fixed(fixed) => Storage::Fixed(
                fixed.select(rows, |codes, places| gather(codes, dim, places, watch))?,
            ),
            Storage::Int8 { codes, scales } => Storage::Int8 {
                codes: gather(codes, dim, rows, watch)?,
                scales: gather(scales, 1, rows, watch)?,
            },
        };
        Ok(Self {
            storage,
            norms: gather(&self.norms, 1, rows, watch)?,
            dim,
            sketch: Arc::default(),
        })
    }

    pub fn len(&self) -> usize {
        self.norms.len()
    }

    pub fn dim(&self) -> usize {
        self.dim
    }

    pub fn dtype(&self) -> Dtype {
        self.storage.dtype()
    }

    /// The sketch, if scans have been frequent enough to pay for one and it fits in memory. One
    /// caller makes it, on the current pool, and the others do not wait.
    pub fn sketch(&self) -> Option<&Sketch> {
        let (scans, sketch) = &*self.sketch;
        if scans.fetch_add(1, Relaxed) == SCANS_BEFORE_SKETCH {
            let made = Sketch::new(self.len(), self.dim, |row| self.row(row)).ok()?;
            return Some(sketch.get_or_init(|| made));
        }
        sketch.get()
    }

    /// The Euclidean length of each row, as [`rows`](Self::rows) gives it.
    pub fn norms(&self) -> &[f32] {
        &self.norms
    }

    /// Whether every row has a finite length, and so finite values.
    pub fn is_finite(&self) -> bool {
        self.norms.iter().all(|norm| norm.is_finite())
    }

    /// Some rows end to end, borrowed where the storage allows. Scans ask for a block at a time.
    pub fn rows(&self, range: Range<usize>) -> Cow<'_, [f32]> {
        self.storage.decode(range, self.dim)
    }

    pub fn row(&self, index: usize) -> Cow<'_, [f32]> {
        self.rows(index..index + 1)
    }

    /// Copies of some rows at unit length, end to end.
    pub fn unit_rows(&self, rows: impl Iterator<Item = usize>) -> Vec<f32> {
        let mut units = rows.map(|row| self.row(row)).collect::<Vec<_>>().concat();
        units.chunks_mut(self.dim()).for_each(dense::normalize);
        units
    }

    pub fn all(&self) -> Cow<'_, [f32]> {
        self.rows(0..self.len())
    }

    /// As [`all`](Self::all), for a table that may be too large to widen to `f32`.
    pub fn try_all(&self) -> Result<Cow<'_, [f32]>> {
        let is_at_hand = match &self.storage {
            Storage::Float32(_) => true,
            Storage::Fixed(fixed) => fixed.is_widened(),
            Storage::Float16(_) | Storage::Int8 { .. } => false,
        };
        if !is_at_hand {
            memory::require((self.len() * self.dim * size_of::<f32>()) as u128)?;
        }
        Ok(self.all())
    }

    pub fn write<'a>(&'a self, name: &str, out: &mut TensorWriter<'a>) {
        match &self.storage {
            Storage::Float32(values) => out.matrix(name, values, self.dim),
            Storage::Float16(values) => out.matrix(name, values, self.dim),
            Storage::Fixed(_) => {
                let block = |first: usize| self.rows(first..self.len().min(first + BLOCK_ROWS));
                out.pieces(
                    name,
                    vec![self.len(), self.dim],
                    (0..self.len()).step_by(BLOCK_ROWS).map(block),
                );
            }
            Storage::Int8 { codes, scales } => {
                out.matrix(name, codes, self.dim);
                out.list(&format!("{name}.scales"), scales);
            }
        }
        out.list(&format!("{name}.norms"), &self.norms);
    }

    /// Checks the shapes without touching the rows, so that opening takes no time.
    pub fn read(name: &str, file: &TensorFile) -> Result<Self> {
        let norms = file.list::<f32>(&format!("{name}.norms"))?;
        let (numbers, dim, storage) = if let Ok((values, dim)) = file.matrix::<f16>(name) {
            (values.len(), dim, Storage::Float16(values))
        } else if let Ok((codes, dim)) = file.matrix::<i8>(name) {
            let scales = file.list::<f32>(&format!("{name}.scales"))?;
            file.require(
                scales.len() == norms.len(),
                "the rows and their scales differ in number",
            )?;
            (codes.len(), dim, Storage::Int8 { codes, scales })
        } else {
            let (values, dim) = file.matrix::<f32>(name)?;
            (values.len(), dim, Storage::Float32(values))
        };
        let fits = dim > 0 && norms.len().checked_mul(dim) == Some(numbers);
        file.require(fits, "the rows and their norms differ in number")?;
        Ok(Self { storage, norms, dim, sketch: Arc::default() })
    }
}

fn norms_of(tensor: &Tensor) -> Vec<f32> {
    (0..tensor.rows()).into_par_iter().map(|row| dense::norm(&tensor.row(row))).collect()
}

fn packed<N: Number>(matrix: Matrix<N>) -> Buffer<N> {
    let (pages, bytes) = matrix.into_packed();
    Buffer::from_pages(pages, bytes)
}

fn gather<T: Pod + Default + Send + Sync>(
    values: &[T],
    dim: usize,
    rows: &[usize],
    watch: &Watch,
) -> Result<Buffer<T>> {
    let mut out = memory::filled(T::default(), rows.len() * dim)?;
    out.par_chunks_mut(dim).zip(rows).try_for_each(|(out, row)| {
        out.copy_from_slice(&values[row * dim..][..dim]);
        watch.check()
    })?;
    Ok(out.into())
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
