//! Pairs of near words that differ as the groups do (Bolukbasi et al. 2016).

use super::Subspace;
use crate::base::math::products::{self, view};
use crate::base::{control, error::Result, key::Key};
use crate::model::vectors::Vectors;
use rayon::prelude::*;

const BLOCK_ROWS: usize = 512;
/// Unit vectors at most 1 apart, as in the paper.
const LEAST_COSINE: f32 = 0.5;
/// Nearer than this, the direction from one word to the other is rounding error.
const MOST_COSINE: f32 = 0.9999;

/// Up to `k` pairs (x, y) of the first `limit` words, with the cosine of x - y with the first
/// direction, best first. Each word is given its best partner, and none is listed twice.
///
/// # Errors
/// [`Error::Data`](crate::Error::Data) if `along` has another dimension.
pub fn analogies(
    vectors: &Vectors,
    along: &Subspace,
    k: usize,
    limit: usize,
) -> Result<Vec<(Key, Key, f32)>> {
    // In falling order, a word's partners all come after it, which halves the products.
    let mut order: Vec<(usize, f32)> =
        along.cosines(vectors, limit)?.into_iter().enumerate().collect();
    order.sort_by(|a, b| b.1.total_cmp(&a.1));
    let dim = vectors.dim();
    let units = vectors.table.unit_rows(order.iter().map(|word| word.0));
    let blocks: Vec<_> = units.chunks(BLOCK_ROWS * dim).zip(order.chunks(BLOCK_ROWS)).collect();
    let mut pairs: Vec<(f32, usize, usize)> = control::supervise(|watch| {
        let partners = blocks.par_iter().enumerate().with_max_len(1).map(|(at, (units, words))| {
            let mut best: Vec<_> = words.iter().map(|&(row, _)| (0.0, row, row)).collect();
            let mut cosines = Vec::new();
            for (other_units, others) in &blocks[at..] {
                watch.check()?;
                cosines.resize(words.len() * others.len(), 0.0);
                products::multiply(
                    &mut cosines,
                    view(units, dim),
                    view(other_units, dim).transpose(),
                );
                for ((best, x), cosines) in
                    best.iter_mut().zip(*words).zip(cosines.chunks(others.len()))
                {
                    let pairs = others.iter().zip(cosines);
                    for (y, cosine) in
                        pairs.filter(|pair| (LEAST_COSINE..MOST_COSINE).contains(pair.1))
                    {
                        let score = (x.1 - y.1) / (2.0 - 2.0 * cosine).sqrt();
                        if score > best.0 {
                            *best = (score, x.0, y.0);
                        }
                    }
                }
            }
            Ok(best)
        });
        Ok(partners.collect::<Result<Vec<_>>>()?.concat())
    })?;
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut is_listed = vec![false; order.len()];
    pairs.retain(|&(_, x, y)| {
        let is_new = x != y && !is_listed[x] && !is_listed[y];
        if is_new {
            is_listed[x] = true;
            is_listed[y] = true;
        }
        is_new
    });
    let named = |&(score, x, y): &_| (vectors.keys.key(x), vectors.keys.key(y), score);
    Ok(pairs.iter().take(k).map(named).collect())
}
