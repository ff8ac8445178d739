//! The optional parts of a model, for the adapters to other libraries.

use super::vectors::Vectors;
use crate::base::arguments::{settings, to_plain};
use crate::base::{Any, Array, control::call, errors::to_python};
use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::{prelude::*, types::PyDict};
use safetensors::tensor::{Dtype, TensorView};

#[pyfunction]
pub fn with_counts(vectors: &Vectors, counts: &Bound<PyArray1<u64>>) -> PyResult<Vectors> {
    vectors.0.clone().with_counts(counts.to_vec()?).map(Vectors).map_err(to_python)
}

#[pyfunction]
pub fn with_context(vectors: &Vectors, context: &Bound<PyArray2<f32>>) -> PyResult<Vectors> {
    let values = context.to_vec()?;
    call(context.py(), || vectors.0.clone().with_context(values)).map(Vectors)
}

#[pyfunction]
pub fn with_settings(vectors: &Vectors, given: &Bound<PyDict>) -> Vectors {
    Vectors(vectors.0.clone().with_settings(settings(given)))
}

#[pyfunction]
pub fn with_subwords_of(vectors: &Vectors, other: &Vectors) -> PyResult<Vectors> {
    vectors.0.clone().with_subwords_of(&other.0).map(Vectors).map_err(to_python)
}

#[pyfunction]
pub fn tokenization<'py>(py: Python<'py>, vectors: &Vectors) -> PyResult<Any<'py>> {
    to_plain(py, &vectors.0.tokenization())
}

/// The bytes of a safetensors file with one matrix. The library's own way of writing a file would
/// leave it closed to other users.
#[pyfunction]
pub fn safetensors_file(name: &str, matrix: PyReadonlyArray2<f32>) -> PyResult<Vec<u8>> {
    let values = bytemuck::cast_slice(matrix.as_slice()?);
    Ok(TensorView::new(Dtype::F32, matrix.shape().into(), values)
        .and_then(|tensor| safetensors::serialize([(name, tensor)], None))
        .map_err(std::io::Error::other)?)
}

#[pyfunction]
pub fn with_pretrained_tokenizer(vectors: &Vectors, description: String) -> Vectors {
    Vectors(vectors.0.clone().with_tokenizer(wordvec::Tokenizer::Pretrained(description)))
}

#[pyfunction]
pub fn tree<'py>(py: Python<'py>, vectors: &Vectors) -> Option<Array<'py, f32>> {
    vectors.0.tree().map(|nodes| PyArray1::from_slice(py, &nodes))
}

#[pyfunction]
pub fn with_tree(vectors: &Vectors, nodes: &Bound<PyArray2<f32>>) -> PyResult<Vectors> {
    vectors.0.clone().with_tree(nodes.to_vec()?).map(Vectors).map_err(to_python)
}

#[pyfunction]
pub fn with_word_vectors(vectors: &Vectors, words: &Vectors) -> PyResult<Vectors> {
    vectors.0.clone().with_word_vectors(&words.0).map(Vectors).map_err(to_python)
}

type NgramRows<'py> = (Array<'py, u32>, Array<'py, f32>);

#[pyfunction]
pub fn ngram_rows<'py>(py: Python<'py>, vectors: &Vectors) -> Option<NgramRows<'py>> {
    let (buckets, rows) = vectors.0.ngram_rows()?;
    Some((PyArray1::from_slice(py, buckets), PyArray1::from_slice(py, &rows)))
}

#[pyfunction]
pub fn ngram_buckets(word: &[u8], minn: usize, maxn: usize, buckets: u32) -> Vec<u32> {
    wordvec::Vectors::ngram_buckets(word, minn, maxn, buckets)
}
