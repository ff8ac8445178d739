//! The cells, regrouped so that each block can be read in one sweep.

use crate::Result;
use crate::control::Watch;
use crate::cooccur::sparse::{BAND_ENTRIES, Entry, Sparse, bands, map_rows};
use crate::io::{buffer::Buffer, spool::Spool};
use crate::math::random::{Permutation, Random};
use std::ops::Range;

/// Blocks along each side. It bounds the useful threads, and keeps a block's rows in cache.
pub const SIDE: usize = 32;

/// A block is a list of *runs*: the cells of one row, with columns numbered within the block and
/// log counts as values, after a header entry that holds the row and the run's length.
pub struct Grid {
    entries: Buffer<Entry>,
    /// Each block's parts of `entries`.
    blocks: Vec<Vec<Range<usize>>>,
    cells: u64,
}

impl Grid {
    /// The rows of a block come in shuffled order. Runs on the current pool.
    pub fn new(counts: &Sparse, budget: usize, random: Random, watch: &Watch) -> Result<Self> {
        let per_block = counts.rows().div_ceil(SIDE);
        let order = Permutation::new(per_block, random);
        let row_at = |block: usize, turn: usize| {
            let row = order.at(turn) * SIDE + block;
            if row < counts.rows() { counts.row(row) } else { &[] }
        };
        let parts: Vec<(usize, Range<usize>)> = (0..SIDE)
            .flat_map(|block| {
                let turns = bands(per_block, BAND_ENTRIES, |turn| row_at(block, turn).len());
                turns.into_iter().map(move |turns| (block, turns))
            })
            .collect();
        let deal = |part: usize| {
            let (block, turns) = parts[part].clone();
            let mut dealt = vec![Vec::new(); SIDE];
            for turn in turns {
                deal_row(order.at(turn) as u32, row_at(block, turn), &mut dealt);
            }
            dealt
        };
        let mut entries = Spool::new(budget);
        let mut blocks = vec![Vec::new(); SIDE * SIDE];
        map_rows(&bands(parts.len(), 1, |_| 1), watch, deal, |part, dealt| {
            for (block, runs) in blocks[parts[part].0 * SIDE..].iter_mut().zip(dealt) {
                block.push(entries.len()..entries.len() + runs.len());
                entries.extend(&runs)?;
            }
            Ok(())
        })?;
        Ok(Self { entries: entries.finish()?, blocks, cells: counts.entries().len() as u64 })
    }

    pub fn cells(&self) -> u64 {
        self.cells
    }

    /// Each run of a block, with its row within the block.
    pub fn runs(
        &self,
        row_block: usize,
        column_block: usize,
    ) -> impl Iterator<Item = (usize, &[Entry])> {
        self.blocks[row_block * SIDE + column_block].iter().flat_map(|part| {
            let mut rest = &self.entries[part.clone()];
            std::iter::from_fn(move || {
                let header = rest.split_off_first()?;
                Some((header.column as usize, rest.split_off(..header.value.to_bits() as usize)?))
            })
        })
    }
}

/// Appends one row's run to each column block in which it has cells.
fn deal_row(row: u32, cells: &[Entry], dealt: &mut [Vec<Entry>]) {
    let mut lengths = [0; SIDE];
    cells.iter().for_each(|cell| lengths[cell.column as usize % SIDE] += 1);
    for (runs, length) in dealt.iter_mut().zip(lengths).filter(|(_, length)| *length > 0) {
        runs.push(Entry { column: row, value: f32::from_bits(length) });
    }
    for cell in cells {
        let entry = Entry { column: cell.column / SIDE as u32, value: cell.value.ln() };
        dealt[cell.column as usize % SIDE].push(entry);
    }
}
