//! The input vector of each position in a chunk.
//!
//! A plain word's is its shared row. A composed word's parts are gathered into a private row once,
//! as it enters the window, and its change is scattered once as it leaves, not once for each pair.

use super::composition::Composition;
use crate::train::hogwild::{Kernels, Row, Shared};
use std::ops::Range;

/// Rows are looked up for the whole chunk at once, so that the lookups' cache misses overlap.
pub struct Inputs<'a> {
    kernels: Kernels,
    /// Each position's vector, which for a composed word is valid only while it is held.
    vectors: Vec<Row<'a>>,
    composed: Option<Composed<'a>>,
}

struct Composed<'a> {
    /// A mean and its backup for each position in the window. The length is a power of two.
    ring: Vec<[Row<'a>; 2]>,
    /// The positions that are in the ring.
    held: Range<usize>,
    /// Where each position's parts start in `rows` and `weights`.
    starts: Vec<usize>,
    rows: Vec<Row<'a>>,
    weights: Vec<f32>,
}

impl<'a> Inputs<'a> {
    pub fn new(
        kernels: Kernels,
        input: Shared<'a>,
        composition: Option<&Composition>,
        ring: Shared<'a>,
        words: &[u32],
    ) -> Self {
        let Some(composition) = composition else {
            let vectors = words.iter().map(|&word| kernels.row(&input, word as usize)).collect();
            return Self { kernels, vectors, composed: None };
        };
        let slot = |at: usize| [0, 1].map(|half| kernels.row(&ring, 2 * at + half));
        let ring: Vec<_> = (0..ring.rows() / 2).map(slot).collect();
        let parts: Vec<_> = words.iter().map(|&word| composition.parts(word as usize)).collect();
        let mut starts = vec![0];
        let mut rows = Vec::new();
        let mut weights = Vec::new();
        for (own_rows, own_weights) in parts {
            rows.extend_from_slice(own_rows);
            weights.extend_from_slice(own_weights);
            starts.push(rows.len());
        }
        let rows = rows.iter().map(|&row| kernels.row(&input, row as usize)).collect();
        let vectors = (0..words.len()).map(|at| ring[at & (ring.len() - 1)][0]).collect();
        let composed = Composed { ring, held: 0..0, starts, rows, weights };
        Self { kernels, vectors, composed: Some(composed) }
    }

    /// The vector of a position that is held.
    #[inline]
    pub fn row(&self, at: usize) -> Row<'a> {
        self.vectors[at]
    }

    /// The shared rows behind a position; none past the end.
    #[inline]
    pub fn shared_rows(&self, at: usize) -> &[Row<'a>] {
        match &self.composed {
            _ if at >= self.vectors.len() => &[],
            None => &self.vectors[at..=at],
            Some(Composed { starts, rows, .. }) => &rows[starts[at]..starts[at + 1]],
        }
    }

    /// Moves on so that exactly the positions `wanted` are held.
    #[inline]
    pub fn hold(&mut self, wanted: Range<usize>) {
        let Some(Composed { ring, held, starts, rows, weights }) = &mut self.composed else {
            return;
        };
        let slot = |at| ring[at & (ring.len() - 1)];
        let parts = |at| starts[at]..starts[at + 1];
        for at in held.start..held.end.min(wanted.start) {
            self.kernels.scatter(&rows[parts(at)], slot(at));
        }
        for at in held.end.max(wanted.start)..wanted.end {
            let weights = &weights[parts(at)];
            self.kernels.gather(&rows[parts(at)], |part| weights[part], slot(at));
        }
        *held = wanted;
    }
}
