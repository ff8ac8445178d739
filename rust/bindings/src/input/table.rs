//! Data frames and Parquet files as the core's tables.

use crate::base::Any;
use crate::base::control::attached;
use crate::base::keys::{is_missing, text_bytes};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyFloat, PyInt, PyIterator, PyList, PyString};
use std::path::{Path, PathBuf};
use wordvec::{Cell, Place, Result, Table};

const MODULE: &str = "wordvec._input.tables";
/// A list of tokens is the deepest cell, and a list that holds itself has no end.
const MAX_DEPTH: usize = 2;

/// A `Table` of that module, which is read in batches of rows.
pub struct Batches {
    source: Py<PyAny>,
    names: Vec<String>,
    path: Option<PathBuf>,
    batches: Option<Py<PyIterator>>,
    /// The current batch, by column. Columns that are not asked for are empty.
    columns: Vec<Vec<Cell<'static>>>,
    /// The rows of that batch that have been reached, and all of its rows.
    reached: usize,
    len: usize,
    rows_before: usize,
}

impl FromPyObject<'_, '_> for Batches {
    type Error = PyErr;

    fn extract(table: Borrowed<PyAny>) -> PyResult<Self> {
        let names: Vec<String> = table.getattr("names")?.extract()?;
        let (path, source) =
            (table.getattr("path")?.extract()?, table.getattr("batches")?.unbind());
        let columns = vec![Vec::new(); names.len()];
        Ok(Self { source, names, path, batches: None, columns, reached: 0, len: 0, rows_before: 0 })
    }
}

impl Batches {
    /// False at the end.
    fn next_batch(&mut self, py: Python, columns: &[usize]) -> PyResult<bool> {
        py.check_signals()?;
        let batches = match &mut self.batches {
            Some(batches) => batches,
            unopened => {
                unopened.insert(self.source.bind(py).call1((columns,))?.try_iter()?.unbind())
            }
        };
        let Some(batch) = batches.bind(py).clone().next() else { return Ok(false) };
        self.rows_before += self.len;
        for (&at, values) in columns.iter().zip(batch?.try_iter()?) {
            self.columns[at] = cells(&values?, 0)?;
            self.len = self.columns[at].len();
        }
        self.reached = 0;
        Ok(true)
    }
}

impl Table for Batches {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn advance(&mut self, columns: &[usize]) -> Result<bool> {
        while self.reached == self.len {
            if columns.is_empty() || !attached(|py| self.next_batch(py, columns))? {
                return Ok(false);
            }
        }
        self.reached += 1;
        Ok(true)
    }

    fn cell(&self, column: usize) -> Cell<'_> {
        match self.columns.get(column).and_then(|cells| cells.get(self.reached - 1)) {
            Some(Cell::Text(text)) => Cell::Text(text[..].into()),
            other => other.cloned().unwrap_or(Cell::Missing),
        }
    }

    fn place(&self) -> Place {
        let row = (self.rows_before + self.reached).checked_sub(1).map(|row| row as u64);
        // The rows of a file are counted from 1.
        Place { path: self.path.clone(), line: row.map(|row| row + u64::from(self.path.is_some())) }
    }
}

fn cells(values: &Any, depth: usize) -> PyResult<Vec<Cell<'static>>> {
    values.try_iter()?.map(|value| cell(&value?, depth)).collect()
}

fn cell(value: &Any, depth: usize) -> PyResult<Cell<'static>> {
    Ok(if let Ok(text) = value.cast::<PyString>() {
        Cell::Text(text_bytes(text)?.into_owned().into())
    } else if let Ok(truth) = value.cast::<PyBool>() {
        Cell::Text(if truth.is_true() { &b"True"[..] } else { b"False" }.into())
    } else if value.is_instance_of::<PyInt>() {
        value
            .extract::<i64>()
            .map(i128::from)
            .or_else(|_| value.extract())
            .map_or(Cell::Number(f64::MAX), Cell::Integer)
    } else if value.is_instance_of::<PyList>() {
        Cell::List(if depth < MAX_DEPTH { cells(value, depth + 1)? } else { Vec::new() })
    } else if is_missing(value) {
        Cell::Missing
    } else if let Ok(number) = value.cast::<PyFloat>() {
        Cell::Number(number.value())
    } else if let Ok(bytes) = value.cast::<PyBytes>() {
        Cell::Text(bytes.as_bytes().to_vec().into())
    } else {
        cell(&value.py().import(MODULE)?.call_method1("plain", (value,))?, depth)?
    })
}

pub fn open_parquet(path: &Path) -> Result<Box<dyn Table>> {
    let table: Batches =
        attached(|py| py.import(MODULE)?.call_method1("of_parquet", (path,))?.extract())?;
    Ok(Box::new(table))
}
