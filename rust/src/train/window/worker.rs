//! One thread's pass over one chunk.

use super::noise::{NegativeSharing, NoisePool};
use super::{Architecture, WindowModel};
use crate::Result;
use crate::control::Watch;
use crate::corpus::chunks::{Chunk, window};
use crate::math::random::Random;
use crate::run::Tally;
use crate::train::hogwild::{Kernels, Loss, Row, Shared};

pub struct Worker<'a> {
    model: &'a WindowModel,
    kernels: Kernels,
    input: Shared<'a>,
    output: Shared<'a>,
    /// This thread's own rows, for means of input rows.
    scratch: Shared<'a>,
    random: Random,
    pool: NoisePool<'a>,
    outputs: Vec<Row<'a>>,
    signs: Vec<f32>,
    /// The rows that the next window will need and the cache may lack.
    ahead: Vec<Row<'a>>,
    loss: Loss,
    predictions: u64,
}

impl<'a> Worker<'a> {
    pub fn new(
        model: &'a WindowModel,
        input: Shared<'a>,
        output: Shared<'a>,
        scratch: Shared<'a>,
        mut random: Random,
    ) -> Self {
        let mut signs = vec![-1.0; 1 + model.config.negatives];
        signs[0] = 1.0;
        Self {
            model,
            kernels: Kernels::new(model.cpu, model.config.dim),
            input,
            output,
            scratch,
            pool: NoisePool::new(&model.noise, &mut random),
            random,
            outputs: Vec::new(),
            signs,
            ahead: Vec::new(),
            loss: Loss::new(),
            predictions: 0,
        }
    }

    pub fn train(mut self, chunk: &Chunk, epoch: usize, watch: &Watch) -> Result<Tally> {
        let (config, kernels, input) = (&self.model.config, self.kernels, self.input);
        let input_row = |word: u32| kernels.row(input, word as usize);
        let mut context = Vec::new();
        for line in &chunk.lines {
            let rate = self.model.rate(epoch, line.elapsed);
            for centre in line.centres.clone() {
                watch.check()?;
                let shrink =
                    if config.shrink_window { self.random.below(config.window) } else { 0 };
                let positions = window(&line.context, centre, config.window - shrink);
                context.clear();
                context.extend(positions.map(|at| input_row(chunk.rows[at])));
                let coming = |distance: usize| chunk.rows.get(centre + distance).copied();
                self.ahead.extend(coming(config.window + 1).map(input_row));
                self.ahead.extend(coming(1).map(|word| kernels.row(self.output, word as usize)));
                self.train_window(&context, chunk.rows[centre], rate);
            }
        }
        Ok(Tally { loss: self.loss.total(), examples: self.predictions, tokens: chunk.tokens })
    }

    /// Skip-gram's pairs are symmetric, so it too may predict the centre from its context. All
    /// pairs of a window then have the same outputs, and make one tile.
    fn train_window(&mut self, context: &[Row], centre: u32, rate: f32) {
        match (self.model.config.architecture, self.model.config.negative_sharing) {
            (Architecture::SkipGram, NegativeSharing::Pair) => {
                context.iter().for_each(|&row| self.predict(&[row], centre, rate))
            }
            (Architecture::SkipGram, _) => self.predict(context, centre, rate),
            (Architecture::Cbow, _) => {
                let [mean, backup] = [0, 1].map(|index| self.kernels.row(self.scratch, index));
                self.kernels.gather(context, mean, backup);
                self.predict(&[mean], centre, rate);
                self.kernels.scatter(context, mean, backup);
            }
        }
    }

    /// Teaches each of `inputs` to predict `target`.
    fn predict(&mut self, inputs: &[Row], target: u32, rate: f32) {
        let row = |word: u32| self.kernels.row(self.output, word as usize);
        self.outputs.clear();
        self.outputs.push(row(target));
        self.pool.draw(
            &mut self.random,
            |word| self.outputs.push(row(word)),
            |word| self.ahead.push(row(word)),
        );
        self.kernels.logistic_step(
            inputs,
            &self.outputs,
            &self.signs,
            rate,
            &self.ahead,
            &mut self.loss,
        );
        self.ahead.clear();
        self.predictions += inputs.len() as u64;
    }
}
