//! Search by a vector's score plus a bonus that only some rows have, such as for a shared word.

use super::best::{Hit, order};

/// One query's bonuses, which are never negative, in room that can be used again.
pub struct Bonuses {
    values: Vec<f32>,
    rows: Vec<usize>,
}

impl Bonuses {
    pub fn new(rows: usize) -> Self {
        Self { values: vec![0.0; rows], rows: Vec::new() }
    }

    pub fn clear(&mut self) {
        self.rows.drain(..).for_each(|row| self.values[row] = 0.0);
    }

    #[inline]
    pub fn add(&mut self, row: usize, value: f32) {
        if value > 0.0 {
            self.rows.extend((self.values[row] == 0.0).then_some(row));
            self.values[row] += value;
        }
    }

    #[inline]
    pub fn of(&self, row: usize) -> f32 {
        self.values[row]
    }

    /// The rows that have one, with it.
    pub fn iter(&self) -> impl Iterator<Item = Hit> {
        self.rows.iter().map(|&row| (row, self.values[row]))
    }

    /// Changes each that is not zero.
    pub fn map(&mut self, change: impl Fn(f32) -> f32) {
        self.rows.iter().for_each(|&row| self.values[row] = change(self.values[row]));
    }

    /// The `k` best rows by `score` plus bonus, exactly. `plain` are the best by `score` alone, so
    /// no other row scores above their last, and few need to be scored. `None` passes a row over.
    pub fn best(&self, plain: &[Hit], k: usize, score: impl Fn(usize) -> Option<f32>) -> Vec<Hit> {
        let ceiling = plain.last().map_or(0.0, |hit| hit.1);
        let mut taken = Vec::from_iter(plain.iter().map(|hit| hit.0));
        taken.sort_unstable();
        let mut hits = Vec::from_iter(plain.iter().map(|&(row, own)| (row, own + self.of(row))));
        let mut waiting = Vec::from_iter(self.iter().filter(|hit| hit.1 > 0.0));
        let mut at_once = k.max(64);
        loop {
            hits.sort_unstable_by(order);
            hits.truncate(k);
            if hits.len() == k {
                let bar = hits.last().map_or(f32::INFINITY, |hit| hit.1);
                waiting.retain(|&(_, bonus)| ceiling + bonus >= bar);
            }
            if waiting.is_empty() {
                return hits;
            }
            let rest = waiting.len().saturating_sub(at_once);
            waiting.select_nth_unstable_by(rest, |a, b| order(b, a));
            let new = waiting.drain(rest..).filter(|hit| taken.binary_search(&hit.0).is_err());
            hits.extend(new.filter_map(|(row, bonus)| Some((row, score(row)? + bonus))));
            at_once = at_once.saturating_mul(2);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::query::best::top_k;
    use wordvec_kernels::random::Random;

    #[test]
    fn the_best_are_those_of_scoring_every_row() {
        let mut random = Random::new(1, "test");
        let scores = Vec::from_iter((0..3000).map(|_| random.unit() - 0.5));
        let mut bonuses = Bonuses::new(scores.len());
        (0..2000).for_each(|_| bonuses.add(random.below(3000), random.unit().powi(4)));
        let sums =
            Vec::from_iter(scores.iter().enumerate().map(|(row, own)| own + bonuses.of(row)));
        let denied = [top_k(&sums, 1, &[])[0].0];
        for k in [0, 1, 10, 500, 5000] {
            let score = |row| (!denied.contains(&row)).then_some(scores[row]);
            assert_eq!(
                bonuses.best(&top_k(&scores, k, &denied), k, score),
                top_k(&sums, k, &denied)
            );
        }
    }
}
