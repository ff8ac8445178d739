//! Iterative nullspace projection (Ravfogel et al. 2020).

use super::lists::{Reader, numbered};
use super::subspace::{extend_basis, null_projection};
use super::svm;
use crate::base::error::{Result, ensure};
use crate::base::{control, key::Key};
use crate::model::vectors::{Step, Vectors};
use faer::{Mat, Row};
use rayon::prelude::*;
use wordvec_kernels::dense;

/// Weights this short are no more than the solver's tolerance.
const NO_SIGNAL: f32 = 1e-2;

/// Removes from every word, seen or not, the directions by which linear classifiers tell the
/// words of `groups` apart. Each of the `rounds` fits on what the earlier ones left. It takes one
/// direction for two groups, and else one for each. By default they take an eighth of the
/// dimensions, in at most the paper's 35 rounds. The result is float32.
///
/// # Errors
/// [`Error::Data`](crate::Error::Data) if the groups overlap or one has no known word, and
/// [`Error::Setting`](crate::Error::Setting) if `rounds` would leave no dimension.
pub fn inlp(vectors: &Vectors, groups: &[Vec<Key>], rounds: Option<usize>) -> Result<Vectors> {
    let _call = control::call();
    ensure!(groups.len() > 1, Data, "groups needs two or more lists of words");
    let dim = vectors.dim();
    let classes = if groups.len() == 2 { 1 } else { groups.len() };
    let most = (dim - 1) / classes;
    let rounds = rounds.unwrap_or((most / 8).clamp(1, 35));
    ensure!(
        (1..=most).contains(&rounds),
        Setting,
        "rounds must be from 1 to {most} at dim {dim}, not {rounds}"
    );
    let mut reader = Reader::new(vectors);
    let mut rows = Vec::new();
    let mut labels = Vec::new();
    for (group, list) in reader.rivals(&numbered("groups", groups))?.iter().enumerate() {
        rows.extend(list.units().row_iter().flat_map(|row| row.iter().map(|&x| x as f32)));
        labels.resize(rows.len() / dim, group);
    }
    let mut basis: Vec<Row<f64>> = Vec::new();
    control::supervise(|watch| {
        for _ in 0..rounds {
            let fit = |class: usize| {
                let signs: Vec<f32> =
                    labels.iter().map(|&own| if own == class { 1.0 } else { -1.0 }).collect();
                svm::linear(&rows, dim, &signs, watch)
            };
            for weights in (0..classes).into_par_iter().map(fit).collect::<Result<Vec<_>>>()? {
                let normal = Row::from_fn(dim, |at| f64::from(weights[at]));
                if dense::norm(&weights[..dim]) > NO_SIGNAL && extend_basis(&mut basis, normal) {
                    let unit: Vec<f32> = basis[basis.len() - 1].iter().map(|&x| x as f32).collect();
                    rows.chunks_mut(dim)
                        .for_each(|row| dense::add_scaled(row, -dense::dot(row, &unit), &unit));
                }
            }
        }
        Ok(())
    })?;
    let projection = null_projection(&Mat::from_fn(basis.len(), dim, |row, at| basis[row][at]));
    let operation = format!(
        "inlp({} directions from {} words; missing: {:?}; by subwords: {:?})",
        basis.len(),
        labels.len(),
        reader.coverage.missing,
        reader.coverage.by_subwords
    );
    vectors
        .as_float32()?
        .derive(operation, |new, watch| new.apply(vec![Step::multiply(projection.as_ref())], watch))
}
