//! A copy of a table's directions at one byte a number, which tells most cosines closely enough to
//! rule their rows out. A scan waits for memory, so a quarter of the bytes is much faster.

use super::storage::Code;
use crate::base::{error::Result, memory::pages};
use memmap2::MmapMut;
use rayon::prelude::*;
use std::borrow::Cow;
use wordvec_kernels::dense;
use wordvec_kernels::simd::{Cpu, with_simd};

/// Rows are padded to this, so that their loop has no tail.
const GROUP: usize = 32;

pub struct Sketch {
    codes: MmapMut,
    scales: Vec<f32>,
    stride: usize,
    /// The furthest that a coded row is from its unit vector.
    error: f32,
}

/// A unit vector in whole numbers.
pub struct Probe {
    codes: Vec<i16>,
    scale: f32,
    /// No estimate is further than this from the cosine as `f32` arithmetic gives it.
    pub error: f32,
}

impl Sketch {
    /// Runs on the current pool.
    pub fn new<'a>(
        len: usize,
        dim: usize,
        row: impl Fn(usize) -> Cow<'a, [f32]> + Sync,
    ) -> Result<Self> {
        let stride = dim.next_multiple_of(GROUP);
        let mut codes = pages((len * stride) as u128)?;
        let mut scales = vec![0.0; len];
        let rows = codes.par_chunks_mut(stride).zip(&mut scales).enumerate();
        let errors = rows.map(|(index, (codes, scale))| {
            let mut unit = row(index).into_owned();
            dense::normalize(&mut unit);
            let mut decoded = unit.clone();
            *scale = i8::encode(&mut decoded, bytemuck::cast_slice_mut(&mut codes[..dim]));
            dense::add_scaled(&mut unit, -1.0, &decoded);
            dense::norm(&unit)
        });
        let error = errors.reduce(|| 0.0, f32::max);
        Ok(Self { codes, scales, stride, error })
    }

    pub fn probe(&self, unit: &[f32]) -> Probe {
        // As fine as it can be while no sum overflows.
        let steps = (i32::MAX as usize / 128 / self.stride).min(i16::MAX as usize) as f32;
        let scale = unit.iter().fold(0f32, |top, x| top.max(x.abs())) / steps;
        let mut codes: Vec<_> = unit.iter().map(|x| (x / scale).round() as i16).collect();
        codes.resize(self.stride, 0);
        let own_error = 0.5 * scale * (unit.len() as f32).sqrt();
        let rounding = (unit.len() + 16) as f32 * f32::EPSILON;
        Probe { codes, scale, error: self.error + own_error * (1.0 + self.error) + 2.0 * rounding }
    }

    /// Estimates the cosines of the rows from `first` on.
    pub fn estimate(&self, probe: &Probe, first: usize, out: &mut [f32]) {
        let rows: &[i8] = bytemuck::cast_slice(&self.codes[first * self.stride..]);
        with_simd!(Cpu::current(), |_simd| {
            for (row, (out, codes)) in
                (first..).zip(out.iter_mut().zip(rows.chunks_exact(self.stride)))
            {
                let mut dot = 0;
                for (&a, &b) in codes.iter().zip(&probe.codes) {
                    dot += i32::from(a) * i32::from(b);
                }
                *out = dot as f32 * probe.scale * self.scales[row];
            }
        })
    }
}
