//! The files of models: one module for each format, and one that tells them apart.

mod binary;
mod classifier;
mod detect;
mod encoding;
mod fasttext;
mod fields;
mod load;
mod native;
mod projector;
mod rows;
mod table;
#[cfg(test)]
mod tests;
mod text;

use crate::base::error::{Error, Result};
use crate::base::{atomic, control, ending};
use crate::model::vectors::Vectors;
use std::{fmt, path::Path, str::FromStr};

pub use load::LoadOptions;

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
    /// GloVe's text format: word2vec's without the header.
    GloVe,
    /// The text that `spacy init vectors` reads: word2vec's, with UTF-8 words that have no spaces.
    Spacy,
    /// A folder for TensorBoard's projector. It cannot be loaded again.
    Projector,
}

impl Format {
    const ALL: [Self; 7] = [
        Self::Native,
        Self::Word2Vec,
        Self::Word2VecBinary,
        Self::FastText,
        Self::GloVe,
        Self::Spacy,
        Self::Projector,
    ];
    /// The names that `parse` takes and `to_string` gives.
    pub const NAMES: &[&str] =
        &["native", "word2vec", "word2vec-binary", "fasttext", "glove", "spacy", "projector"];

    /// word2vec's text for a name that ends in `.txt` or `.vec`, and otherwise the native format.
    ///
    /// # Errors
    /// If the name promises compression, or another program's format.
    pub fn by_name(path: impl AsRef<Path>) -> Result<Self> {
        if ending::is_among(path.as_ref(), ending::TEXT) {
            return Ok(Self::Word2Vec);
        }
        ending::check_native_name(path.as_ref()).map(|()| Self::Native)
    }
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

impl Vectors {
    /// Reads a file of any format, told by its content.
    ///
    /// # Errors
    /// If the file cannot be read, is damaged or could be read in two ways: see [`LoadOptions`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        LoadOptions::new().load(path)
    }

    /// Writes the format that [the name says](Format::by_name). If that fails, an older file is left
    /// as it was.
    ///
    /// # Errors
    /// If the file cannot be written, or its name promises a format that is not written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save_as(&path, Format::by_name(&path)?)
    }

    /// Writes the given format. If that fails, an older file is left as it was.
    ///
    /// # Errors
    /// If the file cannot be written, or the format cannot hold one of the words.
    pub fn save_as(&self, path: impl AsRef<Path>, format: Format) -> Result<()> {
        let path = path.as_ref();
        ending::refuse_compressed(path)?;
        control::begin("saving", "files", None);
        match format {
            Format::Native => atomic::write(path, |out| native::writer(self).write(out)),
            Format::FastText => fasttext::save(self, path),
            Format::Word2Vec | Format::GloVe | Format::Spacy => text::save(self, format, path),
            Format::Word2VecBinary => binary::save(self, path),
            Format::Projector => projector::save(self, path),
        }
    }

    /// The bytes of the native file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        native::writer(self).write(&mut bytes).expect("writing to memory cannot fail");
        bytes
    }

    /// The same vectors in this process's own memory. A loaded native file is mapped; after this,
    /// it may be overwritten in place, or its disk taken away.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`] if they do not fit.
    pub fn into_owned(self) -> Result<Self> {
        let bytes = native::writer(&self).into_buffer()?;
        let owned = native::read(&native::parse(bytes, Path::new("<memory>"))?)?;
        Ok(Self { warnings: self.warnings, ..owned })
    }

    /// Vectors from the bytes of a native file.
    ///
    /// # Errors
    /// If they are damaged, or of another format.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        native::read(&native::parse(bytes.to_vec().into(), Path::new("<bytes>"))?)
    }
}
