//! One key of a file with a JSON object on each line.

use super::delimited::needs_column;
use super::sink::{Sink, check_token_lengths};
use crate::Key;
use crate::error::{Error, Result, quote};
use crate::io::input::Stream;
use crate::io::table::{LISTED_COLUMNS, MAX_ROW_BYTES, is_named, list_names, row_too_long};
use serde_json::{Map, Value};
use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

const EXPECTED: &str = "JSON Lines has one object on each line, and lines end in LF or CRLF";

pub fn read(sink: &mut Sink, stream: Stream, path: &Path, column: Option<&str>) -> Result<()> {
    let mut reader = BufReader::new(stream);
    let mut bytes = Vec::new();
    let mut rows = 0u64;
    let mut lacking = 0;
    let mut first_lacking = None;
    let mut keys = BTreeSet::new();
    let mut has_labels = false;
    for line in 1.. {
        bytes.clear();
        let read = reader.by_ref().take(MAX_ROW_BYTES as u64 + 1).read_until(b'\n', &mut bytes);
        match read.map_err(Error::file("read", path))? {
            0 => break,
            len if len > MAX_ROW_BYTES => return Err(row_too_long(path, line, EXPECTED)),
            _ => {}
        }
        let Some(row) = parse(&bytes).map_err(|fault| Error::at_line(path, line, fault))? else {
            continue;
        };
        rows += 1;
        let Some(cell) = column.and_then(|column| find(&row, column)) else {
            lacking += 1;
            first_lacking.get_or_insert(line);
            if keys.len() <= LISTED_COLUMNS {
                keys.extend(row.keys().cloned());
            }
            if column.is_none() {
                break;
            }
            tag(sink, &row).map_err(|error| error.on_line(path, line))?;
            sink.end_document()?;
            continue;
        };
        if sink.options.group.is_some() {
            event(sink, &row, cell).map_err(|error| error.on_line(path, line))?;
            continue;
        }
        if let Value::String(text) = cell {
            check_token_lengths(text.as_bytes(), path, |_| line)?;
        }
        let added = tag(sink, &row).and_then(|()| add(sink, cell));
        added.map_err(|error| error.on_line(path, line))?;
        has_labels |= sink.options.label.as_ref().is_none_or(|name| find(&row, name).is_some());
    }
    if let Some(name) = sink.options.label.as_ref().filter(|_| !has_labels && lacking < rows) {
        return Err(Error::in_file(path, format!("no row has the key {name:?}: check label")));
    }
    match (first_lacking, column) {
        (None, _) => Ok(()),
        (Some(line), Some(column)) if lacking < rows => sink.control.warn(format!(
            "{}: skipped {lacking} of {rows} rows, which have no key {column:?}; \
             the first is line {line}",
            path.display()
        )),
        (_, Some(column)) => {
            let names = list_names(keys.iter().map(String::as_bytes));
            let fault = format!("there is no column {column:?}: the columns are {names}");
            Err(Error::in_file(path, fault))
        }
        (_, None) => Err(needs_column(path, keys.iter().map(String::as_bytes))),
    }
}

/// The object on a line, or none if the line holds nothing.
fn parse(line: &[u8]) -> Result<Option<Map<String, Value>>, String> {
    // Files that were joined keep their byte order marks.
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii_end();
    if line.is_empty() {
        return Ok(None);
    }
    if line.starts_with(b"[") {
        return Err(format!("this is an array, but {EXPECTED}: convert it, as `jq -c '.[]'` does"));
    }
    match serde_json::from_slice(line) {
        Ok(Value::Object(row)) => Ok(Some(row).filter(|row| !row.is_empty())),
        Ok(Value::Null) => Ok(None),
        Ok(_) => Err(format!("{} is not an object: {EXPECTED}", quote(line))),
        Err(error) => {
            let cause = error.to_string().replace(" at line 1 column ", " at byte ");
            Err(format!("bad JSON ({cause}): {EXPECTED}"))
        }
    }
}

fn find<'a>(row: &'a Map<String, Value>, column: &str) -> Option<&'a Value> {
    let alike = || row.iter().find(|(key, _)| is_named(key.as_bytes(), column));
    row.get(column).or_else(|| Some(alike()?.1))
}

fn tag(sink: &mut Sink, row: &Map<String, Value>) -> Result<()> {
    let options = sink.options;
    let labels = match options.label.as_ref().and_then(|name| find(row, name)) {
        Some(Value::Array(labels)) => &labels[..],
        Some(label) => std::slice::from_ref(label),
        None => &[],
    };
    for label in labels.iter().filter(|label| !label.is_null() && *label != "") {
        sink.label(&key(label, "a label")?)?;
    }
    let Some(name) = &options.id else { return Ok(()) };
    sink.document_id(&key(find(row, name).unwrap_or(&Value::Null), &format!("the id in {name:?}"))?)
}

fn event(sink: &mut Sink, row: &Map<String, Value>, item: &Value) -> Result<()> {
    let written = |name: &String| match find(row, name) {
        None | Some(Value::Null) => String::new(),
        Some(Value::String(text)) => text.trim().into(),
        Some(other) => other.to_string(),
    };
    let group = sink.options.group.as_ref().map(written).unwrap_or_default();
    let order = sink.options.order.as_ref().map(written);
    let item = if item.is_null() { "".into() } else { key(item, "an item")? };
    sink.event(&item, group.as_bytes(), order.as_ref().map(String::as_bytes))
}

fn key(value: &Value, what: &str) -> Result<Key> {
    let whole = value.as_f64().filter(|number| number.fract() == 0.0 && number.abs() < 9e15);
    let integer = value.as_number().and_then(|number| number.as_i128());
    match (value, integer.or(whole.map(|number| number as i128))) {
        (Value::String(text), _) => Ok(text.into()),
        (Value::Bool(truth), _) => Ok(truth.to_string().into()),
        (_, Some(integer)) => Ok(Key::Integer(integer)),
        _ => Err(Error::Data(format!(
            "{what} must be text or an integer, not {:.60}",
            value.to_string()
        ))),
    }
}

/// Adds a cell as one document.
fn add(sink: &mut Sink, cell: &Value) -> Result<()> {
    let unusable = |value: &Value| {
        let expected = "a cell must be text, a list of strings or a list of 64-bit integers";
        Error::Data(format!("{expected}, but this one holds {:.60}", value.to_string()))
    };
    match cell {
        Value::Null => sink.end_document(),
        Value::String(text) => sink.text(text.as_bytes()),
        Value::Array(items) => {
            for item in items {
                match item {
                    Value::Null => {}
                    Value::String(token) => sink.token(token.as_bytes())?,
                    Value::Number(id) => sink.id(id.as_i128().ok_or_else(|| unusable(item))?)?,
                    _ => return Err(unusable(item)),
                }
            }
            sink.end_document()
        }
        _ => Err(unusable(cell)),
    }
}
