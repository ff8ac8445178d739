//! Change between corpora, and resampled runs.

use crate::base::arguments::{count, options, to_plain};
use crate::base::{Any, control::call, keys::Words};
use crate::{corpus::Corpus, model::vectors::Vectors, train::Trainer};
use pyo3::{prelude::*, types::PyDict};
use wordvec::CompareOptions;

#[pyfunction]
pub fn periods(py: Python, corpus: &Corpus, cuts: Vec<String>) -> PyResult<Vec<(String, Corpus)>> {
    let periods = call(py, || corpus.0.periods(&cuts))?;
    Ok(periods.into_iter().map(|(name, corpus)| (name, Corpus(corpus))).collect())
}

/// Each step's comparison, with the number of its findings.
#[pyfunction]
pub fn compare<'py>(
    corpora: Vec<PyRef<Corpus>>,
    trainer: Option<&Trainer>,
    words: Option<Words>,
    given: &Bound<'py, PyDict>,
) -> PyResult<Any<'py>> {
    let trainer = trainer.map(Trainer::words).transpose()?.cloned();
    let options =
        options::<CompareOptions>(given)?.trainer(trainer).words(words.map(|words| words.0));
    let corpora: Vec<_> = corpora.iter().map(|corpus| &corpus.0).collect();
    let steps = call(given.py(), || options.compare_periods(&corpora))?;
    to_plain(given.py(), &Vec::from_iter(steps.iter().map(|step| (step, step.findings().len()))))
}

#[pyfunction]
pub fn fit_resampled(
    py: Python,
    trainer: &Trainer,
    corpus: &Corpus,
    runs: Any,
) -> PyResult<Vec<Vectors>> {
    let (trainer, runs) = (trainer.words()?, count("runs", &runs, 1)?);
    Ok(call(py, || trainer.fit_resampled(&corpus.0, runs))?.into_iter().map(Vectors).collect())
}
