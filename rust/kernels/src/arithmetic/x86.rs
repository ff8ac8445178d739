//! `i16` on AVX2, and on AVX-512 with and without VNNI.

use super::{Arithmetic, Dither};
use bytemuck::cast;
use pulp::x86::{V3, V4};
use std::arch::x86_64::*;

#[derive(Clone, Copy)]
pub struct Avx2(pub V3);

impl Avx2 {
    /// Lanes 0 + 2 and 1 + 3 of each half of `a` and `b`, interleaved.
    #[inline(always)]
    fn fold_two(self, a: __m256i, b: __m256i) -> __m256i {
        let avx2 = self.0.avx2;
        avx2._mm256_add_epi32(avx2._mm256_unpacklo_epi32(a, b), avx2._mm256_unpackhi_epi32(a, b))
    }

    /// The sums of the halves of four vectors.
    #[inline(always)]
    fn fold_four(self, v: &[__m256i]) -> __m256i {
        let avx2 = self.0.avx2;
        let (a, b) = (self.fold_two(v[0], v[1]), self.fold_two(v[2], v[3]));
        avx2._mm256_add_epi32(avx2._mm256_unpacklo_epi64(a, b), avx2._mm256_unpackhi_epi64(a, b))
    }

    #[inline(always)]
    fn shift_count(self, bits: u32) -> __m128i {
        self.0.sse2._mm_cvtsi32_si128(bits as i32)
    }
}

/// pulp's own way in copies the closure, which stalls on the stores that have just made it.
#[target_feature(enable = "avx2,bmi1,bmi2,fma,lzcnt,popcnt")]
fn with_avx2<R>(kernel: impl FnOnce() -> R) -> R {
    kernel()
}

impl Arithmetic for Avx2 {
    type Number = i16;
    type Vector = __m256i;
    type Sum = __m256i;

    #[inline(always)]
    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R {
        // SAFETY: this value proves the features.
        unsafe { with_avx2(kernel) }
    }

    #[inline(always)]
    fn zero(self) -> __m256i {
        self.0.avx._mm256_setzero_si256()
    }

    #[inline(always)]
    fn dot(self, sum: __m256i, a: __m256i, b: __m256i) -> __m256i {
        let avx2 = self.0.avx2;
        avx2._mm256_add_epi32(sum, avx2._mm256_madd_epi16(a, b))
    }

    #[inline(always)]
    fn totals(self, sums: [__m256i; 8]) -> [f32; 8] {
        let V3 { avx, avx2, .. } = self.0;
        let (a, b) = (self.fold_four(&sums[..4]), self.fold_four(&sums[4..]));
        let low = avx2._mm256_permute2x128_si256::<0x20>(a, b);
        let high = avx2._mm256_permute2x128_si256::<0x31>(a, b);
        cast(avx._mm256_cvtepi32_ps(avx2._mm256_add_epi32(low, high)))
    }

    #[inline(always)]
    fn splat(self, weight: u32) -> __m256i {
        self.0.avx._mm256_set1_epi32(weight as i32)
    }

    #[inline(always)]
    fn begin_change(self, dither: &Dither, guard: u32) -> __m256i {
        self.0.avx2._mm256_srl_epi16(cast(*dither), self.shift_count(16 - guard))
    }

    #[inline(always)]
    fn add_product(self, change: __m256i, weight: __m256i, x: __m256i) -> __m256i {
        let avx2 = self.0.avx2;
        avx2._mm256_add_epi16(change, avx2._mm256_mulhrs_epi16(weight, x))
    }

    #[inline(always)]
    fn end_change(self, change: __m256i, guard: u32) -> __m256i {
        self.0.avx2._mm256_sra_epi16(change, self.shift_count(guard))
    }

    #[inline(always)]
    fn add(self, a: __m256i, b: __m256i) -> __m256i {
        self.0.avx2._mm256_adds_epi16(a, b)
    }

    #[inline(always)]
    fn subtract(self, a: __m256i, b: __m256i) -> __m256i {
        self.0.avx2._mm256_subs_epi16(a, b)
    }
}

pub fn has_vnni() -> bool {
    is_x86_feature_detected!("avx512vnni")
}

/// With `VNNI`, it may be made only where [`has_vnni`].
#[derive(Clone, Copy)]
pub struct Avx512<const VNNI: bool>(pub(super) V4);

#[target_feature(enable = "avx2,bmi1,bmi2,fma,lzcnt,popcnt")]
#[target_feature(enable = "avx512f,avx512bw,avx512cd,avx512dq,avx512vl,avx512vnni")]
fn with_vnni<R>(kernel: impl FnOnce() -> R) -> R {
    kernel()
}

#[target_feature(enable = "avx2,bmi1,bmi2,fma,lzcnt,popcnt")]
#[target_feature(enable = "avx512f,avx512bw,avx512cd,avx512dq,avx512vl")]
fn with_avx512<R>(kernel: impl FnOnce() -> R) -> R {
    kernel()
}

impl<const VNNI: bool> Avx512<VNNI> {
    #[inline(always)]
    fn half_width(self) -> Avx2 {
        Avx2(*self.0)
    }
}

impl<const VNNI: bool> Arithmetic for Avx512<VNNI> {
    type Number = i16;
    type Vector = __m512i;
    type Sum = __m512i;
    const HAS_32_REGISTERS: bool = true;

    #[inline(always)]
    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R {
        // SAFETY: this value proves AVX-512, and with `VNNI` that too.
        unsafe { if VNNI { with_vnni(kernel) } else { with_avx512(kernel) } }
    }

    #[inline(always)]
    fn zero(self) -> __m512i {
        self.0.avx512f._mm512_setzero_si512()
    }

    #[inline(always)]
    fn dot(self, sum: __m512i, a: __m512i, b: __m512i) -> __m512i {
        if VNNI {
            // SAFETY: as in `enter`.
            return unsafe { _mm512_dpwssd_epi32(sum, a, b) };
        }
        self.0.avx512f._mm512_add_epi32(sum, self.0.avx512bw._mm512_madd_epi16(a, b))
    }

    #[inline(always)]
    fn totals(self, sums: [__m512i; 8]) -> [f32; 8] {
        let V4 { avx2, avx512f, .. } = self.0;
        let mut folded = [self.half_width().zero(); 8];
        for (half, sum) in folded.iter_mut().zip(sums) {
            let high = avx512f._mm512_extracti64x4_epi64::<1>(sum);
            *half = avx2._mm256_add_epi32(avx512f._mm512_castsi512_si256(sum), high);
        }
        self.half_width().totals(folded)
    }

    #[inline(always)]
    fn splat(self, weight: u32) -> __m512i {
        self.0.avx512f._mm512_set1_epi32(weight as i32)
    }

    #[inline(always)]
    fn begin_change(self, dither: &Dither, guard: u32) -> __m512i {
        self.0.avx512f._mm512_broadcast_i64x4(self.half_width().begin_change(dither, guard))
    }

    #[inline(always)]
    fn add_product(self, change: __m512i, weight: __m512i, x: __m512i) -> __m512i {
        let avx512bw = self.0.avx512bw;
        avx512bw._mm512_add_epi16(change, avx512bw._mm512_mulhrs_epi16(weight, x))
    }

    #[inline(always)]
    fn end_change(self, change: __m512i, guard: u32) -> __m512i {
        self.0.avx512bw._mm512_sra_epi16(change, self.half_width().shift_count(guard))
    }

    #[inline(always)]
    fn add(self, a: __m512i, b: __m512i) -> __m512i {
        self.0.avx512bw._mm512_adds_epi16(a, b)
    }

    #[inline(always)]
    fn subtract(self, a: __m512i, b: __m512i) -> __m512i {
        self.0.avx512bw._mm512_subs_epi16(a, b)
    }
}
