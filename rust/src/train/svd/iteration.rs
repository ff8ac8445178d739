//! Randomised truncated SVD (Halko et al. 2011) as a run: each epoch is one power iteration.
//!
//! An orthonormal basis Q becomes A A' Q and is made orthonormal again, through the eigenvectors
//! of its Gram matrix. That also sorts it, and the eigenvalues tend to the singular values to the
//! fourth power. Work is cut at fixed places, so any number of threads give the same bits.

use crate::base::error::{Error, Result};
use crate::base::math::matrix::Matrix;
use crate::base::{control::Watch, math::products, memory};
use crate::corpus::cooccur::sparse::{Entry, Sparse};
use crate::model::vectors::{Table, Vectors};
use crate::text::keys::Keys;
use crate::train::run::{Method, Plan, Tally, state};
use faer::{Accum, Mat, Par, Side, linalg::matmul::matmul};
use rayon::prelude::*;
use std::ops::Range;
use wordvec_kernels::random::Random;
use wordvec_kernels::simd::{Cpu, Lanes, with_simd};

/// Columns of the basis multiplied at a time: a row of them fits in registers, and all in cache.
const PANEL: usize = 64;
const BLOCK_ROWS: usize = 512;
const BAND_ROWS: usize = 1 << 15;
/// Eigenvalues below this share of the largest are rounding noise; their directions become zeros.
const NEGLIGIBLE: f64 = 1e-12;

pub struct Config {
    pub dim: usize,
    pub seed: u64,
    pub power: f64,
    pub epochs: usize,
    /// Whether the right singular vectors are context vectors.
    pub columns_are_words: bool,
}

state!(Factors { basis, values });

pub struct TruncatedSvd {
    matrix: Sparse,
    transposed: Sparse,
    config: Config,
    keys: Keys,
    tokens: u64,
}

impl TruncatedSvd {
    pub fn new(
        matrix: Sparse,
        transposed: Sparse,
        config: Config,
        keys: Keys,
        tokens: u64,
    ) -> Self {
        Self { matrix, transposed, config, keys, tokens }
    }

    /// A fifth more columns than are wanted, or the last wanted ones would converge slowly.
    fn width(&self) -> usize {
        (self.config.dim + self.config.dim / 5 + 10).next_multiple_of(PANEL)
    }
}

impl Method for TruncatedSvd {
    type State = Factors;
    type Output = Vectors;

    fn plan(&self) -> Plan {
        let units = (self.width() / PANEL) as u64;
        Plan {
            epochs: self.config.epochs,
            steps: 1,
            round: 1,
            rounds: None,
            unit: "panels",
            units,
            loss_ceiling: f64::MAX,
        }
    }

    fn start(&self, watch: &Watch) -> Result<Factors> {
        let random = Random::new(self.config.seed, "basis");
        let mut basis = Matrix::uniform(self.matrix.rows(), self.width(), 1.0, &random)?;
        orthonormalize(&mut basis, watch)?;
        Ok(Factors { basis, values: Matrix::zeros(1, self.width())? })
    }

    /// The loss is the share of the matrix's squared norm that `dim` components leave out.
    fn train(
        &self,
        state: &mut Factors,
        _: usize,
        _: Range<usize>,
        watch: &Watch,
    ) -> Result<Tally> {
        let Factors { basis, values } = state;
        for first in (0..self.width()).step_by(PANEL) {
            apply(&self.transposed, Some(&self.matrix), basis, first, watch)?;
            watch.advance(1);
        }
        let eigenvalues = orthonormalize(basis, watch)?;
        values
            .row_mut(0)
            .iter_mut()
            .zip(&eigenvalues)
            .for_each(|(value, e)| *value = e.powf(0.25) as f32);
        let kept: f64 = eigenvalues[..self.config.dim].iter().map(|e| e.sqrt()).sum();
        let whole: f64 =
            self.matrix.entries().iter().map(|entry| f64::from(entry.value).powi(2)).sum();
        Ok(Tally { loss: (1.0 - kept / whole).max(0.0), examples: 1, tokens: self.tokens })
    }

    fn finish(&self, mut state: Factors, watch: &Watch) -> Result<Vectors> {
        let Factors { basis, values } = &mut state;
        let dim = self.config.dim;
        let power = self.config.power as f32;
        let scaled = |basis: &Matrix, power: f32| {
            let scale = |&value: &f32| if value > 0.0 { value.powf(power) } else { 0.0 };
            let scales: Vec<f32> = values.row(0)[..dim].iter().map(scale).collect();
            let scaled_row = |row: usize| -> Vec<f32> {
                basis.row(row).iter().zip(&scales).map(|(x, scale)| x * scale).collect()
            };
            Table::from_rows((0..basis.rows()).map(scaled_row), dim)
        };
        let mut vectors = Vectors::from_parts(self.keys.clone(), scaled(basis, power)?);
        if self.config.columns_are_words {
            // A' U is V times the singular values.
            (0..dim)
                .step_by(PANEL)
                .try_for_each(|first| apply(&self.transposed, None, basis, first, watch))?;
            vectors.context = Some(scaled(basis, power - 1.0)?);
        }
        Ok(vectors)
    }
}

/// Multiplies one panel of `basis` by `inner`, and then by `outer` if there is one.
fn apply(
    inner: &Sparse,
    outer: Option<&Sparse>,
    basis: &mut Matrix,
    first: usize,
    watch: &Watch,
) -> Result<()> {
    let columns = first..first + PANEL;
    let mut panel = Matrix::zeros(basis.rows(), PANEL)?;
    panel
        .par_rows_mut()
        .enumerate()
        .for_each(|(row, to)| to.copy_from_slice(&basis.row(row)[columns.clone()]));
    let mut product = Matrix::zeros(basis.rows(), PANEL)?;
    if let Some(outer) = outer {
        // The documents pass in bands, so that memory does not grow with their number.
        let most = basis.rows().max(BAND_ROWS);
        for start in (0..inner.rows()).step_by(most) {
            let mut band = Matrix::zeros(most.min(inner.rows() - start), PANEL)?;
            add_product(|row| inner.row(start + row), &panel, 0, &mut band, watch)?;
            let within = |row| {
                let before =
                    |end| outer.row(row).partition_point(|own| (own.column as usize) < end);
                &outer.row(row)[before(start)..before(start + most)]
            };
            add_product(within, &band, start, &mut product, watch)?;
        }
    } else {
        add_product(|row| inner.row(row), &panel, 0, &mut product, watch)?;
    }
    basis
        .par_rows_mut()
        .enumerate()
        .for_each(|(row, to)| to[columns.clone()].copy_from_slice(product.row(row)));
    Ok(())
}

/// Adds a sparse matrix times `panel`, whose first row stands for the column `first`, to `out`.
fn add_product<'a>(
    entries: impl Fn(usize) -> &'a [Entry] + Sync,
    panel: &Matrix,
    first: usize,
    out: &mut Matrix,
    watch: &Watch,
) -> Result<()> {
    let rows = panel.padded().as_chunks().0;
    out.par_rows_mut().enumerate().with_max_len(64).try_for_each(|(row, out)| {
        with_simd!(Cpu::current(), |simd| combine(simd, entries(row), rows, first, out));
        watch.check()
    })
}

/// Adds the rows that `entries` name to `out`, weighted by their values.
#[inline(always)]
fn combine<S: Lanes>(
    simd: S,
    entries: &[Entry],
    rows: &[[f32; PANEL]],
    first: usize,
    out: &mut [f32],
) {
    let mut total = [0.0; PANEL];
    total.copy_from_slice(out);
    let sums = S::as_mut_simd_f32s(&mut total).0;
    for entry in entries {
        let weight = simd.splat_f32s(entry.value);
        let row = S::as_simd_f32s(&rows[entry.column as usize - first]).0;
        for lane in 0..PANEL / S::F32_LANES {
            sums[lane] = simd.fma(weight, row[lane], sums[lane]);
        }
    }
    out.copy_from_slice(&total);
}

/// Makes the columns orthonormal, in falling order of the returned eigenvalues of their Gram matrix.
fn orthonormalize(basis: &mut Matrix, watch: &Watch) -> Result<Vec<f64>> {
    const PARTS: usize = 16;
    let width = basis.dim();
    // Each part's Gram matrix, and the few that finding the eigenvectors takes.
    memory::require(((PARTS + 6) * width * width * size_of::<f64>()) as u128)?;
    // In f64, because the Gram matrix squares the spread of the values.
    let gram_of = |part: &[f32]| {
        let mut gram = Mat::<f64>::zeros(width, width);
        for block in part.chunks(BLOCK_ROWS * width) {
            watch.check()?;
            let wide: Vec<f64> = block.iter().map(|&x| x.into()).collect();
            let block = products::view(&wide, width);
            matmul(&mut gram, Accum::Add, block.transpose(), block, 1.0, Par::Seq);
        }
        Ok(gram)
    };
    let parts = basis.padded().par_chunks(basis.rows().div_ceil(PARTS) * width).map(gram_of);
    let gram = parts
        .collect::<Result<Vec<_>>>()?
        .into_iter()
        .fold(Mat::zeros(width, width), |sum, part| sum + part);
    let eigen = watch
        .outlast(move || gram.self_adjoint_eigen(Side::Lower))?
        .map_err(|_| Error::Data("the SVD did not converge: try another seed".into()))?;
    let floor = NEGLIGIBLE * eigen.S()[width - 1];
    let values: Vec<f64> =
        (0..width).rev().map(|at| eigen.S()[at]).map(|e| if e > floor { e } else { 0.0 }).collect();
    let whitening = Mat::from_fn(width, width, |row, column| match values[column] {
        0.0 => 0.0,
        value => (eigen.U()[(row, width - 1 - column)] / value.sqrt()) as f32,
    });
    basis.padded_mut().par_chunks_mut(BLOCK_ROWS * width).try_for_each(|block| {
        let before = block.to_vec();
        products::multiply(block, products::view(&before, width), whitening.as_ref());
        watch.check()
    })?;
    Ok(values)
}
