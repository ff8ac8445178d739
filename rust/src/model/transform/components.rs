//! Principal components: keeping the first ones, or removing them.

use crate::base::control::{self, Watch};
use crate::base::error::{Error, Result, ensure};
use crate::base::math::products;
use crate::model::vectors::{Step, Table, Vectors};
use faer::{Accum, Mat, Par, Side, linalg::matmul::matmul};
use rayon::prelude::*;

/// Sums are cut at fixed places, so any number of threads give the same bits.
const PARTS: usize = 16;
const BLOCK_ROWS: usize = 512;
/// Each part holds a covariance matrix: together 2 GB at this width.
pub const MAX_DIM: usize = 4096;

impl Vectors {
    /// The centred vectors on their first `dim` principal components. The output layer is dropped.
    ///
    /// # Errors
    /// If `dim` is 0 or more than the vectors have.
    pub fn reduce(&self, dim: usize) -> Result<Self> {
        let _call = control::call();
        let old = self.dim();
        ensure!((1..=old).contains(&dim), Setting, "dim must be from 1 to {old}, not {dim}");
        if self.subwords.as_ref().is_some_and(|subwords| !subwords.is_affine()) {
            control::warn(
                "the n-gram rows keep their width, since unseen words are normalised first: \
                 call reduce before normalize to shrink them too",
            )?;
        }
        self.derive(format!("reduce({dim})"), |new, watch| {
            let mean = mean(&new.table, watch)?;
            let axes = axes(&new.table, &mean, dim, watch)?;
            new.apply(vec![Step::add((-&mean).as_ref()), Step::multiply(axes.as_ref())], watch)
        })
    }

    /// The vectors less their mean and their first `n` principal components (Mu and Viswanath's
    /// "all but the top"). The output layer is dropped.
    ///
    /// # Errors
    /// If no dimension would be left.
    pub fn remove_components(&self, n: usize) -> Result<Self> {
        let dim = self.dim();
        ensure!(n < dim, Setting, "n must be less than dim, which is {dim}, not {n}");
        self.derive(format!("remove_components({n})"), |new, watch| {
            let mean = mean(&new.table, watch)?;
            let mut steps = vec![Step::add((-&mean).as_ref())];
            if n > 0 {
                let axes = axes(&new.table, &mean, n, watch)?;
                let mut rest = Mat::identity(dim, dim);
                matmul(&mut rest, Accum::Add, &axes, axes.transpose(), -1.0, Par::Seq);
                steps.push(Step::multiply(rest.as_ref()));
            }
            new.apply(steps, watch)
        })
    }
}

/// The total, `height` rows tall, of what `add` makes of each block of the table.
fn sum(
    table: &Table,
    height: usize,
    watch: &Watch,
    add: impl Fn(&mut Mat<f64>, &mut [f64]) + Sync,
) -> Result<Mat<f64>> {
    let len = table.len();
    let zeros = || Mat::zeros(height, table.dim());
    let part_rows = len.div_ceil(PARTS).max(BLOCK_ROWS);
    let parts = (0..len).into_par_iter().step_by(part_rows).map(|start| {
        let mut total = zeros();
        let end = len.min(start + part_rows);
        for first in (start..end).step_by(BLOCK_ROWS) {
            watch.check()?;
            let block = table.rows(first..end.min(first + BLOCK_ROWS));
            add(&mut total, &mut block.iter().map(|&x| x.into()).collect::<Vec<_>>());
        }
        Ok(total)
    });
    Ok(parts.collect::<Result<Vec<_>>>()?.into_iter().fold(zeros(), |sum, part| sum + part))
}

fn mean(table: &Table, watch: &Watch) -> Result<Mat<f64>> {
    let total = sum(table, 1, watch, |total, block| {
        for row in block.chunks(table.dim()) {
            total.row_mut(0).iter_mut().zip(row).for_each(|(sum, x)| *sum += x);
        }
    })?;
    Ok(total / table.len() as f64)
}

/// The sum of each row's outer product with itself, after `prepare` has changed the row.
pub fn scatter(
    table: &Table,
    watch: &Watch,
    prepare: impl Fn(&mut [f64]) + Sync,
) -> Result<Mat<f64>> {
    let dim = table.dim();
    ensure!(dim <= MAX_DIM, Data, "this needs dim of at most {MAX_DIM}, not {dim}");
    sum(table, dim, watch, |total, block| {
        block.chunks_mut(dim).for_each(&prepare);
        let block = products::view(block, dim);
        matmul(total, Accum::Add, block.transpose(), block, 1.0, Par::Seq);
    })
}

/// The first `count` principal axes as columns, each with its largest entry positive.
fn axes(table: &Table, mean: &Mat<f64>, count: usize, watch: &Watch) -> Result<Mat<f64>> {
    let scatter = scatter(table, watch, |row| {
        row.iter_mut().zip(mean.row(0).iter()).for_each(|(x, mean)| *x -= mean);
    })?;
    let eigen = scatter.self_adjoint_eigen(Side::Lower).map_err(|_| {
        Error::Data("the principal components did not converge: the vectors may be damaged".into())
    })?;
    let mut axes = eigen.U().reverse_cols().subcols(0, count).to_owned();
    for axis in axes.col_iter_mut() {
        let largest = axis.as_ref().iter().max_by(|a, b| a.abs().total_cmp(&b.abs()));
        let sign = largest.map_or(1.0, |x| x.signum());
        axis.iter_mut().for_each(|x| *x *= sign);
    }
    Ok(axes)
}
