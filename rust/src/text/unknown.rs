//! The error for a word that has no vector.
//!
//! [`Error::UnknownWord`] holds a `String`, and programs match on that. So the message starts with
//! the word written without loss, and [`Error::unknown_word`] reads it back.

use super::key::Key;
use crate::error::{Error, quote};

const NOT_FOUND: &str = " is not in the vocabulary";
/// A message does not echo more than this.
const SPELT_BYTES: usize = 256;

impl Error {
    pub(crate) fn unknown(word: &Key, hint: &str) -> Self {
        Self::UnknownWord(format!("{}{NOT_FOUND}{hint}", spell(word)))
    }

    /// The word or id whose lookup failed. `None` for another error, and for a word of more than
    /// 256 bytes.
    ///
    /// ```
    /// let vectors = wordvec::Vectors::new(["tea"], vec![1.0], 1)?;
    /// let error = vectors.vector("milk").unwrap_err();
    /// assert_eq!(error.unknown_word(), Some("milk".into()));
    /// # Ok::<(), wordvec::Error>(())
    /// ```
    pub fn unknown_word(&self) -> Option<Key> {
        let Self::UnknownWord(message) = self else { return None };
        let Some(quoted) = message.strip_prefix('"') else {
            return message.split_once(NOT_FOUND)?.0.parse().ok().map(Key::Integer);
        };
        let (word, rest) = unescape(quoted)?;
        rest.starts_with(NOT_FOUND).then_some(Key::Text(word))
    }
}

/// A key as a literal, in which invisible characters and bytes that are not UTF-8 show.
pub fn spell(key: &Key) -> String {
    let bytes = match key {
        Key::Integer(id) => return id.to_string(),
        Key::Text(bytes) if bytes.len() > SPELT_BYTES => return quote(bytes),
        Key::Text(bytes) => bytes,
    };
    let mut spelt = String::new();
    for chunk in bytes.utf8_chunks() {
        let quoted = format!("{:?}", chunk.valid());
        spelt.push_str(&quoted[1..quoted.len() - 1]);
        spelt.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    format!("\"{spelt}\"")
}

/// The bytes that [`spell`] wrote after its opening quote, and what follows the closing one.
fn unescape(mut text: &str) -> Option<(Vec<u8>, &str)> {
    let mut bytes = Vec::new();
    loop {
        let (plain, marked) = text.split_at(text.find(['"', '\\'])?);
        bytes.extend(plain.bytes());
        if let Some(rest) = marked.strip_prefix('"') {
            return Some((bytes, rest));
        }
        let (escape, rest) = marked.split_at_checked(2)?;
        text = rest;
        match escape {
            r"\0" => bytes.push(0),
            r"\t" => bytes.push(b'\t'),
            r"\n" => bytes.push(b'\n'),
            r"\r" => bytes.push(b'\r'),
            r"\x" => {
                let (digits, rest) = text.split_at_checked(2)?;
                bytes.push(u8::from_str_radix(digits, 16).ok()?);
                text = rest;
            }
            r"\u" => {
                let (digits, rest) = text.strip_prefix('{')?.split_once('}')?;
                let letter = char::from_u32(u32::from_str_radix(digits, 16).ok()?)?;
                bytes.extend(letter.to_string().bytes());
                text = rest;
            }
            _ => bytes.push(escape.as_bytes()[1]),
        }
    }
}
