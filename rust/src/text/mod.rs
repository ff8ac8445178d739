//! Keys, and how text becomes them.

mod alike;
pub mod interner;
pub mod keys;
pub mod ngrams;
pub mod phrases;
pub mod split;
pub mod stems;
pub mod tokenizer;

use crate::base::key::Key;

/// A text for a model to read. A `&str` converts into it.
#[derive(Clone, Debug, PartialEq)]
pub enum Text {
    /// To be cut as [`Vectors::tokenize`](crate::Vectors::tokenize) does.
    Raw(Vec<u8>),
    /// A list of tokens, read as the model's corpus would read it: the letter case, stop words
    /// and phrases apply.
    Sentence(Vec<Key>),
    /// Words or ids, looked up as they are.
    Tokens(Vec<Key>),
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self::Raw(text.into())
    }
}

impl Text {
    /// In bytes or tokens.
    pub(crate) fn size(&self) -> usize {
        match self {
            Self::Raw(bytes) => bytes.len(),
            Self::Sentence(tokens) | Self::Tokens(tokens) => tokens.len(),
        }
    }
}
