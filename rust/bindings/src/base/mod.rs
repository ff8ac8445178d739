//! What every call needs: its arguments, its errors, and the way it runs.

pub mod arguments;
pub mod arrays;
pub mod control;
pub mod errors;
pub mod keys;

/// Any Python object.
pub type Any<'py> = pyo3::Bound<'py, pyo3::PyAny>;
/// A flat NumPy array. Python gives it its shape.
pub type Array<'py, T> = pyo3::Bound<'py, numpy::PyArray1<T>>;
