//! One SGD step for several input rows against several output rows: a tile.
//!
//! All scores are taken first and all rows moved afterwards, as two small matrix products, so each
//! row is written once however many pairs it is in.

use super::logistic::{Line, MAX_INPUTS, MAX_OUTPUTS, logistic};
use super::products::score;
use super::{Kernels, Row};
use crate::arithmetic::Arithmetic;

impl<A: Arithmetic> Kernels<'_, A> {
    /// Moves every pair of an input and an output down its loss, -log sigmoid(sign * score),
    /// where the sign is the output's. A tile has at most [`MAX_INPUTS`] and [`MAX_OUTPUTS`].
    #[inline(always)]
    pub fn tile_step(
        &mut self,
        inputs: &[Row<A::Number>],
        outputs: &[Row<A::Number>],
        coming: &[Row<A::Number>],
        signs: &Line,
        rate: f32,
    ) {
        let mut grid = [[0.0; MAX_OUTPUTS]; MAX_INPUTS];
        let grid = &mut grid[..inputs.len()];
        let (a, shape) = (self.arithmetic, (self.vectors, self.score_unit));
        a.enter(
            #[inline(always)]
            || {
                score(a, shape, inputs, outputs, grid);
                let mut losses = self.losses;
                for line in grid.iter_mut() {
                    logistic(line, signs, rate, &mut losses);
                }
                losses.carry();
                self.losses = losses;
            },
        );
        self.move_rows([inputs; 2], outputs, grid, coming);
    }

    #[inline(always)]
    fn move_rows(
        &mut self,
        inputs: [&[Row<A::Number>]; 2],
        outputs: &[Row<A::Number>],
        steps: &[Line],
        coming: &[Row<A::Number>],
    ) {
        self.arithmetic.enter(
            #[inline(always)]
            || self.update(inputs, outputs, steps, coming),
        )
    }

    /// Scores each input against all outputs, and moves them by what `steps` makes of those
    /// scores. It gets the input's index, and returns its loss. An input's change goes to its
    /// mover, which may be the input itself.
    pub fn dense_step(
        &mut self,
        [inputs, movers]: [&[Row<A::Number>]; 2],
        outputs: &[Row<A::Number>],
        scores: &mut Vec<f32>,
        steps: &mut dyn FnMut(usize, &mut [f32]) -> f32,
    ) -> f32 {
        let (a, shape) = (self.arithmetic, (self.vectors, self.score_unit));
        let mut loss = 0.0;
        let width = outputs.len().next_multiple_of(MAX_OUTPUTS);
        let groups = || outputs.chunks(MAX_OUTPUTS).enumerate();
        for (part, (inputs, movers)) in
            inputs.chunks(MAX_INPUTS).zip(movers.chunks(MAX_INPUTS)).enumerate()
        {
            let grid = &mut [[0.0; MAX_OUTPUTS]; MAX_INPUTS][..inputs.len()];
            scores.resize(inputs.len() * width, 0.0);
            for (group, outputs) in groups() {
                self.arithmetic.enter(
                    #[inline(always)]
                    || score(a, shape, inputs, outputs, grid),
                );
                for (own, line) in scores.chunks_mut(width).zip(&*grid) {
                    own.as_chunks_mut().0[group] = *line;
                }
            }
            for (input, own) in scores.chunks_mut(width).enumerate() {
                loss += steps(part * MAX_INPUTS + input, &mut own[..outputs.len()]);
            }
            for (group, outputs) in groups() {
                for (own, line) in scores.chunks(width).zip(&mut *grid) {
                    *line = own.as_chunks().0[group];
                }
                self.move_rows([inputs, movers], outputs, grid, &[]);
            }
        }
        loss
    }
}
