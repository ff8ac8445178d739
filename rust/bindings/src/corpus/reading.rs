//! Checked options of a corpus, and the ways to read by them.

use super::{Corpus, phrases::PhraseRules};
use crate::base::arguments::{Path, from_json, options};
use crate::base::control::{attached, call};
use crate::base::errors::{key_object, to_python};
use crate::base::{Any, keys::Word};
use crate::input::{sentences, table::Batches, texts::call_tokenizer};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyIterator, PyList};
use std::sync::Arc;
use wordvec::{CorpusOptions, Key, Sink, Text, cluster::Piece};

/// A batch of records ends at either of these.
const BATCH_RECORDS: usize = 2048;
const BATCH_BYTES: usize = 1 << 24;

#[pyclass(frozen, module = "wordvec._native")]
pub struct Reading {
    pub options: CorpusOptions,
    /// The function that a custom tokeniser stands for.
    pub tokenizer: Option<Arc<Py<PyAny>>>,
}

#[pymethods]
impl Reading {
    #[new]
    fn new(
        given: &Bound<PyDict>,
        tokenizer: Option<Py<PyAny>>,
        rules: Option<&PhraseRules>,
    ) -> PyResult<Self> {
        let options =
            options::<CorpusOptions>(given)?.join_phrases(rules.map(|rules| rules.0.clone()));
        options.check().map_err(to_python)?;
        Ok(Self { options, tokenizer: tokenizer.map(Arc::new) })
    }

    fn paths(&self, py: Python, paths: Vec<Path>) -> PyResult<Corpus> {
        self.read(py, &self.options, |sink| paths.iter().try_for_each(|path| sink.path(&path.0)))
    }

    fn table(&self, py: Python, mut table: Batches) -> PyResult<Corpus> {
        self.read(py, &self.options, |sink| sink.table(&mut table))
    }

    fn sentences(&self, py: Python, items: Py<PyIterator>) -> PyResult<Corpus> {
        self.read(py, &self.options, |sink| sentences::feed(sink, &items))
    }

    fn again(&self, py: Python, corpus: &Corpus) -> PyResult<Corpus> {
        call(py, || self.options.read_again(&corpus.0)).map(Corpus)
    }

    /// One of the parts that `divide` gave.
    fn pieces(&self, py: Python, pieces: &str) -> PyResult<Corpus> {
        let pieces: Vec<Piece> = from_json(pieces)?;
        let options = pieces[0].options(&self.options);
        self.read(py, &options, |sink| pieces.iter().try_for_each(|piece| piece.feed(sink)))
    }

    /// Calls `visit` with lists of records as they are read. Each is its text, its id and the bytes
    /// that its file has for it. A header has no text.
    fn each_batch(&self, py: Python, path: Path, visit: Py<PyAny>) -> PyResult<()> {
        let send = |batch: Vec<(Option<Text>, Option<Key>, Vec<u8>)>| {
            attached(|py| {
                let record = |(text, id, written): (Option<Text>, Option<Key>, Vec<u8>)| {
                    Ok((text.map(|text| text_object(py, text)).transpose()?, id.map(Word), written))
                };
                visit
                    .call1(py, (batch.into_iter().map(record).collect::<PyResult<Vec<_>>>()?,))
                    .map(drop)
            })
        };
        call(py, || {
            let (mut batch, mut bytes) = (Vec::new(), 0);
            self.options.each_record(path.0, &mut |record| {
                bytes += record.written.len();
                batch.push((record.text, record.id, record.written.to_vec()));
                if batch.len() < BATCH_RECORDS && bytes < BATCH_BYTES {
                    return Ok(());
                }
                bytes = 0;
                send(std::mem::take(&mut batch))
            })?;
            send(batch)
        })
    }
}

impl Reading {
    fn read(
        &self,
        py: Python,
        options: &CorpusOptions,
        fill: impl FnOnce(&mut Sink) -> wordvec::Result<()> + Send,
    ) -> PyResult<Corpus> {
        let fill = |sink: &mut Sink| {
            if let Some(function) = self.tokenizer.clone() {
                sink.tokenize_with(move |text| {
                    attached(|py| call_tokenizer(function.bind(py), text))
                });
            }
            fill(sink)
        };
        call(py, || options.read(fill)).map(Corpus)
    }
}

fn text_object(py: Python, text: Text) -> PyResult<Any> {
    match text {
        Text::Raw(bytes) => key_object(py, &Key::Text(bytes)),
        Text::Sentence(tokens) | Text::Tokens(tokens) => {
            Ok(PyList::new(py, tokens.into_iter().map(Word))?.into_any())
        }
    }
}
