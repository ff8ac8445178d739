//! Sentence vectors, and new vectors from old.

use crate::arguments::{bad_setting, count};
use crate::control::Run;
use crate::errors::{to_python, wrong_type};
use crate::keys::{is_missing, keys, text_bytes};
use crate::{phrases, vectors::Vectors};
use numpy::{PyArray1, PyArrayDescr};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyMapping, PyString};
use wordvec::{Pooling, Text};

/// Whether iterating over `value` gives letters, numbers or field names, which nobody means.
fn is_no_list(value: &Bound<PyAny>) -> bool {
    value.is_instance_of::<PyString>()
        || value.is_instance_of::<PyBytes>()
        || value.cast::<PyMapping>().is_ok()
        || value.hasattr("columns").unwrap_or(false)
}

/// What `convert` makes of each item of a list of texts.
pub fn text_list(
    texts: &Bound<PyAny>,
    convert: impl Fn(usize, &Bound<PyAny>) -> PyResult<Text>,
) -> PyResult<Vec<Text>> {
    let items = texts.try_iter().ok().filter(|_| !is_no_list(texts));
    let items = items.ok_or_else(|| {
        wrong_type("texts must be a list, such as ['a red fox', 'an owl']", texts)
    })?;
    let one = |(at, item): (usize, PyResult<Bound<PyAny>>)| {
        texts.py().check_signals()?;
        convert(at, &item?)
    };
    items.enumerate().map(one).collect()
}

/// A string, a list of tokens, or a missing value.
pub fn plain_text(at: usize, item: &Bound<PyAny>) -> PyResult<Text> {
    match item.cast::<PyString>() {
        Ok(raw) => Ok(Text::Raw(text_bytes(raw)?.into_owned())),
        Err(_) if is_missing(item) => Ok(Text::Tokens(Vec::new())),
        Err(_) if is_no_list(item) || !item.hasattr("__iter__")? => {
            Err(wrong_type(&format!("texts[{at}] must be a str or a list of tokens"), item))
        }
        Err(_) => keys(item).map(Text::Sentence),
    }
}

#[pyfunction]
pub fn embed<'py>(
    vectors: &Vectors,
    texts: &Bound<'py, PyAny>,
    pooling: &Bound<PyAny>,
    tokenizer: &Bound<PyAny>,
    run: &Run,
) -> PyResult<Bound<'py, PyArray1<f32>>> {
    let pooling = match pooling.extract() {
        Ok("mean") => Pooling::Mean,
        Ok("sif") => Pooling::Sif,
        _ => return Err(bad_setting("pooling", "'mean' or 'sif'", pooling)),
    };
    let py = texts.py();
    let all = text_list(texts, |at, item| {
        if tokenizer.is_none() || !item.is_instance_of::<PyString>() {
            return plain_text(at, item);
        }
        let words = phrases::tokenize(&vectors.0, item, tokenizer)?;
        Ok(Text::Tokens(words.into_iter().map(|word| word.0).collect()))
    })?;
    Ok(PyArray1::from_vec(py, run.call(py, |control| vectors.0.embed(&all, pooling, control))?))
}

#[pyfunction]
pub fn subset(vectors: &Vectors, words: &Bound<PyAny>, run: &Run) -> PyResult<Vectors> {
    let py = words.py();
    let words = keys(words)?;
    run.call(py, |control| vectors.0.subset(words, control)).map(Vectors)
}

#[pyfunction]
pub fn normalize(py: Python, vectors: &Vectors, run: &Run) -> PyResult<Vectors> {
    run.call(py, |control| vectors.0.normalize(control)).map(Vectors)
}

#[pyfunction]
pub fn reduce(vectors: &Vectors, dim: &Bound<PyAny>, run: &Run) -> PyResult<Vectors> {
    let py = dim.py();
    let dim = count("dim", dim, 1)?;
    run.call(py, |control| vectors.0.reduce(dim, control)).map(Vectors)
}

#[pyfunction]
pub fn remove_components(vectors: &Vectors, n: &Bound<PyAny>, run: &Run) -> PyResult<Vectors> {
    let py = n.py();
    let n = count("n", n, 0)?;
    run.call(py, |control| vectors.0.remove_components(n, control)).map(Vectors)
}

#[pyfunction]
pub fn astype(vectors: &Vectors, dtype: &Bound<PyAny>, run: &Run) -> PyResult<Vectors> {
    let py = dtype.py();
    let name = PyArrayDescr::new(dtype.py(), dtype);
    let name = name.map_or_else(|_| dtype.to_string(), |known| known.to_string());
    let dtype = name.parse().map_err(to_python)?;
    run.call(py, |control| vectors.0.astype(dtype, control)).map(Vectors)
}

#[pyfunction]
pub fn prune(
    py: Python,
    vectors: &Vectors,
    words: Option<&Bound<PyAny>>,
    ngrams: Option<&Bound<PyAny>>,
    run: &Run,
) -> PyResult<Vectors> {
    let words = words.map(|most| count("words", most, 1)).transpose()?;
    let ngrams = ngrams.map(|most| count("ngrams", most, 0)).transpose()?;
    run.call(py, |control| vectors.0.prune(words, ngrams, control)).map(Vectors)
}

#[pyfunction]
pub fn infer<'py>(
    vectors: &Vectors,
    texts: &Bound<'py, PyAny>,
    run: &Run,
) -> PyResult<Bound<'py, PyArray1<f32>>> {
    let py = texts.py();
    let texts = text_list(texts, plain_text)?;
    Ok(PyArray1::from_vec(py, run.call(py, |control| vectors.0.infer(&texts, control))?))
}
