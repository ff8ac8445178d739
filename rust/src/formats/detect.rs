//! Tells from a file's first bytes how its rows are laid out, or what else it is.

use super::text::{fields, lines, parse_row};
use crate::error::quote;

/// How much of a file is looked at.
pub const HEAD_BYTES: usize = 1 << 20;
const SAMPLE_LINES: usize = 16;
pub const BOM: &[u8] = b"\xef\xbb\xbf";

pub enum Layout {
    Text { count: Option<u64>, dim: usize },
    Binary { count: u64, dim: usize },
}

/// The layout and the offset of the first row. `header` is the caller's word on the first line.
pub fn layout(head: &[u8], header: Option<bool>) -> Result<(Layout, usize), String> {
    let content = head.strip_prefix(BOM).unwrap_or(head);
    let blank = lines(content).take_while(|line| fields(line).next().is_none());
    let content = &content[blank.map(<[u8]>::len).sum()..];
    let start = head.len() - content.len();
    let first = lines(content).next().ok_or("the file is empty")?;
    if header != Some(false)
        && let Some((count, dim)) = parse_header(first)
    {
        if dim == 0 {
            return Err(
                "the header gives dim 0; if the first line is a row, set header=False".into()
            );
        }
        let layout = match is_binary(&content[first.len()..], dim) {
            true => Layout::Binary { count, dim },
            false => Layout::Text { count: Some(count), dim },
        };
        return Ok((layout, start + first.len()));
    }
    let dim = fields(first).count() - 1;
    let fault = match parse_row(first, dim, &mut Vec::new()) {
        _ if first.trim_ascii().contains(&b'\r') => "lines must end in LF or CRLF, not CR".into(),
        Err(fault) => fault,
        Ok(_) if dim == 0 => "it has no numbers set off by spaces".into(),
        Ok(_) if header == Some(true) => "header=True was given, but it is not two integers".into(),
        Ok(_) if head.len() == HEAD_BYTES && !first.ends_with(b"\n") => {
            "rows this long need a header".into()
        }
        Ok(_) => return Ok((Layout::Text { count: None, dim }, start)),
    };
    Err(other_kind(content).map(String::from).unwrap_or_else(|| {
        let (line, first) = (
            lines(&head[..start]).filter(|line| line.ends_with(b"\n")).count() + 1,
            quote(first.trim_ascii_end()),
        );
        format!("line {line}, {first}, does not start a vector file: {fault}")
    }))
}

fn parse_header(line: &[u8]) -> Option<(u64, usize)> {
    let mut fields = str::from_utf8(line).ok()?.split_ascii_whitespace();
    let header = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
    fields.next().is_none().then_some(header)
}

/// Text and binary share their header, so the rows decide. Text with a fault in it must stay
/// text: as binary it would give a puzzling error, or even numbers.
fn is_binary(body: &[u8], dim: usize) -> bool {
    let sample: Vec<_> =
        lines(body).filter(|line| fields(line).next().is_some()).take(SAMPLE_LINES).collect();
    let rows = sample.iter().filter(|line| parse_row(line, dim, &mut Vec::new()).is_ok()).count();
    if 2 * rows > sample.len() {
        return false;
    }
    // A character that is only cut off by the end of the head is no fault.
    let not_utf8 = str::from_utf8(body)
        .is_err_and(|fault| fault.error_len().is_some() || body.len() < HEAD_BYTES / 2);
    not_utf8
        || body.iter().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace())
        || starts_with_floats(body, dim)
}

/// A few floats can all be printable: 0.7 is `333?`. Their top bytes are in no written number.
fn starts_with_floats(body: &[u8], dim: usize) -> bool {
    let after_word = body.splitn(2, |&byte| byte == b' ').nth(1).unwrap_or_default();
    let floats = after_word.as_chunks::<4>().0.get(..dim);
    floats.is_some_and(|floats| floats.iter().all(|float| (b'<'..=b'@').contains(&float[3])))
}

/// What people mistake for a vector file, and what to do about it.
fn other_kind(head: &[u8]) -> Option<&'static str> {
    let starts = |prefix: &str| {
        let start = head.trim_ascii_start().get(..prefix.len());
        start.is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
    };
    Some(match head {
        [0x80, 2..=5, ..] => {
            "this is a Python pickle, which is never opened because it can run code. If gensim \
             saved it, load it there and export it: model.wv.save_word2vec_format(path, binary=True)"
        }
        [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => {
            "this is a NumPy array, which has no words: use Vectors(words, numpy.load(path))"
        }
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "this is UTF-16 text: save it as UTF-8",
        _ if ["<!doctype", "<html", "<head", "<?xml"].into_iter().any(starts) => {
            "this is an HTML or XML page, not vectors: the download probably failed"
        }
        _ if starts("version https://git-lfs") => "this is a Git LFS pointer: run `git lfs pull`",
        _ if head.iter().take(64).any(|&byte| byte == 0) => {
            "this is a binary file of an unknown format, or a damaged one; \
             the native, word2vec, GloVe and fastText formats can be read"
        }
        _ => return None,
    })
}
