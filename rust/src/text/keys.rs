//! A fixed list of distinct keys with its index, in a form that can be mapped from a file.

use super::interner::Strings;
use super::key::{Key, KeyKind};
use crate::error::{Error, Result};
use crate::io::buffer::Buffer;
use crate::io::tensors::{TensorFile, TensorWriter};
use xxhash_rust::xxh3::xxh3_64;

const EMPTY: u32 = u32::MAX;

/// A mapped file may be damaged, so no accessor trusts the offsets or the index.
#[derive(Clone)]
pub struct Keys {
    kind: KeyKind,
    bytes: Buffer<u8>,
    ends: Buffer<u64>,
    /// Rows, placed by XXH3-64 of the key with linear probing. The length is a power of two.
    slots: Buffer<u32>,
}

impl Keys {
    /// The strings must be distinct.
    pub fn new(strings: Strings, kind: KeyKind) -> Self {
        let mut slots = vec![EMPTY; (strings.len() * 3 / 2 + 1).next_power_of_two()];
        let mask = slots.len() - 1;
        for (row, string) in strings.iter().enumerate() {
            let mut slot = xxh3_64(string) as usize & mask;
            while slots[slot] != EMPTY {
                slot = (slot + 1) & mask;
            }
            slots[slot] = row as u32;
        }
        Self { kind, bytes: strings.bytes.into(), ends: strings.ends.into(), slots: slots.into() }
    }

    pub fn select(&self, rows: impl IntoIterator<Item = usize>) -> Self {
        Self::new(rows.into_iter().map(|row| self.bytes(row)).collect(), self.kind)
    }

    pub fn kind(&self) -> KeyKind {
        self.kind
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn bytes(&self, row: usize) -> &[u8] {
        let ends = &*self.ends;
        let start = row.checked_sub(1).map_or(0, |before| ends[before]);
        self.bytes.get(start as usize..ends[row] as usize).unwrap_or_default()
    }

    pub fn key(&self, row: usize) -> Key {
        Key::from_stored(self.bytes(row), self.kind)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        (0..self.len()).map(|row| self.bytes(row))
    }

    pub fn find_bytes(&self, bytes: &[u8]) -> Option<usize> {
        let (slots, first) = (&*self.slots, xxh3_64(bytes) as usize);
        (0..slots.len())
            .map(|step| slots[first.wrapping_add(step) & (slots.len() - 1)] as usize)
            .take_while(|&row| row < self.len())
            .find(|&row| self.bytes(row) == bytes)
    }

    pub fn find(&self, key: &Key) -> Option<usize> {
        if key.kind() == self.kind { self.find_bytes(&key.bytes()) } else { None }
    }

    pub fn require(&self, key: &Key) -> Result<usize> {
        self.find(key).ok_or_else(|| self.unknown(key))
    }

    /// The error for a key that is not here, with the likeliest reason.
    pub fn unknown(&self, key: &Key) -> Error {
        let hint = match (self.kind, key) {
            (KeyKind::Text, Key::Integer(_)) => "; its keys are text, not ids or rows".into(),
            (KeyKind::Integer, Key::Text(_)) => "; its keys are integers".into(),
            (KeyKind::Integer, _) => String::new(),
            (KeyKind::Text, _) => match self.near_spellings(&key.to_string()).join(", ") {
                none if none.is_empty() => none,
                some => format!("; did you mean {some}?"),
            },
        };
        Error::UnknownWord(format!("{key:?} is not in the vocabulary{hint}"))
    }

    /// Programs catch this error in loops, so only single edits are tried, each through the index.
    fn near_spellings(&self, word: &str) -> Vec<String> {
        let lower = word.to_lowercase();
        let letters: Vec<char> = lower.chars().collect();
        if letters.len() > 40 {
            return Vec::new();
        }
        let mut title = letters.iter().take(1).flat_map(|c| c.to_uppercase()).collect::<String>();
        title.extend(letters.iter().skip(1));
        let recased = [lower.clone(), title, word.to_uppercase(), word.trim().replace(' ', "_")];
        let mut rows: Vec<_> =
            recased.iter().filter_map(|w| self.find_bytes(w.as_bytes())).collect();
        let (mut edits, mut spelling) = (Vec::new(), String::new());
        for at in 0..=letters.len() {
            let (before, after) = letters.split_at(at);
            let mut try_edit = |put: &[char], skip: usize| {
                spelling.clear();
                spelling.extend(before.iter().chain(put).chain(after.iter().skip(skip)));
                edits.extend(self.find_bytes(spelling.as_bytes()));
            };
            try_edit(&[], 1);
            if let [first, second, ..] = *after {
                try_edit(&[second, first], 2);
            }
            for letter in ('a'..='z').chain(letters.iter().copied().filter(|c| !c.is_ascii())) {
                try_edit(&[letter], 0);
                try_edit(&[letter], 1);
            }
        }
        edits.sort_unstable();
        rows.extend(edits);
        let mut seen = hashbrown::HashSet::new();
        rows.retain(|&row| seen.insert(row));
        rows.iter().take(3).map(|&row| format!("{:?}", self.key(row))).collect()
    }

    pub fn write<'a>(&'a self, name: &str, out: &mut TensorWriter<'a>) {
        out.field(name, &self.kind);
        out.list(&format!("{name}.bytes"), &self.bytes);
        out.list(&format!("{name}.ends"), &self.ends);
        out.list(&format!("{name}.slots"), &self.slots);
    }

    pub fn read(name: &str, file: &TensorFile) -> Result<Self> {
        let keys = Self {
            kind: file.field(name)?,
            bytes: file.list(&format!("{name}.bytes"))?,
            ends: file.list(&format!("{name}.ends"))?,
            slots: file.list(&format!("{name}.slots"))?,
        };
        file.require(keys.slots.len().is_power_of_two(), "the index has the wrong size")?;
        Ok(keys)
    }
}
