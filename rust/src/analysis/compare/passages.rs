//! Places in the text that show how a word is used.

use crate::base::{control, error::Result, key::Key};
use crate::corpus::{Corpus, LINE_END, documents::Spans};
use crate::model::vectors::Vectors;
use serde::Serialize;
use std::ops::Range;
use wordvec_kernels::dense;

const TOKENS_ON_EACH_SIDE: usize = 10;
const PASSAGES: usize = 2;
/// Only so many of a word's uses are weighed.
const MOST_USES: usize = 300;

/// A use of a word, among the tokens around it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Passage {
    /// The document's id, or else its position from 0.
    pub document: Key,
    /// The tokens, with spaces between them.
    pub text: String,
}

/// For each word, the uses whose surroundings `vectors` find most like it.
pub fn typical(corpus: &Corpus, vectors: &Vectors, words: &[&Key]) -> Result<Vec<Vec<Passage>>> {
    let vectors = vectors.normalize()?.remove_components(0)?.normalize()?;
    let key_at = |at: usize| corpus.keys.key(corpus.rows[corpus.stream[at] as usize] as usize);
    let mut slots = vec![None; corpus.len()];
    for (slot, word) in words.iter().enumerate() {
        if let Some(row) = corpus.keys.find(word) {
            slots[row] = Some(slot);
        }
    }
    let mut uses = vec![Vec::new(); words.len()];
    for (at, &id) in corpus.stream.iter().enumerate() {
        let slot = corpus.rows.get(id as usize).and_then(|&row| slots[row as usize]);
        if let Some(slot) = slot.filter(|&slot| uses[slot].len() < MOST_USES) {
            uses[slot].push(around(&corpus.stream, at));
        }
    }
    let spans = Spans::new(corpus, control::id_budget())?;
    let row_of = |word: &Key| Some(vectors.table.row(vectors.row(word)?));
    let best = |(&word, mut uses): (&&Key, Vec<Range<usize>>)| {
        control::poll()?;
        let Some(own) = row_of(word) else { return Ok(Vec::new()) };
        let likeness = |places: &Range<usize>| -> f32 {
            let others = places.clone().map(key_at).filter(|other| other != word);
            others.filter_map(|other| Some(dense::dot(&own, &row_of(&other)?))).sum()
        };
        uses.sort_by_cached_key(|places| (-1e6 * likeness(places)) as i64);
        uses.dedup_by(|a, b| a.start < b.end && b.start < a.end);
        let passage = |places: Range<usize>| Passage {
            document: corpus.id_of(spans.at(places.start)),
            text: places.map(|at| key_at(at).to_string()).collect::<Vec<_>>().join(" "),
        };
        Ok(uses.into_iter().take(PASSAGES).map(passage).collect())
    };
    words.iter().zip(uses).map(best).collect()
}

/// The places near `at` in its line.
fn around(stream: &[u32], at: usize) -> Range<usize> {
    let is_word = |id: &&u32| **id < LINE_END;
    let before = stream[..at].iter().rev().take(TOKENS_ON_EACH_SIDE).take_while(is_word).count();
    let after = stream[at + 1..].iter().take(TOKENS_ON_EACH_SIDE).take_while(is_word).count();
    at - before..at + after + 1
}
