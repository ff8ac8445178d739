//! Which input rows make up each word of a subword model.
//!
//! Buckets that occur in exactly the same words get exactly the same updates, so one row stands
//! for all of them, weighted by their number. That is the same model in far fewer rows. A word's
//! own row likewise stands for the buckets that no other word has.

use crate::base::math::{matrix::Matrix, tensor::Tensor};
use crate::base::{control::Watch, error::Result, memory};
use crate::model::vectors::{Subwords, Table};
use crate::text::{keys::Keys, ngrams::Ngrams};
use crate::train::init::{Evidence, Init};
use hashbrown::HashMap;
use rayon::prelude::*;
use wordvec_kernels::dense;
use wordvec_kernels::window::Parts;
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub struct Composition {
    ngrams: Ngrams,
    /// Each bucket in use with its row, by rising bucket.
    buckets: Vec<(u32, u32)>,
    /// How many buckets each input row stands for. The words' own rows come first.
    pub sizes: Vec<f32>,
}

/// Extends the hash of a list of words by one more.
fn sign(signature: u64, word: usize) -> u64 {
    xxh3_64_with_seed(&(word as u64).to_le_bytes(), signature)
}

impl Composition {
    /// A bucket that `inherited` has is kept, in a row of its own, since it has its own value.
    pub fn new(
        keys: &Keys,
        ngrams: Ngrams,
        inherited: Option<&Subwords>,
        watch: &Watch,
    ) -> Result<(Self, Parts)> {
        // Each n-gram of each word takes a place in its list, and each bucket one in three tables.
        let sizes = ngrams.maxn - ngrams.minn + 1;
        let places: usize = keys.iter().map(|word| (word.len() + 2) * sizes).sum();
        let buckets =
            places.min(ngrams.buckets as usize) + inherited.map_or(0, |old| old.table.len());
        memory::require(16 * places as u128 + 128 * buckets as u128)?;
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

        let mut starts = vec![0];
        let mut rows = Vec::new();
        let mut weights = Vec::new();
        for (word, bytes) in keys.iter().enumerate() {
            watch.check()?;
            rows.push(word as u32);
            ngrams.each(bytes, |_, bucket| rows.extend(speakers.get(&bucket)));
            let sizes = rows[starts[word]..].iter().map(|&row| members[row as usize].1);
            let total: f32 = sizes.clone().sum();
            weights.extend(sizes.map(|size| size / total));
            starts.push(rows.len());
        }
        let sizes = members.iter().map(|(first, size)| size - f32::from(first.is_none())).collect();
        Ok((Self { ngrams, buckets, sizes }, Parts { starts, rows, shares: weights }))
    }

    /// The number of input rows.
    pub fn len(&self) -> usize {
        self.sizes.len()
    }

    /// The row of a bucket that some word has.
    pub fn row_of(&self, bucket: u32) -> usize {
        self.buckets[self.buckets.partition_point(|&(own, _)| own < bucket)].1 as usize
    }

    /// The pace of each input row: a bucket has seen what all its words have.
    pub fn paces(&self, parts: &Parts, init: &Init) -> Vec<f32> {
        let mut rows = vec![Evidence::default(); self.len()];
        for (word, &evidence) in init.evidence().iter().enumerate() {
            parts.of(word).0.iter().for_each(|&row| rows[row as usize] += evidence);
        }
        if let Some(old) = &init.vectors.subwords {
            // The words that taught these may have been pruned since.
            let inherited = self.buckets.iter().filter(|(bucket, _)| old.row_of(*bucket).is_some());
            inherited.for_each(|&(_, row)| rows[row as usize] += init.least_evidence());
        }
        rows.into_iter().map(Evidence::pace).collect()
    }

    /// Takes over the old buckets, and sets each old word's own row so that it has its old vector.
    pub fn inherit(&self, parts: &Parts, init: &Init, input: &mut Matrix) {
        if let Some(old) = &init.vectors.subwords {
            for &(bucket, row) in &self.buckets {
                if let Some(old_row) = old.row_of(bucket) {
                    input.row_mut(row as usize).copy_from_slice(&old.table.row(old_row));
                }
            }
        }
        for (word, old) in init.rows() {
            let mut own = init.vectors.table.row(old).into_owned();
            let (rows, weights) = parts.of(word);
            for (&row, weight) in rows.iter().zip(weights).skip(1) {
                dense::add_scaled(&mut own, -weight, input.row(row as usize));
            }
            dense::scale(&mut own, 1.0 / weights[0]);
            input.row_mut(word).copy_from_slice(&own);
        }
    }

    /// Each word's finished vector, and each bucket's row. Runs on the current pool.
    pub fn finish(&self, parts: &Parts, input: Tensor) -> Result<(Table, Subwords)> {
        let input = Table::from_tensor(input);
        let mut words = Matrix::zeros(parts.words(), input.dim())?;
        words.par_rows_mut().enumerate().for_each(|(word, vector)| {
            let (rows, shares) = parts.of(word);
            for (&row, &share) in rows.iter().zip(shares) {
                dense::add_scaled(vector, share, &input.row(row as usize));
            }
        });
        Ok((Table::from_matrix(words), self.subwords(input)?))
    }

    /// Gives each bucket its row of `input`.
    pub fn subwords(&self, input: Table) -> Result<Subwords> {
        let places = self.buckets.iter().map(|&(_, row)| row).collect();
        Ok(Subwords {
            ngrams: self.ngrams,
            buckets: self.buckets.iter().map(|&(bucket, _)| bucket).collect(),
            table: input.at_places(places)?,
            is_pruned: false,
            steps: Vec::new(),
        })
    }
}
