//! Numerical building blocks that know nothing of words.

pub mod matrix;
pub mod products;
pub mod quantize;
pub mod statistics;
pub mod tensor;
