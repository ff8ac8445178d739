//! Seeded random streams, permutations and weighted draws.

use super::simd::prefetch;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A random stream named by a seed, a purpose and a path of numbers, such as epoch and chunk.
/// No stream depends on another's use, so work can be reordered, resumed or moved.
#[derive(Clone)]
pub struct Random {
    name: u64,
    generator: Xoshiro256PlusPlus,
}

impl Random {
    pub fn new(seed: u64, purpose: &str) -> Self {
        Self::named(xxh3_64_with_seed(purpose.as_bytes(), seed))
    }

    fn named(name: u64) -> Self {
        Self { name, generator: Xoshiro256PlusPlus::seed_from_u64(name) }
    }

    /// The `index`th stream below this one.
    pub fn branch(&self, index: u64) -> Self {
        Self::named(xxh3_64_with_seed(&index.to_le_bytes(), self.name))
    }

    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.generator.next_u64()
    }

    /// Uniform in `0..n`.
    #[inline]
    pub fn below(&mut self, n: usize) -> usize {
        ((u128::from(self.bits()) * n as u128) >> 64) as usize
    }

    /// Uniform from 0 up to 1.
    #[inline]
    pub fn unit(&mut self) -> f32 {
        (self.bits() >> 40) as f32 / (1 << 24) as f32
    }

    /// Fills `values` uniformly within ±`bound`.
    pub fn fill_uniform(mut self, values: &mut [f32], bound: f32) {
        values.fill_with(|| (2.0 * self.unit() - 1.0) * bound);
    }
}

/// A shuffled order of `0..len` that takes no memory: a Feistel network, walked until it lands
/// in range.
#[derive(Clone)]
pub struct Permutation {
    len: u64,
    half_bits: u32,
    keys: [u64; 4],
}

impl Permutation {
    pub fn new(len: usize, mut random: Random) -> Self {
        let half_bits = len.next_power_of_two().ilog2().div_ceil(2).max(1);
        Self { len: len as u64, half_bits, keys: std::array::from_fn(|_| random.bits()) }
    }

    pub fn at(&self, index: usize) -> usize {
        let mask = (1 << self.half_bits) - 1;
        let mut value = index as u64;
        assert!(value < self.len);
        loop {
            let mut left = value >> self.half_bits;
            let mut right = value & mask;
            for key in self.keys {
                (left, right) =
                    (right, left ^ (xxh3_64_with_seed(&right.to_le_bytes(), key) & mask));
            }
            value = left << self.half_bits | right;
            if value < self.len {
                return value as usize;
            }
        }
    }
}

/// Draws an index in proportion to its weight in constant time (Walker's alias method).
pub struct AliasTable {
    /// Per slot: the chance, out of 2^32, of keeping the slot's own index, and the other index.
    slots: Vec<(u32, u32)>,
}

impl AliasTable {
    /// The weights must be finite, not negative and not all zero.
    pub fn new(weights: &[f64]) -> Self {
        let mean = weights.iter().sum::<f64>() / weights.len() as f64;
        let mut loads: Vec<f64> = weights.iter().map(|weight| weight / mean).collect();
        let mut slots: Vec<_> = (0..weights.len() as u32).map(|own| (0, own)).collect();
        let (mut light, mut heavy): (Vec<_>, Vec<_>) =
            (0..weights.len()).partition(|&index| loads[index] < 1.0);
        while let (Some(&filled), Some(&donor)) = (light.last(), heavy.last()) {
            light.pop();
            slots[filled] = ((loads[filled] * 2f64.powi(32)) as u32, donor as u32);
            loads[donor] -= 1.0 - loads[filled];
            if loads[donor] < 1.0 {
                light.extend(heavy.pop());
            }
        }
        Self { slots }
    }

    #[inline]
    pub fn draw(&self, random: &mut Random) -> u32 {
        self.settle(self.aim(random))
    }

    /// `count` draws. All their slots are fetched first, so that the cache misses overlap.
    pub fn draw_many(
        &self,
        count: usize,
        random: &mut Random,
    ) -> impl Iterator<Item = u32> + use<'_> {
        let mut aims = Vec::new();
        self.aim_many(count, random, &mut aims);
        aims.into_iter().map(|aim| self.settle(aim))
    }

    /// Appends the first halves of `count` draws, and has their slots fetched.
    #[inline]
    pub fn aim_many(&self, count: usize, random: &mut Random, aims: &mut Vec<Aim>) {
        let mut own = random.clone();
        aims.extend(
            (0..count)
                .map(|_| self.aim(&mut own))
                .inspect(|aim| prefetch(&self.slots[aim.slot as usize])),
        );
        *random = own;
    }

    #[inline]
    fn aim(&self, random: &mut Random) -> Aim {
        let product = u128::from(random.bits()) * self.slots.len() as u128;
        Aim { slot: (product >> 64) as u32, coin: (product >> 32) as u32 }
    }

    /// The second half of a draw.
    #[inline]
    pub fn settle(&self, Aim { slot, coin }: Aim) -> u32 {
        let (chance, other) = self.slots[slot as usize];
        std::hint::select_unpredictable(coin < chance, slot, other)
    }
}

/// A draw from an [`AliasTable`] whose slot has not been read yet.
#[derive(Clone, Copy)]
pub struct Aim {
    slot: u32,
    coin: u32,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chi_square(weights: &[f64], expected: &[f64]) -> f64 {
        let table = AliasTable::new(weights);
        let mut random = Random::new(1, "test");
        let draws = 1_000_000;
        let mut seen = vec![0.0; weights.len()];
        for _ in 0..draws {
            seen[table.draw(&mut random) as usize] += 1.0;
        }
        let scale = f64::from(draws) / expected.iter().sum::<f64>();
        seen.iter().zip(expected).map(|(n, w)| (n - w * scale).powi(2) / (w * scale)).sum()
    }

    #[test]
    fn draws_pass_a_chi_square_test() {
        let zipf = |power: f64| (1..=101).map(|r| (1e6 / f64::from(r)).powf(power)).collect();
        let (right, wrong): (Vec<f64>, Vec<f64>) = (zipf(0.75), zipf(0.73));
        // 149.4 is the 0.999 quantile at 100 degrees of freedom.
        assert!(chi_square(&right, &right) < 149.4);
        assert!(chi_square(&wrong, &right) > 149.4);
    }

    #[test]
    fn huge_and_zero_weights_are_respected() {
        let table = AliasTable::new(&[5e9, 0.0, 3e9, 1.0]);
        let mut random = Random::new(1, "test");
        let mut seen = [0u32; 4];
        (0..80_000).for_each(|_| seen[table.draw(&mut random) as usize] += 1);
        assert!(seen[0].abs_diff(50_000) < 600 && seen[1] == 0 && seen[3] == 0, "{seen:?}");
    }

    #[test]
    fn a_permutation_visits_each_index_once() {
        for len in [1, 2, 3, 17, 64, 1000] {
            let order = Permutation::new(len, Random::new(1, "test"));
            let mut seen: Vec<_> = (0..len).map(|index| order.at(index)).collect();
            assert!(len < 17 || !seen.is_sorted());
            seen.sort();
            assert_eq!(seen, (0..len).collect::<Vec<_>>());
        }
    }
}
