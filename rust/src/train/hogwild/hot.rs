//! A private copy of the busiest rows for each thread (after Vuurens et al. 2016).
//!
//! Two cores that write one row take its cache lines from each other, which costs most when they
//! share no cache. Nearly all such meetings are on a few rows.

use super::{NOT_HOT, Shared};
use crate::Result;
use crate::math::simd::{Cpu, MAX_LANES, prefetch_to_write, with_simd};
use crate::math::{dense, matrix::Matrix};
use crate::run::merge::agreement;

/// Which rows of a matrix are copied.
pub struct HotRows {
    rows: Vec<usize>,
    /// Each row's place in the copy. The last entry stands for all further rows.
    slots: Vec<u16>,
}

impl HotRows {
    /// The `most` rows with the highest `uses`.
    pub fn new(uses: &[f64], most: usize) -> Self {
        let mut rows = Vec::from_iter(0..uses.len());
        rows.sort_by(|&a, &b| uses[b].total_cmp(&uses[a]));
        rows.truncate(most.min(NOT_HOT.into()));
        let mut slots = vec![NOT_HOT; rows.iter().max().map_or(1, |last| last + 2)];
        rows.iter().zip(0..).for_each(|(&row, slot)| slots[row] = slot);
        Self { rows, slots }
    }
}

/// One thread's view of a shared matrix.
pub struct Private<'a> {
    shared: Shared<'a>,
    hot: &'a HotRows,
    copies: Matrix,
    /// The copies as they were after the last merge.
    bases: Matrix,
}

impl<'a> Private<'a> {
    pub fn new(shared: Shared<'a>, hot: &'a HotRows) -> Result<Self> {
        let zeros = || Matrix::zeros(hot.rows.len(), shared.dim);
        let mut private = Self { shared, hot, copies: zeros()?, bases: zeros()? };
        private.merge();
        Ok(private)
    }

    pub fn rows(&mut self) -> Shared<'_> {
        Shared {
            copies: Shared::new(&mut self.copies).first,
            slots: &self.hot.slots,
            ..self.shared
        }
    }

    /// Joins this thread's changes with those that the others have merged meanwhile.
    pub fn merge(&mut self) {
        let mut theirs = Vec::new();
        with_simd!(Cpu::current(), |_simd| {
            for (slot, &row) in self.hot.rows.iter().enumerate() {
                if let Some(&next) = self.hot.rows.get(slot + 1) {
                    let lines = (0..self.shared.dim).step_by(MAX_LANES);
                    lines
                        .for_each(|at| prefetch_to_write(self.shared.start(next).wrapping_add(at)));
                }
                let ours = self.copies.row_mut(slot);
                let base = self.bases.row_mut(slot);
                theirs.clear();
                self.shared.append_row(row, &mut theirs);
                dense::add_scaled(&mut theirs, -1.0, base);
                dense::add_scaled(ours, -1.0, base);
                let squares = dense::dot(ours, ours) + dense::dot(&theirs, &theirs);
                dense::add_scaled(ours, 1.0, &theirs);
                dense::scale(ours, agreement(squares, dense::dot(ours, ours)));
                // Adding the difference keeps what a third thread merges at the same time.
                dense::add_scaled(&mut theirs, -1.0, ours);
                self.shared.add_scaled(row, -1.0, &theirs);
                dense::add_scaled(base, 1.0, ours);
                ours.copy_from_slice(base);
            }
        })
    }
}
