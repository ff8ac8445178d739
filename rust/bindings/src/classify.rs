//! Classifiers.

use crate::arguments::{byte_size, count, number, path, to_plain};
use crate::control::{Run, detached};
use crate::corpus::Corpus;
use crate::keys::{Word, key};
use crate::transform::{plain_text, text_list};
use crate::vectors::{PlainEpoch, Vectors, plain_history};
use numpy::PyArray1;
use pyo3::prelude::*;

type Array<'py, T> = Bound<'py, PyArray1<T>>;
/// All texts' labels and probabilities end to end, and how many each has.
type Guesses<'py> = (Array<'py, i64>, Array<'py, f32>, Array<'py, i64>);
type Explained = (Word, f32, Vec<(Word, f32)>);

#[pyclass(frozen, module = "wordvec._native")]
pub struct Classifier(pub wordvec::Classifier);

#[pymethods]
impl Classifier {
    #[staticmethod]
    fn load(py: Python, file: &Bound<PyAny>) -> PyResult<Self> {
        let file = path(file)?;
        Run::default().call(py, |control| wordvec::Classifier::load_with(file, control)).map(Self)
    }

    fn save(&self, py: Python, file: &Bound<PyAny>, format: &str) -> PyResult<()> {
        let file = path(file)?;
        Run::default().call(py, |control| self.0.save_with(file, format.parse()?, control))
    }

    #[staticmethod]
    fn from_bytes(py: Python, data: &[u8]) -> PyResult<Self> {
        detached(py, || wordvec::Classifier::from_bytes(data)).map(Self)
    }

    fn to_bytes(&self, py: Python) -> Vec<u8> {
        py.detach(|| self.0.to_bytes())
    }

    fn labels(&self) -> Vec<(Word, u64)> {
        self.0.labels().map(Word).zip(self.0.label_counts().iter().copied()).collect()
    }

    fn settings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_plain(py, self.0.settings())
    }

    fn tokenization<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_plain(py, &self.0.tokenization())
    }

    fn history(&self) -> Vec<PlainEpoch> {
        plain_history(self.0.history())
    }

    fn is_quantized(&self) -> bool {
        self.0.is_quantized()
    }

    fn vectors(&self, py: Python) -> Vectors {
        Vectors(py.detach(|| self.0.vectors()))
    }

    fn predict<'py>(
        &self,
        texts: &Bound<'py, PyAny>,
        k: &Bound<PyAny>,
        threshold: &Bound<PyAny>,
        run: &Run,
    ) -> PyResult<Guesses<'py>> {
        let py = texts.py();
        let texts = text_list(texts, plain_text)?;
        let k = count("k", k, 0)?;
        let threshold = number("threshold", threshold)? as f32;
        let found = run.call(py, |control| self.0.predict_many(&texts, k, threshold, control))?;
        let (labels, probabilities) =
            found.iter().flatten().map(|&(label, p)| (label as i64, p)).unzip();
        let lengths = PyArray1::from_iter(py, found.iter().map(|own| own.len() as i64));
        Ok((PyArray1::from_vec(py, labels), PyArray1::from_vec(py, probabilities), lengths))
    }

    fn embed<'py>(&self, text: &Bound<'py, PyAny>) -> PyResult<Array<'py, f32>> {
        let py = text.py();
        let text = plain_text(0, text)?;
        Ok(PyArray1::from_vec(py, detached(py, || self.0.embed(text))?))
    }

    fn explain(&self, text: &Bound<PyAny>, label: Option<&Bound<PyAny>>) -> PyResult<Explained> {
        let py = text.py();
        let text = plain_text(0, text)?;
        let label = label.map(key).transpose()?;
        let found = detached(py, || self.0.explain(text, label))?;
        let shares = found.shares.into_iter().map(|(word, share)| (Word(word), share));
        Ok((Word(found.label), found.probability, shares.collect()))
    }

    fn test<'py>(
        &self,
        corpus: &Corpus,
        k: &Bound<'py, PyAny>,
        threshold: &Bound<PyAny>,
        run: &Run,
    ) -> PyResult<Bound<'py, PyAny>> {
        let py = k.py();
        let k = count("k", k, 1)?;
        let threshold = number("threshold", threshold)? as f32;
        to_plain(py, &run.call(py, |control| self.0.test_with(&corpus.0, k, threshold, control))?)
    }

    fn quantize(&self, py: Python, size: Option<&Bound<PyAny>>, run: &Run) -> PyResult<Self> {
        let bytes = size.map_or(Ok(usize::MAX), |size| byte_size("size", size))?;
        run.call(py, |control| self.0.quantize_with(bytes, control)).map(Self)
    }
}
