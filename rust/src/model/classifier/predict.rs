//! Labels for texts, and what each word gave to a score.

use super::features::{Found, counted};
use super::{Classifier, LabelLoss};
use crate::base::error::{Error, Result, ensure};
use crate::base::{control, key::Key};
use crate::text::{Text, interner::Strings};
use hashbrown::HashMap;
use rayon::prelude::*;
use std::borrow::Cow;
use wordvec_kernels::dense;
use wordvec_kernels::huffman::HuffmanTree;
use wordvec_kernels::simd::{Cpu, with_simd};

/// fastText adds this to each probability, and so must a model that is to agree with it.
const FASTTEXT_FLOOR: f32 = 1e-5;
/// Fewer texts than this are not worth starting threads for.
const FEW_TEXTS: usize = 64;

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
pub(super) struct Predictor<'a> {
    model: &'a Classifier,
    rows: [Cow<'a, [f32]>; 2],
    tree: Option<HuffmanTree>,
    found: Found,
    hidden: Vec<f32>,
    scores: Vec<f32>,
    probabilities: Vec<f32>,
}

impl<'a> Predictor<'a> {
    pub fn new(model: &'a Classifier) -> Self {
        let is_tree = model.loss == LabelLoss::Hierarchical;
        Self {
            model,
            rows: [model.word_rows.all(), model.ngram_rows.all()],
            tree: is_tree.then(|| HuffmanTree::as_in_fasttext(&model.labels.counts)),
            found: Found::default(),
            hidden: vec![0.0; model.dim()],
            scores: Vec::new(),
            probabilities: Vec::new(),
        }
    }

    #[inline(always)]
    fn row<'r>([words, ngrams]: &'r [Cow<[f32]>; 2], row: u32, dim: usize) -> &'r [f32] {
        let start = row as usize * dim;
        match start.checked_sub(words.len()) {
            None => &words[start..][..dim],
            Some(start) => &ngrams[start..][..dim],
        }
    }

    fn embed<'t>(&mut self, tokens: impl Iterator<Item = &'t [u8]>) {
        self.model.features.find(tokens, &mut self.found);
        self.hidden.fill(0.0);
        with_simd!(Cpu::current(), |_simd| {
            for &(row, weight) in &self.found.rows {
                let row = Self::row(&self.rows, row, self.hidden.len());
                let (sums, rest) = self.hidden.as_chunks_mut::<8>();
                let (groups, others) = row.as_chunks::<8>();
                for (sums, group) in sums.iter_mut().zip(groups) {
                    *sums = std::array::from_fn(|at| sums[at] + weight * group[at]);
                }
                dense::add_scaled(rest, weight, others);
            }
        })
    }

    fn score(&mut self) {
        self.scores.clone_from(&self.hidden);
        if let Some(output) = &self.model.output {
            self.scores.resize(output.len(), 0.0);
            dense::dots(&self.hidden, &output.all(), &mut self.scores);
        }
        let as_fasttext = self.model.features.rarity.is_none();
        let floor = if as_fasttext { FASTTEXT_FLOOR } else { 0.0 };
        let sigmoid = |score: f32| 1.0 / (1.0 + (-score).exp());
        let Self { scores, probabilities, .. } = self;
        if let Some(tree) = &self.tree {
            scores.iter_mut().for_each(|score| *score = sigmoid(*score));
            let branch = |node: usize, sign: f32| {
                floor + if sign > 0.0 { scores[node] } else { 1.0 - scores[node] }
            };
            tree.products(branch, probabilities);
            return scores.clone_from(probabilities);
        }
        probabilities.clone_from(scores);
        match self.model.loss {
            LabelLoss::Softmax => _ = dense::softmax(probabilities),
            // The squared hinge is least where a score is twice its label's probability.
            LabelLoss::Hinge => {
                probabilities.iter_mut().for_each(|p| *p = (*p / 2.0).clamp(0.0, 1.0))
            }
            _ if as_fasttext => {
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
        threshold: f32,
    ) -> Vec<(usize, f32)> {
        self.embed(tokens);
        if self.found.rows.is_empty() || k == 0 {
            return Vec::new();
        }
        self.score();
        let best_first =
            |a: &usize, b: &usize| self.scores[*b].total_cmp(&self.scores[*a]).then(b.cmp(a));
        let mut labels = Vec::new();
        if k == 1 {
            labels.extend((0..self.scores.len()).min_by(best_first));
        } else {
            labels.extend(0..self.scores.len());
            if k < labels.len() {
                labels.select_nth_unstable_by(k, best_first);
                labels.truncate(k);
            }
            labels.sort_unstable_by(best_first);
        }
        let scored = labels.iter().map(|&label| (label, self.probabilities[label]));
        scored.filter(|&(_, probability)| probability >= threshold).collect()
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

    /// The same for many texts on all threads, as places in [`labels`](Self::labels). Labels whose
    /// probability is under `threshold` are left out.
    ///
    /// # Errors
    /// The same.
    pub fn predict_many(
        &self,
        texts: &[Text],
        k: usize,
        threshold: f32,
    ) -> Result<Vec<Vec<(usize, f32)>>> {
        ensure!(
            (0.0..=1.0).contains(&threshold),
            Setting,
            "threshold must be from 0 to 1, not {threshold}"
        );
        let predict = |texts: &[Text]| {
            let mut predictor = Predictor::new(self);
            let mut tokens = Strings::default();
            let one = |text| {
                self.tokenize(text, &mut tokens)?;
                Ok(predictor.predict(
                    tokens.iter(),
                    if tokens.len() == 0 { 0 } else { k },
                    threshold,
                ))
            };
            texts.iter().map(one).collect::<Result<Vec<_>>>()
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
        predictor.embed(tokens.iter());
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
        let best = predictor.predict(tokens.iter(), 1, 0.0);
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
            let score = dense::dot(Predictor::row(&predictor.rows, row, self.dim()), &towards);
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
