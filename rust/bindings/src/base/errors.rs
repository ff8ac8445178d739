//! Errors and warnings on their way between the core and Python, with their data.

use super::Any;
use pyo3::types::{PyBytes, PyDict};
use pyo3::{exceptions::PyKeyboardInterrupt, prelude::*};
use std::io::ErrorKind;
use wordvec::{Error, Key, Place, Warning};

/// The exception for an error of the core. One that came from Python goes back unchanged.
pub fn to_python(error: Error) -> PyErr {
    let error = match error {
        Error::Interrupted => return PyKeyboardInterrupt::new_err(()),
        Error::Callback(cause) if cause.is::<PyErr>() => {
            return *cause.downcast().expect("it is one");
        }
        other => other,
    };
    Python::attach(|py| exception(py, &error).map_or_else(|failure| failure, PyErr::from_value))
}

fn exception<'py>(py: Python<'py>, error: &Error) -> PyResult<Any<'py>> {
    let message = error.to_string();
    let data = PyDict::new(py);
    let locate = |Place { path, line }: &Place| {
        data.set_item("path", path.as_ref().map(|path| path.as_os_str()))?;
        data.set_item("line", line)
    };
    let class = match error {
        Error::Setting(_) => "SettingError",
        Error::Data(_) => "DataError",
        Error::InputType(_) => "InputTypeError",
        Error::Content { place, fault } => {
            locate(place)?;
            data.set_item("fault", fault)?;
            "DataError"
        }
        Error::Ambiguous { place, argument, row, .. } => {
            locate(place)?;
            data.set_item("argument", argument)?;
            data.set_item("row", row)?;
            "AmbiguousInputError"
        }
        Error::WrongKind { path, found, .. } => {
            data.set_item("path", path.as_os_str())?;
            data.set_item("found", found)?;
            "WrongKindError"
        }
        Error::EmptyCorpus => "EmptyCorpusError",
        Error::NoPairs { after_subsampling } => {
            data.set_item("after_subsampling", after_subsampling)?;
            "NoPairsError"
        }
        Error::UnknownWord { word, .. } => {
            data.set_item("word", key_object(py, word)?)?;
            "UnknownWordError"
        }
        Error::Divergence { epoch } => {
            data.set_item("epoch", epoch)?;
            "DivergenceError"
        }
        Error::OutOfMemory { .. } => "OutOfMemoryError",
        Error::File { path, source, .. } => {
            let arguments = (source.raw_os_error(), message, path.as_os_str());
            return errors(py)?.call_method1(file_class(source.kind()), arguments);
        }
        _ => "Error",
    };
    let exception = errors(py)?.call_method1(class, (message,))?;
    exception.getattr("__dict__")?.call_method1("update", (data,))?;
    Ok(exception)
}

/// The `FileError` that is also the built-in subclass of `OSError` for this cause.
fn file_class(cause: ErrorKind) -> &'static str {
    match cause {
        ErrorKind::NotFound => "MissingFileError",
        ErrorKind::PermissionDenied => "FilePermissionError",
        ErrorKind::IsADirectory => "IsAFolderError",
        ErrorKind::NotADirectory => "NotAFolderError",
        _ => "FileError",
    }
}

/// A key as Python has it: an `int`, or a `str` with `surrogateescape`.
pub fn key_object<'py>(py: Python<'py>, key: &Key) -> PyResult<Any<'py>> {
    match key {
        Key::Integer(id) => Ok(id.into_pyobject(py)?.into_any()),
        Key::Text(bytes) => match str::from_utf8(bytes) {
            Ok(text) => Ok(text.into_pyobject(py)?.into_any()),
            Err(_) => PyBytes::new(py, bytes).call_method1("decode", ("utf-8", "surrogateescape")),
        },
    }
}

/// Issues a `WordvecWarning`.
pub fn warn(py: Python, warning: &Warning) -> PyResult<()> {
    let class = match warning {
        Warning::EmptyTexts { .. } => "EmptyTextsWarning",
        _ => "WordvecWarning",
    };
    errors(py)?.call_method1("warn", (warning.to_string(), errors(py)?.getattr(class)?)).map(drop)
}

/// Wraps an exception so that it can travel through the core.
pub fn to_core(exception: PyErr) -> Error {
    Error::Callback(Box::new(exception))
}

/// An `InputTypeError` that says what was expected and shows what came.
pub fn wrong_type(expected: &str, given: &Any) -> PyErr {
    to_python(Error::InputType(format!("{expected}, not {}", show(given))))
}

/// A short `repr`, so that a message never echoes a huge input.
pub fn show(value: &Any) -> String {
    let text = errors(value.py()).and_then(|errors| errors.call_method1("show", (value,)));
    text.map_or_else(|_| value.get_type().to_string(), |text| text.to_string())
}

fn errors(py: Python) -> PyResult<Bound<PyModule>> {
    py.import("wordvec._base.errors")
}
