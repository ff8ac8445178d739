//! Lookups, queries and files. Arrays cross flat; Python gives them their shape.

use crate::base::arguments::{K, Path, to_plain};
use crate::base::keys::{Word, Words, key};
use crate::base::{Any, Array, arrays::view, control::call};
use crate::corpus::{phrases::PhraseRules, reading::Reading};
use numpy::{PyArray1, PyArray2, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::prelude::*;
use std::borrow::Cow;
use wordvec::{Neighbor, Query};

pub type Scored = Vec<(Word, f32)>;
pub type PlainEpoch = (usize, f64, u64, Option<f64>);

pub fn plain_history(history: &[wordvec::Epoch]) -> Vec<PlainEpoch> {
    history.iter().map(|epoch| (epoch.number, epoch.loss, epoch.tokens, epoch.perplexity)).collect()
}

pub fn scored(neighbors: Vec<Neighbor>) -> Scored {
    neighbors.into_iter().map(|neighbor| (Word(neighbor.word), neighbor.score)).collect()
}

#[pyclass(frozen, weakref, module = "wordvec._native")]
pub struct Vectors(pub wordvec::Vectors);

#[pymethods]
impl Vectors {
    #[new]
    fn new(py: Python, words: Words, matrix: &Bound<PyArray2<f32>>) -> PyResult<Self> {
        let values = matrix.to_vec()?;
        let dim = matrix.shape()[1];
        call(py, || wordvec::Vectors::new(words.0, values, dim)).map(Self)
    }

    fn save(&self, py: Python, path: Path, format: Option<&str>) -> PyResult<()> {
        call(py, || match format {
            Some(format) => self.0.save_as(path.0, format.parse()?),
            None => self.0.save(path.0),
        })
    }

    /// `how`, but unless it names a tokeniser, text is cut as this model's was.
    fn reading(&self, how: &Reading) -> Reading {
        Reading { options: self.0.reading(&how.options), tokenizer: how.tokenizer.clone() }
    }

    #[staticmethod]
    fn from_bytes(py: Python, data: &[u8]) -> PyResult<Self> {
        call(py, || wordvec::Vectors::from_bytes(data)).map(Self)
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
    fn row(&self, word: Any) -> Option<usize> {
        self.0.row(key(&word).ok()?)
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

    fn settings<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        to_plain(py, self.0.settings())
    }

    fn history(&self) -> Vec<PlainEpoch> {
        plain_history(self.0.history())
    }

    fn lookup<'py>(&self, py: Python<'py>, words: Words) -> PyResult<Array<'py, f32>> {
        let values = call(py, || {
            let mut values = Vec::with_capacity(words.0.len() * self.0.dim());
            for word in words.0 {
                values.extend(self.0.vector(word)?);
            }
            Ok(values)
        })?;
        Ok(PyArray1::from_vec(py, values))
    }

    fn ngrams(&self, py: Python, word: Word) -> PyResult<Vec<Word>> {
        Ok(call(py, || self.0.ngrams(word.0))?.into_iter().map(Word).collect())
    }

    fn phrases(&self) -> Option<PhraseRules> {
        self.0.learnt_phrases().cloned().map(PhraseRules)
    }

    fn similarity(&self, py: Python, a: Word, b: Word) -> PyResult<f32> {
        call(py, || self.0.similarity(a.0, b.0))
    }

    fn similar(&self, py: Python, query: Any, k: K) -> PyResult<Scored> {
        let query = match query.cast::<PyArray1<f32>>() {
            Ok(vector) => Query::Vector(vector.to_vec()?),
            Err(_) => Query::Word(key(&query)?),
        };
        call(py, || self.0.similar(query, k.0)).map(scored)
    }

    fn predict(&self, py: Python, context: Words, k: K) -> PyResult<Scored> {
        let guesses = call(py, || self.0.predict(&context.0, k.0))?;
        Ok(guesses.into_iter().map(|guess| (Word(guess.word), guess.probability)).collect())
    }
}
