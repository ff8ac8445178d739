//! A corpus that has been read.

use crate::arguments::{count, from_json, path};
use crate::control::{Run, attached, detached};
use crate::errors::to_python;
use crate::keys::{Word, key};
use crate::phrases;
use crate::sources::{
    call_tokenizer, feed_all, feed_cell, feed_event, feed_paths, feed_sentence, feed_text,
};
use crate::tags::Tags;
use pyo3::{prelude::*, types::PyIterator};
use serde_json::{Map, Value, json};
use wordvec::{CorpusOptions, Document, Error, Sink, cluster::Piece};

/// Checked options of a corpus, with the function that a custom tokeniser stands for.
#[pyclass(frozen, module = "wordvec._native")]
pub struct Reading {
    pub options: CorpusOptions,
    tokenizer: Option<Py<PyAny>>,
}

#[pymethods]
impl Reading {
    #[new]
    fn new(
        options: &str,
        tokenizer: Option<Py<PyAny>>,
        rules: Option<&phrases::PhraseRules>,
    ) -> PyResult<Self> {
        // Serde does not say which field it refused, so each is tried alone.
        for (name, value) in from_json::<Map<String, Value>>(options)? {
            serde_json::from_value::<CorpusOptions>(json!({ &name: value }))
                .map_err(|cause| to_python(Error::Setting(format!("{name}: {cause}"))))?;
        }
        let mut options: CorpusOptions = from_json(options)?;
        if let Some(rules) = rules {
            options = options.join_phrases(rules.0.clone());
        }
        Ok(Self { options, tokenizer })
    }
}

#[pyclass(frozen, module = "wordvec._native")]
pub struct Corpus(pub wordvec::Corpus);

impl Corpus {
    fn read(
        py: Python,
        how: &Reading,
        run: &Run,
        fill: impl FnOnce(&mut Sink) -> wordvec::Result<()> + Send,
    ) -> PyResult<Self> {
        let tokenizer = how.tokenizer.as_ref().map(|function| function.clone_ref(py));
        let fill = |sink: &mut Sink| {
            if let Some(function) = tokenizer {
                sink.tokenize_with(move |text| {
                    attached(|py| call_tokenizer(function.bind(py), text))
                });
            }
            fill(sink)
        };
        run.call(py, |control| how.options.read(control, fill)).map(Self)
    }
}

#[pymethods]
impl Corpus {
    #[staticmethod]
    fn from_paths(
        py: Python,
        paths: Vec<Bound<PyAny>>,
        how: &Reading,
        run: &Run,
    ) -> PyResult<Self> {
        let paths = paths.iter().map(path).collect::<PyResult<Vec<_>>>()?;
        Self::read(py, how, run, |sink| feed_paths(sink, &paths))
    }

    /// One of the parts that `divide` gave.
    #[staticmethod]
    fn from_pieces(py: Python, pieces: &str, how: &Reading, run: &Run) -> PyResult<Self> {
        let pieces: Vec<Piece> = from_json(pieces)?;
        let tokenizer = how.tokenizer.as_ref().map(|function| function.clone_ref(py));
        let how = Reading { options: how.options.clone().of_part(), tokenizer };
        Self::read(py, &how, run, |sink| pieces.iter().try_for_each(|piece| piece.feed(sink)))
    }

    #[staticmethod]
    fn from_sentences(
        py: Python,
        items: Py<PyIterator>,
        tags: Tags,
        how: &Reading,
        run: &Run,
    ) -> PyResult<Self> {
        Self::read(py, how, run, |sink| feed_all(sink, &items, &tags, feed_sentence))
    }

    #[staticmethod]
    fn from_texts(
        py: Python,
        items: Py<PyIterator>,
        tags: Tags,
        how: &Reading,
        run: &Run,
    ) -> PyResult<Self> {
        Self::read(py, how, run, |sink| feed_all(sink, &items, &tags, feed_text))
    }

    #[staticmethod]
    fn from_cells(
        py: Python,
        items: Py<PyIterator>,
        tags: Tags,
        how: &Reading,
        run: &Run,
    ) -> PyResult<Self> {
        Self::read(py, how, run, |sink| feed_all(sink, &items, &tags, feed_cell))
    }

    #[staticmethod]
    fn from_events(
        py: Python,
        items: Py<PyIterator>,
        tags: Tags,
        how: &Reading,
        run: &Run,
    ) -> PyResult<Self> {
        Self::read(py, how, run, |sink| feed_all(sink, &items, &tags, feed_event))
    }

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

    fn dropped(&self, min_count: &Bound<PyAny>) -> PyResult<f64> {
        Ok(self.0.dropped(count("min_count", min_count, 0)? as u64))
    }

    fn phrases(&self) -> Option<phrases::PhraseRules> {
        self.0.learnt_phrases().cloned().map(phrases::PhraseRules)
    }

    fn save(&self, py: Python, file: &Bound<PyAny>, run: &Run) -> PyResult<()> {
        let file = path(file)?;
        run.call(py, |control| self.0.save_with(file, control))
    }

    fn count_runs(
        &self,
        connectors: Vec<String>,
        joint: &str,
        run: &Run,
        py: Python,
    ) -> PyResult<Vec<(Word, u64)>> {
        let counts = run.call(py, |control| self.0.count_runs(connectors, joint, control))?;
        Ok(counts.into_iter().map(|(run, count)| (Word(run), count)).collect())
    }

    fn labels(&self) -> Vec<(Word, u64)> {
        self.0.labels().into_iter().map(|(label, count)| (Word(label), count)).collect()
    }

    fn iter_documents(&self, py: Python) -> PyResult<Documents> {
        Ok(Documents(Box::new(detached(py, || self.0.iter_documents())?)))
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

#[pyclass(module = "wordvec._native")]
pub struct Documents(Box<dyn Iterator<Item = Document> + Send + Sync>);

#[pymethods]
impl Documents {
    fn __iter__(this: PyRef<Self>) -> PyRef<Self> {
        this
    }

    fn __next__(&mut self) -> Option<(Word, Vec<Word>, Vec<Word>)> {
        let words = |keys: Vec<_>| keys.into_iter().map(Word).collect();
        let Document { id, labels, tokens, .. } = self.0.next()?;
        Some((Word(id), words(labels), words(tokens)))
    }
}
