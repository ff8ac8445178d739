//! Soft debiasing (Bolukbasi et al. 2016): a linear map that trades the subspace against all
//! inner products.
//!
//! With X = T'T, and C and D the scatter of all and of the neutral unit vectors, the loss is
//! |C^½ (X - I) C^½|² + strength |D^½ X B|². It is quadratic in Y = C^½ (X - I) C^½, so conjugate
//! gradients solve it where the paper uses a semidefinite programme.

use super::Subspace;
use super::lists::Reader;
use crate::base::control::{self, Watch};
use crate::base::error::{Error, Result, ensure};
use crate::base::key::Key;
use crate::model::transform::scatter;
use crate::model::vectors::{Step, Vectors};
use faer::{Mat, Side};

const MOST_STEPS: usize = 2000;
/// A strength of `n` times the penalty leaves about 1 / √(1 + `n`) of each word's lean. The paper's
/// fixed 0.2 hardly moves thousands of words.
const USUAL_PENALTIES: f64 = 99.0;

/// Unit vectors under the one linear map that best keeps all inner products while it shrinks, by
/// `strength`, those of the words outside `keep` with the subspace. Without a strength, about a
/// tenth of those is left. The result is float32.
///
/// # Errors
/// [`Error::Data`](crate::Error::Data) if `along` has another dimension or `keep` holds every
/// word, and [`Error::Setting`](crate::Error::Setting) unless `strength` is from 0 to 1e9.
pub fn soft_debias(
    vectors: &Vectors,
    along: &Subspace,
    keep: &[Key],
    strength: impl Into<Option<f64>>,
) -> Result<Vectors> {
    let _call = control::call();
    let strength = strength.into();
    if let Some(own) = strength {
        ensure!((0.0..=1e9).contains(&own), Setting, "strength must be from 0 to 1e9, not {own}");
    }
    let basis = along.rows_for(vectors)?.transpose().to_owned();
    let is_kept = Reader::new(vectors).marked_rows("keep", keep)?;
    let kept: Vec<usize> = (0..vectors.len()).filter(|&row| is_kept[row]).collect();
    ensure!(kept.len() < vectors.len(), Data, "keep holds every word, so none is left to debias");
    let (map, strength) = control::supervise(|watch| {
        let of_units = |table: &_| {
            scatter(table, watch, |row| {
                let length = row.iter().map(|x| x * x).sum::<f64>().sqrt().max(f64::MIN_POSITIVE);
                row.iter_mut().for_each(|x| *x /= length);
            })
        };
        let all = of_units(&vectors.table)?;
        let neutral = &all - of_units(&vectors.table.select(&kept, watch)?)?;
        let penalty = inner(&basis, &(&neutral * &basis)).max(0.0);
        let strength = strength.unwrap_or((USUAL_PENALTIES * penalty).ceil());
        let square = solve(&all, &neutral, &basis, strength, watch)?;
        Ok((power(&square, 0.5, 0.0)?, strength))
    })?;
    let k = basis.ncols();
    let kept = kept.len();
    let operation = format!("soft_debias(k={k}, strength={strength}, {kept} kept)");
    vectors.as_float32()?.derive(operation, |new, watch| {
        new.apply(vec![Step::multiply(map.as_ref()), Step::Normalize], watch)
    })
}

/// X, from the condition 2Y + strength (E + E') = 0, where E = C^-½ D X B B' C^-½.
fn solve(
    all: &Mat<f64>,
    neutral: &Mat<f64>,
    basis: &Mat<f64>,
    strength: f64,
    watch: &Watch,
) -> Result<Mat<f64>> {
    // With fewer words than dimensions C is singular; the floor keeps the map finite there.
    let whiten = power(all, -0.5, (1e-8 * all.norm_l2()).max(f64::MIN_POSITIVE))?;
    let white_neutral = &whiten * neutral * &whiten;
    let white_basis = &whiten * basis;
    let pull = |columns: Mat<f64>| {
        let half = columns * white_basis.transpose() * strength;
        half.transpose() + &half
    };
    let mut rest = -pull(&whiten * (neutral * basis));
    let mut change = Mat::zeros(all.nrows(), all.ncols());
    let mut step = rest.clone();
    let mut size = rest.squared_norm_l2();
    let start = rest.squared_norm_l2();
    for _ in 0..MOST_STEPS {
        watch.check()?;
        if size <= 1e-20 * start {
            break;
        }
        let image = &step * 2.0 + pull(&white_neutral * (&step * &white_basis));
        let length = size / inner(&step, &image);
        change += &step * length;
        rest -= image * length;
        step = &rest + step * (rest.squared_norm_l2() / size);
        size = rest.squared_norm_l2();
    }
    Ok(Mat::<f64>::identity(all.nrows(), all.ncols()) + &whiten * change * &whiten)
}

fn inner(a: &Mat<f64>, b: &Mat<f64>) -> f64 {
    a.col_iter().zip(b.col_iter()).map(|(a, b)| a.transpose() * b).sum()
}

/// A symmetric matrix to a power, with its eigenvalues raised to `floor` first.
fn power(matrix: &Mat<f64>, exponent: f64, floor: f64) -> Result<Mat<f64>> {
    let eigen = matrix
        .self_adjoint_eigen(Side::Lower)
        .map_err(|_| Error::Data("soft debiasing did not converge: lower strength".into()))?;
    let factors: Vec<f64> =
        eigen.S().column_vector().iter().map(|x| x.max(floor).powf(exponent)).collect();
    let scaled =
        Mat::from_fn(factors.len(), factors.len(), |row, at| eigen.U()[(row, at)] * factors[at]);
    Ok(scaled * eigen.U().transpose())
}
