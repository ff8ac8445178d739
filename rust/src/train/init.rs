//! Going on from earlier vectors.
//!
//! A row learns at the *pace* of its evidence: the share of its occurrences that the new text has.
//! A new word takes whole steps, while a word that the old text knew well hardly moves, so a
//! little text cannot undo what much text taught.

use crate::base::control;
use crate::base::error::{Result, ensure};
use crate::base::math::matrix::Matrix;
use crate::corpus::{Corpus, vocabulary::Vocabulary};
use crate::model::vectors::{Predictor, Table, Vectors};
use crate::text::keys::Keys;
use std::cmp::Reverse;
use std::ops::AddAssign;

/// The customary `min_count`, and so a guess at how often a model's rarest word was seen.
const RAREST_COUNT: f64 = 5.0;

/// How often the old text and the new had something.
#[derive(Clone, Copy, Default)]
pub struct Evidence {
    /// Weighted; infinite for what is frozen.
    old: f64,
    new: f64,
}

impl Evidence {
    /// The factor on a row's steps.
    pub fn pace(self) -> f32 {
        if self.old == 0.0 { 1.0 } else { (self.new / (self.old + self.new)) as f32 }
    }
}

impl AddAssign for Evidence {
    fn add_assign(&mut self, other: Self) {
        self.old += other.old;
        self.new += other.new;
    }
}

#[derive(Clone)]
pub struct Init {
    pub vectors: Vectors,
    /// What an occurrence in the old text counts for; infinite if its words are frozen.
    weight: f64,
    /// For each of the old rows, its row in the new model.
    rows: Vec<usize>,
    /// For each row of the new model.
    evidence: Vec<Evidence>,
}

impl Init {
    /// Also returns the new vocabulary: all old words, and the corpus's own that pass the limits.
    pub fn new(
        mut vectors: Vectors,
        weight: f64,
        corpus: &Corpus,
        (min_count, max_vocab): (u64, Option<usize>),
    ) -> Result<(Self, Vocabulary)> {
        let kind = vectors.key_kind();
        ensure!(
            kind == corpus.keys.kind(),
            InputType,
            "init and the corpus must both have words, or both integer ids"
        );
        warn_of_other_tokens(&vectors, corpus)?;
        if vectors.subwords.take_if(|subwords| !subwords.steps.is_empty()).is_some() {
            control::warn(
                "init's n-grams are not used, since its vectors were centred or normalised after \
                 training: start from the original model to keep them",
            )?;
        }
        let added = |word| corpus.keys.find_bytes(word).map_or(0, |row| corpus.counts[row]);
        let old = vectors.keys.iter().enumerate().map(|(row, word)| {
            let count = vectors.counts().map_or(0, |counts| counts[row]);
            (word, count.saturating_add(added(word)), Some(row))
        });
        let new =
            corpus.keys.iter().zip(corpus.counts()).take_while(|(_, count)| **count >= min_count);
        let new = new.filter(|(word, _)| vectors.keys.find_bytes(word).is_none());
        let room = max_vocab.map_or(usize::MAX, |most| most.saturating_sub(vectors.len()));
        let mut words: Vec<_> =
            old.chain(new.take(room).map(|(word, &count)| (word, count, None))).collect();
        ensure!(words.len() >= 2, Data, "need at least 2 words: lower min_count or add text");
        // A tree follows from the counts, so its nodes stay of use only if those stay as they are.
        let has_tree = matches!(vectors.predictor, Some(Predictor::Tree(_)));
        let kept_counts = vectors.counts().filter(|_| has_tree && words.len() == vectors.len());
        if let Some(counts) = kept_counts {
            words.iter_mut().zip(counts).for_each(|(word, &count)| word.1 = count);
        } else if vectors.counts.is_some() {
            // Without counts, the old order is all that is known of which words are common.
            words.sort_by_key(|&(_, count, _)| Reverse(count));
        }
        let mut rows = vec![0; vectors.len()];
        let mut evidence = Vec::with_capacity(words.len());
        for (row, &(word, _, old_row)) in words.iter().enumerate() {
            if let Some(old_row) = old_row {
                rows[old_row] = row;
            }
            let old = old_row.map_or(0.0, |old_row| weight * old_count(&vectors, old_row));
            evidence.push(Evidence { old, new: added(word) as f64 });
        }
        let keys = Keys::new(words.iter().map(|&(word, ..)| word).collect(), kind);
        let vocabulary =
            Vocabulary { keys, counts: words.iter().map(|&(_, count, _)| count).collect() };
        Ok((Self { vectors, weight, rows, evidence }, vocabulary))
    }

    /// Each old word's row in the new model, and in the old one.
    pub fn rows(&self) -> impl Iterator<Item = (usize, usize)> {
        self.rows.iter().copied().zip(0..)
    }

    /// Puts the rows of an old table at the start of their words' rows in `matrix`.
    pub fn copy_rows(&self, table: &Table, matrix: &mut Matrix) {
        for (row, old) in self.rows() {
            matrix.row_mut(row)[..table.dim()].copy_from_slice(&table.row(old));
        }
    }

    /// The old tree's nodes, if no word has been added.
    pub fn tree(&self) -> Option<&Table> {
        match &self.vectors.predictor {
            Some(Predictor::Tree(nodes)) if self.evidence.len() == self.rows.len() => Some(nodes),
            _ => None,
        }
    }

    /// The pace of each output row. Those that start afresh take whole steps.
    pub fn output_paces(&self) -> Vec<f32> {
        let mut paces = if self.vectors.context.is_some() { self.paces() } else { Vec::new() };
        paces.extend(vec![self.overall_pace(); self.tree().map_or(0, Table::len)]);
        paces
    }

    /// What the old text's counts are multiplied by. Frozen, they stay as they are.
    pub fn finite_weight(&self) -> f64 {
        if self.weight.is_finite() { self.weight } else { 1.0 }
    }

    /// That of each word of the new model.
    pub fn evidence(&self) -> &[Evidence] {
        &self.evidence
    }

    /// That of something which the old model has, but no count tells of.
    pub fn least_evidence(&self) -> Evidence {
        Evidence { old: self.weight, new: 0.0 }
    }

    /// That of each word of the new model.
    pub fn paces(&self) -> Vec<f32> {
        self.evidence.iter().map(|evidence| evidence.pace()).collect()
    }

    /// That of parameters which all words share.
    pub fn overall_pace(&self) -> f32 {
        let mut total = Evidence::default();
        self.evidence.iter().for_each(|&evidence| total += evidence);
        total.pace()
    }

    /// Keeps the old context vectors only if they suit the new model, and warns if none are left.
    pub fn keep_context(mut self, suits: impl Fn(&str) -> bool) -> Result<Self> {
        let model = self.vectors.settings.get("model").and_then(|model| model.as_str());
        if !suits(model.unwrap_or_default()) || self.vectors.context.is_none() {
            self.vectors.context = None;
            warn_of_fresh_context()?;
        }
        Ok(self)
    }

    /// Gives old words their old bits where training left them alone but for rounding, and keeps
    /// what else the new text cannot tell.
    pub fn restore(&self, trained: &mut Vectors) -> Result<()> {
        // A word that the new text lacks still moves with its n-grams.
        let keeps_all = trained.subwords.is_none() || self.weight.is_infinite();
        let mut rows: Vec<_> = (0..trained.len()).map(|row| (&trained.table, row)).collect();
        for (row, old) in self.rows() {
            if keeps_all && self.evidence[row].pace() == 0.0 {
                rows[row] = (&self.vectors.table, old);
            }
        }
        let rows = rows.into_iter().map(|(table, row)| table.row(row));
        trained.table = Table::from_rows(rows, trained.dim())?;
        // The new text's counts alone would pass for the whole truth; only a tree needs them.
        if self.vectors.counts.is_none() && !matches!(trained.predictor, Some(Predictor::Tree(_))) {
            trained.counts = None;
        }
        Ok(())
    }
}

/// How often the old text had the word of a row. Without counts, Zipf's law stands in for them.
fn old_count(vectors: &Vectors, row: usize) -> f64 {
    match vectors.counts() {
        Some(counts) => counts[row].max(1) as f64,
        None => RAREST_COUNT * vectors.len() as f64 / (row + 1) as f64,
    }
}

fn warn_of_other_tokens(old: &Vectors, corpus: &Corpus) -> Result<()> {
    let now = &corpus.tokenization;
    let is_same =
        old.tokenization.cuts_like(now) || old.for_prose().is_some_and(|own| own.cuts_like(now));
    if !old.history.is_empty() && !is_same {
        control::warn(
            "init was trained with another tokenizer, lowercase or stop_words than this corpus has. \
             The new model takes the corpus's, so a word may now have two spellings",
        )?;
    }
    Ok(())
}

pub fn warn_of_fresh_context() -> Result<()> {
    control::warn(
        "init has no context vectors that this model can use, so they start afresh, \
         and new words are placed less well: add some of the old text, if you have it",
    )
}
