//! Lines, fields and numbers of vectors that are written as text.

use crate::base::key::quote;
use crate::input::cell::is_number;
use crate::text::tokenizer::is_space;

pub const BOM: &[u8] = b"\xef\xbb\xbf";
/// The last number of a file is compared with the last numbers of this many rows above it.
pub const CUT_SAMPLE: usize = 32;

/// Each line, with its line feed if it has one.
pub fn lines(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let end = memchr::memchr(b'\n', text).map_or(text.len(), |at| at + 1);
        text.split_off(..end).filter(|line| !line.is_empty())
    })
}

pub fn fields(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(|&byte| is_space(byte)).filter(|field| !field.is_empty())
}

/// Appends the last `dim` fields of a line to `values`, and returns what comes before: the word.
pub fn parse_row<'a>(
    line: &'a [u8],
    dim: usize,
    values: &mut Vec<f32>,
) -> Result<&'a [u8], String> {
    let start = values.len();
    // Nearly every word is one field, and then one pass from the left will do.
    let (word, mut rest) = line.split_at(line.iter().position(|&byte| is_space(byte)).unwrap_or(0));
    while let [separator, number @ ..] = rest
        && is_space(*separator)
        && let Ok((value, len)) = fast_float2::parse_partial(number)
    {
        values.push(value);
        rest = &number[len..];
    }
    if values.len() - start == dim && trim_start(rest).is_empty() {
        return Ok(word);
    }
    values.truncate(start);
    let mut word = line;
    for _ in 0..dim {
        word = trim_end(word);
        let Some(separator) = word.iter().rposition(|&byte| is_space(byte)) else {
            let found = fields(line).count().saturating_sub(1);
            return Err(format!("expected {dim} numbers after the word, found {found}"));
        };
        let field = &word[separator + 1..];
        values.push(fast_float2::parse(field).map_err(|_| {
            format!(
                "{} is not a number like -1.5 or 2e-3 (a row is a word and {dim} numbers)",
                quote(field)
            )
        })?);
        word = &word[..separator];
    }
    values[start..].reverse();
    Ok(trim_start(trim_end(word)))
}

pub fn trim_start(text: &[u8]) -> &[u8] {
    &text[text.iter().take_while(|&&byte| is_space(byte)).count()..]
}

pub fn trim_end(text: &[u8]) -> &[u8] {
    &text[..text.len() - text.iter().rev().take_while(|&&byte| is_space(byte)).count()]
}

pub fn has_space(word: &[u8]) -> bool {
    word.iter().any(|&byte| is_space(byte))
}

/// Whether `text` is a number with a decimal mark, as ids and names of columns are not.
pub fn is_fraction(text: &[u8]) -> bool {
    memchr::memchr2(b'.', b',', text).is_some() && is_number(text)
}

/// How many characters follow the decimal mark of a number.
pub fn decimals(number: &[u8]) -> usize {
    memchr::memchr2(b'.', b',', number).map_or(0, |mark| number.len() - mark - 1)
}

/// Whether a file with no last line end may have lost digits. It is given the [`decimals`] of
/// each row's last number, from the last row up.
pub fn may_be_cut(mut decimals: impl Iterator<Item = usize>) -> bool {
    let last = decimals.next();
    last.is_some() && last < decimals.take(CUT_SAMPLE).min()
}
