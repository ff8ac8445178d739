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
    ids: HashTable<u32>,
    hasher: DefaultHashBuilder,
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
        let same = |&id: &u32| self.strings.get(id as usize) == string;
        self.ids.find(hash(&self.hasher, string), same).copied()
    }

    pub fn intern(&mut self, string: &[u8]) -> u32 {
        self.find(string).unwrap_or_else(|| {
            let id = self.strings.len() as u32;
            self.strings.push(string);
            let rehash = |&id: &u32| hash(&self.hasher, self.strings.get(id as usize));
            self.ids.insert_unique(hash(&self.hasher, string), id, rehash);
            id
        })
    }

    pub fn strings(&self) -> &Strings {
        &self.strings
    }

    pub fn into_strings(self) -> Strings {
        self.strings
    }
}
