//! A growing set of byte strings, numbered in order of first appearance.

use hashbrown::{DefaultHashBuilder, HashTable};
use std::hash::{BuildHasher, Hasher};

/// Byte strings end to end, without an allocation for each.
#[derive(Default)]
pub struct Strings {
    pub bytes: Vec<u8>,
    pub ends: Vec<u64>,
}

impl Strings {
    pub fn push(&mut self, string: &[u8]) {
        self.bytes.extend_from_slice(string);
        self.ends.push(self.bytes.len() as u64);
    }

    #[inline]
    pub fn get(&self, index: usize) -> &[u8] {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.bytes[start as usize..self.ends[index] as usize]
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.len()).map(|index| self.get(index))
    }
}

impl<S: AsRef<[u8]>> FromIterator<S> for Strings {
    fn from_iter<I: IntoIterator<Item = S>>(strings: I) -> Self {
        let mut all = Self::default();
        strings.into_iter().for_each(|string| all.push(string.as_ref()));
        all
    }
}

#[derive(Default)]
pub struct Interner {
    strings: Strings,
    entries: HashTable<Entry>,
    hasher: DefaultHashBuilder,
}

/// Most words are short enough to be told from the entry alone, without a look at the strings.
struct Entry {
    sketch: Sketch,
    id: u32,
}

/// A string's length and some of its bytes: all of them, up to [`Sketch::WHOLE`].
#[derive(Clone, Copy, PartialEq)]
struct Sketch([u32; 3]);

impl Sketch {
    const WHOLE: usize = 8;

    #[inline]
    fn of(string: &[u8]) -> Self {
        let len = string.len() as u32;
        match (string.first_chunk(), string.last_chunk(), string) {
            (Some(&first), Some(&last), _) => {
                Self([len, u32::from_le_bytes(first), u32::from_le_bytes(last)])
            }
            (.., []) => Self([0; 3]),
            _ => {
                let [first, middle, last] = [0, len / 2, len - 1].map(|at| string[at as usize]);
                Self([len, u32::from_le_bytes([first, middle, last, 0]), 0])
            }
        }
    }
}

#[inline]
fn hash(hasher: &DefaultHashBuilder, string: &[u8]) -> u64 {
    let mut state = hasher.build_hasher();
    state.write(string);
    state.finish()
}

impl Interner {
    #[inline]
    pub fn find(&self, string: &[u8]) -> Option<u32> {
        let sketch = Sketch::of(string);
        let is_same = |entry: &Entry| {
            entry.sketch == sketch
                && (string.len() <= Sketch::WHOLE || self.strings.get(entry.id as usize) == string)
        };
        self.entries.find(hash(&self.hasher, string), is_same).map(|entry| entry.id)
    }

    pub fn intern(&mut self, string: &[u8]) -> u32 {
        self.find(string).unwrap_or_else(|| {
            let entry = Entry { sketch: Sketch::of(string), id: self.strings.len() as u32 };
            self.strings.push(string);
            let rehash = |entry: &Entry| hash(&self.hasher, self.strings.get(entry.id as usize));
            self.entries.insert_unique(hash(&self.hasher, string), entry, rehash).get().id
        })
    }

    pub fn strings(&self) -> &Strings {
        &self.strings
    }

    pub fn into_strings(self) -> Strings {
        self.strings
    }
}
