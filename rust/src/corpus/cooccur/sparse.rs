//! Sparse matrices by rows, in memory or spilled.

use crate::base::tensors::{TensorFile, TensorWriter};
use crate::base::{buffer::Buffer, control::Watch, error::Result, memory, spool::Spool};
use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use std::ops::Range;

/// About how many entries a thread produces at a time.
pub const BAND_ENTRIES: usize = 1 << 17;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Entry {
    pub column: u32,
    pub value: f32,
}

/// Compressed rows, each sorted by column.
#[derive(Clone)]
pub struct Sparse {
    starts: Buffer<u64>,
    /// Two words for each [`Entry`].
    words: Buffer<u32>,
    columns: usize,
}

/// Builds a [`Sparse`] row by row.
pub struct SparseBuilder {
    starts: Vec<u64>,
    words: Spool<u32>,
}

impl SparseBuilder {
    pub fn new(budget: usize) -> Self {
        Self { starts: vec![0], words: Spool::new(budget) }
    }

    pub fn push_row(&mut self, entries: &[Entry]) -> Result<()> {
        self.words.extend(bytemuck::cast_slice(entries))?;
        memory::reserve(&mut self.starts, 1)?;
        self.starts.push(self.words.len() as u64 / 2);
        Ok(())
    }

    pub fn finish(self, columns: usize) -> Result<Sparse> {
        Ok(Sparse { starts: self.starts.into(), words: self.words.finish()?, columns })
    }
}

/// Cuts `0..rows` into runs whose sizes add up to about `most`.
pub fn bands(rows: usize, most: usize, size: impl Fn(usize) -> usize) -> Vec<Range<usize>> {
    let mut bands = Vec::new();
    let mut start = 0;
    let mut filled = 0;
    for row in 0..rows {
        filled += size(row);
        if filled >= most || row + 1 == rows {
            bands.push(start..row + 1);
            start = row + 1;
            filled = 0;
        }
    }
    bands
}

/// Makes something of each row on all threads and hands it on in order, holding few at a time.
pub fn map_rows<T: Send>(
    bands: &[Range<usize>],
    watch: &Watch,
    make: impl Fn(usize) -> T + Sync,
    mut take: impl FnMut(usize, T) -> Result<()>,
) -> Result<()> {
    for wave in bands.chunks(8 * rayon::current_num_threads()) {
        memory::require((wave.len() * BAND_ENTRIES * size_of::<Entry>()) as u128)?;
        let make_band = |band: &Range<usize>| {
            band.clone().map(|row| watch.check().map(|()| (row, make(row)))).collect()
        };
        let made: Result<Vec<Vec<_>>> = wave.par_iter().with_max_len(1).map(make_band).collect();
        made?.into_iter().flatten().try_for_each(|(row, item)| take(row, item))?;
    }
    Ok(())
}

impl Sparse {
    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    pub fn starts(&self) -> &[u64] {
        &self.starts
    }

    pub fn entries(&self) -> &[Entry] {
        bytemuck::cast_slice(&self.words)
    }

    pub fn row(&self, row: usize) -> &[Entry] {
        &self.entries()[self.starts[row] as usize..self.starts[row + 1] as usize]
    }

    pub fn get(&self, row: usize, column: usize) -> f32 {
        let entries = self.row(row);
        let found = entries.binary_search_by_key(&column, |entry| entry.column as usize);
        found.map_or(0.0, |at| entries[at].value)
    }

    /// New values for the entries, given their row; those that are not positive are dropped.
    pub fn reweigh(
        &self,
        budget: usize,
        watch: &Watch,
        weigh: impl Fn(usize, Entry) -> f32 + Sync,
    ) -> Result<Self> {
        let weigh_row = |row: usize| -> Vec<Entry> {
            let weighed =
                self.row(row).iter().map(|&entry| Entry { value: weigh(row, entry), ..entry });
            weighed.filter(|entry| entry.value > 0.0).collect()
        };
        let bands = bands(self.rows(), BAND_ENTRIES, |row| self.row(row).len());
        let mut out = SparseBuilder::new(budget);
        map_rows(&bands, watch, weigh_row, |_, entries| out.push_row(&entries))?;
        out.finish(self.columns)
    }

    /// Takes as many columns in each pass as a quarter of `budget` holds.
    pub fn transpose(&self, budget: usize, watch: &Watch) -> Result<Self> {
        let mut lengths = vec![0; self.columns];
        self.entries().iter().for_each(|entry| lengths[entry.column as usize] += 1);
        let mut out = SparseBuilder::new(budget);
        let most = budget / 4 / size_of::<Entry>();
        for band in bands(self.columns, most.max(BAND_ENTRIES), |column| lengths[column]) {
            let entries: usize = lengths[band.clone()].iter().sum();
            memory::require((entries * size_of::<Entry>() + band.len() * 64) as u128)?;
            let mut turned: Vec<_> =
                band.clone().map(|column| Vec::with_capacity(lengths[column])).collect();
            for row in 0..self.rows() {
                watch.check()?;
                let entries = self.row(row);
                let first = entries.partition_point(|entry| (entry.column as usize) < band.start);
                for entry in
                    entries[first..].iter().take_while(|entry| (entry.column as usize) < band.end)
                {
                    turned[entry.column as usize - band.start]
                        .push(Entry { column: row as u32, value: entry.value });
                }
            }
            turned.into_iter().try_for_each(|entries| out.push_row(&entries))?;
        }
        out.finish(self.rows())
    }

    /// Some rows and columns, in the given order.
    pub fn select(&self, rows: impl Iterator<Item = usize>, columns: &[usize]) -> Result<Self> {
        let mut place = memory::filled(None, self.columns)?;
        columns.iter().zip(0..).for_each(|(&column, new)| place[column] = Some(new));
        let mut out = SparseBuilder::new(usize::MAX);
        for row in rows {
            let moved =
                |entry: &Entry| Some(Entry { column: place[entry.column as usize]?, ..*entry });
            let mut entries = Vec::from_iter(self.row(row).iter().filter_map(moved));
            entries.sort_unstable_by_key(|entry| entry.column);
            out.push_row(&entries)?;
        }
        out.finish(columns.len())
    }

    /// Its tensors' names start with `prefix`.
    pub fn write<'a>(&'a self, prefix: &str, out: &mut TensorWriter<'a>) {
        out.list(&format!("{prefix}starts"), &self.starts);
        out.matrix(&format!("{prefix}entries"), &self.words, 2);
    }

    /// Reads a matrix of that shape, whose values must pass `is_valid`.
    pub fn read(
        prefix: &str,
        file: &TensorFile,
        [rows, columns]: [usize; 2],
        is_valid: fn(f32) -> bool,
    ) -> Result<Self> {
        let starts = file.list(&format!("{prefix}starts"))?;
        let matrix = Self { starts, words: file.list(&format!("{prefix}entries"))?, columns };
        let valid = |entry: &Entry| (entry.column as usize) < columns && is_valid(entry.value);
        let sound = matrix.starts.len() == rows + 1
            && matrix.starts.is_sorted()
            && matrix.starts[rows].checked_mul(2) == Some(matrix.words.len() as u64)
            && matrix.entries().iter().all(valid);
        file.require(sound, "its cells are out of range")?;
        Ok(matrix)
    }
}
