//! A trainer and its settings, chosen from the corpus and the time that it is worth.
//!
//! `benches/train/effort.py` measures these choices; docs/training.md lists what was tried.

use super::settings::choice;
use super::{CBOW, FastText, SkipGram, Trainer};
use crate::corpus::Corpus;
use crate::model::vectors::{Subwords, Vectors};
use std::time::Duration;

choice!(
    /// How much time to spend on better vectors.
    Effort {
        /// About the quality of word2vec's skip-gram, in a small part of its time.
        Quick = "quick",
        /// Clearly better, and with vectors for unseen words, in about four times as long.
        Good = "good",
        /// The best that was found, in about three times as long again.
        Best = "best",
    }
);

/// The corpus for which an effort's settings are given. Others get them scaled.
const USUAL_TOKENS: f64 = 17e6;
/// Rows of a multiple of this many numbers fill their cache lines.
const DIM_STEP: f64 = 32.0;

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
        if corpus.holds_items() {
            // Items and nodes have no spelling to learn from, and `recommend` needs the context.
            return SkipGram::new().negatives(if self == Self::Quick { 5 } else { 11 }).into();
        }
        let tokens = corpus.tokens() as f64;
        let scaled = |usual: f64, power: f64| usual * (tokens / USUAL_TOKENS).powf(power);
        let epochs =
            |usual, power, least, most| scaled(usual, power).clamp(least, most).round() as usize;
        let dim = |usual, power, most| {
            ((scaled(usual, power).clamp(160.0, most) / DIM_STEP).round() * DIM_STEP) as usize
        };
        // Where text is scarce, less of it is thinned out, and never a word seen 100 times.
        let sample = |usual| {
            let share = scaled(usual, -0.5).clamp(1e-4, 1e-3).max(100.0 / tokens).min(1.0);
            (share * 1e5).round() / 1e5
        };
        let words = CBOW::new().context_weight(1.0).side_dim(16);
        let spelt = words.clone().spelling_weight(1.0).sample(sample(2e-4));
        match self {
            Self::Quick => words
                .dim(160)
                .window(8)
                .lr(0.1)
                .sample(sample(1e-4))
                .epochs(epochs(4.0, -0.5, 2.0, 20.0)),
            Self::Good => spelt
                .dim(dim(224.0, 0.08, 320.0))
                .window(12)
                .negatives(7)
                .lr(0.08)
                .epochs(epochs(8.0, -0.35, 2.0, 25.0)),
            Self::Best => spelt
                .dim(dim(288.0, 0.16, 384.0))
                .window(15)
                .negatives(15)
                .lr(0.09)
                .epochs(epochs(16.0, -0.2, 4.0, 30.0)),
        }
        .into()
    }

    /// What goes on from `init`: the trainer that made it, if that is known, for as long as this
    /// effort spends on that corpus.
    pub fn trainer_after(self, init: &Vectors, corpus: &Corpus) -> Trainer {
        let fresh = self.trainer(corpus);
        let mut old = init.settings().clone();
        if init.blend.is_none() && old.get("context_weight").is_some_and(|own| !own.is_null()) {
            // The rows that its trainer would go on from are lost.
            old.clear();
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
        let is_alike = trainer.model() == fresh.model();
        let recipe = trainer.recipe_mut();
        // Another program's file may hold settings that the trainer lacks.
        old.iter().for_each(|(name, value)| _ = recipe.set(name, value));
        for name in ["epochs", "sample", "min_count"].into_iter().filter(|_| is_alike) {
            _ = recipe.set(name, &fresh.settings()[name]);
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
            Trainer::SkipGram(_) => 3.0 * (1.0 + negatives),
            _ => get("window", 5.0) + negatives + 6.0 * (1.0 + get("maxn", 0.0) - get("minn", 1.0)),
        };
        let rows = corpus.tokens() as f64 * get("epochs", 10.0) * rows_for_each_token;
        let seconds = rows * get("dim", 100.0) * SECONDS_FOR_EACH_NUMBER;
        Duration::from_secs_f64(seconds / (threads.max(1) as f64).powf(0.9))
    }
}

/// On one core of a Zen 3.
const SECONDS_FOR_EACH_NUMBER: f64 = 1.2e-10;
