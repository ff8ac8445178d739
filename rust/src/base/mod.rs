//! What everything else builds on: errors, threads, memory, arithmetic and the native container.

pub mod atomic;
pub mod buffer;
pub mod control;
pub mod ending;
pub mod error;
pub mod key;
pub mod math;
pub mod memory;
pub mod options;
pub mod spool;
pub mod tensors;
