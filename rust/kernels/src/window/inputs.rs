//! The input vector of each position in a chunk.
//!
//! A plain word's is its shared row. A composed word's parts are gathered into a private row once,
//! as it enters the window, and its change is scattered once as it leaves, not once for each pair.

use crate::arithmetic::Arithmetic;
use crate::hogwild::{Kernels, Mean, Row, Shared};
use crate::simd::prefetch;
use std::ops::Range;

/// How many positions early the list of a word's parts is fetched.
const LIST_LEAD: usize = 8;

/// The input rows that make up each word of a subword model, and their shares in its vector.
pub struct Parts {
    /// Where each word's start in `rows` and `shares`, and where the last word's end.
    pub starts: Vec<usize>,
    pub rows: Vec<u32>,
    pub shares: Vec<f32>,
}

impl Parts {
    pub fn words(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub fn of(&self, word: usize) -> (&[u32], &[f32]) {
        let range = self.starts[word]..self.starts[word + 1];
        (&self.rows[range.clone()], &self.shares[range])
    }
}

pub struct Inputs<'a, A: Arithmetic> {
    input: Shared<'a, A::Number>,
    /// Each position's vector, which for a composed word is valid only while it is held.
    vectors: Vec<Row<'a, A::Number>>,
    /// The positions before this have had their rows fetched.
    expected: usize,
    composed: Option<Composed<'a, A::Number>>,
}

struct Composed<'a, N> {
    /// Each position's parts and their shares.
    parts: Vec<(&'a [u32], &'a [f32])>,
    /// A slot for each position that is held or expected. The length is a power of two.
    ring: Vec<Slot<'a, N>>,
    held: Range<usize>,
}

struct Slot<'a, N> {
    mean: Mean<'a, N>,
    parts: Vec<Row<'a, N>>,
}

/// The rows of the ring, where windows reach so far.
pub fn ring_rows(reach: usize) -> usize {
    2 * (2 * reach + 2).next_power_of_two()
}

impl<'a, A: Arithmetic> Inputs<'a, A> {
    pub fn new(
        kernels: &Kernels<'a, A>,
        input: Shared<'a, A::Number>,
        parts: Option<&'a Parts>,
        ring: Shared<'a, A::Number>,
        words: &[u32],
    ) -> Self {
        let Some(parts) = parts else {
            let vectors = words.iter().map(|&word| kernels.row(&input, word as usize)).collect();
            return Self { input, vectors, expected: 0, composed: None };
        };
        let slot = |at: usize| Slot { mean: kernels.word(&ring, at), parts: Vec::new() };
        let ring: Vec<_> = (0..ring.rows() / 2).map(slot).collect();
        let parts = words.iter().map(|&word| parts.of(word as usize)).collect();
        let vectors = (0..words.len()).map(|at| ring[at & (ring.len() - 1)].mean.row).collect();
        Self { input, vectors, expected: 0, composed: Some(Composed { parts, ring, held: 0..0 }) }
    }

    /// The vectors of positions that are held. The caller may reorder them, if it then restores them.
    #[inline(always)]
    pub fn rows(&mut self, positions: Range<usize>) -> &mut [Row<'a, A::Number>] {
        &mut self.vectors[positions]
    }

    /// Moves on so that exactly the positions `wanted` are held, and expects the next one.
    #[inline(always)]
    pub fn hold(&mut self, kernels: &mut Kernels<'a, A>, wanted: Range<usize>) {
        let coming = self.expected.max(wanted.start)..(wanted.end + 1).min(self.vectors.len());
        self.expected = self.expected.max(coming.end);
        let Some(Composed { parts, ring, held }) = &mut self.composed else {
            return kernels.expect(&self.vectors[coming.start.min(coming.end)..coming.end]);
        };
        let mask = ring.len() - 1;
        for leaving in held.start..held.end.min(wanted.start) {
            let slot = &ring[leaving & mask];
            kernels.scatter(&slot.parts, slot.mean);
        }
        for at in coming {
            if let Some((rows, shares)) = parts.get(at + LIST_LEAD) {
                rows.chunks(8).for_each(|rows| prefetch(rows.as_ptr()));
                shares.chunks(8).for_each(|shares| prefetch(shares.as_ptr()));
            }
            let own = &mut ring[at & mask].parts;
            own.clear();
            own.extend(parts[at].0.iter().map(|&row| kernels.row(&self.input, row as usize)));
            kernels.expect(own);
        }
        for entering in held.end.max(wanted.start)..wanted.end {
            let slot = &ring[entering & mask];
            kernels.gather(&slot.parts, parts[entering].1, slot.mean);
        }
        *held = wanted;
    }
}
