//! Lists of words, such as stop words.

use super::SetFile;
use super::sheet::{self, Sheet, cell};
use crate::Control;
use crate::error::Result;
use crate::io::table::{Row, TableOptions};

/// Without their spaces, underscores and plural.
const HEADINGS: [&str; 4] = ["word", "stopword", "token", "term"];

/// The words of a table's column, or of a file in which white space sets them off.
///
/// # Errors
/// If the file cannot be read, is not UTF-8, or has several columns that could be meant.
pub fn read_words(file: &SetFile, control: &Control) -> Result<Vec<String>> {
    let text = sheet::read_text(&file.path, control)?;
    let is_header = |row: &Row| (0..row.width()).any(|column| is_heading(cell(row, column)));
    let sheet = Sheet::read(file, &text, &file.table, &is_header);
    if file.table.separator.is_some() || !file.word_columns.is_empty() {
        return table_words(&sheet?, file, control);
    }
    // A plain list may hold commas and quotes as words, and so fail as a table.
    match sheet.ok().filter(is_table) {
        Some(sheet) => table_words(&sheet, file, control),
        None => plain_words(file, &text, control),
    }
}

fn is_heading(name: &str) -> bool {
    let name = name.to_lowercase().replace([' ', '_', '-'], "");
    HEADINGS.contains(&name.trim_end_matches('s'))
}

fn words_of(row: &Row) -> impl Iterator<Item = &str> {
    (0..row.width()).map(|column| cell(row, column)).filter(|word| !word.is_empty())
}

fn is_table(sheet: &Sheet) -> bool {
    let is_delimited = sheet.table.separator() != b' ' && sheet.table.names().len() > 1;
    let is_whole = sheet.table.has_header() || sheet.table.titles().is_empty();
    let has_rows = !sheet.rows.is_empty() && sheet.rows.iter().all(|row| sheet.fits(row));
    (is_delimited || sheet.table.has_index()) && is_whole && has_rows
}

fn table_words(sheet: &Sheet, file: &SetFile, control: &Control) -> Result<Vec<String>> {
    let is_ragged =
        !sheet.table.titles().is_empty() || sheet.rows.iter().any(|row| !sheet.fits(row));
    if is_ragged && !sheet.table.has_header() && file.word_columns.is_empty() {
        // Lines of any length, such as `a, an, the`.
        let rows = sheet.table.titles().iter().chain(&sheet.rows);
        return Ok(rows.flat_map(words_of).map(String::from).collect());
    }
    let mut columns = sheet.columns.clone();
    if let Some(name) = file.word_columns.first() {
        columns = vec![sheet.table.column(name)?];
    } else if columns.iter().any(|&column| !sheet.is_numeric(column)) {
        columns.retain(|&column| !sheet.is_numeric(column)); // Counts and row numbers.
    }
    if sheet.table.has_header() && columns.len() > 1 {
        let mut named = columns.clone();
        named.retain(|&column| is_heading(sheet.name(column)));
        if named.len() != 1 {
            return Err(sheet.ambiguous("the words", &columns, "--stop-words-column"));
        }
        columns = named;
    }
    if let Some(row) = sheet.rows.iter().find(|row| !sheet.fits(row)) {
        return Err(sheet.bad_row(row, "this row has more or fewer cells than the first:"));
    }
    sheet.table.warn_of_skipped_rows(control)?;
    let cells = sheet.rows.iter().flat_map(|row| columns.iter().map(move |&at| cell(row, at)));
    Ok(cells.filter(|word| !word.is_empty()).map(String::from).collect())
}

fn plain_words(file: &SetFile, text: &str, control: &Control) -> Result<Vec<String>> {
    let options = TableOptions { separator: Some(" ".into()), header: Some(false) };
    let sheet = Sheet::read(file, text, &options, &|_| false)?;
    let Some(first) = sheet.rows.first() else { return Ok(Vec::new()) };
    let seems_header = first.width() == 1 && is_heading(cell(first, 0));
    if seems_header && file.table.header.is_none() {
        let path = file.path.display();
        let word = cell(first, 0);
        control.warn(format!("{path}: {word:?} is read as a word: see --stop-words-header"))?;
    }
    let rows = &sheet.rows[usize::from(file.table.header == Some(true))..];
    let cells = rows.iter().flat_map(words_of);
    let words: Vec<_> = cells.flat_map(str::split_whitespace).map(String::from).collect();
    let is_joined =
        |word: &&String| word.contains([',', ';', '|']) && word.contains(char::is_alphabetic);
    if 2 * words.iter().filter(is_joined).count() > words.len() {
        return Err(sheet.bad_row(first, "set --stop-words-separator, which is not white space in"));
    }
    Ok(words)
}
