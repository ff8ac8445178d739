//! A classifier's row for each feature.

use crate::base::error::Result;
use crate::base::math::quantize::Quantized;
use crate::base::memory;
use crate::corpus::cooccur::sparse::{Entry, Sparse, SparseBuilder};
use crate::model::vectors::Table;
use std::{borrow::Cow, sync::Arc};
use wordvec_kernels::dense;
use wordvec_kernels::simd::{Cpu, with_simd};

#[derive(Clone)]
#[allow(clippy::large_enum_variant, reason = "a model has only one")]
pub enum Rows {
    /// The words' rows and the buckets', and the codes that they were decoded from, if any.
    Dense([Table; 2], Option<Arc<Quantized>>),
    /// Among very many labels, most features have weights for only a few.
    Sparse(Sparse),
}

impl Rows {
    /// The first `words` rows of the codes are the words'.
    pub fn decoded(codes: Quantized, words: usize, len: usize) -> Result<Self> {
        let tables = [codes.decode(0..words)?, codes.decode(words..len)?];
        let dim = codes.directions.dim;
        Ok(Self::Dense(tables.map(|rows| Table::new(rows.into(), dim)), Some(codes.into())))
    }

    pub fn dim(&self) -> usize {
        match self {
            Self::Dense([words, _], _) => words.dim(),
            Self::Sparse(rows) => rows.columns(),
        }
    }

    pub fn codes(&self) -> Option<&Quantized> {
        match self {
            Self::Dense(_, codes) => codes.as_deref(),
            Self::Sparse(_) => None,
        }
    }

    pub fn is_finite(&self) -> bool {
        match self {
            Self::Dense(tables, _) => tables.iter().all(Table::is_finite),
            Self::Sparse(rows) => rows.entries().iter().all(|entry| entry.value.is_finite()),
        }
    }

    pub fn squared_norms(&self) -> Vec<f32> {
        match self {
            Self::Dense(tables, _) => {
                tables.iter().flat_map(Table::norms).map(|norm| norm * norm).collect()
            }
            Self::Sparse(rows) => {
                let square = |entry: &Entry| entry.value * entry.value;
                (0..rows.rows()).map(|row| rows.row(row).iter().map(square).sum()).collect()
            }
        }
    }

    /// Sets `sum` to the weighted sum of some rows.
    pub fn sum(&self, weighted: &[(u32, f32)], sum: &mut [f32]) {
        sum.fill(0.0);
        match self {
            Self::Dense(tables, _) => {
                let [words, ngrams] = tables.each_ref().map(Table::all);
                sum_dense(&words, &ngrams, weighted, sum);
            }
            Self::Sparse(rows) => {
                for &(row, weight) in weighted {
                    let entries = rows.row(row as usize).iter();
                    entries.for_each(|entry| sum[entry.column as usize] += weight * entry.value);
                }
            }
        }
    }

    pub fn row(&self, row: usize) -> Cow<'_, [f32]> {
        match self {
            Self::Dense([words, _], _) if row < words.len() => words.row(row),
            Self::Dense([words, ngrams], _) => ngrams.row(row - words.len()),
            Self::Sparse(_) => {
                let mut values = vec![0.0; self.dim()];
                self.sum(&[(row as u32, 1.0)], &mut values);
                values.into()
            }
        }
    }

    /// A copy of some rows, with every column.
    pub fn table(&self, rows: impl ExactSizeIterator<Item = usize>) -> Result<Table> {
        Table::from_rows(rows.map(|row| self.row(row)), self.dim())
    }

    /// Only these rows, of which the first `words` are the words'.
    pub fn select(&self, rows: &[usize], words: usize) -> Result<Self> {
        let Self::Sparse(all) = self else {
            let table = |rows: &[usize]| self.table(rows.iter().copied());
            return Ok(Self::Dense([table(&rows[..words])?, table(&rows[words..])?], None));
        };
        memory::require(size_of_val(all.entries()) as u128)?;
        let mut kept = SparseBuilder::new(usize::MAX);
        rows.iter().try_for_each(|&row| kept.push_row(all.row(row)))?;
        kept.finish(self.dim()).map(Self::Sparse)
    }
}

fn sum_dense(words: &[f32], ngrams: &[f32], weighted: &[(u32, f32)], sum: &mut [f32]) {
    let dim = sum.len();
    with_simd!(Cpu::current(), |_simd| {
        for &(row, weight) in weighted {
            let start = row as usize * dim;
            let row = match start.checked_sub(words.len()) {
                None => &words[start..][..dim],
                Some(start) => &ngrams[start..][..dim],
            };
            let (sums, rest) = sum.as_chunks_mut::<8>();
            let (groups, others) = row.as_chunks::<8>();
            for (sums, group) in sums.iter_mut().zip(groups) {
                *sums = std::array::from_fn(|at| sums[at] + weight * group[at]);
            }
            dense::add_scaled(rest, weight, others);
        }
    })
}
