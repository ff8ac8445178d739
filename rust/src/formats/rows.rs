//! What the formats made of plain word-and-vector rows have in common.

use super::Format;
use crate::error::{Error, Result, Warning, quote};
use crate::text::{interner::Interner, key::KeyKind, keys::Keys};
use crate::vectors::{Table, Vectors};
use std::path::Path;

/// Collects the rows of a file. It grows with what is read, never by what a header claims.
#[derive(Default)]
pub struct Rows {
    words: Interner,
    values: Vec<f32>,
    norms: Vec<f32>,
    /// The rows read, repeated words included.
    read: u64,
    first_repeat: Option<String>,
}

impl Rows {
    pub fn read(&self) -> u64 {
        self.read
    }

    /// Adds a row unless its word has come before.
    pub fn push(&mut self, word: &[u8], vector: &[f32], norm: f32) -> Result<()> {
        self.read += 1;
        if (self.words.intern(word) as usize) < self.norms.len() {
            self.first_repeat.get_or_insert_with(|| quote(word));
            return Ok(());
        }
        let bytes = 4 * (self.values.len() + vector.len()) as u128;
        self.values.try_reserve(vector.len()).map_err(|_| Error::OutOfMemory { bytes })?;
        self.values.extend_from_slice(vector);
        self.norms.push(norm);
        Ok(())
    }

    /// Checks the number of rows against a header's. `advice` follows the complaint.
    pub fn expect(&self, count: u64, advice: &str, path: &Path) -> Result<()> {
        if self.read == count {
            return Ok(());
        }
        let found = self.read;
        let fault = format!(
            "the header's word count is wrong or the file is cut off: expected {count}, found {found}{advice}"
        );
        Err(Error::in_file(path, fault))
    }

    pub fn finish(mut self, dim: usize, path: &Path) -> Result<Vectors> {
        if self.read == 0 {
            return Err(Error::in_file(path, "the file holds no vectors"));
        }
        self.values.shrink_to_fit();
        let keys = Keys::new(self.words.into_strings(), KeyKind::Text);
        let table = Table::with_norms(self.values.into(), self.norms.into(), dim);
        let mut vectors = Vectors::from_parts(keys, table);
        if let Some(word) = self.first_repeat {
            let (path, dropped) = (path.display(), self.read - vectors.len() as u64);
            vectors.warnings.push(Warning(format!(
                "{path}: duplicate words, such as {word}, keep their first vector (rows dropped: {dropped})"
            )));
        }
        Ok(vectors)
    }
}

/// Refuses to write a word that would not be read back as it is. `rule` says which those are.
pub fn require_writable(
    vectors: &Vectors,
    format: Format,
    rule: &str,
    breaks_rule: impl Fn(&[u8]) -> bool,
) -> Result<()> {
    vectors.keys.iter().find(|word| breaks_rule(word)).map_or(Ok(()), |word| {
        Err(Error::Data(format!(
            "cannot save {} in the {format} format, where {rule}: use the native format",
            quote(word)
        )))
    })
}
