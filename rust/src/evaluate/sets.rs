//! The files of analogy questions and of rated word pairs.

use crate::Control;
use crate::error::{Error, Result, ensure, quote};
use crate::io::input;
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::{io::Read, path::Path};

const MAX_BYTES: u64 = 256 << 20;
/// Tried in this order. A space stands for any run of white space.
const SEPARATORS: [char; 5] = ['\t', ';', '|', ',', ' '];
/// Titles and a header may take this many lines before the first pair.
const MAX_PREAMBLE: usize = 5;

/// The lines that are neither empty nor comments, with their numbers.
fn content_lines(path: &Path, control: &Control) -> Result<Vec<(u64, String)>> {
    let (mut decoder, mut bytes) = (DecodeReaderBytesBuilder::new(), Vec::new());
    let reader = decoder.utf8_passthru(true).strip_bom(true).build(input::open(path, control)?);
    reader.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(Error::file("read", path))?;
    ensure!(
        bytes.len() as u64 <= MAX_BYTES,
        Data,
        "{}: a test set may have {MAX_BYTES} bytes",
        path.display()
    );
    let text = str::from_utf8(&bytes).map_err(|fault| {
        let line = crate::text::split::line_ends(&bytes[..fault.valid_up_to()]).count() as u64 + 1;
        Error::at_line(path, line, "this is not UTF-8: save the file as UTF-8")
    })?;
    let text = text.replace("\r\n", "\n");
    let has_content =
        |line: &str| !line.starts_with('#') && line.chars().any(|c| !SEPARATORS.contains(&c));
    let lines = (1..).zip(text.split(['\n', '\r']).map(str::trim_ascii_end));
    Ok(lines
        .filter(|(_, line)| has_content(line.trim_ascii_start()))
        .map(|(number, line)| (number, line.into()))
        .collect())
}

pub struct Section {
    pub name: String,
    pub questions: Vec<[String; 4]>,
}

/// `: name` opens a section, and any other line is `a b c d`.
pub fn read_analogies(path: &Path, control: &Control) -> Result<Vec<Section>> {
    let mut sections = vec![Section { name: "unnamed".into(), questions: Vec::new() }];
    for (number, line) in content_lines(path, control)? {
        if let Some(name) = line.trim_ascii_start().strip_prefix(':') {
            sections.push(Section { name: name.trim().into(), questions: Vec::new() });
            continue;
        }
        let words: Vec<String> = line.split_ascii_whitespace().map(String::from).collect();
        let fault =
            format!("a question has 4 words, not {}: {}", words.len(), quote(line.as_bytes()));
        let last = sections.len() - 1;
        sections[last]
            .questions
            .push(words.try_into().map_err(|_| Error::at_line(path, number, fault))?);
    }
    sections.retain(|section| !section.questions.is_empty());
    ensure!(!sections.is_empty(), Data, "{}: the file has no questions", path.display());
    Ok(sections)
}

pub struct RatedPairs {
    pub pairs: Vec<([String; 2], f64)>,
    /// The titles and header that stood before the first pair.
    pub preamble: Vec<String>,
}

fn fields(line: &str, separator: char) -> Vec<String> {
    if separator == ' ' {
        return line.split_ascii_whitespace().map(String::from).collect();
    }
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(separator as u8).has_headers(false).trim(csv::Trim::All).buffer_capacity(256);
    let record =
        reader.from_reader(line.as_bytes()).into_records().flatten().next().unwrap_or_default();
    let used = record.iter().collect::<Vec<_>>().iter().rposition(|field| !field.is_empty());
    record.iter().take(used.map_or(0, |last| last + 1)).map(String::from).collect()
}

fn parse_pair(line: &str, separator: char) -> Option<([String; 2], f64)> {
    let [a, b, rating] = fields(line, separator).try_into().ok()?;
    let rating = rating.replace(',', ".").parse().ok().filter(|rating: &f64| rating.is_finite())?;
    (!a.is_empty() && !b.is_empty()).then_some(([a, b], rating))
}

/// Whether a line before the first pair is a pair with a bad rating, and no title or header.
fn is_damaged(line: &str, previous: Option<&String>, separator: char) -> bool {
    match &fields(line, separator)[..] {
        [_, _, rating] => {
            let is_missing =
                ["na", "n/a", "nan", "inf", "infinity"].contains(&&*rating.to_lowercase());
            is_missing || !rating.contains(char::is_alphabetic)
        }
        [_, _] => previous.is_some_and(|header| fields(header, separator).len() == 3),
        _ => false,
    }
}

/// Two words and a rating on each line, with the separator that the last line has.
pub fn read_pairs(path: &Path, control: &Control) -> Result<RatedPairs> {
    let lines = content_lines(path, control)?;
    let bad_line = |(number, line): &(u64, String)| {
        Error::at_line(
            path,
            *number,
            format!("expected two words and a rating, not {}", quote(line.as_bytes())),
        )
    };
    let last = lines.last().ok_or_else(|| Error::in_file(path, "the file has no pairs"))?;
    let separator =
        SEPARATORS.into_iter().find(|&separator| parse_pair(&last.1, separator).is_some());
    let separator = separator.ok_or_else(|| bad_line(last))?;
    let mut set = RatedPairs { pairs: Vec::new(), preamble: Vec::new() };
    for line in &lines {
        match parse_pair(&line.1, separator) {
            Some(pair) => set.pairs.push(pair),
            None if set.pairs.is_empty()
                && set.preamble.len() < MAX_PREAMBLE
                && !is_damaged(&line.1, set.preamble.last(), separator) =>
            {
                set.preamble.push(line.1.clone())
            }
            None => return Err(bad_line(line)),
        }
    }
    Ok(set)
}
