//! The settings of phrases, and a model's tokeniser on new text.

use crate::arguments::{bad_setting, count};
use crate::control::detached;
use crate::errors::{to_core, to_python, wrong_type};
use crate::keys::{Word, text_bytes};
use crate::sources::call_tokenizer;
use pyo3::prelude::*;
use pyo3::types::PyBool;
use wordvec::{PhraseOptions, Scoring, Vectors};

/// Checks the fields of a `wordvec.Phrases`, and gives them as JSON for a corpus's options.
#[pyfunction]
pub fn phrase_options(phrases: &Bound<PyAny>) -> PyResult<String> {
    let field = |name| phrases.getattr(name);
    let scoring = field("scoring")?;
    let threshold = field("threshold")?;
    let connectors = field("connectors")?;
    let words: Vec<String> = (connectors.extract())
        .map_err(|_| bad_setting("connectors", "a list of words, such as ['of']", &connectors))?;
    let mut options = PhraseOptions::new()
        .min_count(count("min_count", &field("min_count")?, 0)? as u64)
        .passes(count("passes", &field("passes")?, 1)?)
        .connectors(words)
        .scoring(match scoring.extract() {
            Ok("mikolov") => Scoring::Mikolov,
            Ok("npmi") => Scoring::Npmi,
            _ => return Err(bad_setting("scoring", "'mikolov' or 'npmi'", &scoring)),
        });
    match threshold.extract() {
        Ok(None) => {}
        Ok(Some(least)) if !threshold.is_instance_of::<PyBool>() => {
            options = options.threshold(least);
        }
        _ => return Err(bad_setting("threshold", "a number or None", &threshold)),
    }
    options.check().map_err(to_python)?;
    Ok(serde_json::to_string(&options).map_err(std::io::Error::from)?)
}

/// Phrases that a corpus or a model has learnt.
#[pyclass(frozen, module = "wordvec._native")]
pub struct PhraseRules(pub wordvec::Phrases);

#[pymethods]
impl PhraseRules {
    #[new]
    fn new(pickled: &[u8]) -> PyResult<Self> {
        wordvec::Phrases::from_bytes(pickled).map(Self).map_err(to_python)
    }

    fn __getnewargs__(&self) -> PyResult<(Vec<u8>,)> {
        Ok((self.0.to_bytes()?,))
    }

    fn scores(&self) -> Vec<(Word, f64)> {
        self.0.list().into_iter().map(|(phrase, score)| (Word(phrase), score)).collect()
    }
}

pub fn tokenize(
    vectors: &Vectors,
    text: &Bound<PyAny>,
    tokenizer: &Bound<PyAny>,
) -> PyResult<Vec<Word>> {
    let bytes = text_bytes(text.cast().map_err(|_| wrong_type("text must be a str", text))?)?;
    let tokens = if tokenizer.is_none() {
        detached(text.py(), || vectors.tokenize(&bytes))?
    } else if tokenizer.is_callable() {
        let cut = |line: &str| call_tokenizer(tokenizer, line).map_err(to_core);
        vectors.tokenize_with(&bytes, cut).map_err(to_python)?
    } else {
        return Err(bad_setting("tokenizer", "a function or None", tokenizer));
    };
    Ok(tokens.into_iter().map(Word).collect())
}
