//! The best of many scores, kept without sorting them all.

use std::cmp::Ordering;

/// A row and its score.
pub type Hit = (usize, f32);

/// Best first, ties in row order.
pub fn order(a: &Hit, b: &Hit) -> Ordering {
    b.1.total_cmp(&a.1).then(a.0.cmp(&b.0))
}

pub struct Best {
    k: usize,
    hits: Vec<Hit>,
    /// What a later row must beat, since it loses a tie. A damaged file's NaN never does.
    bar: f32,
}

impl Best {
    pub fn new(k: usize) -> Self {
        Self { k, hits: Vec::new(), bar: if k == 0 { f32::INFINITY } else { f32::NEG_INFINITY } }
    }

    /// Takes scores in rising row order. `row_at` gives an index's row, or `None` to leave it out.
    #[inline]
    pub fn offer(&mut self, scores: &[f32], row_at: impl Fn(usize) -> Option<usize>) {
        const RUN: usize = 32;
        for (run, scores) in scores.chunks(RUN).enumerate() {
            // Nearly every run holds nothing, and without an early exit this test vectorises.
            if !scores.iter().fold(false, |any, &score| any | (score > self.bar)) {
                continue;
            }
            for (offset, &score) in scores.iter().enumerate() {
                if score > self.bar
                    && let Some(row) = row_at(run * RUN + offset)
                {
                    // Adding 0 turns -0 into 0, which `total_cmp` would rank apart.
                    self.push((row, score + 0.0));
                }
            }
        }
    }

    fn push(&mut self, hit: Hit) {
        self.hits.push(hit);
        if self.hits.len() / 2 == self.k {
            self.bar = self.hits.select_nth_unstable_by(self.k - 1, order).1.1;
            self.hits.truncate(self.k);
        }
    }

    pub fn finish(mut self) -> Vec<Hit> {
        self.hits.sort_unstable_by(order);
        self.hits.truncate(self.k);
        self.hits
    }
}

/// The `k` best rows but for those `left_out`.
pub fn top_k(scores: &[f32], k: usize, left_out: &[usize]) -> Vec<Hit> {
    let mut best = Best::new(k);
    best.offer(scores, |row| (!left_out.contains(&row)).then_some(row));
    best.finish()
}

#[cfg(test)]
mod tests {
    use super::*;
    use wordvec_kernels::random::Random;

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
}
