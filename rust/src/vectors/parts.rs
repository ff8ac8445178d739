//! The optional parts of a model, for vectors that come from another library or go to one.

use super::Vectors;
use crate::error::{Result, ensure};
use crate::text::key::KeyKind;
use serde_json::{Map, Value, json};

impl Vectors {
    /// These vectors with how often each word occurred, in row order.
    ///
    /// # Errors
    /// Unless there is one for each word.
    pub fn with_counts(mut self, counts: Vec<u64>) -> Result<Self> {
        let len = self.len();
        let given = counts.len();
        ensure!(len == given, Data, "{len} words but {given} counts: give one for each word");
        self.counts = Some(counts.into());
        Ok(self)
    }

    /// These vectors with output vectors, laid out as [`matrix`](Self::matrix).
    ///
    /// # Errors
    /// If its shape differs, or a number is not finite.
    pub fn with_context(mut self, context: Vec<f32>) -> Result<Self> {
        let len = self.len();
        let dim = self.dim();
        let given = context.len();
        ensure!(
            given == len * dim,
            Data,
            "context has {given} numbers: give {len} rows of {dim}, as in the matrix"
        );
        let checked = Self::new(self.words(), context, dim);
        let checked = checked.map_err(|fault| crate::Error::Data(format!("context: {fault}")))?;
        self.context = Some(checked.table);
        Ok(self)
    }

    /// These vectors with a record of how they were trained: see [`settings`](Self::settings).
    #[doc(hidden)]
    pub fn with_settings(mut self, settings: Map<String, Value>) -> Self {
        self.settings = settings;
        self
    }

    /// These vectors with the n-grams of `other`, which then answer for unseen words.
    #[doc(hidden)]
    pub fn with_subwords_of(mut self, other: &Self) -> Result<Self> {
        ensure!(self.key_kind() == KeyKind::Text, InputType, "integer ids have no n-grams");
        let dim = self.dim();
        let theirs = other.dim();
        ensure!(dim == theirs, Data, "the n-grams have dim {theirs}, but the words have dim {dim}");
        self.subwords.clone_from(&other.subwords);
        Ok(self)
    }

    /// These vectors with another tokeniser.
    #[doc(hidden)]
    pub fn with_tokenizer(mut self, tokenizer: crate::Tokenizer) -> Self {
        self.tokenization.tokenizer = tokenizer;
        self
    }

    /// How the model cuts text: its "tokenizer", "lowercase" and "stop_words".
    #[doc(hidden)]
    pub fn tokenization(&self) -> Value {
        json!(self.tokenization)
    }
}
