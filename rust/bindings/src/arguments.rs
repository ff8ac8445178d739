//! Plain arguments, converted with errors that name them.

use crate::errors::{show, to_python, wrong_type};
use pyo3::prelude::*;
use pyo3::types::PyBool;
use serde::{Serialize, de::DeserializeOwned};
use std::path::PathBuf;
use wordvec::Error;

/// A `SettingError` for the argument `name`.
pub fn bad_setting(name: &str, expected: &str, given: &Bound<PyAny>) -> PyErr {
    to_python(Error::Setting(format!("{name} must be {expected}, not {}", show(given))))
}

/// A whole number of at least `least`.
pub fn count(name: &str, value: &Bound<PyAny>, least: usize) -> PyResult<usize> {
    match value.extract() {
        Ok(count) if count >= least && !value.is_instance_of::<PyBool>() => Ok(count),
        _ => Err(bad_setting(name, &format!("a whole number of at least {least}"), value)),
    }
}

/// Any real number.
pub fn number(name: &str, value: &Bound<PyAny>) -> PyResult<f64> {
    value.extract().map_err(|_| bad_setting(name, "a number", value))
}

/// `True`, `False` or `None`.
pub fn switch(name: &str, value: &Bound<PyAny>) -> PyResult<Option<bool>> {
    value.extract().map_err(|_| bad_setting(name, "True, False or None", value))
}

/// One of the names of an enum of the core.
pub fn choice<T: DeserializeOwned>(name: &str, value: &Bound<PyAny>) -> PyResult<T> {
    serde_json::from_value(value.extract::<&str>().unwrap_or_default().into())
        .map_err(|cause| bad_setting(name, &format!("one of its names ({cause})"), value))
}

/// A number of bytes, or text such as "256MB" or "1.5 GiB".
pub fn byte_size(name: &str, value: &Bound<PyAny>) -> PyResult<usize> {
    let size = match value.extract::<&str>() {
        Ok(text) => parse_size(text),
        Err(_) => count(name, value, 1).ok(),
    };
    size.ok_or_else(|| {
        bad_setting(name, "a positive number of bytes or a size like '256MB'", value)
    })
}

fn parse_size(text: &str) -> Option<usize> {
    let text = text.trim().to_ascii_lowercase();
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = &text[number.len()..];
    let unit = unit.strip_suffix('b').unwrap_or(unit);
    let (prefix, base) = unit.strip_suffix('i').map_or((unit, 1000_f64), |prefix| (prefix, 1024.0));
    let power = ["", "k", "m", "g", "t"].iter().position(|&known| known == prefix)?;
    let bytes = number.trim().parse::<f64>().ok()? * base.powi(power as i32);
    (bytes >= 1.0).then_some(bytes as usize)
}

/// A `str` or an `os.PathLike`.
pub fn path(value: &Bound<PyAny>) -> PyResult<PathBuf> {
    value.extract().map_err(|_| wrong_type("a path must be a str or a pathlib.Path", value))
}

/// Settings that Python sent as JSON.
pub fn from_json<T: DeserializeOwned>(json: &str) -> PyResult<T> {
    serde_json::from_str(json)
        .map_err(|cause| to_python(Error::Setting(format!("unusable setting: {cause}"))))
}

/// Settings or results as Python's dicts and lists.
pub fn to_plain<'py>(py: Python<'py>, value: &impl Serialize) -> PyResult<Bound<'py, PyAny>> {
    let json = serde_json::to_string(value).map_err(std::io::Error::from)?;
    py.import("json")?.call_method1("loads", (json,))
}
