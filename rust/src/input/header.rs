//! The one rule that finds a delimited file's header, and with it the separator.
//!
//! The header is the first row that holds the wanted columns. If no row does, it is a row of names
//! that stands above an index, or above data in the job's published layout. A file without a
//! header must be in that layout. Anything else is asked about.

use super::cell::{is_number, number};
use super::dialect::Dialect;
use super::rows::{NO_SEPARATOR, Row, Rows};
use super::table::Column;
use crate::base::error::{Error, Place, Result};
use std::cmp::Reverse;
use std::path::Path;

/// The header is looked for in this many bytes and rows, comments aside.
pub const HEAD_BYTES: usize = 1 << 18;
const HEAD_ROWS: usize = 50;
const SEPARATORS: [&[u8]; 5] = [b"\t", b",", b";", b"|", b" "];

/// Whether a row is data in the layout that is published for a job's files.
pub type IsData<'a> = &'a dyn Fn(&Row, &Sample) -> bool;

/// What a job looks for in a table.
#[derive(Clone, Copy, Default)]
pub struct Wanted<'a> {
    pub columns: &'a [Column<'a>],
    /// The characters that start a comment.
    pub marks: &'static [u8],
    pub is_data: Option<IsData<'a>>,
    /// Whether rows may have any number of cells.
    pub is_ragged: bool,
}

/// The start of a file, as one separator cuts it.
pub struct Sample<'a> {
    pub separator: &'a [u8],
    /// Those that do not start with the mark of a comment.
    pub rows: Vec<Row>,
    /// Those that do.
    pub comments: Vec<Row>,
}

/// Where a table starts.
pub struct Start {
    pub separator: Vec<u8>,
    /// The header, or else the first row of data.
    pub first: Row,
    pub has_header: bool,
    /// Whether each row starts with a name for which the header has no cell, as R writes it.
    pub has_row_names: bool,
}

pub fn find(head: &[u8], path: &Path, dialect: &Dialect, wanted: &Wanted) -> Result<Start> {
    let declared = declared_separator(head);
    let given = dialect.separator_bytes()?.or(declared);
    let separators = given.as_ref().map_or(&SEPARATORS[..], std::slice::from_ref);
    let sample = |separator| Sample::new(head, separator, wanted.marks, declared.is_some(), path);
    let samples = Vec::from_iter(separators.iter().copied().map(sample));
    let is_data = |row: &Row, sample: &Sample| wanted.is_data.is_some_and(|test| test(row, sample));
    let published = Vec::from_iter(samples.iter().filter(|sample| {
        sample.rows.first().is_some_and(|first| is_data(first, sample))
            && most(&sample.rows, |row| is_data(row, sample))
    }));

    if dialect.header != Some(false) {
        let named =
            samples.iter().flat_map(|sample| sample.headers(wanted, given.is_some(), dialect));
        // Names are in doubt where the row, or one above it, could be data.
        let first_data = published.first().map_or(u64::MAX, |sample| sample.rows[0].line());
        let is_clear = |row: &Row| {
            row.line() < first_data || (row.line() == first_data && has_only_names(row))
        };
        let mut named = Vec::from_iter(named);
        named.sort_by_key(|(rank, start)| (!is_clear(&start.first), *rank));
        match named.into_iter().next().map(|found| found.1) {
            Some(start) if is_clear(&start.first) || dialect.header.is_some() => return Ok(start),
            Some(start) => return Err(ask_about_header(&start.first, path)),
            None => {}
        }
        if let Some(start) = samples.iter().find_map(|sample| sample.row_of_names(&is_data)) {
            return Ok(start);
        }
    }
    let is_published = dialect.header != Some(true) && !published.is_empty();
    let candidates = if is_published { published } else { samples.iter().collect() };
    let sample = choose(candidates, wanted.is_ragged, path)?;
    // Where no row holds a column that has no other way to be found, the error lists the first.
    let lists_names =
        wanted.is_data.is_none() && wanted.columns.iter().all(|c| c.position().is_none());
    match (dialect.header, sample.rows.first()) {
        (Some(has_header), _) => Ok(sample.start(has_header)),
        (None, Some(first)) if !is_published && !lists_names => Err(ask_about_header(first, path)),
        (None, first) => Ok(sample.start(first.is_some() && !is_published)),
    }
}

fn ask_about_header(row: &Row, path: &Path) -> Error {
    let question = "this may be a header or a row of data: set header to True or False, and name \
                    the columns unless they come first";
    Error::ambiguous("header", question).at(Place::line(path, row.line()), row.raw())
}

/// The separator that a first line such as `sep=;` gives to Excel.
pub fn declared_separator(head: &[u8]) -> Option<&[u8]> {
    let line = head.split(|byte| b"\r\n".contains(byte)).next()?;
    let line = line.strip_prefix(b"\"").and_then(|line| line.strip_suffix(b"\"")).unwrap_or(line);
    line.strip_prefix(b"sep=").filter(|separator| separator.len() == 1)
}

/// The sample whose separator cuts the most rows. Cells seldom hold tabs, and often spaces.
fn choose<'a, 'b>(
    mut samples: Vec<&'a Sample<'b>>,
    is_ragged: bool,
    path: &Path,
) -> Result<&'a Sample<'b>> {
    let cut = |sample: &Sample| sample.rows.iter().filter(|row| row.len() > 1).count();
    if samples.iter().any(|sample| sample.separator != b" " && 2 * cut(sample) > sample.rows.len())
    {
        samples.retain(|sample| sample.separator != b" ");
    }
    samples.sort_by_key(|sample| Reverse(cut(sample)));
    let is_doubtful = |best: &Sample, next: &Sample| match best.separator {
        b"\t" => false,
        b" " if is_ragged => cut(next) > 0,
        _ => cut(best) == cut(next) && cut(best) > 0,
    };
    match samples[..] {
        [best, next, ..] if is_doubtful(best, next) => {
            let [one, other] = [best, next].map(|sample| char::from(sample.separator[0]));
            let question =
                format!("both {one:?} and {other:?} could separate cells: set separator");
            let first = &best.rows[0];
            Err(Error::ambiguous("separator", question)
                .at(Place::line(path, first.line()), first.raw()))
        }
        _ => Ok(samples[0]),
    }
}

/// Whether at least half pass, so that one bad row gets an error of its own.
fn most(rows: &[Row], test: impl Fn(&Row) -> bool) -> bool {
    2 * rows.iter().filter(|row| test(row)).count() >= rows.len()
}

/// Whether cells count up by one from 0 or 1, as columns without names do.
pub fn is_numbering<'a>(cells: impl Iterator<Item = &'a [u8]>) -> bool {
    let numbers: Option<Vec<f32>> = cells.map(number).collect();
    numbers.is_some_and(|numbers| {
        let counts_from = |first: usize| numbers.iter().zip(first..).all(|(&n, at)| n == at as f32);
        counts_from(0) || counts_from(1)
    })
}

fn has_only_names(row: &Row) -> bool {
    is_numbering(row.cells().filter(|cell| is_number(cell)))
}

fn is_all_quoted(row: &Row) -> bool {
    (0..row.len()).all(|at| row.is_quoted(at))
}

impl<'a> Sample<'a> {
    fn new(
        head: &[u8],
        separator: &'a [u8],
        marks: &'static [u8],
        skips_line: bool,
        path: &Path,
    ) -> Self {
        let mut reader = Rows::new(Box::new(head), separator, marks, path);
        let mut sample = Self { separator, rows: Vec::new(), comments: Vec::new() };
        let mut row = Row::default();
        while sample.rows.len() <= HEAD_ROWS && matches!(reader.next(&mut row), Ok(true)) {
            let is_cut_short = head.len() == HEAD_BYTES && !row.raw().ends_with(b"\n");
            if row.line() > skips_line.into() && !(is_cut_short && sample.rows.len() > 1) {
                let list =
                    if row.is_marked(marks) { &mut sample.comments } else { &mut sample.rows };
                list.push(row.clone());
            }
        }
        sample
    }

    /// Whether a row is the first, and is like `item1,item2` while the next is not.
    pub fn has_numbered_names(&self, row: &Row) -> bool {
        let digits = row.trimmed(0).iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        let stem = &row.trimmed(0)[..row.trimmed(0).len() - digits];
        let ends = (0..row.width()).map(|at| row.trimmed(at).strip_prefix(stem).unwrap_or(b""));
        let is_unlike = |next: &Row| !next.cells().any(|cell| cell.trim_ascii().starts_with(stem));
        matches!(&self.rows[..], [first, next, ..] if first.line() == row.line() && is_unlike(next))
            && row.width() > 1
            && is_numbering(ends)
    }

    fn start(&self, has_header: bool) -> Start {
        let first = self.rows.first().or(self.comments.first().filter(|_| has_header));
        self.start_at(first.cloned().unwrap_or_default(), has_header)
    }

    fn start_at(&self, first: Row, has_header: bool) -> Start {
        let has_row_names = has_header && self.has_row_names(&first);
        Start { separator: self.separator.into(), first, has_header, has_row_names }
    }

    fn below(&self, row: &Row) -> &[Row] {
        &self.rows[self.rows.partition_point(|other| other.line() <= row.line())..]
    }

    /// Prose with one comma in each row has the same shape, but a space after that comma.
    fn has_row_names(&self, header: &Row) -> bool {
        let below = self.below(header);
        let is_named = |row: &Row| {
            let is_name = header.len() > 1 || is_number(row.cell(0)) || row.is_quoted(0);
            row.has_len(header.len() + 1) && is_name && !row.cells().any(|c| c.starts_with(b" "))
        };
        below.iter().any(|row| row.width() > header.len()) && below.iter().all(is_named)
    }

    /// Each row that holds the wanted columns, after a rank that is lowest for the header.
    fn headers(
        &self,
        wanted: &Wanted,
        is_given: bool,
        dialect: &Dialect,
    ) -> Vec<(impl Ord + Copy + use<>, Start)> {
        let comments =
            self.comments.iter().map(|row| row.without_marks(wanted.marks, self.separator));
        let candidate = |(row, is_comment): (Row, bool)| {
            let holds = |column: &&Column| {
                row.cells().any(|cell| column.is_named(&String::from_utf8_lossy(cell)))
            };
            let named = || wanted.columns.iter().filter(|column| column.position().is_none());
            let has_given = named().filter(|column| column.given.is_some()).any(|c| holds(&c));
            let held = named().filter(holds).count();
            // One usual name in a row of data is chance, but hardly most of them.
            let has_all = held > 1 && held == named().count();
            let has_usual = has_all || (2 * held > named().count() && has_only_names(&row));
            let is_first = self.below(&row).len() + usize::from(!is_comment) == self.rows.len();
            let above = self.rows.iter().rfind(|other| other.line() < row.line());
            let follows_alike = above.is_some_and(|above| above.width() == row.width());
            let mut start = self.start_at(row, true);
            let len = start.first.len() + usize::from(start.has_row_names);
            let fits = most(self.below(&start.first), |below| below.has_len(len));
            // Prose and comments hold all sorts of words, so there a name proves less.
            let is_plausible = match (len, self.separator) {
                _ if is_comment => is_first && fits && len > 1,
                // A cell of data may equal a name.
                (2.., _) if held == 1 && follows_alike => dialect.header.is_some(),
                (1, _) => is_first || has_given,
                (_, b" ") => {
                    fits && (is_first || is_given || has_all || is_all_quoted(&start.first))
                }
                _ => true,
            };
            if len == 1 && !is_given {
                start.separator = NO_SEPARATOR.into();
            }
            let rank = (Reverse((held, fits || len == 1, len > 1)), start.first.line());
            ((has_given || has_usual) && is_plausible).then_some((rank, start))
        };
        let rows = self.rows.iter().map(|row| (row.clone(), false));
        rows.chain(comments.map(|row| (row, true))).filter_map(candidate).collect()
    }

    /// The first row, if it is a header by its shape alone.
    fn row_of_names(&self, is_data: IsData) -> Option<Start> {
        let (first, below) = self.rows.split_first()?;
        let start = self.start_at(first.clone(), true);
        let has_no_number = !first.cells().any(is_number);
        // A blank cell beside one word may be a row with a value missing.
        let is_wide = first.width() > 2 || first.cell(1) == b"0";
        let is_above_index = match start.has_row_names {
            true => is_all_quoted(first),
            false => first.is_blank(0) && is_wide && has_only_names(first),
        };
        let is_above_data = has_no_number
            && !is_data(first, self)
            && most(below, |row| is_data(row, self))
            && (start.has_row_names
                || self.has_numbered_names(first)
                || below.first()?.has_len(first.len()));
        let is_numbered = first.width() > 1 && first.cell(0) == b"0" && is_numbering(first.cells());
        let is_above_names =
            is_numbered && below.first().is_some_and(|row| !is_number(row.cell(0)));
        (is_above_index || is_above_data || is_above_names).then_some(start)
    }
}
