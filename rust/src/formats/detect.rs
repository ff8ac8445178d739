//! Tells from a file's first bytes how its rows are laid out.

use super::fields::{fields, is_fraction, lines, parse_row};
use crate::base::error::{Error, Place, Result};
use crate::input::{dialect::Dialect, foreign, header::is_numbering};
use std::path::Path;

/// How much of a file is looked at.
pub const HEAD_BYTES: usize = 1 << 20;
const SAMPLE_LINES: usize = 16;

/// `start` is the offset of the first row.
pub enum Shape {
    Text { count: Option<u64>, dim: usize, start: usize },
    Binary { count: u64, dim: usize, start: usize },
    Table,
}

/// The shape of a file that starts with `head`, given what the caller has said of it.
pub fn shape(head: &[u8], dialect: &Dialect, path: &Path) -> Result<Shape> {
    if let Some(fault) = foreign::by_signature(head) {
        return Err(Error::in_file(path, fault));
    }
    let start = Start::of(head).ok_or_else(|| Error::in_file(path, "the file is empty"))?;
    let at_first_line = |error: Error| error.at(Place::line(path, start.line as u64), start.first);
    let separator = dialect.separator_bytes()?;
    if separator.is_none_or(|separator| matches!(separator, b" " | b"\t"))
        && dialect.header != Some(false)
        && let Some(shape) = start.after_counts(dialect.header).map_err(at_first_line)?
    {
        return Ok(shape);
    }
    match start.plain_dim().filter(|_| separator.is_none() && dialect.header != Some(true)) {
        Some(dim) if dialect.header.is_none() && start.may_be_counts(dim) => {
            let fix = "set header to True if it is, or else to False";
            Err(at_first_line(Error::ambiguous(
                "header",
                format!("this may be a title or a header: {fix}"),
            )))
        }
        Some(dim) => Ok(Shape::Text { count: None, dim, start: start.offset }),
        None => foreign::by_look(&head[start.offset..])
            .map_or(Ok(Shape::Table), |fault| Err(Error::in_file(path, fault))),
    }
}

/// The first lines of a file that are not blank.
struct Start<'a> {
    first: &'a [u8],
    /// Where `first` is: in bytes, and as a line from 1.
    offset: usize,
    line: usize,
    /// All that follows `first`, and some lines of it.
    body: &'a [u8],
    below: Vec<&'a [u8]>,
    is_whole_file: bool,
}

impl<'a> Start<'a> {
    fn of(head: &'a [u8]) -> Option<Self> {
        let is_blank = |line: &&[u8]| fields(line).next().is_none();
        let blanks = || lines(head).take_while(is_blank);
        let content = &head[blanks().map(<[u8]>::len).sum()..];
        let first = lines(content).next()?;
        let body = &content[first.len()..];
        Some(Self {
            first,
            offset: head.len() - content.len(),
            line: blanks().count() + 1,
            body,
            below: lines(body).filter(|line| !is_blank(line)).take(SAMPLE_LINES).collect(),
            is_whole_file: head.len() < HEAD_BYTES,
        })
    }

    /// The shape if the first line is `count dim`, to which DL4J adds its number of documents.
    fn after_counts(&self, header: Option<bool>) -> Result<Option<Shape>> {
        let integer = |field| str::from_utf8(field).ok()?.parse::<u64>().ok();
        let integers = fields(self.first).map(integer).collect::<Option<Vec<_>>>();
        let (count, dim) = match integers.as_deref() {
            // pandas' names for two columns, beside an index.
            Some([0, 1]) => return Ok(None),
            Some(&[count, dim]) => (count, dim),
            Some(&[count, dim, _]) if self.has_three_counts(count, dim, header) => (count, dim),
            _ => return Ok(None),
        };
        if dim == 0 {
            return Err(Error::ambiguous(
                "header",
                "this header gives dim 0: if it is a row, set header to False",
            ));
        }
        let dim = usize::try_from(dim).unwrap_or(usize::MAX);
        let start = self.offset + self.first.len();
        Ok(Some(match self.is_binary(dim) {
            true => Shape::Binary { count, dim, start },
            false => Shape::Text { count: Some(count), dim, start },
        }))
    }

    /// At dim 2, three integers could also be an id and its vector.
    fn has_three_counts(&self, count: u64, dim: u64, header: Option<bool>) -> bool {
        let fits = self.below.first().is_some_and(|line| fields(line).count() as u64 - 1 == dim);
        fits && count > 0 && (dim != 2 || header == Some(true))
    }

    /// The dim, if the first line is a word and numbers between white space. In a table, R quotes
    /// every word, and pandas numbers its columns.
    fn plain_dim(&self) -> Option<usize> {
        let dim = fields(self.first).count() - 1;
        let is_quoted = |line: &&[u8]| line.starts_with(b"\"") && line[1..].contains(&b'"');
        // `a 0 1` is a likely row of a small example, and `word 0.0 1.0` one as we write it.
        let has_tab = self.first.contains(&b'\t');
        let may_be_names = has_tab
            || (!self.first.contains(&b'.') && (dim > 2 || self.first.starts_with(b"word ")));
        let is_numbered = dim > 1
            && may_be_names
            && is_numbering(fields(self.first).skip(1))
            && self.below.iter().flat_map(|line| fields(line)).any(is_fraction);
        let is_table = is_numbered
            || self.first.starts_with(b"\t") && is_numbering(fields(self.first))
            || self.below.iter().chain([&self.first]).all(is_quoted)
            || self.first.trim_ascii().contains(&b'\r');
        let is_row = dim > 0 && parse_row(self.first, dim, &mut Vec::new()).is_ok();
        (is_row && !is_table && (self.is_whole_file || self.first.ends_with(b"\n"))).then_some(dim)
    }

    /// Whether a first line that reads as a row of `dim` numbers is shorter than those below it,
    /// or could be DL4J's count, dim and documents.
    fn may_be_counts(&self, dim: usize) -> bool {
        let is_wider = |line: &&[u8]| parse_row(line, dim + 1, &mut Vec::new()).is_ok();
        let is_integer = |field: &[u8]| field.iter().all(u8::is_ascii_digit);
        let are_counts = dim == 2
            && fields(self.first).nth(1) == Some(b"2")
            && fields(self.first).all(is_integer)
            && !self.below.iter().flat_map(|line| fields(line)).all(is_integer);
        are_counts || (!self.below.is_empty() && self.below.iter().all(is_wider))
    }

    /// Text and binary share their header, so the rows decide. Text with a fault in it must stay
    /// text: as binary it would give a puzzling error, or even numbers.
    fn is_binary(&self, dim: usize) -> bool {
        let is_row = |line: &&&[u8]| parse_row(line, dim, &mut Vec::new()).is_ok();
        if 2 * self.below.iter().filter(is_row).count() > self.below.len() {
            return false;
        }
        // A character that is only cut off by the end of the head is no fault.
        let not_utf8 = str::from_utf8(self.body)
            .is_err_and(|fault| fault.error_len().is_some() || self.is_whole_file);
        not_utf8
            || self.body.iter().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace())
            || starts_with_floats(self.body, dim)
    }
}

/// A few floats can all be printable: 0.7 is `333?`. Their top bytes are in no written number.
fn starts_with_floats(body: &[u8], dim: usize) -> bool {
    let after_word = body.splitn(2, |&byte| byte == b' ').nth(1).unwrap_or_default();
    let floats = after_word.as_chunks::<4>().0.get(..dim);
    floats.is_some_and(|floats| floats.iter().all(|float| (b'<'..=b'@').contains(&float[3])))
}
