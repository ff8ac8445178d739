//! What is likely to come next, after a history of items.

use super::filter::rows_of;
use super::search::Target;
use super::{Metric, SearchOptions, SearchResult};
use crate::base::{error::Result, key::Key};
use crate::model::vectors::{Table, Vectors};
use wordvec_kernels::dense;

/// The item that came `n`th last has the weight `n` to this power.
const FADING: f32 = -1.5;
/// A word vector times a context vector estimates how much likelier than by chance the two meet, as
/// a logarithm. Adding a multiple of the log count makes that the chance itself.
const POPULARITY: f32 = 0.6;

impl Vectors {
    /// For each history, oldest item first, the items that are likeliest to come next. Its own
    /// items are left out, and unknown ones passed over. `options` give `k` and the filters.
    ///
    /// Recent items weigh most. Word vectors are scored against context vectors, with a bonus for
    /// popular items; models without those, or without counts, rank by cosine. Each call copies
    /// the model, so ask for many histories at once.
    ///
    /// # Errors
    /// If items are text and the keys integers or the other way round, or as for
    /// [`search`](Self::search).
    pub fn recommend(
        &self,
        histories: &[Vec<Key>],
        options: &SearchOptions,
    ) -> Result<SearchResult> {
        let dim = self.dim();
        // Each pair has two estimates, one for either item as the word. With both vectors and the
        // bonus in one row, a plain dot product gives their mean and adds the bonus.
        let extend = |(context, counts): (&Table, &[u64])| {
            let row = |row: usize| {
                let bonus = POPULARITY * (counts[row].max(1) as f32).ln();
                [&context.row(row)[..], &self.table.row(row), &[bonus]].concat()
            };
            Table::from_rows((0..self.len()).map(row), 2 * dim + 1)
        };
        // GloVe's word vectors already hold its context vectors, and rank better by cosine.
        let is_sum = self.settings.get("model").is_some_and(|model| model == "glove");
        let context = self.context.as_ref().filter(|_| !is_sum);
        let extended = context.zip(self.counts()).map(extend).transpose()?;
        let target = |index: usize| {
            let rows = rows_of(&self.keys, &histories[index])?;
            let weights: Vec<f32> =
                (1..=rows.len()).rev().map(|age| (age as f32).powf(FADING)).collect();
            let total: f32 = weights.iter().sum();
            let mut query = vec![0.0; extended.as_ref().map_or(dim, Table::dim)];
            for (&row, weight) in rows.iter().zip(weights) {
                let Some(extended) = &extended else {
                    let factor = weight * dense::inverse(self.table.norms()[row]);
                    dense::add_scaled(&mut query, factor, &self.table.row(row));
                    continue;
                };
                let both = extended.row(row);
                dense::add_scaled(&mut query[..dim], 0.5 * weight / total, &both[dim..2 * dim]);
                dense::add_scaled(&mut query[dim..2 * dim], 0.5 * weight / total, &both[..dim]);
            }
            if let Some(bonus) = query.get_mut(2 * dim) {
                *bonus = 1.0;
            }
            Ok(Target::Vector(query, rows))
        };
        let metric = if extended.is_some() { Metric::Dot } else { Metric::Cosine };
        let table = extended.as_ref().unwrap_or(&self.table);
        let mut result =
            self.search_table(table, histories.len(), target, &options.clone().metric(metric))?;
        result.missing =
            histories.iter().flatten().filter(|&item| !self.contains(item)).cloned().collect();
        result.missing.sort_unstable();
        result.missing.dedup();
        Ok(result)
    }
}
