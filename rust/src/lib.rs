//! Train, query, evaluate and audit word embeddings, fast.
//!
//! Text becomes a [`Corpus`] once; a trainer such as [`SkipGram`] turns it into [`Vectors`].
//!
//! ```
//! use wordvec::{Corpus, SkipGram};
//!
//! let lines = ["we sat on the bank of the river", "we sat on the shore of the lake"];
//! let corpus = Corpus::from_tokens(lines.iter().cycle().take(2000).map(|line| line.split(' ')))?;
//! let vectors = SkipGram::new().dim(16).window(1).sample(0.0).fit(&corpus)?;
//! assert_eq!(vectors.similar("bank", 1)?[0].word, "shore");
//! # Ok::<(), wordvec::Error>(())
//! ```
//!
//! | To | See |
//! |---|---|
//! | Read files, tables and folders | [`Corpus::open`], [`CorpusOptions`] |
//! | Train | [`Effort`] chooses among [`SkipGram`], [`CBOW`], [`FastText`], [`GloVe`]; [`FitOptions`] for checkpoints |
//! | Classify text | [`Supervised`], [`Classifier`] |
//! | Embed and search documents | [`Retriever`], [`Vectors::find`], [`Doc2Vec`] |
//! | Recommend items, or embed a graph | [`Recommender`], [`CorpusOptions::group`], [`Walks`] |
//! | Set threads, watch progress, or cancel from another thread | [`Control`], [`Cancel`] |
//! | Look up and search, with filters | [`Vectors`], [`SearchOptions`] |
//! | Shrink, normalise or align | [`Vectors::prune`], [`Vectors::normalize`], [`Vectors::align`] |
//! | Save and load | [`Vectors::save`], [`Vectors::load`], [`LoadOptions`] |
//! | Score | [`evaluate`] |
//! | Audit and debias | [`bias::Audit`] |
//!
//! Long calls use all cores, unless they are made inside [`Control::run`].
#![warn(missing_docs, clippy::missing_errors_doc)]

mod analysis;
mod base;
mod corpus;
mod formats;
mod input;
mod model;
#[cfg(test)]
mod testing;
mod text;
mod train;

pub use analysis::compare::{Change, CompareOptions, Comparison, Passage};
pub use analysis::{bias, evaluate};
pub use base::control::{Cancel, Control, Progress};
pub use base::error::{Error, Place, Result, Warning};
pub use base::key::{Key, KeyKind};
pub use base::options::Given;
#[doc(hidden)]
pub use base::{atomic, ending};
pub use corpus::*;
pub use formats::{Format, LoadOptions};
pub use input::{cell::Cell, dialect::Dialect, parquet::read_parquet_with, table::Table};
pub use model::classifier::*;
pub use model::query::*;
pub use model::vectors::{Dtype, Epoch, Vectors};
pub use text::{Text, phrases::Phrases, split::Split, stems::Language, tokenizer::Tokenizer};
pub use train::run::{EpochEnd, FitOptions};
pub use train::*;

/// The instruction set that the kernels use here: "avx512", "avx2", "neon" or "portable".
///
/// The environment variable `WORDVEC_SIMD` can name a lower one.
pub fn simd_level() -> &'static str {
    wordvec_kernels::simd::Cpu::current().name()
}

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../../docs/rust.md")]
struct Guide;
