//! Files whose words are not in UTF-8.

use crate::base::error::{Error, Result};
use crate::base::{control, key::quote};
use crate::model::vectors::Vectors;
use crate::text::{interner::Interner, keys::Keys};
use encoding_rs::Encoding;
use std::path::Path;

/// Turns the words into UTF-8. One that cannot be decoded stays as it is, with a warning:
/// word2vec cuts long words in the middle of a character.
pub fn decode_words(vectors: &mut Vectors, encoding: &'static Encoding, path: &Path) -> Result<()> {
    let name = encoding.name();
    let mut words = Interner::default();
    let mut undecoded = Vec::new();
    let mut has_changed = false;
    for (row, stored) in vectors.keys.iter().enumerate() {
        let decoded = encoding.decode_without_bom_handling_and_without_replacement(stored);
        if decoded.is_none() {
            undecoded.push(row);
        }
        let word = decoded.as_deref().map_or(stored, str::as_bytes);
        has_changed |= word != stored;
        if words.intern(word) as usize != row {
            let fault = format!("two words are both {} in {name}: check encoding", quote(word));
            return Err(Error::in_file(path, fault));
        }
    }
    let path = path.display();
    if let Some(&row) = undecoded.first() {
        control::warn(format!(
            "{path}: {} word(s), such as {}, are not valid {name} and were kept as bytes: \
             check encoding",
            undecoded.len(),
            quote(vectors.keys.bytes(row))
        ))?;
    }
    if has_changed && vectors.subwords.is_some() {
        control::warn(format!(
            "{path}: the n-grams were hashed in {name}, so only known words and unseen words in \
             ASCII get the model's vectors"
        ))?;
    }
    vectors.keys = Keys::new(words.into_strings(), vectors.keys.kind());
    Ok(())
}
