//! What the client's run loop and a cluster's workers hand each other.

use crate::errors::to_python;
use numpy::{Element, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use wordvec::cluster::{Census, Round, RoundEnd, Tally};

pub type PlainTally = (f64, u64, u64);

pub fn slices<'a, T: Element>(arrays: &'a [PyReadonlyArray1<T>]) -> PyResult<Vec<&'a [T]>> {
    arrays.iter().map(|array| Ok(array.as_slice()?)).collect()
}

pub fn read_census(bytes: &[u8]) -> PyResult<Census> {
    Census::from_bytes(bytes.into()).map_err(to_python)
}

/// Calls `workers(epoch, (start, end, all), part, bytes, state)`, which gives tallies and changes, or `None`.
pub fn train_round(workers: &Bound<PyAny>, round: Round) -> PyResult<Option<RoundEnd>> {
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
