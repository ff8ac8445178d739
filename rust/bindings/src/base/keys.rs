//! Words and ids. Text is bytes in the core, and `str` with `surrogateescape` in Python.

use super::Any;
use super::arguments::argument;
use super::errors::{key_object, show, to_python, wrong_type};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyFloat, PyList, PyMapping, PyString};
use std::borrow::Cow;
use wordvec::{Error, Key};

argument!(Word(Key) = key);
argument!(Words(Vec<Key>) = keys);

/// The bytes of a word.
#[inline]
pub fn text_bytes<'a>(text: &'a Bound<PyString>) -> PyResult<Cow<'a, [u8]>> {
    if let Ok(text) = text.to_str() {
        return Ok(text.as_bytes().into());
    }
    let bytes = text.call_method1("encode", ("utf-8", "surrogateescape")).map_err(|_| {
        to_python(Error::Data(format!("{} holds a lone surrogate: repair the text", show(text))))
    })?;
    Ok(bytes.cast::<PyBytes>()?.as_bytes().to_vec().into())
}

/// A `str` is a word. A Python or NumPy integer is an id, never a row.
pub fn key(value: &Any) -> PyResult<Key> {
    if let Ok(text) = value.cast::<PyString>() {
        return Ok(Key::Text(text_bytes(text)?.into_owned()));
    }
    let id =
        value.extract::<i64>().map(Key::from).or_else(|_| value.extract::<u64>().map(Key::from));
    match id {
        Ok(id) if !value.is_instance_of::<PyBool>() => Ok(id),
        _ => Err(wrong_type("a word must be a str or a 64-bit integer id", value)),
    }
}

/// Any iterable of keys but a bare string, whose letters nobody means.
pub fn keys(values: &Any) -> PyResult<Vec<Key>> {
    let is_text = values.is_instance_of::<PyString>() || values.is_instance_of::<PyBytes>();
    match values.try_iter() {
        Ok(items) if !is_text => items.map(|item| key(&item?)).collect(),
        _ => Err(wrong_type("expected a list of words, such as ['red', 'fox']", values)),
    }
}

/// Whether a text, sentence or label is None, NaN or pandas' NA or NaT.
pub fn is_missing(item: &Any) -> bool {
    if item.is_instance_of::<PyString>() || item.is_instance_of::<PyList>() {
        return false;
    }
    item.is_none()
        || item.cast::<PyFloat>().is_ok_and(|number| number.value().is_nan())
        || item.get_type().name().is_ok_and(|name| name == "NAType" || name == "NaTType")
}

/// Whether iterating over `value` gives letters, numbers or field names, which nobody means.
pub fn is_no_list(value: &Any) -> bool {
    !value.is_instance_of::<PyList>()
        && (value.is_instance_of::<PyString>()
            || value.is_instance_of::<PyBytes>()
            || value.cast::<PyMapping>().is_ok()
            || value.hasattr("columns").unwrap_or(false))
}

/// Keys with their scores or counts, on their way to Python.
pub fn worded<T>(items: impl IntoIterator<Item = (Key, T)>) -> Vec<(Word, T)> {
    items.into_iter().map(|(word, value)| (Word(word), value)).collect()
}

impl<'py> IntoPyObject<'py> for Word {
    type Target = PyAny;
    type Output = Any<'py>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Any<'py>> {
        key_object(py, &self.0)
    }
}
