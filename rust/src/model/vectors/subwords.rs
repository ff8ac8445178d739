//! The n-gram rows that give unseen words a vector.

use super::{Step, Table, Vectors};
use crate::base::error::{Error, Result};
use crate::base::tensors::{TensorFile, TensorWriter};
use crate::base::{buffer::Buffer, key::Key};
use crate::text::{keys::Keys, ngrams::Ngrams};
use wordvec_kernels::dense;

#[derive(Clone)]
pub struct Subwords {
    pub ngrams: Ngrams,
    /// The bucket of each row of `table`, rising.
    pub buckets: Buffer<u32>,
    pub table: Table,
    /// Whether other buckets are left out of a mean, where otherwise they count as zeros.
    pub is_pruned: bool,
    /// What is done to the mean of an unseen word's rows, as it was to the known words.
    pub steps: Vec<Step>,
}

impl Subwords {
    pub fn row_of(&self, bucket: u32) -> Option<usize> {
        self.buckets.binary_search(&bucket).ok()
    }

    /// The length of a composed vector; `None` if the steps do not fit together.
    pub fn dim(&self) -> Option<usize> {
        self.steps.iter().try_fold(self.table.dim(), |dim, step| step.width(dim))
    }

    /// Whether the steps only shift.
    pub fn is_affine(&self) -> bool {
        self.steps.iter().all(|step| matches!(step, Step::Add(_)))
    }

    /// The sum of a word's n-gram rows, and how many n-grams it has.
    pub fn sum(&self, word: &[u8]) -> (Vec<f32>, usize) {
        let mut sum = vec![0.0; self.table.dim()];
        let mut count = 0;
        self.ngrams.each(word, |_, bucket| {
            count += 1;
            if let Some(row) = self.row_of(bucket) {
                dense::add_scaled(&mut sum, 1.0, &self.table.row(row));
            }
        });
        (sum, count)
    }

    /// An unseen word's vector: the mean of its n-gram rows, taken through the steps.
    /// `None` if the rows say nothing about it.
    pub fn compose(&self, word: &[u8]) -> Option<Vec<f32>> {
        let (mut sum, mut count) = self.sum(word);
        if self.is_pruned {
            self.ngrams.each(word, |_, bucket| count -= usize::from(self.row_of(bucket).is_none()));
        }
        sum.iter().any(|&x| x != 0.0).then(|| {
            dense::scale(&mut sum, 1.0 / count as f32);
            Step::apply(&self.steps, sum, self.table.dim())
        })
    }

    /// The row of its own that, with its n-grams, averages to a known word's `vector`.
    pub fn own_row(&self, word: &[u8], vector: &[f32]) -> Vec<f32> {
        let (sum, count) = self.sum(word);
        vector.iter().zip(sum).map(|(mean, sum)| mean.mul_add((count + 1) as f32, -sum)).collect()
    }

    pub fn write<'a>(&'a self, out: &mut TensorWriter<'a>) {
        out.field("ngrams", &self.ngrams);
        out.list("subwords.buckets", &self.buckets);
        self.table.write("subwords", out);
        out.field("subwords.pruned", &self.is_pruned);
        Step::write(&self.steps, out);
    }

    pub fn read(file: &TensorFile) -> Result<Self> {
        let buckets = file.list("subwords.buckets")?;
        let table = Table::read("subwords", file)?;
        file.require(buckets.len() == table.len(), "the buckets and their rows differ in number")?;
        let is_pruned = file.field::<Option<_>>("subwords.pruned")?.unwrap_or_default();
        Ok(Self {
            ngrams: file.field("ngrams")?,
            buckets,
            table,
            is_pruned,
            steps: Step::read(file)?,
        })
    }
}

impl Vectors {
    /// The character n-grams of any word, as this model cuts them.
    ///
    /// # Errors
    /// If the model has no n-grams.
    pub fn ngrams(&self, word: impl Into<Key>) -> Result<Vec<Key>> {
        let no_subwords = || {
            Error::Data(
                "these vectors have no n-grams: only FastText and spelling_weight make them".into(),
            )
        };
        let mut ngrams = Vec::new();
        let subwords = self.subwords.as_ref().ok_or_else(no_subwords)?;
        subwords.ngrams.each(&word.into().bytes(), |ngram, _| ngrams.push(ngram.into()));
        Ok(ngrams)
    }
}

/// How a word's own row and its n-grams' make its vector.
pub struct Mean {
    pub cuts_line_end: bool,
}

impl Mean {
    pub fn compose(&self, keys: Keys, mut rows: Vec<f32>, subwords: Subwords) -> Vectors {
        let dim = subwords.table.dim();
        let has_all = subwords.buckets.len() == subwords.ngrams.buckets as usize;
        for (word, row) in keys.iter().zip(rows.chunks_mut(dim)) {
            let mut parts = 1.0;
            let add = |_: &[u8], bucket: u32| {
                let own = if has_all { Some(bucket as usize) } else { subwords.row_of(bucket) };
                if let Some(own) = own {
                    dense::add_scaled(row, 1.0, &subwords.table.row(own));
                }
                parts += f32::from(own.is_some() || !subwords.is_pruned);
            };
            if self.cuts_line_end {
                subwords.ngrams.cut(word, add)
            } else {
                subwords.ngrams.each(word, add)
            }
            dense::scale(row, 1.0 / parts);
        }
        let mut vectors = Vectors::from_parts(keys, Table::new(rows.into(), dim));
        vectors.subwords = Some(subwords);
        vectors
    }
}
