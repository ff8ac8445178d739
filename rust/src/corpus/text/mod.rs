//! Documents from files and tables, and the tokeniser that suits them.

pub mod files;
pub mod labels;
pub mod records;
pub(crate) mod signs;
