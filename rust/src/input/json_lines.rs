//! A file with a JSON object on each line. Its columns are the keys of its first rows.

use super::bytes::Input;
use super::cell::Cell;
use super::header::{HEAD_BYTES, Wanted};
use super::table::{Column, Table};
use super::text::{Lines, MAX_ROW_BYTES};
use crate::base::error::{Error, Place, Result};
use crate::base::{control, key::quote};
use serde_json::{Map, Value};
use std::collections::{BTreeSet, VecDeque};

const EXPECTED: &str = "JSON Lines has one object on each line";

#[derive(Default)]
struct Record {
    values: Map<String, Value>,
    written: Vec<u8>,
    line: u64,
}

pub struct JsonLines<'a> {
    lines: Lines<'a>,
    names: Vec<String>,
    /// Those that were read to find the names.
    waiting: VecDeque<Record>,
    record: Record,
    rows: u64,
    /// The number of rows that lack the first column that is read, and the line of the first.
    lacking: (u64, Option<u64>),
}

impl<'a> JsonLines<'a> {
    pub fn open(text: Input<'a>, wanted: &Wanted) -> Result<Self> {
        let mut lines = Lines::new(text);
        let mut names = BTreeSet::new();
        let mut waiting = VecDeque::new();
        let mut bytes = 0;
        let mut sought =
            Vec::from_iter(wanted.columns.iter().filter(|column| column.given.is_some()));
        while bytes < if sought.is_empty() { HEAD_BYTES } else { MAX_ROW_BYTES }
            && let Some(record) = next(&mut lines)?
        {
            sought.retain(|column| !record.values.keys().any(|key| column.is_named(key)));
            names.extend(record.values.keys().cloned());
            bytes += record.written.len();
            waiting.push_back(record);
        }
        let names = Vec::from_iter(names);
        Ok(Self { lines, names, waiting, record: Record::default(), rows: 0, lacking: (0, None) })
    }

    fn value(&self, column: usize) -> Option<&Value> {
        let name = Column::given("", &self.names[column]);
        let values = &self.record.values;
        let alike = || Some(values.iter().find(|(key, _)| name.is_named(key))?.1);
        values.get(&self.names[column]).or_else(alike)
    }
}

/// The next line that holds anything.
fn next(lines: &mut Lines) -> Result<Option<Record>> {
    let mut written = Vec::new();
    while lines.next(&mut written)? {
        // Files that were joined keep their byte order marks.
        let text = written.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&written).trim_ascii();
        let fault = match serde_json::from_slice(text) {
            Ok(Value::Object(values)) if !values.is_empty() => {
                return Ok(Some(Record { values, written, line: lines.number }));
            }
            _ if [&b""[..], b"null", b"{}"].contains(&text) => continue,
            _ if text.starts_with(b"[") => {
                format!("this is an array, but {EXPECTED}: convert it, as `jq -c '.[]'` does")
            }
            Ok(_) => format!("{} is not an object: {EXPECTED}", quote(text)),
            Err(error) => {
                format!("bad JSON at byte {} of {}: {EXPECTED}", error.column(), quote(text))
            }
        };
        return Err(Error::at_line(lines.path, lines.number, fault));
    }
    Ok(None)
}

fn cell(value: &Value) -> Cell<'_> {
    match value {
        Value::Null => Cell::Missing,
        Value::String(text) => Cell::Text(text.as_bytes().into()),
        Value::Bool(truth) => Cell::Text(truth.to_string().into_bytes().into()),
        Value::Array(items) => Cell::List(items.iter().map(cell).collect()),
        Value::Number(number) => match number.as_i128() {
            Some(integer) => Cell::Integer(integer),
            None => number.as_f64().map_or(Cell::Missing, Cell::Number),
        },
        // No reader takes a list within a list.
        Value::Object(_) => Cell::List(vec![Cell::List(Vec::new())]),
    }
}

impl Table for JsonLines<'_> {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn advance(&mut self, columns: &[usize]) -> Result<bool> {
        let waiting = self.waiting.pop_front();
        let Some(record) =
            waiting.map_or_else(|| next(&mut self.lines), |record| Ok(Some(record)))?
        else {
            if let (count, Some(line)) = self.lacking {
                control::warn(format!(
                    "{}: skipped {count} of {} rows, which have no key {:?}; the first is line {line}",
                    self.lines.path.display(),
                    self.rows,
                    self.names[columns[0]]
                ))?;
            }
            return Ok(false);
        };
        self.record = record;
        self.rows += 1;
        if columns.first().is_some_and(|&column| self.value(column).is_none()) {
            self.lacking = (self.lacking.0 + 1, self.lacking.1.or(Some(self.record.line)));
        }
        Ok(true)
    }

    fn cell(&self, column: usize) -> Cell<'_> {
        self.value(column).map_or(Cell::Missing, cell)
    }

    fn place(&self) -> Place {
        Place {
            path: Some(self.lines.path.into()),
            line: (self.rows > 0).then_some(self.record.line),
        }
    }

    fn written(&self) -> &[u8] {
        &self.record.written
    }
}
