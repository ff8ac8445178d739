//! Learning phrases over the ids: each pass counts pairs, scores them and joins the best.

mod candidates;
mod count;
mod join;

use super::Corpus;
use crate::base::error::{Result, ensure};
use crate::base::{control, key::KeyKind, options::options};
use crate::text::phrases::Phrases;
use candidates::Candidates;
use join::Rules;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::ops::Range;

/// Each pass can double the length of a phrase.
const MAX_PASSES: usize = 8;

/// How a pair is scored, from the counts a and b of its words, its own count ab, and N tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Scoring {
    /// (ab − `min_count`) · L / (a · b), where L counts the distinct words and pairs.
    #[default]
    Mikolov,
    /// Normalised pointwise mutual information, from −1 to 1: ln(ab · N / (a · b)) / −ln(ab / N).
    Npmi,
}

options!(
    /// How to learn phrases such as `new_york`. Pairs are scored and joined as gensim's `Phrases` does.
    ///
    /// ```
    /// use wordvec::{CorpusOptions, PhraseOptions, Scoring};
    ///
    /// let phrases = PhraseOptions::new().scoring(Scoring::Npmi).min_count(2);
    /// let corpus = CorpusOptions::new()
    ///     .phrases(phrases)
    ///     .read(|sink| sink.text(b"in new york\nnew york is big"))?;
    /// assert_eq!(corpus.count("new_york"), 2);
    /// # Ok::<(), wordvec::Error>(())
    /// ```
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(default, deny_unknown_fields)]
    pub struct PhraseOptions {
        /// Pairs that occur fewer times are never joined.
        min_count: u64 = 5,
        /// A pair is joined if it scores above this: by default 10, or 0.5 under [`Scoring::Npmi`].
        threshold: Option<f64>,
        /// How a pair is scored.
        scoring: Scoring,
        /// Words that may stand inside a phrase but not at its ends, as in `bank_of_america`.
        connectors: Vec<String>,
        /// How often to learn and join, from 1 to 8. A second pass finds `new_york_city`.
        passes: usize = 1,
    }
);

impl PhraseOptions {
    /// Refuses settings that are out of range. Reading a corpus does this first.
    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        let threshold = self.least_score();
        let passes = self.passes;
        ensure!(
            (1..=MAX_PASSES).contains(&passes),
            Setting,
            "passes must be from 1 to {MAX_PASSES}, not {passes}"
        );
        let (fits, range) = match self.scoring {
            Scoring::Mikolov => (threshold > 0.0 && threshold.is_finite(), "above 0"),
            Scoring::Npmi => ((-1.0..=1.0).contains(&threshold), "from -1 to 1 under \"npmi\""),
        };
        ensure!(fits, Setting, "threshold must be a number {range}, not {threshold}");
        Ok(())
    }

    fn least_score(&self) -> f64 {
        self.threshold.unwrap_or(if self.scoring == Scoring::Npmi { 0.5 } else { 10.0 })
    }

    /// The score of a pair seen at least `min_count` times, if it passes the threshold.
    /// The order of operations is gensim's, so that a score on the threshold falls the same way.
    #[inline]
    fn passing_score(&self, [a, b, ab]: [u64; 3], distinct: u64, tokens: u64) -> Option<f64> {
        let score = match self.scoring {
            Scoring::Mikolov => {
                (ab - self.min_count) as f64 / (a as f64 * b as f64) * distinct as f64
            }
            Scoring::Npmi => {
                let [a, b, ab] = [a, b, ab].map(|count| count as f64 / tokens as f64);
                (ab / (a * b)).ln() / -ab.ln()
            }
        };
        (score > self.least_score()).then_some(score)
    }
}

fn require_words(corpus: &Corpus) -> Result<()> {
    ensure!(
        corpus.keys.kind() == KeyKind::Text,
        Setting,
        "phrases join words, but this corpus holds integer ids: leave phrases out"
    );
    Ok(())
}

/// The corpus with its phrases joined. `options` have been checked.
pub(crate) fn learn(mut corpus: Corpus, options: &PhraseOptions) -> Result<Corpus> {
    require_words(&corpus)?;
    let connectors: BTreeSet<_> =
        options.connectors.iter().map(|word| corpus.tokenization.normalize(word)).collect();
    let mut rules = Rules::default();
    let passes = options.passes as u8;
    let budget = control::budget();
    let id_budget = control::id_budget();
    for pass in 0..passes {
        let positions = Some(corpus.stream.len() as u64);
        control::begin("counting pairs", "tokens", positions);
        let (candidates, counts) = control::supervise(|watch| {
            let candidates = Candidates::new(&corpus, &connectors);
            let counts = count::count(&candidates, options.min_count.max(1), budget, watch)?;
            Ok((candidates, counts))
        })?;
        control::report()?;
        control::begin("joining phrases", "tokens", positions);
        let score = |run: Range<usize>, hash| {
            let ab = counts.frequent(hash)?;
            let [a, b] =
                [run.start, run.end - 1].map(|at| counts.words[corpus.stream[at] as usize]);
            options.passing_score([a, b, ab], counts.distinct, corpus.tokens)
        };
        corpus = control::supervise(|watch| {
            join::join(&candidates, score, pass, &mut rules, id_budget, watch)
        })?;
        control::report()?;
    }
    corpus.tokenization.phrases =
        Some(Phrases::new(rules.spellings, rules.scores, connectors, passes));
    Ok(corpus)
}

/// The corpus with phrases joined that were learnt from other text.
pub(crate) fn apply(mut corpus: Corpus, phrases: &Phrases) -> Result<Corpus> {
    require_words(&corpus)?;
    let id_budget = control::id_budget();
    for pass in 0..phrases.passes() {
        control::begin("joining phrases", "tokens", Some(corpus.stream.len() as u64));
        let word = |&id: &u32| corpus.keys.bytes(corpus.rows[id as usize] as usize);
        let score = |run: Range<usize>, _| {
            phrases.score(pass, &corpus.stream[run].iter().map(word).collect::<Vec<_>>())
        };
        corpus = control::supervise(|watch| {
            let candidates = Candidates::new(&corpus, phrases.connectors());
            join::join(&candidates, score, pass, &mut Rules::default(), id_budget, watch)
        })?;
        control::report()?;
    }
    corpus.tokenization.phrases = Some(phrases.clone());
    Ok(corpus)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::error::Error;

    #[test]
    fn each_stage_can_be_cancelled() {
        let corpus = Corpus::from_tokens([["new", "york"]; 9]).unwrap();
        for stage in ["counting pairs", "joining phrases"] {
            let control = crate::Control::new().on_progress(move |progress| {
                if progress.stage == stage { Err(Error::Interrupted) } else { Ok(()) }
            });
            let learnt = control.run(|| learn(corpus.clone(), &PhraseOptions::new()));
            assert!(matches!(learnt, Err(Error::Interrupted)), "{stage}");
        }
    }
}
