//! Calibrating a classifier, and what it may be shrunk to, on texts that it has not seen.

use super::near_copies::without_near_copies;
use crate::base::{control::Watch, error::Result};
use crate::model::classifier::calibration::{Calibration, Prior, Scaling, Scored, sigmoid};
use crate::model::classifier::{
    Classifier, LabelLoss, examples::Examples, features::Found, predict::Predictor, shrink::RUNG,
};
use crate::text::tokenizer::LABEL_PREFIX;
use crate::train::held_out::Fold;
use rayon::prelude::*;

const FEWEST_ROWS: usize = 16;
/// Once so many are held out, another fold is not worth its training.
const ENOUGH_TEXTS: usize = 1200;

/// The texts to hold out.
pub fn folds(examples: &Examples, seed: u64) -> Vec<Fold> {
    // Among many labels, each text tells more and costs more.
    let wanted = ((1 << 21) / examples.names.len().max(1)).clamp(300, 3000);
    let mut labels = Vec::new();
    let rarest = |example| {
        examples.labels(example, &mut labels);
        labels.last().map_or(0, |label| label + 1)
    };
    let groups = Vec::from_iter((0..examples.len()).map(rarest));
    let mut folds = Fold::several(&groups, wanted, seed, |at| examples.content(at));
    folds.truncate(folds.first().map_or(0, |first| ENOUGH_TEXTS.div_ceil(first.held_out().len())));
    folds
}

/// A held-out text's rows, and how many of its features have none.
struct Text {
    counts: Vec<(u32, f32)>,
    absent: usize,
    labels: Vec<u32>,
}

pub fn calibrate(
    model: &Classifier,
    examples: &Examples,
    fold: &Fold,
    is_balanced: bool,
    watch: &Watch,
) -> Result<Calibration> {
    let is_exclusive = !examples.has_several_labels;
    let prior = model.prior(is_exclusive);
    let held_out = without_near_copies(with_known_labels(examples, fold), examples, fold, watch)?;
    let count = |(example, tokens): (usize, usize)| {
        let (mut found, mut labels) = (Found::default(), Vec::new());
        examples.labels(example, &mut labels);
        let words = examples.tokens(example).filter(|word| !word.starts_with(LABEL_PREFIX));
        let absent = model.features.count(words.take(tokens), &mut found);
        watch.check().map(|()| Text { counts: found.rows, absent, labels })
    };
    let whole_texts = held_out.par_iter().map(|&example| count((example, usize::MAX)));
    let whole_texts = whole_texts.collect::<Result<Vec<_>>>()?;
    // New texts may be far shorter than any training text, so half are also cut short.
    let start = |(at, &example)| count((example, 1 + (examples.size(example) >> (1 + at % 5))));
    let starts =
        held_out.par_iter().step_by(2).enumerate().map(start).collect::<Result<Vec<_>>>()?;

    let rows = model.by_worth();
    let mut rank = vec![0; rows.len()];
    rows.iter().enumerate().for_each(|(place, &row)| rank[row] = place);
    // As the model would score them if it were shrunk to `len` rows.
    let score = |texts: &[Text], len: usize| {
        let score = |predictor: &mut Predictor, Text { counts, absent, labels }: &Text| {
            let kept = counts.iter().copied().filter(|&(row, _)| rank[row as usize] < len);
            let evidence = predictor.score_counts(kept, if len < rows.len() { 0 } else { *absent });
            prior.centre(&mut predictor.scores);
            let (scores, labels) = (predictor.scores.clone(), labels.clone());
            watch.check().map(|()| Scored { scores, evidence, labels })
        };
        texts.par_iter().map_init(|| Predictor::new(model), score).collect::<Result<Vec<_>>>()
    };
    let fit = |len: usize, start: Scaling| {
        let scored = score(&whole_texts, len)?;
        let scaling = Scaling::fit(&scored, &prior, start);
        Ok((scaling.with_fade_for(&score(&starts, len)?, &prior), scored))
    };
    let smaller = |&len: &usize| Some(len / RUNG).filter(|&len| len >= FEWEST_ROWS);
    let sizes: Vec<_> = std::iter::successors(smaller(&rows.len()), smaller).collect();
    let (whole, scored) = fit(rows.len(), Scaling::unfitted(model.loss))?;
    let threshold = (!is_exclusive).then(|| best_threshold(scored, whole, &prior, is_balanced));
    let shrunk = sizes.into_par_iter().map(|len| Ok(fit(len, whole)?.0));
    let rungs = [vec![whole], shrunk.collect::<Result<_>>()?].concat();
    Ok(Calibration { is_exclusive, is_balanced, threshold, rungs })
}

/// The one, in hundredths, whose sets of labels have the best F1. Each set has its text's first.
fn best_threshold(texts: Vec<Scored>, scaling: Scaling, prior: &Prior, is_balanced: bool) -> f64 {
    const STEPS: usize = 100;
    let weight = |label: usize| if is_balanced { prior.boost(label).exp() } else { 1.0 };
    // For each step, the weight of the labels that just reach it: all of them, and the true ones.
    let mut reached = [[0.0; 2]; STEPS + 1];
    let mut support = 0.0;
    for Scored { mut scores, evidence, labels } in texts {
        scaling.to_logits(&mut scores, evidence, prior);
        prior.to_claims(&mut scores, is_balanced);
        let first = scores.iter().copied().fold(f32::MIN, f32::max);
        for (label, &claim) in scores.iter().enumerate() {
            let step =
                if claim == first { STEPS } else { (sigmoid(claim) * STEPS as f32) as usize };
            let is_true = labels.contains(&(label as u32));
            reached[step][0] += weight(label);
            reached[step][1] += f32::from(is_true) * weight(label);
        }
        support += labels.iter().map(|&label| weight(label as usize)).sum::<f32>();
    }
    let (mut given, mut right, mut best) = (0.0, 0.0, (0.0, STEPS / 2));
    for step in (1..=STEPS).rev() {
        given += reached[step][0];
        right += reached[step][1];
        // Of thresholds that do equally well, the nearest to a half is safest.
        let f1 = 2.0 * right / (given + support);
        if f1 > best.0 || (f1 == best.0 && step >= STEPS / 2) {
            best = (f1, step);
        }
    }
    best.1 as f64 / STEPS as f64
}

/// The held-out texts with a label that the trial has seen. The final model sees every label.
fn with_known_labels(examples: &Examples, fold: &Fold) -> Vec<usize> {
    let (mut seen, mut labels) = (examples.names.counts.to_vec(), Vec::new());
    for &example in fold.held_out() {
        examples.labels(example, &mut labels);
        labels.iter().for_each(|&label| seen[label as usize] -= 1);
    }
    let is_known = |&example: &usize| {
        examples.labels(example, &mut labels);
        labels.iter().any(|&label| seen[label as usize] > 0)
    };
    fold.held_out().iter().copied().filter(is_known).collect()
}

/// The mean over the folds.
pub fn mean(
    folds: &[Calibration],
    is_exclusive: bool,
    is_balanced: bool,
    loss: LabelLoss,
) -> Calibration {
    let share = 1.0 / folds.len() as f32;
    let mean =
        |rung: usize| Scaling::weighted_sum(folds.iter().map(|own| (own.rungs[rung], share)));
    let rungs = match folds.iter().map(|own| own.rungs.len()).min() {
        Some(len) => (0..len).map(mean).collect(),
        None => vec![Scaling::unfitted(loss)],
    };
    let thresholds = folds.iter().filter_map(|own| own.threshold);
    let threshold = thresholds
        .reduce(|a, b| a + b)
        .map(|sum| (100.0 * sum / folds.len() as f64).round() / 100.0);
    Calibration { is_exclusive, is_balanced, threshold, rungs }
}
