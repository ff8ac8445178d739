//! From scores to the sizes of steps, for many pairs at once.

use crate::math::simd::Lanes;

/// The most lines of a grid. Even, so that they fill whole 16-lane vectors.
pub const LINES: usize = 10;
/// Scores beyond this are saturated; further out, their steps would be slow subnormal numbers.
const SATURATION: f32 = 30.0;
/// log(1 + e) / e from 0 to 1, highest power first, within 5e-6.
const LOG_SERIES: [f32; 7] =
    [0.014_204, -0.066_596, 0.149_447, -0.235_158, 0.331_124, -0.499_872, 0.999_999];

/// A number for each pair, in lines of up to eight.
#[repr(align(64))]
pub struct Grid(pub [[f32; 8]; LINES]);

impl Grid {
    #[inline(always)]
    pub fn zeros() -> Self {
        Self([[0.0; 8]; LINES])
    }
}

/// Turns the first `lines` of `scores` into step sizes, and returns their loss, which is
/// -log sigmoid(sign * score). Sign 0 marks no pair.
#[inline(always)]
pub fn logistic<S: Lanes>(
    simd: S,
    scores: &mut Grid,
    signs: [f32; 8],
    lines: usize,
    rate: f32,
) -> f32 {
    let zero = simd.splat_f32s(0.0);
    let one = simd.splat_f32s(1.0);
    // Lines go two at a time in the widest vectors, so an odd last line is followed by no pairs.
    let whole = [signs, signs];
    let last = [signs, [0.0; 8]];
    let mut loss = zero;
    let used = lines.next_multiple_of(S::F32_LANES.div_ceil(8));
    for (index, two) in scores.0[..used].chunks_mut(2).enumerate() {
        let signs = if 2 * index + 1 < lines { &whole } else { &last };
        let scores = S::as_mut_simd_f32s(two.as_flattened_mut()).0;
        for (score, &sign) in scores.iter_mut().zip(S::as_simd_f32s(signs.as_flattened()).0) {
            // With margin m and e = exp(-|m|): the loss is max(-m, 0) + log(1 + e), and its slope
            // sigmoid(-m) is e / (1 + e) for m > 0, and 1 / (1 + e) otherwise.
            let margin = simd.mul_f32s(sign, *score);
            let size = simd.min_f32s(simd.abs_f32s(*score), simd.splat_f32s(SATURATION));
            let e = simd.exp(simd.neg_f32s(size));
            let numerator = simd.select_f32s(simd.greater_than_f32s(margin, zero), e, one);
            let step = simd.mul_f32s(simd.mul_f32s(sign, simd.splat_f32s(rate)), numerator);
            *score = simd.div_f32s(step, simd.add_f32s(e, one));
            let mut series = simd.splat_f32s(LOG_SERIES[0]);
            for coefficient in &LOG_SERIES[1..] {
                series = simd.fma(series, e, simd.splat_f32s(*coefficient));
            }
            loss = simd.fma(simd.mul_f32s(simd.abs_f32s(sign), e), series, loss);
            // Unlike a maximum, this passes NaN on.
            loss =
                simd.fma(simd.splat_f32s(0.5), simd.sub_f32s(simd.abs_f32s(margin), margin), loss);
        }
    }
    simd.reduce_sum_f32s(loss)
}
