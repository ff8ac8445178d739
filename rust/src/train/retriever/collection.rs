//! A corpus, and the documents of a model that it adds to, as counts of terms.

use crate::base::control::{self, Watch};
use crate::base::error::{Result, ensure};
use crate::base::{buffer::Buffer, key::KeyKind};
use crate::corpus::cooccur::sparse::{BAND_ENTRIES, Sparse, SparseBuilder, bands, map_rows};
use crate::corpus::{Corpus, documents::Spans, vocabulary::Vocabulary};
use crate::model::query::find::counted;
use crate::model::vectors::{Vectors, index::Index};
use crate::text::stems::{Language, Stems};
use crate::text::{interner::Interner, keys::Keys};
use crate::train::documents::documents_of;
use hashbrown::HashSet;
use rayon::prelude::*;

#[derive(Clone)]
pub struct Collection {
    pub language: Language,
    /// The old documents in their order, and then the new ones.
    pub ids: Keys,
    pub terms: Keys,
    /// A row for each document, with its count of each term.
    pub counts: Sparse,
    /// The corpus's words, and the old model's.
    pub words: Vocabulary,
    /// Each word's term.
    pub term_of: Buffer<u32>,
    /// The row of each of the corpus's documents.
    pub rows: Buffer<u32>,
    corpus: Corpus,
    spans: Spans,
}

impl Collection {
    pub fn new(corpus: &Corpus, language: Language, old: Option<&Vectors>) -> Result<Self> {
        let (spans, new_ids) = documents_of(corpus, old)?;
        let most = u32::MAX as usize - old.map_or(0, Vectors::len);
        ensure!(spans.len() < most, Data, "a model takes at most {} documents", u32::MAX);
        let budget = control::budget() / 8;
        control::begin("counting terms", "texts", Some(spans.len() as u64));
        control::supervise(|watch| {
            let (ids, rows) = joined(old.map(|old| &old.keys), &new_ids);
            let mut words = all_words(corpus, old.and_then(|old| old.word_vectors.as_deref()));
            let stems = Stems::new(language);
            let stem = |word| stems.term(words.keys.bytes(word));
            let mut stemmed: Vec<_> = (0..words.len()).into_par_iter().map(stem).collect();
            let mut terms = Interner::default();
            let old_index = old.and_then(|old| old.index.as_ref());
            old_index
                .iter()
                .flat_map(|old| old.terms.iter())
                .for_each(|term| _ = terms.intern(term));
            old_index.iter().for_each(|old| add_wordless(&mut words, &mut stemmed, old, &stems));
            let mut this = Self {
                language,
                ids,
                term_of: stemmed.iter().map(|term| terms.intern(term)).collect(),
                terms: Keys::new(terms.into_strings(), KeyKind::Text),
                counts: SparseBuilder::new(0).finish(0)?,
                words,
                rows,
                corpus: corpus.clone(),
                spans,
            };
            let old_counts =
                old_index.map(|old| old.postings.transpose(budget, watch)).transpose()?;
            this.counts = this.count(old_counts.as_ref(), budget, watch)?;
            Ok(this)
        })
    }

    /// The terms of one of the corpus's documents, in order.
    pub fn terms_in(&self, document: usize) -> impl Iterator<Item = u32> {
        let ids = self.corpus.stream[self.spans.of(document)].iter();
        ids.filter_map(|&id| {
            self.corpus.rows.get(id as usize).map(|&word| self.term_of[word as usize])
        })
    }

    /// A new document replaces the old one with its id.
    fn count(&self, old: Option<&Sparse>, budget: usize, watch: &Watch) -> Result<Sparse> {
        let mut source = vec![None; self.ids.len()];
        self.rows
            .iter()
            .zip(0u32..)
            .for_each(|(&row, document)| source[row as usize] = Some(document));
        let size = |row: usize| source[row].map_or(64, |own| self.spans.of(own as usize).len() + 1);
        let count = |row: usize| match source[row] {
            Some(document) => {
                watch.advance(1);
                counted(self.terms_in(document as usize))
            }
            None => old.map_or(Vec::new(), |old| old.row(row).into()),
        };
        let mut counts = SparseBuilder::new(budget);
        let bands = bands(self.ids.len(), BAND_ENTRIES / 16, size);
        map_rows(&bands, watch, count, |_, entries| counts.push_row(&entries))?;
        counts.finish(self.terms.len())
    }
}

/// The keys of both, each once, and the row there of each of `then`.
fn joined(first: Option<&Keys>, then: &Keys) -> (Keys, Buffer<u32>) {
    let Some(first) = first else { return (then.clone(), (0..then.len() as u32).collect()) };
    let mut all = Interner::default();
    first.iter().for_each(|key| _ = all.intern(key));
    let rows = then.iter().map(|key| all.intern(key)).collect();
    (Keys::new(all.into_strings(), then.kind()), rows)
}

/// An old term that had no vector has lost its words, so it stands for itself.
fn add_wordless(words: &mut Vocabulary, stemmed: &mut Vec<Vec<u8>>, old: &Index, stems: &Stems) {
    let has_word: HashSet<&[u8]> = stemmed.iter().map(Vec::as_slice).collect();
    let is_lost = |&(_, term): &(usize, &[u8])| {
        !has_word.contains(term) && !stems.is_stop(term) && words.keys.find_bytes(term).is_none()
    };
    let lost = Vec::from_iter(old.terms.iter().enumerate().filter(is_lost));
    drop(has_word);
    let count =
        |row: usize| old.postings.row(row).iter().map(|entry| entry.value as u64).sum::<u64>();
    let keys = words.keys.iter().chain(lost.iter().map(|own| own.1)).collect();
    let counts =
        words.counts.iter().copied().chain(lost.iter().map(|own| count(own.0).max(1))).collect();
    *words = Vocabulary { keys: Keys::new(keys, words.keys.kind()), counts };
    stemmed.extend(lost.iter().map(|own| own.1.to_vec()));
}

/// The corpus's words in their rows, and then those that only the old model has.
fn all_words(corpus: &Corpus, old: Option<&Vectors>) -> Vocabulary {
    let Some(old) = old else {
        return Vocabulary { keys: corpus.keys.clone(), counts: corpus.counts.clone() };
    };
    let (keys, rows) = joined(Some(&corpus.keys), &old.keys);
    let mut counts = corpus.counts.to_vec();
    counts.resize(keys.len(), 0);
    rows.iter()
        .zip(old.counts().unwrap_or_default())
        .for_each(|(&row, old)| counts[row as usize] += old);
    Vocabulary { keys, counts: counts.into() }
}
