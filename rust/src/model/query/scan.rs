//! One vector against every row.

use super::best::{Best, Hit};
use super::cosine;
use crate::base::{control::on_shared_pool, error::Result};
use crate::model::vectors::Table;
use rayon::prelude::*;
use wordvec_kernels::dense;

const BLOCK_ROWS: usize = 512;
/// With fewer numbers than this, neither threads nor a sketch pay.
const LARGE_TABLE: usize = 1 << 21;

fn is_large(table: &Table) -> bool {
    table.len() * table.dim() >= LARGE_TABLE
}

/// Runs `scan` on the current pool, or on the shared one if there is none and `table` is large.
fn with_threads<T: Send>(table: &Table, scan: impl FnOnce() -> T + Send) -> Result<T> {
    let needs_pool = is_large(table) && rayon::current_thread_index().is_none();
    if needs_pool { on_shared_pool(scan) } else { Ok(scan()) }
}

/// A score for each row, which `fill` gives a block at a time.
fn by_blocks(table: &Table, fill: impl Fn(usize, &mut [f32]) + Sync) -> Vec<f32> {
    let mut scores = vec![0.0; table.len()];
    let fill = |(block, scores)| fill(block * BLOCK_ROWS, scores);
    if is_large(table) {
        scores.par_chunks_mut(BLOCK_ROWS).enumerate().for_each(fill);
    } else {
        scores.chunks_mut(BLOCK_ROWS).enumerate().for_each(fill);
    }
    scores
}

/// The dot product of `vector` with each row.
pub fn dots(table: &Table, vector: &[f32]) -> Result<Vec<f32>> {
    let fill = |first: usize, scores: &mut [f32]| {
        dense::dots(vector, &table.rows(first..first + scores.len()), scores);
    };
    with_threads(table, || by_blocks(table, fill))
}

/// The cosine of a unit vector with each row.
pub fn cosines(table: &Table, unit: &[f32]) -> Result<Vec<f32>> {
    let mut scores = dots(table, unit)?;
    scores.iter_mut().zip(table.norms()).for_each(|(score, &norm)| *score = cosine(*score, norm));
    Ok(scores)
}

/// The `k` best of these scores among the rows that are `wanted`.
pub fn best(scores: &[f32], k: usize, wanted: impl Fn(usize) -> bool) -> Vec<Hit> {
    let mut best = Best::new(k);
    best.offer(scores, |row| wanted(row).then_some(row));
    best.finish()
}

/// The `k` rows nearest by cosine to a unit vector, among those that are `wanted`. With a sketch,
/// only the rows that its error leaves in doubt are read, and the answer is the same.
pub fn nearest(
    table: &Table,
    unit: &[f32],
    k: usize,
    wanted: impl Fn(usize) -> bool + Sync,
) -> Result<Vec<Hit>> {
    with_threads(table, || {
        let is_selective = is_large(table) && k < table.len() / 16;
        let Some(sketch) = is_selective.then(|| table.sketch()).flatten() else {
            return Ok(best(&cosines(table, unit)?, k, &wanted));
        };
        let probe = sketch.probe(unit);
        let mut scores = by_blocks(table, |first, out| sketch.estimate(&probe, first, out));
        let last = best(&scores, k, &wanted).last().map_or(f32::INFINITY, |hit| hit.1);
        let bar = last - 2.0 * probe.error;
        let mut doubtful = Vec::new();
        for (run, scores) in scores.chunks(32).enumerate() {
            if scores.iter().fold(false, |any, &score| any | (score >= bar)) {
                doubtful.extend(
                    (0..scores.len()).filter(|&at| scores[at] >= bar).map(|at| 32 * run + at),
                );
            }
        }
        doubtful.retain(|&row| wanted(row));
        let exact = |&row: &usize| cosine(dense::dot(unit, &table.row(row)), table.norms()[row]);
        doubtful.par_iter().with_min_len(BLOCK_ROWS).map(exact).collect_into_vec(&mut scores);
        let mut best = Best::new(k);
        best.offer(&scores, |at| Some(doubtful[at]));
        Ok(best.finish())
    })?
}

#[cfg(test)]
mod tests {
    use super::*;
    use wordvec_kernels::random::Random;

    #[test]
    fn a_sketch_gives_the_hits_of_a_full_scan_among_ties_and_near_ties() {
        const DIM: usize = 33;
        let mut random = Random::new(1, "test");
        let mut values: Vec<f32> = (0..500 * DIM).map(|_| random.unit() - 0.5).collect();
        values[..DIM].fill(0.0);
        while values.len() < LARGE_TABLE {
            let noise = [0.0, 1e-4, 1e-2][random.below(3)];
            let row = random.below(500) * DIM;
            (row..row + DIM).for_each(|at| values.push(values[at] + noise * random.unit()));
        }
        let table = Table::new(values.into(), DIM);
        on_shared_pool(|| while table.sketch().is_none() {}).unwrap();
        for (row, k) in [(1, 0), (2, 1), (3, 10), (4, 300)] {
            let unit = table.unit_rows([row].into_iter());
            let wanted = |other: usize| other % 7 != row;
            let expected = best(&cosines(&table, &unit).unwrap(), k, wanted);
            assert_eq!(nearest(&table, &unit, k, wanted).unwrap(), expected);
        }
    }

    #[test]
    fn a_table_large_enough_for_threads_is_scored_row_by_row() {
        let rows = LARGE_TABLE + 77;
        let table = Table::new((0..rows).flat_map(|row| [row as f32, 1.0]).collect(), 2);
        let scores = dots(&table, &[1.0, 2.0]).unwrap();
        assert!(scores.into_iter().eq((0..rows).map(|row| row as f32 + 2.0)));
    }
}
