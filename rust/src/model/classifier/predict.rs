//! Labels for texts, and what each word gave to a score.

use super::calibration::{Prior, sigmoid};
use super::features::{Found, counted};
use super::{Classifier, LabelLoss};
use crate::base::error::{Error, Result, ensure};
use crate::base::{control, key::Key, memory};
use crate::text::{Text, interner::Strings};
use hashbrown::HashMap;
use rayon::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use wordvec_kernels::dense;
use wordvec_kernels::huffman::HuffmanTree;

/// fastText adds this to each probability, and so must a model that is to agree with it.
const FASTTEXT_FLOOR: f32 = 1e-5;
/// Fewer texts than this are not worth starting threads for.
const FEW_TEXTS: usize = 64;
/// What a predicted label takes here and in the caller's copies.
const BYTES_FOR_EACH_LABEL: usize = 64;

/// What a label must reach to be given. Numbers convert into it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Threshold {
    /// This probability.
    Fixed(f32),
    /// The one that was chosen in training, for a text's own set of labels. Every text gets its first.
    Auto,
}

impl From<f32> for Threshold {
    fn from(probability: f32) -> Self {
        Self::Fixed(probability)
    }
}

impl From<f64> for Threshold {
    fn from(probability: f64) -> Self {
        Self::Fixed(probability as f32)
    }
}

/// Why a text got the score that it has for one label.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// The label.
    pub label: Key,
    /// Its probability.
    pub probability: f32,
    /// Each token with its share of the label's score, which is their sum. The last, `</s>`, is
    /// what every text gets. A word n-gram's share is divided evenly among its words.
    pub shares: Vec<(Key, f32)>,
}

/// One thread's use of a classifier.
pub(crate) struct Predictor<'a> {
    model: &'a Classifier,
    tree: Option<HuffmanTree>,
    prior: Option<Prior>,
    found: Found,
    hidden: Vec<f32>,
    /// One for each label, by which they are ranked.
    pub scores: Vec<f32>,
    probabilities: Vec<f32>,
}

impl<'a> Predictor<'a> {
    pub fn new(model: &'a Classifier) -> Self {
        let is_tree = model.loss == LabelLoss::Hierarchical;
        Self {
            model,
            tree: is_tree.then(|| HuffmanTree::as_in_fasttext(&model.labels.counts)),
            prior: model.calibration.as_ref().map(|own| model.prior(own.is_exclusive)),
            found: Found::default(),
            hidden: vec![0.0; model.dim()],
            scores: Vec::new(),
            probabilities: Vec::new(),
        }
    }

    /// Sets the scores of a text, and returns its evidence. Down a tree, a score is a log probability.
    pub fn score<'t>(&mut self, tokens: impl Iterator<Item = &'t [u8]>) -> f32 {
        let evidence = self.model.features.find(tokens, &mut self.found);
        self.score_found();
        evidence
    }

    /// The same for a text that has these counts of rows, and so many features without one.
    pub fn score_counts(&mut self, counts: impl Iterator<Item = (u32, f32)>, absent: usize) -> f32 {
        self.found.rows.clear();
        self.found.rows.extend(counts);
        let evidence = self.model.features.weigh(&mut self.found, absent);
        self.score_found();
        evidence
    }

    fn score_found(&mut self) {
        self.model.rows.sum(&self.found.rows, &mut self.hidden);
        let floor = self.floor();
        let Self { scores, probabilities, .. } = self;
        scores.clone_from(&self.hidden);
        if let Some(output) = &self.model.output {
            scores.resize(output.len(), 0.0);
            dense::dots(&self.hidden, &output.all(), scores);
        }
        if let Some(tree) = &self.tree {
            scores.iter_mut().for_each(|score| *score = sigmoid(*score));
            let branch = |node: usize, sign: f32| {
                floor + if sign > 0.0 { scores[node] } else { 1.0 - scores[node] }
            };
            tree.products(branch, probabilities);
            scores.clear();
            scores.extend(probabilities.iter().map(|own| own.max(f32::MIN_POSITIVE).ln()));
        }
    }

    fn floor(&self) -> f32 {
        if self.model.features.rarity.is_none() { FASTTEXT_FLOOR } else { 0.0 }
    }

    /// Sets the probabilities of a model that is not calibrated.
    fn as_the_loss_has_them(&mut self) {
        let floor = self.floor();
        let Self { scores, probabilities, .. } = self;
        if self.tree.is_some() {
            return scores.clone_from(probabilities);
        }
        probabilities.clone_from(scores);
        match self.model.loss {
            LabelLoss::Softmax => _ = dense::softmax(probabilities),
            // The squared hinge is least where a score is twice its label's probability.
            LabelLoss::Hinge => {
                probabilities.iter_mut().for_each(|p| *p = (*p / 2.0).clamp(0.0, 1.0))
            }
            _ if floor > 0.0 => {
                // fastText reads the sigmoid from a table, and ranks by what it reads.
                probabilities.iter_mut().for_each(|p| {
                    *p = match *p {
                        ..-8.0 => 0.0,
                        score if score > 8.0 => 1.0,
                        score => sigmoid(((score + 8.0) * 32.0).floor() / 32.0 - 8.0),
                    }
                });
                scores.clone_from(probabilities);
            }
            _ => probabilities.iter_mut().for_each(|p| *p = sigmoid(*p)),
        }
        probabilities.iter_mut().for_each(|p| *p += floor);
    }

    /// The `k` best labels that reach `threshold`. As in fastText, ties go to the later one.
    pub fn predict<'t>(
        &mut self,
        tokens: impl Iterator<Item = &'t [u8]>,
        k: usize,
        threshold: Threshold,
    ) -> Vec<(usize, f32)> {
        let evidence = self.score(tokens);
        if self.found.rows.is_empty() || k == 0 {
            return Vec::new();
        }
        if let Some((calibration, prior)) = self.model.calibration.as_ref().zip(self.prior.as_ref())
        {
            prior.centre(&mut self.scores);
            calibration.rungs[0].to_logits(&mut self.scores, evidence, prior);
            self.probabilities.clone_from(&self.scores);
            prior.to_probabilities(&mut self.probabilities);
            prior.to_claims(&mut self.scores, calibration.is_balanced);
        } else {
            self.as_the_loss_has_them();
        }
        let best_first =
            |a: &usize, b: &usize| self.scores[*b].total_cmp(&self.scores[*a]).then(b.cmp(a));
        let all = 0..self.scores.len();
        let (least, first) = match threshold {
            Threshold::Fixed(least) => (least, None),
            Threshold::Auto => (self.model.own_threshold(), all.clone().min_by(best_first)),
        };
        let is_claim = first.is_some() && self.prior.is_some();
        let reached = |label: usize| {
            if is_claim { sigmoid(self.scores[label]) } else { self.probabilities[label] }
        };
        let likely = all.filter(|&label| Some(label) == first || reached(label) >= least);
        let mut labels = Vec::new();
        if k == 1 {
            labels.extend(likely.min_by(best_first));
        } else {
            labels.extend(likely);
            if k < labels.len() {
                labels.select_nth_unstable_by(k, best_first);
                labels.truncate(k);
            }
            labels.sort_unstable_by(best_first);
        }
        labels.iter().map(|&label| (label, self.probabilities[label])).collect()
    }
}

impl Classifier {
    fn tokenize(&self, text: &Text, tokens: &mut Strings) -> Result<()> {
        let tokenization = &self.record.tokenization;
        let is_plain = tokenization.phrases.is_none() && tokenization.stop_words.is_empty();
        let mut scratch = Vec::new();
        tokens.bytes.clear();
        tokens.ends.clear();
        match (text, tokenization.tokenizer.function()) {
            (Text::Raw(_), Some(name)) => {
                return Err(Error::Setting(format!(
                    "this model's text was cut by the function {name}, which a model cannot keep: \
                     give it lists of tokens"
                )));
            }
            (Text::Raw(text), None) => {
                text.split(|&byte| byte == 0)
                    .for_each(|part| tokenization.tokens(part, |token| tokens.push(token)));
            }
            (Text::Sentence(words) | Text::Tokens(words), _) => {
                words.iter().for_each(|word| {
                    tokens.push(tokenization.respell(&word.bytes(), &mut scratch))
                });
            }
        }
        if !is_plain {
            *tokens =
                tokenization.finish_line(tokens.iter().map(Vec::from).collect()).iter().collect();
        }
        Ok(())
    }

    /// The `k` likeliest labels of a text, with their probabilities. A text without a token has none.
    ///
    /// # Errors
    /// If the text is raw, and the model's corpus was cut by the caller's own function.
    pub fn predict(&self, text: impl Into<Text>, k: usize) -> Result<Vec<(Key, f32)>> {
        let found = self.predict_many(&[text.into()], k, 0.0)?.remove(0);
        Ok(found
            .into_iter()
            .map(|(row, probability)| (self.labels.keys.key(row), probability))
            .collect())
    }

    /// That of [`Threshold::Auto`].
    fn own_threshold(&self) -> f32 {
        let given = || self.record.settings.get("threshold")?.as_f64();
        self.calibration.as_ref().and_then(|own| own.threshold).or_else(given).unwrap_or(0.5) as f32
    }

    /// The most labels for each text, if the caller leaves that open.
    pub(super) fn most_labels(&self, k: Option<usize>, threshold: Threshold) -> Result<usize> {
        let Threshold::Fixed(threshold) = threshold else {
            return Ok(if self.has_several_labels() {
                k.unwrap_or(usize::MAX)
            } else {
                k.unwrap_or(1).min(1)
            });
        };
        ensure!(
            (0.0..=1.0).contains(&threshold),
            Setting,
            "threshold must be from 0 to 1, not {threshold}"
        );
        Ok(k.unwrap_or(if threshold > 0.0 && self.has_several_labels() { usize::MAX } else { 1 }))
    }

    /// The same for many texts on all threads, as places in [`labels`](Self::labels). Labels whose
    /// probability is under `threshold` are left out. Without `k`, a text gets one label, or every
    /// label that reaches a threshold if the model [has several](Self::has_several_labels).
    ///
    /// # Errors
    /// The same, or if the answers do not fit in memory.
    pub fn predict_many(
        &self,
        texts: &[Text],
        k: impl Into<Option<usize>>,
        threshold: impl Into<Threshold>,
    ) -> Result<Vec<Vec<(usize, f32)>>> {
        let threshold = threshold.into();
        let k = self.most_labels(k.into(), threshold)?;
        let answers = AtomicUsize::new(0);
        let predict = |texts: &[Text]| {
            let most = answers.load(Relaxed) + texts.len() * k.min(self.labels.len());
            memory::require(most as u128 * BYTES_FOR_EACH_LABEL as u128)?;
            let mut predictor = Predictor::new(self);
            let mut tokens = Strings::default();
            let one = |text| {
                self.tokenize(text, &mut tokens)?;
                let k = if tokens.len() == 0 { 0 } else { k };
                Ok(predictor.predict(tokens.iter(), k, threshold))
            };
            let found = texts.iter().map(one).collect::<Result<Vec<_>>>()?;
            answers.fetch_add(found.iter().map(Vec::len).sum(), Relaxed);
            Ok(found)
        };
        if texts.len() <= FEW_TEXTS {
            return predict(texts);
        }
        control::begin("predicting", "texts", Some(texts.len() as u64));
        control::supervise(|watch| {
            let parts = texts.par_chunks(4 * FEW_TEXTS).map(|texts| {
                watch.advance(texts.len() as u64);
                watch.check().and_then(|()| predict(texts))
            });
            Ok(parts.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
        })
    }

    /// The weighted sum of a text's rows, which the labels are scored from.
    ///
    /// # Errors
    /// As for [`predict`](Self::predict).
    pub fn embed(&self, text: impl Into<Text>) -> Result<Vec<f32>> {
        let mut tokens = Strings::default();
        self.tokenize(&text.into(), &mut tokens)?;
        let mut predictor = Predictor::new(self);
        predictor.score(tokens.iter());
        Ok(predictor.hidden)
    }

    /// Each token's exact share of a label's score; by default that of the likeliest label. Under
    /// the hierarchical loss, the score is the sum of those along the label's path.
    ///
    /// # Errors
    /// If the label is unknown, the text has no feature, or as for [`predict`](Self::predict).
    pub fn explain(&self, text: impl Into<Text>, label: Option<Key>) -> Result<Explanation> {
        let mut tokens = Strings::default();
        self.tokenize(&text.into(), &mut tokens)?;
        let mut predictor = Predictor::new(self);
        let best = predictor.predict(tokens.iter(), 1, Threshold::Fixed(0.0));
        ensure!(tokens.len() > 0 && !best.is_empty(), Data, "the text has no word to explain");
        let label = label.map_or(Ok(best[0].0), |label| self.labels.keys.require(&label))?;
        let mut towards = vec![0.0; self.dim()];
        match (&self.output, &predictor.tree) {
            (Some(nodes), Some(tree)) => tree.path(label).for_each(|(node, sign)| {
                dense::add_scaled(&mut towards, sign, &nodes.row(node as usize));
            }),
            (Some(output), None) => towards.copy_from_slice(&output.row(label)),
            (None, _) => towards[label] = 1.0,
        }
        // Each row's whole part of the score, and how often it occurs.
        let mut parts: HashMap<u32, (f32, f32)> = HashMap::new();
        for &(row, weight) in &predictor.found.rows {
            let score = dense::dot(&self.rows.row(row as usize), &towards);
            parts.entry(row).or_default().0 += weight * score;
        }
        let mut places = Vec::new();
        self.features.each(tokens.iter(), &mut predictor.found, |row, at| {
            places.extend(row.map(|row| (row, at)))
        });
        places.iter().for_each(|(row, _)| parts.entry(*row).or_default().1 += 1.0);
        let mut shares: Vec<_> =
            counted(tokens.iter()).map(|token| (Key::from(token), 0.0)).collect();
        for (row, at) in places {
            let (part, times) = parts[&row];
            let each = part / times / at.len() as f32;
            shares[at].iter_mut().for_each(|(_, share)| *share += each);
        }
        Ok(Explanation {
            label: self.labels.keys.key(label),
            probability: predictor.probabilities[label],
            shares,
        })
    }
}
