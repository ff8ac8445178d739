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
//! | Embed documents, items or a graph | [`Doc2Vec`], [`CorpusOptions::group`], [`Walks`] |
//! | Set threads, watch progress, or cancel from another thread | [`Control`], [`Cancel`] |
//! | Look up and search, with filters | [`Vectors`], [`SearchOptions`] |
//! | Shrink, normalise or align | [`Transform`] |
//! | Save and load | [`Vectors::save`], [`Vectors::load`], [`LoadOptions`] |
//! | Score | [`evaluate::Evaluation`] |
//! | Audit and debias | [`bias::Audit`] |
//!
//! Each long call has a plain form, which uses all cores, and one that takes a [`Control`].
#![warn(missing_docs, clippy::missing_errors_doc)]

pub mod bias;
mod classify;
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
#[cfg(test)]
mod testing;
mod text;
mod train;
mod transform;
mod vectors;

pub use classify::{Classifier, Explanation, FeatureWeighting, LabelLoss, LabelScore, TestReport};
pub use compare::{Change, CompareOptions, Comparison, Passage};
pub use control::{Cancel, Control, Progress};
pub use cooccur::{CompressedRows, Cooccurrence, CooccurrenceOptions, Weighting};
pub use corpus::{
    Corpus, CorpusOptions, Document, Graph, GraphFile, Pairs, PhraseOptions, Scoring, Sink,
    SourceFormat, Walks,
};
pub use error::{Error, Result, Warning};
pub use formats::{Format, LoadOptions};
#[doc(hidden)]
pub use query::Pieces;
pub use query::{
    Combination, Filter, Metric, Neighbor, Pooling, Prediction, Query, Question, SearchOptions,
    SearchResult, Side, Text, Translation,
};
pub use run::{EpochEnd, FitOptions};
pub use text::key::{Key, KeyKind};
pub use text::{phrases::Phrases, split::Split, tokenizer::Tokenizer};
pub use train::{
    Architecture, CBOW, Doc2Vec, DocumentArchitecture, Effort, FastText, GloVe, LSA, Loss, NNLM,
    NegativeSharing, PPMI, SettingInfo, SkipGram, Source, Supervised, Trainer,
};
pub use transform::Transform;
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
