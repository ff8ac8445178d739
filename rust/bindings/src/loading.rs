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
    #[pyo3(signature = (*, header=None, separator=None, encoding=None, limit=None, member=None))]
    fn new(
        header: Option<&Bound<PyAny>>,
        separator: Option<&Bound<PyAny>>,
        encoding: Option<&Bound<PyAny>>,
        limit: Option<&Bound<PyAny>>,
        member: Option<&Bound<PyAny>>,
    ) -> PyResult<Self> {
        let mut options = LoadOptions::new();
        if let Some(header) = header
            && let Some(header) = switch("header", header)?
        {
            options = options.header(header);
        }
        if let Some(separator) = separator {
            options = options.separator(text("separator", "one character", separator)?);
        }
        if let Some(encoding) = encoding {
            options = options.encoding(text("encoding", "a name such as 'latin-1'", encoding)?);
        }
        if let Some(limit) = limit {
            options = options.limit(count("limit", limit, 1)?);
        }
        if let Some(member) = member {
            options = options.member(text("member", "a name in the zip", member)?);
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

fn text(name: &str, expected: &str, value: &Bound<PyAny>) -> PyResult<String> {
    value.extract().map_err(|_| bad_setting(name, expected, value))
}

#[pyfunction]
pub fn file_checksum(path: &Bound<PyAny>) -> PyResult<Option<u64>> {
    Ok(wordvec::Vectors::file_checksum(arguments::path(path)?))
}
