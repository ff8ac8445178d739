//! What trainers return, and what it answers.

pub mod classifier;
pub mod documents;
pub mod query;
pub mod transform;
pub mod vectors;
