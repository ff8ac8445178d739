//! What the counts say: probabilities, their ratios, and pointwise mutual information.

use super::sparse::Sparse;
use super::{CompressedRows, Cooccurrence};
use crate::base::error::{Result, ensure};
use crate::base::{control, key::Key, memory};

/// The sum of each row and of each column.
pub struct Margins {
    rows: Vec<f64>,
    columns: Vec<f64>,
}

impl Cooccurrence {
    fn margins(&self) -> &Margins {
        self.margins.get_or_init(|| {
            let mut rows = vec![0.0; self.matrix.rows()];
            let mut columns = vec![0.0; self.matrix.columns()];
            for (row, total) in rows.iter_mut().enumerate() {
                for entry in self.matrix.row(row) {
                    *total += f64::from(entry.value);
                    columns[entry.column as usize] += f64::from(entry.value);
                }
            }
            Margins { rows, columns }
        })
    }

    fn find(&self, word: impl Into<Key>) -> Result<usize> {
        self.vocabulary.keys.require(&word.into())
    }

    /// A word's row and that row's sum, which is not zero.
    fn given(&self, word: impl Into<Key>) -> Result<(usize, f64)> {
        let word = word.into();
        let row = self.find(&word)?;
        let total = self.margins().rows[row];
        ensure!(
            total > 0.0,
            Data,
            "{word:?} has no context, so nothing has a probability given it"
        );
        Ok((row, total))
    }

    /// The weighted count of `context` near `word`.
    ///
    /// # Errors
    /// [`Error::UnknownWord`](crate::Error::UnknownWord) for a word that was not counted.
    pub fn get(&self, word: impl Into<Key>, context: impl Into<Key>) -> Result<f32> {
        Ok(self.matrix.get(self.find(word)?, self.find(context)?))
    }

    /// A word's contexts with their counts, largest first.
    ///
    /// # Errors
    /// [`Error::UnknownWord`](crate::Error::UnknownWord) for a word that was not counted.
    pub fn row(&self, word: impl Into<Key>) -> Result<Vec<(Key, f32)>> {
        let mut entries = self.matrix.row(self.find(word)?).to_vec();
        entries.sort_by(|a, b| b.value.total_cmp(&a.value));
        Ok(entries
            .iter()
            .map(|entry| (self.vocabulary.keys.key(entry.column as usize), entry.value))
            .collect())
    }

    /// P(`context` | `given`).
    ///
    /// # Errors
    /// [`Error::UnknownWord`](crate::Error::UnknownWord) for a word that was not counted.
    pub fn probability(&self, context: impl Into<Key>, given: impl Into<Key>) -> Result<f64> {
        let (row, total) = self.given(given)?;
        Ok(f64::from(self.matrix.get(row, self.find(context)?)) / total)
    }

    /// P(`context` | `a`) / P(`context` | `b`); infinite if `context` is only ever near `a`.
    ///
    /// # Errors
    /// [`Error::UnknownWord`](crate::Error::UnknownWord) for a word that was not counted.
    pub fn ratio(
        &self,
        context: impl Into<Key>,
        a: impl Into<Key>,
        b: impl Into<Key>,
    ) -> Result<f64> {
        let context = context.into();
        let a = a.into();
        let b = b.into();
        let ratio = self.probability(&context, &a)? / self.probability(&context, &b)?;
        ensure!(
            !ratio.is_nan(),
            Data,
            "{context:?} is near neither {a:?} nor {b:?}: the ratio is 0/0"
        );
        Ok(ratio)
    }

    /// The `k` contexts that best tell `a` from `b`, in `a`'s favour, with their ratios.
    ///
    /// They are ranked by the log of the ratio less two standard errors, with half a count added
    /// to each side, so that a context seen once by chance does not lead.
    ///
    /// # Errors
    /// [`Error::UnknownWord`](crate::Error::UnknownWord) for a word that was not counted.
    pub fn contrast(
        &self,
        a: impl Into<Key>,
        b: impl Into<Key>,
        k: usize,
    ) -> Result<Vec<(Key, f64)>> {
        let (a, a_total) = self.given(a)?;
        let (b, b_total) = self.given(b)?;
        let scored = self.matrix.row(a).iter().map(|entry| {
            let column = entry.column as usize;
            let near_a = f64::from(entry.value);
            let near_b = f64::from(self.matrix.get(b, column));
            let x = near_a + 0.5;
            let y = near_b + 0.5;
            (
                (x / y).ln() - 2.0 * (1.0 / x + 1.0 / y).sqrt(),
                column,
                near_a * b_total / (near_b * a_total),
            )
        });
        let mut scored: Vec<_> = scored.filter(|&(_, _, ratio)| ratio > 1.0).collect();
        scored.sort_by(|x, y| y.0.total_cmp(&x.0));
        Ok(scored
            .iter()
            .take(k)
            .map(|&(_, column, ratio)| (self.vocabulary.keys.key(column), ratio))
            .collect())
    }

    /// log P(`context` | `word`) / P(`context`); minus infinity if they never meet.
    ///
    /// # Errors
    /// [`Error::UnknownWord`](crate::Error::UnknownWord) for a word that was not counted.
    pub fn pmi(&self, word: impl Into<Key>, context: impl Into<Key>) -> Result<f64> {
        let context = context.into();
        let columns = &self.margins().columns;
        let overall = columns[self.find(&context)?] / columns.iter().sum::<f64>();
        Ok((self.probability(context, word)? / overall.max(f64::MIN_POSITIVE)).ln())
    }

    /// A copy of all cells, in the order of [`words`](Self::words).
    pub fn to_rows(&self) -> CompressedRows {
        CompressedRows::of(&self.matrix)
    }

    /// max(PMI - log `shift`, 0) for all cells, with context counts raised to `smoothing`.
    ///
    /// # Errors
    /// If `shift` or `smoothing` is out of range.
    pub fn ppmi(&self, shift: f64, smoothing: f64) -> Result<CompressedRows> {
        let matrix = self.positive_pmi(shift, smoothing)?;
        memory::require(size_of_val(matrix.entries()) as u128)?;
        Ok(CompressedRows::of(&matrix))
    }

    pub(crate) fn positive_pmi(&self, shift: f64, smoothing: f64) -> Result<Sparse> {
        ensure!(shift > 0.0 && shift.is_finite(), Setting, "shift must be above 0, not {shift}");
        ensure!(
            (0.0..=1.0).contains(&smoothing),
            Setting,
            "smoothing must be from 0 to 1, not {smoothing}"
        );
        let budget = control::budget() / 4;
        let matrix = control::supervise(|watch| {
            let Margins { rows, columns } = self.margins();
            let weights: Vec<f64> = columns.iter().map(|total| total.powf(smoothing)).collect();
            let scale = weights.iter().sum::<f64>() / shift;
            self.matrix.reweigh(budget, watch, |row, entry| {
                ((f64::from(entry.value) * scale / (rows[row] * weights[entry.column as usize]))
                    as f32)
                    .ln()
            })
        })?;
        ensure!(
            !matrix.entries().is_empty(),
            Data,
            "the PPMI matrix is empty: no pair has a PMI above the log of shift={shift}. Lower shift"
        );
        Ok(matrix)
    }
}
