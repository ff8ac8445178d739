//! A checkpoint of format version 1 does not say what its run chose. These were the rules.

use super::Supervised;
use super::texts::Weighing;
use crate::corpus::Corpus;
use crate::model::classifier::{LabelLoss, examples::Examples};

pub fn fill_in(own: &mut Supervised, examples: &Examples, corpus: &Corpus) {
    if !own.is_tfidf(false) {
        return;
    }
    own.selectivity.get_or_insert(0.0);
    if corpus.dropped(2) > 0.12 {
        own.maxn.get_or_insert(own.minn.unwrap_or(0).max(4));
    }
    let has_characters = own.maxn.or(own.minn).is_some_and(|longest| longest > 0);
    own.word_ngrams.get_or_insert(1 + usize::from(!has_characters && examples.names.len() <= 100));
    let usual = if examples.has_several_labels { LabelLoss::Hinge } else { LabelLoss::Softmax };
    let loss = *own.loss.get_or_insert(usual);
    if !own.has_layer() {
        own.lr.get_or_insert(if loss == LabelLoss::Hinge { 0.1 } else { 4.0 });
        own.epochs
            .get_or_insert((1e5 / examples.labelled as f64).clamp(5.0, 25.0).round() as usize);
    }
}

pub fn weighing(now: Weighing) -> Weighing {
    Weighing { ngram_weight: 1.0, texts_for_a_name: 0, ..now }
}
