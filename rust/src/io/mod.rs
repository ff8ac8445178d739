//! Files: reading through compression, atomic writes, spilling, and tensor containers.

#[cfg(feature = "gzip")]
pub mod archive;
pub mod atomic;
pub mod buffer;
pub mod input;
pub mod spool;
#[allow(dead_code, reason = "the readers of vectors and test sets are moving to it")]
pub mod table;
pub mod tensors;
