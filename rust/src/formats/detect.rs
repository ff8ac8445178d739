//! Tells from a file's first bytes how its rows are laid out.

use super::columns::{SETTLE_HEADER, is_numbering, may_be_header};
use super::fields::{BOM, fields, is_fraction, lines, number, parse_row};
use super::{foreign, table};
use crate::error::{Error, Result, quote};
use crate::io::table::TableOptions;
use std::path::Path;

/// How much of a file is looked at.
pub const HEAD_BYTES: usize = 1 << 20;
const SAMPLE_LINES: usize = 16;

/// `start` is the offset of the first row.
pub enum Layout {
    Text { count: Option<u64>, dim: usize, start: usize },
    Binary { count: u64, dim: usize, start: usize },
    Table,
}

/// The layout of a file that starts with `head`, given what the caller has said of it.
pub fn layout(head: &[u8], options: &TableOptions, path: &Path) -> Result<Layout> {
    if let Some(fault) = foreign::by_signature(head) {
        return Err(Error::in_file(path, fault));
    }
    let start = Start::of(head).ok_or_else(|| Error::in_file(path, "the file is empty"))?;
    let at_first_line = |fault: &str| {
        let first = quote(start.first.trim_ascii_end());
        Error::in_file(path, format!("line {}, {first}, {fault}", start.line))
    };
    let separator = options.separator_byte()?;
    if separator.is_none_or(|separator| b" \t".contains(&separator))
        && options.header != Some(false)
        && let Some(layout) = start.after_counts(options.header).map_err(|f| at_first_line(&f))?
    {
        return Ok(layout);
    }
    if separator.is_some() {
        return Ok(Layout::Table);
    }
    let fault = match start.plain_dim(options.header) {
        Ok(_) if start.is_quoted_or_named() && table::matches(head, options, path)? => {
            return Ok(Layout::Table);
        }
        Ok(dim) => match start.doubt(dim).filter(|_| options.header.is_none()) {
            None => return Ok(Layout::Text { count: None, dim, start: start.offset }),
            Some(doubt) => return Err(at_first_line(&format!("{doubt}: {SETTLE_HEADER}"))),
        },
        Err(fault) => fault,
    };
    if let Some(fault) = foreign::by_look(&head[start.offset..]) {
        return Err(Error::in_file(path, fault));
    }
    match !start.has_commas_in_plain_row() && table::matches(head, options, path)? {
        true => Ok(Layout::Table),
        false => Err(at_first_line(&format!(
            "does not start a vector file: {fault}. For a table, set separator and header"
        ))),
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
        let content = head.strip_prefix(BOM).unwrap_or(head);
        let blanks = || lines(content).take_while(is_blank);
        let content = &content[blanks().map(<[u8]>::len).sum()..];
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

    /// The layout if the first line is `count dim`, to which DL4J adds its number of documents.
    fn after_counts(&self, header: Option<bool>) -> Result<Option<Layout>, String> {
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
            return Err("gives dim 0; if it is a row and no header, set header=False".into());
        }
        let dim = usize::try_from(dim).unwrap_or(usize::MAX);
        let start = self.offset + self.first.len();
        Ok(Some(match self.is_binary(dim) {
            true => Layout::Binary { count, dim, start },
            false => Layout::Text { count: Some(count), dim, start },
        }))
    }

    /// At dim 2, three integers could also be an id and its vector.
    fn has_three_counts(&self, count: u64, dim: u64, header: Option<bool>) -> bool {
        let fits = self.below.first().is_some_and(|line| fields(line).count() as u64 - 1 == dim);
        fits && count > 0 && (dim != 2 || header == Some(true))
    }

    /// The dim, if the first line is a word and numbers between white space.
    fn plain_dim(&self, header: Option<bool>) -> Result<usize, String> {
        let dim = fields(self.first).count() - 1;
        if self.first.trim_ascii().contains(&b'\r') {
            return Err("lines must end in LF or CRLF, not CR".into());
        }
        parse_row(self.first, dim, &mut Vec::new())?;
        if dim == 0 {
            Err("it has no numbers set off by spaces".into())
        } else if header == Some(true) {
            Err("header=True was given, but no rows of numbers follow it".into())
        } else if !self.is_whole_file && !self.first.ends_with(b"\n") {
            Err("rows this long need a header".into())
        } else {
            Ok(dim)
        }
    }

    /// Whether what looks like a row is part of a table: R quotes every word, and pandas
    /// numbers its columns.
    fn is_quoted_or_named(&self) -> bool {
        let first_word = fields(self.first).next().unwrap_or_default();
        let is_quoted = |line: &&[u8]| {
            line.starts_with(b"\"") && line.iter().filter(|&&byte| byte == b'"').count() > 1
        };
        let is_over_index = self.first.starts_with(b"\t") && is_numbering(fields(self.first));
        // Between spaces, `word 0.0 1.0` is a row as we write it.
        let may_be_names = self.first.contains(&b'\t') || !self.first.contains(&b'.');
        let is_over_words =
            first_word == b"word" && may_be_names && is_numbering(fields(self.first).skip(1));
        is_over_index || is_over_words || self.below.iter().chain([&self.first]).all(is_quoted)
    }

    /// Whether the first line is like `u 1,5 2`: a fault in word2vec's format, not a table.
    fn has_commas_in_plain_row(&self) -> bool {
        let numbers = || fields(self.first).skip(1);
        !self.first.iter().any(|byte| b"\t\"".contains(byte))
            && numbers().all(|field| number(field).is_some())
            && numbers().any(|field| field.contains(&b','))
    }

    /// Why a first line that reads as a row of `dim` numbers may be a header all the same.
    fn doubt(&self, dim: usize) -> Option<&'static str> {
        let first = Vec::from_iter(fields(self.first));
        let fields_below = || self.below.iter().flat_map(|line| fields(line));
        let is_wider = |line: &&[u8]| parse_row(line, dim + 1, &mut Vec::new()).is_ok();
        let are_counts = dim == 2
            && first[1] == b"2"
            && first.iter().all(|field| field.iter().all(u8::is_ascii_digit))
            && fields_below().any(|field| is_fraction(field) || number(field).is_none());
        // `a 0 1` is a likely row of a small example.
        let is_like_table = dim > 2 || self.first.contains(&b'\t');
        if !self.below.is_empty() && self.below.iter().all(is_wider) {
            Some("has fewer numbers than the rows below")
        } else if are_counts {
            Some("could be DL4J's count, dim and documents")
        } else if is_like_table && may_be_header(&first, fields_below()) {
            Some("counts from 0")
        } else {
            None
        }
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
