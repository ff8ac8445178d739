//! `wordvec._native`: conversions, the GIL and exceptions. The typed API is in `python/wordvec`.

mod arguments;
mod arrays;
mod control;
mod cooccur;
mod corpus;
mod errors;
mod keys;
mod phrases;
mod sources;
mod train;
mod vectors;

use pyo3::prelude::*;

/// The instruction set that the kernels use here: "avx512", "avx2", "neon" or "portable".
#[pyfunction]
fn simd_level() -> &'static str {
    wordvec::simd_level()
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        control::Run,
        cooccur::Cooccurrence,
        corpus::{Corpus, Pairs, Reading},
        phrases::phrase_options,
        simd_level,
        train::{Snapshot, Trainer},
        vectors::Vectors,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const FORMATS: &[&str] = wordvec::Format::NAMES;
}
