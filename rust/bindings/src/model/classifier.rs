//! Classifiers.

use super::vectors::{PlainEpoch, Scored, Vectors, plain_history};
use crate::base::arguments::{K, Path, byte_size, count, plain, to_plain};
use crate::base::control::{call, report};
use crate::base::keys::{Word, worded};
use crate::base::{Any, Array};
use crate::corpus::{Corpus, reading::Reading};
use crate::input::texts::{OneText, Texts};
use numpy::PyArray1;
use pyo3::prelude::*;

/// All texts' labels and probabilities end to end, and how many each has.
type Guesses<'py> = (Array<'py, i64>, Array<'py, f32>, Array<'py, i64>);

fn threshold_of(given: &Any) -> PyResult<wordvec::Threshold> {
    if given.extract::<&str>().is_ok_and(|name| name == "auto") {
        return Ok(wordvec::Threshold::Auto);
    }
    plain::<f64>("threshold", given).map(Into::into)
}

#[pyclass(frozen, module = "wordvec._native")]
pub struct Classifier(pub wordvec::Classifier);

#[pymethods]
impl Classifier {
    #[staticmethod]
    fn load(py: Python, file: Path) -> PyResult<Self> {
        call(py, || wordvec::Classifier::load(file.0)).map(Self)
    }

    fn save(&self, py: Python, file: Path, format: Option<&str>) -> PyResult<()> {
        call(py, || match format {
            Some(format) => self.0.save_as(file.0, format.parse()?),
            None => self.0.save(file.0),
        })
    }

    #[staticmethod]
    fn from_bytes(py: Python, data: &[u8]) -> PyResult<Self> {
        call(py, || wordvec::Classifier::from_bytes(data)).map(Self)
    }

    fn to_bytes(&self, py: Python) -> Vec<u8> {
        py.detach(|| self.0.to_bytes())
    }

    fn labels(&self) -> Vec<(Word, u64)> {
        self.0.labels().map(Word).zip(self.0.label_counts().iter().copied()).collect()
    }

    fn settings<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        to_plain(py, self.0.settings())
    }

    /// `how`, but unless it names a tokeniser, text is cut as this model's was.
    fn reading(&self, how: &Reading) -> Reading {
        Reading { options: self.0.reading(&how.options), tokenizer: how.tokenizer.clone() }
    }

    fn history(&self) -> Vec<PlainEpoch> {
        plain_history(self.0.history())
    }

    fn is_quantized(&self) -> bool {
        self.0.is_quantized()
    }

    fn vectors(&self, py: Python) -> PyResult<Vectors> {
        call(py, || self.0.vectors()).map(Vectors)
    }

    fn predict<'py>(
        &self,
        texts: Texts,
        k: Option<K>,
        threshold: Any<'py>,
    ) -> PyResult<Guesses<'py>> {
        let (py, threshold) = (threshold.py(), threshold_of(&threshold)?);
        let found = call(py, || self.0.predict_many(&texts.0, k.map(|k| k.0), threshold))?;
        let (labels, probabilities) =
            found.iter().flatten().map(|&(label, p)| (label as i64, p)).unzip();
        let lengths = PyArray1::from_iter(py, found.iter().map(|own| own.len() as i64));
        Ok((PyArray1::from_vec(py, labels), PyArray1::from_vec(py, probabilities), lengths))
    }

    fn embed<'py>(&self, py: Python<'py>, text: OneText) -> PyResult<Array<'py, f32>> {
        Ok(PyArray1::from_vec(py, call(py, || self.0.embed(text.0))?))
    }

    fn explain(
        &self,
        py: Python,
        text: OneText,
        label: Option<Word>,
    ) -> PyResult<(Word, f32, Scored)> {
        let found = call(py, || self.0.explain(text.0, label.map(|label| label.0)))?;
        Ok((Word(found.label), found.probability, worded(found.shares)))
    }

    fn test<'py>(&self, corpus: &Corpus, k: Any<'py>, threshold: Any) -> PyResult<Any<'py>> {
        let most = (!k.is_none()).then(|| count("k", &k, 1)).transpose()?;
        let threshold = threshold_of(&threshold)?;
        report(k.py(), || self.0.test(&corpus.0, most, threshold))
    }

    fn quantize(&self, py: Python, size: Any) -> PyResult<Self> {
        let bytes = byte_size("size", &size)?.unwrap_or(usize::MAX);
        call(py, || self.0.quantize(bytes)).map(Self)
    }
}
