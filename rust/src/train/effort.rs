//! A trainer and its settings, chosen from the corpus and the time that it is worth.
//!
//! `benches/train/effort.py` measures these choices; docs/training.md lists what was tried.

use super::settings::choice;
use super::{CBOW, FastText, Recommender, Retriever, SkipGram, Trainer};
use super::{items::usual_epochs, retriever::usual_dim};
use crate::corpus::Corpus;
use crate::model::vectors::{Subwords, Vectors};
use std::{ops::Range, time::Duration};

choice!(
    /// How much time to spend on better vectors.
    Effort {
        /// Better than word2vec's skip-gram, in a small part of its time.
        Quick = "quick",
        /// Clearly better, and with vectors for unseen words, in about five times as long.
        Good = "good",
        /// The best that was found, in about twice as long again.
        Best = "best",
    }
);

/// The corpus for which an effort's settings are given.
const USUAL_TOKENS: f64 = 17e6;

/// A corpus's tokens. Each setting follows a power of them, in its smallest useful steps.
#[derive(Clone, Copy)]
struct Size(f64);

impl Size {
    fn scale(self, usual: f64, power: f64, limits: Range<f64>) -> f64 {
        (usual * (self.0 / USUAL_TOKENS).powf(power)).clamp(limits.start, limits.end)
    }

    /// Rows of a multiple of 32 numbers fill their cache lines.
    fn dim(self) -> usize {
        32 * (self.scale(288.0, 0.18, 160.0..384.0) / 32.0).round() as usize
    }

    /// A word and its negatives. Scarce text gains most from more of them.
    fn outputs(self) -> usize {
        4 * (self.scale(12.0, -0.1, 8.0..16.0) / 4.0).round() as usize
    }

    /// Where text is scarce, less of it is thinned out, and never a word seen 100 times.
    fn sample(self, usual: f64) -> f64 {
        rounded(self.scale(usual, -0.35, 1e-4..1e-3).max(100.0 / self.0).min(1.0), 5)
    }
}

/// So that the announced settings are short.
fn rounded(value: f64, decimals: i32) -> f64 {
    (value * 10f64.powi(decimals)).round() / 10f64.powi(decimals)
}

impl Effort {
    /// What this effort trains on that corpus.
    ///
    /// ```
    /// use wordvec::{Corpus, Effort};
    ///
    /// let corpus = Corpus::open("LICENSE-APACHE")?;
    /// let vectors = Effort::Quick.trainer(&corpus).fit(&corpus)?;
    /// # Ok::<(), wordvec::Error>(())
    /// ```
    pub fn trainer(self, corpus: &Corpus) -> Trainer {
        if corpus.holds_choices() {
            let (dim, passes) = match self {
                Self::Quick => (64, 0.6),
                Self::Good => (128, 1.0),
                Self::Best => (256, 1.4),
            };
            let epochs = (passes * usual_epochs(corpus.tokens())).round() as usize;
            return Recommender::new().dim(dim).epochs(epochs).into();
        }
        if corpus.holds_items() {
            // Nodes and numbered words have no spelling to learn from.
            return SkipGram::new().negatives(if self == Self::Quick { 5 } else { 11 }).into();
        }
        let size = Size(corpus.tokens() as f64);
        let words = CBOW::new().context_weight(1.0).side_dim(16);
        let spelling = size.scale(1.05, -0.11, 1.0..1.5);
        let lr = size.scale(0.075, 0.08, 0.055..0.08);
        let window = size.scale(12.0, -0.08, 10.0..16.0).round() as usize;
        let chosen = match self {
            Self::Quick => words.dim(160).window(8).lr(0.1).sample(size.sample(1e-4)),
            Self::Good => (words.dim(size.dim()).window(window).sample(size.sample(2e-4)))
                .negatives(size.outputs() - 1)
                .lr(rounded(lr, 3))
                .spelling_weight(rounded(spelling, 2)),
            // Many more epochs would fit the corpus's accidents, so the time goes into surer steps.
            Self::Best => (words.dim(size.dim()).window(window).sample(size.sample(4e-4)))
                .negatives(2 * size.outputs() - 1)
                .lr(rounded(0.85 * lr, 3))
                .spelling_weight(rounded(1.1 * spelling, 2)),
        };
        let epochs = match self {
            Self::Quick => size.scale(4.0, -0.5, 2.0..20.0),
            Self::Good => size.scale(8.0, -0.33, 2.0..22.0),
            Self::Best => size.scale(10.0, -0.23, 4.0..22.0),
        };
        chosen.epochs(epochs.round() as usize).into()
    }

    /// What this effort trains on that corpus, for a vector of each document.
    ///
    /// ```
    /// use wordvec::{Corpus, Effort};
    ///
    /// let corpus = Corpus::open("LICENSE-APACHE")?;
    /// let lines = Effort::Good.document_trainer(&corpus).fit(&corpus)?;
    /// # Ok::<(), wordvec::Error>(())
    /// ```
    pub fn document_trainer(self, corpus: &Corpus) -> Trainer {
        let (most_dim, epochs) = match self {
            Self::Quick => (128, 2),
            Self::Good => (256, 4),
            Self::Best => (512, 6),
        };
        let documents = Some(corpus.documents()).filter(|&own| own > 1).unwrap_or(corpus.lines());
        Retriever::new().dim(usual_dim(documents as usize, most_dim)).epochs(epochs).into()
    }

    /// What goes on from `init`: the trainer that made it, if that is known, for as long as this
    /// effort spends on that corpus.
    pub fn trainer_after(self, init: &Vectors, corpus: &Corpus) -> Trainer {
        let fresh = self.trainer(corpus);
        let mut old = init.settings().clone();
        if init.blend.is_none() && old.get("context_weight").is_some_and(|own| !own.is_null()) {
            // The rows that its trainer would go on from are lost.
            old.retain(|name, _| ["window", "max_vocab", "seed"].contains(&name.as_str()));
        }
        let model = old.get("model").and_then(|name| Trainer::named(name.as_str()?));
        let is_words_alone =
            |own: &Trainer| own.model() == "doc2vec" && init.word_vectors.is_none();
        let model = model.filter(|own| !is_words_alone(own));
        // Where the context vectors must start afresh, skip-gram places new words best.
        let mut trainer = model.unwrap_or_else(|| match &init.subwords {
            Some(Subwords { ngrams, .. }) => FastText::new()
                .minn(ngrams.minn)
                .maxn(ngrams.maxn)
                .buckets(ngrams.buckets as usize)
                .into(),
            None => SkipGram::new().into(),
        });
        let has_windows = |own: &Trainer| {
            matches!(own, Trainer::SkipGram(_) | Trainer::CBOW(_) | Trainer::FastText(_))
        };
        let is_alike = has_windows(&trainer) || trainer.model() == fresh.model();
        // Where the two are of different kinds, the trainer chooses for itself.
        let is_shared = has_windows(&trainer) == has_windows(&fresh);
        let recipe = trainer.recipe_mut();
        // Another program's file may hold settings that the trainer lacks.
        old.iter().for_each(|(name, value)| _ = recipe.set(name, value));
        for name in ["epochs", "sample", "min_count"].into_iter().filter(|_| is_alike) {
            let value = fresh.settings().remove(name).filter(|_| is_shared);
            _ = recipe.set(name, &value.unwrap_or_default());
        }
        _ = recipe.set("dim", &init.dim().into());
        trainer
    }
}

impl Trainer {
    /// About how long it takes on that corpus. Machines differ by a factor of two either way.
    pub fn duration(&self, corpus: &Corpus, threads: usize) -> Duration {
        let settings = self.settings();
        let get = |name: &str, usual| settings.get(name).and_then(|v| v.as_f64()).unwrap_or(usual);
        let negatives = get("negatives", 5.0);
        let rows_for_each_token = match self {
            Trainer::Retriever(_) => 16.0,
            Trainer::Recommender(_) => 3.0 * negatives,
            Trainer::SkipGram(_) => 3.0 * (1.0 + negatives),
            _ => get("window", 5.0) + negatives + 6.0 * (1.0 + get("maxn", 0.0) - get("minn", 1.0)),
        };
        let rows = corpus.tokens() as f64 * get("epochs", 10.0) * rows_for_each_token;
        let seconds = rows * get("dim", 100.0) * SECONDS_FOR_EACH_NUMBER;
        Duration::from_secs_f64(seconds / (threads.max(1) as f64).powf(0.9))
    }
}

/// On one core of a recent server.
const SECONDS_FOR_EACH_NUMBER: f64 = 0.7e-10;
