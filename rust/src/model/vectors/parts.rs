//! The optional parts of a model, for vectors that come from another library or go to one.

use super::{Predictor, Vectors};
use crate::base::error::{Result, ensure};
use crate::base::key::KeyKind;
use crate::text::ngrams::Ngrams;
use serde_json::{Map, Value, json};
use std::borrow::Cow;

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
        let checked = checked
            .map_err(|fault| crate::base::error::Error::Data(format!("context: {fault}")))?;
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

    /// The inner nodes of the hierarchical loss's tree, end to end.
    #[doc(hidden)]
    pub fn tree(&self) -> Option<Cow<'_, [f32]>> {
        match &self.predictor {
            Some(Predictor::Tree(nodes)) => Some(nodes.all()),
            _ => None,
        }
    }

    /// These vectors with such nodes.
    #[doc(hidden)]
    pub fn with_tree(mut self, nodes: Vec<f32>) -> Result<Self> {
        let tree = Predictor::Tree(Self::new(1..self.len() as u64, nodes, self.dim())?.table);
        ensure!(tree.fits(&self), Data, "a tree needs counts, and a node for each word but one");
        self.predictor = Some(tree);
        Ok(self)
    }

    /// These vectors as those of documents, with those of their words.
    #[doc(hidden)]
    pub fn with_word_vectors(mut self, words: &Self) -> Result<Self> {
        let has_counts = words.counts().is_some_and(|counts| !counts.contains(&0));
        ensure!(
            has_counts && words.dim() == self.dim(),
            Data,
            "the words need counts, and this dim"
        );
        self.word_vectors = Some(words.clone().into());
        Ok(self)
    }

    /// The buckets that have a row, and those rows end to end.
    #[doc(hidden)]
    pub fn ngram_rows(&self) -> Option<(&[u32], Cow<'_, [f32]>)> {
        self.subwords.as_ref().map(|subwords| (&subwords.buckets[..], subwords.table.all()))
    }

    /// The bucket of each of a word's n-grams.
    #[doc(hidden)]
    pub fn ngram_buckets(word: &[u8], minn: usize, maxn: usize, buckets: u32) -> Vec<u32> {
        let mut found = Vec::new();
        Ngrams { minn, maxn, buckets }.each(word, |_, bucket| found.push(bucket));
        found
    }

    /// These vectors with another tokeniser.
    #[doc(hidden)]
    pub fn with_tokenizer(mut self, tokenizer: crate::text::tokenizer::Tokenizer) -> Self {
        self.tokenization.tokenizer = tokenizer;
        self
    }

    /// How the model cuts text: its "tokenizer", "lowercase" and "stop_words".
    #[doc(hidden)]
    pub fn tokenization(&self) -> Value {
        json!(self.tokenization)
    }
}
