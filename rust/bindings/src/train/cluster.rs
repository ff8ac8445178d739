//! The pieces of a run on a cluster. What travels is bytes or NumPy arrays, which Dask sends as is.

use super::Trainer;
use crate::base::arguments::{Path, argument};
use crate::base::{Any, Array, control::call, errors::to_python};
use crate::corpus::{Corpus, reading::Reading};
use numpy::{Element, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use wordvec::cluster::{self, Round, RoundEnd, Tally};

type PlainTally = (f64, u64, u64);

argument!(Census(cluster::Census) = read_census);

fn read_census(bytes: &Any) -> PyResult<cluster::Census> {
    cluster::Census::from_bytes(bytes.extract::<&[u8]>()?.into()).map_err(to_python)
}

fn arrays<T: Element>(py: Python, lists: Vec<Vec<T>>) -> Vec<Array<T>> {
    lists.into_iter().map(|values| PyArray1::from_vec(py, values)).collect()
}

fn slices<'a, T: Element>(arrays: &'a [PyReadonlyArray1<T>]) -> PyResult<Vec<&'a [T]>> {
    arrays.iter().map(|array| Ok(array.as_slice()?)).collect()
}

/// Calls `workers(epoch, (start, end, all), part, bytes, state)`, which gives tallies and changes, or `None`.
pub fn train_round(workers: &Any, round: Round) -> PyResult<Option<RoundEnd>> {
    let Round { epoch, steps, all, part, bytes, state } = round;
    let state = state.map(|state| PyArray1::from_vec(workers.py(), state));
    let end = workers.call1((epoch, (steps.start, steps.end, all), part, bytes, state))?;
    let Some((tallies, merged)) =
        end.extract::<Option<(Vec<PlainTally>, Vec<PyReadonlyArray1<u16>>)>>()?
    else {
        return Ok(None);
    };
    let tallies =
        tallies.into_iter().map(|(loss, examples, tokens)| Tally { loss, examples, tokens });
    let merged = slices(&merged)?.into_iter().map(RoundEnd::copy_of).collect();
    Ok(Some(RoundEnd { tallies: tallies.collect(), merged }))
}

/// The most parts that a trainer can use, and whether it trains on co-occurrences.
#[pyfunction]
pub fn plan_cluster(trainer: &Trainer) -> PyResult<(usize, bool)> {
    cluster::plan(trainer.words()?).map_err(to_python)
}

/// Each part's pieces, as JSON.
#[pyfunction]
pub fn divide(py: Python, paths: Vec<Path>, how: &Reading, parts: usize) -> PyResult<Vec<String>> {
    let paths = Vec::from_iter(paths.into_iter().map(|path| path.0));
    let lists = call(py, || cluster::divide(&how.options, &paths, parts))?;
    let json = |pieces| Ok(serde_json::to_string(pieces).map_err(std::io::Error::from)?);
    lists.iter().map(json).collect()
}

#[pyfunction]
pub fn census(py: Python, corpus: &Corpus) -> Vec<u8> {
    py.detach(|| cluster::Census::of(&corpus.0).to_bytes())
}

#[pyfunction]
pub fn sum_censuses(py: Python, parts: Vec<Census>, trainer: &Trainer) -> PyResult<Vec<u8>> {
    let (trainer, parts) = (trainer.words()?, Vec::from_iter(parts.into_iter().map(|part| part.0)));
    call(py, || Ok(cluster::Census::sum(&parts, trainer)?.to_bytes()))
}

#[pyfunction]
pub fn bearable_parts(py: Python, trainer: &Trainer, census: Census) -> PyResult<usize> {
    let trainer = trainer.words()?;
    call(py, || cluster::bearable_parts(trainer, &census.0))
}

#[pyfunction]
pub fn count_cells<'py>(
    py: Python<'py>,
    trainer: &Trainer,
    census: Census,
    corpus: &Corpus,
    parts: usize,
) -> PyResult<Vec<Array<'py, u64>>> {
    let trainer = trainer.words()?;
    Ok(arrays(py, call(py, || cluster::count_cells(trainer, &census.0, &corpus.0, parts))?))
}

#[pyfunction]
pub fn merge_changes<'py>(
    py: Python<'py>,
    lists: Vec<PyReadonlyArray1<u16>>,
) -> PyResult<Array<'py, u16>> {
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
        census: Census,
        corpus: &Corpus,
        place: [usize; 2],
    ) -> PyResult<Self> {
        let trainer = trainer.words()?;
        call(py, || cluster::Part::of_text(trainer, &census.0, &corpus.0, place)).map(Self)
    }

    #[staticmethod]
    fn of_cells(
        py: Python,
        trainer: &Trainer,
        census: Census,
        lists: Vec<PyReadonlyArray1<u64>>,
        place: [usize; 2],
    ) -> PyResult<Self> {
        let (trainer, lists) = (trainer.words()?, slices(&lists)?);
        call(py, || cluster::Part::of_cells(trainer, &census.0, &lists, place)).map(Self)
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
    fn new(py: Python, part: &Part, state: PyReadonlyArray1<f32>) -> PyResult<Self> {
        let state = state.as_slice()?;
        call(py, || cluster::Replica::new(&part.0, state)).map(Self)
    }

    fn train<'py>(
        &mut self,
        py: Python<'py>,
        parts: Vec<PyRef<Part>>,
        epoch: usize,
        steps: [usize; 3],
        stripes: usize,
    ) -> PyResult<(PlainTally, Vec<Array<'py, u16>>)> {
        let parts = parts.iter().map(|part| &part.0).collect::<Vec<_>>();
        let [start, end, all] = steps;
        let (tally, changes) =
            call(py, || self.0.train(&parts, epoch, (start..end, all), stripes))?;
        Ok(((tally.loss, tally.examples, tally.tokens), arrays(py, changes)))
    }

    fn apply(&mut self, py: Python, merged: Vec<PyReadonlyArray1<u16>>) -> PyResult<()> {
        let merged = slices(&merged)?;
        call(py, || self.0.apply(&merged))
    }
}
