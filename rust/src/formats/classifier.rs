//! Loading and saving a classifier in any format.

use super::{Format, fasttext, native};
use crate::base::error::{Error, Result};
use crate::base::{atomic, control, ending, tensors};
use crate::input::bytes;
use crate::model::classifier::{Classifier, stored};
use std::path::Path;

impl Classifier {
    /// Reads a native file, which is mapped, or fastText's `.bin` or `.ftz`.
    ///
    /// # Errors
    /// If the file cannot be read, is damaged, or holds no classifier.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        control::begin("loading", "bytes", bytes::size(path));
        bytes::read(path, None, |mut input| {
            let head = input.peek(64)?;
            if tensors::has_signature(&head) {
                stored::read(native::bytes(input)?, path)
            } else if fasttext::matches(&head) {
                fasttext::classifier::read(input.stream, &head, path)
            } else {
                let fault =
                    "this is no classifier: give wordvec's own file, or fastText's .bin or .ftz";
                Err(Error::in_file(path, fault))
            }
        })
    }

    /// Writes the native format, or fastText's for a name that ends in `.ftz`. If that fails, an
    /// older file is left as it was.
    ///
    /// # Errors
    /// If the file cannot be written, or its name promises another format.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        match ending::is_among(path.as_ref(), &["ftz"]) {
            true => self.save_as(path, Format::FastText),
            false => self.writer().save(path.as_ref()),
        }
    }

    /// Writes the native format or fastText's, which for a quantised model is a `.ftz`.
    ///
    /// # Errors
    /// If the file cannot be written, or the format cannot hold this model.
    pub fn save_as(&self, path: impl AsRef<Path>, format: Format) -> Result<()> {
        ending::refuse_compressed(path.as_ref())?;
        match format {
            Format::Native => atomic::write(path.as_ref(), |out| self.writer().write(out)),
            Format::FastText => fasttext::classifier::save(self, path.as_ref()),
            _ => Err(Error::Setting(format!(
                "a classifier's format is native or fasttext, not {format}"
            ))),
        }
    }
}
