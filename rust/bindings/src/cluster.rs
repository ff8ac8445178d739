//! The pieces of a run on a cluster. What travels is bytes or NumPy arrays, which Dask sends as is.

use crate::arguments::path;
use crate::control::Run;
use crate::corpus::{Corpus, Reading};
use crate::errors::to_python;
use crate::rounds::{PlainTally, read_census, slices};
use crate::train::Trainer;
use numpy::{Element, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use wordvec::cluster::{self, Census};

type Arrays<'py, T> = Vec<Bound<'py, PyArray1<T>>>;

fn arrays<T: Element>(py: Python, lists: Vec<Vec<T>>) -> Arrays<T> {
    lists.into_iter().map(|values| PyArray1::from_vec(py, values)).collect()
}

/// The most parts that a trainer can use, and whether it trains on co-occurrences.
#[pyfunction]
pub fn plan_cluster(trainer: &Trainer) -> PyResult<(usize, bool)> {
    cluster::plan(trainer.words()?).map_err(to_python)
}

/// Each part's pieces, as JSON.
#[pyfunction]
pub fn divide(
    py: Python,
    paths: Vec<Bound<PyAny>>,
    how: &Reading,
    parts: usize,
    run: &Run,
) -> PyResult<Vec<String>> {
    let paths = paths.iter().map(path).collect::<PyResult<Vec<_>>>()?;
    let lists = run.call(py, |control| cluster::divide(&how.options, &paths, parts, control))?;
    let json = |pieces| Ok(serde_json::to_string(pieces).map_err(std::io::Error::from)?);
    lists.iter().map(json).collect()
}

#[pyfunction]
pub fn census(py: Python, corpus: &Corpus) -> Vec<u8> {
    py.detach(|| Census::of(&corpus.0).to_bytes())
}

#[pyfunction]
pub fn sum_censuses(
    py: Python,
    parts: Vec<Bound<pyo3::types::PyBytes>>,
    trainer: &Trainer,
    run: &Run,
) -> PyResult<Vec<u8>> {
    let trainer = trainer.words()?;
    let parts =
        parts.iter().map(|part| read_census(part.as_bytes())).collect::<PyResult<Vec<_>>>()?;
    run.call(py, |control| Ok(Census::sum(&parts, trainer, control)?.to_bytes()))
}

#[pyfunction]
pub fn bearable_parts(py: Python, trainer: &Trainer, census: &[u8], run: &Run) -> PyResult<usize> {
    let trainer = trainer.words()?;
    let census = read_census(census)?;
    run.call(py, |control| cluster::bearable_parts(trainer, &census, control))
}

#[pyfunction]
pub fn count_cells<'py>(
    py: Python<'py>,
    trainer: &Trainer,
    census: &[u8],
    corpus: &Corpus,
    parts: usize,
    run: &Run,
) -> PyResult<Arrays<'py, u64>> {
    let trainer = trainer.words()?;
    let census = read_census(census)?;
    let lists =
        run.call(py, |control| cluster::count_cells(trainer, &census, &corpus.0, parts, control))?;
    Ok(arrays(py, lists))
}

#[pyfunction]
pub fn merge_changes<'py>(
    py: Python<'py>,
    lists: Vec<PyReadonlyArray1<u16>>,
) -> PyResult<Bound<'py, PyArray1<u16>>> {
    let lists = slices(&lists)?;
    Ok(PyArray1::from_vec(py, py.detach(|| cluster::merge(&lists))))
}

#[pyclass(frozen, module = "wordvec._native")]
pub struct Part(cluster::Part);

#[pymethods]
impl Part {
    #[staticmethod]
    fn of_text(
        py: Python,
        trainer: &Trainer,
        census: &[u8],
        corpus: &Corpus,
        place: [usize; 2],
        run: &Run,
    ) -> PyResult<Self> {
        let trainer = trainer.words()?;
        let census = read_census(census)?;
        run.call(py, |control| cluster::Part::of_text(trainer, &census, &corpus.0, place, control))
            .map(Self)
    }

    #[staticmethod]
    fn of_cells(
        py: Python,
        trainer: &Trainer,
        census: &[u8],
        lists: Vec<PyReadonlyArray1<u64>>,
        place: [usize; 2],
        run: &Run,
    ) -> PyResult<Self> {
        let trainer = trainer.words()?;
        let census = read_census(census)?;
        let lists = slices(&lists)?;
        run.call(py, |control| cluster::Part::of_cells(trainer, &census, &lists, place, control))
            .map(Self)
    }

    #[getter]
    fn checksum(&self) -> u64 {
        self.0.checksum
    }
}

#[pyclass(module = "wordvec._native")]
pub struct Replica(cluster::Replica);

#[pymethods]
impl Replica {
    #[new]
    fn new(py: Python, part: &Part, state: PyReadonlyArray1<f32>, run: &Run) -> PyResult<Self> {
        let state = state.as_slice()?;
        run.call(py, |control| cluster::Replica::new(&part.0, state, control)).map(Self)
    }

    fn train<'py>(
        &mut self,
        py: Python<'py>,
        parts: Vec<PyRef<Part>>,
        epoch: usize,
        steps: [usize; 3],
        stripes: usize,
        run: &Run,
    ) -> PyResult<(PlainTally, Arrays<'py, u16>)> {
        let parts = parts.iter().map(|part| &part.0).collect::<Vec<_>>();
        let [start, end, all] = steps;
        let (tally, changes) = run
            .call(py, |control| self.0.train(&parts, epoch, (start..end, all), stripes, control))?;
        Ok(((tally.loss, tally.examples, tally.tokens), arrays(py, changes)))
    }

    fn apply(&mut self, py: Python, merged: Vec<PyReadonlyArray1<u16>>, run: &Run) -> PyResult<()> {
        let merged = slices(&merged)?;
        run.call(py, |control| self.0.apply(&merged, control))
    }
}
