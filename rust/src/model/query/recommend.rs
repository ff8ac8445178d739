//! What is likely to come next, after a history of items.

use super::filter::rows_of;
use super::search::Target;
use super::{Metric, SearchOptions, SearchResult};
use crate::base::error::{Result, ensure};
use crate::base::key::Key;
use crate::model::vectors::{Part, Table, Vectors};
use crate::text::keys::Keys;
use wordvec_kernels::dense;

/// The item that came `n`th last has the weight `n` to this power.
const FADING: f32 = -1.5;
/// A word vector times a context vector estimates how much likelier than by chance the two meet, as
/// a logarithm. Adding a multiple of the log count makes that the chance itself.
const POPULARITY: f32 = 0.6;

/// What someone has had. A list of items, oldest first, converts into it.
#[derive(Clone, Debug)]
pub struct History {
    items: Vec<Key>,
    weights: Option<Vec<f32>>,
}

impl History {
    /// Items whose weights stand in place of their recency. A negative one pushes away.
    pub fn weighted<K: Into<Key>>(items: impl IntoIterator<Item = (K, f32)>) -> Self {
        let (items, weights) =
            items.into_iter().map(|(item, weight)| (item.into(), weight)).unzip();
        Self { items, weights: Some(weights) }
    }

    /// The rows of the known items, and their weights.
    fn rows(&self, keys: &Keys) -> Result<(Vec<usize>, Vec<f32>)> {
        let rows = rows_of(keys, &self.items)?;
        let Some(weights) = &self.weights else {
            let weights = (1..=rows.len()).rev().map(|age| (age as f32).powf(FADING)).collect();
            return Ok((rows, weights));
        };
        ensure!(
            weights.iter().all(|own| own.is_finite()),
            Setting,
            "an item's weight must be finite"
        );
        let known = self.items.iter().zip(weights).filter(|(item, _)| keys.find(item).is_some());
        Ok((rows, known.map(|(_, &weight)| weight).collect()))
    }
}

impl From<Vec<Key>> for History {
    fn from(items: Vec<Key>) -> Self {
        Self { items, weights: None }
    }
}

impl Vectors {
    /// For each history, oldest item first, the items that are likeliest to come next. Its own
    /// items are left out, and unknown ones passed over. `options` give `k` and the filters.
    ///
    /// Recent items weigh most. Word vectors are scored against context vectors, with a bonus for
    /// popular items; models without those, or without counts, rank by cosine. Each call copies
    /// the model, so ask for many histories at once.
    ///
    /// # Errors
    /// If items are text and the keys integers or the other way round, an operation has dropped the
    /// context vectors, or as for
    /// [`search`](Self::search).
    pub fn recommend(
        &self,
        histories: &[impl Clone + Into<History>],
        options: &SearchOptions,
    ) -> Result<SearchResult> {
        let histories = Vec::<History>::from_iter(histories.iter().cloned().map(Into::into));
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
        if !is_sum {
            self.require_part(Part::Context, "recommend")?;
        }
        let context = self.context.as_ref().filter(|_| !is_sum);
        let extended = context.zip(self.counts()).map(extend).transpose()?;
        let target = |index: usize| {
            let (rows, weights) = histories[index].rows(&self.keys)?;
            let total = weights.iter().map(|own| own.abs()).sum::<f32>().max(f32::MIN_POSITIVE);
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
        result.missing = histories
            .iter()
            .flat_map(|own| &own.items)
            .filter(|&item| !self.contains(item))
            .cloned()
            .collect();
        result.missing.sort_unstable();
        result.missing.dedup();
        Ok(result)
    }
}
