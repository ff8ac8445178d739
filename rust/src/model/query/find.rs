//! Finding documents by a text: by the cosine of its vector, and by BM25 on its terms.

use super::bonus::Bonuses;
use super::search::{Boost, Target};
use super::{Metric, SearchOptions, SearchResult, warn_of_empty_texts};
use crate::base::control::{self, Watch};
use crate::base::error::{Error, Result};
use crate::base::{key::Key, memory};
use crate::corpus::cooccur::sparse::Entry;
use crate::corpus::vocabulary::DROPPED;
use crate::model::vectors::{Part, Table, Vectors, index::Index};
use crate::text::{Text, stems::Stems};
use rayon::prelude::*;
use wordvec_kernels::dense;

/// Each term once, rising, with its count.
pub(crate) fn counted(terms: impl IntoIterator<Item = u32>) -> Vec<Entry> {
    let mut terms = Vec::from_iter(terms);
    terms.sort_unstable();
    let runs = terms.chunk_by(|a, b| a == b);
    runs.map(|run| Entry { column: run[0], value: run.len() as f32 }).collect()
}

impl Index {
    /// Sets `out` to the unit vector of a text with these terms, or to zeros.
    pub(crate) fn embed(word_rows: &[u32], words: &Table, terms: &[Entry], out: &mut [f32]) {
        out.fill(0.0);
        for term in terms.iter().filter(|term| word_rows[term.column as usize] != DROPPED) {
            let row = words.row(word_rows[term.column as usize] as usize);
            dense::add_scaled(out, 1.0 + term.value.ln(), &row);
        }
        dense::normalize(out);
    }

    /// Sets each document's BM25 score for a query with these terms.
    pub(crate) fn score(&self, terms: &[Entry], scores: &mut Bonuses) {
        scores.clear();
        for term in terms {
            let weight = term.value * self.weights[term.column as usize];
            for &Entry { column: document, value } in self.postings.row(term.column as usize) {
                let strength = Self::strength(value, self.lengths[document as usize]);
                scores.add(document as usize, weight * strength);
            }
        }
    }

    /// Each text's terms, and the words of all that no document has.
    fn terms_of(
        &self,
        words: &Vectors,
        texts: &[Text],
        watch: &Watch,
    ) -> Result<(Vec<Vec<Entry>>, Vec<Key>)> {
        let stems = Stems::new(self.language);
        let of_text = |text| {
            let (tokens, mut unknown) = (words.tokens_of(text)?, Vec::new());
            let terms = counted(tokens.iter().filter_map(|word| {
                let term = self.terms.find_bytes(&stems.term(&word.bytes()));
                unknown.extend(term.is_none().then(|| word.clone()));
                term.map(|term| term as u32)
            }));
            watch.check().map(|()| (terms, unknown))
        };
        let (terms, unknown): (_, Vec<_>) = texts.par_iter().map(of_text).collect::<Result<_>>()?;
        let mut unknown = unknown.concat();
        unknown.sort_unstable();
        unknown.dedup();
        Ok((terms, unknown))
    }

    /// The vectors of some texts, end to end.
    pub(crate) fn infer(&self, words: &Vectors, texts: &[Text]) -> Result<Vec<f32>> {
        const TEXTS_AT_ONCE: usize = 1 << 14;
        let dim = words.dim();
        let mut out = memory::filled(0.0, texts.len() * dim)?;
        control::begin("inferring", "texts", Some(texts.len() as u64));
        control::supervise(|watch| {
            for (out, texts) in out.chunks_mut(TEXTS_AT_ONCE * dim).zip(texts.chunks(TEXTS_AT_ONCE))
            {
                let rows = out.par_chunks_mut(dim).zip(self.terms_of(words, texts, watch)?.0);
                rows.for_each(|(out, terms)| {
                    Self::embed(&self.word_rows, &words.table, &terms, out)
                });
                watch.advance(texts.len() as u64);
            }
            Ok(())
        })?;
        warn_of_empty_texts(out.chunks(dim).map(|row| row.iter().all(|&x| x == 0.0)))?;
        Ok(out)
    }
}

impl Vectors {
    /// For each text, the documents that match it best. `options` give `k` and the filters.
    ///
    /// A [`Retriever`](crate::Retriever)'s score is `mix` times the cosine, plus the rest times BM25
    /// as a share of the best document's. The words that no document has are the result's `missing`.
    /// [`Doc2Vec`](crate::Doc2Vec)'s score is the cosine alone.
    ///
    /// ```
    /// use wordvec::{Corpus, Retriever, SearchOptions};
    ///
    /// let texts = Corpus::from_texts(["Cats purr.", "Engines roar.", "Ships sail."])?;
    /// let documents = Retriever::new().fit(&texts)?;
    /// let found = documents.find(&["a roaring engine".into()], &SearchOptions::new(1))?;
    /// assert_eq!(found.hits[0][0].0, 1);
    /// # Ok::<(), wordvec::Error>(())
    /// ```
    ///
    /// # Errors
    /// If these are not vectors of documents, or as for [`search`](Self::search).
    pub fn find(&self, texts: &[Text], options: &SearchOptions) -> Result<SearchResult> {
        self.require_part(Part::Words, "find")?;
        let no_documents = || {
            Error::Setting("find needs the vectors of documents, as train_documents gives them: for words, use search".into())
        };
        let words = self.word_vectors().ok_or_else(no_documents)?;
        let (dim, options) = (self.dim(), &options.clone().metric(Metric::Cosine));
        let Some(index) = &self.index else {
            let queries = self.infer(texts)?;
            return self.search(
                &Vec::from_iter(queries.chunks(dim).map(|row| row.to_vec().into())),
                options,
            );
        };
        let mix = self.settings.get("mix").and_then(|mix| mix.as_f64()).unwrap_or(0.5) as f32;
        control::begin("searching", "queries", Some(texts.len() as u64));
        control::supervise(|watch| {
            let (terms, missing) = index.terms_of(&words, texts, watch)?;
            let fill = |at: usize, scores: &mut Bonuses| {
                index.score(&terms[at], scores);
                let best = scores.iter().map(|hit| hit.1).fold(0.0, f32::max);
                scores.map(|score| (1.0 - mix) * score / best);
            };
            let boost = Some(Boost { factor: mix, fill: &fill });
            let found = self.find_terms(index, &terms, boost, options, watch)?;
            Ok(SearchResult { missing, ..found })
        })
    }

    /// A search by the vectors of some lists of terms. Runs on the current pool.
    pub(crate) fn find_terms(
        &self,
        index: &Index,
        terms: &[Vec<Entry>],
        boost: Option<Boost>,
        options: &SearchOptions,
        watch: &Watch,
    ) -> Result<SearchResult> {
        let target = |at: usize| {
            let mut vector = vec![0.0; self.dim()];
            let words = self.word_vectors.iter();
            words.for_each(|words| {
                Index::embed(&index.word_rows, &words.table, &terms[at], &mut vector)
            });
            Ok(Target::Vector(vector, Vec::new()))
        };
        self.search_table(&self.table, terms.len(), target, boost, options, watch)
    }
}
