//! The input vector of each position in a chunk.
//!
//! A plain word's is its shared row. A composed word's parts are gathered into a private row once,
//! as it enters the window, and its change is scattered once as it leaves, not once for each pair.

use super::composition::Composition;
use crate::math::simd::prefetch;
use crate::train::hogwild::{Kernels, Row, Shared};
use std::ops::Range;

/// How many positions early the list of a word's parts is fetched.
const LIST_LEAD: usize = 8;

pub struct Inputs<'a> {
    kernels: Kernels,
    input: Shared<'a>,
    /// Each position's vector, which for a composed word is valid only while it is held.
    vectors: Vec<Row<'a>>,
    /// The positions before this have had their rows fetched.
    expected: usize,
    composed: Option<Composed<'a>>,
}

struct Composed<'a> {
    /// Each position's parts and their weights.
    parts: Vec<(&'a [u32], &'a [f32])>,
    /// A slot for each position that is held or expected. The length is a power of two.
    ring: Vec<Slot<'a>>,
    held: Range<usize>,
}

struct Slot<'a> {
    mean_and_backup: [Row<'a>; 2],
    parts: Vec<Row<'a>>,
}

impl<'a> Inputs<'a> {
    /// `ring` needs two rows for each position from the first held to the last expected.
    pub fn new(
        kernels: Kernels,
        input: Shared<'a>,
        composition: Option<&'a Composition>,
        ring: Shared<'a>,
        words: &[u32],
    ) -> Self {
        let Some(composition) = composition else {
            let vectors = words.iter().map(|&word| kernels.row(&input, word as usize)).collect();
            return Self { kernels, input, vectors, expected: 0, composed: None };
        };
        let slot = |at: usize| Slot {
            mean_and_backup: [0, 1].map(|half| kernels.row(&ring, 2 * at + half)),
            parts: Vec::new(),
        };
        let ring: Vec<_> = (0..ring.rows() / 2).map(slot).collect();
        let parts = words.iter().map(|&word| composition.parts(word as usize)).collect();
        let mean = |at: usize| ring[at & (ring.len() - 1)].mean_and_backup[0];
        let vectors = (0..words.len()).map(mean).collect();
        let composed = Some(Composed { parts, ring, held: 0..0 });
        Self { kernels, input, vectors, expected: 0, composed }
    }

    /// The vector of a position that is held.
    #[inline]
    pub fn row(&self, at: usize) -> Row<'a> {
        self.vectors[at]
    }

    /// Moves on so that exactly the positions `wanted` are held, and expects the next one.
    #[inline]
    pub fn hold(&mut self, wanted: Range<usize>, ahead: &mut Vec<Row<'a>>) {
        let coming = self.expected.max(wanted.start)..(wanted.end + 1).min(self.vectors.len());
        self.expected = self.expected.max(coming.end);
        let Some(Composed { parts, ring, held }) = &mut self.composed else {
            return ahead.extend(coming.map(|at| self.vectors[at]));
        };
        let mask = ring.len() - 1;
        let leaving = held.start..held.end.min(wanted.start);
        for at in leaving {
            let slot = &ring[at & mask];
            self.kernels.scatter(&slot.parts, slot.mean_and_backup);
        }
        for at in coming {
            if let Some((rows, weights)) = parts.get(at + LIST_LEAD) {
                rows.chunks(8).for_each(|rows| prefetch(rows.as_ptr()));
                weights.chunks(8).for_each(|weights| prefetch(weights.as_ptr()));
            }
            let own = &mut ring[at & mask].parts;
            own.clear();
            own.extend(parts[at].0.iter().map(|&row| self.kernels.row(&self.input, row as usize)));
            ahead.extend(own.iter());
        }
        for at in held.end.max(wanted.start)..wanted.end {
            let slot = &ring[at & mask];
            let weights = parts[at].1;
            self.kernels.gather(&slot.parts, |part| weights[part], slot.mean_and_backup);
        }
        *held = wanted;
    }
}
