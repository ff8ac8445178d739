//! Evaluation and alignment. Reports cross as plain dicts and lists.

use crate::arguments::{bad_setting, choice, count, path, switch, to_plain};
use crate::control::{Run, attached};
use crate::keys::{Word, key, keys};
use crate::vectors::Vectors;
use numpy::{PyArray2, PyArrayMethods};
use pyo3::prelude::*;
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
pub fn sentence_similarity<'py>(
    py: Python<'py>,
    embed: Py<PyAny>,
    file: Any,
    layout: Any,
    run: &Run,
) -> PyResult<Any<'py>> {
    let file = set_file(&file, &layout)?;
    let embed = |texts: Vec<&str>| {
        attached(|py| Ok(embed.bind(py).call1((texts,))?.cast::<PyArray2<f32>>()?.to_vec()?))
    };
    to_plain(py, &run.call(py, |control| evaluate::sentences(file, embed, control))?)
}
