//! The audit. Its lists cross as JSON, and its report as a plain dict.

use crate::arguments::{bad_setting, count, number, path, to_plain};
use crate::control::Run;
use crate::errors::to_python;
use crate::vectors::Vectors;
use pyo3::prelude::*;
use wordvec::Error;
use wordvec::bias::{self, Lists, Remedy};

type Any<'py> = Bound<'py, PyAny>;

fn lists(json: &str) -> PyResult<Lists> {
    serde_json::from_str(json).map_err(|cause| to_python(Error::Data(cause.to_string())))
}

/// Raises if the lists are unusable.
#[pyfunction]
pub fn check_lists(json: &str) -> PyResult<()> {
    lists(json).map(drop)
}

/// The lists of a file, or the built-in ones.
#[pyfunction]
pub fn load_lists<'py>(py: Python<'py>, file: Option<Any>) -> PyResult<Any<'py>> {
    match file {
        Some(file) => to_plain(py, &Lists::open(path(&file)?).map_err(to_python)?),
        None => to_plain(py, &Lists::gender()),
    }
}

fn remedy(method: &Any, mut strength: Option<Any>, mut rounds: Option<Any>) -> PyResult<Remedy> {
    let remedy = match method.extract() {
        Ok("hard") => Remedy::Hard,
        Ok("soft") => Remedy::Soft {
            strength: strength.take().map(|given| number("strength", &given)).transpose()?,
        },
        Ok("inlp") => Remedy::Inlp {
            rounds: rounds.take().map(|given| count("rounds", &given, 1)).transpose()?,
        },
        _ => return Err(bad_setting("method", "one of hard, soft, inlp", method)),
    };
    match rounds.map(|_| "rounds").or(strength.map(|_| "strength")) {
        Some(name) => Err(to_python(Error::Setting(format!("method '{method}' takes no {name}")))),
        None => Ok(remedy),
    }
}

#[pyclass(frozen, module = "wordvec._native")]
pub struct Audit(bias::Audit);

#[pymethods]
impl Audit {
    #[new]
    fn new(
        json: &str,
        method: Any,
        strength: Option<Any>,
        rounds: Option<Any>,
        limit: Any,
    ) -> PyResult<Self> {
        let audit = bias::Audit::new().lists(lists(json)?).limit(count("limit", &limit, 1)?);
        Ok(Self(audit.remedy(remedy(&method, strength, rounds)?)))
    }

    fn debias(&self, py: Python, vectors: &Vectors) -> PyResult<Vectors> {
        Run::default().call(py, |control| self.0.debias_with(&vectors.0, control)).map(Vectors)
    }

    fn run<'py>(&self, py: Python<'py>, vectors: &Vectors) -> PyResult<(Vectors, Any<'py>)> {
        let report = Run::default().call(py, |control| self.0.run_with(&vectors.0, control))?;
        let plain = to_plain(py, &report)?;
        Ok((Vectors(report.debiased), plain))
    }
}
