//! Python's data, as the core's readers take it.

pub mod sentences;
pub mod table;
pub mod texts;
