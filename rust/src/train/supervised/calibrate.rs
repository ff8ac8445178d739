//! Calibrating a classifier, and what it may be shrunk to, on texts that it has not seen.

use crate::base::{control::Watch, error::Result};
use crate::model::classifier::calibration::{Calibration, Scaling, Scored};
use crate::model::classifier::{
    Classifier, LabelLoss, examples::Examples, predict::Predictor, shrink::RUNG,
};
use crate::text::tokenizer::LABEL_PREFIX;
use crate::train::held_out::Fold;
use rayon::prelude::*;

const FEWEST_ROWS: usize = 16;

/// How many texts to hold out. Among many labels, each text tells more and costs more.
pub fn texts_wanted(labels: usize) -> usize {
    ((1 << 21) / labels).clamp(300, 3000)
}

pub fn calibrate(
    model: &Classifier,
    examples: &Examples,
    fold: &Fold,
    watch: &Watch,
) -> Result<Calibration> {
    let is_exclusive = !examples.has_several_labels;
    let prior = model.prior(is_exclusive);
    let held_out = with_known_labels(examples, fold);
    let score = |model: &Classifier, parts: &[(usize, usize)]| {
        let score = |predictor: &mut Predictor, &(example, tokens): &(usize, usize)| {
            let mut labels = Vec::new();
            examples.labels(example, &mut labels);
            let words = examples.tokens(example).filter(|word| !word.starts_with(LABEL_PREFIX));
            let evidence = predictor.score(words.take(tokens));
            prior.centre(&mut predictor.scores);
            watch.check().map(|()| Scored { scores: predictor.scores.clone(), evidence, labels })
        };
        parts.par_iter().map_init(|| Predictor::new(model), score).collect::<Result<Vec<_>>>()
    };
    let whole_texts = Vec::from_iter(held_out.iter().map(|&example| (example, usize::MAX)));
    // New texts may be far shorter than any training text, so half are also cut short.
    let start =
        |(&example, halvings): (&usize, u32)| (example, 1 + (examples.size(example) >> halvings));
    let starts = Vec::from_iter(held_out.iter().step_by(2).zip((1..6).cycle()).map(start));
    let fit = |model: &Classifier, start: Scaling| {
        let scaling = Scaling::fit(&score(model, &whole_texts)?, &prior, start);
        Ok(scaling.with_fade_for(&score(model, &starts)?, &prior))
    };
    let rows = model.by_worth();
    let smaller = |&len: &usize| Some(len / RUNG).filter(|&len| len >= FEWEST_ROWS);
    let sizes: Vec<_> = std::iter::successors(smaller(&rows.len()), smaller).collect();
    let whole = fit(model, Scaling::unfitted(model.loss))?;
    let shrunk = sizes.into_par_iter().map(|len| fit(&model.select(&rows[..len])?, whole));
    let rungs = [vec![whole], shrunk.collect::<Result<_>>()?].concat();
    Ok(Calibration { is_exclusive, rungs })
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
pub fn mean(folds: &[Calibration], is_exclusive: bool, loss: LabelLoss) -> Calibration {
    let share = 1.0 / folds.len() as f32;
    let mean =
        |rung: usize| Scaling::weighted_sum(folds.iter().map(|own| (own.rungs[rung], share)));
    let rungs = match folds.iter().map(|own| own.rungs.len()).min() {
        Some(len) => (0..len).map(mean).collect(),
        None => vec![Scaling::unfitted(loss)],
    };
    Calibration { is_exclusive, rungs }
}
