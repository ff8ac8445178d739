//! The one way in: from bytes to text to records.
//!
//! [`bytes::read`] unpacks a file, [`text::decode`] makes it UTF-8, and [`open_table`] finds its
//! header. A data frame joins as another [`Table`]. What the cells mean is the caller's business.

#[cfg(feature = "gzip")]
mod archive;
pub mod bytes;
pub mod cell;
pub mod delimited;
pub mod dialect;
pub mod foreign;
pub mod header;
mod json_lines;
pub mod parquet;
pub mod rows;
pub mod table;
pub mod text;

use crate::base::error::Result;
use bytes::Input;
use delimited::Delimited;
use dialect::Dialect;
use header::Wanted;
use json_lines::JsonLines;
use std::path::Path;
use table::Table;

/// Decoded text as a table: JSON Lines if it starts as JSON does, and otherwise delimited.
pub fn open_table<'a>(
    mut text: Input<'a>,
    dialect: &Dialect,
    wanted: &Wanted,
    is_json: Option<bool>,
) -> Result<Box<dyn Table + 'a>> {
    let starts_object = text.peek(1 << 12)?.trim_ascii_start().starts_with(b"{");
    Ok(match is_json.unwrap_or(starts_object) {
        true => Box::new(JsonLines::open(text, wanted)?),
        false => Box::new(Delimited::open(text, dialect, wanted)?),
    })
}

/// Calls `visit` with the file at `path` as a table.
pub fn read_table<T>(
    path: &Path,
    dialect: &Dialect,
    wanted: &Wanted,
    visit: impl FnOnce(&mut dyn Table) -> Result<T>,
) -> Result<T> {
    if let Some(mut table) = parquet::open(path)? {
        return visit(&mut *table);
    }
    bytes::read(path, None, |input| {
        visit(&mut *open_table(text::decode(input, dialect)?, dialect, wanted, None)?)
    })
}
