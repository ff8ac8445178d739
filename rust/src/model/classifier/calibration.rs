//! From scores to probabilities that mean what they say: Platt scaling along a bent line, which
//! fades into the labels' shares as less of a text is known.

use super::LabelLoss;
use serde::{Deserialize, Serialize};
use std::array::from_fn;
use wordvec_kernels::dense;

/// A text with less evidence than all but this share of the held-out ones is trusted less.
const SHORT_SHARE: f32 = 0.05;
/// The line bends at these quantiles of the texts' best scores. It is always steepest among low
/// scores, so one temperature leaves errors of up to 0.09.
const BENDS: [f32; 3] = [0.02, 0.25, 0.6];
const PIECES: usize = BENDS.len() + 1;
/// A slope for each piece, a shift, and the weight of a label's [standing](Prior::standing).
const TERMS: usize = PIECES + 2;
const FADES: [f32; 6] = [0.0, 0.1, 0.2, 0.35, 0.6, 1.0];
/// Balanced, a label's odds are multiplied by its rarity to this power. At 1, rare labels are given
/// so often that their F1 falls again.
const BALANCE: f32 = 0.5;
const MOST_STEPS: usize = 30;

/// For a model as it is, and then for each [`RUNG`](super::shrink::RUNG) of its shrinking.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Calibration {
    /// Whether each text has one label, so that probabilities add up to 1.
    pub is_exclusive: bool,
    /// Whether rare labels are given more readily than their probabilities alone would have it.
    #[serde(default)]
    pub is_balanced: bool,
    /// What a label must reach to be in a text's own set.
    #[serde(default)]
    pub threshold: Option<f64>,
    pub rungs: Vec<Scaling>,
}

pub fn sigmoid(score: f32) -> f32 {
    1.0 / (1.0 + (-score).exp())
}

/// A label's logit is a rising function of its score, plus a multiple of its standing.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Scaling {
    bends: [f32; BENDS.len()],
    weights: [f32; TERMS],
    /// Below this evidence, the logit fades into the prior.
    full_evidence: f32,
    /// The logit's share is this power of the evidence's.
    fade: f32,
}

/// What a model made of a held-out text.
pub struct Scored {
    pub scores: Vec<f32>,
    pub evidence: f32,
    pub labels: Vec<u32>,
}

/// The logits of the labels' shares of the training texts.
#[derive(Clone)]
pub struct Prior {
    is_exclusive: bool,
    logits: Vec<f32>,
}

impl Prior {
    pub fn new(counts: &[u64], texts: u64, is_exclusive: bool) -> Self {
        let logit = |&count: &u64| {
            let others = if is_exclusive { texts } else { texts.saturating_sub(count) };
            (count.max(1) as f32 / others.max(1) as f32).ln()
        };
        Self { is_exclusive, logits: counts.iter().map(logit).collect() }
    }

    /// Where labels compete only their differences count, and shrinking a model shifts them all.
    pub fn centre(&self, scores: &mut [f32]) {
        if self.is_exclusive {
            let mean = scores.iter().sum::<f32>() / scores.len() as f32;
            scores.iter_mut().for_each(|score| *score -= mean);
        }
    }

    /// What counts for a label beside its score. Where labels compete, that is its prior. Otherwise
    /// it is whether it comes first, since every text has a label even where all scores are low.
    #[inline]
    fn standing(&self, label: usize, score: f32, best: f32) -> f32 {
        if self.is_exclusive { self.logits[label] } else { f32::from(score == best) }
    }

    /// What balancing adds to a label's logit.
    pub fn boost(&self, label: usize) -> f32 {
        BALANCE * (self.logits[0] - self.logits[label])
    }

    /// From logits to what the labels are ranked by.
    pub fn to_claims(&self, logits: &mut [f32], is_balanced: bool) {
        if is_balanced {
            logits.iter_mut().enumerate().for_each(|(label, logit)| *logit += self.boost(label));
        }
    }

    pub fn to_probabilities(&self, logits: &mut [f32]) {
        if self.is_exclusive {
            dense::softmax(logits);
        } else {
            logits.iter_mut().for_each(|logit| *logit = sigmoid(*logit));
        }
    }
}

impl Scaling {
    /// Takes scores for logits.
    const PLAIN: Self = Self {
        bends: [0.0; 3],
        weights: [1.0, 1.0, 1.0, 1.0, 0.0, 0.0],
        full_evidence: 0.0,
        fade: 0.0,
    };

    /// For want of held-out texts. The hinge's scores are 0 against a label, and 2 for it.
    pub fn unfitted(loss: LabelLoss) -> Self {
        match loss {
            LabelLoss::Hinge => Self { weights: [3.0, 3.0, 3.0, 3.0, -3.0, 0.0], ..Self::PLAIN },
            _ => Self::PLAIN,
        }
    }

    pub fn weighted_sum(parts: impl IntoIterator<Item = (Self, f32)>) -> Self {
        parts.into_iter().fold(Self::default(), |sum, (own, share)| Self {
            bends: from_fn(|at| sum.bends[at] + share * own.bends[at]),
            weights: from_fn(|at| sum.weights[at] + share * own.weights[at]),
            full_evidence: sum.full_evidence + share * own.full_evidence,
            fade: sum.fade + share * own.fade,
        })
    }

    fn trust(&self, evidence: f32) -> f32 {
        if evidence > 0.0 { (evidence / self.full_evidence).min(1.0).powf(self.fade) } else { 0.0 }
    }

    /// What the weights multiply.
    #[inline]
    fn terms(&self, score: f32, standing: f32) -> [f32; TERMS] {
        let [low, middle, high] = self.bends;
        let between = |from: f32, to: f32| score.min(to).max(from) - from;
        let above = between(high, f32::MAX);
        [score.min(low) - low, between(low, middle), between(middle, high), above, 1.0, standing]
    }

    /// The scores must be [centred](Prior::centre).
    pub fn to_logits(self, scores: &mut [f32], evidence: f32, prior: &Prior) {
        let trust = self.trust(evidence);
        let best = best_of(scores);
        for (label, score) in scores.iter_mut().enumerate() {
            let terms = self.terms(*score, prior.standing(label, *score, best));
            let logit: f32 =
                terms.iter().zip(self.weights).map(|(term, weight)| term * weight).sum();
            *score = trust * logit + (1.0 - trust) * prior.logits[label];
        }
    }

    /// The likeliest scaling, by Gauss-Newton steps from `start`. Slopes move by their logarithms,
    /// which keeps them positive.
    pub fn fit(texts: &[Scored], prior: &Prior, start: Self) -> Self {
        if texts.is_empty() {
            return start;
        }
        let evidence = texts.iter().map(|text| text.evidence).filter(|&own| own > 0.0);
        let [full_evidence] = quantiles(evidence.collect(), [SHORT_SHARE]);
        let bends = quantiles(texts.iter().map(|text| best_of(&text.scores)).collect(), BENDS);
        let mut this = Self { bends, full_evidence, ..start };
        let mut probabilities = Vec::new();
        for step in 0..MOST_STEPS {
            let mut sums = Derivatives::default();
            texts.iter().for_each(|text| sums.add(&this, text, prior, &mut probabilities));
            let change = sums.best_change(this.weights);
            let size = change.iter().fold(0.0, |most, own| own.abs().max(most));
            // Far from the best, whole steps overshoot.
            let factor = (0.95f64.powi(step as i32) / size).min(1.0);
            for (at, weight) in this.weights.iter_mut().enumerate() {
                let change = (factor * change[at]) as f32;
                *weight = if at < PIECES { *weight * change.exp() } else { *weight + change };
            }
            if size < 0.05 {
                break;
            }
        }
        this
    }

    /// With the one of [`FADES`] under which the labels of short texts are likeliest.
    pub fn with_fade_for(self, texts: &[Scored], prior: &Prior) -> Self {
        let short = || texts.iter().filter(|text| text.evidence < self.full_evidence);
        let loss = |scaling: &Self| {
            let of_text = |text: &Scored| {
                let mut shares = text.scores.clone();
                scaling.to_logits(&mut shares, text.evidence, prior);
                prior.to_probabilities(&mut shares);
                let likelihood = |(label, share): (u32, f32)| match text.labels.contains(&label) {
                    true => Some(share),
                    false => (!prior.is_exclusive).then_some(1.0 - share),
                };
                -(0..).zip(shares).filter_map(likelihood).map(|own| own.max(1e-9).ln()).sum::<f32>()
            };
            short().map(of_text).sum::<f32>()
        };
        let mut best = (f32::INFINITY, self);
        for fade in FADES {
            let scaling = Self { fade, ..self };
            let own = loss(&scaling);
            if own < best.0 {
                best = (own, scaling);
            }
        }
        best.1
    }
}

fn best_of(scores: &[f32]) -> f32 {
    scores.iter().copied().fold(f32::MIN, f32::max)
}

/// Zeros if there are no values.
fn quantiles<const N: usize>(mut values: Vec<f32>, shares: [f32; N]) -> [f32; N] {
    values.sort_unstable_by(f32::total_cmp);
    shares.map(|share| values.get((share * values.len() as f32) as usize).map_or(0.0, |&own| own))
}

/// Those of the log loss by a scaling's weights.
#[derive(Default)]
struct Derivatives {
    first: [f64; TERMS],
    second: [[f64; TERMS]; TERMS],
}

impl Derivatives {
    fn add(&mut self, scaling: &Scaling, text: &Scored, prior: &Prior, shares: &mut Vec<f32>) {
        shares.clone_from(&text.scores);
        scaling.to_logits(shares, text.evidence, prior);
        prior.to_probabilities(shares);
        let trust = scaling.trust(text.evidence);
        let best = best_of(&text.scores);
        let terms = |label: usize| {
            let score = text.scores[label];
            scaling
                .terms(score, prior.standing(label, score, best))
                .map(|term| f64::from(trust * term))
        };
        let mut mean = [0.0; TERMS];
        for (label, &share) in shares.iter().enumerate().filter(|&(_, &share)| share > 1e-7) {
            let (terms, share) = (terms(label), f64::from(share));
            mean = from_fn(|at| mean[at] + share * terms[at]);
            self.add_square(terms, if prior.is_exclusive { share } else { share * (1.0 - share) });
        }
        if prior.is_exclusive {
            let total: f32 = shares.iter().filter(|&&share| share > 1e-7).sum();
            self.add_square(mean, -1.0 / f64::from(total));
        }
        self.first = from_fn(|at| self.first[at] + mean[at]);
        for terms in text.labels.iter().map(|&label| terms(label as usize)) {
            self.first = from_fn(|at| self.first[at] - terms[at]);
        }
    }

    #[inline]
    fn add_square(&mut self, terms: [f64; TERMS], weight: f64) {
        for (row, term) in self.second.iter_mut().zip(terms) {
            *row = from_fn(|at| row[at] + weight * term * terms[at]);
        }
    }

    /// The change of the slopes' logarithms and the other weights. If texts are few, normal priors
    /// keep the line straight and near [`Scaling::PLAIN`].
    fn best_change(&self, weights: [f32; TERMS]) -> [f64; TERMS] {
        let weights = weights.map(f64::from);
        let values: [_; TERMS] =
            from_fn(|at| if at < PIECES { weights[at].ln() } else { weights[at] });
        let chain: [_; TERMS] = from_fn(|at| if at < PIECES { weights[at] } else { 1.0 });
        let mut precision = [[0.0; TERMS]; TERMS];
        (0..TERMS).for_each(|at| precision[at][at] = 0.25);
        for at in 1..PIECES {
            precision[at][at] += 1.0;
            precision[at - 1][at - 1] += 1.0;
            precision[at][at - 1] -= 1.0;
            precision[at - 1][at] -= 1.0;
        }
        let pull = |row: usize| (0..TERMS).map(|at| precision[row][at] * values[at]).sum::<f64>();
        let second = |row: usize, at: usize| {
            chain[row] * chain[at] * self.second[row][at] + precision[row][at]
        };
        solve(
            from_fn(|row| from_fn(|at| second(row, at))),
            from_fn(|row| -chain[row] * self.first[row] - pull(row)),
        )
    }
}

/// Gauss-Jordan elimination, for a matrix that is positive definite.
fn solve<const N: usize>(mut matrix: [[f64; N]; N], mut right: [f64; N]) -> [f64; N] {
    for pivot in 0..N {
        for row in (0..N).filter(|&row| row != pivot) {
            let factor = matrix[row][pivot] / matrix[pivot][pivot];
            matrix[row] = from_fn(|at| matrix[row][at] - factor * matrix[pivot][at]);
            right[row] -= factor * right[pivot];
        }
    }
    from_fn(|at| right[at] / matrix[at][at])
}

#[cfg(test)]
mod tests {
    use super::*;
    use wordvec_kernels::random::Random;

    #[test]
    fn the_scale_that_made_the_labels_is_found() {
        let prior = Prior::new(&[50, 50], 100, true);
        for scale in [0.0, 0.3, 5.0] {
            let mut random = Random::new(1, "");
            let text = |_| {
                let score = 2.0 * random.unit() - 1.0;
                let is_first = random.unit() < 1.0 / (1.0 + (-scale * score).exp());
                Scored {
                    scores: vec![score, 0.0],
                    evidence: 1.0,
                    labels: vec![u32::from(!is_first)],
                }
            };
            let texts = Vec::from_iter((0..20_000).map(text));
            let scaling = Scaling::fit(&texts, &prior, Scaling::PLAIN);
            for score in [-0.5, 0.2, 0.8] {
                let mut logits = [score, 0.0];
                scaling.to_logits(&mut logits, 1.0, &prior);
                let error = logits[0] - logits[1] - scale * score;
                assert!(error.abs() < 0.1 + 0.04 * scale, "{error} at {score} for {scale}");
            }
        }
    }
}
