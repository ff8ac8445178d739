//! One column of CSV or TSV.

use super::sink::{Sink, check_token_lengths};
use crate::error::{Error, Result, ensure, quote};
use crate::io::input::Stream;
use crate::io::table::{Header, Row, Table, list_names};
use crate::text::split::line_ends;
use std::path::Path;

pub fn read(sink: &mut Sink, stream: Stream, path: &Path, column: Option<&str>) -> Result<()> {
    let options = sink.options.table();
    let mut table = Table::open(stream, path, &options, Header::Naming(column))?;
    let mut row = Row::default();
    if table.names().len() == 0 {
        return table.next(&mut row).map(drop);
    }
    let index = table.column(column.ok_or_else(|| needs_column(path, table.names().cells()))?)?;
    let place = |name: &Option<String>| name.as_deref().map(|name| table.column(name)).transpose();
    let label = place(&sink.options.label)?;
    let id = place(&sink.options.id)?;
    if let Some(group) = place(&sink.options.group)? {
        let order = place(&sink.options.order)?;
        // Codes keep their spaces, but for those that the header shows to follow each separator.
        let name = table.names().cell(index);
        let padding = name[..name.len() - name.trim_ascii_start().len()].to_vec();
        while table.next(&mut row)? {
            let present = |at: usize| if row.is_missing(at) { &[] } else { row.trimmed(at) };
            let item = if row.is_missing(index) { &[] } else { row.cell(index) };
            let item = item.strip_prefix(&padding[..]).unwrap_or(item);
            let added = sink.event(&item.into(), present(group), order.map(present));
            added.map_err(|error| error.on_line(path, row.line()))?;
            sink.control.poll()?;
        }
        return table.warn_of_skipped_rows(sink.control);
    }
    let mut has_text = false;
    while table.next(&mut row)? {
        tag(sink, &row, label, id).map_err(|error| error.on_line(path, row.line()))?;
        if row.is_missing(index) {
            sink.end_document()?;
            continue;
        }
        let cell = row.cell(index);
        check_token_lengths(cell, path, |at| row.line() + line_ends(&cell[..at]).count() as u64)?;
        has_text = true;
        sink.text(cell)?;
    }
    if !has_text {
        let name = quote(table.names().cell(index));
        sink.control
            .warn(format!("{}: the column {name} is empty in every row", path.display()))?;
    }
    table.warn_of_skipped_rows(sink.control)
}

/// A label such as `NA` may be a real one, so only a blank cell is none.
fn tag(sink: &mut Sink, row: &Row, label: Option<usize>, id: Option<usize>) -> Result<()> {
    if let Some(label) = label.filter(|&at| !row.is_blank(at)) {
        sink.label(&row.trimmed(label).into())?;
    }
    let Some(id) = id else { return Ok(()) };
    ensure!(!row.is_blank(id), Data, "the row has no id: give it one, or remove it");
    sink.document_id(&row.trimmed(id).into())
}

/// The error for a table for which no column was given.
pub fn needs_column<'a>(path: &Path, names: impl IntoIterator<Item = &'a [u8]>) -> Error {
    let fault = format!(
        "this is a table: set column to one of {}, \
         or set format to \"text\" to read it as plain text",
        list_names(names)
    );
    Error::in_file(path, fault)
}
