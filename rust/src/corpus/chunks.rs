//! The corpus as stochastic trainers see it: shuffled, subsampled, and cut by token count.
//!
//! The stream is cut at fixed positions into *pieces*, whose order is shuffled each epoch, since
//! real corpora are sorted by date or topic. A *chunk* is a run of shuffled pieces: the unit of
//! work and of random streams. A piece that starts or ends inside a line borrows a window of
//! tokens from beyond the cut, so no pair is lost and lines may have any length.

use super::documents::Spans;
use super::vocabulary::{DROPPED, Vocabulary};
use super::{Corpus, LINE_END};
use std::ops::Range;
use wordvec_kernels::random::{Permutation, Random};
use wordvec_kernels::simd::prefetch;
pub use wordvec_kernels::window::Chunk;
use wordvec_kernels::window::Line;

const PIECE_LEN: usize = 512;
const PIECES_PER_CHUNK: usize = 32;
/// The positions of the stream, tokens and line ends, in one chunk.
pub const CHUNK_LEN: usize = PIECE_LEN * PIECES_PER_CHUNK;

#[derive(Clone, Copy)]
struct Entry {
    row: u32,
    /// The chance of surviving, out of 2^32 - 1.
    keep: u32,
}

pub struct Chunks {
    corpus: Corpus,
    /// How much of the stream is trained on, and the tokens in that.
    end: usize,
    tokens: u64,
    entries: Vec<Entry>,
    counts: Vec<u64>,
    window: usize,
    seed: u64,
    spans: Option<Spans>,
}

impl Chunks {
    /// `sample` is word2vec's threshold for thinning frequent words; 0 keeps them all.
    /// `counts` are those of the model's rows in all the text that is trained on.
    pub fn new(
        corpus: &Corpus,
        vocabulary: &Vocabulary,
        counts: Vec<u64>,
        sample: f64,
        window: usize,
        seed: u64,
    ) -> Self {
        let rows = vocabulary.rows_of(corpus);
        let threshold = sample * counts.iter().sum::<u64>() as f64;
        let entry = |row: u32| {
            let ratio = counts.get(row as usize).map_or(0.0, |&count| threshold / count as f64);
            let chance = if sample == 0.0 && row != DROPPED { 1.0 } else { ratio.sqrt() + ratio };
            Entry { row, keep: (chance * f64::from(u32::MAX)) as u32 }
        };
        let entries = rows.into_iter().map(entry).collect();
        Self {
            corpus: corpus.clone(),
            end: corpus.stream.len(),
            tokens: corpus.tokens,
            entries,
            counts,
            window,
            seed,
            spans: None,
        }
    }

    /// Makes each chunk tell the document of its lines, and keep lines of a single token.
    pub fn with_documents(self, spans: Spans) -> Self {
        Self { spans: Some(spans), ..self }
    }

    /// How often each of the model's rows occurs in that text.
    pub fn counts(&self) -> &[u64] {
        &self.counts
    }

    /// How often each of the model's rows is expected to survive subsampling in an epoch.
    pub fn uses(&self) -> Vec<f64> {
        let mut uses = vec![0.0; self.counts.len()];
        for &Entry { row, keep } in self.entries.iter().filter(|entry| entry.row != DROPPED) {
            uses[row as usize] =
                self.counts[row as usize] as f64 * f64::from(keep) / f64::from(u32::MAX);
        }
        uses
    }

    pub fn tokens(&self) -> u64 {
        self.tokens
    }

    /// The number of chunks in an epoch.
    pub fn len(&self) -> usize {
        self.end.div_ceil(CHUNK_LEN)
    }

    /// Takes up to `most` tokens off the end, in whole lines where they fit, and returns them.
    pub fn hold_out(&mut self, most: usize) -> Chunk {
        let tail = &self.corpus.stream[self.end - most.min(self.end)..self.end];
        let first_end =
            tail.iter().position(|&id| id >= LINE_END).filter(|&at| at + 1 < tail.len());
        let tail = &tail[first_end.map_or(0, |at| at + 1)..];
        let mut chunk = Chunk::default();
        for ids in tail.split(|&id| id >= LINE_END) {
            let start = chunk.rows.len();
            chunk.rows.extend(
                ids.iter().map(|&id| self.entries[id as usize].row).filter(|&row| row != DROPPED),
            );
            chunk
                .lines
                .push(Line { context: start..chunk.rows.len(), centres: start..chunk.rows.len() });
            chunk.tokens += ids.len() as u64;
        }
        self.end -= tail.len();
        self.tokens -= chunk.tokens;
        chunk
    }

    /// Fills `chunk` with the `index`th chunk of an epoch.
    pub fn read(&self, epoch: usize, index: usize, chunk: &mut Chunk) {
        let pieces = self.end.div_ceil(PIECE_LEN);
        let order = Permutation::new(pieces, Random::new(self.seed, "order").branch(epoch as u64));
        let mut random = Random::new(self.seed, "sample").branch(epoch as u64).branch(index as u64);
        chunk.rows.clear();
        chunk.lines.clear();
        chunk.documents.clear();
        chunk.tokens = 0;
        chunk.elapsed = (index * PIECES_PER_CHUNK) as f32 / pieces as f32;
        for turn in (index * PIECES_PER_CHUNK..pieces).take(PIECES_PER_CHUNK) {
            self.read_piece(order.at(turn), &mut random, chunk);
        }
    }

    fn read_piece(&self, piece: usize, random: &mut Random, chunk: &mut Chunk) {
        let (before, rest) = self.corpus.stream[..self.end].split_at(piece * PIECE_LEN);
        let (own, after) = rest.split_at(PIECE_LEN.min(rest.len()));
        // Training has pushed the entries out of the cache since the last chunk.
        own.iter().for_each(|&id| prefetch(self.entries.as_ptr().wrapping_add(id as usize)));
        let rows = &mut chunk.rows;
        let mut offset = 0;
        let mut start = rows.len();
        self.borrow(before.iter().rev(), random, rows);
        rows[start..].reverse();
        for part in own.split(|&id| id >= LINE_END) {
            let first = rows.len();
            // Always write and sometimes advance: a branch here would be mispredicted half the time.
            rows.resize(first + part.len(), 0);
            let mut end = first;
            for &id in part {
                let entry = self.entries[id as usize];
                rows[end] = entry.row;
                end += usize::from(survives(entry, random));
            }
            rows.truncate(end);
            if offset + part.len() == own.len() {
                self.borrow(after.iter(), random, rows);
            }
            if end > first && (rows.len() - start > 1 || self.spans.is_some()) {
                chunk
                    .documents
                    .extend(self.spans.iter().map(|spans| spans.at(before.len() + offset)));
                chunk.lines.push(Line { context: start..rows.len(), centres: first..end });
            }
            chunk.tokens += part.len() as u64;
            start = rows.len();
            offset += part.len() + 1;
        }
    }

    /// Appends up to a window of surviving tokens from the rest of a line.
    fn borrow<'a>(
        &self,
        ids: impl Iterator<Item = &'a u32>,
        random: &mut Random,
        rows: &mut Vec<u32>,
    ) {
        let line = ids.take_while(|&&id| id < LINE_END).map(|&id| self.entries[id as usize]);
        let survivors = line.filter(|&entry| survives(entry, random));
        rows.extend(survivors.map(|entry| entry.row).take(self.window));
    }
}

#[inline]
fn survives(entry: Entry, random: &mut Random) -> bool {
    // Never true of 0, and always of the highest number.
    (random.bits() as u32).min(u32::MAX - 1) < entry.keep
}

/// The positions within `reach` of `centre`, inside `line`, without the centre.
#[inline]
pub fn window(
    line: &Range<usize>,
    centre: usize,
    reach: usize,
) -> impl Iterator<Item = usize> + use<> {
    let first = centre.saturating_sub(reach).max(line.start);
    let end = centre.saturating_add(reach).min(line.end - 1);
    (first..end).map(move |at| at + usize::from(at >= centre))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::key::Key;

    #[test]
    fn an_epoch_sees_exactly_the_pairs_of_the_corpus() {
        let mut random = Random::new(1, "test");
        let lengths = [1, 510, 1, 511, 512, 3, 40_000, 2, 700];
        let lines =
            lengths.map(|n| (0..n).map(|_| format!("w{}", random.below(99))).collect::<Vec<_>>());
        let corpus = Corpus::from_tokens(lines).unwrap();
        let vocabulary = Vocabulary::select(&corpus.keys, &corpus.counts, 1, None).unwrap();
        let chunks = Chunks::new(&corpus, &vocabulary, corpus.counts.to_vec(), 0.0, 3, 1);
        let mut chunk = Chunk::default();
        let mut seen = Vec::<(Key, Key)>::new();
        let mut tokens = 0;
        for index in 0..chunks.len() {
            chunks.read(0, index, &mut chunk);
            tokens += chunk.tokens;
            let word = |at: usize| vocabulary.keys.key(chunk.rows[at] as usize);
            for line in &chunk.lines {
                for centre in line.centres.clone() {
                    seen.extend(
                        window(&line.context, centre, 3).map(|at| (word(centre), word(at))),
                    );
                }
            }
        }
        let mut expected: Vec<_> = corpus.pairs(3).unwrap().collect();
        assert!(seen != expected, "the order is shuffled");
        seen.sort();
        expected.sort();
        assert!(seen == expected);
        assert_eq!(tokens, corpus.tokens());
    }

    #[test]
    fn subsampling_keeps_the_share_that_word2vec_does() {
        let line = (0..100_000).map(|at| if at % 10 == 0 { "rare" } else { "common" });
        let corpus = Corpus::from_tokens([line]).unwrap();
        let vocabulary = Vocabulary::select(&corpus.keys, &corpus.counts, 1, None).unwrap();
        let chunks = Chunks::new(&corpus, &vocabulary, corpus.counts.to_vec(), 0.1, 1, 1);
        let mut chunk = Chunk::default();
        let mut kept = [0u32; 2];
        for index in 0..chunks.len() {
            chunks.read(0, index, &mut chunk);
            let centres = chunk.lines.iter().flat_map(|line| line.centres.clone());
            centres.for_each(|at| kept[chunk.rows[at] as usize] += 1);
        }
        // sqrt(1/9) + 1/9 of 90,000, and all of the rare word.
        assert!(kept[0].abs_diff(40_000) < 600 && kept[1] == 10_000, "{kept:?}");
    }
}
