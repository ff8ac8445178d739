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
//! [`Corpus::open`] reads files. Threads, progress and cancellation go through a [`Control`].
#![warn(missing_docs)]

pub mod bias;
#[doc(hidden)]
pub mod cluster;
mod compare;
mod control;
mod cooccur;
mod corpus;
mod error;
pub mod evaluate;
mod formats;
mod io;
mod math;
mod memory;
mod query;
mod run;
mod text;
mod train;
mod transform;
mod vectors;

pub use compare::{Change, CompareOptions, Comparison};
pub use control::{Control, Progress};
pub use cooccur::{CompressedRows, Cooccurrence, CooccurrenceOptions, Weighting};
pub use corpus::{Corpus, CorpusOptions, Pairs, PhraseOptions, Scoring, Sink, SourceFormat};
pub use error::{Error, Result, Warning};
pub use formats::{Format, LoadOptions};
pub use query::{
    Combination, Metric, Neighbor, Pooling, Prediction, Query, Question, SearchOptions,
    SearchResult, Side, Text,
};
pub use run::{EpochEnd, FitOptions};
pub use text::key::{Key, KeyKind};
pub use text::{phrases::Phrases, split::Split, tokenizer::Tokenizer};
pub use train::{
    Architecture, CBOW, FastText, GloVe, LSA, Loss, NNLM, NegativeSharing, PPMI, SettingInfo,
    SkipGram, Source, Trainer,
};
pub use vectors::{Dtype, Epoch, Vectors};

/// The instruction set that the kernels use here: "avx512", "avx2", "neon" or "portable".
///
/// The environment variable `WORDVEC_SIMD` can name a lower one.
pub fn simd_level() -> &'static str {
    math::simd::Cpu::current().name()
}

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;
