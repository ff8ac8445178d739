//! Co-occurrence counts.

use crate::arguments::{count, from_json, path, to_plain};
use crate::control::{Run, detached};
use crate::corpus::Corpus;
use crate::keys::{Word, key};
use numpy::PyArray1;
use pyo3::prelude::*;
use wordvec::{CompressedRows, CooccurrenceOptions, Key};

type Any<'a, 'py> = &'a Bound<'py, PyAny>;
/// Values, columns and row starts, in the order that SciPy takes them.
type Csr<'py> = (Bound<'py, PyArray1<f32>>, Bound<'py, PyArray1<u32>>, Bound<'py, PyArray1<u64>>);

fn csr(py: Python, rows: CompressedRows) -> Csr {
    (
        PyArray1::from_vec(py, rows.values),
        PyArray1::from_vec(py, rows.columns),
        PyArray1::from_vec(py, rows.starts),
    )
}

fn worded<T>(items: Vec<(Key, T)>) -> Vec<(Word, T)> {
    items.into_iter().map(|(word, value)| (Word(word), value)).collect()
}

#[pyclass(frozen, module = "wordvec._native")]
pub struct Cooccurrence(pub wordvec::Cooccurrence);

#[pymethods]
impl Cooccurrence {
    #[staticmethod]
    fn count(py: Python, corpus: &Corpus, options: &str, run: &Run) -> PyResult<Self> {
        let options: CooccurrenceOptions = from_json(options)?;
        run.call(py, |control| options.count(&corpus.0, control)).map(Self)
    }

    #[staticmethod]
    fn load(py: Python, file: Any) -> PyResult<Self> {
        let file = path(file)?;
        detached(py, || wordvec::Cooccurrence::load(file)).map(Self)
    }

    fn save(&self, py: Python, file: Any) -> PyResult<()> {
        let file = path(file)?;
        detached(py, || self.0.save(file))
    }

    fn settings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_plain(py, self.0.options())
    }

    fn words(&self) -> Vec<Word> {
        self.0.words().map(Word).collect()
    }

    fn __len__(&self) -> usize {
        self.0.words().len()
    }

    #[getter]
    fn cells(&self) -> usize {
        self.0.cells()
    }

    fn cell(&self, py: Python, word: Any, context: Any) -> PyResult<f32> {
        let word = key(word)?;
        let context = key(context)?;
        detached(py, || self.0.get(word, context))
    }

    fn row(&self, py: Python, word: Any) -> PyResult<Vec<(Word, f32)>> {
        let word = key(word)?;
        detached(py, || self.0.row(word)).map(worded)
    }

    fn probability(&self, py: Python, context: Any, given: Any) -> PyResult<f64> {
        let context = key(context)?;
        let given = key(given)?;
        detached(py, || self.0.probability(context, given))
    }

    fn ratio(&self, py: Python, context: Any, a: Any, b: Any) -> PyResult<f64> {
        let context = key(context)?;
        let a = key(a)?;
        let b = key(b)?;
        detached(py, || self.0.ratio(context, a, b))
    }

    fn contrast(&self, py: Python, a: Any, b: Any, k: Any) -> PyResult<Vec<(Word, f64)>> {
        let a = key(a)?;
        let b = key(b)?;
        let k = count("k", k, 0)?;
        detached(py, || self.0.contrast(a, b, k)).map(worded)
    }

    fn pmi(&self, py: Python, word: Any, context: Any) -> PyResult<f64> {
        let word = key(word)?;
        let context = key(context)?;
        detached(py, || self.0.pmi(word, context))
    }

    fn to_rows<'py>(&self, py: Python<'py>) -> Csr<'py> {
        csr(py, py.detach(|| self.0.to_rows()))
    }

    fn ppmi<'py>(
        &self,
        py: Python<'py>,
        shift: f64,
        smoothing: f64,
        run: &Run,
    ) -> PyResult<Csr<'py>> {
        Ok(csr(py, run.call(py, |control| self.0.ppmi(shift, smoothing, control))?))
    }
}
