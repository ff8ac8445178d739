//! Word order in a mean of a context.
//!
//! The last numbers of the mean come from the word before the centre alone, and from the word after
//! it alone. These are the position weights of Mikolov et al. (2018), fixed at 0 and 1, which did
//! as well as learnt ones.

use super::means::add_to_each;
use super::{Kernels, Row, Shared};
use crate::arithmetic::{Arithmetic, Number};

/// The weight of a neighbour's numbers, beside the mean's. More trades analogies for ratings.
pub const SIDE_WEIGHT: f32 = 0.3;

/// Rows of weights: 1 in the numbers of the whole context, of the word before, and of the word after.
pub fn side_masks<N: Number>(dim: usize, side_dim: usize) -> Vec<N> {
    let one: N = bytemuck::pod_read_unaligned(&N::share(1.0).to_ne_bytes()[..size_of::<N>()]);
    let mut masks = vec![N::zeroed(); 3 * N::stride(dim)];
    let ends = [0, dim - 2 * side_dim, dim - side_dim, dim];
    for (mask, ends) in masks.chunks_mut(N::stride(dim)).zip(ends.windows(2)) {
        mask[ends[0]..ends[1]].fill(one);
    }
    masks
}

/// The sides of one centre.
#[derive(Clone, Copy)]
pub struct Sides<'a, N> {
    /// The words before and after the centre, if its line has them.
    pub neighbours: [Option<Row<'a, N>>; 2],
    /// The mask of the numbers that the whole context has.
    pub(super) wide: Row<'a, N>,
    masks: [Row<'a, N>; 2],
    /// Where a step leaves the mean's change.
    pub(super) change: Row<'a, N>,
    /// The first vector that has numbers of a side.
    first: usize,
}

impl<'a, A: Arithmetic> Kernels<'a, A> {
    /// `masks` are those of [`side_masks`].
    pub fn sides(&self, masks: &Shared<'a, A::Number>, side_dim: usize) -> Sides<'a, A::Number> {
        let [wide, before, after] = [0, 1, 2].map(|index| self.row(masks, index));
        Sides {
            neighbours: [None; 2],
            wide,
            masks: [before, after],
            change: self.old_outputs[1],
            first: (self.dim - 2 * side_dim) / A::LANES,
        }
    }

    /// Puts the neighbours' numbers in place of the mean's last ones.
    #[inline(always)]
    pub(super) fn read_sides(&self, sides: &Sides<A::Number>, mean: Row<A::Number>) {
        let a = self.arithmetic;
        let weight = a.splat(A::Number::share(SIDE_WEIGHT));
        for at in sides.first..self.vectors {
            // SAFETY: the vector lies within those that cover a row.
            unsafe {
                let mut own = a.splat(0);
                for (neighbour, mask) in sides.neighbours.iter().zip(sides.masks) {
                    if let Some(row) = neighbour {
                        own = a.add_product(own, mask.load(a, at, 0), row.load(a, at, 0));
                    }
                }
                let wide = masked(a, sides.wide.load(a, at, 0), mean.load(a, at, 0));
                mean.store(a, at, 0, a.add_product(wide, weight, own));
            }
        }
    }

    /// Gives each neighbour the whole change of its numbers of the mean.
    #[inline(always)]
    pub(super) fn move_sides(&self, sides: &Sides<A::Number>, dither: u16) {
        let a = self.arithmetic;
        for (neighbour, mask) in sides.neighbours.iter().zip(sides.masks) {
            let Some(row) = *neighbour else { continue };
            let pace = self.input.is_paced().then_some(|_| self.input.pace_of(row));
            for at in sides.first..self.vectors {
                // SAFETY: the vector lies within those that cover a row.
                unsafe {
                    let change = masked(a, mask.load(a, at, 0), sides.change.load(a, at, 0));
                    add_to_each(a, &[row], pace, at, [change], dither);
                }
            }
        }
    }
}

#[inline(always)]
pub(super) fn masked<A: Arithmetic>(a: A, mask: A::Vector, x: A::Vector) -> A::Vector {
    a.add_product(a.splat(0), mask, x)
}
