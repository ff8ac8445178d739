//! The cells, regrouped so that each block can be read in one sweep.

use crate::base::{buffer::Buffer, control::Watch, error::Result, spool::Spool};
use crate::corpus::cooccur::sparse::{BAND_ENTRIES, Entry, Sparse, bands, map_rows};
use std::ops::Range;
use wordvec_kernels::random::{Permutation, Random};

/// The blocks along each side. It bounds the useful threads, and keeps a block's rows in cache.
pub const SIDE: usize = 32;

/// A block is a list of *runs*: the cells of one row, with columns numbered within the block and
/// log counts as values, after a header entry that holds the row and the run's length.
///
/// A mirrored grid has only the cells whose column is the commoner word, and trains each both ways
/// round. That halves its memory, and the columns that training jumps between are mostly in cache.
pub struct Grid {
    entries: Buffer<Entry>,
    /// Each block's parts of `entries`.
    blocks: Vec<Vec<Range<usize>>>,
    cells: u64,
    pub is_mirrored: bool,
}

impl Grid {
    /// The rows of a block come in shuffled order. Runs on the current pool.
    pub fn new(
        counts: &Sparse,
        is_mirrored: bool,
        budget: usize,
        random: Random,
        watch: &Watch,
    ) -> Result<Self> {
        let per_block = counts.rows().div_ceil(SIDE);
        let order = Permutation::new(per_block, random);
        let row_at = |block: usize, turn: usize| {
            let row = order.at(turn) * SIDE + block;
            let cells = if row < counts.rows() { counts.row(row) } else { &[] };
            let is_kept = |cell: &Entry| !is_mirrored || cell.column as usize <= row;
            &cells[..cells.partition_point(is_kept)]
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
        let turns = (0..SIDE).flat_map(|block| (0..per_block).map(move |turn| (block, turn)));
        let stored: usize = turns.map(|(block, turn)| row_at(block, turn).len()).sum();
        let on_diagonal = (0..counts.rows()).filter(|&row| counts.get(row, row) > 0.0).count();
        let cells = if is_mirrored { 2 * stored - on_diagonal } else { stored } as u64;
        Ok(Self { entries: entries.finish()?, blocks, cells, is_mirrored })
    }

    pub fn cells(&self) -> u64 {
        self.cells
    }

    /// In a mirrored grid, the runs that stand for a block's other cells, with the sides swapped.
    pub fn mirrored_runs(
        &self,
        row_block: usize,
        column_block: usize,
    ) -> impl Iterator<Item = (usize, &[Entry])> {
        let runs = self.runs(column_block, row_block).take_while(|_| self.is_mirrored);
        runs.map(move |(row, cells)| match cells.split_last() {
            // A word's cell with itself has no twin.
            Some((last, rest)) if row_block == column_block && last.column as usize == row => {
                (row, rest)
            }
            _ => (row, cells),
        })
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
    cells.iter().for_each(|cell| lengths[cell.column as usize & (SIDE - 1)] += 1);
    for (runs, length) in dealt.iter_mut().zip(lengths).filter(|(_, length)| *length > 0) {
        runs.push(Entry { column: row, value: f32::from_bits(length) });
    }
    for cell in cells {
        let entry = Entry { column: cell.column >> SIDE.ilog2(), value: cell.value.ln() };
        dealt[cell.column as usize & (SIDE - 1)].push(entry);
    }
}
