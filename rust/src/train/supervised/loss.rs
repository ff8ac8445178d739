//! The losses that score every label.

use crate::model::classifier::LabelLoss;
use wordvec_kernels::dense;
use wordvec_kernels::objective::softmax_steps;

/// A text with a lower loss has little left to teach, and writing its rows takes half the time.
pub const LEARNT: f32 = 1e-3;

/// Turns a text's scores into their steps, and returns its loss.
pub fn steps(loss: LabelLoss, scores: &mut [f32], labels: &[u32], rate: f32) -> f32 {
    if loss == LabelLoss::Softmax {
        return softmax_steps(scores, labels, rate);
    }
    // Mirrored, a true label's score should be as low as the others'.
    let mirror = if loss == LabelLoss::Hinge { 2.0 } else { 0.0 };
    labels.iter().for_each(|&label| scores[label as usize] = mirror - scores[label as usize]);
    let loss = if loss == LabelLoss::Hinge { squared_hinge(scores) } else { logistic(scores) };
    dense::scale(scores, -rate);
    labels.iter().for_each(|&label| scores[label as usize] *= -1.0);
    loss
}

/// The loss of scores that should all be low. Each becomes its slope, which is bounded
/// (Zhang 2004), so that threads which take the same step at once cannot make the weights swing.
fn squared_hinge(scores: &mut [f32]) -> f32 {
    scores.iter_mut().for_each(|score| *score = if *score < 0.0 { 0.0 } else { *score });
    let loss = 0.5 * dense::dot(scores, scores);
    scores.iter_mut().for_each(|score| *score = if *score > 2.0 { 2.0 } else { *score });
    loss
}

/// The logistic loss of such scores, with the sigmoid by way of the fast tanh.
fn logistic(scores: &mut [f32]) -> f32 {
    let sizes: f32 = scores.iter().map(|score| score.max(0.0)).sum();
    dense::scale(scores, 0.5);
    dense::tanh(scores);
    let surer = |group: &[f32]| group.iter().map(|t| 0.5 + 0.5 * t.abs()).product::<f32>().ln();
    let loss = sizes - scores.chunks(64).map(surer).sum::<f32>();
    scores.iter_mut().for_each(|score| *score = 0.5 + 0.5 * *score);
    loss
}
