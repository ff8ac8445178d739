//! Batch search and questions of several words.

use crate::arguments::{choice, count, switch};
use crate::control::{Run, detached};
use crate::errors::{to_python, wrong_type};
use crate::keys::{Word, key, keys};
use crate::vectors::Vectors;
use numpy::{PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use wordvec::{Query, Question, SearchOptions, SearchResult};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Filters<'py> {
    metric: Bound<'py, PyAny>,
    against: Bound<'py, PyAny>,
    allow: Option<Bound<'py, PyAny>>,
    deny: Bound<'py, PyAny>,
    deny_each: Option<Bound<'py, PyAny>>,
    keep_query: Bound<'py, PyAny>,
}

#[pyclass(frozen, module = "wordvec._native")]
pub struct Filter(wordvec::Filter);

#[pymethods]
impl Filter {
    #[new]
    fn new(vectors: &Vectors, allow: Option<&Bound<PyAny>>, deny: &Bound<PyAny>) -> PyResult<Self> {
        let mut filter = wordvec::Filter::all(&vectors.0);
        if let Some(allow) = allow {
            filter = filter.allow(keys(allow)?).map_err(to_python)?;
        }
        filter.deny(keys(deny)?).map(Self).map_err(to_python)
    }

    fn count(&self) -> usize {
        self.0.count()
    }
}

/// All hits' rows and scores end to end, how many each query has, and the missing words.
type Found<'py> =
    (Bound<'py, PyArray1<i64>>, Bound<'py, PyArray1<f32>>, Bound<'py, PyArray1<i64>>, Vec<Word>);

#[pyfunction]
pub fn search<'py>(
    vectors: &Vectors,
    queries: &Bound<'py, PyAny>,
    k: &Bound<PyAny>,
    filters: Filters,
    run: &Run,
) -> PyResult<Found<'py>> {
    let py = queries.py();
    let queries: Vec<Query> = match queries.extract::<PyReadonlyArray2<f32>>() {
        Ok(matrix) => matrix.as_array().rows().into_iter().map(|row| row.to_vec().into()).collect(),
        Err(_) => keys(queries)?.into_iter().map(Query::Word).collect(),
    };
    let options = filters.options(k)?;
    Ok(arrays(py, run.call(py, |control| vectors.0.search(&queries, &options, control))?))
}

#[pyfunction]
pub fn recommend<'py>(
    vectors: &Vectors,
    histories: &Bound<'py, PyAny>,
    k: &Bound<PyAny>,
    filters: Filters,
    run: &Run,
) -> PyResult<Found<'py>> {
    let py = histories.py();
    let lists = histories
        .try_iter()
        .map_err(|_| wrong_type("histories must be a list of lists of items", histories))?;
    let histories = lists.map(|history| keys(&history?)).collect::<PyResult<Vec<_>>>()?;
    let options = filters.options(k)?;
    Ok(arrays(py, run.call(py, |control| vectors.0.recommend(&histories, &options, control))?))
}

impl Filters<'_> {
    fn options(&self, k: &Bound<PyAny>) -> PyResult<SearchOptions> {
        let mut options = SearchOptions::new(count("k", k, 0)?)
            .metric(choice("metric", &self.metric)?)
            .against(choice("against", &self.against)?)
            .deny(keys(&self.deny)?)
            .keep_query(switch("keep_query", &self.keep_query)?.unwrap_or_default());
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
    terms: Vec<(Bound<PyAny>, f32)>,
    k: &Bound<PyAny>,
    method: &Bound<PyAny>,
    keep_query: &Bound<PyAny>,
) -> PyResult<Vec<(Word, f32)>> {
    let terms = terms.iter().map(|(word, weight)| Ok((key(word)?, *weight)));
    let question = Question::new(terms.collect::<PyResult<Vec<_>>>()?)
        .method(choice("method", method)?)
        .keep_query(switch("keep_query", keep_query)?.unwrap_or_default());
    let py = k.py();
    let k = count("k", k, 0)?;
    let answers = detached(py, || vectors.0.nearest(&question, k))?;
    Ok(answers.into_iter().map(|answer| (Word(answer.word), answer.score)).collect())
}

#[pyfunction]
pub fn odd_one_out(vectors: &Vectors, words: &Bound<PyAny>) -> PyResult<Word> {
    let py = words.py();
    let words = keys(words)?;
    detached(py, || vectors.0.odd_one_out(words)).map(Word)
}
