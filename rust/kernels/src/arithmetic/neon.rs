//! `i16` on NEON. A vector is two registers, so its 32 hold what AVX2's 16 do.

use super::{Arithmetic, Dither};
use pulp::cast;
use std::arch::aarch64::*;

#[derive(Clone, Copy)]
pub struct Neon(pub pulp::aarch64::Neon);

type Vector = [int16x8_t; 2];
type Sum = [int32x4_t; 2];

/// Evaluates `$body` for both registers of a vector.
macro_rules! halves {
    (|$half:ident| $body:expr) => {
        [
            {
                let $half = 0;
                $body
            },
            {
                let $half = 1;
                $body
            },
        ]
    };
}

impl Arithmetic for Neon {
    type Number = i16;
    type Vector = Vector;
    type Sum = Sum;

    #[inline(always)]
    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R {
        super::apart(kernel)
    }

    #[inline(always)]
    fn zero(self) -> Sum {
        [self.0.neon.vdupq_n_s32(0); 2]
    }

    #[inline(always)]
    fn dot(self, sum: Sum, a: Vector, b: Vector) -> Sum {
        let neon = self.0.neon;
        halves!(|half| {
            let low =
                neon.vmlal_s16(sum[half], neon.vget_low_s16(a[half]), neon.vget_low_s16(b[half]));
            neon.vmlal_high_s16(low, a[half], b[half])
        })
    }

    #[inline(always)]
    fn totals(self, sums: [Sum; 8]) -> [f32; 8] {
        let neon = self.0.neon;
        let sums = sums.map(|[low, high]| neon.vaddq_s32(low, high));
        let totals = halves!(|half| {
            let four = &sums[4 * half..];
            let pairs = [neon.vpaddq_s32(four[0], four[1]), neon.vpaddq_s32(four[2], four[3])];
            neon.vcvtq_f32_s32(neon.vpaddq_s32(pairs[0], pairs[1]))
        });
        cast!(totals)
    }

    #[inline(always)]
    fn splat(self, weight: u32) -> Vector {
        [self.0.neon.vdupq_n_s16(weight as i16); 2]
    }

    #[inline(always)]
    fn begin_change(self, dither: &Dither, guard: u32) -> Vector {
        let neon = self.0.neon;
        let dither: [uint16x8_t; 2] = cast!(*dither);
        let shift = neon.vdupq_n_s16(guard as i16 - 16);
        halves!(|half| neon.vreinterpretq_s16_u16(neon.vshlq_u16(dither[half], shift)))
    }

    #[inline(always)]
    fn add_product(self, change: Vector, weight: Vector, x: Vector) -> Vector {
        let neon = self.0.neon;
        halves!(|half| neon.vaddq_s16(change[half], neon.vqrdmulhq_s16(weight[half], x[half])))
    }

    #[inline(always)]
    fn end_change(self, change: Vector, guard: u32) -> Vector {
        let neon = self.0.neon;
        let shift = neon.vdupq_n_s16(-(guard as i16));
        halves!(|half| neon.vshlq_s16(change[half], shift))
    }

    #[inline(always)]
    fn add(self, a: Vector, b: Vector) -> Vector {
        halves!(|half| self.0.neon.vqaddq_s16(a[half], b[half]))
    }

    #[inline(always)]
    fn subtract(self, a: Vector, b: Vector) -> Vector {
        halves!(|half| self.0.neon.vqsubq_s16(a[half], b[half]))
    }
}
