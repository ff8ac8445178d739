//! Test sets, and translation.

use crate::base::Any;
use crate::base::arguments::{K, Limit, Path, argument, count, options, plain};
use crate::base::control::{attached, call, report};
use crate::base::keys::{Word, Words};
use crate::model::vectors::{Scored, Vectors, scored};
use numpy::{PyArray2, PyArrayMethods};
use pyo3::{prelude::*, types::PyDict};
use wordvec::evaluate::{self, SetFile};

argument!(File(SetFile) = set_file);
argument!(Policy(evaluate::Policy) = |given: &Any| options(given.cast()?));

/// A path, and a dict that says how to read it.
fn set_file(pair: &Any) -> PyResult<SetFile> {
    let (path, given): (Path, Bound<PyDict>) = pair.extract()?;
    Ok(options::<SetFile>(&given)?.path(path.0))
}

#[pyfunction]
pub fn analogies<'py>(
    models: Vec<PyRef<Vectors>>,
    file: File,
    method: Any<'py>,
    policy: Policy,
) -> PyResult<Any<'py>> {
    let models: Vec<_> = models.iter().map(|model| &model.0).collect();
    let (py, method) = (method.py(), plain("method", &method)?);
    report(py, || evaluate::analogies(&models, file.0, method, policy.0))
}

#[pyfunction]
pub fn word_similarity<'py>(
    py: Python<'py>,
    models: Vec<PyRef<Vectors>>,
    file: File,
    policy: Policy,
) -> PyResult<Any<'py>> {
    let models: Vec<_> = models.iter().map(|model| &model.0).collect();
    report(py, || evaluate::similarity(&models, file.0, policy.0))
}

#[pyfunction]
pub fn sentence_similarity(py: Python, embed: Py<PyAny>, file: File) -> PyResult<Any> {
    let embed = |texts: Vec<&str>| {
        attached(|py| Ok(embed.bind(py).call1((texts,))?.cast::<PyArray2<f32>>()?.to_vec()?))
    };
    report(py, || evaluate::sentences(file.0, embed))
}

#[pyfunction]
pub fn retrieval<'py>(
    documents: &Vectors,
    queries: File,
    judgements: File,
    k: Any<'py>,
) -> PyResult<Any<'py>> {
    let most = count("k", &k, 1)?;
    report(k.py(), || evaluate::retrieval(&documents.0, queries.0, judgements.0, most))
}

#[pyfunction]
pub fn read_words(py: Python, file: File) -> PyResult<Vec<String>> {
    call(py, || evaluate::read_words(&file.0))
}

#[pyfunction]
pub fn share_interval(hits: usize, trials: usize) -> (f64, f64) {
    evaluate::share_interval(hits, trials)
}

#[pyfunction]
pub fn align(
    py: Python,
    source: &Vectors,
    target: &Vectors,
    dictionary: Option<Vec<(Word, Word)>>,
) -> PyResult<Vectors> {
    let pairs = dictionary.map(|pairs| Vec::from_iter(pairs.into_iter().map(|(a, b)| (a.0, b.0))));
    call(py, || source.0.align(&target.0, pairs.as_deref())).map(Vectors)
}

#[pyfunction]
pub fn translate(
    py: Python,
    source: &Vectors,
    target: &Vectors,
    words: Words,
    k: K,
    limit: Limit,
) -> PyResult<Vec<Scored>> {
    let translation = wordvec::Translation::new(&source.0, &target.0).k(k.0).limit(limit.0);
    Ok(call(py, || translation.run(words.0))?.into_iter().map(scored).collect())
}
