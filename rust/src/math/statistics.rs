//! Correlations, tests and 95% intervals.

use crate::math::random::Random;
use statrs::distribution::{ContinuousCDF, StudentsT};

const Z: f64 = 1.959_964;
const RESAMPLES: usize = 1000;

/// Wilson's interval for a share.
pub fn wilson(hits: usize, trials: usize) -> (f64, f64) {
    let (hits, trials) = (hits as f64, trials as f64);
    let spread = Z * (hits * (trials - hits) / trials + Z * Z / 4.0).sqrt();
    let at = |offset: f64| ((hits + Z * Z / 2.0 + offset) / (trials + Z * Z)).clamp(0.0, 1.0);
    (at(-spread), at(spread))
}

/// Agresti and Min's interval for the difference of two shares of the same trials, given how many
/// only the one got right, and how many only the other.
pub fn paired_shares(gained: usize, lost: usize, trials: usize) -> (f64, f64) {
    let (gained, lost, trials) = (gained as f64 + 0.5, lost as f64 + 0.5, trials as f64 + 2.0);
    let spread = Z * (gained + lost - (gained - lost).powi(2) / trials).sqrt();
    (((gained - lost - spread) / trials).max(-1.0), ((gained - lost + spread) / trials).min(1.0))
}

/// `None` if either list is constant.
pub fn pearson(x: &[f64], y: &[f64]) -> Option<f64> {
    let varies = |values: &[f64]| values.windows(2).any(|two| two[0] != two[1]);
    let [x_mean, y_mean] = [x, y].map(|values| values.iter().sum::<f64>() / values.len() as f64);
    let (mut xy, mut xx, mut yy) = (0.0, 0.0, 0.0);
    for (x, y) in x.iter().zip(y).map(|(x, y)| (x - x_mean, y - y_mean)) {
        (xy, xx, yy) = (xy + x * y, xx + x * x, yy + y * y);
    }
    (varies(x) && varies(y)).then(|| (xy / (xx * yy).sqrt()).clamp(-1.0, 1.0))
}

pub fn spearman(x: &[f64], y: &[f64]) -> Option<f64> {
    pearson(&ranks(x), &ranks(y))
}

/// Ties share their mean rank.
fn ranks(values: &[f64]) -> Vec<f64> {
    let (mut order, mut ranks, mut below) =
        (Vec::from_iter(0..values.len()), vec![0.0; values.len()], 0);
    order.sort_unstable_by(|&a, &b| values[a].total_cmp(&values[b]));
    for tied in order.chunk_by(|&a, &b| values[a] == values[b]) {
        tied.iter().for_each(|&index| ranks[index] = below as f64 + (tied.len() - 1) as f64 / 2.0);
        below += tied.len();
    }
    ranks
}

/// The percentile interval of `statistic` over seeded resamples of `0..len`. Runs on the current
/// pool. Resamples on which it is undefined are left out; if all are, the interval is `widest`.
pub fn bootstrap(
    len: usize,
    widest: (f64, f64),
    statistic: impl Fn(&[usize]) -> Option<f64> + Sync,
) -> (f64, f64) {
    use rayon::prelude::*;
    let resample = |turn: usize| {
        let mut random = Random::new(1, "bootstrap").branch(turn as u64);
        statistic(&(0..len).map(|_| random.below(len)).collect::<Vec<_>>())
    };
    let mut values: Vec<f64> = (0..RESAMPLES).into_par_iter().filter_map(resample).collect();
    values.sort_unstable_by(f64::total_cmp);
    let tail = values.len() / 40;
    if values.is_empty() { widest } else { (values[tail], values[values.len() - 1 - tail]) }
}

/// The mean and the sample standard deviation of two or more values.
pub fn mean_and_deviation(values: &[f64]) -> (f64, f64) {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    (mean, (squares / (values.len() - 1) as f64).sqrt())
}

/// The chance that Student's t exceeds `t`; 1 if either argument leaves that undefined.
pub fn student_tail(t: f64, freedom: usize) -> f64 {
    match StudentsT::new(0.0, 1.0, freedom as f64) {
        Ok(student) if !t.is_nan() => student.sf(t),
        _ => 1.0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn student_tails_match_the_tables() {
        for (t, freedom, tail) in [
            (0.0, 4, 0.5),
            (2.132, 4, 0.05),
            (1.729, 19, 0.05),
            (3.579, 19, 0.001),
            (-2.093, 19, 0.975),
        ] {
            assert!((student_tail(t, freedom) / tail - 1.0).abs() < 2e-3, "{t} at {freedom}");
        }
    }
}
