//! Going on from earlier vectors.

use crate::Control;
use crate::corpus::{Corpus, vocabulary::Vocabulary};
use crate::error::{Result, ensure};
use crate::text::{keys::Keys, phrases::Phrases, tokenizer::Tokenization};
use crate::vectors::{Predictor, Table, Vectors};
use std::cmp::Reverse;

/// An AdaGrad sum so large that no step changes its row.
pub const FROZEN_SUM: f32 = 1e30;

#[derive(Clone)]
pub struct Init {
    pub vectors: Vectors,
    pub freeze: bool,
    /// For each of the old rows, its row in the new model.
    rows: Vec<usize>,
}

impl Init {
    /// Also returns the new vocabulary: all old words, and the corpus's own that pass the limits.
    pub fn new(
        mut vectors: Vectors,
        freeze: bool,
        corpus: &Corpus,
        (min_count, max_vocab): (u64, Option<usize>),
        control: &Control,
    ) -> Result<(Self, Vocabulary)> {
        let kind = vectors.key_kind();
        ensure!(
            kind == corpus.keys.kind(),
            InputType,
            "init and the corpus must both have words, or both integer ids"
        );
        warn_of_other_tokens(&vectors, corpus, control)?;
        if vectors.subwords.take_if(|subwords| !subwords.steps.is_empty()).is_some() {
            control.warn(
                "init's n-grams are not used, since its vectors were centred or normalised after \
                 training: start from the original model to keep them",
            )?;
        }
        let old = vectors.keys.iter().enumerate().map(|(row, word)| {
            let added = corpus.keys.find_bytes(word).map_or(0, |row| corpus.counts[row]);
            (
                word,
                vectors.counts().map_or(0, |counts| counts[row]).saturating_add(added),
                Some(row),
            )
        });
        let new =
            corpus.keys.iter().zip(corpus.counts()).take_while(|(_, count)| **count >= min_count);
        let new = new.filter(|(word, _)| vectors.keys.find_bytes(word).is_none());
        let room = max_vocab.map_or(usize::MAX, |most| most.saturating_sub(vectors.len()));
        let mut words: Vec<_> =
            old.chain(new.take(room).map(|(word, &count)| (word, count, None))).collect();
        ensure!(words.len() >= 2, Data, "need at least 2 words: lower min_count or add text");
        // Without counts, the old order is all that is known of which words are common.
        if vectors.counts.is_some() {
            words.sort_by_key(|&(_, count, _)| Reverse(count));
        }
        let mut rows = vec![0; vectors.len()];
        for (row, (.., old)) in words.iter().enumerate() {
            old.iter().for_each(|&old| rows[old] = row);
        }
        let keys = Keys::new(words.iter().map(|&(word, ..)| word).collect(), kind);
        let vocabulary =
            Vocabulary { keys, counts: words.iter().map(|&(_, count, _)| count).collect() };
        Ok((Self { vectors, freeze, rows }, vocabulary))
    }

    /// Each old word's row in the new model, and in the old one.
    pub fn rows(&self) -> impl Iterator<Item = (usize, usize)> {
        self.rows.iter().copied().zip(0..)
    }

    /// Keeps the old context vectors only if they suit the new model, and warns if none are left.
    pub fn keep_context(mut self, suits: impl Fn(&str) -> bool, control: &Control) -> Result<Self> {
        let model = self.vectors.settings.get("model").and_then(|model| model.as_str());
        if !suits(model.unwrap_or_default()) || self.vectors.context.is_none() {
            self.vectors.context = None;
            warn_of_fresh_context(control)?;
        }
        Ok(self)
    }

    /// Gives old words their old bits where training left them alone but for rounding, and keeps
    /// what else the new text cannot tell.
    pub fn restore(&self, trained: &mut Vectors, corpus: &Corpus) {
        let (mut values, dim) = (trained.table.all().into_owned(), trained.dim());
        for (row, old) in self.rows() {
            let untouched = trained.subwords.is_none()
                && corpus.keys.find_bytes(trained.keys.bytes(row)).is_none();
            if self.freeze || untouched {
                values[row * dim..][..dim].copy_from_slice(&self.vectors.table.row(old));
            }
        }
        trained.table = Table::new(values.into(), dim);
        // The new text's counts alone would pass for the whole truth; only a tree needs them.
        if self.vectors.counts.is_none() && !matches!(trained.predictor, Some(Predictor::Tree(_))) {
            trained.counts = None;
        }
        if trained.tokenization.phrases.is_none() {
            trained.tokenization.phrases.clone_from(&self.vectors.tokenization.phrases);
        }
    }
}

fn warn_of_other_tokens(old: &Vectors, corpus: &Corpus, control: &Control) -> Result<()> {
    let (before, now) = (&old.tokenization, &corpus.tokenization);
    let is_same = before.tokenizer == now.tokenizer
        && before.lowercase == now.lowercase
        && before.stop_words == now.stop_words;
    if !old.history.is_empty() && !is_same {
        control.warn(
            "init was trained with another tokenizer, lowercase or stop_words than this corpus has. \
             The new model takes the corpus's, so a word may now have two spellings",
        )?;
    }
    let phrases = |side: &Tokenization| side.phrases.as_ref().map(Phrases::list);
    if before.phrases.is_some() && phrases(before) != phrases(now) {
        control.warn(
            "init's phrases are not joined in the new text, which has its own or none: \
             to train them, pass it through init.tokenize first",
        )?;
    }
    Ok(())
}

pub fn warn_of_fresh_context(control: &Control) -> Result<()> {
    control.warn(
        "init has no context vectors that this model can use, so they start afresh \
         and the first steps are rough: a lower lr or freeze=True spares the old words",
    )
}
