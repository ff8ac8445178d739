//! What a model of items keeps of its events, beside their vectors.

use crate::base::tensors::{TensorFile, TensorWriter};
use crate::base::{buffer::Buffer, error::Result};
use crate::corpus::cooccur::sparse::Sparse;

#[derive(Clone)]
pub struct Pairs {
    /// A row for each item, and two columns for each: how often it came after, and before.
    pub counts: Sparse,
    /// The weight of each item's events.
    pub totals: Buffer<f32>,
}

impl Pairs {
    pub const AFTER: usize = 0;
    pub const BEFORE: usize = 1;

    pub fn column(item: usize, side: usize) -> u32 {
        (2 * item + side) as u32
    }

    /// A column's item and side.
    #[inline]
    pub fn parts(column: u32) -> (usize, usize) {
        (column as usize / 2, column as usize % 2)
    }

    /// Those among some items, in their order.
    pub fn select(&self, rows: &[usize]) -> Result<Self> {
        let columns = Vec::from_iter(rows.iter().flat_map(|&row| [2 * row, 2 * row + 1]));
        let totals = rows.iter().map(|&row| self.totals[row]).collect();
        Ok(Self { counts: self.counts.select(rows.iter().copied(), &columns)?, totals })
    }

    pub fn write<'a>(&'a self, out: &mut TensorWriter<'a>) {
        self.counts.write("pairs.", out);
        out.list("pairs.totals", &self.totals);
    }

    pub fn read(file: &TensorFile, items: usize) -> Result<Self> {
        let is_count = |value: f32| (0.0..f32::INFINITY).contains(&value);
        let totals: Buffer<f32> = file.list("pairs.totals")?;
        let is_sound = totals.len() == items && totals.iter().copied().all(is_count);
        file.require(is_sound, "its items' totals are out of range")?;
        Ok(Self { counts: Sparse::read("pairs.", file, [items, 2 * items], is_count)?, totals })
    }
}
