//! How well the cosines of whole texts follow people's ratings.

use super::{SetFile, SimilarityReport, sets};
use crate::analysis::evaluate::Policy;
use crate::base::control;
use crate::base::error::{Error, Result, ensure};
use crate::base::math::statistics::{bootstrap, pearson, spearman};
use wordvec_kernels::dense;

/// Scores a file with two texts and a rating in each row. `embed` gives the texts' vectors end to
/// end. A pair in which a text has a vector of zeros is skipped.
///
/// # Errors
/// As for [`similarity`](super::similarity), and if `embed` fails or gives too few numbers.
pub fn sentences(
    file: impl Into<SetFile>,
    embed: impl FnOnce(Vec<&str>) -> Result<Vec<f32>>,
) -> Result<SimilarityReport> {
    let file = file.into();
    // A sentence may start with `#`, so this file has no comments.
    let set = sets::read_pairs(&file, b"")?;
    let texts = set.pairs.iter().flat_map(|(texts, _)| texts).map(String::as_str);
    let values = embed(texts.collect())?;
    let dim = values.len() / (2 * set.pairs.len()).max(1);
    let is_sound = dim > 0
        && values.len() == 2 * dim * set.pairs.len()
        && values.iter().all(|value| value.is_finite());
    ensure!(is_sound, Data, "each text needs a vector of finite numbers, all of one length");
    let mut cosines = Vec::new();
    let mut ratings = Vec::new();
    for (both, (_, rating)) in values.chunks(2 * dim).zip(&set.pairs) {
        let (a, b) = both.split_at(dim);
        let lengths = dense::norm(a) * dense::norm(b);
        if lengths > 0.0 {
            cosines.push(f64::from(dense::dot(a, b) / lengths));
            ratings.push(*rating);
        }
    }
    let scored = cosines.len();
    let no_score = || {
        let fault = format!(
            "no score, because only {scored} pairs have known words, or all ratings or cosines are equal"
        );
        Error::in_file(&file.path, fault)
    };
    let whole = spearman(&cosines, &ratings).filter(|_| scored >= 3).ok_or_else(no_score)?;
    let interval = control::supervise(|watch| {
        Ok(bootstrap(scored, (-1.0, 1.0), |sample| {
            watch.check().ok()?;
            let pick = |values: &[f64]| sample.iter().map(|&pair| values[pair]).collect::<Vec<_>>();
            spearman(&pick(&cosines), &pick(&ratings))
        }))
    })?;
    Ok(SimilarityReport {
        spearman: whole,
        interval,
        pearson: pearson(&cosines, &ratings).ok_or_else(no_score)?,
        scored,
        skipped: set.pairs.len() - scored,
        preamble: set.preamble,
        policy: Policy::new(),
        difference: None,
    })
}
