//! Embedding under the tokeniser of a static model.

use super::vectors::Vectors;
use crate::base::control::{attached, call};
use crate::base::{Any, Array, arguments::from_json, errors::wrong_type, keys::is_missing};
use numpy::PyArray1;
use pyo3::{prelude::*, types::PyString};
use std::borrow::Cow;
use std::sync::{Mutex, PoisonError};

#[pyclass(frozen, module = "wordvec._native")]
pub struct Pieces(Mutex<wordvec::Pieces>);

#[pymethods]
impl Pieces {
    #[new]
    fn new(rules: &str) -> PyResult<Self> {
        Ok(Self(Mutex::new(from_json(rules)?)))
    }

    fn embed<'py>(
        &self,
        py: Python<'py>,
        vectors: &Vectors,
        texts: Vec<Any>,
        cut: Py<PyAny>,
    ) -> PyResult<Array<'py, f32>> {
        let texts = texts.iter().map(text).collect::<PyResult<Vec<_>>>()?;
        let texts: Vec<&str> = texts.iter().map(|text| &**text).collect();
        let cut = |words: Vec<&str>| attached(|py| cut.bind(py).call1((words,))?.extract());
        let values = call(py, || {
            let mut pieces = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            pieces.embed(&vectors.0, &texts, cut)
        })?;
        Ok(PyArray1::from_vec(py, values))
    }
}

fn text<'a>(item: &'a Any) -> PyResult<Cow<'a, str>> {
    match item.cast::<PyString>() {
        Ok(text) => Ok(text.to_string_lossy()),
        Err(_) if is_missing(item) => Ok("".into()),
        Err(_) => Err(wrong_type("this model cuts texts itself, so each must be a str", item)),
    }
}
