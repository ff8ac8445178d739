//! A trainer and its settings, chosen from the corpus and the time that it is worth.
//!
//! `benches/train/effort.py` measures these choices; docs/training.md lists what was tried.

use super::settings::choice;
use super::{Architecture, CBOW, FastText, SkipGram, Trainer};
use crate::{corpus::Corpus, model::vectors::Vectors};
use serde_json::Value;
use std::time::Duration;

choice!(
    /// How much time to spend on better vectors.
    Effort {
        /// About the quality of word2vec's skip-gram, in a small part of its time.
        Quick = "quick",
        /// Clearly better, and with vectors for unseen words, in about five times as long.
        Good = "good",
        /// The best that was found, in about three times as long again.
        Best = "best",
    }
);

/// The corpus for which the epochs below were chosen.
const USUAL_TOKENS: f64 = 17e6;
/// Below this, most words are too rare to learn but from their spelling.
const SMALL_CORPUS: f64 = 5e6;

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
        let epochs = |usual: f64, least: f64, most: f64| {
            (usual * (USUAL_TOKENS / tokens).sqrt()).clamp(least, most).round() as usize
        };
        let words = CBOW::new().dim(128).window(8).lr(0.1).context_weight(1.0);
        let subwords = FastText::new().architecture(Architecture::Cbow).window(10).negatives(11);
        let small = subwords.clone().context_weight(0.2);
        let large = subwords.minn(4).maxn(5).lr(0.07).context_weight(0.6);
        match (self, tokens < SMALL_CORPUS) {
            (Self::Quick, _) => words.epochs(epochs(6.0, 2.0, 30.0)).into(),
            (Self::Good, true) => small.dim(96).epochs(epochs(6.0, 1.0, 30.0)).into(),
            (Self::Best, true) => small.dim(160).epochs(epochs(8.0, 1.0, 40.0)).into(),
            (Self::Good, false) => large.dim(192).epochs(epochs(9.0, 3.0, 12.0)).into(),
            (Self::Best, false) => {
                large.dim(256).negatives(17).epochs(epochs(13.0, 5.0, 20.0)).into()
            }
        }
    }

    /// What goes on from `init`: the trainer that made it, if that is known, for as long as this
    /// effort spends on that corpus.
    pub fn trainer_after(self, init: &Vectors, corpus: &Corpus) -> Trainer {
        let fresh = self.trainer(corpus);
        let old = init.settings();
        let model = old.get("model").and_then(|name| Trainer::named(name.as_str()?));
        let is_words_alone =
            |own: &Trainer| own.model() == "doc2vec" && init.word_vectors.is_none();
        let model = model.filter(|own| !is_words_alone(own));
        // Where the context vectors must start afresh, skip-gram places new words best.
        let mut trainer = model.unwrap_or_else(|| SkipGram::new().into());
        let is_alike = trainer.model() == fresh.model();
        let recipe = trainer.recipe_mut();
        // Another program's file may hold settings that the trainer lacks.
        old.iter().for_each(|(name, value)| _ = recipe.set(name, value));
        for name in ["epochs", "sample", "min_count"].into_iter().filter(|_| is_alike) {
            _ = recipe.set(name, &fresh.settings()[name]);
        }
        if init.blend.is_none() {
            _ = recipe.set("context_weight", &Value::Null);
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
