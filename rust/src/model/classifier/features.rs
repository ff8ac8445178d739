//! From tokens to weighted rows: words, character n-grams and word n-grams, hashed as fastText does.

use crate::base::buffer::Buffer;
use crate::corpus::vocabulary::Vocabulary;
use crate::text::ngrams::{END_OF_LINE, Ngrams, hash};
use crate::text::tokenizer::LABEL_PREFIX;
use serde::{Deserialize, Serialize};
use std::{ops::Range, sync::Arc};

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

/// A model's rows are its words' and then its buckets'.
#[derive(Clone)]
pub struct Features {
    pub words: Vocabulary,
    pub ngrams: Ngrams,
    pub word_ngrams: usize,
    /// Those that have a row, rising.
    pub buckets: Buffer<u32>,
    /// For each 64 buckets, which have a row and how many before them do. Empty if all do.
    ranks: Arc<[(u64, u32)]>,
    /// Whether a mean leaves out the other buckets, where otherwise they count as zeros.
    pub is_pruned: bool,
    /// Each row's inverse document frequency, unless the features are a plain mean.
    pub rarity: Option<Buffer<f32>>,
}

/// A text's features, in room that can be used again.
#[derive(Default)]
pub struct Found {
    /// Rows with their weights.
    pub rows: Vec<(u32, f32)>,
    hashes: Vec<i32>,
    wrapped: Vec<u8>,
}

impl Features {
    /// `buckets` must rise, and be among those of `ngrams`.
    pub fn new(
        words: Vocabulary,
        ngrams: Ngrams,
        word_ngrams: usize,
        buckets: Buffer<u32>,
    ) -> Self {
        let has_all = buckets.len() == ngrams.buckets as usize;
        let len = if has_all { 0 } else { buckets.last().map_or(0, |last| last / 64) + 1 };
        let mut ranks = vec![(0, 0); len as usize];
        for (row, &bucket) in buckets.iter().enumerate().rev().filter(|_| !has_all) {
            let (bits, before) = &mut ranks[bucket as usize / 64];
            *bits |= 1 << (bucket % 64);
            *before = row as u32;
        }
        Self {
            words,
            ngrams,
            word_ngrams,
            buckets,
            ranks: ranks.into(),
            is_pruned: false,
            rarity: None,
        }
    }

    /// Every bucket has a row, although none is listed: for finding which are in use.
    pub fn with_all_buckets(words: Vocabulary, ngrams: Ngrams, word_ngrams: usize) -> Self {
        Self { ranks: Arc::new([]), ..Self::new(words, ngrams, word_ngrams, Vec::new().into()) }
    }

    pub fn len(&self) -> usize {
        self.words.len() + self.buckets.len()
    }

    #[inline]
    fn row_of(&self, bucket: u32) -> Option<u32> {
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
        let has_runs = self.word_ngrams > 1 && self.ngrams.buckets > 0;
        room.hashes.clear();
        for (at, token) in counted(tokens).enumerate() {
            if let Some(row) = self.words.keys.find_bytes(token) {
                emit(Some(row as u32), at..at + 1);
            }
            self.ngrams
                .buckets(token, &mut room.wrapped, |bucket| emit(row_of(bucket), at..at + 1));
            if has_runs {
                room.hashes.push(hash(token) as i32);
            }
        }
        for (start, &first) in room.hashes.iter().enumerate() {
            // fastText extends the sign of each hash.
            let mut joined = first as u64;
            for (at, &next) in
                room.hashes.iter().enumerate().skip(start + 1).take(self.word_ngrams - 1)
            {
                joined = joined.wrapping_mul(116_049_371).wrapping_add(next as u64);
                emit(row_of((joined % u64::from(self.ngrams.buckets)) as u32), start..at + 1);
            }
        }
    }

    /// Fills `found` with the text's rows and their weights. A row may be there more than once.
    #[inline]
    pub fn find<'t>(&self, tokens: impl Iterator<Item = &'t [u8]>, found: &mut Found) {
        let mut rows = std::mem::take(&mut found.rows);
        rows.clear();
        let mut absent = 0;
        self.each(tokens, found, |row, _| match row {
            Some(row) => rows.push((row, 1.0)),
            None => absent += 1,
        });
        if let Some(rarity) = &self.rarity {
            merge_repeats(&mut rows);
            weigh_by_rarity(&mut rows, rarity);
        } else {
            let share = 1.0 / (rows.len() + if self.is_pruned { 0 } else { absent }) as f32;
            rows.iter_mut().for_each(|(_, weight)| *weight = share);
        }
        found.rows = rows;
    }
}

/// The tokens that [`Features::each`] gives positions to.
pub fn counted<'t>(tokens: impl Iterator<Item = &'t [u8]>) -> impl Iterator<Item = &'t [u8]> {
    let words = tokens.take_while(|&token| token != END_OF_LINE);
    words.filter(|token| !token.starts_with(LABEL_PREFIX)).chain([END_OF_LINE])
}

/// Leaves each row once, with the sum of its weights.
pub fn merge_repeats(rows: &mut Vec<(u32, f32)>) {
    rows.sort_unstable_by_key(|&(row, _)| row);
    rows.dedup_by(|next, kept| {
        let is_same = next.0 == kept.0;
        kept.1 += if is_same { next.1 } else { 0.0 };
        is_same
    });
}

/// From counts to [`FeatureWeighting::Tfidf`].
pub fn weigh_by_rarity(rows: &mut [(u32, f32)], rarity: &[f32]) {
    for (row, weight) in rows.iter_mut() {
        *weight = rarity[*row as usize] * if *weight > 1.0 { 1.0 + weight.ln() } else { 1.0 };
    }
    let length = rows.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt();
    rows.iter_mut().for_each(|(_, weight)| *weight /= length);
}
