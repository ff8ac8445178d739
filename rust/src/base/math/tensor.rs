//! A matrix that training changes, in either of its number types.

use super::matrix::Matrix;
use crate::base::error::Result;
use rayon::prelude::*;
use std::borrow::Cow;
use wordvec_kernels::arithmetic::Number;
use wordvec_kernels::dense;
use wordvec_kernels::random::Random;
use wordvec_kernels::simd::{Cpu, with_simd};
use wordvec_kernels::window::Parts;

/// How a tensor holds its numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Precision {
    Floats,
    /// 16-bit integers, with this many bits after the point.
    Fixed(i32),
}

impl Precision {
    /// What a stored 1 stands for.
    pub fn unit(self) -> f32 {
        match self {
            Self::Floats => 1.0,
            Self::Fixed(bits) => 0.5f32.powi(bits),
        }
    }
}

pub enum Tensor {
    Floats(Matrix),
    Fixed { codes: Matrix<i16>, bits: i32 },
}

/// How large a tensor's values are.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    pub largest_number: f32,
    pub longest_row: f32,
}

impl Extent {
    pub fn max(self, other: Self) -> Self {
        Self {
            largest_number: self.largest_number.max(other.largest_number),
            longest_row: self.longest_row.max(other.longest_row),
        }
    }

    /// Of a row of numbers that each stand for `unit`.
    #[inline(always)]
    fn of<N: Copy + Into<f32>>(padded_row: &[N], unit: f32) -> Self {
        // Separate lanes vectorise, and add up alike on every CPU.
        let (mut largest, mut squares) = ([0f32; 16], [0f32; 16]);
        for numbers in padded_row.as_chunks::<16>().0 {
            for lane in 0..16 {
                let size = numbers[lane].into().abs();
                largest[lane] = if size > largest[lane] { size } else { largest[lane] };
                squares[lane] += size * size;
            }
        }
        Self {
            largest_number: unit * largest.into_iter().fold(0.0, f32::max),
            longest_row: unit * squares.iter().sum::<f32>().sqrt(),
        }
    }
}

/// Of the rows, or of the words that `parts` compose from them.
fn extent<N: Number + Into<f32>>(matrix: &Matrix<N>, unit: f32, parts: Option<&Parts>) -> Extent {
    const BLOCK: usize = 256;
    let padded = |row: usize| &matrix.padded()[row * matrix.stride()..][..matrix.stride()];
    let len = parts.map_or(matrix.rows(), Parts::words);
    let of_block = |block: usize| {
        let indices = block * BLOCK..len.min((block + 1) * BLOCK);
        let mut word = vec![0f32; matrix.stride()];
        let mut extent = Extent::default();
        with_simd!(Cpu::current(), |_simd| {
            for index in indices {
                let Some((rows, shares)) = parts.map(|parts| parts.of(index)) else {
                    extent = extent.max(Extent::of(padded(index), unit));
                    continue;
                };
                word.fill(0.0);
                for (&row, share) in rows.iter().zip(shares) {
                    for (sum, &number) in word.iter_mut().zip(padded(row as usize)) {
                        *sum += share * number.into();
                    }
                }
                extent = extent.max(Extent::of(&word, unit));
            }
            extent
        })
    };
    (0..len.div_ceil(BLOCK)).into_par_iter().map(of_block).reduce(Extent::default, Extent::max)
}

/// Cuts towards zero, as [`Tensor::coarsen`] does, so that a number which training never changed
/// has the same code whichever way it came to a precision.
#[inline(always)]
fn code(value: f32, unit: f32) -> i16 {
    (value * unit.recip()) as i16
}

/// All functions that go through the rows run on the current pool.
impl Tensor {
    pub fn zeros(rows: usize, dim: usize, precision: Precision) -> Result<Self> {
        Ok(match precision {
            Precision::Floats => Self::Floats(Matrix::zeros(rows, dim)?),
            Precision::Fixed(bits) => Self::Fixed { codes: Matrix::zeros(rows, dim)?, bits },
        })
    }

    /// `fill` sets the row with that index. No float copy of the whole is ever made.
    fn from_fn(
        (rows, dim): (usize, usize),
        precision: Precision,
        fill: impl Fn(usize, &mut [f32]) + Sync,
    ) -> Result<Self> {
        let mut tensor = Self::zeros(rows, dim, precision)?;
        match &mut tensor {
            Self::Floats(matrix) => {
                matrix.par_rows_mut().enumerate().for_each(|(index, row)| fill(index, row))
            }
            Self::Fixed { codes, .. } => codes.par_rows_mut().enumerate().for_each_init(
                || vec![0.0; dim],
                |values, (index, row)| {
                    fill(index, values);
                    let unit = precision.unit();
                    row.iter_mut().zip(&*values).for_each(|(to, &value)| *to = code(value, unit));
                },
            ),
        }
        Ok(tensor)
    }

    /// The values of [`Matrix::uniform`].
    pub fn uniform(
        shape: (usize, usize),
        bound: f32,
        random: &Random,
        precision: Precision,
    ) -> Result<Self> {
        Self::from_fn(shape, precision, |index, row| {
            random.branch(index as u64).fill_uniform(row, bound)
        })
    }

    /// A copy in another precision, whose range must hold the values.
    pub fn to(&self, precision: Precision) -> Result<Self> {
        Self::from_fn((self.rows(), self.dim()), precision, |index, row| {
            row.copy_from_slice(&self.row(index))
        })
    }

    /// `start`, plus the change that this tensor has made to its codes of `start`. A number that
    /// training left alone so keeps all its bits.
    pub fn added_to(self, mut start: Matrix) -> Matrix {
        let unit = self.precision().unit();
        let codes = match self {
            Self::Floats(matrix) => return matrix,
            Self::Fixed { codes, .. } => codes,
        };
        start.par_rows_mut().enumerate().for_each(|(index, row)| {
            for (value, &now) in row.iter_mut().zip(codes.row(index)) {
                let change = i32::from(now) - i32::from(code(*value, unit));
                *value = if change == 0 { *value } else { *value + change as f32 * unit };
            }
        });
        start
    }

    /// Gives up bits after the point until it has `new_bits`, for a wider range.
    pub fn coarsen(&mut self, new_bits: i32) {
        if let Self::Fixed { codes, bits } = self
            && new_bits < *bits
        {
            let divisor = 1 << (*bits - new_bits);
            codes.par_rows_mut().for_each(|row| row.iter_mut().for_each(|code| *code /= divisor));
            *bits = new_bits;
        }
    }

    /// Of the rows, or of the words that `parts` compose from them.
    pub fn extent(&self, parts: Option<&Parts>) -> Extent {
        match self {
            Self::Floats(matrix) => extent(matrix, 1.0, parts),
            Self::Fixed { codes, .. } => extent(codes, self.precision().unit(), parts),
        }
    }

    /// The root of the mean square of the row where that is least.
    pub fn least_spread(&self) -> f32 {
        let lengths = (0..self.rows()).into_par_iter().map(|row| dense::norm(&self.row(row)));
        lengths.reduce(|| f32::INFINITY, f32::min) / (self.dim() as f32).sqrt()
    }

    /// A copy of some rows.
    pub fn select(&self, rows: &[usize]) -> Result<Self> {
        let fill = |index: usize, row: &mut [f32]| row.copy_from_slice(&self.row(rows[index]));
        Self::from_fn((rows.len(), self.dim()), self.precision(), fill)
    }

    pub fn clear_row(&mut self, index: usize) {
        match self {
            Self::Floats(matrix) => matrix.row_mut(index).fill(0.0),
            Self::Fixed { codes, .. } => codes.row_mut(index).fill(0),
        }
    }

    pub fn try_clone(&self) -> Result<Self> {
        Ok(match self {
            Self::Floats(matrix) => Self::Floats(matrix.try_clone()?),
            Self::Fixed { codes, bits } => Self::Fixed { codes: codes.try_clone()?, bits: *bits },
        })
    }

    pub fn is_finite(&self) -> bool {
        match self {
            Self::Floats(matrix) => matrix.is_finite(),
            Self::Fixed { .. } => true,
        }
    }

    pub fn precision(&self) -> Precision {
        match self {
            Self::Floats(_) => Precision::Floats,
            Self::Fixed { bits, .. } => Precision::Fixed(*bits),
        }
    }

    pub fn rows(&self) -> usize {
        match self {
            Self::Floats(matrix) => matrix.rows(),
            Self::Fixed { codes, .. } => codes.rows(),
        }
    }

    pub fn dim(&self) -> usize {
        match self {
            Self::Floats(matrix) => matrix.dim(),
            Self::Fixed { codes, .. } => codes.dim(),
        }
    }

    pub fn row(&self, index: usize) -> Cow<'_, [f32]> {
        match self {
            Self::Floats(matrix) => matrix.row(index).into(),
            Self::Fixed { codes, .. } => {
                let unit = self.precision().unit();
                codes.row(index).iter().map(|&code| f32::from(code) * unit).collect()
            }
        }
    }

    /// # Panics
    /// If it is in fixed point.
    pub fn floats(&self) -> &Matrix {
        let Self::Floats(matrix) = self else { panic!("{IN_FLOATS}") };
        matrix
    }

    /// # Panics
    /// If it is in fixed point.
    pub fn floats_mut(&mut self) -> &mut Matrix {
        let Self::Floats(matrix) = self else { panic!("{IN_FLOATS}") };
        matrix
    }

    /// # Panics
    /// If it is in fixed point.
    pub fn into_floats(self) -> Matrix {
        let Self::Floats(matrix) = self else { panic!("{IN_FLOATS}") };
        matrix
    }
}

const IN_FLOATS: &str = "a run that starts in floats stays in floats";
