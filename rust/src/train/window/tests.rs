//! The real update steps against worked values, plain `f64` loops and finite differences.

use super::*;
use crate::corpus::{Corpus, chunks::Line, vocabulary::Vocabulary};
use crate::math::huffman::HuffmanTree;
use crate::train::hogwild::Kernels;
use crate::{Control, math::dense::dot};

type Rows = Vec<Vec<f64>>;

fn matrix(rows: &Rows) -> Matrix {
    let mut matrix = Matrix::zeros(rows.len(), rows[0].len()).unwrap();
    for (index, row) in rows.iter().enumerate() {
        matrix.row_mut(index).iter_mut().zip(row).for_each(|(to, &from)| *to = from as f32);
    }
    matrix
}

fn random_rows(count: usize, dim: usize, random: &mut Random) -> Rows {
    let scale = 2.0 / (dim as f32).powf(0.25);
    (0..count)
        .map(|_| (0..dim).map(|_| f64::from(scale * (random.unit() - 0.5))).collect())
        .collect()
}

fn logistic_loss(input: &[f64], output: &[f64], sign: f64) -> f64 {
    (-sign * input.iter().zip(output).map(|(x, u)| x * u).sum::<f64>()).exp().ln_1p()
}

/// One tile step: the moved inputs and outputs, and the loss.
fn step(cpu: Cpu, inputs: &Rows, outputs: &Rows, signs: &[f32], rate: f32) -> ([Matrix; 2], f64) {
    let kernels = Kernels::new(cpu, inputs[0].len());
    let mut moved = [matrix(inputs), matrix(outputs)];
    let [input_rows, output_rows] = moved.each_mut().map(|matrix| {
        let rows = matrix.rows();
        let shared = Shared::new(matrix);
        (0..rows).map(|index| kernels.row(&shared, index)).collect::<Vec<_>>()
    });
    let loss = kernels.logistic_step(&input_rows, &output_rows, signs, rate, &[]);
    (moved, loss.into())
}

/// Asserts that `moved` is `start` after a step of `rates` down the slope of `loss`.
fn assert_descends(
    start: &[Rows; 2],
    moved: &[Matrix; 2],
    rates: [f64; 2],
    loss: impl Fn(&[Rows; 2]) -> f64,
) {
    for side in 0..2 {
        for (row, values) in start[side].iter().enumerate() {
            for (column, &value) in values.iter().enumerate() {
                let at = |offset: f64| {
                    let mut point = start.clone();
                    point[side][row][column] += offset;
                    loss(&point)
                };
                let slope = (at(1e-5) - at(-1e-5)) / 2e-5;
                let taken = (value - f64::from(moved[side].row(row)[column])) / rates[side];
                assert!((slope - taken).abs() < 5e-3, "{side}/{row}/{column}: {slope} and {taken}");
            }
        }
    }
}

#[test]
fn the_worked_example_of_negative_sampling() {
    let centre = [0.8, 0.6, -0.4, 1.0];
    let context = [1.0, 0.5, -0.5, 0.7];
    assert!((dot(&centre.map(|x| x as f32), &context.map(|x| x as f32)) - 2.0).abs() < 1e-6);
    // Scores 2.0, -1.0 and 0.5, whose sigmoids are 0.881, 0.269 and 0.622.
    let outputs = vec![context.to_vec(), vec![0.0, 0.0, 0.0, -1.0], vec![0.0, 0.0, -1.25, 0.0]];
    let (moved, loss) =
        step(Cpu::current(), &vec![centre.to_vec()], &outputs, &[1.0, -1.0, -1.0], 1.0);
    assert!((loss - 1.41).abs() < 5e-3, "{loss}");
    for d in 0..4 {
        let ascent = (1.0 - 0.881) * outputs[0][d] - 0.269 * outputs[1][d] - 0.622 * outputs[2][d];
        assert!((f64::from(moved[0].row(0)[d]) - centre[d] - ascent).abs() < 1e-3);
    }
}

#[test]
fn every_level_agrees_with_an_f64_loop() {
    let mut random = Random::new(1, "test");
    println!("levels run: {:?}", Cpu::available().iter().map(|cpu| cpu.name()).collect::<Vec<_>>());
    for (cpu, dim) in Cpu::available()
        .into_iter()
        .flat_map(|cpu| (1..=70).chain([300]).map(move |dim| (cpu, dim)))
    {
        let start = [1 + dim % 10, 1 + dim % 6].map(|count| random_rows(count, dim, &mut random));
        let signs: Vec<f32> =
            (0..start[1].len()).map(|k| if k % 3 == 0 { 1.0 } else { -1.0 }).collect();
        let (moved, loss) = step(cpu, &start[0], &start[1], &signs, 0.5);
        let mut expected = start.clone();
        let mut expected_loss = 0.0;
        for (i, x) in start[0].iter().enumerate() {
            for (k, u) in start[1].iter().enumerate() {
                let pair_loss = logistic_loss(x, u, signs[k].into());
                let size = 0.5 * f64::from(signs[k]) * (1.0 - (-pair_loss).exp());
                (0..dim).for_each(|d| expected[0][i][d] += size * u[d]);
                (0..dim).for_each(|d| expected[1][k][d] += size * x[d]);
                expected_loss += pair_loss;
            }
        }
        assert!((loss - expected_loss).abs() < 1e-4, "{} at dim {dim}", cpu.name());
        for (ours, expected) in moved.iter().zip(&expected) {
            let close = |(a, b): (&f32, &f32)| (a - b).abs() < 1e-5;
            assert!(
                ours.padded().iter().zip(matrix(expected).padded()).all(close),
                "{} at dim {dim}",
                cpu.name()
            );
        }
    }
}

#[test]
fn many_tiles_agree_with_finite_differences() {
    let mut random = Random::new(2, "test");
    let start = [13, 16].map(|count| random_rows(count, 9, &mut random));
    let signs: Vec<f32> = (0..16).map(|k| if k == 0 { 1.0 } else { -1.0 }).collect();
    let (moved, _) = step(Cpu::current(), &start[0], &start[1], &signs, 2e-4);
    assert_descends(&start, &moved, [2e-4; 2], |[inputs, outputs]| {
        let pairs = inputs
            .iter()
            .flat_map(|x| outputs.iter().zip(&signs).map(move |(u, &sign)| (x, u, sign)));
        pairs.map(|(x, u, sign)| logistic_loss(x, u, sign.into())).sum()
    });
}

const SENTENCE: [&str; 8] = ["we", "sat", "on", "the", "bank", "of", "the", "river"];
const RATE: f32 = 2e-4;
const DIM: usize = 37;

/// Window 2. The noise exponent makes every negative "the", which is row 0.
fn config(architecture: Architecture) -> Config {
    Config {
        architecture,
        ngrams: None,
        dim: DIM,
        seed: 1,
        stream_seed: 1,
        window: 2,
        shrink_window: false,
        goal: Goal {
            loss: Loss::Negative,
            negatives: 2,
            sharing: NegativeSharing::Pool,
            noise_exponent: 100.0,
        },
        sample: 0.0,
        epochs: 1,
        lr: RATE,
        final_lr: 0.0,
        context_weight: None,
    }
}

fn model(config: Config) -> WindowModel {
    let corpus = Corpus::from_tokens([SENTENCE]).unwrap();
    let control = Control::new();
    let vocabulary = Vocabulary::select(&corpus.keys, &corpus.counts, 1, None).unwrap();
    // So few words would turn the shortcuts off, and these tests are of them too.
    let objective = Objective::new(config.goal, &vocabulary.counts, &vocabulary.counts);
    let pair_by_pair = config.goal.sharing == NegativeSharing::Pair;
    let job = Job::new((&corpus).into(), vocabulary, &control);
    WindowModel { objective, pair_by_pair, ..WindowModel::new(config, &job).unwrap() }
}

/// Trains the given centres of the sentence from `start`.
fn train(model: &WindowModel, start: &[Rows; 2], centres: Range<usize>) -> ([Matrix; 2], Tally) {
    let rows = SENTENCE.map(|word| model.keys.find(&word.into()).unwrap() as u32).into();
    let chunk =
        Chunk { rows, lines: vec![Line { context: 0..8, centres }], tokens: 8, ..Chunk::default() };
    let mut moved = start.each_ref().map(matrix);
    let [input, output] = moved.each_mut().map(Shared::new);
    let mut worker = Worker::new(model, input, output).unwrap();
    let tally = worker.train(&chunk, 0, Random::new(1, "test"), &Watch::default()).unwrap();
    (moved, tally)
}

/// The loss of predicting the row `target` from `x`, by the definitions.
fn prediction_loss(loss: Loss, x: &[f64], output: &Rows, target: usize) -> f64 {
    let score = |u: &Vec<f64>| x.iter().zip(u).map(|(x, u)| x * u).sum::<f64>().exp();
    let node_loss =
        |(node, sign): (u32, f32)| logistic_loss(x, &output[node as usize], sign.into());
    match loss {
        Loss::Negative => {
            logistic_loss(x, &output[target], 1.0) + 2.0 * logistic_loss(x, &output[0], -1.0)
        }
        Loss::Hierarchical => {
            HuffmanTree::new(&[2, 1, 1, 1, 1, 1, 1]).path(target).map(node_loss).sum()
        }
        Loss::Both => {
            let nodes = output[7..].to_vec();
            prediction_loss(Loss::Negative, x, output, target)
                + prediction_loss(Loss::Hierarchical, x, &nodes, target)
        }
        Loss::Softmax => -(score(&output[target]) / output.iter().map(score).sum::<f64>()).ln(),
    }
}

#[test]
fn the_window_of_bank_agrees_with_finite_differences_for_each_objective() {
    use {Architecture::*, Loss::*, NegativeSharing::*};
    let start = [1, 2].map(|seed| random_rows(7, DIM, &mut Random::new(seed, "test")));
    let objectives = [
        (Negative, Pool),
        (Negative, Window),
        (Negative, Pair),
        (Hierarchical, Pool),
        (Softmax, Pool),
    ];
    for (architecture, (loss, negative_sharing)) in
        objectives.into_iter().flat_map(|o| [(SkipGram, o), (Cbow, o)])
    {
        for cpu in Cpu::available() {
            let mut config = config(architecture);
            config.goal = Goal { loss, sharing: negative_sharing, ..config.goal };
            let model = WindowModel { cpu, ..model(config) };
            let row = |word: &str| model.keys.find(&word.into()).unwrap();
            let total = |[input, output]: &[Rows; 2]| {
                let predict = |x: &[f64]| prediction_loss(loss, x, output, row("bank"));
                let context = ["on", "the", "of", "the"].map(|word| &input[row(word)]);
                let mean: Vec<f64> =
                    (0..DIM).map(|d| context.iter().map(|x| x[d] / 4.0).sum()).collect();
                if architecture == Cbow {
                    predict(&mean)
                } else {
                    context.iter().map(|x| predict(x)).sum()
                }
            };
            let (moved, tally) = train(&model, &start, 4..5);
            assert!((tally.loss - total(&start)).abs() < 1e-2);
            // CBOW gives each of the four context rows the mean's whole gradient.
            let factor = if architecture == Cbow { 4.0 } else { 1.0 };
            assert_descends(&start, &moved, [factor * f64::from(RATE), RATE.into()], total);
        }
    }
}

#[test]
fn each_ngram_of_a_word_moves_as_the_plain_word_would() {
    let ngrams = Ngrams { minn: 1, maxn: 3, buckets: 1000 };
    let subword = model(Config { ngrams: Some(ngrams), lr: 0.1, ..config(Architecture::Cbow) });
    let composition = subword.composition.as_ref().unwrap();
    let mut random = Random::new(1, "test");
    let start = [composition.len, 7].map(|rows| random_rows(rows, DIM, &mut random));
    let (words, before) = composition.finish(&matrix(&start[0])).unwrap();
    let composed = (0..7).map(|word| words.row(word).iter().map(|&x| x.into()).collect()).collect();
    let plain = model(Config { lr: 0.1, ..config(Architecture::Cbow) });
    let (plain, plain_tally) = train(&plain, &[composed, start[1].clone()], 1..2);
    let (moved, tally) = train(&subword, &start, 1..2);
    assert!((tally.loss - plain_tally.loss).abs() < 1e-5);

    let mut expected = before.table.all().into_owned();
    for (word, bytes) in subword.keys.iter().enumerate() {
        ngrams.each(bytes, |_, bucket| {
            let row = &mut expected[before.row_of(bucket).unwrap() * DIM..][..DIM];
            (0..DIM).for_each(|d| row[d] += plain[0].row(word)[d] - words.row(word)[d]);
        });
    }
    let after = composition.finish(&moved[0]).unwrap().1.table;
    assert!(expected != *before.table.all());
    assert!(expected.iter().zip(&*after.all()).all(|(a, b)| (a - b).abs() < 1e-5));
}

#[test]
fn the_sentence_has_26_pairs_and_8_windows() {
    let zeros = [0, 1].map(|_| vec![vec![0.0; DIM]; 7]);
    for (architecture, predictions) in [(Architecture::SkipGram, 26), (Architecture::Cbow, 8)] {
        let (_, tally) = train(&model(config(architecture)), &zeros, 0..8);
        assert_eq!(tally.examples, predictions);
        assert!((tally.loss / predictions as f64 - 3.0 * 2f64.ln()).abs() < 1e-5);
    }
}
