//! A small table, read whole, and which of its columns hold words.

use super::SetFile;
use crate::Control;
use crate::error::{Error, Result, ensure, quote};
use crate::io::input;
use crate::io::table::{Header, Row, Table, TableOptions, list_names};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::{io::Read, path::Path};

const MAX_BYTES: u64 = 256 << 20;

/// A file's text, with each line ended by LF.
pub fn read_text(path: &Path, control: &Control) -> Result<String> {
    let mut decoder = DecodeReaderBytesBuilder::new();
    let reader = decoder.utf8_passthru(true).strip_bom(true).build(input::open(path, control)?);
    let mut bytes = Vec::new();
    reader.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(Error::file("read", path))?;
    ensure!(
        bytes.len() as u64 <= MAX_BYTES,
        Data,
        "{}: a test set or word list may have {MAX_BYTES} bytes",
        path.display()
    );
    let text = str::from_utf8(&bytes).map_err(|fault| {
        let line = crate::text::split::line_ends(&bytes[..fault.valid_up_to()]).count() as u64 + 1;
        Error::at_line(path, line, "this is not UTF-8: save the file as UTF-8")
    })?;
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// `text` with its comments emptied, and the lines that start with one of `marks`, so that they
/// neither pass for rows nor move the others' numbers.
pub fn without_remarks(text: &str, marks: &[&str]) -> String {
    let is_remark = |line: &str| {
        let line = line.trim_ascii_start();
        let is_padding = line.chars().all(|letter| "\t;|, ".contains(letter));
        is_padding || line.starts_with('#') || marks.iter().any(|mark| line.starts_with(mark))
    };
    text.lines().flat_map(|line| [if is_remark(line) { "" } else { line }, "\n"]).collect()
}

/// A cell of a file that is known to be UTF-8, without the spaces around it.
pub fn cell(row: &Row, column: usize) -> &str {
    str::from_utf8(row.trimmed(column)).unwrap_or_default()
}

/// A finite number, which may have a decimal comma.
pub fn number(cell: &str) -> Option<f64> {
    cell.trim().replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())
}

/// Whether a name is like `word1` or `Word 2`.
pub fn is_word_heading(name: &str) -> bool {
    let name = name.to_lowercase();
    let rest = name.strip_prefix("word").unwrap_or_default().trim_start_matches([' ', '_', '.']);
    rest.parse::<u8>().is_ok()
}

/// Whether `row` is `0, 1, 2, ...`, the header that pandas gives to columns without names.
pub fn is_positions(row: &Row) -> bool {
    (0..row.width()).all(|column| cell(row, column) == column.to_string())
}

pub struct Sheet<'a> {
    file: &'a SetFile,
    text: &'a str,
    pub table: Table<'a>,
    /// The rows of data, of any length.
    pub rows: Vec<Row>,
    /// The columns, without an index and those that a spreadsheet added as padding.
    pub columns: Vec<usize>,
}

impl<'a> Sheet<'a> {
    pub fn read(
        file: &'a SetFile,
        text: &'a str,
        options: &TableOptions,
        is_header: &dyn Fn(&Row) -> bool,
    ) -> Result<Self> {
        // A column that the user names is in the header, unless it is named by its position.
        let is_header = |row: &Row| {
            let given = file.word_columns.iter().chain(&file.rating_column);
            let mut names = given.filter(|name| number(name).is_none());
            let has = |name: &String| {
                (0..row.len()).any(|column| cell(row, column).eq_ignore_ascii_case(name))
            };
            names.any(has) || is_header(row)
        };
        let stream = Box::new(text.as_bytes());
        let mut table = Table::open(stream, &file.path, options, Header::If(&is_header))?;
        let mut rows = Vec::new();
        let mut row = Row::default();
        while table.next_ragged(&mut row)? {
            rows.push(row.clone());
        }
        let is_named = |column| table.has_header() && !table.names().is_blank(column);
        let is_used = |column| rows.iter().any(|row| !row.is_blank(column));
        let all = usize::from(table.has_index())..table.names().len();
        let columns = all.filter(|&column| is_named(column) || is_used(column)).collect();
        Ok(Self { file, text, table, rows, columns })
    }

    /// Reads a table that needs `least` columns. White space separates them if nothing else does.
    pub fn with_columns(
        least: usize,
        file: &'a SetFile,
        text: &'a str,
        is_header: &dyn Fn(&Row) -> bool,
    ) -> Result<Self> {
        let sheet = Self::read(file, text, &file.table, is_header)?;
        if sheet.columns.len() >= least || file.table.separator.is_some() {
            return Ok(sheet);
        }
        let spaced = TableOptions { separator: Some(" ".into()), ..file.table.clone() };
        let spaced = Self::read(file, text, &spaced, is_header)?;
        Ok(if spaced.columns.len() > sheet.columns.len() { spaced } else { sheet })
    }

    /// The line on which `row` starts.
    pub fn line_of(&self, row: &Row) -> &'a str {
        let index = row.line().saturating_sub(1) as usize;
        self.text.lines().nth(index).unwrap_or_default().trim_ascii_end()
    }

    /// An error that shows `row` after `fault`.
    pub fn bad_row(&self, row: &Row, fault: &str) -> Error {
        let shown = quote(self.line_of(row).as_bytes());
        Error::at_line(&self.file.path, row.line(), format!("{fault} {shown}"))
    }

    /// An error that lists the columns which could be meant.
    pub fn ambiguous(&self, what: &str, columns: &[usize], argument: &str) -> Error {
        let names = list_names(columns.iter().map(|&column| self.table.names().cell(column)));
        let fault = format!("{what} could be in the columns {names}: set {argument}");
        Error::in_file(&self.file.path, fault)
    }

    /// Whether `row` has as many cells as the table has columns, but for padding.
    pub fn fits(&self, row: &Row) -> bool {
        let is_whole = self.columns.last().is_none_or(|&last| last < row.len());
        is_whole && row.width() <= self.table.names().len()
    }

    pub fn name(&self, column: usize) -> &str {
        cell(self.table.names(), column)
    }

    /// Whether most of a column's values are numbers.
    pub fn is_numeric(&self, column: usize) -> bool {
        let present = self.rows.iter().filter(|row| !row.is_missing(column));
        let numbers = present.clone().filter(|row| number(cell(row, column)).is_some());
        2 * numbers.count() > present.count()
    }

    /// The `N` columns of words: those that the user named, or the only `candidates` that can be.
    pub fn word_columns<const N: usize>(&self, candidates: &[usize]) -> Result<[usize; N]> {
        let given = &self.file.word_columns;
        if !given.is_empty() {
            let columns = given.iter().map(|name| self.table.column(name));
            return columns.collect::<Result<Vec<_>>>()?.try_into().map_err(|_| {
                Error::Setting(format!("word_columns must name {N} columns, not {}", given.len()))
            });
        }
        let only = |test: &dyn Fn(usize) -> bool| {
            let passed: Vec<_> = candidates.iter().copied().filter(|&at| test(at)).collect();
            passed.try_into().ok()
        };
        let is_filled = |column| {
            let filled = self.rows.iter().filter(|row| !row.is_blank(column));
            2 * filled.count() > self.rows.len()
        };
        only(&|_| true)
            .or_else(|| only(&|column| is_word_heading(self.name(column))))
            .or_else(|| only(&|column| is_filled(column) && !self.is_numeric(column)))
            .ok_or_else(|| self.ambiguous("the words", candidates, "word_columns"))
    }

    /// Refuses a first row `0, 1, 2` above rows of item ids, where it may well be data.
    pub fn require_sure_header(&self) -> Result<()> {
        let names = self.table.names();
        let is_guessed = self.file.table.header.is_none() && self.table.has_header();
        if is_guessed && is_positions(names) && self.is_numeric(0) && self.is_numeric(1) {
            return Err(self.bad_row(names, "set header, since this could be one or not:"));
        }
        Ok(())
    }

    /// Warns of the rows on these lines, which were left out.
    pub fn warn_of_missing_values(&self, lines: &[u64], control: &Control) -> Result<()> {
        let Some(first) = lines.first() else { return Ok(()) };
        control.warn(format!(
            "{}: left out {} row(s) with a missing value, the first on line {first}",
            self.file.path.display(),
            lines.len()
        ))
    }
}
