//! The runs of the stream that could be phrases: two words with only connectors between them.
//!
//! Runs are counted by spelling, as in gensim: `a_b c`, `a b_c` and the word `a_b_c` share one
//! count. A 64-bit hash stands for the spelling. It is a polynomial over the parts between
//! underscores, so a run's hash follows from its words' without touching their bytes.

use crate::base::{control, error::Result, key::Key};
use crate::corpus::{Corpus, LINE_END};
use crate::text::phrases::JOINT;
use hashbrown::HashMap;
use rayon::prelude::*;
use std::{collections::BTreeSet, ops::Range};
use xxhash_rust::xxh3::xxh3_64;

/// The positions of the stream in one unit of work.
const CHUNK_LEN: usize = 1 << 15;
const BASE: u64 = 0x9E37_79B9_7F4A_7C15;

#[derive(Clone, Copy)]
pub struct Word {
    pub hash: u64,
    /// `BASE` to the power of the number of parts.
    shift: u64,
    pub is_connector: bool,
}

pub struct Candidates<'a> {
    pub corpus: &'a Corpus,
    /// By id of the stream.
    pub words: Vec<Word>,
}

impl<'a> Candidates<'a> {
    pub fn new(corpus: &'a Corpus, connectors: &BTreeSet<String>) -> Self {
        let word = |&row: &u32| {
            let bytes = corpus.keys.bytes(row as usize);
            let mut hash = 0_u64;
            let mut shift = 1_u64;
            for part in bytes.split(|&byte| byte == JOINT) {
                hash = hash.wrapping_mul(BASE).wrapping_add(xxh3_64(part));
                shift = shift.wrapping_mul(BASE);
            }
            let is_connector = str::from_utf8(bytes).is_ok_and(|word| connectors.contains(word));
            Word { hash, shift, is_connector }
        };
        Self { corpus, words: corpus.rows.par_iter().map(word).collect() }
    }

    /// The stream in batches of chunks, each batch enough to keep the pool busy.
    pub fn batches(&self) -> impl Iterator<Item = Vec<Range<usize>>> {
        let cut = |range: Range<usize>, len| {
            range.clone().step_by(len).map(move |start| start..range.end.min(start + len))
        };
        let batch_len = CHUNK_LEN * 8 * rayon::current_num_threads().min(32);
        cut(0..self.corpus.stream.len(), batch_len)
            .map(move |batch| cut(batch, CHUNK_LEN).collect())
    }

    /// Calls `emit` with the positions and hash of each run that starts in `chunk`, in order.
    #[inline]
    pub fn each(&self, chunk: Range<usize>, mut emit: impl FnMut(Range<usize>, u64)) {
        let mut open: Option<(usize, u64)> = None;
        for (&id, at) in self.corpus.stream[chunk.start..].iter().zip(chunk.start..) {
            if at >= chunk.end && open.is_none_or(|(start, _)| start >= chunk.end) {
                return;
            }
            if id >= LINE_END {
                open = None;
                continue;
            }
            let word = self.words[id as usize];
            open = open.map(|(start, hash)| {
                (start, hash.wrapping_mul(word.shift).wrapping_add(word.hash))
            });
            if !word.is_connector
                && let Some((start, hash)) = open.replace((at, word.hash))
            {
                emit(start..at + 1, hash);
            }
        }
    }
}

impl Corpus {
    /// Every run that could be a phrase, spelt with `joint`, and its count. Unlike learning, this
    /// holds them all in memory, for callers that score them in their own way.
    #[doc(hidden)]
    pub fn count_runs(&self, connectors: Vec<String>, joint: &str) -> Result<Vec<(Key, u64)>> {
        let spell = |ids: &[u32]| {
            let words = ids.iter().map(|&id| self.keys.bytes(self.rows[id as usize] as usize));
            Key::Text(words.collect::<Vec<_>>().join(joint.as_bytes()))
        };
        control::supervise(|watch| {
            let candidates = Candidates::new(self, &connectors.into_iter().collect());
            let mut places = HashMap::new();
            let mut counts: Vec<(&[u32], u64)> = Vec::new();
            for chunk in candidates.batches().flatten() {
                watch.check()?;
                candidates.each(chunk, |run, _| {
                    let ids = &self.stream[run];
                    let place = *places.entry(ids).or_insert_with(|| {
                        counts.push((ids, 0));
                        counts.len() - 1
                    });
                    counts[place].1 += 1;
                });
            }
            Ok(counts.into_iter().map(|(ids, count)| (spell(ids), count)).collect())
        })
    }
}
