//! The input vector of each position in the window.
//!
//! A plain word's is its shared row. A composed word's parts are gathered into a private row once,
//! as it enters the window, and its change is scattered once as it leaves, not once for each pair.

use super::composition::Composition;
use crate::train::hogwild::{Kernels, Row, Shared};
use std::ops::Range;

pub struct Inputs<'a> {
    kernels: Kernels,
    input: Shared<'a>,
    composition: Option<&'a Composition>,
    /// A mean and its backup for each position in the window. The length is a power of two.
    ring: Shared<'a>,
    words: &'a [u32],
    /// The positions that are in the ring.
    held: Range<usize>,
    parts: Vec<Row<'a>>,
}

impl<'a> Inputs<'a> {
    pub fn new(
        kernels: Kernels,
        input: Shared<'a>,
        composition: Option<&'a Composition>,
        ring: Shared<'a>,
        words: &'a [u32],
    ) -> Self {
        Self { kernels, input, composition, ring, words, held: 0..0, parts: Vec::new() }
    }

    fn slot(&self, at: usize) -> [Row<'a>; 2] {
        [0, 1].map(|half| self.kernels.row(self.ring, (2 * at + half) & (self.ring.rows() - 1)))
    }

    /// The vector of a position that is held.
    #[inline]
    pub fn row(&self, at: usize) -> Row<'a> {
        match self.composition {
            Some(_) => self.slot(at)[0],
            None => self.kernels.row(self.input, self.words[at] as usize),
        }
    }

    /// Appends the shared rows behind a position, if there is one.
    #[inline]
    pub fn shared_rows(&self, at: usize, out: &mut Vec<Row<'a>>) {
        let Some(word) = self.words.get(at) else { return };
        let rows = self
            .composition
            .map_or(std::slice::from_ref(word), |composition| composition.parts(*word as usize).0);
        out.extend(rows.iter().map(|&row| self.kernels.row(self.input, row as usize)));
    }

    /// Moves on so that exactly the positions `wanted` are held.
    #[inline]
    pub fn hold(&mut self, wanted: Range<usize>) {
        let Some(composition) = self.composition else { return };
        let leaving = self.held.start..self.held.end.min(wanted.start);
        for at in leaving.chain(self.held.end.max(wanted.start)..wanted.end) {
            let [mean, backup] = self.slot(at);
            let (rows, weights) = composition.parts(self.words[at] as usize);
            let row = |&row: &u32| self.kernels.row(self.input, row as usize);
            self.parts.clear();
            if at < wanted.start {
                self.parts.extend(rows.iter().filter(|&&row| !composition.is_frozen(row)).map(row));
                self.kernels.scatter(&self.parts, mean, backup);
            } else {
                self.parts.extend(rows.iter().map(row));
                self.kernels.gather(&self.parts, |part| weights[part], mean, backup);
            }
        }
        self.held = wanted;
    }
}
