//! Vectors for documents by latent semantic analysis, and their terms for an exact search.
//!
//! The SVD finds the topics that terms share, and drops the rare terms, which matter most in a
//! search. So the terms are kept too, and a search mixes both scores.

mod collection;
mod mix;
mod space;

use super::settings::trainer;
use super::{Job, Recipe};
use crate::base::control;
use crate::base::error::{Error, Result, Warning, ensure};
use crate::base::key::KeyKind;
use crate::corpus::Corpus;
use crate::model::vectors::{Provenance, Vectors};
use crate::text::stems::Language;
use crate::train::run::{AnyMethod, Method, run};
use collection::Collection;
use space::Space;

/// Among this many the SVD does not miss the held-out pieces, so it is not made again.
const PLENTY_OF_DOCUMENTS: usize = 100_000;
/// The commonest words show the language.
const TELLING_WORDS: usize = 2000;

trainer!(@all
    /// A vector for each document, keyed by its id or else its position from 0, and the terms that
    /// [`Vectors::find`] searches. The documents of a single text file are its lines.
    Retriever as "retriever" -> Vectors {
        /// The length of each vector. By default from 128 to 256, and more for more documents.
        dim: Option<usize> = None, in [1, 2000];
        /// Terms of fewer documents have no vector, but are still found. By default 2, and 1 for
        /// under a hundred documents.
        min_count: Option<u64> = None, in [0, 1e18];
        /// At most this many of the commonest terms have a vector. By default 100,000.
        max_vocab: Option<usize> = None, in [2, 1e18];
        /// The start of all random streams.
        seed: u64 = 1;
        /// The language of the stems and stop words, such as "english", or "none". By default it is
        /// told from the text.
        language: Option<Language> = None;
        /// The cosine's share of a score in `find`; the rest is BM25's. By default the one that
        /// best finds documents from pieces that were held out of them.
        mix: Option<f64> = None, in [0, 1];
        /// Power iterations of the randomised SVD.
        epochs: usize = 4, in [2, 1e6];
    }
);

/// More documents have more topics. A multiple of 32, up to `most`.
pub fn usual_dim(documents: usize, most: usize) -> usize {
    let dim = 128.0 * (documents as f64 / 1500.0).powf(0.35);
    (32 * (dim / 32.0).round() as usize).clamp(128.min(most), most)
}

impl Retriever {
    /// Takes over what must stay as it was.
    fn inherit(&mut self, old: &Vectors) -> Result<()> {
        let index = old.index.as_ref().filter(|_| old.word_vectors.is_some());
        let fault = "init must be a whole model of documents, as train_documents gives it";
        let index = index.ok_or_else(|| Error::Setting(fault.into()))?;
        let is_alike = *self.dim.get_or_insert(old.dim()) == old.dim()
            && *self.language.get_or_insert(index.language) == index.language;
        ensure!(is_alike, Setting, "init has another dim or language: leave them out");
        self.mix = self.mix.or_else(|| old.settings.get("mix")?.as_f64());
        Ok(())
    }
}

impl Recipe for Retriever {
    type Output = Vectors;

    fn learns_words(&self) -> bool {
        false
    }

    fn has_races(&self) -> bool {
        false
    }

    fn selects_words(&self) -> bool {
        false
    }

    fn usual_min_count(&self, corpus: &Corpus, has_init: bool) -> u64 {
        if corpus.documents().max(corpus.lines()) < 100 && !has_init { 1 } else { 2 }
    }

    fn prepare(&mut self, job: &Job) -> Result<AnyMethod<'static, Vectors>> {
        let (corpus, old) = (job.corpus()?, job.pretrained.as_ref());
        old.map_or(Ok(()), |old| self.inherit(old))?;
        let common = corpus.keys.iter().zip(corpus.counts.iter().copied()).take(TELLING_WORDS);
        let language = *self.language.get_or_insert_with(|| {
            let has_words = corpus.keys.kind() == KeyKind::Text && !corpus.holds_known_items();
            if has_words { Language::of(common, corpus.tokens()) } else { Language::None }
        });
        let collection = Collection::new(corpus, language, old)?;
        let (counts, documents) = (&collection.counts, collection.ids.len());
        let mut empty = collection.rows.iter().filter(|&&row| counts.row(row as usize).is_empty());
        if let Some(&first) = empty.next() {
            let (count, first) = (1 + empty.count(), collection.ids.key(first as usize));
            control::warn(Warning::EmptyTexts { count, of: collection.rows.len(), first })?;
        }
        self.dim.get_or_insert(usual_dim(documents, 256));
        self.max_vocab.get_or_insert(100_000);
        if self.mix.is_none() {
            let pieces = mix::pieces(&collection, self.seed);
            let trial = Space::new(self, collection.clone(), pieces, job)?.boxed();
            if documents >= PLENTY_OF_DOCUMENTS {
                return Ok(trial);
            }
            let trial = run(&trial, None, None, &Provenance::default(), &|_| Ok(()))?;
            self.mix = trial.settings["mix"].as_f64();
        }
        Ok(Space::new(self, collection, Vec::new(), job)?.boxed())
    }
}
