//! Correlations, tests and 95% intervals.

use statrs::distribution::{ContinuousCDF, StudentsT};
use wordvec_kernels::random::Random;

/// The normal quantile of a 95% interval.
pub const Z: f64 = 1.959_964;
/// A q-value under this is a finding.
pub const FALSE_DISCOVERY_RATE: f64 = 0.05;
const RESAMPLES: usize = 1000;

/// Wilson's interval for a share.
pub fn wilson(hits: usize, trials: usize) -> (f64, f64) {
    let hits = hits as f64;
    let trials = trials as f64;
    let spread = Z * (hits * (trials - hits) / trials + Z * Z / 4.0).sqrt();
    let at = |offset: f64| ((hits + Z * Z / 2.0 + offset) / (trials + Z * Z)).clamp(0.0, 1.0);
    // Rounding must not leave a share of 0 or 1 outside its own interval.
    (at(-spread).min(hits / trials), at(spread).max(hits / trials))
}

/// Agresti and Min's interval for the difference of two shares of the same trials, given how many
/// only the one got right, and how many only the other.
pub fn paired_shares(gained: usize, lost: usize, trials: usize) -> (f64, f64) {
    let gained = gained as f64 + 0.5;
    let lost = lost as f64 + 0.5;
    let trials = trials as f64 + 2.0;
    let spread = Z * (gained + lost - (gained - lost).powi(2) / trials).sqrt();
    (((gained - lost - spread) / trials).max(-1.0), ((gained - lost + spread) / trials).min(1.0))
}

/// `None` if either list is constant.
pub fn pearson(x: &[f64], y: &[f64]) -> Option<f64> {
    let varies = |values: &[f64]| values.windows(2).any(|two| two[0] != two[1]);
    let [x_mean, y_mean] = [x, y].map(|values| values.iter().sum::<f64>() / values.len() as f64);
    let mut xy = 0.0;
    let mut xx = 0.0;
    let mut yy = 0.0;
    for (x, y) in x.iter().zip(y).map(|(x, y)| (x - x_mean, y - y_mean)) {
        xy += x * y;
        xx += x * x;
        yy += y * y;
    }
    (varies(x) && varies(y)).then(|| (xy / (xx * yy).sqrt()).clamp(-1.0, 1.0))
}

pub fn spearman(x: &[f64], y: &[f64]) -> Option<f64> {
    pearson(&ranks(x), &ranks(y))
}

/// Ties share their mean rank.
fn ranks(values: &[f64]) -> Vec<f64> {
    let mut order = Vec::from_iter(0..values.len());
    let mut ranks = vec![0.0; values.len()];
    let mut below = 0;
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
    let values: Vec<f64> = (0..RESAMPLES).into_par_iter().filter_map(resample).collect();
    if values.is_empty() { widest } else { central_interval(values) }
}

/// The range of the middle 95% of one or more values.
pub fn central_interval(mut values: Vec<f64>) -> (f64, f64) {
    values.sort_unstable_by(f64::total_cmp);
    let tail = values.len() / 40;
    (values[tail], values[values.len() - 1 - tail])
}

/// Fisher's interval for the correlation of so many pairs.
pub fn correlation_interval(correlation: f64, pairs: usize) -> (f64, f64) {
    if pairs <= 3 {
        return (-1.0, 1.0);
    }
    let spread = Z / ((pairs - 3) as f64).sqrt();
    ((correlation.atanh() - spread).tanh(), (correlation.atanh() + spread).tanh())
}

/// Benjamini and Hochberg's q-values: for each test, the lowest rate of false discoveries at
/// which it is a discovery.
pub fn q_values(p_values: &[f64]) -> Vec<f64> {
    let mut order = Vec::from_iter(0..p_values.len());
    order.sort_unstable_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let mut q_values = vec![1.0; p_values.len()];
    let mut lowest = 1f64;
    for (below, &test) in order.iter().enumerate().rev() {
        lowest = lowest.min(p_values[test] * p_values.len() as f64 / (below + 1) as f64);
        q_values[test] = lowest;
    }
    q_values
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
    fn q_values_keep_the_order_of_the_tests_and_never_fall_as_p_rises() {
        let found = q_values(&[0.04, 0.001, 0.9, 0.03]);
        for (q, expected) in found.into_iter().zip([0.16 / 3.0, 0.004, 0.9, 0.16 / 3.0]) {
            assert!((q - expected).abs() < 1e-12);
        }
    }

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
