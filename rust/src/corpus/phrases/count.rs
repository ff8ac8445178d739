//! Exact counts of words and pairs within a memory budget.
//!
//! Hashes are spread over shards. When the tables outgrow the budget, half of the open shards are
//! dropped and left for a later sweep of the stream. A finished shard keeps only its frequent
//! entries, in an array that spills to disk.

use super::candidates::Candidates;
use crate::base::{buffer::Buffer, control::Watch, error::Result, spool::Spool};
use hashbrown::HashTable;
use rayon::prelude::*;
use std::ops::Range;

const SHARDS: usize = 256;

/// A hash and its count. In [`Counts::slots`] a count of 0 marks a free slot.
type Entry = [u64; 2];

/// From the middle bits: the tables use the lowest and the highest.
#[inline]
fn shard_of(hash: u64) -> usize {
    (hash >> 40) as usize % SHARDS
}

#[inline]
fn add(table: &mut HashTable<Entry>, hash: u64, count: u64) {
    let entry = table.entry(hash, |entry| entry[0] == hash, |entry| entry[0]);
    entry.or_insert([hash, 0]).get_mut()[1] += count;
}

/// The slot that holds `hash`, or the free one where it belongs. The length is a power of two.
#[inline]
fn probe(slots: &[Entry], hash: u64) -> usize {
    let mut slot = hash as usize & (slots.len() - 1);
    while slots[slot][1] != 0 && slots[slot][0] != hash {
        slot = (slot + 1) & (slots.len() - 1);
    }
    slot
}

pub struct Counts {
    /// The distinct spellings of words and pairs together, rare ones included.
    pub distinct: u64,
    /// By id of the stream; 0 for connectors.
    pub words: Vec<u64>,
    /// One table with linear probing for each shard, end to end.
    slots: Buffer<Entry>,
    shards: Vec<Range<usize>>,
}

impl Counts {
    /// The count of a spelling, if it reaches `min_count`.
    #[inline]
    pub fn frequent(&self, hash: u64) -> Option<u64> {
        let slots = &self.slots[self.shards[shard_of(hash)].clone()];
        Some(slots[probe(slots, hash)][1]).filter(|&count| count > 0)
    }
}

pub fn count(
    candidates: &Candidates,
    min_count: u64,
    budget: usize,
    watch: &Watch,
) -> Result<Counts> {
    let mut slots = Spool::new(budget / 4);
    let mut shards = Vec::new();
    let mut words = vec![0; candidates.words.len()];
    let mut distinct = 0;
    let mut width = SHARDS;
    while shards.len() < SHARDS {
        let first = shards.len();
        let tables = sweep(candidates, first..SHARDS.min(first + width), budget / 2, watch)?;
        width = tables.len();
        words.par_iter_mut().zip(&candidates.words).for_each(|(count, word)| {
            if let Some(table) = tables.get(shard_of(word.hash).wrapping_sub(first)) {
                *count = table.find(word.hash, |entry| entry[0] == word.hash).map_or(0, |e| e[1]);
            }
        });
        for table in tables {
            watch.check()?;
            distinct += table.len() as u64;
            let kept: Vec<_> = table.into_iter().filter(|entry| entry[1] >= min_count).collect();
            let mut placed = vec![[0; 2]; (kept.len() * 2 + 1).next_power_of_two()];
            for entry in kept {
                let slot = probe(&placed, entry[0]);
                placed[slot] = entry;
            }
            shards.push(slots.len()..slots.len() + placed.len());
            slots.extend(&placed)?;
        }
    }
    Ok(Counts { distinct, words, slots: slots.finish()?, shards })
}

/// The finished tables of as many of the first of `shards` as fit, and of at least one.
fn sweep(
    candidates: &Candidates,
    shards: Range<usize>,
    budget: usize,
    watch: &Watch,
) -> Result<Vec<HashTable<Entry>>> {
    let corpus = candidates.corpus;
    let place = |hash| shard_of(hash).wrapping_sub(shards.start);
    let mut tables = vec![HashTable::new(); shards.len()];
    for (word, &row) in candidates.words.iter().zip(&*corpus.rows) {
        if let Some(table) = tables.get_mut(place(word.hash)).filter(|_| !word.is_connector) {
            add(table, word.hash, corpus.counts[row as usize]);
        }
    }
    let mut progress = 0;
    for batch in candidates.batches() {
        watch.check()?;
        let sort = |chunk: &Range<usize>| {
            let room = chunk.len() / SHARDS * 3 / 2;
            let mut sorted: Vec<_> = tables.iter().map(|_| Vec::with_capacity(room)).collect();
            candidates.each(chunk.clone(), |_, hash| {
                if let Some(hashes) = sorted.get_mut(place(hash)) {
                    hashes.push(hash);
                }
            });
            sorted
        };
        let sorted: Vec<_> = batch.par_iter().map(sort).collect();
        tables.par_iter_mut().enumerate().for_each(|(shard, table)| {
            sorted.iter().flat_map(|chunk| &chunk[shard]).for_each(|&hash| add(table, hash, 1));
        });
        // Growing doubles a table, and all are about as full, so each is charged twice.
        while tables.len() > 1
            && 2 * tables.iter().map(HashTable::allocation_size).sum::<usize>() > budget
        {
            tables.truncate(tables.len() / 2);
        }
        let done = batch.last().map_or(0, |chunk| chunk.end) * tables.len() / SHARDS;
        watch.advance(done.saturating_sub(progress) as u64);
        progress = progress.max(done);
    }
    Ok(tables)
}
