//! GloVe (Pennington et al. 2014): weighted least squares on the logs of co-occurrence counts.
//!
//! Cells lie in a square grid of blocks, by row and column modulo its side. The blocks of one
//! diagonal share no row and no column, so threads never race, and any number gives the same bits.

mod grid;
mod kernel;
mod order;

use super::init::Init;
use super::settings::trainer;
use super::{CellDivision, Division, Job, Recipe};
use crate::base::control::{self, Watch};
use crate::base::error::Result;
use crate::base::math::matrix::Matrix;
use crate::corpus::{CooccurrenceOptions, cooccur::Weighting};
use crate::model::vectors::{Table, Vectors};
use crate::text::keys::Keys;
use crate::train::run::{AnyMethod, Method, Plan, Tally, state};
use grid::{Grid, SIDE};
use kernel::{Block, Objective, STATE_LEN};
use order::Order;
use rayon::prelude::*;
use std::ops::Range;
use wordvec_kernels::dense;
use wordvec_kernels::random::Random;
use wordvec_kernels::simd::Cpu;

trainer!(
    /// GloVe: dot products plus biases fit the logs of co-occurrence counts.
    GloVe as "glove" {
        /// How many words on each side count as context. By default 15, or as in given counts.
        window: Option<usize> = None, in [1, 1e18];
        /// What a pair adds to its count: "harmonic" (1/distance, the default) or "uniform" (1).
        weighting: Option<Weighting> = None;
        /// If false, only the words to the left of a word are its context. By default true.
        symmetric: Option<bool> = None;
        /// Passes over the counts.
        epochs: usize = 15, in [1, 1e6];
        /// The learning rate that AdaGrad scales down.
        lr: f64 = 0.15, in [1e-12, 1e12];
        /// A cell with count x weighs (x / x_max) to this power, at most 1.
        weight_exponent: f64 = 0.75, in [0, 2];
        /// The count from which a cell has full weight. By default 10, rising to 100 at a billion
        /// tokens.
        x_max: Option<f64> = None, in [1e-6, 1e12];
    }
);

impl GloVe {
    fn counting(&self) -> CooccurrenceOptions {
        CooccurrenceOptions::new()
            .window(self.window.unwrap_or(15))
            .weighting(self.weighting.unwrap_or(Weighting::Harmonic))
            .symmetric(self.symmetric.unwrap_or(true))
    }
}

impl Recipe for GloVe {
    type Output = Vectors;

    fn has_races(&self) -> bool {
        false
    }

    fn division(&self) -> Option<Division> {
        let counting = self.counting();
        Some(Division::Cells(CellDivision { counting, most_parts: SIDE, part_of: order::part_of }))
    }

    fn takes_counts(&self) -> bool {
        true
    }

    fn prepare(&mut self, job: &Job) -> Result<AnyMethod<'static, Vectors>> {
        let CooccurrenceOptions { window, weighting, symmetric, .. } = self.counting();
        (self.window, self.weighting, self.symmetric) =
            (Some(window), Some(weighting), Some(symmetric));
        // A cluster's part has whole rows, but not their twins.
        let is_mirrored = symmetric && job.share.is_none();
        let counts =
            job.cooccurrence(&CooccurrenceOptions { lower_half: is_mirrored, ..self.counting() })?;
        // The authors use 10 on 17 million tokens, and 100 on billions.
        let x_max = *self
            .x_max
            .get_or_insert((job.tokens() as f64 / 1e5).sqrt().clamp(10.0, 100.0).floor());
        let budget = control::budget() / 3;
        let random = Random::new(self.seed, "rows");
        let grid = control::supervise(|watch| {
            Grid::new(&counts.matrix, is_mirrored, budget, random, watch)
        })?;
        let objective = Objective {
            log_x_max: x_max.ln() as f32,
            exponent: self.weight_exponent as f32,
            rate: self.lr as f32,
        };
        let init =
            job.init.clone().map(|init| init.keep_context(|model| model == "glove")).transpose()?;
        let keys = job.vocabulary.keys.clone();
        Ok(Model {
            settings: self.clone(),
            objective,
            grid,
            keys,
            init,
            tokens: job.tokens(),
            order: Order { seed: self.seed, share: job.share },
        }
        .boxed())
    }
}

state!(Sides { word, word_state, context, context_state });

struct Model {
    settings: GloVe,
    objective: Objective,
    grid: Grid,
    keys: Keys,
    init: Option<Init>,
    tokens: u64,
    order: Order,
}

impl Model {
    /// The rows of one block, with a spare one at the end that pads short tiles.
    fn block_rows(&self) -> usize {
        self.keys.len().div_ceil(SIDE) + 1
    }

    /// Where a word's row is: each block's rows lie together.
    fn place(&self, word: usize) -> usize {
        word % SIDE * self.block_rows() + word / SIDE
    }

    /// Splits each old vector into its two sides; into halves if they are not known.
    fn inherit(&self, init: &Init, [word, context]: [&mut Matrix; 2], states: &mut Matrix) {
        for (row, old) in init.rows() {
            let place = self.place(row);
            let sum = init.vectors.table.row(old);
            let (c, share) = init
                .vectors
                .context
                .as_ref()
                .map_or((sum.clone(), 0.5), |context| (context.row(old), 1.0));
            context.row_mut(place).copy_from_slice(&c);
            dense::scale(context.row_mut(place), share);
            word.row_mut(place).copy_from_slice(&sum);
            dense::add_scaled(word.row_mut(place), -share, &c);
            let state = &mut states.row_mut(row % SIDE)[row / SIDE * STATE_LEN..][..STATE_LEN];
            kernel::set_pace(state, init.evidence()[row].pace());
        }
    }

    fn blocks<'a>(
        &self,
        vectors: &'a mut Matrix,
        states: &'a mut Matrix,
    ) -> Vec<Option<Block<'a>>> {
        let dim = vectors.dim();
        let stride = vectors.stride();
        let state_stride = states.stride();
        let parts = vectors.padded_mut().chunks_mut(self.block_rows() * stride);
        let parts = parts.zip(states.padded_mut().chunks_mut(state_stride));
        parts.map(|(vectors, states)| Some(Block::new(vectors, states, dim))).collect()
    }
}

impl Method for Model {
    type State = Sides;
    type Output = Vectors;

    fn plan(&self) -> Plan {
        Plan {
            epochs: self.settings.epochs,
            steps: self.order.steps(),
            round: self.order.round(0),
            rounds: None,
            unit: "cells",
            units: self.grid.cells(),
            // An untrained cell's loss is at most the square of its log count. Other models'
            // vectors can start anywhere.
            loss_ceiling: if self.init.is_some() { 1e12 } else { 1e3 },
        }
    }

    fn round(&self, epoch: usize) -> usize {
        self.order.round(epoch)
    }

    fn start(&self, _: &Watch) -> Result<Sides> {
        let rows = self.block_rows();
        let dim = self.settings.dim;
        let vectors = |side| {
            Matrix::uniform(
                SIDE * rows,
                dim,
                0.5 / dim as f32,
                &Random::new(self.settings.seed, side),
            )
        };
        let mut word = vectors("word")?;
        let mut context = vectors("context")?;
        let mut states = Matrix::zeros(SIDE, rows * STATE_LEN)?;
        if let Some(init) = &self.init {
            self.inherit(init, [&mut word, &mut context], &mut states);
        }
        Ok(Sides { word, word_state: states.try_clone()?, context, context_state: states })
    }

    fn train(
        &self,
        Sides { word, word_state, context, context_state }: &mut Sides,
        epoch: usize,
        steps: Range<usize>,
        watch: &Watch,
    ) -> Result<Tally> {
        let counts_text = steps.end == self.order.steps() && self.order.is_first_part();
        let mut total =
            Tally { tokens: if counts_text { self.tokens } else { 0 }, ..Tally::default() };
        for diagonal in steps.flat_map(|step| self.order.diagonals(epoch, step)) {
            let mut words = self.blocks(word, word_state);
            let mut contexts = self.blocks(context, context_state);
            let take = |(row, column): (usize, usize)| {
                Some((words[row].take()?, contexts[column].take()?, row, column))
            };
            let blocks: Vec<_> = diagonal.into_iter().filter_map(take).collect();
            let tallies = blocks.into_par_iter().with_max_len(1).map(
                |(mut words, mut contexts, row, column)| {
                    let Self { objective, grid, .. } = self;
                    let cpu = Cpu::current();
                    let mut tally = objective.train(
                        cpu,
                        &mut words,
                        &mut contexts,
                        grid.runs(row, column),
                        watch,
                    )?;
                    let twins = grid.mirrored_runs(row, column);
                    tally += objective.train(cpu, &mut contexts, &mut words, twins, watch)?;
                    watch.advance(tally.examples);
                    Ok(tally)
                },
            );
            total += tallies.collect::<Result<Vec<_>>>()?.into_iter().sum();
        }
        Ok(total)
    }

    fn finish(&self, Sides { word: mut sum, context, .. }: Sides, _: &Watch) -> Result<Vectors> {
        dense::add_scaled(sum.padded_mut(), 1.0, context.padded());
        let in_word_order = |side: Matrix| {
            let rows = (0..self.keys.len()).map(|word| side.row(self.place(word)));
            Table::from_rows(rows, side.dim())
        };
        let mut vectors = Vectors::from_parts(self.keys.clone(), in_word_order(sum)?);
        vectors.context = Some(in_word_order(context)?);
        Ok(vectors)
    }
}
