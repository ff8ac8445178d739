//! What CSV and JSON Lines share: the row limit, and finding a column by its name.

use crate::error::{Error, quote};
use std::path::Path;

/// The most bytes of one row, so that an unclosed quote or a missing line end cannot fill memory.
pub const MAX_ROW_BYTES: usize = 64 << 20;

/// The most column names that a message lists.
pub const LISTED_COLUMNS: usize = 40;

pub fn row_too_long(path: &Path, line: u64, advice: &str) -> Error {
    Error::at_line(path, line, format!("a row of over {} MiB: {advice}", MAX_ROW_BYTES >> 20))
}

/// Whether `name` is `column`, but for letter case and the white space around it.
pub fn is_named(name: &[u8], column: &str) -> bool {
    String::from_utf8_lossy(name).trim().to_lowercase() == column.trim().to_lowercase()
}

/// The error for a table that lacks `column`, or for which none was given.
pub fn no_column<'a>(
    path: &Path,
    column: Option<&str>,
    names: impl IntoIterator<Item = &'a [u8]>,
) -> Error {
    let mut names = names.into_iter().filter(|name| !name.is_empty());
    let listed: Vec<_> = names.by_ref().take(LISTED_COLUMNS).map(quote).collect();
    let listed = listed.join(", ") + if names.next().is_some() { ", ..." } else { "" };
    let fault = match column {
        Some(column) => format!("there is no column {column:?}: the columns are {listed}"),
        None => format!(
            "this is a table: set column to one of {listed}, \
             or set format to \"text\" to read it as plain text"
        ),
    };
    Error::in_file(path, fault)
}
