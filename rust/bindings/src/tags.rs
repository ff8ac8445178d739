//! The labels and ids that come beside texts in memory.

use crate::errors::{to_python, wrong_type};
use crate::keys::{is_missing, key};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyIterator, PyString};
use wordvec::{Error, Key, Sink};

/// Each gives one value for each text.
#[derive(FromPyObject)]
pub struct Tags {
    labels: Option<Py<PyIterator>>,
    ids: Option<Py<PyIterator>>,
}

impl Tags {
    /// Tags the document that comes next.
    pub fn feed(&self, py: Python, sink: &mut Sink, index: u64) -> PyResult<()> {
        if let Some(labels) = &self.labels {
            for label in label_list(&next(labels.bind(py), "labels", index)?, index)? {
                sink.label(&label).map_err(to_python)?;
            }
        }
        if let Some(ids) = &self.ids {
            let id = name(&next(ids.bind(py), "ids", index)?, "id", index)?;
            sink.document_id(&id).map_err(to_python)?;
        }
        Ok(())
    }

    pub fn require_end(&self, py: Python, texts: u64) -> PyResult<()> {
        for (what, values) in [("labels", &self.labels), ("ids", &self.ids)] {
            if values.as_ref().is_some_and(|values| values.bind(py).clone().next().is_some()) {
                let fault =
                    format!("there are more {what} than the {texts} texts: give one for each");
                return Err(to_python(Error::Data(fault)));
            }
        }
        Ok(())
    }
}

fn next<'py>(
    values: &Bound<'py, PyIterator>,
    what: &str,
    index: u64,
) -> PyResult<Bound<'py, PyAny>> {
    values.clone().next().unwrap_or_else(|| {
        let fault = format!("there are more texts than the {index} {what}: give one for each");
        Err(to_python(Error::Data(fault)))
    })
}

/// One label, several, or none.
fn label_list(value: &Bound<PyAny>, index: u64) -> PyResult<Vec<Key>> {
    let is_text = value.is_instance_of::<PyString>() || value.is_instance_of::<PyBytes>();
    let mut values = match value.try_iter() {
        Ok(items) if !is_text => items.collect::<PyResult<Vec<_>>>()?,
        _ => vec![value.clone()],
    };
    values.retain(|value| !is_missing(value) && !value.extract::<&str>().is_ok_and(str::is_empty));
    values.iter().map(|value| name(value, "label", index)).collect()
}

/// pandas turns a column of integers into floats if one is missing.
pub fn name(value: &Bound<PyAny>, what: &str, index: u64) -> PyResult<Key> {
    if let Ok(truth) = value.extract::<bool>() {
        return Ok(if truth { "True" } else { "False" }.into());
    }
    key(value).or_else(|_| match value.extract::<f64>() {
        Ok(number) if number.fract() == 0.0 && number.abs() < 9e15 => Ok((number as i64).into()),
        _ => Err(wrong_type(
            &format!("the {what} of text {index} must be a str or an integer"),
            value,
        )),
    })
}
