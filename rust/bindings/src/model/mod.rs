//! What trainers return, and what it answers.

pub mod classifier;
pub mod parts;
pub mod pieces;
pub mod search;
pub mod transform;
pub mod vectors;
