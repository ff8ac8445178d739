//! A word or an item id, as callers give and receive it.

use serde::{Deserialize, Serialize};
use std::{borrow::Cow, fmt};

/// What a vector belongs to. Anything that takes a word takes `impl Into<Key>`.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Key {
    /// Text, as bytes: files in the wild hold words that are not UTF-8.
    Text(Vec<u8>),
    /// An id in the range of `i64` or `u64`. It is never taken for a row number.
    Integer(i128),
}

/// Which variant of [`Key`] a vocabulary holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum KeyKind {
    /// Words.
    #[default]
    Text,
    /// 64-bit ids.
    Integer,
}

impl Key {
    /// The key as it is stored and exported: integers are their decimal digits.
    pub fn bytes(&self) -> Cow<'_, [u8]> {
        match self {
            Self::Text(bytes) => Cow::Borrowed(bytes),
            Self::Integer(id) => Cow::Owned(id.to_string().into_bytes()),
        }
    }

    pub(crate) fn kind(&self) -> KeyKind {
        match self {
            Self::Text(_) => KeyKind::Text,
            Self::Integer(_) => KeyKind::Integer,
        }
    }

    pub(crate) fn from_stored(bytes: &[u8], kind: KeyKind) -> Self {
        let id = || str::from_utf8(bytes).ok()?.parse().ok();
        let id = if kind == KeyKind::Integer { id() } else { None };
        id.map_or_else(|| Self::Text(bytes.into()), Self::Integer)
    }
}

/// A short quotation of users' bytes, in which invisible characters and stray bytes show.
pub(crate) fn quote(bytes: &[u8]) -> String {
    const SHOWN: usize = 80;
    let is_start = |&at: &usize| bytes.get(at).is_none_or(|byte| byte & 0xc0 != 0x80);
    let end = (SHOWN..SHOWN + 4).find(is_start).unwrap_or(SHOWN).min(bytes.len());
    let mut shown = String::new();
    for chunk in bytes[..end].utf8_chunks() {
        let quoted = format!("{:?}", chunk.valid());
        shown.push_str(&quoted[1..quoted.len() - 1]);
        shown.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    format!("\"{shown}\"{}", if end < bytes.len() { "..." } else { "" })
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&String::from_utf8_lossy(&self.bytes()))
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(bytes) => f.write_str(&quote(bytes)),
            Self::Integer(id) => id.fmt(f),
        }
    }
}

/// A string or a number; text that is not UTF-8 becomes `{"$bytes": [...]}`.
impl Serialize for Key {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Integer(id) => serializer.serialize_i128(*id),
            Self::Text(bytes) => match str::from_utf8(bytes) {
                Ok(text) => serializer.serialize_str(text),
                Err(_) => serializer.collect_map([("$bytes", bytes)]),
            },
        }
    }
}

macro_rules! keys_from {
    ($variant:ident, |$value:ident| $inner:expr, $($type:ty),*) => {
        $(impl From<$type> for Key {
            fn from($value: $type) -> Self {
                Self::$variant($inner)
            }
        })*
    };
}
keys_from!(Text, |text| text.as_bytes().into(), &str, &&str, &String);
keys_from!(Text, |bytes| bytes.into(), String, &[u8]);
keys_from!(Text, |bytes| bytes, Vec<u8>);
keys_from!(Integer, |id| id.into(), i32, u32, i64, u64);

impl From<&Key> for Key {
    fn from(key: &Key) -> Self {
        key.clone()
    }
}

impl PartialEq<&str> for Key {
    fn eq(&self, text: &&str) -> bool {
        matches!(self, Self::Text(bytes) if bytes == text.as_bytes())
    }
}
