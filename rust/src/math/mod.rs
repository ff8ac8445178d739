//! Numerical building blocks that know nothing of words.

pub mod dense;
pub mod huffman;
pub mod matrix;
pub mod quantize;
pub mod random;
pub mod simd;
pub mod statistics;
