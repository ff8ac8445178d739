//! Drawing negatives. Their rows are random reads from memory, so sharing them is most of the speed.

use crate::random::{Aim, AliasTable, Random};

/// Enough rows to vary the negatives, and few enough to stay in the second-level cache.
const POOL_LEN: usize = 128;
const STEPS_AT_A_TIME: usize = 16;

/// The noise distribution, and how it is used.
pub struct Noise {
    table: AliasTable,
    pub negatives: usize,
    /// How many of a step's negatives are newly drawn. The rest are drawn from recent ones.
    fresh: usize,
}

impl Noise {
    pub fn new(counts: &[u64], exponent: f64, negatives: usize, fresh: usize) -> Self {
        let weight = |&n: &u64| if n == 0 { 0.0 } else { (n as f64).powf(exponent) };
        let table = AliasTable::new(&counts.iter().map(weight).collect::<Vec<_>>());
        Self { table, negatives, fresh }
    }
}

/// A worker's negatives, each as the row that `find` gives for its word.
///
/// They are drawn for many steps at a time, which is faster and lets their rows be fetched early.
/// Each step's negatives follow a free place, so that with its target they make one list.
pub struct Negatives<'a, T> {
    noise: &'a Noise,
    /// The last draws, in a ring.
    recent: Vec<T>,
    /// Where the last draw went.
    head: usize,
    /// The next new draws, whose slots are on their way from memory.
    aims: Vec<Aim>,
    lists: Vec<T>,
    /// Where the next step's list starts.
    next: usize,
}

impl<'a, T: Copy> Negatives<'a, T> {
    pub fn new(noise: &'a Noise, random: &mut Random, find: impl Fn(u32) -> T) -> Self {
        let len = POOL_LEN.max(2 * noise.negatives).next_power_of_two();
        let recent = noise.table.draw_many(len, random).map(find).collect();
        let mut aims = Vec::new();
        noise.table.aim_many(STEPS_AT_A_TIME * noise.fresh, random, &mut aims);
        Self { noise, recent, head: 0, aims, lists: Vec::new(), next: 0 }
    }

    /// This step's list and the next one's. Each starts with its free place.
    #[inline(always)]
    pub fn advance(&mut self, random: &mut Random, find: impl Fn(u32) -> T) -> [&mut [T]; 2] {
        let len = 1 + self.noise.negatives;
        if self.next + 2 * len > self.lists.len() {
            self.draw_more(random, find);
        }
        self.next += len;
        let (own, next) = self.lists[self.next - len..self.next + len].split_at_mut(len);
        [own, next]
    }

    #[inline(never)]
    fn draw_more(&mut self, random: &mut Random, find: impl Fn(u32) -> T) {
        let Noise { ref table, negatives, fresh } = *self.noise;
        let Self { recent, head, aims, lists, next, .. } = self;
        let mask = recent.len() - 1;
        lists.drain(..std::mem::take(next));
        let start = lists.len();
        lists.resize(start + STEPS_AT_A_TIME * (1 + negatives), recent[0]);
        for (list, aims) in
            lists[start..].chunks_exact_mut(1 + negatives).zip(aims.chunks_exact(fresh))
        {
            let (new, old) = list[1..].split_at_mut(fresh);
            for four in old.chunks_mut(4) {
                let mut bits = random.bits();
                for negative in four {
                    *negative = recent[bits as usize & mask];
                    bits >>= 16;
                }
            }
            for (negative, &aim) in new.iter_mut().zip(aims) {
                *negative = find(table.settle(aim));
                *head = (*head + 1) & mask;
                recent[*head] = *negative;
            }
        }
        aims.clear();
        table.aim_many(STEPS_AT_A_TIME * fresh, random, aims);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pooled_negatives_follow_the_noise_distribution() {
        let noise = Noise::new(&[256, 81, 16, 1], 0.75, 5, 1);
        let mut random = Random::new(1, "test");
        let mut pool = Negatives::new(&noise, &mut random, |word| word);
        let mut seen = [0.0f64; 4];
        for _ in 0..200_000 {
            let [own, _] = pool.advance(&mut random, |word| word);
            own[1..].iter().for_each(|&word| seen[word as usize] += 1e-6);
        }
        let expected = [0.64, 0.27, 0.08, 0.01];
        assert!(
            seen.iter().zip(expected).all(|(seen, share)| (seen - share).abs() < 4e-3),
            "{seen:?}"
        );
    }
}
