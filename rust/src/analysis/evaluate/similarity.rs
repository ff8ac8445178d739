//! How well cosines follow people's ratings of word pairs.

use super::lookup::Lookup;
use super::{Difference, SetFile, sets};
use crate::analysis::evaluate::Policy;
use crate::base::control;
use crate::base::error::{Error, Result, ensure};
use crate::base::math::statistics::{bootstrap, pearson, spearman};
use crate::model::vectors::Vectors;
use serde::Serialize;

/// One model's result on a set of rated pairs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SimilarityReport {
    /// The rank correlation of cosines with ratings; ties share their mean rank.
    pub spearman: f64,
    /// Its 95% interval, from 1,000 resamples of the pairs.
    pub interval: (f64, f64),
    /// The linear correlation.
    pub pearson: f64,
    /// The pairs whose words every model knows.
    pub scored: usize,
    /// The other pairs.
    pub skipped: usize,
    /// The titles and header that stood before the first pair.
    pub preamble: Vec<String>,
    /// How words were matched.
    pub policy: Policy,
    /// `spearman` less the first model's; `None` for that model.
    pub difference: Option<Difference>,
}

/// Scores each model on a file with two words and a rating on each line.
///
/// # Errors
/// If the file cannot be read, has a bad row or leaves its layout open (see [`SetFile`]), or if
/// fewer than three pairs are known, or all their ratings or cosines are equal.
pub fn similarity(
    models: &[&Vectors],
    file: impl Into<SetFile>,
    policy: Policy,
) -> Result<Vec<SimilarityReport>> {
    let file = file.into();
    let path = &file.path;
    let lookups = Lookup::for_each(models, policy)?;
    let set = sets::read_pairs(&file, b"#")?;
    let covered: Vec<_> = set
        .pairs
        .iter()
        .filter(|(words, _)| lookups.iter().all(|lookup| lookup.rows(words).is_some()))
        .collect();
    let scored = covered.len();
    let total = set.pairs.len();
    ensure!(
        scored >= 3,
        Data,
        "{}: no score, because the words of only {scored} of {total} pairs are known: {}",
        path.display(),
        policy.advice()
    );
    let ratings: Vec<f64> = covered.iter().map(|(_, rating)| *rating).collect();
    let cosines_of = |(vectors, lookup): (&&Vectors, &Lookup)| -> Result<Vec<f64>> {
        let rows = covered.iter().filter_map(|(words, _)| lookup.rows(words));
        rows.map(|[a, b]| {
            vectors.similarity(vectors.keys.key(a), vectors.keys.key(b)).map(f64::from)
        })
        .collect()
    };
    let cosines = models.iter().zip(&lookups).map(cosines_of).collect::<Result<Vec<_>>>()?;
    control::supervise(|watch| {
        let on = |model: usize, sample: &[usize]| {
            watch.check().ok()?;
            let [x, y] = [&cosines[model], &ratings]
                .map(|values| sample.iter().map(|&pair| values[pair]).collect::<Vec<_>>());
            spearman(&x, &y)
        };
        let constant =
            || Error::in_file(path, "no score, because all ratings or all cosines are equal");
        let whole = |model: usize| spearman(&cosines[model], &ratings).ok_or_else(constant);
        let report = |model: usize| {
            let gain = |sample: &[usize]| Some(on(model, sample)? - on(0, sample)?);
            let value = whole(model)? - whole(0)?;
            Ok(SimilarityReport {
                spearman: whole(model)?,
                interval: bootstrap(scored, (-1.0, 1.0), |sample| on(model, sample)),
                pearson: pearson(&cosines[model], &ratings).ok_or_else(constant)?,
                scored,
                skipped: total - scored,
                preamble: set.preamble.clone(),
                policy,
                difference: (model > 0)
                    .then(|| Difference { value, interval: bootstrap(scored, (-2.0, 2.0), gain) }),
            })
        };
        (0..models.len()).map(report).collect()
    })
}
