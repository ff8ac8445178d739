//! Batch search and questions of several words.

use super::vectors::{Scored, Vectors, scored};
use crate::base::arguments::{K, plain};
use crate::base::errors::{to_python, wrong_type};
use crate::base::keys::{Word, Words, keys};
use crate::base::{Any, Array, control::call};
use crate::input::texts::Texts;
use numpy::{PyArray1, PyReadonlyArray2};
use pyo3::{prelude::*, types::PyMapping};
use wordvec::{History, Query, Question, SearchOptions, SearchResult};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Filters<'py> {
    metric: Any<'py>,
    against: Any<'py>,
    allow: Option<Any<'py>>,
    deny: Any<'py>,
    deny_each: Option<Any<'py>>,
    keep_query: Any<'py>,
}

#[pyclass(frozen, module = "wordvec._native")]
pub struct Filter(wordvec::Filter);

#[pymethods]
impl Filter {
    #[new]
    fn new(vectors: &Vectors, allow: Option<Words>, deny: Words) -> PyResult<Self> {
        let mut filter = wordvec::Filter::all(&vectors.0);
        if let Some(allow) = allow {
            filter = filter.allow(allow.0).map_err(to_python)?;
        }
        filter.deny(deny.0).map(Self).map_err(to_python)
    }

    fn count(&self) -> usize {
        self.0.count()
    }
}

/// All hits' rows and scores end to end, how many each query has, and the missing words.
type Found<'py> = (Array<'py, i64>, Array<'py, f32>, Array<'py, i64>, Vec<Word>);

#[pyfunction]
pub fn search<'py>(
    vectors: &Vectors,
    queries: Any<'py>,
    k: K,
    filters: Filters,
) -> PyResult<Found<'py>> {
    let py = queries.py();
    let queries: Vec<Query> = match queries.extract::<PyReadonlyArray2<f32>>() {
        Ok(matrix) => matrix.as_array().rows().into_iter().map(|row| row.to_vec().into()).collect(),
        Err(_) => keys(&queries)?.into_iter().map(Query::Word).collect(),
    };
    let options = filters.options(k)?;
    Ok(arrays(py, call(py, || vectors.0.search(&queries, &options))?))
}

#[pyfunction]
pub fn find<'py>(
    py: Python<'py>,
    vectors: &Vectors,
    texts: Texts,
    k: K,
    filters: Filters,
) -> PyResult<Found<'py>> {
    let options = filters.options(k)?;
    Ok(arrays(py, call(py, || vectors.0.find(&texts.0, &options))?))
}

#[pyfunction]
pub fn recommend<'py>(
    vectors: &Vectors,
    histories: Any<'py>,
    k: K,
    filters: Filters,
) -> PyResult<Found<'py>> {
    let py = histories.py();
    let lists = histories
        .try_iter()
        .map_err(|_| wrong_type("histories must be a list of lists of items", &histories))?;
    let history = |given: Any| match given.cast::<PyMapping>() {
        Ok(weights) => {
            let terms = weights.items()?.extract::<Vec<(Word, f32)>>();
            let terms = terms.map_err(|_| wrong_type("expected {item: weight}", &given))?;
            Ok(History::weighted(terms.into_iter().map(|(item, weight)| (item.0, weight))))
        }
        Err(_) => keys(&given).map(History::from),
    };
    let histories = lists.map(|given| history(given?)).collect::<PyResult<Vec<_>>>()?;
    let options = filters.options(k)?;
    Ok(arrays(py, call(py, || vectors.0.recommend(&histories, &options))?))
}

impl Filters<'_> {
    fn options(&self, k: K) -> PyResult<SearchOptions> {
        let mut options = SearchOptions::new(k.0)
            .metric(plain("metric", &self.metric)?)
            .against(plain("against", &self.against)?)
            .deny(keys(&self.deny)?)
            .keep_query(plain("keep_query", &self.keep_query)?);
        if let Some(allow) = &self.allow {
            options = match allow.cast::<Filter>() {
                Ok(filter) => options.within(&filter.get().0),
                Err(_) => options.allow(keys(allow)?),
            };
        }
        if let Some(lists) = &self.deny_each {
            options = options.deny_each(
                lists.try_iter()?.map(|list| keys(&list?)).collect::<PyResult<Vec<_>>>()?,
            );
        }
        Ok(options)
    }
}

fn arrays(py: Python, result: SearchResult) -> Found {
    let (rows, scores) =
        result.hits.iter().flatten().map(|&(row, score)| (row as i64, score)).unzip();
    let found = PyArray1::from_iter(py, result.hits.iter().map(|hits| hits.len() as i64));
    (
        PyArray1::from_vec(py, rows),
        PyArray1::from_vec(py, scores),
        found,
        result.missing.into_iter().map(Word).collect(),
    )
}

#[pyfunction]
pub fn nearest(
    vectors: &Vectors,
    terms: Vec<(Word, f32)>,
    k: K,
    method: Any,
    keep_query: Any,
) -> PyResult<Scored> {
    let question = Question::new(terms.into_iter().map(|(word, weight)| (word.0, weight)))
        .method(plain("method", &method)?)
        .keep_query(plain("keep_query", &keep_query)?);
    call(method.py(), || vectors.0.nearest(&question, k.0)).map(scored)
}

#[pyfunction]
pub fn odd_one_out(py: Python, vectors: &Vectors, words: Words) -> PyResult<Word> {
    call(py, || vectors.0.odd_one_out(words.0)).map(Word)
}
