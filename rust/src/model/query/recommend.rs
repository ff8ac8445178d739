//! What is likely to come next, after a history of items.

use super::bonus::Bonuses;
use super::filter::rows_of;
use super::search::{Boost, Target};
use super::{Metric, SearchOptions, SearchResult};
use crate::base::control::{self, Watch};
use crate::base::error::{Error, Result, ensure};
use crate::base::key::Key;
use crate::model::vectors::{Part, Table, Vectors, pairs::Pairs};
use crate::text::keys::Keys;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use wordvec_kernels::dense;

/// The count of pairs, for a history of weight 1, from which a bonus grows as its logarithm.
const FAINT_COUNT: f32 = 0.003;

/// Rows with their weights.
pub(crate) type Recent = Vec<(usize, f32)>;

/// The weights of a score. They are settings of [`Recommender`](crate::Recommender), which fits them.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rule {
    pub temperature: f64,
    pub recency: f64,
    pub popularity: f64,
    pub pair_weight: f64,
    pub backward: f64,
}

impl Rule {
    /// Where fitting starts. A score estimates how much likelier than by chance an item is, as a
    /// logarithm, so adding a multiple of the log count makes that the chance itself.
    pub const USUAL: Self =
        Self { temperature: 1.0, recency: 1.5, popularity: 0.6, pair_weight: 1.0, backward: 0.25 };

    pub fn of(vectors: &Vectors) -> Result<Self> {
        let damaged = |_| Error::Data("the settings of these vectors do not fit them".into());
        vectors
            .pairs
            .as_ref()
            .map_or(Ok(Self::USUAL), |_| Self::deserialize(&vectors.settings).map_err(damaged))
    }

    pub fn settings(self) -> Map<String, Value> {
        json!(self).as_object().cloned().unwrap_or_default()
    }

    /// The weights of some rows, the latest first, times their recency.
    pub fn fade(&self, rows: &[(usize, f32)]) -> Recent {
        let faded = |(&(row, weight), age): (&(usize, f32), u32)| {
            (row, weight * (age as f32).powf(-self.recency as f32))
        };
        shares(rows.iter().zip(1..).map(faded).collect())
    }

    /// What an item's unit vector is multiplied by.
    pub fn query(&self, vectors: &Vectors, recent: &Recent) -> Vec<f32> {
        let mut query = vec![0.0; vectors.dim()];
        recent.iter().for_each(|&(row, share)| {
            dense::add_scaled(&mut query, share, &vectors.table.row(row))
        });
        dense::normalize(&mut query);
        dense::scale(&mut query, self.temperature.recip() as f32);
        query
    }

    /// What an item gets whatever the history.
    pub fn prior(&self, vectors: &Vectors, row: usize) -> f32 {
        let count = match &vectors.pairs {
            Some(pairs) => 1.0 + pairs.totals[row],
            None => vectors.counts().map_or(1.0, |counts| counts[row].max(1) as f32),
        };
        self.popularity as f32 * count.ln()
    }

    /// Sets the bonuses of the items that have been seen near these.
    pub fn add_pairs(&self, vectors: &Vectors, recent: &Recent, bonuses: &mut Bonuses) {
        bonuses.clear();
        let Some(Pairs { counts, totals }) = &vectors.pairs else { return };
        let sides = [1.0, self.backward as f32];
        for &(row, share) in recent {
            // A best seller is near everything, and so says less of each.
            let share = share / (1.0 + totals[row]).sqrt();
            for entry in counts.row(row) {
                let (other, side) = Pairs::parts(entry.column);
                bonuses.add(other, share * sides[side] * entry.value);
            }
        }
        bonuses.map(|count| self.pair_weight as f32 * (count / FAINT_COUNT).ln_1p());
    }
}

/// So that the sizes of the weights add up to 1.
fn shares(mut rows: Recent) -> Recent {
    let total = rows.iter().map(|own| own.1.abs()).sum::<f32>().max(f32::MIN_POSITIVE);
    rows.iter_mut().for_each(|own| own.1 /= total);
    rows
}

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
    fn recent(&self, keys: &Keys, rule: &Rule) -> Result<Recent> {
        let mut rows = rows_of(keys, &self.items)?;
        let Some(weights) = &self.weights else {
            rows.dedup();
            return Ok(rule.fade(&Vec::from_iter(rows.into_iter().rev().map(|row| (row, 1.0)))));
        };
        ensure!(
            weights.iter().all(|own| own.is_finite()),
            Setting,
            "an item's weight must be finite"
        );
        let known = self.items.iter().zip(weights).filter(|(item, _)| keys.find(item).is_some());
        Ok(shares(rows.into_iter().zip(known.map(|(_, &weight)| weight)).collect()))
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
    /// Recent items weigh most, and popular ones get a bonus. A [`Recommender`](crate::Recommender)
    /// adds its counts of pairs. Other models score word vectors against context vectors, or
    /// without those or counts rank by cosine. Each call copies the model, so ask for many
    /// histories at once.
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
        let rule = Rule::of(self)?;
        let recent = |index: usize| histories[index].recent(&self.keys, &rule);
        control::begin("searching", "queries", Some(histories.len() as u64));
        let mut result = control::supervise(|watch| match self.pairs {
            Some(_) => self.rank_next(rule, histories.len(), recent, options, watch),
            None => self.rank_by_context(rule, histories.len(), recent, options, watch),
        })?;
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

    /// For a model that has pairs. Runs on the current pool.
    pub(crate) fn rank_next(
        &self,
        rule: Rule,
        len: usize,
        recent: impl Fn(usize) -> Result<Recent> + Sync,
        options: &SearchOptions,
        watch: &Watch,
    ) -> Result<SearchResult> {
        // With the prior in each row, a plain dot product adds it.
        let row =
            |row: usize| [self.table.unit_rows(row..row + 1), vec![rule.prior(self, row)]].concat();
        let table = Table::from_rows((0..self.len()).map(row), self.dim() + 1)?;
        let target = |index: usize| {
            let recent = recent(index)?;
            let query = [rule.query(self, &recent), vec![1.0]].concat();
            Ok(Target::Vector(query, recent.iter().map(|own| own.0).collect()))
        };
        let fill = |index: usize, bonuses: &mut Bonuses| {
            rule.add_pairs(self, &recent(index).unwrap_or_default(), bonuses);
        };
        let boost = Some(Boost { factor: 1.0, fill: &fill });
        self.search_table(&table, len, target, boost, &options.clone().metric(Metric::Dot), watch)
    }

    /// For word vectors.
    fn rank_by_context(
        &self,
        rule: Rule,
        len: usize,
        recent: impl Fn(usize) -> Result<Recent> + Sync,
        options: &SearchOptions,
        watch: &Watch,
    ) -> Result<SearchResult> {
        let dim = self.dim();
        // GloVe's word vectors already hold its context vectors, and rank better by cosine.
        let is_sum = self.settings.get("model").is_some_and(|model| model == "glove");
        if !is_sum {
            self.require_part(Part::Context, "recommend")?;
        }
        // Each pair has two estimates, one for either item as the word. With both vectors and the
        // prior in one row, a plain dot product gives their mean and adds the prior.
        let extend = |context: &Table| {
            let row = |row| {
                [&context.row(row)[..], &self.table.row(row), &[rule.prior(self, row)]].concat()
            };
            Table::from_rows((0..self.len()).map(row), 2 * dim + 1)
        };
        let context = self.context.as_ref().filter(|_| !is_sum && self.counts.is_some());
        let extended = context.map(extend).transpose()?;
        let target = |index: usize| {
            let recent = recent(index)?;
            let mut query = vec![0.0; extended.as_ref().map_or(dim, Table::dim)];
            for &(row, share) in &recent {
                let Some(extended) = &extended else {
                    let factor = share * dense::inverse(self.table.norms()[row]);
                    dense::add_scaled(&mut query, factor, &self.table.row(row));
                    continue;
                };
                let both = extended.row(row);
                dense::add_scaled(&mut query[..dim], 0.5 * share, &both[dim..2 * dim]);
                dense::add_scaled(&mut query[dim..2 * dim], 0.5 * share, &both[..dim]);
            }
            if let Some(prior) = query.get_mut(2 * dim) {
                *prior = 1.0;
            }
            Ok(Target::Vector(query, recent.iter().map(|own| own.0).collect()))
        };
        let metric = if extended.is_some() { Metric::Dot } else { Metric::Cosine };
        let table = extended.as_ref().unwrap_or(&self.table);
        self.search_table(table, len, target, None, &options.clone().metric(metric), watch)
    }
}
