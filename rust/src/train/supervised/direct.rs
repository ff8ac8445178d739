//! Steps for a model whose rows have a weight for each label: a linear classifier.

use super::layout::{Layout, Place};
use super::loss::{LEARNT, steps};
use super::{counted::Rows, texts::Texts};
use crate::base::{control::Watch, error::Result};
use crate::model::classifier::{LabelLoss, features::Found};
use crate::train::run::Tally;
use wordvec_kernels::arithmetic::Arithmetic;
use wordvec_kernels::hogwild::{Kernels, MAX_OUTPUTS, Shared, Units};

/// Trains on texts, each at its rate.
pub fn train(
    (all, loss): (&Texts, LabelLoss),
    layout: &Layout,
    arithmetic: impl Arithmetic<Number = f32>,
    [full, partial, scratch]: [Shared<f32>; 3],
    texts: &[(usize, f32)],
    watch: &Watch,
) -> Result<Tally> {
    let kernels = &mut Kernels::new(arithmetic, Units::ONE, [full, full, scratch], 0);
    let sums = scratch.part(MAX_OUTPUTS..scratch.rows());
    let sum = kernels.mean(&sums, 0);
    let mut found = Found::default();
    let (mut rows, mut weights, mut parts) = (Vec::new(), Vec::new(), Vec::new());
    let (mut labels, mut scores) = (Vec::new(), Vec::new());
    let mut tally = Tally::default();
    for &(text, rate) in texts {
        watch.check()?;
        all.labels(text, &mut labels);
        if labels.is_empty() {
            continue;
        }
        all.find(text, &mut found);
        rows.clear();
        weights.clear();
        parts.clear();
        for &(feature, weight) in &found.rows {
            match layout.place(feature as usize) {
                Place::Full(row) => {
                    full.prefetch(row);
                    rows.push(kernels.row(&full, row));
                    weights.push(weight);
                }
                Place::Partial(places) => parts.push((places, weight)),
            }
        }
        let partial_weights = || {
            let each = parts.iter().flat_map(|(at, weight)| at.clone().map(|at| (at, *weight)));
            each.map(|(at, weight)| (at, layout.labels[at] as usize, weight))
        };
        kernels.gather(&rows, &weights, sum);
        scores.clear();
        sums.append_row(0, &mut scores);
        partial_weights().for_each(|(at, label, weight)| scores[label] += weight * partial.get(at));
        let loss = steps(loss, &mut scores, &labels, rate);
        if loss > LEARNT {
            sums.add_scaled(0, 1.0, &scores);
            kernels.scatter_at(&rows, Some(|row: usize| weights[row]), sum);
            partial_weights()
                .for_each(|(at, label, weight)| partial.add(at, weight * scores[label]));
        }
        tally.loss += f64::from(loss);
        tally.examples += 1;
    }
    Ok(tally)
}
