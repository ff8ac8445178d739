//! Lookups, queries and files. Arrays cross flat; Python gives them their shape.

use crate::arguments::{self, bad_setting, count, to_plain};
use crate::arrays::view;
use crate::control::{Run, detached};
use crate::errors::to_python;
use crate::keys::{Word, key, keys};
use crate::phrases;
use numpy::{PyArray1, PyArray2, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::prelude::*;
use std::borrow::Cow;
use wordvec::{Format, Neighbor, Query};

type Array<'py, T> = Bound<'py, PyArray1<T>>;
type Scored = Vec<(Word, f32)>;

pub type PlainEpoch = (usize, f64, u64, Option<f64>);

pub fn plain_history(history: &[wordvec::Epoch]) -> Vec<PlainEpoch> {
    history.iter().map(|epoch| (epoch.number, epoch.loss, epoch.tokens, epoch.perplexity)).collect()
}

fn scored(neighbors: Vec<Neighbor>) -> Scored {
    neighbors.into_iter().map(|neighbor| (Word(neighbor.word), neighbor.score)).collect()
}

#[pyclass(frozen, weakref, module = "wordvec._native")]
pub struct Vectors(pub wordvec::Vectors);

#[pymethods]
impl Vectors {
    #[new]
    fn new(py: Python, words: &Bound<PyAny>, matrix: &Bound<PyArray2<f32>>) -> PyResult<Self> {
        let words = keys(words)?;
        let values = matrix.to_vec()?;
        let dim = matrix.shape()[1];
        detached(py, || wordvec::Vectors::new(words, values, dim)).map(Self)
    }

    fn save(&self, py: Python, path: &Bound<PyAny>, format: &Bound<PyAny>) -> PyResult<()> {
        let path = arguments::path(path)?;
        let name: &str = format.extract().map_err(|_| {
            bad_setting("format", &format!("one of {}", Format::NAMES.join(", ")), format)
        })?;
        Run::default().call(py, |control| self.0.save_with(&path, name.parse()?, control))
    }

    #[staticmethod]
    fn from_bytes(py: Python, data: &[u8]) -> PyResult<Self> {
        detached(py, || wordvec::Vectors::from_bytes(data)).map(Self)
    }

    fn to_bytes(&self, py: Python) -> Vec<u8> {
        py.detach(|| self.0.to_bytes())
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    #[getter]
    fn dim(&self) -> usize {
        self.0.dim()
    }

    #[getter]
    fn dtype(&self) -> &'static str {
        self.0.dtype().name()
    }

    fn word_vectors(&self) -> Option<Self> {
        self.0.word_vectors().map(Self)
    }

    fn operations(&self) -> &[String] {
        self.0.operations()
    }

    fn words(&self) -> Vec<Word> {
        self.0.words().map(Word).collect()
    }

    fn word(&self, row: usize) -> Option<Word> {
        self.0.word(row).map(Word)
    }

    /// `None` for anything that is not one of the words.
    fn row(&self, word: &Bound<PyAny>) -> Option<usize> {
        self.0.row(key(word).ok()?)
    }

    fn matrix<'py>(this: &Bound<'py, Self>) -> PyResult<Option<Array<'py, f32>>> {
        view(this, |this| this.0.matrix().map(Some))
    }

    fn context<'py>(this: &Bound<'py, Self>) -> PyResult<Option<Array<'py, f32>>> {
        view(this, |this| this.0.context())
    }

    fn counts<'py>(this: &Bound<'py, Self>) -> PyResult<Option<Array<'py, u64>>> {
        view(this, |this| Ok(this.0.counts().map(Cow::Borrowed)))
    }

    fn settings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_plain(py, self.0.settings())
    }

    fn history(&self) -> Vec<PlainEpoch> {
        plain_history(self.0.history())
    }

    fn lookup<'py>(&self, words: &Bound<'py, PyAny>) -> PyResult<Array<'py, f32>> {
        let py = words.py();
        let words = keys(words)?;
        let values = detached(py, || {
            let mut values = Vec::with_capacity(words.len() * self.0.dim());
            for word in words {
                values.extend(self.0.vector(word)?);
            }
            Ok(values)
        })?;
        Ok(PyArray1::from_vec(py, values))
    }

    fn ngrams(&self, word: &Bound<PyAny>) -> PyResult<Vec<Word>> {
        Ok(self.0.ngrams(key(word)?).map_err(to_python)?.into_iter().map(Word).collect())
    }

    fn phrases(&self) -> Option<phrases::PhraseRules> {
        self.0.learnt_phrases().cloned().map(phrases::PhraseRules)
    }

    fn tokenize(&self, text: &Bound<PyAny>, tokenizer: &Bound<PyAny>) -> PyResult<Vec<Word>> {
        phrases::tokenize(&self.0, text, tokenizer)
    }

    fn similarity(&self, py: Python, a: &Bound<PyAny>, b: &Bound<PyAny>) -> PyResult<f32> {
        let a = key(a)?;
        let b = key(b)?;
        detached(py, || self.0.similarity(a, b))
    }

    fn similar(&self, py: Python, query: &Bound<PyAny>, k: &Bound<PyAny>) -> PyResult<Scored> {
        let query = match query.cast::<PyArray1<f32>>() {
            Ok(vector) => Query::Vector(vector.to_vec()?),
            Err(_) => Query::Word(key(query)?),
        };
        let k = count("k", k, 0)?;
        detached(py, || self.0.similar(query, k)).map(scored)
    }

    fn predict(&self, py: Python, context: &Bound<PyAny>, k: &Bound<PyAny>) -> PyResult<Scored> {
        let context = keys(context)?;
        let k = count("k", k, 0)?;
        let guesses = detached(py, || self.0.predict(&context, k))?;
        Ok(guesses.into_iter().map(|guess| (Word(guess.word), guess.probability)).collect())
    }
}
