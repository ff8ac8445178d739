//! Judging models: on test sets, for bias, and between corpora.

pub mod bias;
pub mod compare;
pub mod evaluate;
