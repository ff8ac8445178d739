//! Counting without a hash table or a sort: each word has a list of its positions, and one thread
//! sums a whole row at a time into a dense array.
//!
//! Text too long to index within the budget is counted in slices, whose rows are then merged.
//! Weights are summed in fixed point, so neither slices nor threads change a bit of the result.

use super::Weighting;
use super::sparse::{BAND_ENTRIES, Entry, Sparse, SparseBuilder, bands, map_rows};
use crate::base::{buffer::Buffer, control::Watch, error::Result, memory, spool::Spool};
use crate::corpus::vocabulary::{DROPPED, Vocabulary};
use crate::corpus::{CooccurrenceOptions, Corpus, LINE_END};
use bytemuck::{Pod, Zeroable};
use std::{ops::Range, sync::Mutex};
use wordvec_kernels::simd::prefetch;

/// Weight 1 in fixed point. A cell holds up to 1.7e10.
const ONE: u64 = 1 << 30;
/// However small the budget, a slice has this many tokens, and the text at most `MAX_SLICES`.
const MIN_SLICE: usize = 256;
const MAX_SLICES: usize = 512;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Cell {
    pub row: u32,
    column: u32,
    sum: u64,
}

/// Runs on the current pool, and advances `watch` by each token counted.
pub fn count(
    corpus: &Corpus,
    vocabulary: &Vocabulary,
    options: &CooccurrenceOptions,
    budget: usize,
    watch: &Watch,
) -> Result<Sparse> {
    collect(vocabulary.len(), budget, |sink| {
        count_rows(corpus, vocabulary, options, budget, watch, sink)
    })
}

/// Hands each row of the table to `sink` in turn, still in fixed point.
pub fn count_rows(
    corpus: &Corpus,
    vocabulary: &Vocabulary,
    options: &CooccurrenceOptions,
    budget: usize,
    watch: &Watch,
    sink: RowSink,
) -> Result<()> {
    let text = kept_text(corpus, vocabulary, budget / 4, watch)?;
    let reach = options.window.min(corpus.line_lengths().max().unwrap_or(0));
    let weight = |distance: u64| match options.weighting {
        Weighting::Harmonic => ((ONE + distance / 2) / distance).max(1),
        Weighting::Uniform => ONE,
    };
    let weights = (1..=reach as u64).map(weight).collect();
    let counter = Counter { text: &text, weights, options, vocabulary, watch };

    let slice_len = (budget / 4 / size_of::<u32>())
        .max(text.len() / MAX_SLICES)
        .clamp(MIN_SLICE, u32::MAX as usize);
    if text.len() <= slice_len {
        return counter.count_slice(0..text.len(), sink);
    }
    // All slices share one file, so their number is not limited by that of open files.
    let mut spilled = Spool::new(0);
    let mut runs = Vec::new();
    for start in (0..text.len()).step_by(slice_len) {
        let first = spilled.len();
        counter.count_slice(start..text.len().min(start + slice_len), &mut |cells| {
            spilled.extend(cells)
        })?;
        runs.push(first..spilled.len());
    }
    let spilled = spilled.finish()?;
    let runs: Vec<&[Cell]> = runs.into_iter().map(|run| &spilled[run]).collect();
    merge_runs(&runs, vocabulary.len(), watch, sink)
}

/// The table of `words` rows that runs of cells add up to. Each run is in order of row.
pub fn sum_runs(runs: &[&[Cell]], words: usize, budget: usize, watch: &Watch) -> Result<Sparse> {
    collect(words, budget, |sink| merge_runs(runs, words, watch, sink))
}

fn merge_runs(runs: &[&[Cell]], words: usize, watch: &Watch, sink: RowSink) -> Result<()> {
    let cells_of = |row: usize| {
        let start =
            |run: &[Cell], row: usize| run.partition_point(|cell| (cell.row as usize) < row);
        runs.iter().map(move |run| &run[start(run, row)..start(run, row + 1)])
    };
    let merge = |row: usize, sums: &mut RowSums| {
        cells_of(row).for_each(|cells| sums.add(cells.iter().map(|cell| (cell.column, cell.sum))));
    };
    sum_rows(words, watch, |row| cells_of(row).map(<[Cell]>::len).sum(), merge, sink)
}

/// The table of the rows that `fill` hands over.
fn collect(
    words: usize,
    budget: usize,
    fill: impl FnOnce(RowSink) -> Result<()>,
) -> Result<Sparse> {
    let mut matrix = SparseBuilder::new(budget / 3);
    fill(&mut |cells| {
        let entry = |cell: &Cell| Entry {
            column: cell.column,
            value: (cell.sum as f64 / ONE as f64) as f32,
        };
        matrix.push_row(&cells.iter().map(entry).collect::<Vec<_>>())
    })?;
    matrix.finish(words)
}

/// The stream as the model's rows, without rare words, which go before windows form.
fn kept_text(
    corpus: &Corpus,
    vocabulary: &Vocabulary,
    budget: usize,
    watch: &Watch,
) -> Result<Buffer<u32>> {
    let rows = vocabulary.rows_of(corpus);
    let mut text = Spool::new(budget);
    for ids in corpus.stream.chunks(1 << 16) {
        watch.check()?;
        let mapped = ids.iter().map(|&id| rows.get(id as usize).copied().unwrap_or(LINE_END));
        text.extend(&mapped.filter(|&row| row != DROPPED).collect::<Vec<_>>())?;
    }
    text.finish()
}

struct Counter<'a> {
    text: &'a [u32],
    /// By distance, from 1.
    weights: Vec<u64>,
    options: &'a CooccurrenceOptions,
    vocabulary: &'a Vocabulary,
    watch: &'a Watch,
}

type RowSink<'a> = &'a mut dyn FnMut(&[Cell]) -> Result<()>;

impl Counter<'_> {
    /// Counts the windows whose centres are in `slice`.
    fn count_slice(&self, slice: Range<usize>, sink: RowSink) -> Result<()> {
        let (starts, places) = self.index(&self.text[slice.clone()])?;
        let places_of = |row: usize| &places[starts[row] as usize..starts[row + 1] as usize];
        let count_row = |row: usize, sums: &mut RowSums| {
            let places = places_of(row);
            let reach = self.weights.len().min(15);
            // All later columns fall into one, which is then dropped.
            let spare = if self.options.lower_half { row as u32 + 1 } else { u32::MAX };
            for (index, &place) in places.iter().enumerate() {
                if let Some(&coming) = places.get(index + 8) {
                    let centre = self.text.as_ptr().wrapping_add(slice.start + coming as usize);
                    prefetch(centre.wrapping_sub(reach));
                    prefetch(centre.wrapping_add(reach));
                }
                // A common word's row takes long; `map_rows` turns a stop into the error.
                if self.watch.check().is_err() {
                    return;
                }
                let (left, right) = self.text.split_at(slice.start + place as usize);
                sums.add(self.weighted(left.iter().rev(), spare));
                if self.options.symmetric {
                    sums.add(self.weighted(right[1..].iter(), spare));
                }
            }
            sums.remove(spare);
            self.watch.advance(places.len() as u64);
        };
        let size = |row| places_of(row).len().saturating_mul(2 * self.weights.len());
        sum_rows(self.vocabulary.len(), self.watch, size, count_row, sink)
    }

    #[inline]
    fn weighted<'a>(
        &'a self,
        outwards: impl Iterator<Item = &'a u32>,
        last_column: u32,
    ) -> impl Iterator<Item = (u32, u64)> {
        let line = outwards.take_while(|&&row| row != LINE_END);
        line.map(move |&row| row.min(last_column)).zip(self.weights.iter().copied())
    }

    /// The positions of each row in `text`: where each row's list starts, and the lists.
    fn index(&self, text: &[u32]) -> Result<(Vec<u32>, Vec<u32>)> {
        let mut starts = vec![0u32; self.vocabulary.len() + 1];
        text.iter().filter(|&&row| row != LINE_END).for_each(|&row| starts[row as usize + 1] += 1);
        (1..starts.len()).for_each(|row| starts[row] += starts[row - 1]);
        let mut next = starts.clone();
        let mut places = memory::filled(0, text.len())?;
        for (place, &row) in text.iter().enumerate().filter(|(_, row)| **row != LINE_END) {
            self.watch.check()?;
            places[next[row as usize] as usize] = place as u32;
            next[row as usize] += 1;
        }
        Ok((starts, places))
    }
}

/// Has `fill` sum each row, and passes the rows on in order. `size` bounds a row's cells.
fn sum_rows(
    words: usize,
    watch: &Watch,
    size: impl Fn(usize) -> usize,
    fill: impl Fn(usize, &mut RowSums) + Sync,
    sink: RowSink,
) -> Result<()> {
    let bands = bands(words, BAND_ENTRIES, |row| size(row).min(words));
    let scratch = (0..rayon::current_num_threads()).map(|_| RowSums::new(words).map(Mutex::new));
    let scratch = scratch.collect::<Result<Vec<_>>>()?;
    let sum_row = |row: usize| {
        let own = &scratch[rayon::current_thread_index().unwrap_or(0)];
        let mut sums = own.lock().expect("only this thread takes the lock");
        fill(row, &mut sums);
        sums.take(row as u32)
    };
    map_rows(&bands, watch, sum_row, |_, cells| sink(&cells))?;
    watch.check()
}

/// One dense row, which remembers the columns in use so that emptying it costs no more than they do.
#[repr(align(128))]
struct RowSums {
    sums: Vec<u64>,
    used: Vec<u32>,
    len: usize,
}

impl RowSums {
    fn new(columns: usize) -> Result<Self> {
        Ok(Self {
            sums: memory::filled(0, columns)?,
            used: memory::filled(0, columns + 1)?,
            len: 0,
        })
    }

    #[inline]
    fn add(&mut self, weights: impl Iterator<Item = (u32, u64)>) {
        let sums = &mut self.sums[..];
        let used = &mut self.used[..];
        let mut len = self.len;
        for (column, weight) in weights {
            let sum = &mut sums[column as usize];
            // Always written and only sometimes kept: a branch here would be mispredicted.
            used[len] = column;
            len += usize::from(*sum == 0);
            *sum = sum.saturating_add(weight);
        }
        self.len = len;
    }

    fn remove(&mut self, column: u32) {
        if self.sums.get_mut(column as usize).is_some_and(|sum| std::mem::take(sum) > 0)
            && let Some(at) = self.used[..self.len].iter().position(|&used| used == column)
        {
            self.len -= 1;
            self.used.swap(at, self.len);
        }
    }

    fn take(&mut self, row: u32) -> Vec<Cell> {
        let used = &mut self.used[..std::mem::take(&mut self.len)];
        used.sort_unstable();
        let take = |&column: &u32| Cell {
            row,
            column,
            sum: std::mem::take(&mut self.sums[column as usize]),
        };
        used.iter().map(take).collect()
    }
}
