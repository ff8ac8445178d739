//! Files: reading through compression, atomic writes, spilling, and tensor containers.

#[cfg(feature = "gzip")]
pub mod archive;
pub mod atomic;
pub mod buffer;
pub mod input;
pub mod spool;
pub mod tensors;
