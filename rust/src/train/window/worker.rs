//! One thread's pass over one chunk.

use super::inputs::Inputs;
use super::{Architecture, WindowModel};
use crate::Result;
use crate::control::Watch;
use crate::corpus::chunks::{Chunk, window};
use crate::math::{matrix::Matrix, random::Random};
use crate::run::Tally;
use crate::train::hogwild::{Kernels, Private, Shared};
use crate::train::objective::Outputs;

pub struct Worker<'a> {
    model: &'a WindowModel,
    input: Private<'a>,
    output: Private<'a>,
    /// This thread's own rows: CBOW's mean with its backup, and the ring of [`Inputs`].
    mean: Matrix,
    ring: Matrix,
}

impl<'a> Worker<'a> {
    pub fn new(model: &'a WindowModel, input: Shared<'a>, output: Shared<'a>) -> Result<Self> {
        let ring = Matrix::zeros(2 * model.widest_window.next_power_of_two(), model.config.dim)?;
        let input = Private::new(input, &model.hot[0])?;
        let output = Private::new(output, &model.hot[1])?;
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
        let model = self.model;
        let config = &self.model.config;
        let kernels = Kernels::new(model.cpu, config.dim);
        let ring = Shared::new(&mut self.ring);
        let own = Shared::new(&mut self.mean);
        let mean = [0, 1].map(|index| kernels.row(&own, index));
        let mut inputs =
            Inputs::new(kernels, self.input.rows(), model.composition.as_ref(), ring, &chunk.rows);
        let mut outputs = Outputs::new(&model.objective, kernels, self.output.rows(), &mut random);
        let mut context = Vec::new();
        let rate = model.rate(epoch, chunk.elapsed);
        let reach = config.window;
        for line in &chunk.lines {
            for centre in line.centres.clone() {
                watch.check()?;
                let edge = centre + reach + 1;
                inputs.hold(
                    centre.saturating_sub(reach).max(line.context.start)
                        ..edge.min(line.context.end),
                );
                outputs.ahead.extend(inputs.shared_rows(edge).iter().copied());
                if let Some(&next) = chunk.rows.get(centre + 1) {
                    outputs.expect(next);
                }

                let shrink = if config.shrink_window { random.below(reach) } else { 0 };
                context.clear();
                context
                    .extend(window(&line.context, centre, reach - shrink).map(|at| inputs.row(at)));
                let mut predict =
                    |rows: &[_]| outputs.predict(rows, chunk.rows[centre], rate, &mut random);
                match config.architecture {
                    Architecture::SkipGram if model.pair_by_pair => {
                        context.chunks(1).for_each(predict)
                    }
                    Architecture::SkipGram => predict(&context),
                    Architecture::Cbow => {
                        let share = 1.0 / context.len() as f32;
                        kernels.gather(&context, |_| share, mean);
                        predict(&mean[..1]);
                        kernels.scatter(&context, mean);
                    }
                }
            }
        }
        inputs.hold(chunk.rows.len()..chunk.rows.len());
        let loss = outputs.loss.total();
        let examples = outputs.predictions;
        self.input.merge();
        self.output.merge();
        Ok(Tally { loss, examples, tokens: chunk.tokens })
    }
}
