//! Reading, checking and writing files.

use crate::base::arguments::{Path, options};
use crate::base::control::{attached, call};
use crate::base::errors::to_python;
use crate::model::vectors::Vectors;
use pyo3::types::{PyDict, PyIterator};
use pyo3::{prelude::*, pybacked::PyBackedBytes};
use std::{collections::BTreeMap, io};
use wordvec::{LoadOptions, atomic, ending};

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

#[pyfunction]
pub fn check_name(path: Path, is_native: bool) -> PyResult<()> {
    let check = if is_native { ending::check_native_name } else { ending::refuse_compressed };
    check(&path.0).map_err(to_python)
}

/// Writes all that `parts` yields, or leaves the file as it was.
#[pyfunction]
pub fn write_file(py: Python, path: Path, parts: Py<PyIterator>) -> PyResult<()> {
    let next = |py: Python| {
        let part = parts.bind(py).clone().next().transpose()?;
        part.map(|part| Ok(part.extract::<PyBackedBytes>()?)).transpose()
    };
    call(py, || {
        atomic::write(&path.0, |out| {
            while let Some(part) = attached(next).map_err(io::Error::other)? {
                out.write_all(&part)?;
            }
            Ok(())
        })
    })
}

#[pyfunction]
pub fn write_folder(
    py: Python,
    path: Path,
    files: BTreeMap<String, PyBackedBytes>,
) -> PyResult<()> {
    call(py, || {
        atomic::write_folder(&path.0, |folder| {
            let write = |(name, content): (_, &PyBackedBytes)| {
                atomic::write(&folder.join(name), |out| out.write_all(content))
            };
            files.iter().try_for_each(write)
        })
    })
}
