//! Run-time choice of the instruction set, and the few vector operations that pulp lacks.
//!
//! A kernel is written once, generic over [`Lanes`], and entered through [`with_simd`]. Everything
//! it calls must be `#[inline(always)]`, or that code silently loses the target features.
#![allow(unsafe_code)]

use pulp::Simd;
use std::sync::OnceLock;

/// The widest vector, in floats. Rows are padded to a multiple of it, which is one cache line.
pub const MAX_LANES: usize = 16;

/// An instruction set that this CPU is proven to have.
#[derive(Clone, Copy, Debug)]
pub enum Cpu {
    Portable(pulp::Scalar128b),
    /// Sixteen lanes in plain code: tests AVX-512's loop shapes on machines without it.
    Wide(pulp::Scalar512b),
    #[cfg(target_arch = "aarch64")]
    Neon(pulp::aarch64::Neon),
    #[cfg(target_arch = "x86_64")]
    Avx2(pulp::x86::V3),
    #[cfg(target_arch = "x86_64")]
    Avx512(pulp::x86::V4),
}

impl Cpu {
    /// Every level that runs here, slowest first.
    pub fn available() -> Vec<Self> {
        let levels = [
            cfg!(any(test, feature = "wide")).then_some(Self::Wide(pulp::Scalar512b)),
            Some(Self::Portable(pulp::Scalar128b)),
            #[cfg(target_arch = "aarch64")]
            pulp::aarch64::Neon::try_new().map(Self::Neon),
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V3::try_new().map(Self::Avx2),
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V4::try_new().map(Self::Avx512),
        ];
        levels.into_iter().flatten().collect()
    }

    /// The level that `WORDVEC_SIMD` names if this CPU has it, or else the fastest.
    pub fn current() -> Self {
        static CURRENT: OnceLock<Cpu> = OnceLock::new();
        *CURRENT.get_or_init(|| {
            let levels = Self::available();
            let wanted = std::env::var("WORDVEC_SIMD").ok();
            let named = levels.iter().find(|level| Some(level.name()) == wanted.as_deref());
            *named.unwrap_or(&levels[levels.len() - 1])
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Portable(_) => "portable",
            Self::Wide(_) => "wide",
            #[cfg(target_arch = "aarch64")]
            Self::Neon(_) => "neon",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => "avx512",
        }
    }
}

/// Evaluates `body` compiled for the given [`Cpu`], with `simd` bound to its [`Lanes`].
#[macro_export]
macro_rules! with_simd {
    ($cpu:expr, |$simd:ident| $body:expr) => {{
        match $cpu {
            $crate::simd::Cpu::Portable($simd) => $body,
            $crate::simd::Cpu::Wide(_wide) => $crate::if_wide!({
                let $simd = _wide;
                $body
            }),
            #[cfg(target_arch = "aarch64")]
            $crate::simd::Cpu::Neon($simd) => $body,
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Cpu::Avx2($simd) => $simd.vectorize($crate::simd::once(
                #[inline(always)]
                || $body,
            )),
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Cpu::Avx512($simd) => $simd.vectorize($crate::simd::once(
                #[inline(always)]
                || $body,
            )),
        }
    }};
}
pub use with_simd;

/// Compiles the code of [`Cpu::Wide`] only where that level is offered.
#[cfg(any(test, feature = "wide"))]
#[macro_export]
macro_rules! if_wide {
    ($body:expr) => {
        $body
    };
}

/// Compiles the code of [`Cpu::Wide`] only where that level is offered.
#[cfg(not(any(test, feature = "wide")))]
#[macro_export]
macro_rules! if_wide {
    ($body:expr) => {
        unreachable!("this build has no wide level")
    };
}

/// Makes a closure `FnOnce` alone. Any other kind is called through a shim that may not be inlined.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub fn once<R>(body: impl FnOnce() -> R) -> impl FnOnce() -> R {
    body
}

/// pulp's operations, and ours on top of them.
pub trait Lanes: Simd {
    /// `a * b + c`, fused only where the hardware does it.
    #[inline(always)]
    fn fma(self, a: Self::f32s, b: Self::f32s, c: Self::f32s) -> Self::f32s {
        self.mul_add_e_f32s(a, b, c)
    }

    /// The sum of each vector's lanes.
    #[inline(always)]
    fn sums(self, vectors: [Self::f32s; 8]) -> [f32; 8] {
        let mut sums = [0.0; 8];
        for (sum, vector) in sums.iter_mut().zip(vectors) {
            *sum = self.reduce_sum_f32s(vector);
        }
        sums
    }

    /// e^x for x from -80 to 80, within 1e-5 relative.
    #[inline(always)]
    fn exp(self, x: Self::f32s) -> Self::f32s {
        // Adding 1.5 * 2^23 rounds to an integer and leaves it in the low bits.
        let rounder = self.splat_f32s(12_582_912.0);
        let shifted = self.fma(x, self.splat_f32s(std::f32::consts::LOG2_E), rounder);
        let whole = self.sub_f32s(shifted, rounder);
        let rest = self.fma(whole, self.splat_f32s(-std::f32::consts::LN_2), x);
        let mut series = self.splat_f32s(1.0 / 720.0);
        for coefficient in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
            series = self.fma(series, rest, self.splat_f32s(coefficient));
        }
        let exponent =
            self.wrapping_dyn_shl_u32s(self.transmute_u32s_f32s(shifted), self.splat_u32s(23));
        self.transmute_f32s_u32s(self.add_u32s(self.transmute_u32s_f32s(series), exponent))
    }

    /// # Safety
    /// `at` must be valid for reading one vector.
    #[inline(always)]
    unsafe fn load(self, at: *const f32) -> Self::f32s {
        // SAFETY: the caller's promise.
        unsafe { at.cast::<Self::f32s>().read_unaligned() }
    }

    /// # Safety
    /// `at` must be valid for writing one vector.
    #[inline(always)]
    unsafe fn store(self, at: *mut f32, value: Self::f32s) {
        // SAFETY: the caller's promise.
        unsafe { at.cast::<Self::f32s>().write_unaligned(value) }
    }
}

impl Lanes for pulp::Scalar128b {
    // pulp's own form is exact, which without the instruction is a slow library call.
    #[inline(always)]
    fn fma(self, a: Self::f32s, b: Self::f32s, c: Self::f32s) -> Self::f32s {
        self.add_f32s(self.mul_f32s(a, b), c)
    }
}

impl Lanes for pulp::Scalar512b {}

#[cfg(target_arch = "aarch64")]
impl Lanes for pulp::aarch64::Neon {}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use super::Lanes;
    use bytemuck::cast;
    use pulp::x86::{V3, V4};
    use pulp::{Simd, f32x8};
    use std::arch::x86_64::__m256;

    /// Lanes 0 + 2 and 1 + 3 of each half of `a` and `b`, interleaved.
    #[inline(always)]
    fn fold_two(V3 { avx, .. }: V3, a: __m256, b: __m256) -> __m256 {
        avx._mm256_add_ps(avx._mm256_unpacklo_ps(a, b), avx._mm256_unpackhi_ps(a, b))
    }

    /// The sums of the halves of four vectors.
    #[inline(always)]
    fn fold_four(simd: V3, v: &[__m256]) -> __m256 {
        let avx = simd.avx;
        let a = fold_two(simd, v[0], v[1]);
        let b = fold_two(simd, v[2], v[3]);
        avx._mm256_add_ps(avx._mm256_shuffle_ps::<0x44>(a, b), avx._mm256_shuffle_ps::<0xee>(a, b))
    }

    impl Lanes for V3 {
        #[inline(always)]
        fn sums(self, vectors: [f32x8; 8]) -> [f32; 8] {
            let vectors: [__m256; 8] = cast(vectors);
            let a = fold_four(self, &vectors[..4]);
            let b = fold_four(self, &vectors[4..]);
            let low = self.avx._mm256_permute2f128_ps::<0x20>(a, b);
            let high = self.avx._mm256_permute2f128_ps::<0x31>(a, b);
            cast(self.avx._mm256_add_ps(low, high))
        }
    }

    impl Lanes for V4 {
        #[inline(always)]
        fn sums(self, vectors: [Self::f32s; 8]) -> [f32; 8] {
            let narrow: V3 = *self;
            let mut folded = [narrow.splat_f32s(0.0); 8];
            for (half, vector) in folded.iter_mut().zip(vectors) {
                let [low, high]: [f32x8; 2] = cast(vector);
                *half = narrow.add_f32s(low, high);
            }
            narrow.sums(folded)
        }
    }
}

/// Asks for the cache line at `at`, which may be any address.
#[inline(always)]
pub fn prefetch<T>(at: *const T) {
    // SAFETY: a prefetch never faults, and SSE is part of x86-64.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(at.cast())
    };
    // SAFETY: a prefetch never faults and changes no register.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        std::arch::asm!("prfm pldl2keep, [{0}]", in(reg) at, options(nostack, preserves_flags))
    };
    let _ = at;
}

/// As [`prefetch`] for up to ten lines from `at`, but takes them from other cores now, so that a
/// store to them need not wait.
#[inline(always)]
pub fn prefetch_to_write<T>(at: *const T, lines: usize) {
    macro_rules! each {
        ($($line:literal)*) => {$(if $line < lines {
            // SAFETY: it never faults and changes no register; older x86-64 CPUs run it as a no-op.
            #[cfg(target_arch = "x86_64")]
            unsafe {
                std::arch::asm!("prefetchw [{0} + {1}]", in(reg) at, const 64 * $line, options(nostack, preserves_flags, readonly))
            };
            // SAFETY: a prefetch never faults and changes no register.
            #[cfg(target_arch = "aarch64")]
            unsafe {
                std::arch::asm!("prfm pstl1keep, [{0}, {1}]", in(reg) at, const 64 * $line, options(nostack, preserves_flags, readonly))
            };
        })*};
    }
    each!(0 1 2 3 4 5 6 7 8 9);
    let _ = at;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_agrees_with_f64_at_every_level() {
        for cpu in Cpu::available() {
            for x in (-800..=800).map(|tenths| tenths as f32 / 10.0) {
                let ours = with_simd!(cpu, |s| s.reduce_max_f32s(s.exp(s.splat_f32s(x))));
                let error = f64::from(ours) / f64::from(x).exp() - 1.0;
                assert!(error.abs() < 1e-5, "{} at {x}: {error}", cpu.name());
            }
        }
    }
}
