//! Evaluation, alignment and comparison. Reports cross as plain dicts and lists.

use crate::arguments::{choice, count, path, switch, to_plain};
use crate::control::Run;
use crate::keys::{Word, key, keys};
use crate::{corpus::Corpus, train::Trainer, vectors::Vectors};
use pyo3::prelude::*;
use wordvec::CompareOptions;
use wordvec::evaluate::{self, Policy};

type Any<'py> = Bound<'py, PyAny>;

fn policy((limit, case_sensitive): (Option<Any>, Any)) -> PyResult<Policy> {
    let policy = Policy::new()
        .case_sensitive(switch("case_sensitive", &case_sensitive)?.unwrap_or_default());
    limit.map_or(Ok(policy), |limit| Ok(policy.limit(count("limit", &limit, 1)?)))
}

#[pyfunction]
pub fn analogies<'py>(
    models: Vec<PyRef<Vectors>>,
    file: Any<'py>,
    method: Any,
    matching: (Option<Any>, Any),
    run: &Run,
) -> PyResult<Any<'py>> {
    let (py, models) = (file.py(), models.iter().map(|model| &model.0).collect::<Vec<_>>());
    let (file, method, policy) = (path(&file)?, choice("method", &method)?, policy(matching)?);
    to_plain(
        py,
        &run.call(py, |control| evaluate::analogies(&models, file, method, policy, control))?,
    )
}

#[pyfunction]
pub fn word_similarity<'py>(
    models: Vec<PyRef<Vectors>>,
    file: Any<'py>,
    matching: (Option<Any>, Any),
    run: &Run,
) -> PyResult<Any<'py>> {
    let (py, models) = (file.py(), models.iter().map(|model| &model.0).collect::<Vec<_>>());
    let (file, policy) = (path(&file)?, policy(matching)?);
    to_plain(py, &run.call(py, |control| evaluate::similarity(&models, file, policy, control))?)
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
    dictionary: Option<Vec<(Any, Any)>>,
    run: &Run,
) -> PyResult<Vectors> {
    let pair = |(from, to): &(Any, Any)| Ok((key(from)?, key(to)?));
    let pairs =
        dictionary.map(|pairs| pairs.iter().map(pair).collect::<PyResult<Vec<_>>>()).transpose()?;
    run.call(py, |control| source.0.align(&target.0, pairs.as_deref(), control)).map(Vectors)
}

#[pyfunction]
pub fn translate(
    source: &Vectors,
    target: &Vectors,
    words: Any,
    k: Any,
    limit: Any,
    run: &Run,
) -> PyResult<Vec<Vec<(Word, f32)>>> {
    let (py, words, k, limit) =
        (words.py(), keys(&words)?, count("k", &k, 0)?, count("limit", &limit, 1)?);
    let lists = run.call(py, |control| source.0.translate(&target.0, &words, k, limit, control))?;
    Ok(lists
        .into_iter()
        .map(|list| list.into_iter().map(|hit| (Word(hit.word), hit.score)).collect())
        .collect())
}

#[pyfunction]
pub fn compare<'py>(
    py: Python<'py>,
    a: &Corpus,
    b: &Corpus,
    trainer: Option<&Trainer>,
    runs: Option<Any>,
    min_count: Option<Any>,
    run: &Run,
) -> PyResult<Any<'py>> {
    let mut options = CompareOptions::new();
    if let Some(trainer) = trainer {
        options = options.trainer(trainer.0.clone());
    }
    if let Some(runs) = runs {
        options = options.runs(count("runs", &runs, 0)?);
    }
    if let Some(min_count) = min_count {
        options = options.min_count(count("min_count", &min_count, 1)? as u64);
    }
    to_plain(py, &run.call(py, |control| options.compare(&a.0, &b.0, control))?)
}

#[pyfunction]
pub fn fit_resampled(
    trainer: &Trainer,
    corpus: &Corpus,
    runs: Any,
    run: &Run,
) -> PyResult<Vec<Vectors>> {
    let (py, runs) = (runs.py(), count("runs", &runs, 1)?);
    let models = run.call(py, |control| trainer.0.fit_resampled(&corpus.0, runs, control))?;
    Ok(models.into_iter().map(Vectors).collect())
}
