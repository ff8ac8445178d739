//! The kernels of every number type and CPU level, against `f64` loops and each other.

use super::*;
use crate::arithmetic::Job;
use crate::{random::Random, simd::Cpu};

/// The units of the inputs and of the outputs in fixed point.
const FIXED: Units = Units { input: 1.0 / 2048.0, output: 1.0 / 4096.0 };

pub(crate) type Rows = Vec<Vec<f64>>;

/// A number type as tests use it.
pub(crate) trait Tested: Number + Into<f64> + PartialEq + std::fmt::Debug {
    const UNITS: Units;

    fn nearest(value: f64) -> Self;
}

impl Tested for f32 {
    const UNITS: Units = Units::ONE;

    fn nearest(value: f64) -> Self {
        value as f32
    }
}

impl Tested for i16 {
    const UNITS: Units = FIXED;

    fn nearest(value: f64) -> Self {
        value.round() as i16
    }
}

/// Rows that both number types hold exactly, whose scores are about 1.
pub(crate) fn random_rows(count: usize, dim: usize, random: &mut Random) -> Rows {
    let scale = 2.0 / (dim as f32).powf(0.25);
    let mut number =
        || f64::from((scale * (random.unit() - 0.5) / FIXED.input).round() * FIXED.input);
    (0..count).map(|_| (0..dim).map(|_| number()).collect()).collect()
}

pub(crate) fn stored<N: Tested>(rows: &Rows, unit: f32) -> Vec<N> {
    let stride = N::stride(rows[0].len());
    let padded =
        |row: &Vec<f64>| row.iter().copied().chain([0.0; 32]).take(stride).collect::<Vec<_>>();
    rows.iter().flat_map(padded).map(|value| N::nearest(value / f64::from(unit))).collect()
}

/// Also asserts that the padding is still zeros.
pub(crate) fn read<N: Tested>(numbers: &[N], dim: usize, unit: f32) -> Rows {
    let row = |row: &[N]| {
        assert!(row[dim..].iter().all(|&number| number.into() == 0.0));
        row[..dim].iter().map(|&number| number.into() * f64::from(unit)).collect()
    };
    numbers.chunks(N::stride(dim)).map(row).collect()
}

pub(crate) fn logistic_loss(input: &[f64], output: &[f64], sign: f64) -> f64 {
    (-sign * input.iter().zip(output).map(|(x, u)| x * u).sum::<f64>()).exp().ln_1p()
}

/// One step of some inputs, or of their mean, against some outputs.
#[derive(Clone)]
struct Step {
    start: [Rows; 2],
    /// Each output's, the same for all inputs.
    signs: Vec<f32>,
    takes_mean: bool,
    rate: f32,
    paces: [Vec<f32>; 2],
    dither: u16,
}

impl<N: Tested> Job<N> for &Step {
    type Output = ([Rows; 2], f64);

    fn run<A: Arithmetic<Number = N>>(self, arithmetic: A) -> Self::Output {
        let dim = self.start[0][0].len();
        let units = [N::UNITS.input, N::UNITS.output];
        let mut numbers = [0, 1].map(|side| stored::<N>(&self.start[side], units[side]));
        let mut scratch = vec![N::zeroed(); MAX_OUTPUTS * N::stride(dim)];
        let [input, output] = numbers.each_mut().map(|numbers| Shared::new(numbers, dim));
        let matrices = [
            input.paced(&self.paces[0]),
            output.paced(&self.paces[1]),
            Shared::new(&mut scratch, dim),
        ];
        let mut kernels = Kernels::new(arithmetic, N::UNITS, matrices, self.dither);
        let [inputs, outputs]: [Vec<_>; 2] = [input, output]
            .map(|matrix| (0..matrix.rows()).map(|row| kernels.row(&matrix, row)).collect());
        let line = |signs: &[f32]| std::array::from_fn(|k| signs.get(k).copied().unwrap_or(0.0));
        let lines: Vec<Line> = self.signs.chunks(MAX_OUTPUTS).map(line).collect();
        if self.takes_mean {
            kernels.mean_step(&inputs, None, &outputs, &[], &lines, self.rate)
        } else {
            kernels.tile_step(&inputs, &outputs, &[], &lines[0], self.rate)
        };
        let loss = kernels.take_loss();
        ([0, 1].map(|side| read(&numbers[side], dim, units[side])), loss)
    }
}

impl Step {
    /// Its sizes follow from `dim`, so that a range of dims meets them all.
    fn varied(dim: usize, takes_mean: bool, random: &mut Random) -> Self {
        let outputs = 1 + dim % if takes_mean { 23 } else { MAX_OUTPUTS };
        let sign = |k: usize| [1.0, -1.0, -1.0][k % 3];
        Self {
            start: [1 + dim % 15, outputs].map(|count| random_rows(count, dim, random)),
            signs: (0..outputs).map(sign).collect(),
            takes_mean,
            rate: 0.02,
            paces: if dim.is_multiple_of(5) {
                [vec![0.25, 0.0], vec![0.0, 0.5]]
            } else {
                Default::default()
            },
            dither: random.bits() as u16,
        }
    }

    /// By the definitions.
    fn expected(&self) -> ([Rows; 2], f64) {
        let [inputs, outputs] = &self.start;
        let dim = inputs[0].len();
        let pace = |side: usize, row: usize| f64::from(*self.paces[side].get(row).unwrap_or(&1.0));
        let mean = (0..dim).map(|d| inputs.iter().map(|x| x[d]).sum::<f64>() / inputs.len() as f64);
        let predictors: Vec<(Vec<f64>, Vec<usize>)> = match self.takes_mean {
            true => vec![(mean.collect(), (0..inputs.len()).collect())],
            false => inputs.iter().cloned().zip((0..).map(|i| vec![i])).collect(),
        };
        let (mut moved, mut loss) = (self.start.clone(), 0.0);
        for (x, movers) in predictors {
            for (k, u) in outputs.iter().enumerate() {
                let sign = f64::from(self.signs[k]);
                let pair_loss = logistic_loss(&x, u, sign);
                let size = f64::from(self.rate) * sign * (1.0 - (-pair_loss).exp());
                for d in 0..dim {
                    movers.iter().for_each(|&i| moved[0][i][d] += pace(0, i) * size * u[d]);
                    moved[1][k][d] += pace(1, k) * size * x[d];
                }
                loss += pair_loss;
            }
        }
        (moved, loss)
    }
}

fn largest_gap(a: &Rows, b: &Rows) -> f64 {
    a.iter().flatten().zip(b.iter().flatten()).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

/// The slope of the changes that were made against those that were expected.
fn share_taken(start: &Rows, moved: &Rows, expected: &Rows) -> f64 {
    let changes = |rows: &Rows| {
        Vec::from_iter(rows.iter().flatten().zip(start.iter().flatten()).map(|(is, was)| is - was))
    };
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    dot(&changes(moved), &changes(expected)) / dot(&changes(expected), &changes(expected))
}

fn varied_steps() -> impl Iterator<Item = Step> {
    let mut random = Random::new(1, "test");
    let dims = (1..=70).chain([100, 161, 300, 333, 1000]);
    dims.flat_map(|dim| [(dim, false), (dim, true)])
        .map(move |(dim, mean)| Step::varied(dim, mean, &mut random))
}

#[test]
fn the_worked_example_of_negative_sampling() {
    let centre = vec![0.8, 0.6, -0.4, 1.0];
    // Scores 2.0, -1.0 and 0.5, whose sigmoids are 0.881, 0.269 and 0.622.
    let outputs =
        vec![vec![1.0, 0.5, -0.5, 0.7], vec![0.0, 0.0, 0.0, -1.0], vec![0.0, 0.0, -1.25, 0.0]];
    let start = [vec![centre.clone()], outputs.clone()];
    let signs = vec![1.0, -1.0, -1.0];
    let step =
        Step { start, signs, takes_mean: false, rate: 1.0, paces: Default::default(), dither: 0 };
    let cpu = Cpu::current();
    for (moved, loss) in [f32::dispatch(cpu, &step), i16::dispatch(cpu, &step)] {
        assert!((loss - 1.41).abs() < 5e-3, "{loss}");
        for d in 0..4 {
            let ascent =
                (1.0 - 0.881) * outputs[0][d] - 0.269 * outputs[1][d] - 0.622 * outputs[2][d];
            assert!((moved[0][0][d] - centre[d] - ascent).abs() < 3e-3);
        }
    }
}

#[test]
fn floats_agree_with_an_f64_loop_at_every_level() {
    println!("levels run: {:?}", Cpu::available().iter().map(|cpu| cpu.name()).collect::<Vec<_>>());
    for step in varied_steps().map(|step| Step { rate: 0.2, ..step }) {
        let (expected, expected_loss) = step.expected();
        for cpu in Cpu::available() {
            let (moved, loss) = f32::dispatch(cpu, &step);
            let place = format!("{} at dim {}", cpu.name(), moved[0][0].len());
            assert!((loss / expected_loss - 1.0).abs() < 1e-5, "{place}");
            assert!(
                (0..2).all(|side| largest_gap(&moved[side], &expected[side]) < 1e-5),
                "{place}"
            );
        }
    }
}

#[test]
fn integers_are_the_same_at_every_level_and_near_an_f64_loop() {
    // The higher rate takes its steps in parts.
    for step in
        varied_steps().flat_map(|step| [0.02, 0.1].map(|rate| Step { rate, ..step.clone() }))
    {
        let (expected, expected_loss) = step.expected();
        let mut results =
            Cpu::available().into_iter().flat_map(|cpu| crate::arithmetic::each_fixed(cpu, &step));
        let first = results.next().unwrap();
        let dim = expected[0][0].len();
        assert!(results.all(|other| other == first), "dim {dim}");
        assert!((first.1 / expected_loss - 1.0).abs() < 5e-3, "dim {dim}");
        for (side, unit) in [FIXED.input, FIXED.output].into_iter().enumerate() {
            let gap = largest_gap(&first.0[side], &expected[side]) / f64::from(unit);
            assert!(gap < 200.0 * f64::from(step.rate), "dim {dim}: {gap} units");
        }
    }
}

#[test]
fn steps_far_below_the_unit_are_right_on_average() {
    for (takes_mean, paces) in [(false, vec![]), (true, vec![]), (true, vec![0.25; 7])] {
        let step = Step::varied(21, takes_mean, &mut Random::new(2, "test"));
        let step = Step { rate: 1e-4, paces: [paces, Vec::new()], ..step };
        let (expected, _) = step.expected();
        let mut sums = step.start.clone().map(|rows| vec![vec![0.0; 21]; rows.len()]);
        let dithers = (0..=u16::MAX).step_by(5);
        for dither in dithers.clone() {
            let (moved, _) = i16::dispatch(Cpu::current(), &Step { dither, ..step.clone() });
            let pairs = sums.iter_mut().flatten().flatten().zip(moved.iter().flatten().flatten());
            pairs.for_each(|(sum, value)| *sum += value / dithers.len() as f64);
        }
        for side in 0..2 {
            assert!(largest_gap(&step.start[side], &expected[side]) < f64::from(FIXED.input));
            let share = share_taken(&step.start[side], &sums[side], &expected[side]);
            assert!((share - 1.0).abs() < 0.03, "{share}");
        }
    }
}

#[test]
fn large_steps_never_wrap() {
    // The scores are 0, so every pair pushes the same way with half the rate.
    let inputs = vec![vec![15.0, 0.0]; MAX_INPUTS];
    let outputs = vec![vec![0.0, 7.0]; MAX_OUTPUTS];
    let signs = vec![1.0; MAX_OUTPUTS];
    let step = Step {
        start: [inputs, outputs],
        signs,
        takes_mean: false,
        rate: 0.06,
        paces: Default::default(),
        dither: 7,
    };
    for cpu in Cpu::available() {
        let (moved, _) = i16::dispatch(cpu, &step);
        assert!((moved[1][0][0] - 16.0 * 0.03 * 15.0).abs() < 0.01, "{:?}", moved[1][0]);
        // Past the limit, a number stops there.
        let (moved, _) = i16::dispatch(cpu, &Step { rate: 0.9, ..step.clone() });
        assert_eq!(moved[1][0][0], f64::from(i16::MAX) * f64::from(FIXED.output));
    }
}
