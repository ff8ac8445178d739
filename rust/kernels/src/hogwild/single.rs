//! One SGD step for a single input, which may be a mean, against its output rows.

#![allow(clippy::needless_range_loop, reason = "plain indices unroll into registers")]

use super::logistic::{Line, MAX_OUTPUTS, greatest, larger, logistic, total};
use super::means::{add_to_each, weigh};
use super::products::{end_change, score};
use super::sides::{Sides, masked};
use super::{Kernels, Row, dither_of, fetch, in_runs, parts_of};
use crate::arithmetic::{Arithmetic, Number};

/// The most lines of outputs that take one step together.
const MOST_LINES: usize = 3;

/// `u` plus `weight * x`, rounded by a change that starts at `start`.
#[inline(always)]
fn moved<A: Arithmetic>(
    a: A,
    u: A::Vector,
    (weight, x): (u32, A::Vector),
    (start, guard): (A::Vector, u32),
) -> A::Vector {
    a.add(u, a.end_change(a.add_product(start, a.splat(weight), x), guard))
}

impl<A: Arithmetic> Kernels<'_, A> {
    /// Moves each pair of the mean of `context` and an output down its loss,
    /// -log sigmoid(sign * score). `signs` has the outputs' signs, and 0 after the last. Each row
    /// of the context gets the mean's whole change, as in word2vec.
    #[inline(always)]
    pub fn mean_step(
        &mut self,
        context: &[Row<A::Number>],
        sides: Option<&Sides<A::Number>>,
        outputs: &[Row<A::Number>],
        coming: &[Row<A::Number>],
        signs: &[Line],
        rate: f32,
    ) {
        if outputs.len() <= MAX_OUTPUTS {
            return self.mean_step_of::<1>(context, sides, outputs, coming, signs, rate);
        }
        let groups = outputs.chunks(MOST_LINES * MAX_OUTPUTS).zip(signs.chunks(MOST_LINES));
        for (outputs, signs) in groups {
            self.mean_step_of::<MOST_LINES>(context, sides, outputs, coming, signs, rate);
        }
    }

    #[inline(always)]
    fn mean_step_of<const LINES: usize>(
        &mut self,
        context: &[Row<A::Number>],
        sides: Option<&Sides<A::Number>>,
        outputs: &[Row<A::Number>],
        coming: &[Row<A::Number>],
        signs: &[Line],
        rate: f32,
    ) {
        let a = self.arithmetic;
        a.enter(
            #[inline(always)]
            || {
                let (vectors, mean) = (self.vectors, self.old_outputs[0]);
                let share = A::Number::share(1.0 / context.len() as f32);
                weigh(a, vectors, context.iter().map(move |&row| (row, share)), 0, [mean]);
                if let Some(sides) = sides {
                    self.read_sides(sides, mean);
                }

                let mut steps = [[0.0; MAX_OUTPUTS]; LINES];
                let [mut sizes, mut largest] = [[0.0; MAX_OUTPUTS]; 2];
                for ((line, outputs), signs) in
                    steps.iter_mut().zip(outputs.chunks(MAX_OUTPUTS)).zip(signs)
                {
                    score(
                        a,
                        (vectors, self.score_unit),
                        &[mean],
                        outputs,
                        std::slice::from_mut(line),
                    );
                    logistic(line, signs, rate, &mut self.losses);
                    for k in 0..MAX_OUTPUTS {
                        sizes[k] += line[k].abs();
                        largest[k] = larger(largest[k], line[k].abs());
                    }
                }
                let input_size = total(&sizes) * self.to_input;
                let output_size = greatest(&largest) * self.to_output;
                let (parts, part) = parts_of::<A::Number>(larger(input_size, output_size));
                let (to_input, to_output) = (self.to_input * part, self.to_output * part);
                let (input_guard, input_factor) = A::Number::guard(input_size * part);
                let (output_guard, output_factor) = A::Number::guard(output_size * part);
                let [mut of_input, mut of_outputs] = [[[0; MAX_OUTPUTS]; LINES]; 2];
                for line in 0..LINES {
                    let mut factors = [output_factor * to_output; MAX_OUTPUTS];
                    if self.output.is_paced() {
                        let outputs = outputs.iter().skip(line * MAX_OUTPUTS);
                        factors
                            .iter_mut()
                            .zip(outputs)
                            .for_each(|(factor, &row)| *factor *= self.output.pace_of(row));
                    }
                    of_input[line] =
                        a.weights(&steps[line], [input_factor * to_input; MAX_OUTPUTS]);
                    of_outputs[line] = a.weights(&steps[line], factors);
                }
                let (of_input, of_outputs) = (of_input.as_flattened(), of_outputs.as_flattened());

                let dither = self.next_dither();
                let pace_dither = if self.input.is_paced() { self.next_dither() } else { 0 };
                let input = &self.input;
                let paces = input.is_paced().then_some(|at: usize| input.pace_of(context[at]));
                // SAFETY: each run lies within the `vectors` that cover a row.
                in_runs!(vectors, |first, W| unsafe {
                    self.ahead.iter().for_each(|&row| fetch::<A, W>(row, first));
                    let mut coming = coming.iter();
                    let mut change = [a.begin_change(&dither_of(dither), input_guard); W];
                    let start = a.begin_change(&dither_of(dither), output_guard);
                    for ((&output, &of_input), &own) in outputs.iter().zip(of_input).zip(of_outputs)
                    {
                        coming.next().inspect(|&&row| fetch::<A, W>(row, first));
                        for v in 0..W {
                            let u = output.load(a, first, v);
                            change[v] = a.add_product(change[v], a.splat(of_input), u);
                            output.store(
                                a,
                                first,
                                v,
                                moved(a, u, (own, mean.load(a, first, v)), (start, output_guard)),
                            );
                        }
                    }
                    let mut change = end_change(a, change, input_guard, parts);
                    if let Some(sides) = sides {
                        for v in 0..W {
                            sides.change.store(a, first, v, change[v]);
                            change[v] = masked(a, sides.wide.load(a, first, v), change[v]);
                        }
                    }
                    add_to_each(a, context, paces, first, change, pace_dither);
                    coming.for_each(|&row| fetch::<A, W>(row, first));
                    for (&output, &own) in (1..parts).flat_map(|_| outputs.iter().zip(of_outputs)) {
                        super::rarely();
                        for v in 0..W {
                            output.store(
                                a,
                                first,
                                v,
                                moved(
                                    a,
                                    output.load(a, first, v),
                                    (own, mean.load(a, first, v)),
                                    (start, output_guard),
                                ),
                            );
                        }
                    }
                });
                if let Some(sides) = sides {
                    self.move_sides(sides, pace_dither);
                }
                self.ahead.clear();
                self.losses.carry();
            },
        )
    }
}
