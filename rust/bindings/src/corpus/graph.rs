//! Graphs from files and from Python, and their walks.

use super::Corpus;
use crate::base::arguments::{options, path};
use crate::base::{Any, control::call, keys::Words};
use crate::input::table::Batches;
use pyo3::{prelude::*, types::PyDict};
use wordvec::{Graph, GraphOptions, Walks};

/// `edges` is a path, or else a table beside a list of `nodes`, which need have no edge.
#[pyfunction]
pub fn walk(
    edges: Any,
    nodes: Words,
    reading: &Bound<PyDict>,
    walks: &Bound<PyDict>,
) -> PyResult<Corpus> {
    let (reading, walks): (GraphOptions, Walks) = (options(reading)?, options(walks)?);
    if let Ok(path) = path(&edges) {
        return call(edges.py(), || walks.corpus(&reading.open(path)?)).map(Corpus);
    }
    let (mut graph, mut table) = (Graph::new(), edges.extract::<Batches>()?);
    nodes.0.into_iter().for_each(|node| graph.node(node));
    call(edges.py(), || walks.corpus(&reading.read(graph, &mut table)?)).map(Corpus)
}
