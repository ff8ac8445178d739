//! The two small matrix products of a step: the scores, and the rows' changes.

#![allow(clippy::needless_range_loop, reason = "plain indices unroll into registers")]

use super::logistic::{Line, MAX_INPUTS, MAX_OUTPUTS, greatest, larger, total};
use super::means::sum_of_products;
use super::{Kernels, Row, dither_of, fetch, in_runs, parts_of, with_constant};
use crate::arithmetic::{Arithmetic, Dither, Number};

/// The steps of a tile in the number type's form: a line for each input.
pub(super) type Weights = [[u32; MAX_OUTPUTS]; MAX_INPUTS];

/// Runs `$body` over `0..$len` in blocks of `$size` from `$first`: the largest of the listed sizes
/// for which `$fits` holds, and then the smaller ones for the rest.
macro_rules! in_blocks {
    ($len:expr, [$($n:literal)*], |$first:ident, $size:ident| if $fits:expr => $body:expr) => {{
        let mut $first = 0;
        $({
            const $size: usize = $n;
            if const { $n == 1 || $fits } {
                while $first + $size <= $len {
                    $body;
                    $first += $size;
                }
            }
        })*
    }};
}

/// Fills `scores` with the dot products, each times `unit`.
#[inline(always)]
pub(super) fn score<A: Arithmetic>(
    a: A,
    (vectors, unit): (usize, f32),
    inputs: &[Row<A::Number>],
    outputs: &[Row<A::Number>],
    scores: &mut [Line],
) {
    with_constant!(outputs.len(), [1 2 3 4 5 6 7 8], |K| {
        let outputs: [Row<A::Number>; K] = std::array::from_fn(|k| outputs[k]);
        // Where the registers allow, several inputs share each load of an output.
        in_blocks!(inputs.len(), [4 2 1], |at, R| if A::HAS_32_REGISTERS && (K + 1) * R < 32 => {
            let mut sums = [[a.zero(); MAX_OUTPUTS]; R];
            let inputs: [Row<A::Number>; R] = std::array::from_fn(|r| inputs[at + r]);
            // SAFETY: `vectors` cover a row, which is padded to whole vectors.
            unsafe {
                for first in 0..vectors {
                    let x = inputs.map(|input| input.load(a, first, 0));
                    for k in 0..K {
                        let u = outputs[k].load(a, first, 0);
                        for r in 0..R {
                            sums[r][k] = a.dot(sums[r][k], x[r], u);
                        }
                    }
                }
            }
            for r in 0..R {
                scores[at + r] = a.totals(sums[r]);
                scores[at + r].iter_mut().for_each(|score| *score *= unit);
            }
        })
    })
}

impl<A: Arithmetic> Kernels<'_, A> {
    /// Adds step * input to each output, and step * output to each input's mover, both as they were before.
    /// Meanwhile fetches the expected inputs, and `coming` outputs. A burst of fetches would stall
    /// on the core's few miss buffers, so they are spread out.
    #[inline(always)]
    pub(super) fn update(
        &mut self,
        [inputs, movers]: [&[Row<A::Number>]; 2],
        outputs: &[Row<A::Number>],
        steps: &[Line],
        coming: &[Row<A::Number>],
    ) {
        let (a, vectors, old_outputs) = (self.arithmetic, self.vectors, self.old_outputs);
        // No output's steps add up to more than its sum, nor any input's to more than the largest.
        let [mut sums, mut largest] = [[0.0; MAX_OUTPUTS]; 2];
        for line in steps {
            for k in 0..MAX_OUTPUTS {
                sums[k] += line[k].abs();
                largest[k] = larger(largest[k], line[k].abs());
            }
        }
        let input_size = total(&largest) * self.to_input;
        let output_size = greatest(&sums) * self.to_output;
        let (parts, part) = parts_of::<A::Number>(larger(input_size, output_size));
        let (input_guard, input_factor) = A::Number::guard(input_size * part);
        let (output_guard, output_factor) = A::Number::guard(output_size * part);
        let input_factor = input_factor * part * self.to_input;
        let mut output_factors = [output_factor * part * self.to_output; MAX_OUTPUTS];
        if self.output.is_paced() {
            output_factors
                .iter_mut()
                .zip(outputs)
                .for_each(|(factor, &output)| *factor *= self.output.pace_of(output));
        }
        let [of_inputs, of_outputs]: &mut [Weights; 2] = &mut self.weights;
        for (i, (line, &input)) in steps.iter().zip(movers).enumerate() {
            let pace = if self.input.is_paced() { self.input.pace_of(input) } else { 1.0 };
            of_inputs[i] = a.weights(line, [input_factor * pace; MAX_OUTPUTS]);
            of_outputs[i] = a.weights(line, output_factors);
        }

        let dither = dither_of(self.next_dither());
        let [of_inputs, of_outputs] = &self.weights;
        if A::HAS_32_REGISTERS && parts == 1 {
            let sides = [(of_inputs, input_guard), (of_outputs, output_guard)];
            self.update_by_columns([inputs, movers], outputs, sides, &dither, coming);
            return self.ahead.clear();
        }
        let quota = self.ahead.len().div_ceil(inputs.len());
        // SAFETY: each run lies within the `vectors` that cover a row.
        in_runs!(vectors, |first, W| unsafe {
            let start = a.begin_change(&dither, output_guard);
            for (k, (&output, &old)) in outputs.iter().zip(&old_outputs).enumerate() {
                coming.get(k).inspect(|&&row| fetch::<A, W>(row, first));
                let terms = inputs.iter().zip(of_outputs).map(|(&input, line)| (input, line[k]));
                let change: [_; W] =
                    end_change(a, sum_of_products(a, start, terms, first), output_guard, parts);
                for v in 0..W {
                    let u = output.load(a, first, v);
                    old.store(a, first, v, u);
                    output.store(a, first, v, a.add(u, change[v]));
                }
            }
            let start = a.begin_change(&dither, input_guard);
            let mut ahead = self.ahead.iter();
            for (&input, line) in movers.iter().zip(of_inputs) {
                ahead.by_ref().take(quota).for_each(|&row| fetch::<A, W>(row, first));
                let terms = old_outputs[..outputs.len()].iter().copied().zip(line.iter().copied());
                let change: [_; W] =
                    end_change(a, sum_of_products(a, start, terms, first), input_guard, parts);
                for v in 0..W {
                    input.store(a, first, v, a.add(input.load(a, first, v), change[v]));
                }
            }
        });
        self.ahead.clear();
    }

    /// The same bits with fewer loads, for CPUs whose registers hold two vectors of every output.
    #[inline(always)]
    fn update_by_columns(
        &self,
        [inputs, movers]: [&[Row<A::Number>]; 2],
        outputs: &[Row<A::Number>],
        [(of_inputs, input_guard), (of_outputs, output_guard)]: [(&Weights, u32); 2],
        dither: &Dither,
        coming: &[Row<A::Number>],
    ) {
        let a = self.arithmetic;
        let input_start = a.begin_change(dither, input_guard);
        let output_start = a.begin_change(dither, output_guard);
        with_constant!(outputs.len(), [1 2 3 4 5 6 7 8], |K| {
            let outputs: [Row<A::Number>; K] = std::array::from_fn(|k| outputs[k]);
            // SAFETY: each block lies within the `vectors` that cover a row.
            in_blocks!(self.vectors, [2 1], |first, W| if true => unsafe {
                coming.iter().chain(&self.ahead).for_each(|&row| fetch::<A, W>(row, first));
                let mut changes = [[output_start; W]; K];
                // With the first input apart, the compiler keeps each sum in one register.
                for v in 0..W {
                    let x = inputs[0].load(a, first, v);
                    for k in 0..K {
                        changes[k][v] = a.add_product(output_start, a.splat(of_outputs[0][k]), x);
                    }
                }
                for (&input, line) in inputs[1..].iter().zip(&of_outputs[1..]) {
                    for v in 0..W {
                        let x = input.load(a, first, v);
                        for k in 0..K {
                            changes[k][v] = a.add_product(changes[k][v], a.splat(line[k]), x);
                        }
                    }
                }
                // Each output as it was takes the registers of its change.
                let old = &mut changes;
                for k in 0..K {
                    for v in 0..W {
                        let change = a.end_change(old[k][v], output_guard);
                        old[k][v] = outputs[k].load(a, first, v);
                        outputs[k].store(a, first, v, a.add(old[k][v], change));
                    }
                }
                for (&input, line) in movers.iter().zip(of_inputs) {
                    let mut change = [input_start; W];
                    for k in 0..K {
                        for v in 0..W {
                            change[v] = a.add_product(change[v], a.splat(line[k]), old[k][v]);
                        }
                    }
                    for v in 0..W {
                        let change = a.end_change(change[v], input_guard);
                        input.store(a, first, v, a.add(input.load(a, first, v), change));
                    }
                }
            })
        })
    }
}

/// Drops the guard bits of a change, and makes it whole if it is one of several equal `parts`.
#[inline(always)]
pub(super) fn end_change<A: Arithmetic, const W: usize>(
    a: A,
    mut change: [A::Vector; W],
    guard: u32,
    parts: usize,
) -> [A::Vector; W] {
    for v in 0..W {
        change[v] = a.end_change(change[v], guard);
    }
    if parts > 1 {
        super::rarely();
        multiply(a, &mut change, parts);
    }
    change
}

#[inline(always)]
fn multiply<A: Arithmetic>(a: A, vectors: &mut [A::Vector], times: usize) {
    for vector in vectors {
        let once = *vector;
        for _ in 1..times {
            *vector = a.add(*vector, once);
        }
    }
}
