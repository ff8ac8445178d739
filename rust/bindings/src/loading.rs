//! Reading and checking vector files.

use crate::arguments::{self, bad_setting, count, switch};
use crate::control::Run;
use crate::vectors::Vectors;
use pyo3::prelude::*;
use wordvec::LoadOptions;

/// Checked before a download starts.
#[pyclass(frozen, module = "wordvec._native")]
pub struct Loader(LoadOptions);

#[pymethods]
impl Loader {
    #[new]
    fn new(header: &Bound<PyAny>, limit: &Bound<PyAny>, member: &Bound<PyAny>) -> PyResult<Self> {
        let mut options = LoadOptions::new();
        if let Some(header) = switch("header", header)? {
            options = options.header(header);
        }
        if !limit.is_none() {
            options = options.limit(count("limit", limit, 1)?);
        }
        if !member.is_none() {
            let name = member.extract::<&str>();
            options = options
                .member(name.map_err(|_| bad_setting("member", "a name in the zip", member))?);
        }
        Ok(Self(options))
    }

    fn load(&self, py: Python, path: &Bound<PyAny>) -> PyResult<Vectors> {
        let path = arguments::path(path)?;
        Run::default().call(py, |control| self.0.load(&path, control)).map(Vectors)
    }

    fn verify(&self, py: Python, path: &Bound<PyAny>) -> PyResult<bool> {
        let path = arguments::path(path)?;
        Run::default().call(py, |control| self.0.verify(&path, control))
    }
}

#[pyfunction]
pub fn file_checksum(path: &Bound<PyAny>) -> PyResult<Option<u64>> {
    Ok(wordvec::Vectors::file_checksum(arguments::path(path)?))
}
