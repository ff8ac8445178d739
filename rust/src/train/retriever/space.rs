//! The SVD of a collection's sublinear TF-IDF, and the model that follows from its axes.
//!
//! A term's vector is its weight times its row of the axes. A text's vector is then the sum of its
//! terms', whether the text is a document or a query.

use super::Retriever;
use super::collection::Collection;
use super::mix::{Piece, choose_mix};
use crate::base::control::{self, Watch};
use crate::base::error::{Result, ensure};
use crate::base::spool::Spool;
use crate::corpus::cooccur::sparse::{BAND_ENTRIES, Entry, Sparse, SparseBuilder, bands, map_rows};
use crate::corpus::vocabulary::DROPPED;
use crate::model::transform::rotation;
use crate::model::vectors::{Step, Table, Vectors, index::Index};
use crate::text::stems::Stems;
use crate::train::Job;
use crate::train::run::{Method, Plan, Tally};
use crate::train::svd::iteration::{Config, Factors, TruncatedSvd};
use hashbrown::HashMap;
use rayon::prelude::*;
use std::{cmp::Reverse, ops::Range};
use wordvec_kernels::dense;

/// A stop word counts this much, so that it decides only where a query has nothing else.
const STOP_WEIGHT: f32 = 0.05;

pub struct Space {
    collection: Collection,
    /// All but its `word_rows`.
    index: Index,
    /// The terms that get a vector, commonest first.
    chosen: Vec<usize>,
    svd: TruncatedSvd,
    mix: Option<f64>,
    pieces: Vec<Piece>,
    old: Option<Vectors>,
    is_frozen: bool,
    budget: usize,
}

impl Space {
    pub fn new(
        settings: &Retriever,
        collection: Collection,
        pieces: Vec<Piece>,
        job: &Job,
    ) -> Result<Self> {
        let &Retriever { dim, seed, epochs, mix, .. } = settings;
        let (budget, tokens) = (control::budget() / 8, job.source.tokens());
        control::begin("weighing terms", "texts", Some(collection.ids.len() as u64));
        let (index, chosen, [matrix, transposed]) = control::supervise(|watch| {
            let index = index_of(&collection, budget, watch)?;
            let texts_with = |term: usize| index.postings.row(term).len() as u64;
            let mut has_word = vec![false; index.terms.len()];
            collection.term_of.iter().for_each(|&term| has_word[term as usize] = true);
            let is_common = |&term: &usize| {
                has_word[term] && Some(texts_with(term)) >= settings.min_count.max(Some(1))
            };
            let mut chosen = Vec::from_iter((0..index.terms.len()).filter(is_common));
            ensure!(
                !chosen.is_empty(),
                Data,
                "no word is in {} documents: lower min_count",
                settings.min_count.unwrap_or(1)
            );
            chosen.sort_by_key(|&term| Reverse(texts_with(term)));
            chosen.truncate(settings.max_vocab.unwrap_or(usize::MAX));
            let by_document = weigh(&collection, &pieces, &index.weights, &chosen, budget, watch)?;
            Ok((index, chosen, [by_document.transpose(budget, watch)?, by_document]))
        })?;
        let config =
            Config { dim: dim.unwrap_or(1), seed, power: 0.0, epochs, columns_are_words: false };
        let keys = index.terms.select(chosen.iter().copied());
        let svd = TruncatedSvd::new(matrix, transposed, config, keys, tokens);
        let (old, is_frozen) = (job.pretrained.clone(), job.is_frozen);
        Ok(Self { collection, index, chosen, svd, mix, pieces, old, is_frozen, budget })
    }

    /// Every word whose term has one of the axes' rows, commonest first, and a word of each term.
    fn words(&self, axes: &Table) -> Result<(Vectors, Vec<u32>)> {
        let Collection { words, term_of, .. } = &self.collection;
        let mut axis_of = vec![None; self.index.terms.len()];
        self.chosen.iter().enumerate().for_each(|(row, &term)| axis_of[term] = Some(row));
        let with_axis =
            |word: usize| Some((word, term_of[word] as usize, axis_of[term_of[word] as usize]?));
        let mut kept = Vec::from_iter((0..words.len()).filter_map(with_axis));
        kept.sort_by_key(|own| Reverse(words.counts[own.0]));
        let mut word_rows = vec![DROPPED; axis_of.len()];
        kept.iter().enumerate().rev().for_each(|(row, own)| word_rows[own.1] = row as u32);
        let row = |&(_, term, axis): &(usize, usize, usize)| {
            Vec::from_iter(axes.row(axis).iter().map(|x| x * self.index.weights[term]))
        };
        let keys = words.keys.select(kept.iter().map(|own| own.0));
        let mut vectors =
            Vectors::from_parts(keys, Table::from_rows(kept.iter().map(row), axes.dim())?);
        vectors.counts = Some(kept.iter().map(|own| words.counts[own.0]).collect());
        Ok((vectors, word_rows))
    }

    /// Turns the words so that they lie as near as they can to the old model's, or if that is
    /// frozen takes its words in their place. The old terms come first, and so keep their numbers.
    fn follow(&self, (words, word_rows): &mut (Vectors, Vec<u32>), watch: &Watch) -> Result<()> {
        let old =
            self.old.as_ref().and_then(|old| old.word_vectors.as_deref().zip(old.index.as_ref()));
        let Some((old_words, old_index)) = old else { return Ok(()) };
        if self.is_frozen {
            *words = old_words.clone();
            *word_rows = old_index.word_rows.to_vec();
            word_rows.resize(self.index.terms.len(), DROPPED);
            return Ok(());
        }
        let rows = word_rows
            .iter()
            .zip(&*old_index.word_rows)
            .filter(|rows| *rows.0 != DROPPED && *rows.1 != DROPPED);
        let pairs = Vec::from_iter(rows.map(|(&new, &old)| (new as usize, old as usize)));
        let side = |table: &Table, row: usize| table.row(row).into_owned();
        let both =
            |&(new, old): &(usize, usize)| [side(&words.table, new), side(&old_words.table, old)];
        let turn = rotation(&pairs, words.dim(), both, watch)?;
        words.apply(vec![Step::multiply(turn.as_ref())], watch)
    }

    /// The documents' vectors, which spill past the budget.
    fn documents(&self, (words, word_rows): &(Vectors, Vec<u32>), watch: &Watch) -> Result<Table> {
        const AT_ONCE: usize = 4096;
        let (counts, dim) = (&self.collection.counts, words.dim());
        let (mut values, mut norms) = (Spool::new(2 * self.budget), Vec::new());
        for first in (0..counts.rows()).step_by(AT_ONCE) {
            watch.check()?;
            let mut block = vec![0.0; AT_ONCE.min(counts.rows() - first) * dim];
            let rows = block.par_chunks_mut(dim).enumerate();
            rows.for_each(|(at, out)| {
                Index::embed(word_rows, &words.table, counts.row(first + at), out)
            });
            norms.extend(block.chunks(dim).map(dense::norm));
            values.extend(&block)?;
        }
        Ok(Table::with_norms(values.finish()?, norms.into(), dim))
    }
}

fn index_of(collection: &Collection, budget: usize, watch: &Watch) -> Result<Index> {
    let Collection { language, terms, counts, .. } = collection;
    let postings = counts.transpose(budget, watch)?;
    let (stems, documents) = (Stems::new(*language), counts.rows() as f32);
    let weight = |term: usize| {
        let with = postings.row(term).len() as f32;
        let rarity = ((documents - with + 0.5) / (with + 0.5)).ln_1p();
        if stems.is_stop(terms.bytes(term)) { STOP_WEIGHT * rarity } else { rarity }
    };
    let length = |row: usize| counts.row(row).iter().map(|entry| entry.value).sum::<f32>();
    let mean = (0..counts.rows()).map(|row| f64::from(length(row))).sum::<f64>() as f32 / documents;
    Ok(Index {
        language: *language,
        terms: terms.clone(),
        weights: (0..terms.len()).map(weight).collect(),
        word_rows: Vec::new().into(),
        lengths: (0..counts.rows()).map(|row| length(row) / mean).collect(),
        postings,
    })
}

/// Each document's weights for the chosen terms, at unit length. The pieces are left out, or the
/// SVD would tie their rare terms to the rest of their documents.
fn weigh(
    Collection { counts, .. }: &Collection,
    pieces: &[Piece],
    weights: &[f32],
    chosen: &[usize],
    budget: usize,
    watch: &Watch,
) -> Result<Sparse> {
    let mut column_of = vec![None; weights.len()];
    chosen.iter().zip(0..).for_each(|(&term, column)| column_of[term] = Some(column));
    let weighed = |&Entry { column: term, value }: &Entry| {
        let value = (1.0 + value.ln()) * weights[term as usize];
        Some(Entry { column: column_of[term as usize]?, value })
    };
    let rests: HashMap<_, _> = pieces.iter().map(|piece| (piece.row, &piece.rest[..])).collect();
    let row = |row: usize| {
        let terms = rests.get(&row).copied().unwrap_or(counts.row(row));
        let mut entries = Vec::from_iter(terms.iter().filter_map(weighed));
        let length = entries.iter().map(|own| own.value * own.value).sum::<f32>().sqrt();
        entries.iter_mut().for_each(|own| own.value *= dense::inverse(length));
        entries.sort_unstable_by_key(|own| own.column);
        watch.advance(1);
        entries
    };
    let mut out = SparseBuilder::new(budget);
    let bands = bands(counts.rows(), BAND_ENTRIES / 16, |row| counts.row(row).len() + 1);
    map_rows(&bands, watch, row, |_, entries| out.push_row(&entries))?;
    out.finish(chosen.len())
}

impl Method for Space {
    type State = Factors;
    type Output = Vectors;

    fn plan(&self) -> Plan {
        let plan = self.svd.plan();
        Plan { epochs: if self.is_frozen { 0 } else { plan.epochs }, ..plan }
    }

    fn start(&self, watch: &Watch) -> Result<Factors> {
        self.svd.start(watch)
    }

    fn train(
        &self,
        state: &mut Factors,
        epoch: usize,
        steps: Range<usize>,
        watch: &Watch,
    ) -> Result<Tally> {
        self.svd.train(state, epoch, steps, watch)
    }

    fn finish(&self, state: Factors, watch: &Watch) -> Result<Vectors> {
        let mut words = self.words(&self.svd.finish(state, watch)?.table)?;
        self.follow(&mut words, watch)?;
        let mut vectors =
            Vectors::from_parts(self.collection.ids.clone(), self.documents(&words, watch)?);
        vectors.index = Some(Index { word_rows: words.1.into(), ..self.index.clone() });
        vectors.word_vectors = Some(words.0.into());
        let mix = self.mix.map_or_else(|| choose_mix(&vectors, &self.pieces, watch), Ok)?;
        vectors.index = vectors.index.map(Index::without_unused).transpose()?;
        vectors.settings.insert("mix".into(), mix.into());
        Ok(vectors)
    }
}
