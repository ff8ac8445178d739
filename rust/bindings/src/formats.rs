//! Reading and checking vector files.

use crate::base::arguments::{Path, options};
use crate::base::{control::call, errors::to_python};
use crate::model::vectors::Vectors;
use pyo3::{prelude::*, types::PyDict};
use wordvec::LoadOptions;

/// Checked before a download starts.
#[pyclass(frozen, module = "wordvec._native")]
pub struct Loader(LoadOptions);

#[pymethods]
impl Loader {
    #[new]
    fn new(given: &Bound<PyDict>) -> PyResult<Self> {
        let options: LoadOptions = options(given)?;
        options.check().map_err(to_python)?;
        Ok(Self(options))
    }

    fn load(&self, py: Python, path: Path) -> PyResult<Vectors> {
        call(py, || self.0.load(path.0)).map(Vectors)
    }

    fn verify(&self, py: Python, path: Path) -> PyResult<bool> {
        call(py, || self.0.verify(path.0))
    }
}

#[pyfunction]
pub fn file_checksum(path: Path) -> Option<u64> {
    wordvec::Vectors::file_checksum(path.0)
}
