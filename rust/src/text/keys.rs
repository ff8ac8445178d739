//! A fixed list of distinct keys with its index, in a form that can be mapped from a file.

use super::alike::{self, Difference, KeySample, SAMPLED_KEYS};
use super::interner::Strings;
use crate::base::buffer::Buffer;
use crate::base::error::{Error, Result};
use crate::base::key::{Key, KeyKind, quote};
use crate::base::tensors::{TensorFile, TensorWriter};
use std::sync::OnceLock;
use xxhash_rust::xxh3::xxh3_64;

const EMPTY: u32 = u32::MAX;
const SUGGESTIONS: usize = 3;
/// Longer text is no word, and is not worth respelling.
const RESPELT_BYTES: usize = 256;

/// A mapped file may be damaged, so no accessor trusts the offsets or the index.
#[derive(Clone)]
pub struct Keys {
    kind: KeyKind,
    bytes: Buffer<u8>,
    ends: Buffer<u64>,
    /// Rows, placed by XXH3-64 of the key with linear probing. The length is a power of two.
    slots: Buffer<u32>,
    /// Found when a lookup first fails.
    sample: OnceLock<KeySample>,
}

impl PartialEq for Keys {
    fn eq(&self, other: &Self) -> bool {
        let is_shared = std::ptr::eq(&*self.ends, &*other.ends);
        is_shared || (self.kind == other.kind && self.iter().eq(other.iter()))
    }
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
        Self {
            kind,
            bytes: strings.bytes.into(),
            ends: strings.ends.into(),
            slots: slots.into(),
            sample: OnceLock::new(),
        }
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
        let slots = &*self.slots;
        let first = xxh3_64(bytes) as usize;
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
            (KeyKind::Text, Key::Text(word)) if word.len() <= RESPELT_BYTES => self.hint(word),
            _ => String::new(),
        };
        Error::UnknownWord { word: key.clone(), hint }
    }

    fn hint(&self, word: &[u8]) -> String {
        let sample = self.sample.get_or_init(|| {
            let step = self.len() / SAMPLED_KEYS + 1;
            KeySample::of((0..self.len()).step_by(step).map(|row| self.bytes(row)))
        });
        let Ok(word) = str::from_utf8(word) else {
            return "; it is not UTF-8: read its source with the encoding that it has".into();
        };
        let similar = self.similar_keys(word, sample);
        let suggest = |&(row, difference): &(usize, Difference)| {
            quote(self.bytes(row)) + &difference.remark()
        };
        let mut hint = Vec::from_iter(similar.iter().map(suggest)).join(", ");
        if !hint.is_empty() {
            hint = format!("; did you mean {hint}?");
        }
        let is_explained = similar.iter().any(|&(_, difference)| difference != Difference::Letter);
        if sample.has_other_encoding && !word.is_ascii() && !is_explained {
            hint += if hint.is_empty() { "; some" } else { " Some" };
            hint += " of its words are not UTF-8: load the file with encoding= set to theirs";
        }
        hint
    }

    /// The rows of look-alikes, or else those of the commonest words that are one edit away.
    fn similar_keys(&self, word: &str, sample: &KeySample) -> Vec<(usize, Difference)> {
        let mut found = Vec::new();
        alike::look_alikes(word, sample, |spelling, difference| {
            found.extend(self.find_bytes(spelling).map(|row| (row, difference)));
        });
        if found.is_empty() {
            alike::single_edits(word, |spelling| {
                found.extend(self.find_bytes(spelling).map(|row| (row, Difference::Letter)));
            });
            found.sort_unstable_by_key(|&(row, _)| row);
        }
        let mut seen = hashbrown::HashSet::new();
        found.retain(|&(row, _)| seen.insert(row));
        found.truncate(SUGGESTIONS);
        found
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
            sample: OnceLock::new(),
        };
        file.require(keys.slots.len().is_power_of_two(), "the index has the wrong size")?;
        Ok(keys)
    }
}
