//! How much a feature tells of a text's label.
//!
//! Rarity alone gives a rare name the weight of a rare term of the subject. Weighing features by
//! how unevenly they fall among the labels (after Wang et al. 2015) tells the two apart.

use super::counted::{Counted, Rows};
use crate::base::{control::Watch, error::Result, memory};

/// Each feature is taken to have this many more texts, with the labels' usual shares.
const USUAL_TEXTS: f32 = 1.5;
/// So that a feature which tells nothing alone can still count beside others.
const LEAST_INFORMATION: f32 = 0.03;

/// For each feature, how far the labels of its texts are from those of all texts: their
/// Kullback-Leibler divergence, as a share of the labels' entropy.
pub fn label_information(counted: &Counted, texts: &[usize], watch: &Watch) -> Result<Vec<f32>> {
    let mut by_label = vec![Vec::new(); counted.examples.names.len()];
    let mut labels = Vec::new();
    for &text in texts {
        counted.examples.labels(text, &mut labels);
        labels.iter().for_each(|&label| by_label[label as usize].push(text));
    }
    let total = by_label.iter().map(Vec::len).sum::<usize>() as f32;
    let spread = |texts: f32| texts * texts.ln();
    // For each feature, its texts and a sum over the labels that it meets. No table is needed.
    let mut sums = memory::filled((USUAL_TEXTS, spread(USUAL_TEXTS)), counted.features.len())?;
    let mut with_label = memory::filled(0u32, sums.len())?;
    let (mut met, mut entropy) = (Vec::new(), 0.0);
    for own in by_label.iter().filter(|own| !own.is_empty()) {
        counted.each(own, watch, |_, rows| {
            for &(row, _) in rows {
                met.extend((with_label[row as usize] == 0).then_some(row as usize));
                with_label[row as usize] += 1;
            }
            Ok(())
        })?;
        let share = own.len() as f32 / total;
        entropy -= spread(share);
        for row in met.drain(..) {
            let texts = std::mem::take(&mut with_label[row]) as f32;
            sums[row].0 += texts;
            sums[row].1 += share * (spread(texts / share + USUAL_TEXTS) - spread(USUAL_TEXTS));
        }
    }
    let divergence = |(texts, sum): (f32, f32)| (sum / texts - texts.ln()).max(0.0);
    Ok(sums
        .into_iter()
        .map(|own| divergence(own) / entropy.max(1e-3) + LEAST_INFORMATION)
        .collect())
}
