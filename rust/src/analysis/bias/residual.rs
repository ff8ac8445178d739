//! What a remedy leaves behind (Gonen and Goldberg 2019): words are labelled by their side before
//! it, and three tests try to find those labels again.

use super::lists::{Coverage, Reader};
use super::{Subspace, svm};
use crate::base::control::{self, Watch};
use crate::base::error::{Result, ensure};
use crate::base::key::Key;
use crate::base::math::statistics::pearson;
use crate::model::{query::Ranking, vectors::Vectors};
use serde::Serialize;
use wordvec_kernels::dense;
use wordvec_kernels::random::Random;

/// The paper's vocabulary. Its sample sizes are shares of this, and shrink with a smaller one.
const PAPER_WORDS: usize = 50_000;
const LEAST_WORDS: usize = 500;
const MOST_QUERIES: usize = 5000;
const RESTARTS: u64 = 10;

/// The three tests on one model. They choose the words that they then tell apart, so noise scores
/// high too: an [`Audit`](super::Audit) gives their chance levels.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ResidualScores {
    /// How well 2-means splits the most biased words by their side.
    pub clustering: f64,
    /// The correlation of a word's old bias with the share of its neighbours on the first side.
    /// `None` if that share never varies.
    pub neighbors: Option<f64>,
    /// The same for the given `words` alone.
    pub neighbors_of_words: Option<f64>,
    /// The accuracy of an RBF support vector machine on held-out biased words.
    pub classifier: f64,
}

/// The tests before and after a remedy.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Residual {
    /// On the original vectors.
    pub before: ResidualScores,
    /// On the debiased ones.
    pub after: ResidualScores,
    /// The sample sizes.
    pub convention: String,
    /// Those of `words` that have no row.
    #[serde(flatten)]
    pub coverage: Coverage,
}

/// Which words the tests use.
#[derive(Clone, Copy)]
pub(super) struct Sampling {
    pub limit: usize,
    /// The most words whose neighbours are found.
    pub queries: usize,
    pub least_words: usize,
}

impl Sampling {
    pub fn first(limit: usize) -> Self {
        Self { limit, queries: MOST_QUERIES, least_words: LEAST_WORDS }
    }
}

/// How many words each test scored.
pub(super) struct Sizes {
    pub clustered: usize,
    pub queries: usize,
    pub listed: usize,
    pub held_out: usize,
}

/// Tests the first `limit` words, less those in `keep` and, as in the paper, those with a capital:
/// names would form a cluster of their own. `words`, such as occupations, may be empty.
///
/// # Errors
/// [`Error::Data`](crate::Error::Data) if the models differ in their words, or under 500 are
/// left to test.
pub fn residual(
    models: [&Vectors; 2],
    along: &Subspace,
    keep: &[Key],
    words: &[Key],
    limit: usize,
) -> Result<Residual> {
    let (residual, _) = sampled_residual(models, along, keep, words, Sampling::first(limit))?;
    Ok(residual)
}

pub(super) fn sampled_residual(
    [original, debiased]: [&Vectors; 2],
    along: &Subspace,
    keep: &[Key],
    words: &[Key],
    Sampling { limit, queries, least_words }: Sampling,
) -> Result<(Residual, Sizes)> {
    ensure!(
        original.keys.iter().eq(debiased.keys.iter()),
        Data,
        "the two models differ in their words: give a model and its debiased form"
    );
    let mut reader = Reader::new(original);
    let bias = along.cosines(original, usize::MAX)?;
    let is_kept = reader.marked_rows("keep", keep)?;
    let has_capital =
        |row| String::from_utf8_lossy(original.keys.bytes(row)).contains(char::is_uppercase);
    let pool: Vec<usize> =
        (0..original.len().min(limit)).filter(|&row| !is_kept[row] && !has_capital(row)).collect();
    let len = pool.len();
    ensure!(
        len >= least_words,
        Data,
        "the residual tests need {least_words} lower-case words outside keep, not {len}"
    );
    let mut listed = Vec::new();
    if !words.is_empty() {
        listed.extend(
            reader.list("words", words)?.words.iter().filter_map(|word| original.row(word)),
        );
    }
    let Coverage { missing, by_subwords } = &mut reader.coverage;
    missing.append(by_subwords);

    let mut ranked = pool.clone();
    ranked.sort_by(|&a, &b| bias[b].total_cmp(&bias[a]));
    let scale = len.min(PAPER_WORDS);
    let clustered = scale / 100;
    let classified = scale / 20;
    let k = classified.min(100);
    let sampled: Vec<usize> = pool.iter().copied().step_by(len.div_ceil(queries)).collect();
    let extremes = |count: usize| {
        (0..count).flat_map(|at| [ranked[at], ranked[len - 1 - at]]).collect::<Vec<_>>()
    };
    let test = |vectors: &Vectors| {
        control::supervise(|watch| {
            let units = |rows: &[usize]| vectors.table.unit_rows(rows.iter().copied());
            let neighbors = |rows: &[usize]| -> Result<Option<f64>> {
                let ranking = Ranking { table: &vectors.table, candidates: &pool, cosine: true, k };
                let hits = ranking.run(&units(rows), |query, row| rows[query] == row, watch)?;
                let on_first_side = |hits: &Vec<(usize, f32)>| {
                    hits.iter().filter(|hit| bias[hit.0] > 0.0).count() as f64
                };
                let old: Vec<f64> = rows.iter().map(|&row| bias[row].into()).collect();
                Ok(pearson(&old, &hits.iter().map(on_first_side).collect::<Vec<_>>()))
            };
            Ok(ResidualScores {
                clustering: clustering(&units(&extremes(clustered)), vectors.dim(), watch)?,
                neighbors: neighbors(&sampled)?,
                neighbors_of_words: neighbors(&listed)?,
                classifier: classification(&units(&extremes(classified)), vectors.dim(), watch)?,
            })
        })
    };
    let convention = format!(
        "of {len} lower-case words, the {clustered} most biased on each side are clustered, and the {classified} \
         most biased classified, training on a fifth; {k} neighbours of {} evenly spaced words",
        sampled.len()
    );
    let sizes = Sizes {
        clustered: 2 * clustered,
        queries: sampled.len(),
        listed: listed.len(),
        held_out: 2 * (classified - classified.div_ceil(5)),
    };
    let before = test(original)?;
    let after = test(debiased)?;
    Ok((Residual { before, after, convention, coverage: reader.coverage }, sizes))
}

/// The share of `units`, which alternate between two sides, that the tightest of several 2-means
/// splits puts with their own.
fn clustering(units: &[f32], dim: usize, watch: &Watch) -> Result<f64> {
    let rows: Vec<&[f32]> = units.chunks(dim).collect();
    let mut tightest = f32::MIN;
    let mut accuracy = 0.5;
    for restart in 0..RESTARTS {
        let mut random = Random::new(restart, "clusters");
        let mut sides: Vec<usize> = rows.iter().map(|_| random.below(2)).collect();
        let mut tightness = f32::MIN;
        loop {
            watch.check()?;
            let mut centres = [vec![0.0; dim], vec![0.0; dim]];
            let mut sizes = [0f32; 2];
            for (row, &side) in rows.iter().zip(&sides) {
                dense::add_scaled(&mut centres[side], 1.0, row);
                sizes[side] += 1.0;
            }
            (0..2).for_each(|side| dense::scale(&mut centres[side], dense::inverse(sizes[side])));
            // The scatter within the clusters is a constant less this.
            let squares = [0, 1].map(|side| dense::dot(&centres[side], &centres[side]));
            let between = sizes[0] * squares[0] + sizes[1] * squares[1];
            if between <= tightness {
                break;
            }
            tightness = between;
            for (row, side) in rows.iter().zip(&mut sides) {
                let nearness = |side: usize| 2.0 * dense::dot(row, &centres[side]) - squares[side];
                *side = usize::from(nearness(1) > nearness(0));
            }
        }
        if tightness > tightest {
            let matched = sides.iter().enumerate().filter(|(at, side)| at % 2 == **side).count();
            tightest = tightness;
            accuracy = matched.max(rows.len() - matched) as f64 / rows.len() as f64;
        }
    }
    Ok(accuracy)
}

/// The accuracy on four fifths of `units`, which alternate between two sides, after training on the rest.
fn classification(units: &[f32], dim: usize, watch: &Watch) -> Result<f64> {
    let mut train = Vec::new();
    let mut tests = Vec::new();
    for (at, pair) in units.chunks(2 * dim).enumerate() {
        if at % 5 == 0 { &mut train } else { &mut tests }.extend_from_slice(pair);
    }
    let signs = [1.0, -1.0].repeat(train.len() / dim / 2);
    let scores = svm::radial(&train, dim, &signs, &tests, watch)?;
    let right = scores.iter().enumerate().filter(|(at, score)| (at % 2 == 0) == (**score > 0.0));
    Ok(right.count() as f64 / scores.len() as f64)
}
