//! Orthogonal Procrustes alignment.

use crate::base::control::Watch;
use crate::base::error::{Error, Result, ensure};
use crate::base::math::products::{self, view};
use crate::base::{control, key::Key};
use crate::model::vectors::{Step, Vectors};
use faer::Mat;

impl Vectors {
    /// These vectors rotated into `target`'s space, so that the unit vectors of each pair in
    /// `dictionary` come as close as they can. Without one, each shared word is its own pair.
    ///
    /// # Errors
    /// If the dims differ, or no pair is known on both sides.
    pub fn align(&self, target: &Self, dictionary: Option<&[(Key, Key)]>) -> Result<Self> {
        let _call = control::call();
        self.require_dim_of(target)?;
        let pairs: Vec<(usize, usize)> = match dictionary {
            Some(words) => {
                words.iter().filter_map(|(from, to)| self.row(from).zip(target.row(to))).collect()
            }
            None => self
                .words()
                .enumerate()
                .filter_map(|(row, word)| Some((row, target.row(word)?)))
                .collect(),
        };
        let known = pairs.len();
        let dim = self.dim();
        ensure!(
            known > 0,
            Data,
            "no pair of words is known on both sides: give a dictionary of words that are"
        );
        if let Some(given) = dictionary.map(<[_]>::len).filter(|&given| given > known) {
            control::warn(format!(
                "{} of the dictionary's {given} pairs have an unknown word and were left out",
                given - known
            ))?;
        }
        if known < dim {
            control::warn(format!(
                "{known} pairs cannot fix a rotation in {dim} dimensions: give more"
            ))?;
        }
        self.derive(format!("align({known} pairs)"), |new, watch| {
            let units = |&(from, to): &(usize, usize)| {
                [self.table.unit_rows(from..from + 1), target.table.unit_rows(to..to + 1)]
            };
            new.apply(vec![Step::multiply(rotation(&pairs, dim, units, watch)?.as_ref())], watch)
        })
    }
}

/// The rotation that brings the first vector of each pair nearest to the second.
pub fn rotation(
    pairs: &[(usize, usize)],
    dim: usize,
    vectors: impl Fn(&(usize, usize)) -> [Vec<f32>; 2],
    watch: &Watch,
) -> Result<Mat<f64>> {
    let mut covariance = Mat::<f64>::zeros(dim, dim);
    let mut part = vec![0.0; dim * dim];
    for pairs in pairs.chunks(1024) {
        watch.check()?;
        let (from, to): (Vec<_>, Vec<_>) = pairs.iter().map(|pair| vectors(pair).into()).unzip();
        products::multiply(
            &mut part,
            view(&from.concat(), dim).transpose(),
            view(&to.concat(), dim),
        );
        covariance += Mat::from_fn(dim, dim, |row, column| f64::from(part[row * dim + column]));
    }
    let svd = covariance.svd().map_err(|_| Error::Data("the alignment did not converge".into()))?;
    Ok(svd.U() * svd.V().transpose())
}
