//! Which input rows make up each word of a subword model.
//!
//! Buckets that occur in exactly the same words get exactly the same updates, so one row stands
//! for all of them, weighted by their number. That is the same model in far fewer rows. A word's
//! own row likewise stands for the buckets that no other word has.

use crate::control::Watch;
use crate::error::Result;
use crate::math::{dense, matrix::Matrix};
use crate::text::{keys::Keys, ngrams::Ngrams};
use crate::train::init::Init;
use crate::vectors::{Subwords, Table};
use hashbrown::HashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub struct Composition {
    ngrams: Option<Ngrams>,
    /// Where each word's parts start in `rows` and `weights`, and where the last word's end.
    starts: Vec<usize>,
    rows: Vec<u32>,
    weights: Vec<f32>,
    /// Each bucket in use with its row, by rising bucket.
    buckets: Vec<(u32, u32)>,
    /// The number of input rows. The words' own come first.
    pub len: usize,
    /// The rows that must not change; empty if none is.
    frozen: Vec<bool>,
}

/// Extends the hash of a list of words by one more.
fn sign(signature: u64, word: usize) -> u64 {
    xxh3_64_with_seed(&(word as u64).to_le_bytes(), signature)
}

impl Composition {
    /// Each word as its own row alone, for a model that needs only [`freeze`](Self::freeze).
    pub fn plain(len: usize) -> Self {
        let (starts, rows) = ((0..=len).collect(), (0..len as u32).collect());
        Self {
            ngrams: None,
            starts,
            rows,
            weights: vec![1.0; len],
            buckets: Vec::new(),
            len,
            frozen: Vec::new(),
        }
    }

    /// A bucket that `inherited` has is kept, in a row of its own, since it has its own value.
    pub fn new(
        keys: &Keys,
        ngrams: Ngrams,
        inherited: Option<&Subwords>,
        watch: &Watch,
    ) -> Result<Self> {
        let old_buckets = inherited.iter().flat_map(|old| old.buckets.iter().zip(0..));
        let mut signatures: HashMap<u32, u64> =
            old_buckets.map(|(&bucket, row)| (bucket, sign(1, row))).collect();
        for (word, bytes) in keys.iter().enumerate() {
            watch.check()?;
            ngrams.each(bytes, |_, bucket| {
                let signature = signatures.entry(bucket).or_default();
                *signature = sign(*signature, word);
            });
        }
        let mut signatures: Vec<_> = signatures.into_iter().collect();
        signatures.sort_unstable();
        let mut row_of: HashMap<u64, u32> =
            (0..keys.len()).map(|word| (sign(0, word), word as u32)).collect();
        // Per row: its first bucket, which speaks for the others, and how many it stands for.
        let mut members: Vec<(Option<u32>, f32)> = vec![(None, 1.0); keys.len()];
        let mut assign = |(bucket, signature): (u32, u64)| {
            let row = *row_of.entry(signature).or_insert_with(|| {
                members.push((Some(bucket), 0.0));
                members.len() as u32 - 1
            });
            members[row as usize].1 += 1.0;
            (bucket, row)
        };
        let buckets: Vec<(u32, u32)> = signatures.into_iter().map(&mut assign).collect();
        let speakers: HashMap<u32, u32> =
            (0..).zip(&members).filter_map(|(row, member)| Some((member.0?, row))).collect();

        let (mut starts, mut rows, mut weights) = (vec![0], Vec::new(), Vec::new());
        for (word, bytes) in keys.iter().enumerate() {
            watch.check()?;
            rows.push(word as u32);
            ngrams.each(bytes, |_, bucket| rows.extend(speakers.get(&bucket)));
            let sizes = rows[starts[word]..].iter().map(|&row| members[row as usize].1);
            let total: f32 = sizes.clone().sum();
            weights.extend(sizes.map(|size| size / total));
            starts.push(rows.len());
        }
        Ok(Self {
            ngrams: Some(ngrams),
            frozen: Vec::new(),
            starts,
            rows,
            weights,
            buckets,
            len: members.len(),
        })
    }

    /// A word's rows, and their weights in its vector.
    #[inline]
    pub fn parts(&self, word: usize) -> (&[u32], &[f32]) {
        let range = self.starts[word]..self.starts[word + 1];
        (&self.rows[range.clone()], &self.weights[range])
    }

    /// Fixes every row of the given words.
    pub fn freeze(&mut self, words: impl Iterator<Item = usize>) {
        let mut frozen = vec![false; self.len];
        words.flat_map(|word| self.parts(word).0).for_each(|&row| frozen[row as usize] = true);
        self.frozen = frozen;
    }

    /// Whether each of `rows` is frozen; empty if the model has no such row.
    pub fn frozen(&self, rows: &[u32]) -> Vec<bool> {
        rows.iter().map_while(|&row| self.frozen.get(row as usize).copied()).collect()
    }

    /// Takes over the old buckets, and sets each old word's own row so that it has its old vector.
    pub fn inherit(&self, init: &Init, input: &mut Matrix) {
        for &(bucket, row) in &self.buckets {
            let old = init
                .vectors
                .subwords
                .as_ref()
                .and_then(|old| Some(old.table.row(old.row_of(bucket)?)));
            old.inspect(|old| input.row_mut(row as usize).copy_from_slice(old));
        }
        for (word, old) in init.rows() {
            let (mut own, (rows, weights)) =
                (init.vectors.table.row(old).into_owned(), self.parts(word));
            for (&row, weight) in rows.iter().zip(weights).skip(1) {
                dense::add_scaled(&mut own, -weight, input.row(row as usize));
            }
            dense::scale(&mut own, 1.0 / weights[0]);
            input.row_mut(word).copy_from_slice(&own);
        }
    }

    /// Each word's finished vector, and each bucket's row.
    pub fn finish(&self, input: &Matrix) -> (Table, Option<Subwords>) {
        let dim = input.dim();
        let mut words = vec![0.0; (self.starts.len() - 1) * dim];
        for (word, vector) in words.chunks_mut(dim).enumerate() {
            let (rows, weights) = self.parts(word);
            rows.iter().zip(weights).for_each(|(&row, &weight)| {
                dense::add_scaled(vector, weight, input.row(row as usize))
            });
        }
        let rows: Vec<_> = self.buckets.iter().map(|&(_, row)| input.row(row as usize)).collect();
        let buckets = self.buckets.iter().map(|&(bucket, _)| bucket).collect();
        let subwords = self.ngrams.map(|ngrams| Subwords {
            ngrams,
            buckets,
            table: Table::new(rows.concat().into(), dim),
            steps: Vec::new(),
        });
        (Table::new(words.into(), dim), subwords)
    }
}
