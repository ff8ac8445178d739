//! How often a classifier is right.

use super::Classifier;
use super::examples::Examples;
use super::predict::{Predictor, Threshold};
use crate::base::error::{Result, ensure};
use crate::base::math::statistics::wilson;
use crate::base::{control, key::Key};
use crate::corpus::Corpus;
use rayon::prelude::*;
use serde::Serialize;
use std::collections::BTreeMap;

/// Counts of labels, and the shares that follow from them. A share of nothing is 0.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LabelScore {
    /// The label.
    pub label: Key,
    /// The share of the texts given this label that have it.
    pub precision: f64,
    /// The share of the texts that have it that were given it.
    pub recall: f64,
    /// The harmonic mean of those.
    pub f1: f64,
    /// The texts that have it.
    pub support: usize,
    /// The texts that were given it.
    pub predicted: usize,
}

/// What [`Classifier::test`] found.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TestReport {
    /// The texts that have a label.
    pub texts: usize,
    /// The share of all predicted labels that are right.
    pub precision: f64,
    /// The share of all true labels that were predicted.
    pub recall: f64,
    /// The harmonic mean of those.
    pub f1: f64,
    /// The mean F1 of the labels that some text has or was given, so that rare ones count as much.
    pub macro_f1: f64,
    /// The 95% interval of the precision (Wilson's), taking each text as one trial.
    pub interval: (f64, f64),
    /// The model's labels, and then those that only the test has.
    pub by_label: Vec<LabelScore>,
    /// A true label, the likeliest predicted one, and how many texts have that pair. Labels are
    /// places in `by_label`. A text with several counts under the predicted one if it has that.
    pub confusion: Vec<(usize, usize, usize)>,
}

fn shares(right: usize, predicted: usize, support: usize) -> [f64; 3] {
    let share = |part: usize, whole: usize| part as f64 / whole.max(1) as f64;
    [share(right, predicted), share(right, support), share(2 * right, predicted + support)]
}

impl Classifier {
    /// Scores the labels that [`predict_many`](Self::predict_many) gives each text.
    /// Read `corpus` as the model's own was read.
    ///
    /// # Errors
    /// If no text has a label, or `k` is 0.
    pub fn test(
        &self,
        corpus: &Corpus,
        k: impl Into<Option<usize>>,
        threshold: impl Into<Threshold>,
    ) -> Result<TestReport> {
        let threshold = threshold.into();
        let k = self.most_labels(k.into(), threshold)?;
        ensure!(k > 0, Setting, "k must be at least 1, not 0");
        let [ours, theirs] = [&self.record.tokenization, &corpus.tokenization];
        if (&ours.tokenizer, ours.lowercase) != (&theirs.tokenizer, theirs.lowercase) {
            control::warn(format!(
                "the test texts were cut otherwise than the model's, which may lower the scores: \
                 read them with tokenizer={} and lowercase={}",
                serde_json::json!(ours.tokenizer),
                ours.lowercase
            ))?;
        }
        let examples = Examples::new(corpus)?;
        let (labels, places) = self.with_labels_of(&examples)?;
        let guesses: Vec<_> = control::supervise(|watch| {
            let guess = |predictor: &mut Predictor, example| {
                watch.check().map(|()| predictor.predict(examples.tokens(example), k, threshold))
            };
            (0..examples.len()).into_par_iter().map_init(|| Predictor::new(self), guess).collect()
        })?;

        // For each label: right, predicted, support.
        let mut counts = vec![[0; 3]; labels.len()];
        let mut confusion = BTreeMap::new();
        let mut own = Vec::new();
        for (example, guesses) in guesses.iter().enumerate() {
            examples.labels(example, &mut own);
            let truth: Vec<_> = own.iter().map(|&label| places[label as usize]).collect();
            let Some(&first) = truth.first() else { continue };
            truth.iter().for_each(|&label| counts[label][2] += 1);
            for (label, _) in guesses {
                counts[*label][0] += usize::from(truth.contains(label));
                counts[*label][1] += 1;
            }
            if let Some(&(best, _)) = guesses.first() {
                *confusion
                    .entry((if truth.contains(&best) { best } else { first }, best))
                    .or_default() += 1;
            }
        }
        let total = |at: usize| counts.iter().map(|own| own[at]).sum::<usize>();
        let [precision, recall, f1] = shares(total(0), total(1), total(2));
        let score = |(label, &[right, predicted, support]): (Key, &[usize; 3])| {
            let [precision, recall, f1] = shares(right, predicted, support);
            LabelScore { label, precision, recall, f1, support, predicted }
        };
        let by_label: Vec<_> = labels.into_iter().zip(&counts).map(score).collect();
        let in_play = || by_label.iter().filter(|own| own.support + own.predicted > 0);
        let trials = examples.labelled.min(total(1)).max(1);
        Ok(TestReport {
            texts: examples.labelled,
            precision,
            recall,
            f1,
            macro_f1: in_play().map(|own| own.f1).sum::<f64>() / in_play().count().max(1) as f64,
            interval: wilson((precision * trials as f64).round() as usize, trials),
            by_label,
            confusion: confusion
                .into_iter()
                .map(|((truth, guess), texts)| (truth, guess, texts))
                .collect(),
        })
    }

    /// The model's labels and then the new ones of `examples`, and where each of theirs is.
    fn with_labels_of(&self, examples: &Examples) -> Result<(Vec<Key>, Vec<usize>)> {
        let mut labels: Vec<_> = self.labels().collect();
        let names = &examples.names.keys;
        let place = |row: usize| {
            self.labels.keys.find_bytes(names.bytes(row)).unwrap_or_else(|| {
                labels.push(names.key(row));
                labels.len() - 1
            })
        };
        let places = (0..names.len()).map(place).collect();
        if let new @ [first, ..] = &labels[self.labels.len()..] {
            control::warn(format!(
                "{} label(s) of the test, such as {first:?}, are unknown to the model and count as missed",
                new.len()
            ))?;
        }
        Ok((labels, places))
    }
}
