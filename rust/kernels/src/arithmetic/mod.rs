//! The vector operations that the kernels are written in, for each number type and CPU level.
//!
//! Rows hold `f32`, or `i16` in *fixed point*: whole multiples of a unit that each matrix has. That
//! halves the bytes and doubles the lanes. A step is often smaller than the unit, so a row's
//! changes are summed with some *guard* bits below the unit, on top of a random number, and then
//! shifted. That rounds at random, and so without bias. All levels give the same integers.
#![allow(unsafe_code)]

mod floats;
#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;
#[cfg(target_arch = "x86_64")]
mod x86;

use crate::simd::{Cpu, with_simd};
use bytemuck::Pod;
pub use floats::Floats;

/// The bytes of a cache line, to whole numbers of which rows are padded.
pub const LINE_BYTES: usize = 64;
/// The most guard bits. The random number below them must leave room for [`Number::MOST_STEPS`].
const MOST_GUARD: i32 = 12;

/// Random bits for sixteen lanes, repeated along a row.
pub type Dither = [u16; 16];

/// What rows hold.
pub trait Number: Pod + Send + Sync {
    /// The most that the sizes of the steps of one change may add up to, or their sum could wrap.
    const MOST_STEPS: f32;
    /// The largest scaled step that [`weight`](Self::weight) takes.
    const MOST_WEIGHT: f32;
    /// How many more bits after the point a composed word has than its parts. The busiest parts are
    /// far larger than any word, and in their unit a word's small steps would round to zero.
    const LIFT: u32;

    /// The guard bits for a change whose steps' sizes add up to `total`, and the factor that turns
    /// those steps into weights.
    fn guard(total: f32) -> (u32, f32);

    /// A step times that factor, as the bits that [`Arithmetic::splat`] takes.
    fn weight(scaled_step: f32) -> u32;

    /// A share from 0 to 1, as a weight. Shares that add up to 1 give a sum that cannot wrap.
    fn share(share: f32) -> u32;

    /// Runs `job` with this type's arithmetic on that CPU level.
    fn dispatch<J: Job<Self>>(cpu: Cpu, job: J) -> J::Output;

    /// The distance between rows of `dim` numbers.
    fn stride(dim: usize) -> usize {
        dim.next_multiple_of(LINE_BYTES / size_of::<Self>())
    }
}

/// Work that is written once for every [`Arithmetic`] of a number type.
pub trait Job<N> {
    type Output;

    fn run<A: Arithmetic<Number = N>>(self, arithmetic: A) -> Self::Output;
}

impl Number for f32 {
    const MOST_STEPS: f32 = f32::INFINITY;
    const MOST_WEIGHT: f32 = f32::INFINITY;
    const LIFT: u32 = 0;

    #[inline(always)]
    fn guard(_: f32) -> (u32, f32) {
        (0, 1.0)
    }

    #[inline(always)]
    fn weight(step: f32) -> u32 {
        step.to_bits()
    }

    #[inline(always)]
    fn share(share: f32) -> u32 {
        share.to_bits()
    }

    fn dispatch<J: Job<Self>>(cpu: Cpu, job: J) -> J::Output {
        with_simd!(cpu, |simd| job.run(Floats(simd)))
    }
}

/// The nearest whole number in the low 16 bits. Adding 1.5 * 2^23 leaves it there, and unlike a
/// cast, that vectorises.
#[inline(always)]
fn nearest(value: f32) -> u32 {
    (value + 12_582_912.0).to_bits() & 0xffff
}

/// Weights and shares count in 32,768ths.
impl Number for i16 {
    const MOST_STEPS: f32 = 0.85;
    const MOST_WEIGHT: f32 = Self::MAX as f32;
    const LIFT: u32 = 2;

    /// The guard is as wide as the steps allow. Under a fixed one, small steps would round to zero
    /// while large ones did not, and busy rows would drift.
    #[inline(always)]
    fn guard(total: f32) -> (u32, f32) {
        let exponent = ((total * Self::MOST_STEPS.recip()).to_bits() >> 23) as i32 - 127;
        let guard = (-1 - exponent).clamp(0, MOST_GUARD) as u32;
        (guard, f32::from_bits((127 + 15 + guard) << 23))
    }

    /// It stands twice, so that a plain 32-bit load spreads it over a vector.
    #[inline(always)]
    fn weight(scaled_step: f32) -> u32 {
        let weight = nearest(scaled_step);
        weight | weight << 16
    }

    #[inline(always)]
    fn share(share: f32) -> u32 {
        Self::weight(share * Self::MOST_WEIGHT - 0.49)
    }

    fn dispatch<J: Job<Self>>(cpu: Cpu, job: J) -> J::Output {
        match cpu {
            Cpu::Portable(_) => job.run(portable::Portable::<16>),
            Cpu::Wide(_) => crate::if_wide!(job.run(portable::Portable::<32>)),
            #[cfg(target_arch = "aarch64")]
            Cpu::Neon(simd) => job.run(neon::Neon(simd)),
            #[cfg(target_arch = "x86_64")]
            Cpu::Avx2(simd) => job.run(x86::Avx2(simd)),
            #[cfg(target_arch = "x86_64")]
            Cpu::Avx512(simd) if x86::has_vnni() => job.run(x86::Avx512::<true>(simd)),
            #[cfg(target_arch = "x86_64")]
            Cpu::Avx512(simd) => job.run(x86::Avx512::<false>(simd)),
        }
    }
}

/// Runs `job` in each of a level's forms for `i16`: AVX-512 has one without VNNI and one with it.
#[cfg(test)]
pub(crate) fn each_fixed<J: Job<i16> + Copy>(cpu: Cpu, job: J) -> Vec<J::Output> {
    #[cfg(target_arch = "x86_64")]
    if let Cpu::Avx512(simd) = cpu {
        return vec![job.run(x86::Avx512::<false>(simd)), i16::dispatch(cpu, job)];
    }
    vec![i16::dispatch(cpu, job)]
}

/// Keeps a kernel out of its caller, which would otherwise grow to hold every copy of it.
#[inline(never)]
fn apart<R>(kernel: impl FnOnce() -> R) -> R {
    kernel()
}

/// A value of this type proves that the CPU has its instructions. Everything that a kernel calls
/// inside [`enter`](Self::enter) must be `#[inline(always)]`, or it silently loses them.
pub trait Arithmetic: Copy {
    type Number: Number;
    type Vector: Copy;
    /// The lanes of a sum of products, which are wider than the numbers where those are integers.
    type Sum: Copy;
    const LANES: usize = size_of::<Self::Vector>() / size_of::<Self::Number>();
    /// Whether to take the kernels that keep more vectors in registers. They give the same bits.
    const HAS_32_REGISTERS: bool = false;

    /// Runs `kernel`, compiled for this level.
    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R;

    fn zero(self) -> Self::Sum;

    /// Adds the products of `a` and `b` to `sum`, in any lanes.
    fn dot(self, sum: Self::Sum, a: Self::Vector, b: Self::Vector) -> Self::Sum;

    /// The total of each sum's lanes.
    fn totals(self, sums: [Self::Sum; 8]) -> [f32; 8];

    /// Each step times its factor, as a [`Number::weight`].
    #[inline(always)]
    fn weights(self, steps: &[f32; 8], factors: [f32; 8]) -> [u32; 8] {
        let mut weights = [0; 8];
        for k in 0..8 {
            weights[k] = Self::Number::weight(steps[k] * factors[k]);
        }
        // Otherwise the compiler vectorises across lines, and spends its time on shuffles.
        std::hint::black_box(());
        weights
    }

    /// A [`Number::weight`] in every lane.
    fn splat(self, weight: u32) -> Self::Vector;

    /// The start of a change: the top `guard` bits of the dither.
    fn begin_change(self, dither: &Dither, guard: u32) -> Self::Vector;

    /// Adds `weight * x` to a change.
    fn add_product(
        self,
        change: Self::Vector,
        weight: Self::Vector,
        x: Self::Vector,
    ) -> Self::Vector;

    /// Drops a change's guard bits.
    fn end_change(self, change: Self::Vector, guard: u32) -> Self::Vector;

    /// Integers stop at their limits.
    fn add(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;

    /// Integers stop at their limits.
    fn subtract(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
}
