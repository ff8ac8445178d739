//! Which blocks of the grid are trained when, on one machine and on a cluster.

use super::grid::SIDE;
use crate::train::Share;
use wordvec_kernels::random::{Permutation, Random};

/// The most steps into which one part's work on another's columns is cut.
const MOST_SLICES: usize = 8;

/// The part of a cluster that trains the cells of a word's row.
pub fn part_of(row: usize, parts: usize) -> usize {
    row % SIDE % parts
}

/// On one machine a step is a diagonal. On a cluster, each part takes its own rows against a
/// different part's columns, so that no two change the same vector, and then they move on.
///
/// While they stay, the parts train on disjoint words, and an untrained model would settle on
/// other axes in each. So in the first epoch they move on after every slice.
pub struct Order {
    pub seed: u64,
    pub share: Option<Share>,
}

impl Order {
    pub fn is_first_part(&self) -> bool {
        self.share.is_none_or(|share| share.index == 0)
    }

    pub fn steps(&self) -> usize {
        self.share.map_or(SIDE, |share| share.parts * slices(share.parts))
    }

    /// The steps between two looks at the loss, which on a cluster are also merges.
    pub fn round(&self, epoch: usize) -> usize {
        self.share.map_or(4, |share| if epoch == 0 { 1 } else { slices(share.parts) })
    }

    /// The blocks of a step, as lists of (row, column) that share neither.
    pub fn diagonals(&self, epoch: usize, step: usize) -> Vec<Vec<(usize, usize)>> {
        let random = Random::new(self.seed, "order").branch(epoch as u64);
        let Some(Share { index, parts, .. }) = self.share else {
            let shift = Permutation::new(SIDE, random).at(step);
            return vec![(0..SIDE).map(|row| (row, (row + shift) % SIDE)).collect()];
        };
        let side = SIDE.div_ceil(parts);
        let slices = slices(parts);
        let (stay, slice) =
            if epoch == 0 { (step % parts, step / parts) } else { (step / slices, step % slices) };
        let turns = Permutation::new(side, random.branch(stay as u64));
        let other = (index + Permutation::new(parts, random).at(stay)) % parts;
        let diagonal = |turn: usize| {
            let column = |at: usize| (at + turns.at(turn)) % side * parts + other;
            let blocks = (0..side).map(|at| (at * parts + index, column(at)));
            blocks.filter(|&(row, column)| row < SIDE && column < SIDE).collect()
        };
        (slice..side).step_by(slices).map(diagonal).collect()
    }
}

fn slices(parts: usize) -> usize {
    SIDE.div_ceil(parts).min(MOST_SLICES)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_epoch_visits_each_block_once_and_no_parts_meet_in_a_round() {
        for (parts, epoch) in
            [1, 2, 3, 5, 32].into_iter().flat_map(|parts| [(parts, 0), (parts, 1)])
        {
            let order = |index| Order {
                seed: 1,
                share: Some(Share { index, parts, tokens: 0, median_count: 0 }),
            };
            let mut seen = Vec::new();
            let round = order(0).round(epoch);
            for first in (0..order(0).steps()).step_by(round) {
                let mut owners = [None; SIDE];
                for (index, step) in (0..parts * round).map(|at| (at / round, first + at % round)) {
                    for (row, column) in order(index).diagonals(epoch, step).concat() {
                        assert_eq!(
                            (part_of(row, parts), *owners[column].get_or_insert(index)),
                            (index, index)
                        );
                        seen.push(row * SIDE + column);
                    }
                }
            }
            seen.sort();
            assert_eq!(seen, Vec::from_iter(0..SIDE * SIDE));
        }
    }
}
