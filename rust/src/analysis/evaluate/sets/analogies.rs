//! Analogy questions, in sections.

use super::{SetFile, find_words, whole_rows, words_of};
use crate::base::error::Result;
use crate::input::header::{Sample, is_numbering};
use crate::input::{rows::Row, table::Column};

const WORDS: [&[&str]; 4] =
    [&["a", "word1"], &["b", "word2"], &["c", "word3"], &["d", "word4", "target"]];
const SECTION: &[&str] = &["section", "category"];

pub struct Section {
    pub name: String,
    pub questions: Vec<[String; 4]>,
}

/// Each row is `a b c d`. A line `: name` opens a section, or a column names each row's.
pub fn read_analogies(file: &SetFile) -> Result<Vec<Section>> {
    let words = file.words(WORDS)?;
    let is_question = |row: &Row, _: &Sample| row.width() == 4 && !is_numbering(row.cells());
    let questions = file.read((&words, b"#:", &is_question), |table| {
        let section = table.find(Column::new("", &None).or_usual(SECTION))?;
        let columns = find_words(table, words, &table.others(section.as_slice()))?;
        whole_rows(table, |row| {
            let opening = || row.skipped().iter().rev().find_map(section_opened_by);
            let name =
                section.and_then(|at| words_of(row, [at])).map(|[name]| name).or_else(opening);
            Ok(words_of(row, columns).map(|words| (name.unwrap_or("unnamed".into()), words)))
        })
    })?;
    let mut sections: Vec<Section> = Vec::new();
    for (name, question) in questions {
        match sections.iter_mut().rfind(|section| section.name == name) {
            Some(section) => section.questions.push(question),
            None => sections.push(Section { name, questions: vec![question] }),
        }
    }
    Ok(sections)
}

/// A spreadsheet may put the line in quotes, and pad it with separators.
fn section_opened_by(line: &Row) -> Option<String> {
    let line = String::from_utf8_lossy(line.raw());
    let name = line.trim_start_matches([' ', '"']).strip_prefix(':')?;
    Some(name.trim_matches(['\t', ';', '|', ',', '"', ' ', '\r', '\n']).into())
}
