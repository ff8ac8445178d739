//! `f32` on every level, through pulp.

use super::{Arithmetic, Dither};
use crate::simd::Lanes;

#[derive(Clone, Copy)]
pub struct Floats<S>(pub S);

impl<S: Lanes> Arithmetic for Floats<S> {
    type Number = f32;
    type Vector = S::f32s;
    type Sum = S::f32s;

    #[inline(always)]
    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R {
        super::apart(|| self.0.vectorize(kernel))
    }

    #[inline(always)]
    fn zero(self) -> S::f32s {
        self.0.splat_f32s(0.0)
    }

    #[inline(always)]
    fn dot(self, sum: S::f32s, a: S::f32s, b: S::f32s) -> S::f32s {
        self.0.fma(a, b, sum)
    }

    #[inline(always)]
    fn totals(self, sums: [S::f32s; 8]) -> [f32; 8] {
        self.0.sums(sums)
    }

    #[inline(always)]
    fn splat(self, weight: u32) -> S::f32s {
        self.0.splat_f32s(f32::from_bits(weight))
    }

    #[inline(always)]
    fn begin_change(self, _: &Dither, _: u32) -> S::f32s {
        self.zero()
    }

    #[inline(always)]
    fn add_product(self, change: S::f32s, weight: S::f32s, x: S::f32s) -> S::f32s {
        self.0.fma(weight, x, change)
    }

    #[inline(always)]
    fn end_change(self, change: S::f32s, _: u32) -> S::f32s {
        change
    }

    #[inline(always)]
    fn add(self, a: S::f32s, b: S::f32s) -> S::f32s {
        self.0.add_f32s(a, b)
    }

    #[inline(always)]
    fn subtract(self, a: S::f32s, b: S::f32s) -> S::f32s {
        self.0.sub_f32s(a, b)
    }
}
