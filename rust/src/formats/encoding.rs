//! Files whose words are not in UTF-8.

use crate::error::{Error, Result, Warning, quote};
use crate::io::input::Stream;
use crate::text::{interner::Interner, keys::Keys};
use crate::vectors::Vectors;
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::path::Path;

/// The text as UTF-8, if it is in an encoding such as UTF-16, in which even the numbers differ.
/// Also the encoding that its words then have. A byte order mark overrules `named`.
pub fn with_ascii_numbers<'a>(
    stream: Stream<'a>,
    head: &[u8],
    named: Option<&'static Encoding>,
) -> (Stream<'a>, Option<&'static Encoding>) {
    let marked = Encoding::for_bom(head).map(|(marked, _)| marked);
    match marked.or(named).filter(|encoding| !encoding.is_ascii_compatible()) {
        None => (stream, named.filter(|_| marked.is_none())),
        wide => (Box::new(DecodeReaderBytesBuilder::new().encoding(wide).build(stream)), None),
    }
}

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
        vectors.warnings.push(Warning(format!(
            "{path}: {} word(s), such as {}, are not valid {name} and were kept as bytes: \
             check encoding",
            undecoded.len(),
            quote(vectors.keys.bytes(row))
        )));
    }
    if has_changed && vectors.subwords.is_some() {
        vectors.warnings.push(Warning(format!(
            "{path}: the n-grams were hashed in {name}, so only known words and unseen words in \
             ASCII get the model's vectors"
        )));
    }
    vectors.keys = Keys::new(words.into_strings(), vectors.keys.kind());
    Ok(())
}
