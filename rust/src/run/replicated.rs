//! Repeatable training on several threads: each trains its own replica, and rounds end in a merge.

use super::merge::{Rounds, agreement};
use super::{AnyMethod, Method, Outcome, Plan, Tally, Tensors, copy_of};
use crate::control::Watch;
use crate::math::dense;
use crate::math::simd::{Cpu, with_simd};
use crate::{Control, Result};
use rayon::prelude::*;
use std::{ops::Range, sync::Mutex};

/// With fewer chunks of an epoch than this, one more replica costs more quality than it saves time.
const LEAST_STEPS: usize = 8;
const BLOCK_ROWS: usize = 256;

pub struct Replicated<Output> {
    method: AnyMethod<'static, Output>,
    rounds: Rounds,
    /// Made at the first round, once a checkpoint has been restored.
    replicas: Mutex<Vec<Tensors>>,
}

impl<Output: Outcome> Replicated<Output> {
    /// `method` must have been prepared for one thread. At most `rounds.replicas` are used.
    pub fn new(method: AnyMethod<'static, Output>, rounds: Rounds) -> Self {
        let replicas = rounds.replicas.min(method.plan().steps / LEAST_STEPS).max(1);
        Self { method, rounds: Rounds { replicas, ..rounds }, replicas: Mutex::default() }
    }
}

impl<Output: Outcome> Method for Replicated<Output> {
    type State = Tensors;
    type Output = Output;

    fn plan(&self) -> Plan {
        Plan { rounds: Some(self.rounds), ..self.method.plan() }
    }

    fn start(&self, watch: &Watch) -> Result<Tensors> {
        self.method.start(watch)
    }

    fn train(
        &self,
        tensors: &mut Tensors,
        epoch: usize,
        steps: Range<usize>,
        watch: &Watch,
    ) -> Result<Tally> {
        let mut replicas = self.replicas.lock().expect("rounds take turns");
        let count = self.rounds.replicas;
        while replicas.len() < count {
            replicas.push(copy_of(tensors)?);
        }
        let cut = |index: usize| steps.start + steps.len() * index / count;
        let train = |index: usize, replica: &mut Tensors| {
            let own = cut(index)..cut(index + 1);
            Control::new()
                .threads(1)
                .pool()?
                .install(|| self.method.train(replica, epoch, own, watch))
        };
        let tallies: Vec<Result<Tally>> = std::thread::scope(|scope| {
            let spawn = |(index, replica)| scope.spawn(move || train(index, replica));
            let threads: Vec<_> = replicas.iter_mut().enumerate().map(spawn).collect();
            let join = |thread: std::thread::ScopedJoinHandle<_>| thread.join();
            threads
                .into_iter()
                .map(join)
                .map(|end| end.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        });
        let total = tallies.into_iter().sum::<Result<Tally>>()?;
        for (index, (_, base)) in tensors.iter_mut().enumerate() {
            let stride = base.stride();
            let mut others: Vec<_> = replicas
                .iter_mut()
                .map(|own| own[index].1.padded_mut().chunks_mut(BLOCK_ROWS * stride))
                .collect();
            let blocks = base.padded_mut().chunks_mut(BLOCK_ROWS * stride);
            let blocks: Vec<_> = blocks
                .map(|block| (block, others.iter_mut().filter_map(Iterator::next).collect()))
                .collect();
            blocks.into_par_iter().for_each(|(block, copies)| merge(block, copies, stride));
        }
        Ok(total)
    }

    fn perplexity(&self, tensors: &mut Tensors, watch: &Watch) -> Result<Option<f64>> {
        self.method.perplexity(tensors, watch)
    }

    fn finish(&self, tensors: Tensors, watch: &Watch) -> Result<Output> {
        self.method.finish(tensors, watch)
    }
}

/// Moves each row of `base` by its copies' changes, and sets the copies to the result.
fn merge(base: &mut [f32], mut copies: Vec<&mut [f32]>, stride: usize) {
    let mut sum = vec![0.0; stride];
    with_simd!(Cpu::current(), |_simd| {
        for (row, base) in base.chunks_mut(stride).enumerate() {
            let mut squares = 0.0;
            sum.fill(0.0);
            for copy in &mut copies {
                let change = &mut copy[row * stride..][..stride];
                dense::add_scaled(change, -1.0, base);
                dense::add_scaled(&mut sum, 1.0, change);
                squares += dense::dot(change, change);
            }
            dense::add_scaled(base, agreement(squares, dense::dot(&sum, &sum)), &sum);
            copies.iter_mut().for_each(|copy| copy[row * stride..][..stride].copy_from_slice(base));
        }
    })
}
