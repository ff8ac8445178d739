//! Change between corpora, and resampled runs.

use crate::arguments::{count, to_plain};
use crate::control::Run;
use crate::keys::keys;
use crate::{corpus::Corpus, train::Trainer, vectors::Vectors};
use pyo3::prelude::*;
use wordvec::CompareOptions;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options<'py> {
    trainer: Option<PyRef<'py, Trainer>>,
    runs: Option<Bound<'py, PyAny>>,
    min_count: Option<Bound<'py, PyAny>>,
    words: Option<Bound<'py, PyAny>>,
    seed: Option<Bound<'py, PyAny>>,
}

#[pyfunction]
pub fn periods(
    py: Python,
    corpus: &Corpus,
    cuts: Vec<String>,
    run: &Run,
) -> PyResult<Vec<(String, Corpus)>> {
    let periods = run.call(py, |control| corpus.0.periods(&cuts, control))?;
    Ok(periods.into_iter().map(|(name, corpus)| (name, Corpus(corpus))).collect())
}

/// Each step's comparison, with the number of its findings.
#[pyfunction]
pub fn compare<'py>(
    py: Python<'py>,
    corpora: Vec<PyRef<Corpus>>,
    given: Options,
    run: &Run,
) -> PyResult<Bound<'py, PyAny>> {
    let mut options = CompareOptions::new();
    if let Some(trainer) = given.trainer {
        options = options.trainer(trainer.words()?.clone());
    }
    if let Some(runs) = given.runs {
        options = options.runs(count("runs", &runs, 0)?);
    }
    if let Some(min_count) = given.min_count {
        options = options.min_count(count("min_count", &min_count, 0)? as u64);
    }
    if let Some(words) = given.words {
        options = options.words(keys(&words)?);
    }
    if let Some(seed) = given.seed {
        options = options.seed(count("seed", &seed, 0)? as u64);
    }
    let corpora: Vec<_> = corpora.iter().map(|corpus| &corpus.0).collect();
    let steps = run.call(py, |control| options.compare_periods(&corpora, control))?;
    to_plain(py, &steps.iter().map(|step| (step, step.findings().len())).collect::<Vec<_>>())
}

#[pyfunction]
pub fn fit_resampled(
    trainer: &Trainer,
    corpus: &Corpus,
    runs: Bound<PyAny>,
    run: &Run,
) -> PyResult<Vec<Vectors>> {
    let py = runs.py();
    let runs = count("runs", &runs, 1)?;
    let trainer = trainer.words()?;
    let models = run.call(py, |control| trainer.fit_resampled(&corpus.0, runs, control))?;
    Ok(models.into_iter().map(Vectors).collect())
}
