//! Analogy questions, in sections.

use super::SetFile;
use super::sheet::{self, Sheet, cell};
use crate::Control;
use crate::error::{Error, Result, ensure};
use crate::io::table::Row;

/// What starts the line of a section's name. A spreadsheet may put that line in quotes.
const SECTION_MARKS: [&str; 2] = [":", "\":"];
const SECTION_HEADINGS: [&str; 2] = ["section", "category"];

pub struct Section {
    pub name: String,
    pub questions: Vec<[String; 4]>,
}

/// Each row is `a b c d`. A line `: name` opens a section, or a column names each row's.
pub fn read_analogies(file: &SetFile, control: &Control) -> Result<Vec<Section>> {
    let whole = sheet::read_text(&file.path, control)?;
    let text = sheet::without_remarks(&whole, &SECTION_MARKS);
    let sheet = read_sheet(file, &text)?;
    let mut columns = sheet.columns.clone();
    let section_column = columns
        .iter()
        .position(|&column| columns.len() > 4 && is_section_heading(sheet.name(column)))
        .map(|place| columns.remove(place));
    let words: [usize; 4] = sheet.word_columns(&columns)?;

    let mut openings = openings(&whole).peekable();
    let mut sections = vec![Section { name: "unnamed".into(), questions: Vec::new() }];
    let mut incomplete = Vec::new();
    for row in &sheet.rows {
        while let Some((_, name)) = openings.next_if(|&(line, _)| line < row.line()) {
            sections.push(Section { name: name.into(), questions: Vec::new() });
        }
        if words.iter().any(|&column| row.is_blank(column)) {
            incomplete.push(row.line());
            continue;
        }
        let mut place = sections.len() - 1;
        if let Some(name) = section_column.map(|at| cell(row, at)).filter(|name| !name.is_empty()) {
            place = sections.iter().rposition(|section| section.name == name).unwrap_or(place + 1);
            if place == sections.len() {
                sections.push(Section { name: name.into(), questions: Vec::new() });
            }
        }
        sections[place].questions.push(words.map(|column| cell(row, column).into()));
    }
    sheet.table.warn_of_skipped_rows(control)?;
    sheet.warn_of_missing_values(&incomplete, control)?;
    sections.retain(|section| !section.questions.is_empty());
    ensure!(!sections.is_empty(), Data, "{}: the file has no questions", file.path.display());
    Ok(sections)
}

/// The table, once each of its rows is known to have the cells of a question.
fn read_sheet<'a>(file: &'a SetFile, text: &'a str) -> Result<Sheet<'a>> {
    let mut sheet = Sheet::with_columns(4, file, text, &is_header)?;
    let is_plain = sheet.table.separator() == b' ' && sheet.table.names().len() == 4;
    if is_plain && sheet.table.has_header() {
        // The usual format has no header, so there even `a b c d` is a question.
        sheet = Sheet::with_columns(4, file, text, &|_| false)?;
    }
    sheet.require_sure_header()?;
    if sheet.rows.is_empty() {
        return Err(Error::in_file(&file.path, "the file has no questions"));
    }
    // With no header between them, a line of three or more words is no title but a bad question.
    let is_question = |title: &&Row| !sheet.table.has_header() && title.width() >= 3;
    let is_bad = |row: &&Row| sheet.columns.len() < 4 || !sheet.fits(row);
    let Some(row) =
        sheet.table.titles().iter().find(is_question).or(sheet.rows.iter().find(is_bad))
    else {
        return Ok(sheet);
    };
    let fault = match sheet.table.names().len() {
        ..=4 => format!("a question has 4 words, not {}:", row.width()),
        cells => format!("the table's rows have {cells} cells, not {}:", row.width()),
    };
    Err(sheet.bad_row(row, &fault))
}

/// Whether `row` is like `a, b, c, d` or `word1, word2, word3, word4`, or names a fifth column.
fn is_header(row: &Row) -> bool {
    let names: Vec<_> = (0..row.width()).map(|column| cell(row, column).to_lowercase()).collect();
    let is_series = |names: &[String]| {
        let stem = names[0].strip_suffix('1');
        let is_numbered = stem.is_some_and(|stem| {
            !stem.is_empty() && names[1..] == [2, 3].map(|number| format!("{stem}{number}"))
        });
        is_numbered || names == ["a", "b", "c"]
    };
    let has_section = names.len() > 4 && names.iter().any(|name| is_section_heading(name));
    names.len() >= 4 && (has_section || names.windows(3).any(is_series) || sheet::is_positions(row))
}

fn is_section_heading(name: &str) -> bool {
    SECTION_HEADINGS.iter().any(|heading| name.eq_ignore_ascii_case(heading))
}

/// The number of each line that opens a section, and that section's name.
fn openings(text: &str) -> impl Iterator<Item = (u64, &str)> {
    (1..).zip(text.lines()).filter_map(|(number, line)| {
        let line = line.trim_ascii_start();
        let name = SECTION_MARKS.iter().find_map(|mark| line.strip_prefix(mark))?;
        Some((number, name.trim_matches(['\t', ';', '|', ',', '"', ' '])))
    })
}
