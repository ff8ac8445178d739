//! Rewriting the stream with its phrases joined.
//!
//! Workers score the runs. One thread then joins them from the left, so the result is the same
//! wherever a line is cut into chunks.

use super::candidates::Candidates;
use crate::base::error::{Result, ensure};
use crate::base::{control::Watch, key::KeyKind, spool::Spool};
use crate::corpus::encode::{MAX_WORDS, rank};
use crate::corpus::{Corpus, LINE_END};
use crate::text::interner::{Interner, Strings};
use crate::text::phrases::spell_rule;
use hashbrown::HashMap;
use rayon::prelude::*;
use std::ops::Range;

const UNSEEN: u32 = u32::MAX;

/// The rules of all passes so far, with their scores.
#[derive(Default)]
pub struct Rules {
    pub spellings: Interner,
    pub scores: Vec<f64>,
}

/// The new vocabulary, numbered by first appearance. A word that is always joined drops out.
struct Renumbering<'a> {
    old: &'a Corpus,
    /// The new id of each old row, and after those of each new phrase.
    ids: Vec<u32>,
    phrases: HashMap<Vec<u8>, usize>,
    words: Strings,
    counts: Vec<u64>,
}

impl Renumbering<'_> {
    /// Counts one token and returns its new id. `spelling` is asked only at its first appearance.
    #[inline]
    fn take<'s>(&mut self, place: usize, spelling: impl FnOnce() -> &'s [u8]) -> u32 {
        let id = &mut self.ids[place];
        if *id == UNSEEN {
            *id = self.counts.len() as u32;
            self.words.push(spelling());
            self.counts.push(0);
        }
        self.counts[*id as usize] += 1;
        *id
    }

    fn copy(&mut self, positions: Range<usize>, out: &mut Vec<u32>) {
        let keys = &self.old.keys;
        let rows = &*self.old.rows;
        out.extend(self.old.stream[positions].iter().map(|&id| {
            if id >= LINE_END {
                return id;
            }
            let row = rows[id as usize] as usize;
            self.take(row, || keys.bytes(row))
        }));
    }

    fn phrase(&mut self, phrase: &[u8]) -> u32 {
        let place = *self.phrases.entry_ref(phrase).or_insert_with(|| {
            self.old.keys.find_bytes(phrase).unwrap_or_else(|| {
                self.ids.push(UNSEEN);
                self.ids.len() - 1
            })
        });
        self.take(place, || phrase)
    }
}

/// Joins the runs that `score` gives a score, from their positions and hash. Each is added to
/// `rules`, also one that an overlap keeps apart.
pub fn join(
    candidates: &Candidates,
    score: impl Fn(Range<usize>, u64) -> Option<f64> + Sync,
    pass: u8,
    rules: &mut Rules,
    budget: usize,
    watch: &Watch,
) -> Result<Corpus> {
    let old = candidates.corpus;
    let ids = &*candidates.corpus.stream;
    let passing = |chunk: &Range<usize>| {
        let mut runs = Vec::new();
        candidates.each(chunk.clone(), |run, hash| {
            runs.extend(score(run.clone(), hash).map(|score| (run, score)));
        });
        runs
    };
    let mut new = Renumbering {
        old,
        ids: vec![UNSEEN; old.len()],
        phrases: HashMap::new(),
        words: Strings::default(),
        counts: Vec::new(),
    };
    let mut stream = Spool::new(budget);
    let mut out = Vec::new();
    let mut copied = 0;
    let mut words = Vec::new();
    let mut rule = Vec::new();
    for batch in candidates.batches() {
        watch.check()?;
        let scored: Vec<_> = batch.par_iter().map(passing).collect();
        for (chunk, runs) in batch.into_iter().zip(scored) {
            for (run, score) in runs {
                let rows = ids[run.clone()].iter().map(|&id| old.rows[id as usize] as usize);
                words.clear();
                words.extend(rows.map(|row| old.keys.bytes(row)));
                let phrase = spell_rule(&mut rule, pass, &words);
                if run.start >= copied {
                    new.copy(copied..run.start, &mut out);
                    out.push(new.phrase(phrase));
                    copied = run.end;
                }
                if rules.spellings.intern(&rule) as usize == rules.scores.len() {
                    rules.scores.push(score);
                }
            }
            if copied < chunk.end {
                new.copy(copied..chunk.end, &mut out);
                copied = chunk.end;
            }
            ensure!(
                new.counts.len().max(rules.scores.len()) <= MAX_WORDS,
                Data,
                "the corpus has over {MAX_WORDS} distinct words or phrases: raise the threshold"
            );
            stream.extend(&out)?;
            out.clear();
            watch.advance(chunk.len() as u64);
        }
    }
    ensure!(old.weights.is_none(), Setting, "weighted events take no phrases");
    let (keys, counts, rows) = rank(&new.words, &new.counts, KeyKind::Text);
    let stream = stream.finish()?;
    let tokens = counts.iter().sum();
    Ok(Corpus { keys, counts, rows, stream, tokens, ..old.clone() })
}
