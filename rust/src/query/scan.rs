//! One vector against every row, and the best of the scores.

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

/// The `k` best rows but for those `left_out`, with their scores: best first, ties in row order.
pub fn top_k(scores: &[f32], k: usize, left_out: &[usize]) -> Vec<(usize, f32)> {
    if k == 0 {
        return Vec::new();
    }
    let order = |a: &(usize, f32), b: &(usize, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
    let (mut best, mut bar) = (Vec::new(), f32::NEG_INFINITY);
    for (row, &score) in scores.iter().enumerate() {
        // A later row loses a tie, so it must beat the bar. A damaged file's NaN never does.
        if score > bar && !left_out.contains(&row) {
            // Adding 0 turns -0 into 0, which `total_cmp` would rank apart.
            best.push((row, score + 0.0));
            if best.len() / 2 == k {
                bar = best.select_nth_unstable_by(k - 1, order).1.1;
                best.truncate(k);
            }
        }
    }
    best.sort_unstable_by(order);
    best.truncate(k);
    best
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::random::Random;

    #[test]
    fn top_k_is_the_start_of_a_stable_sort() {
        let mut random = Random::new(1, "test");
        let scores: Vec<f32> = (0..500).map(|_| [-1., -0., 0., 0.5, 2.][random.below(5)]).collect();
        let mut sorted: Vec<_> = scores.iter().copied().enumerate().skip(2).collect();
        sorted.sort_by(|a, b| b.1.partial_cmp(&a.1).unwrap());
        for k in [0, 1, 2, 7, 100, 240, 498, usize::MAX] {
            assert_eq!(top_k(&scores, k, &[1, 0]), sorted[..k.min(498)]);
        }
    }

    #[test]
    fn a_table_large_enough_for_threads_is_scored_row_by_row() {
        let rows = VALUES_PER_THREAD + 77;
        let table = Table::new((0..rows).flat_map(|row| [row as f32, 1.0]).collect(), 2);
        let scores = dots(&table, &[1.0, 2.0]).unwrap();
        assert!(scores.into_iter().eq((0..rows).map(|row| row as f32 + 2.0)));
    }
}
