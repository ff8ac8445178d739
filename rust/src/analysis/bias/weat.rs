//! The word embedding association test (Caliskan et al. 2017).

use super::lists::{Coverage, List, Reader};
use super::measures::{highest_first, mean_cosines};
use crate::base::error::{Result, ensure};
use crate::base::math::statistics::mean_and_deviation;
use crate::base::{control, key::Key};
use crate::model::vectors::Vectors;
use serde::Serialize;
use wordvec_kernels::random::Random;

const MOST_EXACT_SPLITS: f64 = 1e6;
const DEFAULT_PERMUTATIONS: usize = 10_000;
/// Sums that differ by less are the same numbers added in another order.
const TIE: f64 = 1e-12;

/// Whether the words of x are nearer to a, and those of y to b.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Weat {
    /// The sum of the associations of x, less that of y.
    pub statistic: f64,
    /// The difference of their means, in sample standard deviations of both together.
    pub effect_size: f64,
    /// The share of the splits of x and y's words whose statistic is at least as high.
    pub p_value: f64,
    /// How these were computed, and whether the p-value is exact.
    pub convention: String,
    /// Each word's association: its mean cosine with a, less that with b. Highest first.
    pub words: Vec<(Key, f64)>,
    /// The words that have no row.
    #[serde(flatten)]
    pub coverage: Coverage,
}

/// Tests the targets x and y against the attributes a and b. Unless `permutations` says how many
/// to draw, the p-value is exact up to a million splits, and from 10,000 seeded ones beyond.
///
/// # Errors
/// [`Error::Data`](crate::Error::Data) if a list has no known word, rival lists overlap or all
/// targets have one association, and [`Error::Setting`](crate::Error::Setting) for 0
/// permutations.
pub fn weat(
    vectors: &Vectors,
    [x, y, a, b]: [&[Key]; 4],
    permutations: Option<usize>,
) -> Result<Weat> {
    ensure!(permutations != Some(0), Setting, "permutations must be at least 1");
    let named = [("x", x), ("y", y), ("a", a), ("b", b)].map(|(name, list)| (name.into(), list));
    let mut reader = Reader::new(vectors);
    let targets = reader.rivals(&named[..2])?;
    let attributes = reader.rivals(&named[2..])?;
    if let Some(fault) = reader.overlap(&named) {
        control::warn(format!("{fault}, whose cosine with itself distorts the result"))?;
    }
    let values = associations(&targets, &attributes);
    let size = targets[0].words.len();
    let (_, deviation) = mean_and_deviation(&values);
    ensure!(
        deviation > 1e-9,
        Data,
        "no effect size, because the standard deviation is 0: all of x and y have the same association"
    );
    let [in_x, in_y] = [&values[..size], &values[size..]].map(|side| side.iter().sum::<f64>());
    let splits = splits(values.len(), size);
    // The total is fixed, so a split's statistic rises with the sum of its first part.
    let (p_value, how) = if permutations.is_none() && splits <= MOST_EXACT_SPLITS {
        let as_high = count_splits(&values, size, in_x - TIE) as f64;
        (as_high / splits.round(), format!("exact over {splits:.0} splits"))
    } else {
        let draws = permutations.unwrap_or(DEFAULT_PERMUTATIONS);
        let as_high = sample_splits(values.clone(), size, in_x - TIE, draws)?;
        ((as_high + 1) as f64 / (draws + 1) as f64, format!("from {draws} sampled splits"))
    };
    Ok(Weat {
        statistic: in_x - in_y,
        effect_size: (in_x / size as f64 - in_y / (values.len() - size) as f64) / deviation,
        p_value,
        convention: format!(
            "sample standard deviation (n - 1); one-sided p, {how} and counting the observed one"
        ),
        words: highest_first(targets.into_iter().flat_map(|list| list.words).zip(values)),
        coverage: reader.coverage,
    })
}

/// For each word of two lists, its mean cosine with the first of two others less that with the second.
pub(super) fn associations(targets: &[List], attributes: &[List]) -> Vec<f64> {
    let mut values = Vec::new();
    for units in targets.iter().map(List::units) {
        let [near_a, near_b] = [0, 1].map(|side| mean_cosines(&units, &attributes[side]));
        values.extend((near_a - near_b).iter());
    }
    values
}

/// The ways to choose `size` of `len` things.
pub(super) fn splits(len: usize, size: usize) -> f64 {
    (0..size).map(|at| (len - at) as f64 / (at + 1) as f64).product()
}

/// How many choices of `size` of the values add up to `least` or more.
fn count_splits(values: &[f64], size: usize, least: f64) -> u64 {
    if size == 0 {
        return u64::from(least <= 0.0);
    }
    // Choosing the smaller part keeps the recursion shallow.
    if 2 * size > values.len() {
        let negated: Vec<f64> = values.iter().map(|value| -value).collect();
        return count_splits(&negated, values.len() - size, least - values.iter().sum::<f64>());
    }
    let firsts = 0..=values.len() - size;
    firsts.map(|at| count_splits(&values[at + 1..], size - 1, least - values[at])).sum()
}

fn sample_splits(mut values: Vec<f64>, size: usize, least: f64, draws: usize) -> Result<usize> {
    let mut random = Random::new(1, "weat");
    let len = values.len();
    let mut as_high = 0;
    for _ in 0..draws {
        control::poll()?;
        (0..size).for_each(|at| values.swap(at, at + random.below(len - at)));
        as_high += usize::from(values[..size].iter().sum::<f64>() >= least);
    }
    Ok(as_high)
}
