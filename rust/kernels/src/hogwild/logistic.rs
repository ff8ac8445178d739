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

/// e^-x for x from 0 to [`SATURATION`].
#[inline(always)]
fn decay(x: f32) -> f32 {
    // Adding 1.5 * 2^23 rounds to an integer and leaves it in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    let [c4, c3, c2, c1, c0] = POWER_SERIES;
    let power = x * -std::f32::consts::LOG2_E;
    let shifted = power + ROUNDER;
    let rest = power - (shifted - ROUNDER);
    // In this order, fewer operations wait for each other than by Horner's rule.
    let square = rest * rest;
    let fraction = (c0 + c1 * rest) + square * ((c2 + c3 * rest) + c4 * square);
    f32::from_bits(fraction.to_bits().wrapping_add(shifted.to_bits() << 23))
}

/// A sum of losses, for each lane. With the margin m and e = exp(-|m|), a pair's loss is
/// max(-m, 0) + log(1 + e). The logs are kept as a product, so that only the total needs one.
#[derive(Clone, Copy)]
pub struct Losses {
    /// Twice the sum of the first terms.
    linear: Line,
    product: Line,
    /// The powers of two that have been taken out of the product.
    exponents: [u32; MAX_OUTPUTS],
}

impl Losses {
    pub const ZERO: Self = Self {
        linear: [0.0; MAX_OUTPUTS],
        product: [1.0; MAX_OUTPUTS],
        exponents: [0; MAX_OUTPUTS],
    };

    /// Brings the product back under 2. It must be called at least every 60 lines.
    #[inline(always)]
    pub fn carry(&mut self) {
        for lane in 0..MAX_OUTPUTS {
            let excess = (self.product[lane].to_bits() >> 23).wrapping_sub(127);
            self.product[lane] =
                f32::from_bits(self.product[lane].to_bits().wrapping_sub(excess << 23));
            self.exponents[lane] = self.exponents[lane].wrapping_add(excess);
        }
    }

    pub fn total(&self) -> f64 {
        let lane = |at: usize| {
            let logs = f64::from(self.product[at]).ln()
                + f64::from(self.exponents[at]) * std::f64::consts::LN_2;
            0.5 * f64::from(self.linear[at]) + logs
        };
        (0..MAX_OUTPUTS).map(lane).sum()
    }
}

/// Turns `scores` into the steps down the loss -log sigmoid(sign * score), and adds that loss to
/// `losses`. A sign is ±1, or 0 for no pair.
#[inline(always)]
pub fn logistic(scores: &mut Line, signs: &Line, rate: f32, losses: &mut Losses) {
    for pair in 0..MAX_OUTPUTS {
        let (score, sign) = (scores[pair], signs[pair]);
        let margin = sign * score;
        // Taken from the bits, the minimum is one instruction, and it also catches NaN.
        let e = decay(f32::from_bits(score.abs().to_bits().min(SATURATION.to_bits())));
        // The slope sigmoid(-m) is e / (1 + e) for m > 0, and 1 / (1 + e) otherwise.
        scores[pair] = sign * rate * (if margin > 0.0 { e } else { 1.0 }) / (1.0 + e);
        // Unlike a maximum, the difference passes NaN on.
        losses.linear[pair] += margin.abs() - margin;
        losses.product[pair] *= 1.0 + e * sign.abs();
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
