//! Keys, and how text becomes them.

mod alike;
pub mod interner;
pub mod key;
pub mod keys;
pub mod ngrams;
pub mod phrases;
pub mod split;
pub mod tokenizer;
mod unknown;
