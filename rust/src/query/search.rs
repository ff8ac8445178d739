//! Exact search for many queries at once, with filters.

use super::Query;
use super::rank::Ranking;
use crate::error::{Error, Result, ensure};
use crate::math::dense;
use crate::vectors::{Vectors, checked_norm};
use crate::{Control, Key};
use serde::Deserialize;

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
///
/// ```
/// use wordvec::{SearchOptions, Vectors};
///
/// let items = Vectors::new(["tea", "mug", "saw"], vec![1., 0., 8., 6., 0., 1.], 2)?;
/// let found = SearchOptions::new(1).deny(["mug"]).run(&items, ["tea"])?;
/// let (row, _cosine) = found.hits[0][0];
/// assert_eq!(items.word(row).unwrap(), "saw");
/// # Ok::<(), wordvec::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SearchOptions {
    k: usize,
    metric: Metric,
    against: Side,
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

    /// Answers each query, a word or a vector, on all cores.
    ///
    /// # Errors
    /// As for [`Vectors::search`], which also takes a [`Control`].
    pub fn run(
        &self,
        vectors: &Vectors,
        queries: impl IntoIterator<Item: Into<Query>>,
    ) -> Result<SearchResult> {
        let queries: Vec<Query> = queries.into_iter().map(Into::into).collect();
        vectors.search(&queries, self, &Control::new())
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
    /// use wordvec::{Control, Query, SearchOptions, Vectors};
    ///
    /// let items = Vectors::new([70, 80, 90], vec![1., 0., 8., 6., 0., 1.], 2)?;
    /// let queries = [70, 5].map(Query::from);
    /// let found = items.search(&queries, &SearchOptions::new(1).deny([80]), &Control::new())?;
    /// assert_eq!((found.hits, found.missing), (vec![vec![(2, 0.)], vec![]], vec![5.into()]));
    /// # Ok::<(), wordvec::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a vector has another dim, a filter has keys of the wrong kind, there are no context
    /// vectors to search, or `control` stops the work.
    pub fn search(
        &self,
        queries: &[Query],
        options: &SearchOptions,
        control: &Control,
    ) -> Result<SearchResult> {
        let table = match options.against {
            Side::Words => &self.table,
            Side::Context => self.context.as_ref().ok_or_else(|| {
                Error::Data("these vectors have no context vectors to search".into())
            })?,
        };
        let lists = options.deny_each.as_ref().map_or(queries.len(), Vec::len);
        ensure!(
            lists == queries.len(),
            Data,
            "deny_each has {lists} lists for {} queries: give one for each",
            queries.len()
        );
        let cosine = options.metric == Metric::Cosine;
        let candidates = self.candidates(options)?;
        control.begin("searching", "queries", Some(queries.len() as u64));
        control.supervise(|watch| {
            let mut targets = Vec::new();
            let mut asked = Vec::new();
            let mut denied = Vec::new();
            let mut missing = Vec::new();
            for (index, query) in queries.iter().enumerate() {
                watch.check()?;
                let mut rows = self
                    .filter_rows(options.deny_each.as_ref().map_or(&[], |lists| &lists[index]))?;
                let mut vector = match query {
                    Query::Vector(vector) => {
                        self.checked_query(vector.clone(), &format!("query {index}"))?
                    }
                    Query::Word(word) => {
                        rows.extend(self.row(word).filter(|_| !options.keep_query));
                        let Some(vector) =
                            self.vector(word).ok().filter(|vector| dense::norm(vector) > 0.0)
                        else {
                            missing.push(word.clone());
                            continue;
                        };
                        vector
                    }
                };
                // A zero vector has no direction, and so no hits.
                if dense::inverse(dense::norm(&vector)) > 0.0 {
                    if cosine {
                        dense::normalize(&mut vector);
                    }
                    rows.sort_unstable();
                    targets.extend(vector);
                    asked.push(index);
                    denied.push(rows);
                }
            }
            let ranking = Ranking { table, candidates: &candidates, cosine, k: options.k };
            let ranked = ranking.run(
                &targets,
                |query, row| denied[query].binary_search(&row).is_ok(),
                watch,
            )?;
            let mut hits = vec![Vec::new(); queries.len()];
            asked.into_iter().zip(ranked).for_each(|(index, found)| hits[index] = found);
            Ok(SearchResult { hits, missing })
        })
    }

    /// A vector of the right length and finite; `name` stands for it in errors.
    pub(super) fn checked_query(&self, vector: Vec<f32>, name: &str) -> Result<Vec<f32>> {
        let len = vector.len();
        let dim = self.dim();
        ensure!(len == dim, Data, "{name} has {len} numbers, but these vectors have {dim}");
        checked_norm(&vector).map_err(|fault| Error::Data(format!("{name}: {fault}")))?;
        Ok(vector)
    }

    /// The rows of those words that are here. A key of the wrong kind could never filter anything.
    fn filter_rows(&self, words: &[Key]) -> Result<Vec<usize>> {
        if let Some(odd) = words.iter().find(|word| word.kind() != self.key_kind()) {
            return Err(Error::InputType(format!("cannot filter: {}", self.keys.unknown(odd))));
        }
        Ok(words.iter().filter_map(|word| self.keys.find(word)).collect())
    }

    fn candidates(&self, options: &SearchOptions) -> Result<Vec<usize>> {
        let mut allowed = vec![options.allow.is_none(); self.len()];
        self.filter_rows(options.allow.as_deref().unwrap_or_default())?
            .into_iter()
            .for_each(|row| allowed[row] = true);
        self.filter_rows(&options.deny)?.into_iter().for_each(|row| allowed[row] = false);
        Ok((0..self.len()).filter(|&row| allowed[row]).collect())
    }
}
