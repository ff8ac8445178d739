//! Judging models. Reports cross as plain dicts and lists.

pub mod audit;
pub mod bias;
pub mod compare;
pub mod evaluate;
