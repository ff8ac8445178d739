//! From tokens to weighted rows: words, character n-grams and word n-grams, hashed as fastText does.

use crate::base::buffer::Buffer;
use crate::corpus::vocabulary::Vocabulary;
use crate::text::ngrams::{END_OF_LINE, Ngrams, hash};
use crate::text::tokenizer::LABEL_PREFIX;
use serde::{Deserialize, Serialize};
use std::sync::{Arc, LazyLock};
use std::{array::from_fn, ops::Range};

/// How much each feature of a text counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FeatureWeighting {
    /// 1 + log(count), times the feature's rarity among texts, scaled to unit length.
    Tfidf,
    /// All the same, as in fastText.
    Mean,
}

/// So many that few words share one, and so few that a long number cannot be found from its own.
pub const RARE_WORD_BUCKETS: u32 = 1 << 21;

/// 1 + log(count), for the small counts.
static DAMPED: LazyLock<[f32; 32]> = LazyLock::new(|| from_fn(|count| 1.0 + (count as f32).ln()));

/// How the features that have no name get a bucket.
#[derive(Clone, Copy, PartialEq)]
pub struct Hashing {
    pub ngrams: Ngrams,
    pub word_ngrams: usize,
    /// Buckets, after the n-grams', for words that are not in the vocabulary.
    pub rare_word_buckets: u32,
}

impl Hashing {
    pub fn buckets(self) -> u64 {
        u64::from(self.ngrams.buckets) + u64::from(self.rare_word_buckets)
    }

    #[inline]
    pub fn of_word(self, word: &[u8]) -> Option<u32> {
        let own = || self.ngrams.buckets + hash(word) % self.rare_word_buckets;
        (self.rare_word_buckets > 0).then(own)
    }
}

/// A model's rows are its words' and then its buckets'.
#[derive(Clone)]
pub struct Features {
    pub words: Vocabulary,
    pub hashing: Hashing,
    /// Those that have a row, rising.
    pub buckets: Buffer<u32>,
    /// For each 64 buckets, which have a row and how many before them do. Empty if all do.
    ranks: Arc<[(u64, u32)]>,
    /// Whether a mean leaves out the other buckets, where otherwise they count as zeros.
    pub is_pruned: bool,
    /// Each row's weight, chiefly its inverse document frequency, unless the features are a plain mean.
    pub rarity: Option<Buffer<f32>>,
    /// How many training texts had each row, where that is known. Only shrinking needs it.
    pub texts_with: Option<Buffer<u32>>,
}

/// A text's features, in room that can be used again.
#[derive(Default)]
pub struct Found {
    /// Rows with their weights.
    pub rows: Vec<(u32, f32)>,
    hashes: Vec<i32>,
    wrapped: Vec<u8>,
}

impl Found {
    /// Gives each row another number, or drops it.
    #[inline]
    pub fn renumber(&mut self, new: impl Fn(u32) -> Option<u32>) {
        self.rows.retain_mut(|(row, _)| new(*row).map(|new| *row = new).is_some());
    }

    /// Leaves each row once, with the sum of its weights.
    pub fn merge_repeats(&mut self) {
        self.rows.sort_unstable_by_key(|&(row, _)| row);
        self.rows.dedup_by(|next, kept| {
            let is_same = next.0 == kept.0;
            kept.1 += if is_same { next.1 } else { 0.0 };
            is_same
        });
    }
}

impl Features {
    /// `buckets` must rise, and be among those of `hashing`.
    pub fn new(words: Vocabulary, hashing: Hashing, buckets: Buffer<u32>) -> Self {
        let has_all = buckets.len() as u64 == hashing.buckets();
        let len = if has_all { 0 } else { buckets.last().map_or(0, |last| last / 64) + 1 };
        let mut ranks = vec![(0, 0); len as usize];
        for (row, &bucket) in buckets.iter().enumerate().rev().filter(|_| !has_all) {
            let (bits, before) = &mut ranks[bucket as usize / 64];
            *bits |= 1 << (bucket % 64);
            *before = row as u32;
        }
        Self {
            words,
            hashing,
            buckets,
            ranks: ranks.into(),
            is_pruned: false,
            rarity: None,
            texts_with: None,
        }
    }

    /// Every bucket has a row, although none is listed: for finding which are in use.
    pub fn with_all_buckets(words: Vocabulary, hashing: Hashing) -> Self {
        Self { ranks: Arc::new([]), ..Self::new(words, hashing, Vec::new().into()) }
    }

    pub fn len(&self) -> usize {
        self.words.len() + self.buckets.len()
    }

    #[inline]
    pub fn row_of(&self, bucket: u32) -> Option<u32> {
        if self.ranks.is_empty() {
            return Some(bucket);
        }
        let &(bits, before) = self.ranks.get(bucket as usize / 64)?;
        let bit = 1 << (bucket % 64);
        (bits & bit != 0).then(|| before + (bits & (bit - 1)).count_ones())
    }

    /// Calls `emit` with the row of each feature, or `None` if it has none, and with the positions
    /// of its tokens. Labels are passed over, and `</s>` ends the text and is always its last token.
    #[inline]
    pub fn each<'t>(
        &self,
        tokens: impl Iterator<Item = &'t [u8]>,
        room: &mut Found,
        mut emit: impl FnMut(Option<u32>, Range<usize>),
    ) {
        let first_bucket = self.words.len() as u32;
        let row_of = |bucket| self.row_of(bucket).map(|row| first_bucket + row);
        let Hashing { ngrams, word_ngrams, .. } = self.hashing;
        let has_runs = word_ngrams > 1 && ngrams.buckets > 0;
        room.hashes.clear();
        for (at, token) in counted(tokens).enumerate() {
            if let Some(row) = self.words.keys.find_bytes(token) {
                emit(Some(row as u32), at..at + 1);
            } else if let Some(bucket) = self.hashing.of_word(token) {
                emit(row_of(bucket), at..at + 1);
            }
            ngrams.buckets(token, &mut room.wrapped, |bucket| emit(row_of(bucket), at..at + 1));
            if has_runs {
                room.hashes.push(hash(token) as i32);
            }
        }
        for (start, &first) in room.hashes.iter().enumerate() {
            // fastText extends the sign of each hash.
            let mut joined = first as u64;
            for (at, &next) in room.hashes.iter().enumerate().skip(start + 1).take(word_ngrams - 1)
            {
                joined = joined.wrapping_mul(116_049_371).wrapping_add(next as u64);
                emit(row_of((joined % u64::from(ngrams.buckets)) as u32), start..at + 1);
            }
        }
    }

    /// Fills `found` with a row, of weight 1, for each feature. Returns how many have no row.
    #[inline]
    pub fn list<'t>(&self, tokens: impl Iterator<Item = &'t [u8]>, found: &mut Found) -> usize {
        let mut rows = std::mem::take(&mut found.rows);
        rows.clear();
        let mut absent = 0;
        self.each(tokens, found, |row, _| match row {
            Some(row) => rows.push((row, 1.0)),
            None => absent += 1,
        });
        found.rows = rows;
        absent
    }

    /// Fills `found` with the text's rows and their weights. A row may be there more than once.
    /// Returns its *evidence*: what the weights were divided by, but for `</s>`, which is row 0.
    #[inline]
    pub fn find<'t>(&self, tokens: impl Iterator<Item = &'t [u8]>, found: &mut Found) -> f32 {
        let absent = self.count(tokens, found);
        self.weigh(found, if self.is_pruned { 0 } else { absent })
    }

    /// As `list`, but with counts in place of repeats if the weights depend on them.
    #[inline]
    pub fn count<'t>(&self, tokens: impl Iterator<Item = &'t [u8]>, found: &mut Found) -> usize {
        let absent = self.list(tokens, found);
        if self.rarity.is_some() {
            found.merge_repeats();
        }
        absent
    }

    /// Turns counts of rows into their weights, and returns the evidence.
    #[inline]
    pub fn weigh(&self, found: &mut Found, absent: usize) -> f32 {
        let Some(rarity) = &self.rarity else {
            let present: usize = found.rows.iter().map(|&(_, count)| count as usize).sum();
            let share = 1.0 / (present + absent) as f32;
            found.rows.iter_mut().for_each(|(_, weight)| *weight *= share);
            return present.saturating_sub(1) as f32;
        };
        let damped = &*DAMPED;
        for (row, weight) in &mut found.rows {
            let count = damped.get(*weight as usize).copied().unwrap_or_else(|| 1.0 + weight.ln());
            *weight = rarity[*row as usize] * count;
        }
        let squares = found.rows.iter().map(|(_, weight)| weight * weight).sum::<f32>();
        let end = found.rows.first().map_or(0.0, |(_, weight)| weight * weight);
        let length = squares.sqrt();
        found.rows.iter_mut().for_each(|(_, weight)| *weight /= length);
        (squares - end).sqrt()
    }
}

/// The tokens that [`Features::each`] gives positions to.
pub fn counted<'t>(tokens: impl Iterator<Item = &'t [u8]>) -> impl Iterator<Item = &'t [u8]> {
    let words = tokens.take_while(|&token| token != END_OF_LINE);
    words.filter(|token| !token.starts_with(LABEL_PREFIX)).chain([END_OF_LINE])
}
