//! Plain arguments, converted with errors that name them.

use super::Any;
use super::errors::{show, to_python, wrong_type};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyList, PyTuple};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};
use std::path::PathBuf;
use wordvec::Error;

/// Declares a type of argument, with the function that converts and checks it.
macro_rules! argument {
    ($(#[$doc:meta])* $name:ident($type:ty) = $convert:expr) => {
        $(#[$doc])*
        pub struct $name(pub $type);

        impl FromPyObject<'_, '_> for $name {
            type Error = PyErr;

            fn extract(value: Borrowed<PyAny>) -> PyResult<Self> {
                $convert(&*value).map(Self)
            }
        }
    };
}
pub(crate) use argument;

argument!(Path(PathBuf) = path);
argument!(K(usize) = |value| count("k", value, 0));
argument!(Limit(usize) = |value| count("limit", value, 1));

/// A `SettingError` for the argument `name`.
pub fn bad_setting(name: &str, expected: &str, given: &Any) -> PyErr {
    to_python(Error::Setting(format!("{name} must be {expected}, not {}", show(given))))
}

/// A whole number of at least `least`.
pub fn count(name: &str, value: &Any, least: usize) -> PyResult<usize> {
    match value.extract() {
        Ok(count) if count >= least && !value.is_instance_of::<PyBool>() => Ok(count),
        _ => Err(bad_setting(name, &format!("a whole number of at least {least}"), value)),
    }
}

/// The same, or `None`.
pub fn count_or_none(name: &str, value: &Any, least: usize) -> PyResult<Option<usize>> {
    (!value.is_none()).then(|| count(name, value, least)).transpose()
}

/// A number, a switch, or one of the names of an enum.
pub fn plain<T: DeserializeOwned>(name: &str, value: &Any) -> PyResult<T> {
    parse(name, value, |json| json)
}

/// A set of the core's options, from a dict in which `None` stands for a default.
pub fn options<T: DeserializeOwned>(given: &Bound<PyDict>) -> PyResult<T> {
    let mut all = Map::new();
    for (name, value) in given.iter().filter(|(_, value)| !value.is_none()) {
        // Serde does not say which field it refused, so each is tried alone.
        let name = name.to_string();
        parse::<T>(&name, &value, |json| json!({ &name: json }))?;
        all.extend(to_json(&value).map(|json| (name, json)));
    }
    serde_json::from_value(all.into()).map_err(|cause| to_python(Error::Setting(cause.to_string())))
}

fn parse<T: DeserializeOwned>(
    name: &str,
    value: &Any,
    wrap: impl Fn(Value) -> Value,
) -> PyResult<T> {
    let refuse = |cause: String| {
        to_python(Error::Setting(format!("{name} cannot be {}{cause}", show(value))))
    };
    let json = to_json(value).ok_or_else(|| refuse(String::new()))?;
    serde_json::from_value(wrap(json)).map_err(|cause| {
        let in_plain_words =
            [("usize", "a whole number"), ("u64", "a whole number"), ("f64", "a number")];
        let cause = format!(": {cause}");
        refuse(in_plain_words.iter().fold(cause, |text, (rust, words)| text.replace(rust, words)))
    })
}

/// A trainer's settings. What JSON cannot hold goes as its `repr`, for the core to refuse by name.
pub fn settings(given: &Bound<PyDict>) -> Map<String, Value> {
    let json = |value: Any| to_json(&value).unwrap_or_else(|| show(&value).into());
    given.iter().map(|(name, value)| (name.to_string(), json(value))).collect()
}

fn to_json(value: &Any) -> Option<Value> {
    if let Ok(dict) = value.cast::<PyDict>() {
        let entry = |(name, value): (Any, Any)| Some((name.to_string(), to_json(&value)?));
        return dict.iter().map(entry).collect::<Option<Map<_, _>>>().map(Value::from);
    }
    if value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>() {
        return value.try_iter().ok()?.map(|item| to_json(&item.ok()?)).collect();
    }
    (value.is_none().then_some(Value::Null))
        .or_else(|| value.extract::<bool>().ok().map(Value::from))
        .or_else(|| value.extract::<&str>().ok().map(Value::from))
        .or_else(|| value.extract::<i64>().ok().map(Value::from))
        .or_else(|| value.extract::<u64>().ok().map(Value::from))
        .or_else(|| value.extract::<f64>().ok().filter(|x| x.is_finite()).map(Value::from))
}

/// A number of bytes, or text such as "256MB" or "1.5 GiB"; or `None`.
pub fn byte_size(name: &str, value: &Any) -> PyResult<Option<usize>> {
    let size = match value.extract::<&str>() {
        Ok(text) => parse_size(text).map(Some),
        Err(_) => count_or_none(name, value, 1).ok(),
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
pub fn path(value: &Any) -> PyResult<PathBuf> {
    value.extract().map_err(|_| wrong_type("a path must be a str or a pathlib.Path", value))
}

/// What Python sent as JSON.
pub fn from_json<T: DeserializeOwned>(json: &str) -> PyResult<T> {
    serde_json::from_str(json).map_err(|cause| to_python(Error::Data(cause.to_string())))
}

/// Settings or results as Python's dicts and lists.
pub fn to_plain<'py>(py: Python<'py>, value: &impl Serialize) -> PyResult<Any<'py>> {
    let json = serde_json::to_string(value).map_err(std::io::Error::from)?;
    py.import("json")?.call_method1("loads", (json,))
}
