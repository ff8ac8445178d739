//! The words of a corpus that a model keeps.

use super::{Corpus, LINE_END};
use crate::base::buffer::Buffer;
use crate::base::error::{Error, Result, ensure};
use crate::text::keys::Keys;

/// The row of a token that the model leaves out.
pub const DROPPED: u32 = u32::MAX;

/// The median count of the words in prose of any length is 1 or 2, and so far below this.
pub const FEW_RARE_WORDS: u64 = 10;

/// Of counts in falling order.
pub fn median_count(counts: &[u64]) -> u64 {
    counts.get(counts.len() / 2).copied().unwrap_or(0)
}

/// A model's rows, by falling count.
#[derive(Clone)]
pub struct Vocabulary {
    pub keys: Keys,
    pub counts: Buffer<u64>,
}

impl Vocabulary {
    /// The commonest `max_vocab` of the words that occur `min_count` times.
    pub fn select(
        keys: &Keys,
        counts: &[u64],
        min_count: u64,
        max_vocab: Option<usize>,
    ) -> Result<Self> {
        let frequent = counts.partition_point(|&count| count >= min_count);
        let highest = counts.first().unwrap_or(&0);
        ensure!(
            frequent > 0,
            Data,
            "no word occurs min_count={min_count} times (the highest count is {highest}): \
             lower min_count or add text"
        );
        let len = frequent.min(max_vocab.unwrap_or(usize::MAX));
        ensure!(
            len >= 2,
            Data,
            "need at least 2 words, but only {:?} is left at min_count={min_count}: \
             lower min_count or add text",
            keys.key(0)
        );
        Ok(Self { keys: keys.select(0..len), counts: counts[..len].to_vec().into() })
    }

    pub fn len(&self) -> usize {
        self.keys.len()
    }

    pub fn require_pairs(&self, corpus: &Corpus) -> Result<()> {
        let kept = |id: &&u32| {
            self.keys.find_bytes(corpus.keys.bytes(corpus.rows[**id as usize] as usize)).is_some()
        };
        let mut lines = corpus.stream.split(|&id| id >= LINE_END);
        let has_pair = lines.any(|line| line.iter().filter(kept).nth(1).is_some());
        if has_pair { Ok(()) } else { Err(Error::NoPairs { after_subsampling: false }) }
    }

    /// For each id of the corpus's stream, its row here or [`DROPPED`].
    pub fn rows_of(&self, corpus: &Corpus) -> Vec<u32> {
        let find = |&row: &u32| self.keys.find_bytes(corpus.keys.bytes(row as usize));
        corpus.rows.iter().map(|row| find(row).map_or(DROPPED, |row| row as u32)).collect()
    }
}
