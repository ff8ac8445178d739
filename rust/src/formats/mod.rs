//! Vector files: one module for each format, and one that tells them apart.

mod binary;
mod detect;
mod fasttext;
mod native;
mod rows;
mod text;

use crate::control::Control;
use crate::error::{Error, Result};
use crate::io::{input, tensors};
use crate::vectors::Vectors;
use detect::Layout;
use std::{fmt, io, io::Read, path::Path, str::FromStr};

/// A format that vectors can be saved in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Keeps everything, and is memory-mapped when loaded.
    #[default]
    Native,
    /// word2vec's text format: words and vectors only.
    Word2Vec,
    /// word2vec's binary format: words and vectors only.
    Word2VecBinary,
    /// fastText's `.bin`, with every bucket.
    FastText,
}

impl Format {
    const ALL: [Self; 4] = [Self::Native, Self::Word2Vec, Self::Word2VecBinary, Self::FastText];
    /// The names that `parse` takes and `to_string` gives.
    pub const NAMES: &[&str] = &["native", "word2vec", "word2vec-binary", "fasttext"];
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Self::NAMES[*self as usize])
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|format| format.to_string() == name).ok_or_else(|| {
            Error::Setting(format!(
                "format must be one of {}, not {name:?}",
                Self::NAMES.join(", ")
            ))
        })
    }
}

/// How to read a vector file, where [`Vectors::load`] is not enough.
#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    header: Option<bool>,
}

impl LoadOptions {
    /// Everything is told from the file's content.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether the first line gives the word count and dim. By default it does if it is two integers.
    pub fn header(mut self, header: bool) -> Self {
        self.header = Some(header);
        self
    }

    /// Reads a file of any format, compressed or not; "-" is standard input.
    pub fn load(&self, path: impl AsRef<Path>, control: &Control) -> Result<Vectors> {
        let path = path.as_ref();
        let size = path.metadata().ok().filter(|about| about.is_file()).map(|about| about.len());
        control.begin("loading", "bytes", size);
        let (head, stream) = input::peek(input::open(path, control)?, 64, path)?;
        if tensors::has_signature(&head) {
            return native::load(stream, path);
        }
        if fasttext::matches(&head) {
            return fasttext::read(stream, &head, path);
        }
        let (head, mut stream) = input::peek(stream, detect::HEAD_BYTES as u64, path)?;
        let (layout, start) =
            detect::layout(&head, self.header).map_err(|fault| Error::in_file(path, fault))?;
        io::copy(&mut stream.by_ref().take(start as u64), &mut io::sink())
            .map_err(Error::file("read", path))?;
        let vectors = match layout {
            Layout::Text { count, dim } => {
                let lines = memchr::memchr_iter(b'\n', &head[..start]).count() as u64;
                text::read(stream, count, dim, lines, path, control)?
            }
            Layout::Binary { count, dim } => binary::read(stream, count, dim, path)?,
        };
        vectors.warnings.iter().try_for_each(|warning| control.warn(warning.to_string()))?;
        control.report()?;
        Ok(vectors)
    }
}

impl Vectors {
    /// Reads a file of any format, told by its content.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        LoadOptions::new().load(path, &Control::new())
    }

    /// Writes the native format. If that fails, an older file is left as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save_as(path, Format::Native)
    }

    /// Writes the given format. If that fails, an older file is left as it was.
    pub fn save_as(&self, path: impl AsRef<Path>, format: Format) -> Result<()> {
        match format {
            Format::Native => native::writer(self).save(path.as_ref()),
            Format::FastText => fasttext::save(self, path.as_ref()),
            Format::Word2Vec => text::save(self, path.as_ref()),
            Format::Word2VecBinary => binary::save(self, path.as_ref()),
        }
    }

    /// The bytes of the native file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        native::writer(self).write(&mut bytes).expect("writing to memory cannot fail");
        bytes
    }

    /// Vectors from the bytes of a native file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        native::read(bytes.to_vec().into(), Path::new("<bytes>"))
    }
}
