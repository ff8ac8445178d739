//! Drawing negatives. Their rows are random reads from memory, so sharing them is most of the speed.

use crate::math::random::{AliasTable, Random};
use crate::train::settings::choice;

/// Enough rows to vary the negatives, and few enough to stay in the second-level cache.
const POOL_LEN: usize = 128;

choice!(
    /// How far noise words are reused. Each follows the noise distribution whichever is chosen.
    NegativeSharing {
        /// A window's pairs share their negatives. One in five is newly drawn; the rest come from
        /// the last 128 drawn, whose rows are still in cache.
        Pool = "pool",
        /// A window's pairs share negatives that are all newly drawn (Ji et al. 2016).
        Window = "window",
        /// Each pair draws its own, as in the textbook.
        Pair = "pair",
    }
);

/// The noise distribution, and how it is used.
pub struct Noise {
    table: AliasTable,
    pub negatives: usize,
    /// How many of a prediction's negatives are newly drawn.
    fresh: usize,
    pool_len: usize,
}

impl Noise {
    pub fn new(counts: &[u64], exponent: f64, negatives: usize, sharing: NegativeSharing) -> Self {
        let weight = |&n: &u64| if n == 0 { 0.0 } else { (n as f64).powf(exponent) };
        let table = AliasTable::new(&counts.iter().map(weight).collect::<Vec<_>>());
        let pooled = sharing == NegativeSharing::Pool;
        let fresh = if pooled { negatives.div_ceil(5) } else { negatives };
        Self { table, negatives, fresh, pool_len: POOL_LEN.max(2 * negatives).next_power_of_two() }
    }
}

/// A worker's recent draws, in a ring, each as the row that `find` gives for its word.
pub struct NoisePool<'a, T> {
    noise: &'a Noise,
    recent: Vec<T>,
    /// Where the draws start that no prediction has used yet.
    head: usize,
    /// Drawn, but not yet in the ring.
    coming: Vec<T>,
}

impl<'a, T: Copy> NoisePool<'a, T> {
    pub fn new(noise: &'a Noise, random: &mut Random, find: impl Fn(u32) -> T) -> Self {
        let recent = noise.table.draw_many(noise.pool_len, random).map(find).collect();
        Self { noise, recent, head: 0, coming: Vec::new() }
    }

    /// Fills in one prediction's `negatives`, and has the next one's new draws expected.
    #[inline(always)]
    pub fn draw(
        &mut self,
        random: &mut Random,
        find: impl Fn(u32) -> T,
        negatives: &mut [T],
        mut expect: impl FnMut(T),
    ) {
        let fresh = self.noise.fresh;
        let mask = self.recent.len() - 1;
        for (k, negative) in negatives.iter_mut().enumerate() {
            *negative =
                self.recent[if k < fresh { self.head + k } else { random.bits() as usize } & mask];
        }
        if self.coming.len() < fresh {
            self.coming.extend(self.noise.table.draw_many(self.recent.len(), random).map(find));
        }
        self.head += fresh;
        for (k, row) in self.coming.drain(self.coming.len() - fresh..).enumerate() {
            self.recent[(self.head + k) & mask] = row;
            expect(row);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pooled_negatives_follow_the_noise_distribution() {
        let noise = Noise::new(&[256, 81, 16, 1], 0.75, 5, NegativeSharing::Pool);
        let mut random = Random::new(1, "test");
        let mut pool = NoisePool::new(&noise, &mut random, |word| word);
        let mut seen = [0.0f64; 4];
        for mut words in std::iter::repeat_n([0; 5], 200_000) {
            pool.draw(&mut random, |word| word, &mut words, drop);
            words.iter().for_each(|&word| seen[word as usize] += 1e-6);
        }
        let expected = [0.64, 0.27, 0.08, 0.01];
        assert!(
            seen.iter().zip(expected).all(|(seen, share)| (seen - share).abs() < 4e-3),
            "{seen:?}"
        );
    }
}
