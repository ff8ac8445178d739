//! A corpus that has been read.

pub mod cooccur;
pub mod graph;
pub mod phrases;
pub mod reading;

use crate::base::arguments::{Path, count};
use crate::base::keys::{Word, key, worded};
use crate::base::{Any, control::call};
use pyo3::{IntoPyObjectExt, prelude::*};

#[pyclass(frozen, module = "wordvec._native")]
pub struct Corpus(pub wordvec::Corpus);

#[pymethods]
impl Corpus {
    #[getter]
    fn tokens(&self) -> u64 {
        self.0.tokens()
    }

    #[getter]
    fn lines(&self) -> u64 {
        self.0.lines()
    }

    #[getter]
    fn documents(&self, py: Python) -> u64 {
        py.detach(|| self.0.documents())
    }

    fn dropped(&self, min_count: Any) -> PyResult<f64> {
        Ok(self.0.dropped(count("min_count", &min_count, 0)? as u64))
    }

    fn phrases(&self) -> Option<phrases::PhraseRules> {
        self.0.learnt_phrases().cloned().map(phrases::PhraseRules)
    }

    fn save(&self, py: Python, file: Path) -> PyResult<()> {
        call(py, || self.0.save(file.0))
    }

    fn split_last(&self, py: Python) -> PyResult<(Self, Self)> {
        call(py, || self.0.split_last()).map(|(train, test)| (Self(train), Self(test)))
    }

    fn count_runs(
        &self,
        py: Python,
        connectors: Vec<String>,
        joint: &str,
    ) -> PyResult<Vec<(Word, u64)>> {
        call(py, || self.0.count_runs(connectors, joint)).map(worded)
    }

    fn labels(&self) -> Vec<(Word, u64)> {
        worded(self.0.labels())
    }

    fn iter_documents(&self, py: Python) -> PyResult<Items> {
        let words = |keys: Vec<_>| Vec::from_iter(keys.into_iter().map(Word));
        let documents = call(py, || self.0.iter_documents())?;
        Ok(Items::new(
            documents.map(move |one| (Word(one.id), words(one.labels), words(one.tokens))),
        ))
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn words(&self) -> Vec<Word> {
        self.0.words().map(Word).collect()
    }

    /// 0 for anything that is not one of the words.
    fn count(&self, word: Any) -> u64 {
        key(&word).map_or(0, |word| self.0.count(word))
    }

    fn pairs(&self, py: Python, window: Any) -> PyResult<Items> {
        let window = count("window", &window, 1)?;
        let pairs = call(py, || self.0.pairs(window))?;
        Ok(Items::new(pairs.map(|(centre, context)| (Word(centre), Word(context)))))
    }
}

type Next = dyn FnMut(Python) -> Option<PyResult<Py<PyAny>>> + Send + Sync;

/// An iterator of the core's, for Python.
#[pyclass(module = "wordvec._native")]
pub struct Items(Box<Next>);

impl Items {
    fn new(
        mut items: impl Iterator<Item: for<'py> IntoPyObject<'py>> + Send + Sync + 'static,
    ) -> Self {
        Self(Box::new(move |py| items.next().map(|item| item.into_py_any(py))))
    }
}

#[pymethods]
impl Items {
    fn __iter__(this: PyRef<Self>) -> PyRef<Self> {
        this
    }

    fn __next__(&mut self, py: Python) -> PyResult<Option<Py<PyAny>>> {
        // `list(items)` runs no bytecode, so nothing else would notice Ctrl-C.
        py.check_signals()?;
        self.0(py).transpose()
    }
}
