//! Many vectors against many rows, as blocked matrix products.

use super::best::{Best, Hit, order};
use crate::base::math::products::{self, view};
use crate::base::{control::Watch, error::Result};
use crate::model::vectors::Table;
use rayon::prelude::*;
use std::borrow::Cow;
use wordvec_kernels::dense;

/// A tile of queries times a block of rows gives scores that stay in cache until they are sifted.
const TILE_QUERIES: usize = 512;
const BLOCK_ROWS: usize = 768;

pub struct Ranking<'a> {
    pub table: &'a Table,
    /// The rows that may be hits, rising.
    pub candidates: &'a [usize],
    /// Whether scores are divided by the rows' lengths.
    pub cosine: bool,
    pub k: usize,
}

impl Ranking<'_> {
    /// The best rows for each of `queries`, which lie end to end, but for those that
    /// `is_denied(query, row)`. Runs on the current pool, and advances `watch` by each query.
    pub fn run(
        &self,
        queries: &[f32],
        is_denied: impl Fn(usize, usize) -> bool + Sync,
        watch: &Watch,
    ) -> Result<Vec<Vec<Hit>>> {
        let dim = self.table.dim();
        // Few queries still keep all threads busy, each on a part of the rows.
        let parts = (8 * rayon::current_num_threads())
            .div_ceil(queries.len().div_ceil(TILE_QUERIES * dim).max(1));
        let part_len = self.candidates.len().div_ceil(parts).max(BLOCK_ROWS);
        let tiles = queries.par_chunks(TILE_QUERIES * dim).enumerate().with_max_len(1).map(
            |(tile, queries)| {
                let is_denied =
                    |query: usize, row: usize| is_denied(tile * TILE_QUERIES + query, row);
                let parts = self
                    .candidates
                    .par_chunks(part_len)
                    .map(|rows| self.sift(queries, rows, &is_denied, watch));
                let parts = parts.collect::<Result<Vec<_>>>()?;
                watch.advance((queries.len() / dim) as u64);
                let merge = |(index, query)| {
                    self.settle(query, parts.iter().flat_map(|part: &Vec<Vec<Hit>>| &part[index]))
                };
                Ok(queries.chunks(dim).enumerate().map(merge).collect::<Vec<_>>())
            },
        );
        Ok(tiles.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    fn sift(
        &self,
        queries: &[f32],
        rows: &[usize],
        is_denied: &impl Fn(usize, usize) -> bool,
        watch: &Watch,
    ) -> Result<Vec<Vec<Hit>>> {
        let dim = self.table.dim();
        let mut best: Vec<_> = queries.chunks(dim).map(|_| Best::new(self.k)).collect();
        let mut scores = Vec::new();
        for rows in rows.chunks(BLOCK_ROWS) {
            watch.check()?;
            scores.resize(best.len() * rows.len(), 0.0);
            products::multiply(
                &mut scores,
                view(queries, dim),
                view(&self.block(rows), dim).transpose(),
            );
            for (query, (best, scores)) in
                best.iter_mut().zip(scores.chunks(rows.len())).enumerate()
            {
                best.offer(scores, |index| Some(rows[index]).filter(|&row| !is_denied(query, row)));
            }
        }
        Ok(best.into_iter().map(Best::finish).collect())
    }

    /// Some rows end to end, at unit length for cosines.
    fn block(&self, rows: &[usize]) -> Cow<'_, [f32]> {
        let mut block = match rows[0]..rows[rows.len() - 1] + 1 {
            range if range.len() == rows.len() => self.table.rows(range),
            _ => rows.iter().map(|&row| self.table.row(row)).collect::<Vec<_>>().concat().into(),
        };
        if self.cosine {
            for (values, &row) in block.to_mut().chunks_mut(self.table.dim()).zip(rows) {
                dense::scale(values, dense::inverse(self.table.norms()[row]));
            }
        }
        block
    }

    /// Scores the finalists again one by one, so that a batch gives the bits of a single query.
    fn settle<'a>(&self, query: &[f32], finalists: impl Iterator<Item = &'a Hit>) -> Vec<Hit> {
        let score = |&(row, _): &Hit| {
            let dot = dense::dot(query, &self.table.row(row));
            (row, 0.0 + if self.cosine { super::cosine(dot, self.table.norms()[row]) } else { dot })
        };
        let mut hits: Vec<Hit> = finalists.map(score).collect();
        hits.sort_unstable_by(order);
        hits.truncate(self.k);
        hits.shrink_to_fit();
        hits
    }
}
