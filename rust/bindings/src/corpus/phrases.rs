//! The settings of phrases, and learnt ones on their way from one corpus to another.

use crate::base::keys::{Word, worded};
use crate::base::{arguments::options, errors::to_python};
use pyo3::{prelude::*, types::PyDict};

/// Raises if the fields of a `wordvec.Phrases` are unusable.
#[pyfunction]
pub fn check_phrases(given: &Bound<PyDict>) -> PyResult<()> {
    options::<wordvec::PhraseOptions>(given)?.check().map_err(to_python)
}

/// Phrases that a corpus or a model has learnt.
#[pyclass(frozen, module = "wordvec._native")]
pub struct PhraseRules(pub wordvec::Phrases);

#[pymethods]
impl PhraseRules {
    #[new]
    fn new(pickled: &[u8]) -> PyResult<Self> {
        wordvec::Phrases::from_bytes(pickled).map(Self).map_err(to_python)
    }

    fn __getnewargs__(&self) -> PyResult<(Vec<u8>,)> {
        Ok((self.0.to_bytes()?,))
    }

    fn scores(&self) -> Vec<(Word, f64)> {
        worded(self.0.list())
    }
}
