//! From a path to the reader of its format.

use super::detect::{self, Shape};
use super::fields::is_fraction;
use super::rows::{NO_WORDS, Rows};
use super::{binary, encoding, fasttext, native, table, text};
use crate::base::error::{Error, Result, ensure};
use crate::base::tensors::{self, TensorFile};
use crate::base::{control, options::options};
use crate::input::bytes::{self, Input};
use crate::input::{cell::is_number, dialect::Dialect, text::decode};
use crate::model::vectors::Vectors;
use encoding_rs::Encoding;
use std::io::{self, Read};
use std::path::Path;

/// Enough of a file's start to tell the formats that have a signature.
const SIGNATURE_BYTES: usize = 64;

options!(
    /// How to read a vector file, where [`Vectors::load`] is not enough.
    #[derive(Clone, Debug, serde::Deserialize)]
    #[serde(default)]
    pub struct LoadOptions {
        /// The separator and header of a table, and the encoding of the words in any format. By
        /// default their bytes are kept.
        #[serde(flatten)]
        dialect: Dialect,
        /// Reads only this many rows, from the first. A subword model keeps all its n-grams.
        limit: Option<usize>,
        /// The file to read, in a zip that holds several.
        member: Option<String>,
    }
);

impl LoadOptions {
    /// Reads a file of any format, compressed or not; "-" is standard input.
    ///
    /// # Errors
    /// If an option is not usable, or the file cannot be read, is damaged or is of another format.
    /// Where it could be read in two ways, the message names the option that settles it.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Vectors> {
        self.check()?;
        let _call = control::call();
        control::begin("loading", "bytes", bytes::size(path.as_ref()));
        let vectors = bytes::read(path.as_ref(), self.member.as_deref(), |input| self.read(input))?;
        control::report()?;
        Ok(Vectors { warnings: control::warnings(), ..vectors })
    }

    /// Refuses options that are not usable. Loading does this first.
    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        ensure!(self.limit != Some(0), Setting, "limit must be at least 1");
        self.dialect.check()
    }

    /// Checks every byte of a native file against its checksum. False for a format that has none.
    ///
    /// # Errors
    /// If the file cannot be read, or does not match its checksum.
    pub fn verify(&self, path: impl AsRef<Path>) -> Result<bool> {
        bytes::read(
            path.as_ref(),
            self.member.as_deref(),
            |mut input| match tensors::has_signature(&input.peek(SIGNATURE_BYTES)?) {
                true => {
                    let (path, bytes) = (input.path, native::bytes(input)?);
                    TensorFile::of_any_kind(bytes, path)?.verify().map(|()| true)
                }
                false => Ok(false),
            },
        )
    }

    fn read(&self, mut input: Input) -> Result<Vectors> {
        let limit = self.limit.unwrap_or(usize::MAX);
        let (head, path) = (input.peek(SIGNATURE_BYTES)?, input.path);
        let marked = Encoding::for_bom(&head).map(|(marked, _)| marked);
        let mut encoding = marked.or(self.dialect.named_encoding()?);
        let mut vectors = if tensors::has_signature(&head) {
            let vectors = native::read(&native::open(input)?)?;
            match limit < vectors.len() {
                true => vectors.subset(vectors.words().take(limit))?,
                false => vectors,
            }
        } else if fasttext::matches(&head) {
            fasttext::read(input.stream, &head, limit, path)?
        } else if encoding.take_if(|own| marked.is_some() || !own.is_ascii_compatible()).is_some() {
            self.read_rows(decode(input, &self.dialect)?)?
        } else {
            self.read_rows(input)?
        };
        if let Some(encoding) = encoding {
            encoding::decode_words(&mut vectors, encoding, path)?;
        }
        Ok(vectors)
    }

    /// Reads one of the formats that have no signature.
    fn read_rows(&self, mut input: Input) -> Result<Vectors> {
        let (head, path) = (input.peek(detect::HEAD_BYTES)?, input.path);
        let shape = detect::shape(&head, &self.dialect, path)?;
        if let Shape::Text { start, .. } | Shape::Binary { start, .. } = shape {
            io::copy(&mut input.stream.by_ref().take(start as u64), &mut io::sink())
                .map_err(Error::file("read", path))?;
        }
        let size = input.size.unwrap_or(0);
        let limit = self.limit.map(|rows| rows as u64);
        // A limit past the header's count must not hide that the count is wrong.
        let limit_within =
            |count: Option<u64>| limit.filter(|&rows| count.is_none_or(|count| rows <= count));
        let lines_in = |text: &[u8]| memchr::memchr_iter(b'\n', text).count() as u64;
        let vectors = match shape {
            Shape::Text { count, dim, start } => {
                // Without a header, the lines so far and a quarter more. One more row is GloVe's <unk>.
                let guess = || (size / head.len() as u64 + 1) * lines_in(&head) * 5 / 4;
                let likely =
                    count.unwrap_or_else(guess).saturating_add(1).min(size / 2 / dim as u64);
                let rows = Rows::new(dim, likely, limit_within(count));
                text::read(input.stream, count, rows, lines_in(&head[..start]), path)?
            }
            Shape::Binary { count, dim, .. } => {
                let rows =
                    Rows::new(dim, count.min(size / 4 / dim as u64), limit_within(Some(count)));
                binary::read(input.stream, count, rows, path)?
            }
            Shape::Table => table::read(input, &self.dialect, limit)?,
        };
        let states_dim = !matches!(shape, Shape::Table | Shape::Text { count: None, .. });
        if !states_dim && self.dialect.header.is_none() && are_measurements(&vectors) {
            let fix = "If the first column does hold the words, set header to True or False";
            return Err(Error::in_file(path, format!("{NO_WORDS}. {fix}")));
        }
        Ok(vectors)
    }
}

/// Whether the words are all numbers, and not only integers, which are ids.
fn are_measurements(vectors: &Vectors) -> bool {
    vectors.keys.iter().all(is_number) && vectors.keys.iter().any(is_fraction)
}

impl Vectors {
    /// The checksum that a native file states, which tells one model from another without
    /// reading either. `None` for anything that loading would not map.
    #[doc(hidden)]
    pub fn file_checksum(path: impl AsRef<Path>) -> Option<u64> {
        tensors::stated_checksum(&bytes::regular_file(path.as_ref())?)
    }
}
