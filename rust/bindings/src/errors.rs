//! Errors on their way between the core and Python.

use pyo3::{exceptions::PyKeyboardInterrupt, prelude::*};
use std::{io, path::Path};
use wordvec::Error;

/// The exception for an error of the core. One that came from Python goes back unchanged.
pub fn to_python(error: Error) -> PyErr {
    let message = error.to_string();
    let class = match error {
        Error::Setting(_) => "SettingError",
        Error::Data(_) => "DataError",
        Error::InputType(_) => "InputTypeError",
        Error::UnknownWord(_) => "UnknownWordError",
        Error::Divergence { .. } => "DivergenceError",
        Error::OutOfMemory { .. } => "OutOfMemoryError",
        Error::File { path, source, .. } => return file_error(message, &path, &source),
        Error::Interrupted => return PyKeyboardInterrupt::new_err(()),
        Error::Callback(cause) => match cause.downcast::<PyErr>() {
            Ok(exception) => return *exception,
            Err(_) => "Error",
        },
        _ => "Error",
    };
    exception(class, |class| class.call1((message,)))
}

/// Wraps an exception so that it can travel through the core.
pub fn to_core(exception: PyErr) -> Error {
    Error::Callback(Box::new(exception))
}

/// A `FileError` that is also the built-in subclass of `OSError` for its cause.
pub fn file_error(message: String, path: &Path, cause: &io::Error) -> PyErr {
    let class = match cause.kind() {
        io::ErrorKind::NotFound => "MissingFileError",
        io::ErrorKind::PermissionDenied => "FilePermissionError",
        io::ErrorKind::IsADirectory => "IsAFolderError",
        io::ErrorKind::NotADirectory => "NotAFolderError",
        _ => "FileError",
    };
    exception(class, |class| class.call1((cause.raw_os_error(), message, path.as_os_str())))
}

/// An `InputTypeError` that says what was expected and shows what came.
pub fn wrong_type(expected: &str, given: &Bound<PyAny>) -> PyErr {
    to_python(Error::InputType(format!("{expected}, not {}", show(given))))
}

/// A short `repr`, so that a message never echoes a huge input.
pub fn show(value: &Bound<PyAny>) -> String {
    let text = value
        .py()
        .import("wordvec._errors")
        .and_then(|errors| errors.call_method1("show", (value,)));
    text.map_or_else(|_| value.get_type().to_string(), |text| text.to_string())
}

fn exception(class: &str, create: impl FnOnce(Bound<PyAny>) -> PyResult<Bound<PyAny>>) -> PyErr {
    Python::attach(|py| {
        let class = py.import("wordvec._errors").and_then(|errors| errors.getattr(class));
        class.and_then(create).map_or_else(|failure| failure, PyErr::from_value)
    })
}
