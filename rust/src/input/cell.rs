//! One value of a table, and what it is as a key, a number or a list.

use crate::base::error::{Error, Result, ensure};
use crate::base::key::{Key, quote};
use std::borrow::Cow;

/// Floats up to this hold every integer.
const EXACT: f64 = 9e15;

/// One value of a [`Table`](crate::Table).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cell<'a> {
    /// Empty, null or NaN.
    Missing,
    /// Text such as `NA`, which its file may mean as a missing value or as a name.
    Mark(&'a [u8]),
    /// Text. In a delimited file, numbers are text too.
    Text(Cow<'a, [u8]>),
    /// A whole number.
    Integer(i128),
    /// Any other number.
    Number(f64),
    /// Tokens, ids or labels.
    List(Vec<Cell<'a>>),
}

impl Cell<'_> {
    /// Without the white space around it. `None` if it is missing, blank or a list.
    pub(crate) fn text(&self) -> Option<Cow<'_, [u8]>> {
        match self {
            Self::Mark(text) => Some((*text).into()),
            Self::Text(text) => {
                Some(text.trim_ascii()).filter(|text| !text.is_empty()).map(Cow::from)
            }
            Self::Integer(number) => Some(number.to_string().into_bytes().into()),
            Self::Number(number) => Some(number.to_string().into_bytes().into()),
            Self::Missing | Self::List(_) => None,
        }
    }

    /// As a name, in which a number counts as its digits.
    pub(crate) fn name(&self) -> Result<Option<Cow<'_, [u8]>>> {
        match self {
            Self::Mark(mark) => {
                let mark = quote(mark);
                let fix = format!("set missing to [{mark}] if it is, or to [] if it is a name");
                Err(Error::ambiguous("missing", format!("{mark} may be a missing value: {fix}")))
            }
            Self::List(_) => Err(Error::InputType(
                "expected one value, not a list: a column of lists needs only column=".into(),
            )),
            _ => Ok(self.text()),
        }
    }

    /// As an item, an id or a label, which `what` says. Integers stay integers.
    pub(crate) fn key(&self, what: &str) -> Result<Option<Key>> {
        match *self {
            Self::Integer(id) => Ok(Some(Key::Integer(id))),
            // pandas turns a column of integers into floats if one is missing.
            Self::Number(id) if id.fract() == 0.0 && id.abs() < EXACT => {
                Ok(Some((id as i64).into()))
            }
            Self::Number(other) => {
                Err(Error::InputType(format!("{what} must be text or an integer, not {other}")))
            }
            _ => Ok(self.name()?.map(|name| name.into_owned().into())),
        }
    }

    /// As a finite number, which `what` names. `None` if it is missing.
    pub(crate) fn number(&self, what: &str) -> Result<Option<f64>> {
        if matches!(self, Self::Mark(_)) {
            return Ok(None);
        }
        let parse = |text: Cow<[u8]>| {
            let fault = || Error::Data(format!("{what} {} is not a number like 1.5", quote(&text)));
            number(&text).filter(|number: &f64| number.is_finite()).ok_or_else(fault)
        };
        self.name()?.map(parse).transpose()
    }

    /// The same, but a list if it is one that was written as text.
    pub(crate) fn with_list(self) -> Self {
        let items = if let Self::Text(text) = &self { list(text) } else { None };
        let cell = |item: Cow<[u8]>| Cell::Text(item.into_owned().into());
        items.map(|items| Self::List(items.into_iter().map(cell).collect())).unwrap_or(self)
    }
}

/// A number, which may have a decimal comma.
pub fn number<T: fast_float2::FastFloat>(text: &[u8]) -> Option<T> {
    let text = text.trim_ascii();
    fast_float2::parse(text).ok().or_else(|| {
        let comma = memchr::memchr(b',', text).filter(|at| at + 1 < text.len())?;
        let mut pointed = text.to_vec();
        pointed[comma] = b'.';
        fast_float2::parse(pointed).ok()
    })
}

/// For a number that may well be in the thousands.
pub fn refuse_grouping(text: &[u8]) -> Result<()> {
    let may_group = matches!(text, [b'1'..=b'9', .., b',', _, _, _]) && is_number(text);
    let fix = "write a point or none";
    ensure!(!may_group, Data, "the comma of {} may be decimal or not: {fix}", quote(text));
    Ok(())
}

pub fn is_number(text: &[u8]) -> bool {
    number::<f64>(text).is_some_and(f64::is_finite)
}

/// The items of a list of strings or numbers, as Python, NumPy, JSON or R writes it.
pub fn list(text: &[u8]) -> Option<Vec<Cow<'_, [u8]>>> {
    let mut rest = match text.trim_ascii() {
        [b'[', items @ .., b']'] | [b'c', b'(', items @ .., b')'] => items,
        [b'(' | b'{', items @ .., b')' | b'}'] if items.starts_with(b"'") => items,
        _ => return None,
    };
    let is_gap = |byte: &u8| *byte == b',' || byte.is_ascii_whitespace();
    let mut items = Vec::new();
    while let Some(start) = rest.iter().position(|byte| !is_gap(byte)) {
        let item;
        (item, rest) = match &rest[start..] {
            [mark @ (b'\'' | b'"'), quoted @ ..] => string(quoted, *mark)?,
            bare => {
                let (item, rest) =
                    bare.split_at(bare.iter().position(is_gap).unwrap_or(bare.len()));
                is_number(item).then(|| (item.into(), rest))?
            }
        };
        items.push(item);
    }
    Some(items)
}

/// The string that ends at `mark`, and what follows it. Python's escapes are turned into JSON's.
fn string(mut text: &[u8], mark: u8) -> Option<(Cow<'static, [u8]>, &[u8])> {
    let mut json = vec![b'"'];
    while *text.first()? != mark {
        let (piece, len): (&[u8], _) = match text {
            [b'\\', b'\'', ..] => (b"'", 2),
            [b'\\', b'x', ..] => (b"\\u00", 2),
            [b'\\', _, ..] => (&text[..2], 2),
            [b'"', ..] => (b"\\\"", 1),
            _ => (&text[..1], 1),
        };
        json.extend_from_slice(piece);
        text = &text[len..];
    }
    json.push(b'"');
    Some((serde_json::from_slice::<String>(&json).ok()?.into_bytes().into(), &text[1..]))
}
