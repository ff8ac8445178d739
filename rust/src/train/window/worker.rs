//! One thread's pass over one chunk.

use super::inputs::Inputs;
use super::{Architecture, WindowModel};
use crate::Result;
use crate::control::Watch;
use crate::corpus::chunks::{Chunk, window};
use crate::math::{matrix::Matrix, random::Random};
use crate::run::Tally;
use crate::train::hogwild::{Kernels, Shared};
use crate::train::objective::Outputs;

pub struct Worker<'a> {
    model: &'a WindowModel,
    input: Shared<'a>,
    output: Shared<'a>,
    /// This thread's own rows: CBOW's mean with its backup, and the ring of [`Inputs`].
    mean: Matrix,
    ring: Matrix,
}

impl<'a> Worker<'a> {
    pub fn new(model: &'a WindowModel, input: Shared<'a>, output: Shared<'a>) -> Result<Self> {
        let slots = model.composition.as_ref().map_or(0, |_| 2 * model.reach + 2);
        let ring = Matrix::zeros(2 * slots.next_power_of_two(), model.config.dim)?;
        Ok(Self { model, input, output, mean: Matrix::zeros(2, model.config.dim)?, ring })
    }

    /// Skip-gram's pairs are symmetric, so it too may predict the centre from its context. All
    /// pairs of a window then have the same outputs, and make one tile.
    pub fn train(
        &mut self,
        chunk: &Chunk,
        epoch: usize,
        mut random: Random,
        watch: &Watch,
    ) -> Result<Tally> {
        let random = &mut random;
        let words = &chunk.rows;
        let rate = self.model.rate(epoch, chunk.elapsed);
        let model @ &WindowModel { ref config, reach, .. } = self.model;
        let kernels = Kernels::new(model.cpu, config.dim);
        let own = Shared::new(&mut self.mean);
        let mean = [0, 1].map(|index| kernels.row(&own, index));
        let ring = Shared::new(&mut self.ring);
        let mut inputs = Inputs::new(kernels, self.input, model.composition.as_ref(), ring, words);
        let mut outputs = Outputs::new(&model.objective, kernels, self.output, random);
        let mut context = Vec::new();
        for line in &chunk.lines {
            for centre in line.centres.clone() {
                watch.check()?;
                let first = centre.saturating_sub(reach).max(line.context.start);
                inputs.hold(first..(centre + reach + 1).min(line.context.end), &mut outputs.ahead);
                if let Some(&next) = words.get(centre + 1) {
                    outputs.expect(next);
                }

                let shrink = if config.shrink_window { random.below(config.window) } else { 0 };
                let positions = window(&line.context, centre, config.window - shrink);
                context.clear();
                context.extend(positions.map(|at| inputs.row(at)));
                let mut predict = |rows: &[_]| outputs.predict(rows, words[centre], rate, random);
                match config.architecture {
                    Architecture::SkipGram if model.pair_by_pair => {
                        context.chunks(1).for_each(predict)
                    }
                    Architecture::SkipGram => predict(&context),
                    Architecture::Cbow => {
                        outputs.predict_from_mean(&context, mean, words[centre], rate, random)
                    }
                }
            }
        }
        inputs.hold(words.len()..words.len(), &mut outputs.ahead);
        Ok(Tally { loss: outputs.loss, examples: outputs.predictions, tokens: chunk.tokens })
    }
}
