//! One vector for a whole text.

use crate::base::control::{self, Watch};
use crate::base::error::{Result, Warning, ensure};
use crate::base::{key::Key, memory};
use crate::model::vectors::{Part, Vectors};
use crate::text::Text;
use rayon::prelude::*;
use std::borrow::Cow;

/// SIF's `a`: a word with this share of the corpus counts half.
const SMOOTHING: f64 = 1e-3;
/// Less work than this, in bytes or tokens, is not worth starting threads for.
const SMALL: usize = 4096;

/// How much each word counts in the mean of a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pooling {
    /// All the same.
    Mean,
    /// Smooth inverse frequency: a / (a + p), for a = 0.001 and the word's share p of all counts.
    Sif,
}

impl Vectors {
    /// The mean vector of each text's tokens, end to end. Tokens without a vector are left out;
    /// texts that have no other give zeros, and one warning counts them.
    ///
    /// ```
    /// use wordvec::{Pooling, Vectors};
    ///
    /// let vectors = Vectors::new(["red", "fox"], vec![1., 0., 0., 4.], 2)?;
    /// assert_eq!(vectors.embed(&["a red fox".into()], Pooling::Mean)?, [0.5, 2.]);
    /// # Ok::<(), wordvec::Error>(())
    /// ```
    ///
    /// # Errors
    /// If SIF lacks counts, or a raw text cannot be [tokenised](Self::tokenize).
    pub fn embed(&self, texts: &[Text], pooling: Pooling) -> Result<Vec<f32>> {
        ensure!(self.word_vectors.is_none(), Setting, "these are vectors of documents: use infer");
        self.require_part(Part::Words, "embed")?;
        let counts = self.counts().filter(|_| pooling == Pooling::Sif);
        ensure!(
            counts.is_some() || pooling == Pooling::Mean,
            Data,
            "SIF weights need word counts, which only trained models and their native or fastText \
             files have: use the mean"
        );
        let total = counts.map_or(0, |counts| counts.iter().copied().fold(0, u64::saturating_add));
        let weight = |row: usize| {
            let share = |counts: &[u64]| counts[row] as f64 / total.max(1) as f64;
            SMOOTHING / (SMOOTHING + counts.map_or(0.0, share))
        };
        let dim = self.dim();
        let mut out = memory::filled(0.0, texts.len() * dim)?;
        let used: Vec<usize> = if texts.iter().map(Text::size).sum::<usize>() < SMALL {
            let rows = out.chunks_mut(dim).zip(texts);
            let watch = Watch::default();
            rows.map(|(out, text)| self.pool(text, weight, out, &watch)).collect::<Result<_>>()?
        } else {
            let rows = out.par_chunks_mut(dim).zip(texts);
            control::supervise(|watch| {
                rows.map(|(out, text)| self.pool(text, weight, out, watch)).collect()
            })?
        };
        warn_of_empty_texts(used.iter().map(|&tokens| tokens == 0))?;
        Ok(out)
    }

    pub(crate) fn tokens_of<'a>(&self, text: &'a Text) -> Result<Cow<'a, [Key]>> {
        Ok(match text {
            Text::Raw(bytes) => self.tokenize(bytes)?.into(),
            Text::Sentence(tokens) => self.read_sentence(tokens),
            Text::Tokens(tokens) => tokens.into(),
        })
    }

    fn read_sentence<'a>(&self, tokens: &'a [Key]) -> Cow<'a, [Key]> {
        let mut scratch = Vec::new();
        let respell = |token: &Key| match token {
            Key::Text(word) => Some(self.tokenization.respell(word, &mut scratch).to_vec()),
            Key::Integer(_) => None,
        };
        match tokens.iter().map(respell).collect() {
            Some(words) => {
                self.tokenization.finish_line(words).into_iter().map(Key::Text).collect()
            }
            None => tokens.into(),
        }
    }

    /// Writes one text's vector, and returns how many of its tokens had one.
    fn pool(
        &self,
        text: &Text,
        weight: impl Fn(usize) -> f64,
        out: &mut [f32],
        watch: &Watch,
    ) -> Result<usize> {
        let tokens = self.tokens_of(text)?;
        let mut sum = vec![0.0; out.len()];
        let mut used = 0;
        for token in tokens.iter() {
            watch.check()?;
            let (vector, weight) = match (self.keys.find(token), &self.subwords, token) {
                (Some(row), ..) => (Some(self.table.row(row)), weight(row)),
                (None, Some(subwords), Key::Text(word)) => {
                    (subwords.compose(word).map(Cow::from), 1.0)
                }
                _ => continue,
            };
            if let Some(vector) = vector {
                sum.iter_mut()
                    .zip(vector.iter())
                    .for_each(|(sum, &x)| *sum += weight * f64::from(x));
                used += 1;
            }
        }
        out.iter_mut().zip(sum).for_each(|(out, sum)| *out = (sum / used.max(1) as f64) as f32);
        Ok(used)
    }
}

/// Takes, for each text, whether it had no known word.
pub fn warn_of_empty_texts(are_empty: impl ExactSizeIterator<Item = bool>) -> Result<()> {
    let of = are_empty.len();
    let mut empty = (0_u64..).zip(are_empty).filter(|&(_, is_empty)| is_empty);
    let Some((first, _)) = empty.next() else { return Ok(()) };
    control::warn(Warning::EmptyTexts { count: 1 + empty.count(), of, first: first.into() })
}
