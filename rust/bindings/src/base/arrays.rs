//! Read-only NumPy arrays over memory that the core owns.
#![allow(unsafe_code)]

use super::control::call;
use numpy::ndarray::ArrayView1;
use numpy::{Element, PyArray1};
use pyo3::pyclass::boolean_struct::True;
use pyo3::{PyClass, prelude::*};
use std::borrow::Cow;

/// A flat, read-only array of what `select` finds in `owner`. Borrowed values are not copied,
/// and the array keeps `owner` alive.
pub fn view<'py, Owner: PyClass<Frozen = True> + Sync, T: Element + Clone>(
    owner: &Bound<'py, Owner>,
    select: impl FnOnce(&Owner) -> wordvec::Result<Option<Cow<[T]>>> + Send,
) -> PyResult<Option<Bound<'py, PyArray1<T>>>> {
    let py = owner.py();
    let inner = owner.get();
    let array = match call(py, || select(inner))? {
        None => return Ok(None),
        Some(Cow::Owned(values)) => PyArray1::from_vec(py, values),
        // SAFETY: the values are borrowed from a frozen object, so they neither move nor change
        // while it lives, and it becomes the array's base. NumPy refuses to make the array
        // writeable again, because that base offers no writeable buffer.
        Some(Cow::Borrowed(values)) => unsafe {
            PyArray1::borrow_from_array(&ArrayView1::from(values), owner.clone().into_any())
        },
    };
    array.getattr("flags")?.setattr("writeable", false)?;
    Ok(Some(array))
}
