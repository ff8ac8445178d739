//! Pairs of words, each with a rating.

use super::SetFile;
use super::sheet::{self, Sheet, cell, number};
use crate::Control;
use crate::error::{Error, Result};
use crate::io::table::Row;

/// Titles and a header may take this many lines before the first pair.
const MAX_PREAMBLE: usize = 5;
const HEADINGS: [&str; 6] = ["word", "score", "rating", "sim", "mean", "human"];
const EXPECTED: &str = "expected two words and a rating, not";

pub struct RatedPairs {
    pub pairs: Vec<([String; 2], f64)>,
    /// The titles and header that stood before the first pair.
    pub preamble: Vec<String>,
}

pub fn read_pairs(file: &SetFile, control: &Control) -> Result<RatedPairs> {
    parse(file, &sheet::without_remarks(&sheet::read_text(&file.path, control)?, &[]), control)
}

/// A sentence may start with `#`, so this file has no comments.
pub fn read_sentence_pairs(file: &SetFile, control: &Control) -> Result<RatedPairs> {
    parse(file, &sheet::read_text(&file.path, control)?, control)
}

fn parse(file: &SetFile, text: &str, control: &Control) -> Result<RatedPairs> {
    let mut sheet = Sheet::with_columns(3, file, text, &is_header)?;
    sheet.require_sure_header()?;
    let preamble = take_preamble(&mut sheet, file)?;
    let first =
        sheet.rows.first().ok_or_else(|| Error::in_file(&file.path, "the file has no pairs"))?;
    if sheet.columns.len() < 3 {
        return Err(sheet.bad_row(first, EXPECTED));
    }
    if let Some(row) = sheet.rows.iter().find(|row| !sheet.fits(row)) {
        return Err(sheet.bad_row(row, EXPECTED));
    }
    let rating = rating_column(&sheet, file)?;
    let words = word_columns(&sheet, rating)?;

    let mut pairs = Vec::new();
    let mut incomplete = Vec::new();
    for row in &sheet.rows {
        if row.is_missing(rating) || words.iter().any(|&column| row.is_blank(column)) {
            incomplete.push(row.line());
            continue;
        }
        let value = number(cell(row, rating)).ok_or_else(|| sheet.bad_row(row, EXPECTED))?;
        pairs.push((words.map(|column| cell(row, column).into()), value));
    }
    sheet.warn_of_missing_values(&incomplete, control)?;
    Ok(RatedPairs { pairs, preamble })
}

/// Whether `row` holds names, and no rating: not even a damaged or missing one.
fn is_header(row: &Row) -> bool {
    let cells = || (0..row.width()).map(|column| cell(row, column));
    let is_name = |cell: &str| {
        let is_missing = ["na", "n/a", "#n/a", "<na>", "null"].contains(&&*cell.to_lowercase());
        cell.contains(char::is_alphabetic) && cell.parse::<f64>().is_err() && !is_missing
    };
    let has_no_rating =
        cells().all(|cell| number(cell).is_none()) && cells().next_back().is_some_and(is_name);
    // Columns of single raters may be named by numbers.
    let names_words = row.width() > 3 && cells().any(sheet::is_word_heading);
    row.width() >= 3 && (has_no_rating || names_words || sheet::is_positions(row))
}

/// Whether a row below the header is the real one, and not a pair whose rating is a word.
fn is_surely_header(row: &Row) -> bool {
    let names = [0, 1, 2].map(|column| cell(row, column).to_lowercase());
    let is_heading = |name: &String| HEADINGS.iter().any(|heading| name.contains(heading));
    is_header(row) && names.iter().any(is_heading)
}

/// The lines above the first pair.
fn take_preamble(sheet: &mut Sheet, file: &SetFile) -> Result<Vec<String>> {
    let mut above = sheet.table.titles().to_vec();
    if sheet.table.has_header() {
        above.push(sheet.table.names().clone());
    }
    // A title of three cells passes for the header, which then stands among the rows.
    if file.table.header.is_none() && sheet.columns.len() == 3 {
        let headers = sheet.rows.iter().take_while(|row| is_surely_header(row)).count();
        above.extend(sheet.rows.drain(..headers));
    }
    if let Some(row) = above.get(MAX_PREAMBLE) {
        return Err(sheet.bad_row(row, EXPECTED));
    }
    Ok(above.iter().map(|row| sheet.line_of(row).into()).collect())
}

fn rating_column(sheet: &Sheet, file: &SetFile) -> Result<usize> {
    if let Some(name) = &file.rating_column {
        return sheet.table.column(name);
    }
    let mut numeric = sheet.columns.clone();
    numeric.retain(|&column| sheet.is_numeric(column));
    match (&numeric[..], &sheet.columns[..]) {
        (&[only], _) => Ok(only),
        // The words may be item ids.
        (_, &[_, _, last]) => Ok(last),
        ([], all) => Err(sheet.ambiguous("the rating", all, "rating_column")),
        (several, _) => Err(sheet.ambiguous("the rating", several, "rating_column")),
    }
}

fn word_columns(sheet: &Sheet, rating: usize) -> Result<[usize; 2]> {
    let mut others = sheet.columns.clone();
    others.retain(|&column| column != rating);
    // What follows two words and their rating is a note.
    let is_pair_first =
        others[1] < rating && others[..2].iter().all(|&column| !sheet.is_numeric(column));
    if is_pair_first && others.get(2).is_some_and(|&third| third > rating) {
        others.truncate(2);
    }
    sheet.word_columns(&others)
}
