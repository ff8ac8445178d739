//! The directions along which groups differ.

use super::lists::{Coverage, List, Reader, mean_row};
use crate::base::error::{Error, Result, ensure};
use crate::base::key::Key;
use crate::model::vectors::Vectors;
use faer::{Mat, Row};
use serde::Serialize;
use wordvec_kernels::dense;

/// What is left of a vector below this share of its length is rounding error.
pub(super) const VANISHED: f64 = 1e-5;

/// One or more orthogonal unit directions.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Subspace {
    basis: Vec<Vec<f32>>,
    /// Each direction's share of the variance within the sets that gave it.
    pub shares: Vec<f64>,
    /// What those sets lacked. A set with a missing word is left out whole.
    #[serde(flatten)]
    pub coverage: Coverage,
}

impl Subspace {
    /// The span of your own directions, which must be finite, independent and of one length.
    ///
    /// # Errors
    /// [`Error::Data`](crate::Error::Data) if they are not.
    pub fn new(directions: &[Vec<f32>]) -> Result<Self> {
        let dim = directions.first().map_or(0, Vec::len);
        let mut basis = Vec::new();
        for direction in directions {
            let row = Row::from_fn(direction.len(), |at| f64::from(direction[at]));
            ensure!(
                direction.len() == dim && extend_basis(&mut basis, row),
                Data,
                "directions must be finite, not zero, independent and of one length"
            );
        }
        ensure!(!basis.is_empty(), Data, "a subspace needs at least one direction");
        let basis = basis.iter().map(|row| row.iter().map(|&x| x as f32).collect()).collect();
        Ok(Self { basis, shares: Vec::new(), coverage: Coverage::default() })
    }

    /// The directions, strongest first. Each points towards the sets' first words.
    pub fn basis(&self) -> &[Vec<f32>] {
        &self.basis
    }

    /// The first direction.
    pub fn vector(&self) -> &[f32] {
        &self.basis[0]
    }

    /// The share of the variance that all the directions hold.
    pub fn explained(&self) -> f64 {
        self.shares.iter().sum()
    }

    /// The directions as rows, if they fit `vectors`.
    pub(super) fn rows_for(&self, vectors: &Vectors) -> Result<Mat<f64>> {
        let own = self.basis[0].len();
        let dim = vectors.dim();
        ensure!(
            own == dim,
            Data,
            "the direction has dim {own} and the vectors {dim}: find it in these vectors"
        );
        Ok(Mat::from_fn(self.basis.len(), dim, |row, at| self.basis[row][at].into()))
    }

    /// Takes the subspace out of `vector`.
    pub(super) fn remove_from(&self, vector: &mut [f32]) {
        for direction in &self.basis {
            dense::add_scaled(vector, -dense::dot(vector, direction), direction);
        }
    }

    /// The cosine of each of the first `limit` rows with the first direction.
    pub(super) fn cosines(&self, vectors: &Vectors, limit: usize) -> Result<Vec<f32>> {
        self.rows_for(vectors)?;
        let cosine = |(row, &norm)| {
            dense::dot(&vectors.table.row(row), &self.basis[0]) * dense::inverse(norm)
        };
        Ok(vectors.table.norms().iter().take(limit).enumerate().map(cosine).collect())
    }
}

/// Adds the unit part of `row` that lies outside `basis`, and says whether there was one.
pub(super) fn extend_basis(basis: &mut Vec<Row<f64>>, mut row: Row<f64>) -> bool {
    let length = row.norm_l2();
    for earlier in basis.iter() {
        row -= earlier * (&row * earlier.transpose());
    }
    let is_new = row.norm_l2() > VANISHED * length;
    basis.extend(is_new.then(|| &row / row.norm_l2()));
    is_new
}

/// The matrix that takes the orthonormal `rows` out of a vector.
pub(super) fn null_projection(rows: &Mat<f64>) -> Mat<f64> {
    Mat::<f64>::identity(rows.ncols(), rows.ncols()) - rows.transpose() * rows
}

/// The one direction that best tells pairs such as ("she", "he") apart, towards the first.
///
/// # Errors
/// Those of [`subspace`].
pub fn direction(vectors: &Vectors, pairs: &[Vec<Key>]) -> Result<Subspace> {
    subspace(vectors, pairs, Some(1))
}

/// The first `k` principal components of unit vectors, each less the mean of its set. A set has a
/// word for each group, such as ("she", "he"). By default `k` is one less than the groups.
///
/// # Errors
/// [`Error::Data`](crate::Error::Data) if no set is wholly known or the sets differ in size,
/// and [`Error::Setting`](crate::Error::Setting) if they span fewer than `k` directions.
pub fn subspace(vectors: &Vectors, sets: &[Vec<Key>], k: Option<usize>) -> Result<Subspace> {
    let mut reader = Reader::new(vectors);
    let lists = reader.sets("the defining list", sets)?;
    let k = k.unwrap_or(lists[0].words.len() - 1);
    let found = principal(&lists.iter().map(List::units).collect::<Vec<_>>(), k)?;
    Ok(Subspace { coverage: reader.coverage, ..found })
}

pub(super) fn principal(sets: &[Mat<f64>], k: usize) -> Result<Subspace> {
    let (groups, dim) = sets[0].shape();
    ensure!(
        sets.iter().all(|set| set.nrows() == groups),
        Data,
        "the sets differ in size: give each one word for every group, in the same order"
    );
    let means: Vec<_> = sets.iter().map(mean_row).collect();
    let centred = Mat::from_fn(sets.len() * groups, dim, |row, at| {
        sets[row / groups][(row % groups, at)] - means[row / groups][at]
    });
    let svd =
        centred.thin_svd().map_err(|_| Error::Data("the directions did not converge".into()))?;
    let values = svd.S().column_vector();
    let rank = values.iter().filter(|&&value| value > VANISHED * sets[0].norm_l2()).count();
    ensure!(rank > 0, Data, "the words of each set point the same way, so they give no direction");
    ensure!((1..=rank).contains(&k), Setting, "k must be from 1 to {rank} for these sets, not {k}");
    let direction = |index: usize| {
        let towards_first: f64 = svd.U().col(index).iter().step_by(groups).sum();
        svd.V().col(index).iter().map(|x| (x * towards_first.signum()) as f32 + 0.0).collect()
    };
    Ok(Subspace {
        basis: (0..k).map(direction).collect(),
        shares: (0..k).map(|index| values[index].powi(2) / values.squared_norm_l2()).collect(),
        coverage: Coverage::default(),
    })
}
