//! Which number type a model trains in, and how its range follows its values.
//!
//! A model's last tensor is its output. The others are its inputs, which share one precision.

use crate::math::tensor::{Extent, Precision, Tensor};
use crate::run::Tensors;

/// With fewer bits after the point than this, rounding would cost quality.
const COARSEST: i32 = 7;
/// If one side had many more bits than the other, its steps would have to be taken in parts.
const WIDEST_GAP: i32 = 2;
/// A number has 15 bits for its size, and a score 31. One of them is kept free for growth.
const NUMBER_BITS: i32 = 15;
const SCORE_BITS: i32 = 31;

/// The size of a model's values.
#[derive(Clone, Copy, Debug)]
pub struct Extents([Extent; 2]);

impl Extents {
    /// Runs on the current pool.
    pub fn of(tensors: &Tensors) -> Self {
        let mut extents = tensors.iter().map(|(_, tensor)| tensor.extent());
        let output = extents.next_back().unwrap_or_default();
        Self([extents.fold(Extent::default(), Extent::max), output])
    }

    /// For each side, whether a number or score could be within `margin` of its limit, as a factor.
    fn exceed(self, bits: [i32; 2], margin: f32) -> [bool; 2] {
        let [input, output] = self.0;
        let too_large = |size: f32, bits: i32, most: i32| margin * size >= 2f32.powi(most - bits);
        let lengths = [0, 1].map(|side| self.0[side].longest_row * 2f32.powi(bits[side]));
        // No score is larger than the product of the lengths. The longer side has more bits to spare.
        let score =
            too_large(input.longest_row * output.longest_row, bits[0] + bits[1], SCORE_BITS);
        let longer = usize::from(lengths[1] > lengths[0]);
        [0, 1].map(|side| {
            too_large(self.0[side].largest_number, bits[side], NUMBER_BITS)
                || (score && side == longer)
        })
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
        Some([0, 1].map(|side| bits[side].min(bits[1 - side] + WIDEST_GAP)))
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
