//! The audit. Its lists cross as JSON.

use crate::base::arguments::{Limit, Path, bad_setting, count_or_none, from_json, plain, to_plain};
use crate::base::control::{call, report};
use crate::base::{Any, errors::to_python};
use crate::model::vectors::Vectors;
use pyo3::prelude::*;
use wordvec::Error;
use wordvec::bias::{self, Lists, Remedy};

/// Raises if the lists are unusable.
#[pyfunction]
pub fn check_lists(json: &str) -> PyResult<()> {
    from_json::<Lists>(json).map(drop)
}

/// The lists of a file, or the built-in ones.
#[pyfunction]
pub fn load_lists(py: Python, file: Option<Path>) -> PyResult<Any> {
    report(py, || file.map_or_else(|| Ok(Lists::gender()), |file| Lists::open(file.0)))
}

#[pyclass(frozen, module = "wordvec._native")]
pub struct Audit(bias::Audit);

#[pymethods]
impl Audit {
    #[new]
    fn new(json: &str, method: Any, strength: Any, rounds: Any, limit: Limit) -> PyResult<Self> {
        let (remedy, takes) = match method.extract() {
            Ok("hard") => (Remedy::Hard, ""),
            Ok("soft") => (Remedy::Soft { strength: plain("strength", &strength)? }, "strength"),
            Ok("inlp") => (Remedy::Inlp { rounds: count_or_none("rounds", &rounds, 1)? }, "rounds"),
            _ => return Err(bad_setting("method", "one of hard, soft, inlp", &method)),
        };
        for (name, value) in [("rounds", rounds), ("strength", strength)] {
            if name != takes && !value.is_none() {
                return Err(to_python(Error::Setting(format!(
                    "method '{method}' takes no {name}"
                ))));
            }
        }
        Ok(Self(bias::Audit::new().lists(from_json::<Lists>(json)?).limit(limit.0).remedy(remedy)))
    }

    fn debias(&self, py: Python, vectors: &Vectors) -> PyResult<Vectors> {
        call(py, || self.0.debias(&vectors.0)).map(Vectors)
    }

    fn run<'py>(&self, py: Python<'py>, vectors: &Vectors) -> PyResult<(Any<'py>, Vectors)> {
        let report = call(py, || self.0.run(&vectors.0))?;
        Ok((to_plain(py, &report)?, Vectors(report.debiased)))
    }
}
