//! Co-occurrence counts.

use super::Corpus;
use crate::base::arguments::{K, Path, options, to_plain};
use crate::base::keys::{Word, worded};
use crate::base::{Any, Array, control::call};
use numpy::PyArray1;
use pyo3::{prelude::*, types::PyDict};
use wordvec::{CompressedRows, CooccurrenceOptions};

/// Values, columns and row starts, in the order that SciPy takes them.
type Csr<'py> = (Array<'py, f32>, Array<'py, u32>, Array<'py, u64>);

fn csr(py: Python, rows: CompressedRows) -> Csr {
    (
        PyArray1::from_vec(py, rows.values),
        PyArray1::from_vec(py, rows.columns),
        PyArray1::from_vec(py, rows.starts),
    )
}

#[pyclass(frozen, module = "wordvec._native")]
pub struct Cooccurrence(pub wordvec::Cooccurrence);

#[pymethods]
impl Cooccurrence {
    #[staticmethod]
    fn count(py: Python, corpus: &Corpus, given: &Bound<PyDict>) -> PyResult<Self> {
        let options: CooccurrenceOptions = options(given)?;
        call(py, || options.count(&corpus.0)).map(Self)
    }

    #[staticmethod]
    fn load(py: Python, file: Path) -> PyResult<Self> {
        call(py, || wordvec::Cooccurrence::load(file.0)).map(Self)
    }

    fn save(&self, py: Python, file: Path) -> PyResult<()> {
        call(py, || self.0.save(file.0))
    }

    fn settings<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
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

    fn cell(&self, py: Python, word: Word, context: Word) -> PyResult<f32> {
        call(py, || self.0.get(word.0, context.0))
    }

    fn row(&self, py: Python, word: Word) -> PyResult<Vec<(Word, f32)>> {
        call(py, || self.0.row(word.0)).map(worded)
    }

    fn probability(&self, py: Python, context: Word, given: Word) -> PyResult<f64> {
        call(py, || self.0.probability(context.0, given.0))
    }

    fn ratio(&self, py: Python, context: Word, a: Word, b: Word) -> PyResult<f64> {
        call(py, || self.0.ratio(context.0, a.0, b.0))
    }

    fn contrast(&self, py: Python, a: Word, b: Word, k: K) -> PyResult<Vec<(Word, f64)>> {
        call(py, || self.0.contrast(a.0, b.0, k.0)).map(worded)
    }

    fn pmi(&self, py: Python, word: Word, context: Word) -> PyResult<f64> {
        call(py, || self.0.pmi(word.0, context.0))
    }

    fn to_rows<'py>(&self, py: Python<'py>) -> Csr<'py> {
        csr(py, py.detach(|| self.0.to_rows()))
    }

    fn ppmi<'py>(&self, py: Python<'py>, shift: f64, smoothing: f64) -> PyResult<Csr<'py>> {
        Ok(csr(py, call(py, || self.0.ppmi(shift, smoothing))?))
    }
}
