//! The texts of a table's rows or of a file's lines: for a corpus, or one by one for a model.

use super::files::{self, Opened};
use super::labels::LabelColumns;
use crate::base::error::{Error, Result};
use crate::base::{control, key::Key};
use crate::corpus::{CorpusOptions, Origin, Sink};
use crate::input::{cell::Cell, table::Table, text::Lines};
use crate::text::Text;
use std::path::Path;

/// A line of a file or a row of a table.
#[derive(Debug)]
#[non_exhaustive]
pub struct Record<'a> {
    /// `None` for a table's header.
    pub text: Option<Text>,
    /// What the column `id` holds, if that was named.
    pub id: Option<Key>,
    /// As its file has it, in UTF-8 and with its line end.
    pub written: &'a [u8],
}

type Visit<'v> = &'v mut dyn FnMut(Record) -> Result<()>;

impl CorpusOptions {
    /// Calls `visit` with each record of what [`open`](Self::open) would read, as it is read.
    ///
    /// # Errors
    /// As for `open`, and those of `visit`.
    pub fn each_record(&self, path: impl AsRef<Path>, visit: Visit) -> Result<()> {
        self.check()?;
        files::each(self, path.as_ref(), &mut |opened| match opened {
            Opened::Table(table) => self.each_row(table, visit),
            Opened::Text(text) => {
                let (mut lines, mut line) = (Lines::new(text), Vec::new());
                while lines.next(&mut line)? {
                    let text = Some(Text::Raw(line.trim_ascii_end().into()));
                    visit(Record { text, id: None, written: &line })?;
                }
                Ok(())
            }
        })
    }

    /// The same for a table.
    ///
    /// # Errors
    /// If a column is not there, or holds no text; and those of `visit`.
    pub fn each_row(&self, table: &mut dyn Table, visit: Visit) -> Result<()> {
        let (column, id) = self.text_and_id(table)?;
        visit(Record { text: None, id: None, written: table.written() })?;
        table.each([Some(column), id], |row| {
            let text = Some(self.text_of(row.cell(column))?);
            visit(Record { text, id: id_of(row, id)?, written: row.written() })
        })
    }

    fn text_and_id(&self, table: &dyn Table) -> Result<(usize, Option<usize>)> {
        let [text, id, ..] = self.columns();
        let is_in_memory = table.place().path.is_none();
        let column = match table.names() {
            [_] if text.given.is_none() && is_in_memory => 0,
            _ => table.require(text)?,
        };
        Ok((column, table.find(id)?))
    }

    fn text_of(&self, cell: Cell) -> Result<Text> {
        let has_own_reader = self.tokenizer.as_ref().is_some_and(|own| own.function().is_some());
        let token = |token: &Cell| match token {
            Cell::Text(token) => Some(Ok(Key::from(&token[..]))),
            other => other.key("a token").transpose(),
        };
        match if has_own_reader { cell } else { cell.with_list() } {
            Cell::Missing | Cell::Mark(_) => Ok(Text::Raw(Vec::new())),
            Cell::Text(text) => Ok(Text::Raw(text.into())),
            Cell::List(tokens) => {
                tokens.iter().flat_map(token).collect::<Result<_>>().map(Text::Sentence)
            }
            Cell::Integer(_) | Cell::Number(_) => Err(Error::InputType(
                "the column holds a number, not text or a list of tokens: choose another, or set \
                 group to the column that joins these rows"
                    .into(),
            )),
        }
    }
}

fn id_of(row: &dyn Table, column: Option<usize>) -> Result<Option<Key>> {
    let no_id = || Error::Data("the row has no id: give it one, or remove it".into());
    column.map(|column| row.cell(column).key("an id")?.ok_or_else(no_id)).transpose()
}

/// Adds each row as a document.
pub fn read(sink: &mut Sink, table: &mut dyn Table) -> Result<()> {
    let options = sink.options;
    let (column, id) = options.text_and_id(table)?;
    let named = |name: &str| {
        let is_it = |own: &String| options.are_documents && own.trim().eq_ignore_ascii_case(name);
        table.names().iter().position(is_it).filter(|&at| at != column)
    };
    let (id, title) = (id.or(named("_id")), named("title").filter(|_| options.column.is_none()));
    let labels = LabelColumns::find(options, table)?;
    let (mut is_empty, start) = (true, table.place());
    sink.content.origin = Origin::Records;
    table.each(
        [column].iter().chain(&id).chain(&title).chain(&labels.columns).copied(),
        |row| {
            labels.of(row)?.iter().try_for_each(|label| sink.label(label))?;
            id_of(row, id)?.map_or(Ok(()), |id| sink.document_id(&id))?;
            let mut text = options.text_of(row.cell(column))?;
            if let (Some(title), Text::Raw(text)) = (title.map(|at| row.cell(at)), &mut text) {
                text.splice(
                    ..0,
                    title.text().iter().flat_map(|own| own.iter().chain(b"\n")).copied(),
                );
            }
            is_empty &= text.size() == 0;
            match text {
                Text::Raw(text) => sink.text(&text),
                Text::Sentence(tokens) | Text::Tokens(tokens) => {
                    tokens.iter().try_for_each(|token| sink.key(token))?;
                    sink.end_document()
                }
            }
        },
    )?;
    if is_empty && start.path.is_some() {
        control::warn(format!(
            "{start}the column {:?} is empty in every row",
            table.names()[column]
        ))?;
    }
    Ok(())
}
