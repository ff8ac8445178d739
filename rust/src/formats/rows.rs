//! What the formats made of plain word-and-vector rows have in common.

use super::Format;
use crate::base::error::{Error, Result};
use crate::base::key::{KeyKind, quote};
use crate::base::{buffer::Buffer, control, memory::pages};
use crate::model::vectors::{Table, Vectors};
use crate::text::{interner::Interner, keys::Keys};
use base64::prelude::{BASE64_STANDARD, Engine};
use memmap2::MmapMut;
use std::path::Path;

pub const NO_WORDS: &str = "this is a matrix without words: read it with numpy.loadtxt or pandas, \
                            and give it to Vectors with its words";

/// Numbers as they are read.
enum Values {
    /// Huge pages take a fraction of the time to fill, but cannot grow.
    Reserved {
        pages: MmapMut,
        bytes: usize,
    },
    Growing(Vec<f32>),
}

impl Values {
    fn extend(&mut self, vector: &[f32]) -> Result<()> {
        match self {
            Self::Reserved { pages, bytes } => {
                let Some(room) = pages.get_mut(*bytes..*bytes + size_of_val(vector)) else {
                    *self = Self::Growing(bytemuck::cast_slice(&pages[..*bytes]).to_vec());
                    return self.extend(vector);
                };
                room.copy_from_slice(bytemuck::cast_slice(vector));
                *bytes += room.len();
            }
            Self::Growing(values) => {
                let bytes = 4 * (values.len() + vector.len()) as u128;
                values.try_reserve(vector.len()).map_err(|_| Error::OutOfMemory { bytes })?;
                values.extend_from_slice(vector);
            }
        }
        Ok(())
    }

    fn finish(self) -> Buffer<f32> {
        match self {
            Self::Reserved { pages, bytes } => Buffer::from_pages(pages, bytes),
            Self::Growing(mut values) => {
                values.shrink_to_fit();
                values.into()
            }
        }
    }
}

/// Collects the rows of a file.
pub struct Rows {
    pub dim: usize,
    /// The rows at which the reader is to stop.
    pub limit: Option<u64>,
    /// Whether the text ends in what seems to be part of a number.
    pub may_be_cut: bool,
    words: Interner,
    values: Values,
    norms: Vec<f32>,
    /// The rows read, repeated words included.
    read: u64,
    first_repeat: Option<String>,
}

impl Rows {
    /// Reserves `likely` rows, which the file's real length must bound, never a header alone.
    pub fn new(dim: usize, likely: u64, limit: Option<u64>) -> Self {
        let bytes = u128::from(likely.min(limit.unwrap_or(likely))) * dim as u128 * 4;
        let values = match (bytes > 0).then(|| pages(bytes)) {
            Some(Ok(pages)) => Values::Reserved { pages, bytes: 0 },
            _ => Values::Growing(Vec::new()),
        };
        Self {
            dim,
            limit,
            may_be_cut: false,
            words: Interner::default(),
            values,
            norms: Vec::new(),
            read: 0,
            first_repeat: None,
        }
    }

    pub fn read(&self) -> u64 {
        self.read
    }

    pub fn at_limit(&self) -> bool {
        self.limit == Some(self.read)
    }

    /// Adds a row unless its word has come before.
    pub fn push(&mut self, word: &[u8], vector: &[f32], norm: f32) -> Result<()> {
        self.read += 1;
        if (self.words.intern(word) as usize) < self.norms.len() {
            self.first_repeat.get_or_insert_with(|| quote(word));
            return Ok(());
        }
        self.values.extend(vector)?;
        self.norms.push(norm);
        Ok(())
    }

    /// Checks the number of rows against a header's. `advice` follows the complaint.
    pub fn expect(&self, count: u64, advice: &str, path: &Path) -> Result<()> {
        if self.read == count || self.at_limit() {
            return Ok(());
        }
        let found = self.read;
        let fault = format!(
            "the header's word count is wrong or the file is cut off: expected {count}, found {found}{advice}"
        );
        Err(Error::in_file(path, fault))
    }

    pub fn finish(self, path: &Path) -> Result<Vectors> {
        if self.read == 0 {
            return Err(Error::in_file(path, "the file holds no vectors"));
        }
        let words = self.words.into_strings();
        // DL4J writes every word so.
        let decode = |word: &[u8]| BASE64_STANDARD.decode(word.strip_prefix(b"B64:")?).ok();
        let decoded = words.iter().map(decode).collect::<Option<_>>();
        let keys = Keys::new(decoded.unwrap_or(words), KeyKind::Text);
        let table = Table::with_norms(self.values.finish(), self.norms.into(), self.dim);
        let vectors = Vectors::from_parts(keys, table);
        let path = path.display();
        if self.may_be_cut {
            control::warn(format!(
                "{path}: the file may be cut off: its last line has no line end, \
                 and its last number is shorter than those above it"
            ))?;
        }
        if let Some(word) = self.first_repeat {
            let dropped = self.read - vectors.len() as u64;
            control::warn(format!(
                "{path}: duplicate words, such as {word}, keep their first vector (rows dropped: {dropped})"
            ))?;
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
