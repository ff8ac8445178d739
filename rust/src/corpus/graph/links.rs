//! A graph as each node's neighbours, ready to be drawn from.

use super::Graph;
use crate::base::{error::Result, memory};
use rayon::prelude::*;
use std::ops::Range;
use wordvec_kernels::random::Random;

pub fn fine_unit(random: &mut Random) -> f64 {
    (random.bits() >> 11) as f64 / (1u64 << 53) as f64
}

/// Each node's neighbours, rising.
pub struct Links {
    starts: Vec<usize>,
    neighbors: Vec<u32>,
    /// Each node's weights summed up to each neighbour. Empty if all weights are 1.
    sums: Vec<f64>,
}

impl Links {
    pub fn new(graph: &Graph, directed: bool) -> Result<Self> {
        let mut edges = memory::with_capacity(graph.edges.len() * (2 - usize::from(directed)))?;
        edges.extend_from_slice(&graph.edges);
        let twins = graph.edges.iter().filter(|edge| !directed && edge.0 != edge.1);
        edges.extend(twins.map(|&(from, to, weight)| (to, from, weight)));
        edges.par_sort_unstable_by_key(|&(from, to, weight)| (from, to, weight.to_bits()));
        let mut starts = vec![0; graph.nodes.strings().len() + 1];
        edges.iter().for_each(|edge| starts[edge.0 as usize + 1] += 1);
        (1..starts.len()).for_each(|node| starts[node] += starts[node - 1]);
        let mut sums = Vec::new();
        if edges.iter().any(|edge| edge.2 != 1.0) {
            memory::reserve(&mut sums, edges.len())?;
            for own in edges.chunk_by(|a, b| a.0 == b.0) {
                sums.extend(own.iter().scan(0.0, |sum, edge| {
                    *sum += f64::from(edge.2);
                    Some(*sum)
                }));
            }
        }
        Ok(Self { starts, neighbors: edges.iter().map(|edge| edge.1).collect(), sums })
    }

    pub fn of(&self, node: u32) -> Range<usize> {
        self.starts[node as usize]..self.starts[node as usize + 1]
    }

    pub fn joins(&self, from: u32, to: u32) -> bool {
        self.neighbors[self.of(from)].binary_search(&to).is_ok()
    }

    /// That of all the edges at these places.
    fn weight_at(&self, node: u32, places: Range<usize>) -> f64 {
        let before = |at: usize| if at == self.of(node).start { 0.0 } else { self.sums[at - 1] };
        if self.sums.is_empty() {
            places.len() as f64
        } else {
            before(places.end) - before(places.start)
        }
    }

    /// That of all a node's edges.
    pub fn total(&self, node: u32) -> f64 {
        self.weight_at(node, self.of(node))
    }

    /// The neighbours of `here` that are `before` or next to it, each with its weight. The work is
    /// that of the shorter list.
    pub fn shared(&self, here: u32, before: u32) -> Vec<(u32, f64)> {
        let own = self.of(here);
        let shorter = std::cmp::min_by_key(own.clone(), self.of(before), Range::len);
        let mut nodes = self.neighbors[shorter].to_vec();
        nodes.dedup();
        nodes.retain(|&node| node != before && self.joins(before, node));
        let weigh = |node: u32| {
            let list = &self.neighbors[own.clone()];
            let start = own.start + list.partition_point(|&other| other < node);
            let end = own.start + list.partition_point(|&other| other <= node);
            (node, self.weight_at(here, start..end))
        };
        nodes.into_iter().chain([before]).map(weigh).filter(|&(_, weight)| weight > 0.0).collect()
    }

    pub fn draw(&self, node: u32, random: &mut Random) -> u32 {
        let own = self.of(node);
        let place = match self.sums.get(own.clone()).and_then(<[f64]>::split_last) {
            None => random.below(own.len()),
            Some((total, sums)) => {
                let point = fine_unit(random) * total;
                sums.partition_point(|&sum| sum <= point)
            }
        };
        self.neighbors[own.start + place]
    }
}
