//! Exact search for many queries at once, with filters.

use super::best::Hit;
use super::bonus::Bonuses;
use super::filter::{Filter, rows_of};
use super::rank::Ranking;
use super::{Query, scan};
use crate::base::control::{self, Watch};
use crate::base::error::{Error, Result, ensure};
use crate::base::key::Key;
use crate::model::vectors::{Table, Vectors, checked_norm};
use rayon::prelude::*;
use serde::Deserialize;
use wordvec_kernels::dense;

/// Up to this many queries are faster one by one than as a matrix product.
const FEW_QUERIES: usize = 4;

/// How a query and a row are compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Metric {
    /// By direction alone.
    #[default]
    Cosine,
    /// By dot product, which favours long vectors.
    Dot,
}

/// Which of a model's two tables is searched.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Side {
    /// The word vectors: words that are used alike.
    #[default]
    Words,
    /// The context vectors: words that occur together.
    Context,
}

/// What [`Vectors::search`] looks for. Filters pass over words that the vectors lack.
#[derive(Clone, Debug)]
pub struct SearchOptions {
    k: usize,
    metric: Metric,
    against: Side,
    within: Option<Filter>,
    allow: Option<Vec<Key>>,
    deny: Vec<Key>,
    deny_each: Option<Vec<Vec<Key>>>,
    keep_query: bool,
}

fn keys(words: impl IntoIterator<Item = impl Into<Key>>) -> Vec<Key> {
    words.into_iter().map(Into::into).collect()
}

impl SearchOptions {
    /// The `k` nearest words by cosine.
    pub fn new(k: usize) -> Self {
        let (metric, against) = Default::default();
        Self {
            k,
            metric,
            against,
            within: None,
            allow: None,
            deny: Vec::new(),
            deny_each: None,
            keep_query: false,
        }
    }

    /// How a query and a row are compared.
    pub fn metric(self, metric: Metric) -> Self {
        Self { metric, ..self }
    }

    /// The table to search. A query word always stands for its word vector.
    pub fn against(self, against: Side) -> Self {
        Self { against, ..self }
    }

    /// Only the words that pass may be hits. Unlike a list, a filter costs nothing to use again.
    pub fn within(self, filter: &Filter) -> Self {
        Self { within: Some(filter.clone()), ..self }
    }

    /// Only these words may be hits.
    pub fn allow(self, words: impl IntoIterator<Item = impl Into<Key>>) -> Self {
        Self { allow: Some(keys(words)), ..self }
    }

    /// These words are never hits.
    pub fn deny(self, words: impl IntoIterator<Item = impl Into<Key>>) -> Self {
        Self { deny: keys(words), ..self }
    }

    /// For each query, words that are not hits for it.
    pub fn deny_each(
        self,
        lists: impl IntoIterator<Item = impl IntoIterator<Item = impl Into<Key>>>,
    ) -> Self {
        Self { deny_each: Some(lists.into_iter().map(keys).collect()), ..self }
    }

    /// Whether a query word may be its own hit.
    pub fn keep_query(self, keep_query: bool) -> Self {
        Self { keep_query, ..self }
    }
}

/// What [`Vectors::search`] found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SearchResult {
    /// For each query, rows and their scores: best first, ties in row order.
    pub hits: Vec<Vec<(usize, f32)>>,
    /// The query words that have no vector, or a zero one. They have no hits.
    pub missing: Vec<Key>,
}

impl Vectors {
    /// Answers many queries at once, exactly.
    ///
    /// ```
    /// use wordvec::{Query, SearchOptions, Vectors};
    ///
    /// let items = Vectors::new([70, 80, 90], vec![1., 0., 8., 6., 0., 1.], 2)?;
    /// let queries = [70, 5].map(Query::from);
    /// let found = items.search(&queries, &SearchOptions::new(1).deny([80]))?;
    /// assert_eq!((found.hits, found.missing), (vec![vec![(2, 0.)], vec![]], vec![5.into()]));
    /// # Ok::<(), wordvec::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a vector has another dim, a filter has keys of the wrong kind, or there are no context
    /// vectors to search.
    pub fn search(&self, queries: &[Query], options: &SearchOptions) -> Result<SearchResult> {
        let vector = |index: usize| match &queries[index] {
            Query::Vector(vector) => Ok(Target::Vector(
                self.checked_query(vector.clone(), &format!("query {index}"))?,
                Vec::new(),
            )),
            Query::Word(word) => {
                Ok(match self.vector(word).ok().filter(|own| dense::norm(own) > 0.0) {
                    Some(own) => Target::Vector(
                        own,
                        Vec::from_iter(self.row(word).filter(|_| !options.keep_query)),
                    ),
                    None => Target::Missing(word.clone()),
                })
            }
        };
        let table = match options.against {
            Side::Words => &self.table,
            Side::Context => self.context.as_ref().ok_or_else(|| {
                Error::Data("these vectors have no context vectors to search".into())
            })?,
        };
        control::begin("searching", "queries", Some(queries.len() as u64));
        control::supervise(|watch| {
            self.search_table(table, queries.len(), vector, None, options, watch)
        })
    }

    /// Answers `len` queries, of which `target` gives each. Runs on the current pool.
    pub(super) fn search_table(
        &self,
        table: &Table,
        len: usize,
        target: impl Fn(usize) -> Result<Target> + Sync,
        boost: Option<Boost>,
        options: &SearchOptions,
        watch: &Watch,
    ) -> Result<SearchResult> {
        let lists = options.deny_each.as_ref().map_or(len, Vec::len);
        ensure!(
            lists == len,
            Data,
            "deny_each has {lists} lists for {len} queries: give one for each"
        );
        let filter = options.filter(self)?;
        let mut result = SearchResult { hits: vec![Vec::new(); len], missing: Vec::new() };
        let mut targets = Vec::new();
        let mut asked = Vec::new();
        let mut denied = Vec::new();
        for index in 0..len {
            watch.check()?;
            let own = options.deny_each.iter().flat_map(|lists| &lists[index]);
            let mut rows = rows_of(&self.keys, own)?;
            match target(index)? {
                Target::Missing(word) => result.missing.push(word),
                // A zero vector has no direction, and so no hits but by a bonus.
                Target::Vector(vector, _) if is_zero(&vector) && boost.is_none() => {}
                Target::Vector(mut vector, left_out) => {
                    if options.metric == Metric::Cosine {
                        dense::normalize(&mut vector);
                    }
                    rows.extend(left_out);
                    rows.sort_unstable();
                    targets.extend(vector);
                    asked.push(index);
                    denied.push(rows);
                }
            }
        }
        let mut ranked = options.rank(table, &targets, filter.as_ref(), &denied, watch)?;
        if let Some(Boost { factor, fill }) = boost {
            let queries = ranked.par_iter_mut().zip(targets.par_chunks(table.dim())).enumerate();
            let share = asked.len().div_ceil(4 * rayon::current_num_threads()).max(1);
            let room = || Bonuses::new(table.len());
            queries.with_min_len(share).try_for_each_init(
                room,
                |bonuses, (at, (hits, target))| {
                    fill(asked[at], bonuses);
                    hits.retain(|_| factor > 0.0 && !is_zero(target));
                    hits.iter_mut().for_each(|hit| hit.1 *= factor);
                    let score = |row: usize| {
                        let passes = filter.as_ref().is_none_or(|filter| filter.passes[row]);
                        let own = || factor * options.score(target, table, row);
                        (passes && denied[at].binary_search(&row).is_err()).then(own)
                    };
                    *hits = bonuses.best(hits, options.k, score);
                    watch.check()
                },
            )?;
        }
        asked.into_iter().zip(ranked).for_each(|(index, found)| result.hits[index] = found);
        Ok(result)
    }

    /// A vector of the right length and finite; `name` stands for it in errors.
    pub(super) fn checked_query(&self, vector: Vec<f32>, name: &str) -> Result<Vec<f32>> {
        let len = vector.len();
        let dim = self.dim();
        ensure!(len == dim, Data, "{name} has {len} numbers, but these vectors have {dim}");
        checked_norm(&vector).map_err(|fault| Error::Data(format!("{name}: {fault}")))?;
        Ok(vector)
    }
}

/// Makes a row's score a multiple of its vector's, plus a bonus.
pub(crate) struct Boost<'a> {
    pub factor: f32,
    /// Sets the bonuses of the query with an index.
    pub fill: &'a (dyn Fn(usize, &mut Bonuses) + Sync),
}

pub(super) enum Target {
    /// With the rows that are no hits for it.
    Vector(Vec<f32>, Vec<usize>),
    Missing(Key),
}

fn is_zero(vector: &[f32]) -> bool {
    dense::inverse(dense::norm(vector)) == 0.0
}

impl SearchOptions {
    fn score(&self, target: &[f32], table: &Table, row: usize) -> f32 {
        let dot = dense::dot(target, &table.row(row));
        if self.metric == Metric::Cosine { super::cosine(dot, table.norms()[row]) } else { dot }
    }

    /// All of `within`, `allow` and `deny`; `None` if every word passes.
    fn filter(&self, vectors: &Vectors) -> Result<Option<Filter>> {
        let mut filter = self.within.clone();
        filter.iter().try_for_each(|filter| filter.require_for(vectors))?;
        if let Some(words) = &self.allow {
            filter = Some(filter.unwrap_or_else(|| Filter::all(vectors)).allow(words)?);
        }
        if !self.deny.is_empty() {
            filter = Some(filter.unwrap_or_else(|| Filter::all(vectors)).deny(&self.deny)?);
        }
        Ok(filter)
    }

    /// The hits of each of `targets`, which lie end to end, but for its `denied` rows.
    fn rank(
        &self,
        table: &Table,
        targets: &[f32],
        filter: Option<&Filter>,
        denied: &[Vec<usize>],
        watch: &Watch,
    ) -> Result<Vec<Vec<Hit>>> {
        let passes = |row: usize| filter.is_none_or(|filter| filter.passes[row]);
        let is_denied = |query: usize, row: usize| denied[query].binary_search(&row).is_ok();
        let cosine = self.metric == Metric::Cosine;
        if denied.len() > FEW_QUERIES {
            let candidates: Vec<_> = (0..table.len()).filter(|&row| passes(row)).collect();
            let ranking = Ranking { table, candidates: &candidates, cosine, k: self.k };
            return ranking.run(targets, is_denied, watch);
        }
        let one = |(query, target)| {
            let wanted = |row| passes(row) && !is_denied(query, row);
            watch.advance(1);
            match cosine {
                true => scan::nearest(table, target, self.k, wanted),
                false => Ok(scan::best(&scan::dots(table, target)?, self.k, wanted)),
            }
        };
        targets.chunks(table.dim()).enumerate().map(one).collect()
    }
}
