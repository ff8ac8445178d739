//! Vectors of texts, and new vectors from old.

use super::vectors::Vectors;
use crate::base::arguments::{bad_setting, count, count_or_none};
use crate::base::errors::{to_core, to_python, wrong_type};
use crate::base::keys::{Word, Words, text_bytes};
use crate::base::{Any, Array, control::call};
use crate::input::texts::{Texts, call_tokenizer, text, text_list};
use numpy::{PyArray1, PyArrayDescr};
use pyo3::{prelude::*, types::PyString};
use wordvec::{Pooling, Text};

#[pyfunction]
pub fn tokenize(vectors: &Vectors, text: &Any, tokenizer: &Any) -> PyResult<Vec<Word>> {
    let bytes = text_bytes(text.cast().map_err(|_| wrong_type("text must be a str", text))?)?;
    let tokens = if tokenizer.is_none() {
        call(text.py(), || vectors.0.tokenize(&bytes))?
    } else if tokenizer.is_callable() {
        let cut = |line: &str| call_tokenizer(tokenizer, line).map_err(to_core);
        vectors.0.tokenize_with(&bytes, cut).map_err(to_python)?
    } else {
        return Err(bad_setting("tokenizer", "a function or None", tokenizer));
    };
    Ok(tokens.into_iter().map(Word).collect())
}

#[pyfunction]
pub fn embed<'py>(
    vectors: &Vectors,
    texts: Any<'py>,
    pooling: Any,
    tokenizer: Any,
) -> PyResult<Array<'py, f32>> {
    let pooling = match pooling.extract() {
        Ok("mean") => Pooling::Mean,
        Ok("sif") => Pooling::Sif,
        _ => return Err(bad_setting("pooling", "'mean' or 'sif'", &pooling)),
    };
    let all = text_list(&texts, |at, item| {
        if tokenizer.is_none() || !item.is_instance_of::<PyString>() {
            return text(at, item);
        }
        let words = tokenize(vectors, item, &tokenizer)?;
        Ok(Text::Tokens(words.into_iter().map(|word| word.0).collect()))
    })?;
    Ok(PyArray1::from_vec(texts.py(), call(texts.py(), || vectors.0.embed(&all, pooling))?))
}

#[pyfunction]
pub fn infer<'py>(py: Python<'py>, vectors: &Vectors, texts: Texts) -> PyResult<Array<'py, f32>> {
    Ok(PyArray1::from_vec(py, call(py, || vectors.0.infer(&texts.0))?))
}

#[pyfunction]
pub fn subset(py: Python, vectors: &Vectors, words: Words) -> PyResult<Vectors> {
    call(py, || vectors.0.subset(words.0)).map(Vectors)
}

#[pyfunction]
pub fn normalize(py: Python, vectors: &Vectors) -> PyResult<Vectors> {
    call(py, || vectors.0.normalize()).map(Vectors)
}

#[pyfunction]
pub fn reduce(py: Python, vectors: &Vectors, dim: Any) -> PyResult<Vectors> {
    let dim = count("dim", &dim, 1)?;
    call(py, || vectors.0.reduce(dim)).map(Vectors)
}

#[pyfunction]
pub fn remove_components(py: Python, vectors: &Vectors, n: Any) -> PyResult<Vectors> {
    let n = count("n", &n, 0)?;
    call(py, || vectors.0.remove_components(n)).map(Vectors)
}

#[pyfunction]
pub fn astype(py: Python, vectors: &Vectors, dtype: Any) -> PyResult<Vectors> {
    let name =
        PyArrayDescr::new(py, &dtype).map_or_else(|_| dtype.to_string(), |known| known.to_string());
    call(py, || vectors.0.astype(name.parse()?)).map(Vectors)
}

#[pyfunction]
pub fn prune(py: Python, vectors: &Vectors, words: Any, ngrams: Any) -> PyResult<Vectors> {
    let (words, ngrams) =
        (count_or_none("words", &words, 1)?, count_or_none("ngrams", &ngrams, 0)?);
    call(py, || vectors.0.prune(words, ngrams)).map(Vectors)
}
