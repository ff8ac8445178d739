//! Repeatable training: replicas train apart, each on one thread, and rounds end in a merge.
//!
//! The number of replicas does not depend on the threads. With fewer threads than replicas, they
//! train in waves, and their changes are added in the same order, so the bits are the same.

use super::merge::{Rounds, agreement, bearable_replicas};
use super::{AnyMethod, Method, Outcome, Plan, Tally, Tensors, copy_of};
use crate::base::control::{self, Watch};
use crate::base::error::Result;
use crate::base::math::matrix::Matrix;
use rayon::prelude::*;
use std::{ops::Range, sync::Mutex};
use wordvec_kernels::dense;
use wordvec_kernels::simd::{Cpu, with_simd};

const BLOCK_ROWS: usize = 256;

pub struct Replicated<Output> {
    method: AnyMethod<'static, Output>,
    rounds: Rounds,
    /// Made when it is first needed, after the relay or a checkpoint.
    workspace: Mutex<Option<Workspace>>,
}

struct Workspace {
    /// A copy of the model for each replica of a wave.
    copies: Vec<Tensors>,
    /// For each tensor, what the round's earlier waves changed: in each row, the sum of the
    /// changes and then the sum of their squared lengths. A round of one wave never touches it.
    pending: Vec<Matrix>,
}

impl Workspace {
    fn new(tensors: &Tensors, copies: usize) -> Result<Self> {
        let pending = tensors.iter().map(|(_, own)| Matrix::zeros(own.rows(), own.dim() + 1));
        Ok(Self {
            copies: (0..copies).map(|_| copy_of(tensors)).collect::<Result<_>>()?,
            pending: pending.collect::<Result<_>>()?,
        })
    }
}

/// Where a wave stands in its round.
#[derive(Clone, Copy)]
struct Wave {
    is_first: bool,
    is_last: bool,
}

impl<Output: Outcome> Replicated<Output> {
    /// `method` must have been prepared for one thread.
    pub fn new(
        method: AnyMethod<'static, Output>,
        replicas: Option<usize>,
        round_tokens: Option<u64>,
    ) -> Self {
        let Plan { epochs, steps, .. } = method.plan();
        let total = epochs * steps;
        let replicas = replicas.unwrap_or(bearable_replicas(total)).min(steps.max(1));
        Self {
            method,
            rounds: Rounds { replicas, total, tokens: round_tokens },
            workspace: Mutex::default(),
        }
    }

    /// Trains on a pool of one thread.
    fn train_alone(
        &self,
        model: &mut Tensors,
        epoch: usize,
        steps: Range<usize>,
        watch: &Watch,
    ) -> Result<Tally> {
        control::new_pool(1)?.install(|| self.method.train(model, epoch, steps, watch))
    }
}

impl<Output: Outcome> Method for Replicated<Output> {
    type State = Tensors;
    type Output = Output;

    fn plan(&self) -> Plan {
        let rounds = (self.rounds.replicas > 1).then_some(self.rounds);
        Plan { rounds, ..self.method.plan() }
    }

    fn start(&self, watch: &Watch) -> Result<Tensors> {
        if self.rounds.replicas == 1 {
            self.method.start(watch)
        } else {
            self.method.start_in_floats(watch)
        }
    }

    fn train(
        &self,
        tensors: &mut Tensors,
        epoch: usize,
        steps: Range<usize>,
        watch: &Watch,
    ) -> Result<Tally> {
        let replicas = self.rounds.replicas;
        if replicas == 1 || self.rounds.is_relay(epoch * self.method.plan().steps + steps.start) {
            return self.train_alone(tensors, epoch, steps, watch);
        }
        let cut = |index: usize| steps.start + steps.len() * index / replicas;
        let shares: Vec<_> = (0..replicas).map(|index| cut(index)..cut(index + 1)).collect();
        let wave_len = replicas.min(rayon::current_num_threads());
        let mut workspace = self.workspace.lock().expect("rounds take turns");
        let Workspace { copies, pending } = match &mut *workspace {
            Some(workspace) => workspace,
            none => none.insert(Workspace::new(tensors, wave_len)?),
        };
        let mut tallies = Vec::new();
        for shares in shares.chunks(wave_len) {
            let is_first = tallies.is_empty();
            let work = copies.par_iter_mut().zip(shares.to_vec()).with_max_len(1);
            let trained = work.map(|(copy, steps)| self.train_alone(copy, epoch, steps, watch));
            tallies.extend(trained.collect::<Result<Vec<_>>>()?);
            let wave = Wave { is_first, is_last: tallies.len() == replicas };
            for (index, ((_, base), pending)) in tensors.iter_mut().zip(&mut *pending).enumerate() {
                let copies = copies.iter_mut().map(|copy| copy[index].1.floats_mut());
                merge(base.floats_mut(), copies, pending, wave);
            }
        }
        Ok(tallies.into_iter().sum())
    }

    fn perplexity(&self, tensors: &mut Tensors, watch: &Watch) -> Result<Option<f64>> {
        self.method.perplexity(tensors, watch)
    }

    fn finish(&self, tensors: Tensors, watch: &Watch) -> Result<Output> {
        self.method.finish(tensors, watch)
    }
}

fn blocks(matrix: &mut Matrix) -> impl Iterator<Item = Vec<&mut [f32]>> {
    let (dim, stride) = (matrix.dim(), matrix.stride());
    let blocks = matrix.padded_mut().chunks_mut(BLOCK_ROWS * stride);
    blocks.map(move |block| block.chunks_mut(stride).map(|row| &mut row[..dim]).collect())
}

/// Adds up the copies' changes, and after the last wave moves `base` by them. Sets the copies to
/// `base`. Runs on the current pool.
fn merge<'a>(
    base: &mut Matrix,
    copies: impl Iterator<Item = &'a mut Matrix>,
    pending: &mut Matrix,
    wave: Wave,
) {
    let dim = base.dim();
    let mut copies: Vec<_> = copies.map(blocks).collect();
    let with_copies = |block| (block, Vec::from_iter(copies.iter_mut().filter_map(Iterator::next)));
    let blocks: Vec<_> = blocks(base).zip(blocks(pending)).map(with_copies).collect();
    blocks.into_par_iter().for_each(|((bases, pending), mut copies)| {
        let mut totals = vec![0.0; dim + 1];
        with_simd!(Cpu::current(), |_simd| {
            for (row, (base, pending)) in bases.into_iter().zip(pending).enumerate() {
                if wave.is_first {
                    totals.fill(0.0)
                } else {
                    totals.copy_from_slice(pending)
                }
                let (sum, squares) = totals.split_at_mut(dim);
                for copy in &mut copies {
                    dense::add_scaled(copy[row], -1.0, base);
                    dense::add_scaled(sum, 1.0, copy[row]);
                    squares[0] += dense::dot(copy[row], copy[row]);
                }
                if wave.is_last {
                    dense::add_scaled(base, agreement(squares[0], dense::dot(sum, sum)), sum);
                } else {
                    pending.copy_from_slice(&totals);
                }
                copies.iter_mut().for_each(|copy| copy[row].copy_from_slice(base));
            }
        })
    })
}
