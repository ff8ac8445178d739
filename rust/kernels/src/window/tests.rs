//! The real pass against finite differences of each objective's definition.

use super::*;
use crate::hogwild::SIDE_WEIGHT;
use crate::hogwild::tests::{Rows, Tested, logistic_loss, random_rows, read, stored};
use crate::huffman::HuffmanTree;
use crate::objective::Noise;

/// "we sat on the bank of the river", as rows by falling count.
const SENTENCE: [u32; 8] = [6, 5, 3, 0, 1, 2, 0, 4];
const COUNTS: [u64; 7] = [2, 1, 1, 1, 1, 1, 1];
const RATE: f32 = 2e-4;
const DIM: usize = 37;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Loss {
    Negative(usize),
    Hierarchical,
    Both,
    Softmax,
}

/// Window 2. The noise exponent makes every negative "the", which is row 0.
fn windows(loss: Loss, takes_mean: bool, grouping: Grouping) -> Windows {
    let noise = |negatives| Noise::new(&COUNTS, 100.0, negatives, 1);
    let objective = match loss {
        Loss::Negative(negatives) => Objective::Negative(noise(negatives)),
        Loss::Hierarchical => Objective::Hierarchical(HuffmanTree::new(&COUNTS)),
        Loss::Both => Objective::Both(noise(2), HuffmanTree::new(&COUNTS)),
        Loss::Softmax => Objective::Softmax,
    };
    Windows {
        objective,
        parts: None,
        takes_mean,
        side_dim: 0,
        window: 2,
        reach: 2,
        shrink_window: false,
        grouping,
    }
}

type Trained = (Vec<Rows>, Totals);

/// Trains some centres of the sentence. `start` is the input, the output and any documents.
fn train<N: Tested>(
    cpu: Cpu,
    windows: &Windows,
    start: &[Rows],
    centres: Range<usize>,
    rate: f32,
) -> Trained {
    train_seeded::<N>(cpu, windows, start, centres, rate, 1)
}

fn train_seeded<N: Tested>(
    cpu: Cpu,
    windows: &Windows,
    start: &[Rows],
    centres: Range<usize>,
    rate: f32,
    seed: u64,
) -> Trained {
    let lines = vec![Line { context: 0..8, centres }];
    let chunk = &Chunk { rows: SENTENCE.into(), lines, documents: vec![0], ..Chunk::default() };
    let units = [N::UNITS.input, N::UNITS.output, N::UNITS.input];
    let mut numbers: Vec<Vec<N>> =
        start.iter().zip(units).map(|(rows, unit)| stored(rows, unit)).collect();
    let shared: Vec<_> = numbers.iter_mut().map(|numbers| Shared::new(numbers, DIM)).collect();
    let mut scratch = vec![N::zeroed(); windows.scratch_rows() * N::stride(DIM)];
    let pass = Pass {
        windows,
        layers: Layers {
            input: shared[0],
            output: shared[1],
            documents: shared.get(2).copied(),
            units: N::UNITS,
        },
        scratch: Shared::new(&mut scratch, DIM),
        chunk,
        rate,
        random: Random::new(seed, "test"),
        is_stopped: &false.into(),
    };
    let totals = N::dispatch(cpu, pass).unwrap();
    (numbers.iter().zip(units).map(|(numbers, unit)| read(numbers, DIM, unit)).collect(), totals)
}

/// The loss of predicting the row `target` from `x`, by the definitions.
fn prediction_loss(loss: Loss, x: &[f64], output: &[Vec<f64>], target: usize) -> f64 {
    let score = |u: &Vec<f64>| x.iter().zip(u).map(|(x, u)| x * u).sum::<f64>().exp();
    let node_loss =
        |(node, sign): (u32, f32)| logistic_loss(x, &output[node as usize], sign.into());
    match loss {
        Loss::Negative(negatives) => {
            logistic_loss(x, &output[target], 1.0)
                + negatives as f64 * logistic_loss(x, &output[0], -1.0)
        }
        Loss::Hierarchical => HuffmanTree::new(&COUNTS).path(target).map(node_loss).sum(),
        Loss::Both => {
            prediction_loss(Loss::Negative(2), x, output, target)
                + prediction_loss(Loss::Hierarchical, x, &output[7..], target)
        }
        Loss::Softmax => -(score(&output[target]) / output.iter().map(score).sum::<f64>()).ln(),
    }
}

fn loss_of_centres(loss: Loss, takes_mean: bool, centres: Range<usize>, point: &[Rows]) -> f64 {
    let of_centre = |centre: usize| {
        let near = (0..8).filter(|&at: &usize| (1..=2).contains(&at.abs_diff(centre)));
        let words = near.map(|at| &point[0][SENTENCE[at] as usize]);
        let context: Vec<_> = words.chain(point.get(2).into_iter().flatten()).collect();
        let mean: Vec<f64> =
            (0..DIM).map(|d| context.iter().map(|x| x[d] / context.len() as f64).sum()).collect();
        let predict = |x: &[f64]| prediction_loss(loss, x, &point[1], SENTENCE[centre] as usize);
        if takes_mean { predict(&mean) } else { context.iter().map(|x| predict(x)).sum() }
    };
    centres.map(of_centre).sum()
}

/// Each number's central difference.
fn slopes(start: &[Rows], loss: impl Fn(&[Rows]) -> f64) -> Vec<Rows> {
    let mut slopes = start.to_vec();
    let mut point = start.to_vec();
    for (side, rows) in start.iter().enumerate() {
        for (row, column) in
            (0..rows.len()).flat_map(|row| (0..DIM).map(move |column| (row, column)))
        {
            let [up, down, _] = [1e-5, -1e-5, 0.0].map(|offset| {
                point[side][row][column] = rows[row][column] + offset;
                loss(&point)
            });
            slopes[side][row][column] = (up - down) / 2e-5;
        }
    }
    slopes
}

fn numbers(rows: &Rows) -> impl Iterator<Item = f64> {
    rows.iter().flatten().copied()
}

#[test]
fn each_objective_descends_its_finite_differences() {
    use {Grouping::*, Loss::*};
    let cases = [
        (Negative(2), Window, 4..5),
        (Negative(2), Pair, 4..5),
        (Negative(30), Window, 4..5),
        (Negative(2), Window, 2..6),
        (Hierarchical, Window, 4..5),
        (Hierarchical, Pair, 4..5),
        (Both, Window, 4..5),
        (Softmax, Window, 4..5),
    ];
    let kinds = [(false, 2), (true, 2), (false, 3), (true, 3)];
    for ((loss, grouping, centres), (takes_mean, matrices)) in
        cases.iter().cloned().flat_map(|case| kinds.map(|kind| (case.clone(), kind)))
    {
        let mut random = Random::new(1, "test");
        let counts = [7, if loss == Both { 13 } else { 7 }, 1];
        let start = &counts.map(|count| random_rows(count, DIM, &mut random))[..matrices];
        let total = |point: &[Rows]| loss_of_centres(loss, takes_mean, centres.clone(), point);
        let slopes = slopes(start, total);
        let rate = if loss == Negative(30) || centres.len() > 1 { RATE / 20.0 } else { RATE };
        for cpu in Cpu::available() {
            let place = format!(
                "{loss:?} by {grouping:?}, mean {takes_mean}, {matrices} matrices, {}",
                cpu.name()
            );
            let (moved, totals) = train::<f32>(
                cpu,
                &windows(loss, takes_mean, grouping),
                start,
                centres.clone(),
                rate,
            );
            assert!((totals.loss / total(start) - 1.0).abs() < 1e-3, "{place}");
            for side in 0..matrices {
                // Each row of a mean gets its whole gradient.
                let factor = if takes_mean && side != 1 { 2.0 + matrices as f64 } else { 1.0 };
                for ((was, is), slope) in
                    numbers(&start[side]).zip(numbers(&moved[side])).zip(numbers(&slopes[side]))
                {
                    let taken = (was - is) / f64::from(rate) / factor;
                    let allowed = 1e-6 / f64::from(rate) + 2e-3 * slope.abs();
                    assert!((slope - taken).abs() < allowed, "{place}: {slope} and {taken}");
                }
            }
        }
    }
}

#[test]
fn the_sides_descend_their_finite_differences() {
    const SIDE: usize = 9;
    let start = [1, 2].map(|seed| random_rows(7, DIM, &mut Random::new(seed, "test")));
    let windows = Windows { side_dim: SIDE, ..windows(Loss::Negative(2), true, Grouping::Window) };
    for centre in [0usize, 4, 7] {
        let near: Vec<_> = (0..8).filter(|&at| (1..=2).contains(&centre.abs_diff(at))).collect();
        let weight = |d: usize| {
            if d < DIM - 2 * SIDE { 1.0 / near.len() as f64 } else { SIDE_WEIGHT.into() }
        };
        let has = |at: usize, d: usize| match (DIM - 1 - d) / SIDE {
            0 => at == centre + 1,
            1 => at + 1 == centre,
            _ => true,
        };
        let slopes = slopes(&start, |point| {
            let number = |d: usize| {
                let words = near.iter().filter(|&&at| has(at, d));
                words.map(|&at| weight(d) * point[0][SENTENCE[at] as usize][d]).sum()
            };
            let mean: Vec<f64> = (0..DIM).map(number).collect();
            prediction_loss(Loss::Negative(2), &mean, &point[1], SENTENCE[centre] as usize)
        });
        for cpu in Cpu::available() {
            let (moved, _) = train::<f32>(cpu, &windows, &start, centre..centre + 1, RATE);
            for (side, row, d) in (0..2 * 7 * DIM).map(|at| (at % 2, at / 2 % 7, at / 14)) {
                // A word gets the whole gradient of the numbers that it has a part in.
                let factor = if side == 0 { weight(d) } else { 1.0 };
                let taken = (start[side][row][d] - moved[side][row][d]) / f64::from(RATE) * factor;
                let slope = slopes[side][row][d];
                assert!((slope - taken).abs() < 5e-3 + 2e-3 * slope.abs(), "{slope} and {taken}");
            }
        }
    }
}

#[test]
fn windows_stop_at_the_ends_of_a_line() {
    let start = [1, 2].map(|seed| random_rows(7, DIM, &mut Random::new(seed, "test")));
    for centres in [0..8, 1..8, 1..7, 0..3] {
        let windows = windows(Loss::Negative(2), false, Grouping::Window);
        let (_, totals) = train::<f32>(Cpu::current(), &windows, &start, centres.clone(), 0.0);
        let expected = loss_of_centres(Loss::Negative(2), false, centres, &start);
        assert!((totals.loss / expected - 1.0).abs() < 1e-5);
    }
}

#[test]
fn the_sentence_has_26_pairs_and_8_windows() {
    let zeros = [0, 1].map(|_| vec![vec![0.0; DIM]; 7]);
    for grouping in [Grouping::Pair, Grouping::Window] {
        for (takes_mean, predictions) in [(false, 26), (true, 8)] {
            let windows = windows(Loss::Negative(2), takes_mean, grouping);
            let (_, totals) = train::<i16>(Cpu::current(), &windows, &zeros, 0..8, RATE);
            assert_eq!(totals.predictions, predictions);
            assert!((totals.loss / predictions as f64 - 3.0 * 2f64.ln()).abs() < 1e-5);
        }
    }
}

/// Each word is its own row and the last, which all share.
fn composed(windows: Windows) -> Windows {
    let rows = (0..7).flat_map(|word| [word, 7]).collect();
    let parts =
        Parts { starts: (0..=14).step_by(2).collect(), rows, shares: [0.75, 0.25].repeat(7) };
    Windows { parts: Some(parts), ..windows }
}

#[test]
fn each_part_of_a_word_moves_as_the_plain_word_would() {
    let mut random = Random::new(1, "test");
    let start = [8, 7].map(|rows| random_rows(rows, DIM, &mut random));
    let mix = |own: &Vec<f64>| (0..DIM).map(|d| 0.75 * own[d] + 0.25 * start[0][7][d]).collect();
    let words: Rows = start[0][..7].iter().map(mix).collect();
    for takes_mean in [false, true] {
        let plain = || windows(Loss::Negative(2), takes_mean, Grouping::Window);
        let cpu = Cpu::current();
        let (expected, plain_totals) =
            train::<f32>(cpu, &plain(), &[words.clone(), start[1].clone()], 1..2, 0.1);
        let (moved, totals) = train::<f32>(cpu, &composed(plain()), &start, 1..2, 0.1);
        assert!((totals.loss - plain_totals.loss).abs() < 1e-5);
        for d in 0..DIM {
            let change = |word: usize| expected[0][word][d] - words[word][d];
            assert!((0..7).all(|word| (moved[0][word][d] - start[0][word][d] - change(word)).abs() < 1e-5));
            assert!(
                (moved[0][7][d] - start[0][7][d] - (0..7).map(change).sum::<f64>()).abs() < 1e-5
            );
        }
        assert!(moved[0] != start[0]);
    }
}

/// Such a step is rounded twice: for the word, and for its parts.
#[test]
fn a_parts_steps_far_below_the_unit_are_right_on_average() {
    const RUNS: u64 = 4000;
    let mut random = Random::new(1, "test");
    let start = [8, 7].map(|rows| random_rows(rows, DIM, &mut random));
    let windows = composed(windows(Loss::Negative(2), false, Grouping::Window));
    let (cpu, rate) = (Cpu::current(), 1e-4);
    let mut errors = train::<f32>(cpu, &windows, &start, 1..2, rate).0.remove(0);
    for seed in 0..RUNS {
        let (moved, _) = train_seeded::<i16>(cpu, &windows, &start, 1..2, rate, seed);
        let pairs = errors.iter_mut().flatten().zip(numbers(&moved[0]));
        pairs.for_each(|(error, value)| *error -= value / RUNS as f64);
    }
    let worst = numbers(&errors).map(f64::abs).fold(0.0, f64::max) / f64::from(i16::UNITS.input);
    assert!(worst < 0.04, "{worst} units");
}

#[test]
fn a_small_training_in_fixed_point_follows_floats_and_is_the_same_at_every_level() {
    let kinds = [(false, 0), (true, 0), (true, 9)];
    for ((takes_mean, side_dim), has_parts) in
        kinds.into_iter().flat_map(|kind| [(kind, false), (kind, true)])
    {
        let plain =
            Windows { side_dim, ..windows(Loss::Negative(2), takes_mean, Grouping::Window) };
        let windows = if has_parts { composed(plain) } else { plain };
        let start = [8, 7]
            .map(|rows| random_rows(rows, DIM, &mut Random::new(rows as u64, "test")))
            .to_vec();
        let run = |train: &dyn Fn(&[Rows]) -> Trained| {
            let first = train(&start);
            let first_loss = first.1.loss;
            let last = (0..50).fold(first, |(rows, _), _| train(&rows));
            assert!(last.1.loss < 0.7 * first_loss);
            last
        };
        let floats = run(&|rows| train::<f32>(Cpu::current(), &windows, rows, 0..8, 0.02));
        let fixed = |cpu| run(&|rows| train::<i16>(cpu, &windows, rows, 0..8, 0.02));
        let results: Vec<_> = Cpu::available().into_iter().map(fixed).collect();
        assert!(results.iter().all(|result| *result == results[0]));
        assert!((results[0].1.loss / floats.1.loss - 1.0).abs() < 0.02);
    }
}
