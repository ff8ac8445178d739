//! Evaluation, alignment and comparison. Reports cross as plain dicts and lists.

use crate::arguments::{bad_setting, choice, count, path, switch, to_plain};
use crate::control::Run;
use crate::keys::{Word, key, keys};
use crate::{corpus::Corpus, train::Trainer, vectors::Vectors};
use pyo3::prelude::*;
use wordvec::CompareOptions;
use wordvec::evaluate::{self, Policy, SetFile};

type Any<'py> = Bound<'py, PyAny>;

fn policy((limit, case_sensitive): (Option<Any>, Any)) -> PyResult<Policy> {
    let policy = Policy::new()
        .case_sensitive(switch("case_sensitive", &case_sensitive)?.unwrap_or_default());
    limit.map_or(Ok(policy), |limit| Ok(policy.limit(count("limit", &limit, 1)?)))
}

/// A path and the arguments that say how to read it, as `_sets.Layout` has them.
fn set_file(file: &Any, layout: &Any) -> PyResult<SetFile> {
    let text = |name: &str| -> PyResult<Option<String>> {
        let value = layout.getattr(name)?;
        value.extract().map_err(|_| bad_setting(name, "a string", &value))
    };
    let mut file = SetFile::new(path(file)?);
    if let Some(separator) = text("separator")? {
        file = file.separator(separator);
    }
    if let Some(header) = switch("header", &layout.getattr("header")?)? {
        file = file.header(header);
    }
    if let Some(name) = text("rating_column")? {
        file = file.rating_column(name);
    }
    let columns = layout.getattr("word_columns")?;
    let names: Option<Vec<String>> = columns
        .extract()
        .map_err(|_| bad_setting("word_columns", "a list of strings", &columns))?;
    Ok(file.word_columns(names.unwrap_or_default()))
}

#[pyfunction]
pub fn analogies<'py>(
    py: Python<'py>,
    models: Vec<PyRef<Vectors>>,
    file: Any,
    layout: Any,
    method: Any,
    matching: (Option<Any>, Any),
    run: &Run,
) -> PyResult<Any<'py>> {
    let models: Vec<_> = models.iter().map(|model| &model.0).collect();
    let file = set_file(&file, &layout)?;
    let method = choice("method", &method)?;
    let policy = policy(matching)?;
    let reports =
        run.call(py, |control| evaluate::analogies(&models, file, method, policy, control))?;
    to_plain(py, &reports)
}

#[pyfunction]
pub fn word_similarity<'py>(
    py: Python<'py>,
    models: Vec<PyRef<Vectors>>,
    file: Any,
    layout: Any,
    matching: (Option<Any>, Any),
    run: &Run,
) -> PyResult<Any<'py>> {
    let models: Vec<_> = models.iter().map(|model| &model.0).collect();
    let file = set_file(&file, &layout)?;
    let policy = policy(matching)?;
    to_plain(py, &run.call(py, |control| evaluate::similarity(&models, file, policy, control))?)
}

#[pyfunction]
pub fn read_words(py: Python, file: Any, layout: Any, run: &Run) -> PyResult<Vec<String>> {
    let file = set_file(&file, &layout)?;
    run.call(py, |control| evaluate::read_words(&file, control))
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
    let py = words.py();
    let words = keys(&words)?;
    let k = count("k", &k, 0)?;
    let limit = count("limit", &limit, 1)?;
    let translation = wordvec::Translation::new(&source.0, &target.0).k(k).limit(limit);
    let lists = run.call(py, |control| translation.run_with(words, control))?;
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
        options = options.trainer(trainer.words()?.clone());
    }
    if let Some(runs) = runs {
        options = options.runs(count("runs", &runs, 0)?);
    }
    if let Some(min_count) = min_count {
        options = options.min_count(count("min_count", &min_count, 0)? as u64);
    }
    let comparison = run.call(py, |control| options.compare(&a.0, &b.0, control))?;
    to_plain(py, &(&comparison, comparison.findings().len()))
}

#[pyfunction]
pub fn fit_resampled(
    trainer: &Trainer,
    corpus: &Corpus,
    runs: Any,
    run: &Run,
) -> PyResult<Vec<Vectors>> {
    let py = runs.py();
    let runs = count("runs", &runs, 1)?;
    let trainer = trainer.words()?;
    let models = run.call(py, |control| trainer.fit_resampled(&corpus.0, runs, control))?;
    Ok(models.into_iter().map(Vectors).collect())
}
