//! The labels of a table's rows.

use crate::base::error::{Error, Result};
use crate::base::key::{Key, quote};
use crate::corpus::CorpusOptions;
use crate::input::cell::Cell;
use crate::input::table::{Column, Table};
use crate::text::keys::Keys;

const USUAL: &[&str] = &["label", "labels"];

pub struct LabelColumns<'a> {
    pub columns: Vec<usize>,
    separator: Option<&'a str>,
}

impl<'a> LabelColumns<'a> {
    pub fn find(options: &'a CorpusOptions, table: &dyn Table) -> Result<Self> {
        let column = |given| Column { argument: "label", given, usual: USUAL };
        let given = options.label.iter().map(|name| table.require(column(Some(name))));
        let mut columns = given.collect::<Result<Vec<_>>>()?;
        if options.label.is_empty() && options.column.is_none() {
            columns.extend(table.find(column(None))?);
        }
        Ok(Self { columns, separator: options.label_separator.as_deref() })
    }

    /// Those of the current row.
    pub fn of(&self, row: &dyn Table) -> Result<Vec<Key>> {
        let [only] = self.columns[..] else {
            let flagged = self.columns.iter().map(|&column| flag(row, column).transpose());
            return flagged.flatten().collect();
        };
        match row.cell(only).with_list() {
            Cell::List(labels) => {
                labels.iter().flat_map(|one| one.key("a label").transpose()).collect()
            }
            Cell::Text(text) => self.split(&String::from_utf8_lossy(&text)),
            one => Ok(Vec::from_iter(one.key("a label")?)),
        }
    }

    fn split(&self, text: &str) -> Result<Vec<Key>> {
        let labels = match self.separator {
            None if text.contains('|') => return Err(ask_for_separator(text.as_bytes(), '|')),
            None | Some("") => vec![text],
            Some(separator) => text.split(separator).collect(),
        };
        Ok(labels
            .into_iter()
            .map(str::trim)
            .filter(|label| !label.is_empty())
            .map(Key::from)
            .collect())
    }
}

/// The label that a column of zeros and ones stands for, if the row has it.
fn flag(row: &dyn Table, column: usize) -> Result<Option<Key>> {
    let name = row.names()[column].trim();
    match &row.cell(column).text().unwrap_or_default().to_ascii_lowercase()[..] {
        b"1" | b"1.0" | b"true" => Ok(Some(name.parse().map_or(name.into(), Key::Integer))),
        b"0" | b"0.0" | b"false" | b"" => Ok(None),
        other => Err(Error::Data(format!(
            "each of several label columns must hold 0 or 1, but {name:?} has {}",
            quote(other)
        ))),
    }
}

fn ask_for_separator(label: &[u8], separator: char) -> Error {
    let fix = format!("set label_separator to \"{separator}\" if it is, or to \"\" if it is one");
    Error::ambiguous("label_separator", format!("{} may be several labels: {fix}", quote(label)))
}

/// Refuses labels of which many are others joined together, as in `a, b` beside `a` and `b`.
pub fn refuse_joined(labels: &Keys) -> Result<()> {
    for separator in [',', ';', ' '] {
        let is_joined = |label: &&[u8]| {
            let mut parts = label.split(|&byte| byte == separator as u8).map(<[u8]>::trim_ascii);
            parts.clone().count() > 1 && parts.any(|part| labels.find_bytes(part).is_some())
        };
        let joined = Vec::from_iter(labels.iter().filter(is_joined));
        if 3 * joined.len() >= labels.len() {
            return Err(ask_for_separator(joined[0], separator));
        }
    }
    Ok(())
}
