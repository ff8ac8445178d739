//! From scores to the sizes of steps, for eight pairs at once.
//!
//! This is plain code without fused operations, which the compiler vectorises. It therefore gives
//! the same bits on every CPU level.

/// The most output rows in a tile.
pub const MAX_OUTPUTS: usize = 8;
/// The most input rows in a tile.
pub const MAX_INPUTS: usize = 16;

/// A number for each pair of one input with a tile's outputs.
pub type Line = [f32; MAX_OUTPUTS];

/// Scores beyond this are saturated; further out, their steps would be slow subnormal numbers.
const SATURATION: f32 = 30.0;
/// 2^x from -1/2 to 1/2, highest power first, within 3e-6 relative.
const POWER_SERIES: [f32; 5] =
    [0.009_570_102, 0.055_917_86, 0.240_247_45, 0.693_121_8, 0.999_999_3];
/// log(1 + e) / e from 0 to 1, highest power first, within 5e-6.
const LOG_SERIES: [f32; 7] =
    [0.014_204, -0.066_596, 0.149_447, -0.235_158, 0.331_124, -0.499_872, 0.999_999];

#[inline(always)]
fn series<const N: usize>(coefficients: [f32; N], x: f32) -> f32 {
    let mut sum = coefficients[0];
    for coefficient in &coefficients[1..] {
        sum = sum * x + coefficient;
    }
    sum
}

/// e^-x for x from 0 to [`SATURATION`].
#[inline(always)]
fn decay(x: f32) -> f32 {
    // Adding 1.5 * 2^23 rounds to an integer and leaves it in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    let power = x * -std::f32::consts::LOG2_E;
    let shifted = power + ROUNDER;
    let fraction = series(POWER_SERIES, power - (shifted - ROUNDER));
    f32::from_bits(fraction.to_bits().wrapping_add(shifted.to_bits() << 23))
}

/// Turns `scores` into the steps down the loss -|weight| log sigmoid(±score), whose sign is the
/// weight's, and adds that loss to `losses`. A weight of 0 marks no pair.
#[inline(always)]
pub fn logistic(scores: &mut Line, weights: &Line, rate: f32, losses: &mut Line) {
    for pair in 0..MAX_OUTPUTS {
        // With margin m and e = exp(-|m|), the loss is max(-m, 0) + log(1 + e). Its slope
        // sigmoid(-m) is e / (1 + e) for m > 0, and 1 / (1 + e) otherwise.
        let (score, weight) = (scores[pair], weights[pair]);
        let margin = weight * score;
        let e = decay(if score.abs() < SATURATION { score.abs() } else { SATURATION });
        scores[pair] = weight * rate * (if margin > 0.0 { e } else { 1.0 }) / (1.0 + e);
        // Unlike a maximum, the difference passes NaN on.
        losses[pair] += weight.abs() * e * series(LOG_SERIES, e) + 0.5 * (margin.abs() - margin);
    }
}

/// The sum of a line, in an order that vectorises.
#[inline(always)]
pub fn total(line: &Line) -> f32 {
    ((line[0] + line[4]) + (line[2] + line[6])) + ((line[1] + line[5]) + (line[3] + line[7]))
}

/// Unlike `f32::max`, this is one instruction.
#[inline(always)]
pub fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// The largest of a line, in an order that vectorises.
#[inline(always)]
pub fn greatest(line: &Line) -> f32 {
    let halves = [
        larger(line[0], line[4]),
        larger(line[1], line[5]),
        larger(line[2], line[6]),
        larger(line[3], line[7]),
    ];
    larger(larger(halves[0], halves[2]), larger(halves[1], halves[3]))
}
