//! Random words in place of the groups' own: what any groups would give on this model.

use crate::base::key::Key;
use crate::model::vectors::Vectors;
use hashbrown::{HashMap, HashSet};
use std::ops::Range;
use wordvec_kernels::random::Random;

/// The size of the first band of rows. Each later band is as large as all before it.
const FIRST_BAND: usize = 512;

/// Frequency shapes a vector and orders a model's rows, so a word's stand-in comes from its own
/// band of rows. The word itself is among the candidates, which makes the test a permutation test.
pub struct StandIns<'a> {
    vectors: &'a Vectors,
    /// The rows that may stand in, rising.
    candidates: Vec<usize>,
}

impl<'a> StandIns<'a> {
    pub fn new(vectors: &'a Vectors, neutral: &[Key]) -> Self {
        let neutral: HashSet<usize> = neutral.iter().filter_map(|word| vectors.row(word)).collect();
        let norms = vectors.table.norms();
        let is_candidate = |row: &usize| norms[*row] > 0.0 && !neutral.contains(row);
        Self { vectors, candidates: (0..vectors.len()).filter(is_candidate).collect() }
    }

    /// `sets`, with each distinct word replaced by a distinct random one while its band has any.
    pub fn draw(&self, sets: &[Vec<Key>], random: &mut Random) -> Vec<Vec<Key>> {
        let mut chosen: HashMap<&Key, Key> = HashMap::new();
        let mut taken: HashMap<usize, HashSet<usize>> = HashMap::new();
        for word in sets.iter().flatten() {
            let band = self.band(word);
            let taken = taken.entry(band.start).or_default();
            chosen.entry(word).or_insert_with(|| {
                while taken.len() < band.len() {
                    let at = band.start + random.below(band.len());
                    if taken.insert(at) {
                        return self.vectors.keys.key(self.candidates[at]);
                    }
                }
                word.clone()
            });
        }
        sets.iter().map(|set| set.iter().map(|word| chosen[word].clone()).collect()).collect()
    }

    /// The places in `candidates` of words about as frequent. One without a row counts as rarest.
    fn band(&self, word: &Key) -> Range<usize> {
        let row = self.vectors.row(word).unwrap_or(usize::MAX);
        let place = self.candidates.partition_point(|&candidate| candidate < row);
        let mut band = 0..FIRST_BAND;
        // The last band takes in what would be too small a one.
        while band.end + FIRST_BAND <= self.candidates.len() {
            if place < band.end {
                return band;
            }
            band = band.end..2 * band.end;
        }
        band.start..self.candidates.len()
    }
}
