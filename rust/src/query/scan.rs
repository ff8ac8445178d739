//! One vector against every row.

use crate::control::Control;
use crate::error::Result;
use crate::math::dense;
use crate::vectors::Table;
use rayon::prelude::*;

const BLOCK_ROWS: usize = 512;
/// A thread must have this many numbers to read before starting it pays.
const VALUES_PER_THREAD: usize = 1 << 21;

/// The dot product of `vector` with each row.
pub fn dots(table: &Table, vector: &[f32]) -> Result<Vec<f32>> {
    let mut scores = vec![0.0; table.len()];
    let score_block = |(block, scores): (usize, &mut [f32])| {
        let start = block * BLOCK_ROWS;
        dense::dots(vector, &table.rows(start..start + scores.len()), scores);
    };
    let threads = match table.len() * table.dim() / VALUES_PER_THREAD {
        0 | 1 => 1,
        useful => useful.min(Control::new().thread_count()),
    };
    if threads == 1 {
        scores.chunks_mut(BLOCK_ROWS).enumerate().for_each(score_block);
    } else {
        let blocks = scores.par_chunks_mut(BLOCK_ROWS).enumerate();
        Control::new().threads(threads).pool()?.install(|| blocks.for_each(score_block));
    }
    Ok(scores)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_large_enough_for_threads_is_scored_row_by_row() {
        let rows = VALUES_PER_THREAD + 77;
        let table = Table::new((0..rows).flat_map(|row| [row as f32, 1.0]).collect(), 2);
        let scores = dots(&table, &[1.0, 2.0]).unwrap();
        assert!(scores.into_iter().eq((0..rows).map(|row| row as f32 + 2.0)));
    }
}
