//! The forward and backward pass of one batch, as matrix products on a worker's private copies.

use crate::base::math::products::{self, view};
use wordvec_kernels::dense;

/// Row-major matrices. Every input and every activation ends in a 1, which meets the biases.
#[derive(Clone, Default)]
pub struct Batch {
    /// Per example: the joined vectors of the words before it.
    pub inputs: Vec<f32>,
    /// Per hidden unit: its weights.
    pub hidden: Vec<f32>,
    /// Per example: the output row of its word.
    pub targets: Vec<f32>,
    /// A row of zeros that holds the place of each example's own word, then the noise words' rows.
    pub noise: Vec<f32>,
}

/// The hidden layer's output for each row of `inputs`.
pub fn activate(inputs: &[f32], hidden: &[f32], units: usize) -> Vec<f32> {
    let width = hidden.len() / units;
    let examples = inputs.len() * units / hidden.len();
    let mut sums = vec![0.0; examples * units];
    products::multiply(&mut sums, view(inputs, width), view(hidden, width).transpose());
    dense::tanh(&mut sums);
    let mut activations = vec![1.0; examples * (units + 1)];
    for (row, sums) in activations.chunks_mut(units + 1).zip(sums.chunks(units)) {
        row[..units].copy_from_slice(sums);
    }
    activations
}

impl Batch {
    /// Sets `slopes` to the gradient of the summed loss of a sampled softmax, and returns that loss.
    /// `correct` may adjust each example's scores, of which the first is its own word's.
    pub fn gradient(
        &self,
        units: usize,
        correct: impl Fn(usize, &mut [f32]),
        slopes: &mut Self,
    ) -> f64 {
        let width = self.hidden.len() / units;
        let top = units + 1;
        let examples = self.targets.len() / top;
        let candidates = self.noise.len() / top;
        let activations = activate(&self.inputs, &self.hidden, units);
        let mut errors = vec![0.0; examples * candidates];
        products::multiply(
            &mut errors,
            view(&activations, top),
            view(&self.noise, top).transpose(),
        );
        let mut loss = 0.0;
        let mut own_errors = Vec::with_capacity(examples);
        for (example, scores) in errors.chunks_mut(candidates).enumerate() {
            let own = dense::dot(
                &activations[example * top..][..top],
                &self.targets[example * top..][..top],
            );
            scores[0] = own;
            correct(example, scores);
            loss += f64::from(dense::softmax(scores) - own);
            own_errors.push(std::mem::take(&mut scores[0]) - 1.0);
        }

        slopes.noise.resize(self.noise.len(), 0.0);
        products::multiply(
            &mut slopes.noise,
            view(&errors, candidates).transpose(),
            view(&activations, top),
        );
        let mut back = vec![0.0; examples * top];
        products::multiply(&mut back, view(&errors, candidates), view(&self.noise, top));
        slopes.targets.clone_from(&activations);
        for (example, &error) in own_errors.iter().enumerate() {
            let row = example * top..(example + 1) * top;
            dense::add_scaled(&mut back[row.clone()], error, &self.targets[row.clone()]);
            dense::scale(&mut slopes.targets[row], error);
        }
        back.iter_mut().zip(&activations).for_each(|(slope, h)| *slope *= 1.0 - h * h);
        let back = view(&back, top).subcols(0, units);
        slopes.hidden.resize(self.hidden.len(), 0.0);
        products::multiply(&mut slopes.hidden, back.transpose(), view(&self.inputs, width));
        slopes.inputs.resize(self.inputs.len(), 0.0);
        products::multiply(&mut slopes.inputs, back, view(&self.hidden, width));
        loss
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use wordvec_kernels::random::Random;

    #[test]
    fn the_gradient_agrees_with_finite_differences() {
        let examples = 3;
        let width = 5;
        let units = 4;
        let candidates = 6;
        let mut random = Random::new(1, "test");
        let sizes =
            [examples * width, units * width, examples * (units + 1), candidates * (units + 1)];
        let start =
            sizes.map(|len| (0..len).map(|_| f64::from(random.unit() - 0.5)).collect::<Vec<_>>());
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let loss = |[inputs, hidden, targets, noise]: &[Vec<f64>; 4]| -> f64 {
            let example = |(x, target): (&[f64], &[f64])| {
                let h: Vec<f64> =
                    hidden.chunks(width).map(|unit| dot(unit, x).tanh()).chain([1.0]).collect();
                let others: f64 =
                    noise.chunks(units + 1).skip(1).map(|row| (dot(row, &h) - 0.5).exp()).sum();
                (others + dot(target, &h).exp()).ln() - dot(target, &h)
            };
            inputs.chunks(width).zip(targets.chunks(units + 1)).map(example).sum()
        };
        let [inputs, hidden, targets, mut noise] =
            start.clone().map(|part| part.iter().map(|&x| x as f32).collect::<Vec<_>>());
        noise[..=units].fill(0.0);
        let batch = Batch { inputs, hidden, targets, noise };
        let mut slopes = Batch::default();
        let ours = batch.gradient(
            units,
            |_, scores| scores[1..].iter_mut().for_each(|score| *score -= 0.5),
            &mut slopes,
        );
        assert!((ours - loss(&start)).abs() < 1e-4);
        for (part, slopes) in
            [slopes.inputs, slopes.hidden, slopes.targets, slopes.noise].iter().enumerate()
        {
            for (index, &slope) in slopes.iter().enumerate() {
                let at = |offset: f64| {
                    let mut point = start.clone();
                    point[part][index] += offset;
                    loss(&point)
                };
                assert!(
                    ((at(1e-5) - at(-1e-5)) / 2e-5 - f64::from(slope)).abs() < 1e-4,
                    "{part}/{index}"
                );
            }
        }
    }
}
