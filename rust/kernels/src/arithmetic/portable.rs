//! `i16` in plain code. It defines the integers that every other level must give.

use super::{Arithmetic, Dither};
use std::array::from_fn;

#[derive(Clone, Copy)]
pub struct Portable<const LANES: usize>;

/// Drops 15 bits, and rounds halves up.
#[inline(always)]
fn rounded(product: i32) -> i32 {
    (product + (1 << 14)) >> 15
}

#[inline(always)]
fn times(a: i16, b: i16) -> i32 {
    i32::from(a) * i32::from(b)
}

impl<const N: usize> Arithmetic for Portable<N> {
    type Number = i16;
    type Vector = [i16; N];
    type Sum = [i32; N];
    const HAS_32_REGISTERS: bool = Self::LANES == 32;

    #[inline(always)]
    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R {
        super::apart(kernel)
    }

    #[inline(always)]
    fn zero(self) -> [i32; N] {
        [0; N]
    }

    #[inline(always)]
    fn dot(self, sum: [i32; N], a: [i16; N], b: [i16; N]) -> [i32; N] {
        from_fn(|lane| sum[lane].wrapping_add(times(a[lane], b[lane])))
    }

    #[inline(always)]
    fn totals(self, sums: [[i32; N]; 8]) -> [f32; 8] {
        sums.map(|sum| sum.into_iter().fold(0, i32::wrapping_add) as f32)
    }

    #[inline(always)]
    fn splat(self, weight: u32) -> [i16; N] {
        [weight as i16; N]
    }

    #[inline(always)]
    fn begin_change(self, dither: &Dither, guard: u32) -> [i16; N] {
        from_fn(|lane| (u32::from(dither[lane % 16]) >> (16 - guard)) as i16)
    }

    #[inline(always)]
    fn add_product(self, change: [i16; N], weight: [i16; N], x: [i16; N]) -> [i16; N] {
        from_fn(|lane| change[lane] + rounded(times(weight[lane], x[lane])) as i16)
    }

    #[inline(always)]
    fn end_change(self, change: [i16; N], guard: u32) -> [i16; N] {
        change.map(|lane| lane >> guard)
    }

    #[inline(always)]
    fn add(self, a: [i16; N], b: [i16; N]) -> [i16; N] {
        from_fn(|lane| a[lane].saturating_add(b[lane]))
    }

    #[inline(always)]
    fn subtract(self, a: [i16; N], b: [i16; N]) -> [i16; N] {
        from_fn(|lane| a[lane].saturating_sub(b[lane]))
    }
}
