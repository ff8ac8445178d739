//! Which documents have which terms: what a model of documents keeps beside their vectors.

use crate::base::tensors::{TensorFile, TensorWriter};
use crate::base::{buffer::Buffer, error::Result};
use crate::corpus::{cooccur::sparse::Sparse, vocabulary::DROPPED};
use crate::text::{keys::Keys, stems::Language};

/// BM25's usual `k1` and `b`.
const SATURATION: f32 = 1.2;
const LENGTH_SHARE: f32 = 0.75;

#[derive(Clone)]
pub struct Index {
    pub language: Language,
    pub terms: Keys,
    /// How much each term counts in a search.
    pub weights: Buffer<f32>,
    /// For each term, the row of one of its words among the word vectors, or `DROPPED`.
    pub word_rows: Buffer<u32>,
    /// A row for each term, with its count in each document.
    pub postings: Sparse,
    /// Each document's length, as a multiple of the mean.
    pub lengths: Buffer<f32>,
}

impl Index {
    /// From 0 to 1: how far a count shows that a document of that length is about its term (BM25).
    #[inline]
    pub fn strength(count: f32, length: f32) -> f32 {
        count / (count + SATURATION * (1.0 - LENGTH_SHARE + LENGTH_SHARE * length))
    }

    /// For some of the documents, in their order. Their scores stay as they were.
    pub fn select(&self, documents: &[usize]) -> Result<Self> {
        let postings = self.postings.select(0..self.terms.len(), documents)?;
        let lengths = documents.iter().map(|&row| self.lengths[row]).collect();
        Self { postings, lengths, ..self.clone() }.without_unused()
    }

    /// Without the terms that have neither a document nor a vector, such as a name in a removed text.
    pub fn without_unused(self) -> Result<Self> {
        let is_used =
            |&term: &usize| !self.postings.row(term).is_empty() || self.word_rows[term] != DROPPED;
        let used = Vec::from_iter((0..self.terms.len()).filter(is_used));
        if used.len() == self.terms.len() {
            return Ok(self);
        }
        let documents = Vec::from_iter(0..self.lengths.len());
        Ok(Self {
            terms: self.terms.select(used.iter().copied()),
            weights: used.iter().map(|&term| self.weights[term]).collect(),
            word_rows: used.iter().map(|&term| self.word_rows[term]).collect(),
            postings: self.postings.select(used.iter().copied(), &documents)?,
            ..self
        })
    }

    pub fn write<'a>(&'a self, out: &mut TensorWriter<'a>) {
        out.field("language", &self.language);
        self.terms.write("terms", out);
        out.list("terms.weights", &self.weights);
        out.list("terms.word_rows", &self.word_rows);
        self.postings.write("postings.", out);
        out.list("lengths", &self.lengths);
    }

    pub fn read(file: &TensorFile, documents: usize, words: usize) -> Result<Self> {
        let is_size = |value: f32| (0.0..f32::INFINITY).contains(&value);
        let terms = Keys::read("terms", file)?;
        let this = Self {
            language: file.field("language")?,
            weights: file.list("terms.weights")?,
            word_rows: file.list("terms.word_rows")?,
            postings: Sparse::read("postings.", file, [terms.len(), documents], is_size)?,
            lengths: file.list("lengths")?,
            terms,
        };
        let is_sound = [this.weights.len(), this.word_rows.len()] == [this.terms.len(); 2]
            && this.lengths.len() == documents
            && this.weights.iter().chain(&*this.lengths).copied().all(is_size)
            && this.word_rows.iter().all(|&row| row == DROPPED || (row as usize) < words);
        file.require(is_sound, "its terms are out of range")?;
        Ok(this)
    }
}
