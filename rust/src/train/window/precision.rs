//! Which number type a model trains in, and how its range follows its values.
//!
//! A model's last tensor is its output. The others are its inputs, which share one precision.

use crate::base::math::tensor::{Extent, Precision, Tensor};
use crate::train::run::Tensors;
use wordvec_kernels::arithmetic::Number;
use wordvec_kernels::window::Parts;

/// With fewer bits after the point than this, rounding would cost quality.
const COARSEST: i32 = 7;
/// If one side had many more bits than the other, its steps would have to be taken in parts.
const WIDEST_GAP: i32 = 2;
/// A number has 15 bits for its size, and a score 31. One of them is kept free for growth.
const NUMBER_BITS: i32 = 15;
const SCORE_BITS: i32 = 31;

/// The size of a model's values.
#[derive(Clone, Copy, Debug)]
pub struct Extents {
    /// The largest stored input.
    largest_input: f32,
    /// The vectors that scores multiply: the inputs or the words composed from them, and the output.
    sides: [Extent; 2],
    /// How many more bits than the inputs that first side has.
    lift: i32,
}

impl Extents {
    /// Runs on the current pool.
    pub fn of(tensors: &Tensors, parts: Option<&Parts>) -> Self {
        let mut extents = tensors.iter().map(|(_, tensor)| tensor.extent(None));
        let output = extents.next_back().unwrap_or_default();
        let input = extents.fold(Extent::default(), Extent::max);
        let (words, lift) = match parts {
            Some(_) => (tensors[0].1.extent(parts), i16::LIFT as i32),
            None => (input, 0),
        };
        Self { largest_input: input.largest_number, sides: [words, output], lift }
    }

    /// For each side, whether a number or score could be within `margin` of its limit, as a factor.
    fn exceed(self, stored_bits: [i32; 2], margin: f32) -> [bool; 2] {
        let too_large = |size: f32, bits: i32, most: i32| margin * size >= 2f32.powi(most - bits);
        let bits = [stored_bits[0] + self.lift, stored_bits[1]];
        let lengths = [0, 1].map(|side| self.sides[side].longest_row * 2f32.powi(bits[side]));
        let mut exceeds =
            [0, 1].map(|side| too_large(self.sides[side].largest_number, bits[side], NUMBER_BITS));
        exceeds[0] |= too_large(self.largest_input, stored_bits[0], NUMBER_BITS);
        // No score is larger than the product of the lengths. The longer side has more bits to spare.
        exceeds[usize::from(lengths[1] > lengths[0])] |=
            too_large(lengths[0] * lengths[1], 0, SCORE_BITS);
        exceeds
    }

    /// Whether a number may have stopped at its limit, or a score wrapped, under these bits.
    pub fn may_have_overflowed(self, bits: [i32; 2]) -> bool {
        self.exceed(bits, 1.03).contains(&true)
    }

    /// The most bits, up to `bits`, under which the values could double. `None` if floats are needed.
    pub fn fitting_bits(self, mut bits: [i32; 2]) -> Option<[i32; 2]> {
        while let Some(side) = self.exceed(bits, 2.0).iter().position(|&exceeds| exceeds) {
            bits[side] -= 1;
            if bits[side] < COARSEST {
                return None;
            }
        }
        let [input, output] = bits;
        Some([
            input.min(output + WIDEST_GAP - self.lift),
            output.min(input + self.lift + WIDEST_GAP),
        ])
    }
}

/// The bits of the inputs and of the output, if they are in fixed point.
pub fn bits(tensors: &Tensors) -> Option<[i32; 2]> {
    match [tensors.first()?, tensors.last()?].map(|(_, tensor)| tensor.precision()) {
        [Precision::Fixed(input), Precision::Fixed(output)] => Some([input, output]),
        _ => None,
    }
}

/// Each tensor with its side's bits.
pub fn with_bits(
    tensors: &mut Tensors,
    bits: [i32; 2],
) -> impl Iterator<Item = (&mut Tensor, i32)> {
    let output = tensors.len() - 1;
    let tensors = tensors.iter_mut().enumerate();
    tensors.map(move |(index, (_, tensor))| (tensor, bits[usize::from(index == output)]))
}
