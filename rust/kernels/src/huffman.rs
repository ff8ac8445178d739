//! The Huffman tree of hierarchical softmax.

use std::cmp::Reverse;

/// Leaves are rows, and inner nodes are numbered from 0 as they are made, so the root is last.
/// Saved models rebuild their tree from their counts, so this construction must never change.
pub struct HuffmanTree {
    /// For each leaf and then each inner node but the root: its parent, and its branch as ±1.
    links: Vec<(u32, f32)>,
    leaves: usize,
}

impl HuffmanTree {
    pub fn new(counts: &[u64]) -> Self {
        Self::build(counts, [1.0, -1.0], |leaf, inner| leaf <= inner)
    }

    /// The tree of fastText's classifiers, which breaks ties and names branches the other way.
    pub fn as_in_fasttext(counts: &[u64]) -> Self {
        Self::build(counts, [-1.0, 1.0], |leaf, inner| leaf < inner)
    }

    /// Each leaf's product of `branch(node, sign)` along its path.
    pub fn products(&self, branch: impl Fn(usize, f32) -> f32, out: &mut Vec<f32>) {
        out.clear();
        out.resize(self.links.len() + 1, 1.0);
        for (child, &(node, sign)) in self.links.iter().enumerate().rev() {
            out[child] = out[self.leaves + node as usize] * branch(node as usize, sign);
        }
        out.truncate(self.leaves);
    }

    pub fn leaves(&self) -> usize {
        self.leaves
    }

    fn build(counts: &[u64], signs: [f32; 2], leaf_goes_first: fn(u128, u128) -> bool) -> Self {
        let leaves = counts.len();
        let mut rising: Vec<usize> = (0..leaves).collect();
        rising.sort_by_key(|&leaf| (counts[leaf], Reverse(leaf)));
        let mut weights: Vec<u128> = counts.iter().map(|&count| count.max(1).into()).collect();
        let mut links = vec![(0, 0.0); 2 * leaves.saturating_sub(1)];
        let mut waiting = &rising[..];
        let mut next_inner = leaves;
        for node in 0..leaves.saturating_sub(1) {
            let mut weight = 0;
            for sign in signs {
                // Inner nodes are made in rising weight, so the lightest is at the head of a queue.
                let lighter = |leaf: &&usize| {
                    weights
                        .get(next_inner)
                        .is_none_or(|&inner| leaf_goes_first(weights[**leaf], inner))
                };
                let child = waiting.first().filter(lighter).copied().unwrap_or(next_inner);
                if child < leaves {
                    waiting = &waiting[1..]
                } else {
                    next_inner += 1
                }
                links[child] = (node as u32, sign);
                weight += weights[child];
            }
            weights.push(weight);
        }
        Self { links, leaves }
    }

    /// The inner nodes from a leaf up to the root. Its probability is the product of
    /// sigmoid(sign * score) over them.
    #[inline]
    pub fn path(&self, leaf: usize) -> impl Iterator<Item = (u32, f32)> {
        let up = |&(node, _): &(u32, f32)| self.links.get(self.leaves + node as usize).copied();
        std::iter::successors(self.links.get(leaf).copied(), up)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_lengths_are_optimal_even_for_huge_counts() {
        let depths = |counts: &[u64]| {
            let tree = HuffmanTree::new(counts);
            (0..counts.len()).map(|leaf| tree.path(leaf).count()).collect::<Vec<_>>()
        };
        assert_eq!(depths(&[45, 13, 12, 16, 9, 5]), [1, 3, 3, 3, 4, 4]);
        assert_eq!(depths(&[5_000_000_000, 3_000_000_000, 1]), [1, 2, 2]);
        assert_eq!(depths(&[u64::MAX, u64::MAX]), [1, 1]);
    }
}
