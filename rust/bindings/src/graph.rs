//! Graphs from files and from Python, and their walks.

use crate::arguments::{from_json, path};
use crate::control::Run;
use crate::corpus::Corpus;
use crate::errors::to_python;
use pyo3::{prelude::*, types::PyIterator};
use wordvec::{Error, Graph, GraphFile, Walks};

#[pyfunction]
pub fn walk_file(
    file: &Bound<PyAny>,
    is_adjacency: bool,
    separator: Option<String>,
    header: Option<bool>,
    walks: &str,
    run: &Run,
) -> PyResult<Corpus> {
    let py = file.py();
    let file = path(file)?;
    let walks: Walks = from_json(walks)?;
    let mut layout = if is_adjacency { GraphFile::adjacency() } else { GraphFile::edges() };
    if let Some(separator) = separator {
        layout = layout.separator(separator);
    }
    if let Some(header) = header {
        layout = layout.header(header);
    }
    run.call(py, |control| walks.corpus_with(&layout.open_with(file, control)?, control))
        .map(Corpus)
}

#[pyfunction]
pub fn walk_edges(
    nodes: Vec<String>,
    edges: Bound<PyIterator>,
    walks: &str,
    run: &Run,
) -> PyResult<Corpus> {
    let py = edges.py();
    let walks: Walks = from_json(walks)?;
    let mut graph = Graph::new();
    nodes.into_iter().for_each(|node| graph.node(node));
    for (index, edge) in edges.enumerate() {
        let (from, to, weight): (String, String, f32) = edge?.extract()?;
        graph
            .edge(from, to, weight)
            .map_err(|fault| to_python(Error::Data(format!("edge {index}: {fault}"))))?;
    }
    run.call(py, |control| walks.corpus_with(&graph, control)).map(Corpus)
}
