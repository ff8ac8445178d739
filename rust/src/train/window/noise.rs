//! Drawing negatives. Their rows are random reads from memory, so sharing them is most of the speed.

use super::Config;
use crate::math::random::{AliasTable, Random};
use crate::train::settings::choice;

/// Enough rows to vary the negatives, and few enough to stay in the second-level cache.
const POOL_LEN: usize = 128;

choice!(
    /// How far noise words are reused. Each follows the noise distribution whichever is chosen.
    NegativeSharing {
        /// A window's pairs share their negatives. One in five is newly drawn; the rest come from
        /// the last 128 drawn, whose rows are still in cache.
        Pool,
        /// A window's pairs share negatives that are all newly drawn (Ji et al. 2016).
        Window,
        /// Each pair draws its own, as in the textbook.
        Pair,
    }
);

/// The noise distribution, and how it is used.
pub struct Noise {
    table: AliasTable,
    negatives: usize,
    /// How many of a prediction's negatives are newly drawn.
    fresh: usize,
    pool_len: usize,
}

impl Noise {
    pub fn new(counts: &[u64], config: &Config) -> Self {
        let weight = |&n: &u64| if n == 0 { 0.0 } else { (n as f64).powf(config.noise_exponent) };
        let table = AliasTable::new(&counts.iter().map(weight).collect::<Vec<_>>());
        let negatives = config.negatives;
        let pooled = config.negative_sharing == NegativeSharing::Pool;
        let fresh = if pooled { negatives.div_ceil(5) } else { negatives };
        Self { table, negatives, fresh, pool_len: POOL_LEN.max(2 * negatives).next_power_of_two() }
    }
}

/// A worker's recent draws, in a ring.
pub struct NoisePool<'a> {
    noise: &'a Noise,
    recent: Vec<u32>,
    /// Where the draws start that no prediction has used yet.
    head: usize,
}

impl<'a> NoisePool<'a> {
    pub fn new(noise: &'a Noise, random: &mut Random) -> Self {
        let recent = (0..noise.pool_len).map(|_| noise.table.draw(random)).collect();
        Self { noise, recent, head: 0 }
    }

    /// Hands one prediction's negatives to `take`, and the next one's new draws to `announce`.
    #[inline]
    pub fn draw(
        &mut self,
        random: &mut Random,
        mut take: impl FnMut(u32),
        mut announce: impl FnMut(u32),
    ) {
        let (fresh, mask) = (self.noise.fresh, self.recent.len() - 1);
        (0..fresh).for_each(|k| take(self.recent[(self.head + k) & mask]));
        (fresh..self.noise.negatives)
            .for_each(|_| take(self.recent[random.bits() as usize & mask]));
        self.head += fresh;
        for k in 0..fresh {
            let word = self.noise.table.draw(random);
            self.recent[(self.head + k) & mask] = word;
            announce(word);
        }
    }
}
