//! A corpus that has been read.

use crate::arguments::{count, path};
use crate::control::Run;
use crate::errors::to_python;
use crate::keys::{Word, key};
use crate::sources::{feed_paths, feed_sentences};
use pyo3::{prelude::*, types::PyIterator};
use wordvec::{CorpusOptions, Sink};

#[pyclass(frozen, module = "wordvec._native")]
pub struct Corpus(pub wordvec::Corpus);

impl Corpus {
    fn read(
        py: Python,
        run: &Run,
        fill: impl FnOnce(&mut Sink) -> wordvec::Result<()> + Send,
    ) -> PyResult<Self> {
        run.call(py, |control| CorpusOptions::new().read(control, fill)).map(Self)
    }
}

#[pymethods]
impl Corpus {
    #[staticmethod]
    fn from_paths(py: Python, paths: Vec<Bound<PyAny>>, run: &Run) -> PyResult<Self> {
        let paths = paths.iter().map(path).collect::<PyResult<Vec<_>>>()?;
        Self::read(py, run, |sink| feed_paths(sink, &paths))
    }

    #[staticmethod]
    fn from_sentences(py: Python, sentences: Py<PyIterator>, run: &Run) -> PyResult<Self> {
        Self::read(py, run, |sink| feed_sentences(sink, &sentences))
    }

    #[getter]
    fn tokens(&self) -> u64 {
        self.0.tokens()
    }

    #[getter]
    fn lines(&self) -> u64 {
        self.0.lines()
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn words(&self) -> Vec<Word> {
        self.0.words().map(Word).collect()
    }

    /// 0 for anything that is not one of the words.
    fn count(&self, word: &Bound<PyAny>) -> u64 {
        key(word).map_or(0, |word| self.0.count(word))
    }

    fn pairs(&self, window: &Bound<PyAny>) -> PyResult<Pairs> {
        self.0.pairs(count("window", window, 1)?).map(Pairs).map_err(to_python)
    }
}

#[pyclass(module = "wordvec._native")]
pub struct Pairs(wordvec::Pairs);

#[pymethods]
impl Pairs {
    fn __iter__(this: PyRef<Self>) -> PyRef<Self> {
        this
    }

    fn __next__(&mut self, py: Python) -> PyResult<Option<(Word, Word)>> {
        // `list(pairs)` runs no bytecode, so nothing else would notice Ctrl-C.
        py.check_signals()?;
        Ok(self.0.next().map(|(centre, context)| (Word(centre), Word(context))))
    }
}
