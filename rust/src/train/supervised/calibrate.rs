//! Calibrating a classifier, and what it may be shrunk to, on texts that it has not seen.

use crate::base::{control::Watch, error::Result};
use crate::model::classifier::calibration::{Calibration, Scaling, Scored};
use crate::model::classifier::{Classifier, examples::Examples, predict::Predictor, shrink::RUNG};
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
    let held_out: Vec<_> = fold.held_out().collect();
    let fit = |model: &Classifier, start: Scaling| {
        let score = |predictor: &mut Predictor, &example: &usize| {
            let mut labels = Vec::new();
            examples.labels(example, &mut labels);
            let evidence = predictor.score(examples.tokens(example));
            prior.centre(&mut predictor.scores);
            watch.check().map(|()| Scored { scores: predictor.scores.clone(), evidence, labels })
        };
        let texts = held_out.par_iter().map_init(|| Predictor::new(model), score);
        let mut texts: Vec<_> = texts.collect::<Result<_>>()?;
        texts.retain(|text| !text.labels.is_empty());
        Ok(Scaling::fit(&texts, &prior, start))
    };
    let rows = model.by_worth();
    let smaller = |&len: &usize| Some(len / RUNG).filter(|&len| len >= FEWEST_ROWS);
    let sizes: Vec<_> = std::iter::successors(smaller(&rows.len()), smaller).collect();
    let whole = fit(model, Scaling::PLAIN)?;
    let shrunk = sizes.into_par_iter().map(|len| fit(&model.select(&rows[..len])?, whole));
    let rungs = [vec![whole], shrunk.collect::<Result<_>>()?].concat();
    Ok(Calibration { is_exclusive, rungs })
}

/// The mean over the folds. Without any, scores are taken for logits.
pub fn mean(folds: &[Calibration], is_exclusive: bool) -> Calibration {
    let share = 1.0 / folds.len() as f32;
    let mean =
        |rung: usize| Scaling::weighted_sum(folds.iter().map(|own| (own.rungs[rung], share)));
    let rungs = match folds.iter().map(|own| own.rungs.len()).min() {
        Some(len) => (0..len).map(mean).collect(),
        None => vec![Scaling::PLAIN],
    };
    Calibration { is_exclusive, rungs }
}
