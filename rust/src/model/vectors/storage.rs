//! The number types that rows are stored in.

use super::fixed::FixedRows;
use crate::base::buffer::Buffer;
use crate::base::error::{Error, Result};
use half::{f16, slice::HalfFloatSliceExt};
use std::{borrow::Cow, ops::Range, str::FromStr};
use wordvec_kernels::dense;
use wordvec_kernels::simd::{Cpu, with_simd};

/// How vectors are stored. They are always read as `f32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dtype {
    /// Four bytes a number.
    Float32,
    /// Two bytes a number: three decimal digits, up to 65,504.
    Float16,
    /// One byte a number, in steps of 1/127 of the row's largest.
    Int8,
}

impl Dtype {
    /// NumPy's name for it, which `parse` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Float32 => "float32",
            Self::Float16 => "float16",
            Self::Int8 => "int8",
        }
    }
}

impl FromStr for Dtype {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let all = [Self::Float32, Self::Float16, Self::Int8];
        all.into_iter().find(|dtype| dtype.name() == name).ok_or_else(|| {
            Error::Setting(format!("dtype must be float32, float16 or int8, not {name:?}"))
        })
    }
}

#[derive(Clone)]
pub enum Storage {
    Float32(Buffer<f32>),
    Float16(Buffer<f16>),
    /// A number is its code times the scale of its row.
    Int8 {
        codes: Buffer<i8>,
        scales: Buffer<f32>,
    },
    Fixed(FixedRows),
}

impl Storage {
    pub fn dtype(&self) -> Dtype {
        match self {
            Self::Float32(_) | Self::Fixed(_) => Dtype::Float32,
            Self::Float16(_) => Dtype::Float16,
            Self::Int8 { .. } => Dtype::Int8,
        }
    }

    pub fn decode(&self, rows: Range<usize>, dim: usize) -> Cow<'_, [f32]> {
        let span = rows.start * dim..rows.end * dim;
        match self {
            Self::Float32(values) => Cow::Borrowed(&values[span]),
            Self::Fixed(fixed) => fixed.rows(rows),
            Self::Float16(values) => {
                let mut out = vec![0.0; span.len()];
                with_simd!(Cpu::current(), |_simd| decode_halves(&values[span], &mut out));
                out.into()
            }
            Self::Int8 { codes, scales } => {
                let mut out = vec![0.0; span.len()];
                let codes = &codes[span];
                let scales = &scales[rows];
                with_simd!(Cpu::current(), |_simd| decode_codes(codes, scales, dim, &mut out));
                out.into()
            }
        }
    }
}

/// Exact for finite values, and without branches, so that it compiles to vector instructions.
#[inline(always)]
fn decode_halves(halves: &[f16], out: &mut [f32]) {
    // 2^112, the gap between the two exponent biases.
    const REBIAS: f32 = f32::from_bits((127 + 112) << 23);
    for (out, half) in out.iter_mut().zip(halves) {
        let bits = u32::from(half.to_bits());
        *out = f32::from_bits(((bits & 0x8000) << 16) | ((bits & 0x7fff) << 13)) * REBIAS;
    }
}

#[inline(always)]
fn decode_codes(codes: &[i8], scales: &[f32], dim: usize, out: &mut [f32]) {
    for ((out, codes), scale) in out.chunks_mut(dim).zip(codes.chunks(dim)).zip(scales) {
        for (out, &code) in out.iter_mut().zip(codes) {
            *out = f32::from(code) * scale;
        }
    }
}

/// A stored number.
pub trait Code: bytemuck::Pod + Default + Send + Sync {
    /// Stores `row` in `codes`, leaves in `row` what they decode to, and returns their scale.
    fn encode(row: &mut [f32], codes: &mut [Self]) -> f32;

    fn store(codes: Buffer<Self>, scales: Vec<f32>) -> Storage;
}

impl Code for f32 {
    fn encode(row: &mut [f32], codes: &mut [Self]) -> f32 {
        codes.copy_from_slice(row);
        1.0
    }

    fn store(codes: Buffer<Self>, _: Vec<f32>) -> Storage {
        Storage::Float32(codes)
    }
}

impl Code for f16 {
    fn encode(row: &mut [f32], codes: &mut [Self]) -> f32 {
        codes.convert_from_f32_slice(row);
        codes.convert_to_f32_slice(row);
        1.0
    }

    fn store(codes: Buffer<Self>, _: Vec<f32>) -> Storage {
        Storage::Float16(codes)
    }
}

impl Code for i8 {
    fn encode(row: &mut [f32], codes: &mut [Self]) -> f32 {
        let scale = row.iter().fold(0f32, |top, x| top.max(x.abs())) / f32::from(Self::MAX);
        let inverse = dense::inverse(scale);
        for (x, code) in row.iter_mut().zip(codes) {
            // The cast cuts towards zero, so this rounds, and without a library call.
            *code = (*x * inverse + 0.5f32.copysign(*x)) as Self;
            *x = f32::from(*code) * scale;
        }
        scale
    }

    fn store(codes: Buffer<Self>, scales: Vec<f32>) -> Storage {
        Storage::Int8 { codes, scales: scales.into() }
    }
}
