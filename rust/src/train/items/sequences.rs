//! A corpus as sequences of weighted items, of which some last ones may be held out.

use crate::base::{buffer::Buffer, control, error::Result, memory};
use crate::corpus::vocabulary::{DROPPED, Vocabulary};
use crate::corpus::{Corpus, LINE_END, documents::Spans};
use crate::train::held_out::Fold;
use std::ops::Range;
use xxhash_rust::xxh3::xxh3_64;

const HELD_OUT: usize = 9000;
/// So that one huge order does not outweigh all others, no event counts for more than this many
/// times the 99th percentile.
const HEAVIEST: f32 = 10.0;

/// A window looks no further than this for each of its events, however many it passes over.
const PLACES_FOR_AN_EVENT: usize = 50;

/// An item's row, and the weight of its event.
pub type Event = (u32, f32);

#[derive(Clone)]
pub struct Sequences {
    corpus: Corpus,
    /// For each of the corpus's ids, its row or `DROPPED`.
    rows: Buffer<u32>,
    pub items: usize,
    /// The most that a weight may be, and the factor that brings their mean to 1.
    scale: (f32, f32),
    /// Where the sequences lie whose last item is held out.
    pub held_out: Vec<Range<usize>>,
    /// A bit for each place in the stream, if any is held out.
    is_hidden: Buffer<u64>,
}

impl Sequences {
    pub fn new(corpus: &Corpus, vocabulary: &Vocabulary) -> Result<Self> {
        let scale = corpus.weights.as_deref().map_or((1.0, 1.0), |weights| {
            let all = || weights.iter().copied().filter(|&own| own > 0.0);
            let mut sample = Vec::from_iter(all().step_by(1 + weights.len() / 100_000));
            sample.sort_unstable_by(f32::total_cmp);
            let most = HEAVIEST * sample[(sample.len() - 1) * 99 / 100];
            let total: f64 = all().map(|own| f64::from(own.min(most))).sum();
            (most, (corpus.tokens() as f64 / total) as f32)
        });
        let rows = vocabulary.rows_of(corpus).into();
        let (held_out, is_hidden) = (Vec::new(), Vec::new().into());
        Ok(Self {
            corpus: corpus.clone(),
            rows,
            items: vocabulary.len(),
            scale,
            held_out,
            is_hidden,
        })
    }

    /// The same without the last item of some sequences.
    pub fn without_some_last(&self, seed: u64) -> Result<Self> {
        let spans = Spans::of_lines(&self.corpus, control::id_budget())?;
        // As far as the first event of its last item's run.
        let span = |line: usize| {
            let whole = spans.of(line);
            let last = (whole.start..whole.end - 1).rfind(|&at| !self.is_repeat(at));
            whole.start..last.map_or(whole.start, |at| at + 1)
        };
        let ids = |line: usize| &self.corpus.stream[span(line)];
        let content = |line| xxh3_64(bytemuck::cast_slice(ids(line)));
        let folds = Fold::scattered(spans.len(), HELD_OUT, seed, content);
        let ends_in_new = |&&line: &&usize| {
            ids(line)
                .split_last()
                .is_some_and(|(last, rest)| !rest.is_empty() && !rest.contains(last))
        };
        let lines = folds.iter().flat_map(Fold::held_out).filter(ends_in_new);
        let held_out = Vec::from_iter(lines.map(|&line| span(line)));
        let mut is_hidden = memory::filled(0u64, self.len().div_ceil(64))?;
        held_out.iter().map(|own| own.end - 1).for_each(|at| is_hidden[at / 64] |= 1 << (at % 64));
        Ok(Self { held_out, is_hidden: is_hidden.into(), ..self.clone() })
    }

    /// The places: one for each event, and one after each sequence.
    pub fn len(&self) -> usize {
        self.corpus.stream.len()
    }

    pub fn events(&self) -> u64 {
        self.corpus.tokens()
    }

    #[inline]
    pub fn is_end(&self, at: usize) -> bool {
        self.corpus.stream[at] >= LINE_END
    }

    #[inline]
    fn is_repeat(&self, at: usize) -> bool {
        at > 0 && self.corpus.stream[at] == self.corpus.stream[at - 1]
    }

    /// The event at a place, whether or not it is held out. A run of one item, as when a page is
    /// loaded again, is one event.
    #[inline]
    pub fn reveal(&self, at: usize) -> Option<Event> {
        if self.is_repeat(at) {
            return None;
        }
        let row = *self.rows.get(self.corpus.stream[at] as usize).filter(|&&row| row != DROPPED)?;
        let (most, factor) = self.scale;
        Some((row, self.corpus.weights.as_ref().map_or(1.0, |all| all[at].min(most) * factor)))
    }

    #[inline]
    pub fn at(&self, at: usize) -> Option<Event> {
        let is_hidden = self.is_hidden.get(at / 64).is_some_and(|bits| bits >> (at % 64) & 1 == 1);
        self.reveal(at).filter(|_| !is_hidden)
    }

    /// The first events at some places, as far as the first end of a sequence.
    #[inline]
    fn along(
        &self,
        places: impl Iterator<Item = usize>,
        most: usize,
    ) -> impl Iterator<Item = Event> {
        let places = places.take(PLACES_FOR_AN_EVENT * most).take_while(|&at| !self.is_end(at));
        places.filter_map(|at| self.at(at)).take(most)
    }

    /// Those of its sequence up to `window` events before a place, the nearest first.
    #[inline]
    pub fn before(&self, at: usize, window: usize) -> impl Iterator<Item = Event> {
        self.along((0..at).rev(), window)
    }

    #[inline]
    pub fn after(&self, at: usize, window: usize) -> impl Iterator<Item = Event> {
        self.along(at + 1..self.len(), window)
    }

    /// For each item, the number of its events and the sum of their weights.
    pub fn totals(&self) -> Result<Vec<(usize, f64)>> {
        let mut totals = memory::filled((0, 0.0), self.items)?;
        for (row, weight) in (0..self.len()).filter_map(|at| self.at(at)) {
            totals[row as usize].0 += 1;
            totals[row as usize].1 += f64::from(weight);
        }
        Ok(totals)
    }
}
