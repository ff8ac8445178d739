//! Steps for fastText's model, whose short rows are summed and then pass through a learnt layer.

use super::loss::{LEARNT, steps};
use super::{counted::Rows, texts::Texts};
use crate::base::{control::Watch, error::Result};
use crate::model::classifier::{LabelLoss, features::Found};
use crate::train::run::Tally;
use wordvec_kernels::arithmetic::Arithmetic;
use wordvec_kernels::hogwild::{Kernels, MAX_OUTPUTS, Row, Shared, Units};
use wordvec_kernels::objective::{Objective, Outputs, Target};
use wordvec_kernels::random::Random;

/// Texts that pass through the layer together, so that it is read once for all of them.
pub const BATCH: usize = 8;

/// A text in a batch.
#[derive(Default)]
struct Member<'a> {
    rows: Vec<Row<'a, f32>>,
    weights: Vec<f32>,
    labels: Vec<u32>,
}

/// Trains on texts, each at its rate. `sampled` is for the losses that score only some labels.
pub fn train(
    (all, loss): (&Texts, LabelLoss),
    sampled: Option<&Objective>,
    arithmetic: impl Arithmetic<Number = f32>,
    [input, output, scratch]: [Shared<f32>; 3],
    texts: &[(usize, f32)],
    mut random: Random,
    watch: &Watch,
) -> Result<Tally> {
    let kernels = &mut Kernels::new(arithmetic, Units::ONE, [input, output, scratch], 0);
    let sums = scratch.part(MAX_OUTPUTS..scratch.rows());
    let layer: Vec<_> = (0..output.rows()).map(|row| kernels.row(&output, row)).collect();
    let hidden: [_; BATCH] = std::array::from_fn(|at| kernels.mean(&sums, at));
    let mut sampled = sampled.map(|own| Outputs::new(own, kernels, output, &mut random));
    let batch_len = if sampled.is_none() { BATCH } else { 1 };
    let mut batch: Vec<Member> = (0..batch_len).map(|_| Member::default()).collect();
    // Scores come from the backups, so that the whole layer learns from the same sums.
    let (moved, sums_before) = (hidden.map(|mean| mean.row), hidden.map(|mean| mean.backup));
    let (mut found, mut scores) = (Found::default(), Vec::new());
    let mut tally = Tally::default();
    for texts in texts.chunks(batch_len) {
        watch.check()?;
        let rate = texts[0].1;
        let mut filled = 0;
        for &(text, _) in texts {
            let Member { rows, weights, labels } = &mut batch[filled];
            all.labels(text, labels);
            if labels.is_empty() {
                continue;
            }
            // As in fastText. This noise keeps the layer from learning by heart.
            if loss == LabelLoss::Softmax {
                *labels = vec![labels[random.below(labels.len())]];
            }
            all.find(text, &mut found);
            rows.clear();
            rows.extend(found.rows.iter().map(|&(row, _)| kernels.row(&input, row as usize)));
            weights.clear();
            weights.extend(found.rows.iter().map(|&(_, weight)| weight));
            found.rows.iter().for_each(|&(row, _)| input.prefetch(row as usize));
            kernels.gather(rows, weights, hidden[filled]);
            filled += 1;
        }
        let batch = &batch[..filled];
        let Some(Member { labels, .. }) = batch.first() else { continue };
        let mut losses = [f32::INFINITY; BATCH];
        if let Some(outputs) = &mut sampled {
            let target = Target { now: labels[random.below(labels.len())], next: None };
            outputs.predict_from_mean(kernels, &moved[..1], None, target, rate, &mut random);
        } else {
            let steps = &mut |at: usize, scores: &mut [f32]| {
                losses[at] = steps(loss, scores, &batch[at].labels, rate);
                losses[at]
            };
            let sums = [&sums_before[..filled], &moved[..filled]];
            tally.loss += f64::from(kernels.dense_step(sums, &layer, &mut scores, steps));
        }
        for (at, member) in batch.iter().enumerate().filter(|&(at, _)| losses[at] > LEARNT) {
            kernels.scatter_at(&member.rows, Some(|row: usize| member.weights[row]), hidden[at]);
        }
        tally.examples += filled as u64;
    }
    tally.loss += sampled.map_or(0.0, |mut outputs| outputs.loss(kernels));
    Ok(tally)
}
