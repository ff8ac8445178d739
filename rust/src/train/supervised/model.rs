//! Stochastic gradient descent over shuffled texts.

use super::calibrate::calibrate;
use super::counted::Rows as _;
use super::layout::Layout;
use super::texts::Texts;
use super::{direct, layered};
use crate::base::control::Watch;
use crate::base::{error::Result, math::matrix::Matrix};
use crate::model::classifier::features::Found;
use crate::model::classifier::{Classifier, LabelLoss, calibration::Calibration, rows::Rows};
use crate::model::vectors::{Provenance, Table, Vectors};
use crate::train::run::{Method, Outcome, Plan, Tally, state};
use crate::train::{Loss, NegativeSharing, decayed, objective::Goal, steps::share_steps};
use std::ops::Range;
use wordvec_kernels::arithmetic::Floats;
use wordvec_kernels::hogwild::{MAX_OUTPUTS, Shared};
use wordvec_kernels::huffman::HuffmanTree;
use wordvec_kernels::objective::Objective;
use wordvec_kernels::random::{Permutation, Random};
use wordvec_kernels::simd::{Cpu, with_simd};

const TEXTS_PER_STEP: usize = 256;

#[derive(Clone, Copy)]
pub struct Config {
    /// `None` for a column for each label, and no layer.
    pub dim: Option<usize>,
    /// Whether rare features have weights for only the labels that they meet.
    pub is_sparse: bool,
    pub seed: u64,
    pub loss: LabelLoss,
    pub negatives: usize,
    pub epochs: usize,
    pub lr: f32,
    pub is_balanced: bool,
}

state!(Layers {
    input,
    /// The layer, or else the weights of partial rows.
    output
});

enum Shape {
    Direct(Layout),
    /// With the objective of a loss that scores only some labels.
    Layered(Option<Objective>),
}

pub struct Model {
    pub config: Config,
    pub texts: Texts,
    /// From trials. A model whose texts hold some out is calibrated on those instead.
    pub calibration: Option<Calibration>,
    shape: Shape,
    pretrained: Option<Vectors>,
    threads: usize,
}

impl Model {
    pub fn new(
        config: Config,
        texts: Texts,
        pretrained: Option<&Vectors>,
        threads: usize,
        watch: &Watch,
    ) -> Result<Self> {
        let counts = &texts.examples().names.counts;
        // With even noise, the likeliest label also has the highest score.
        let goal = Goal {
            loss: Loss::Negative,
            negatives: config.negatives,
            sharing: Some(NegativeSharing::Pair),
            noise_exponent: 0.0,
        };
        let shape = match config.loss {
            _ if config.is_sparse => Shape::Direct(Layout::sparse(&texts, watch)?),
            _ if config.dim.is_none() => Shape::Direct(Layout::default()),
            LabelLoss::Hierarchical => {
                Shape::Layered(Some(Objective::Hierarchical(HuffmanTree::as_in_fasttext(counts))))
            }
            LabelLoss::Negative => Shape::Layered(Some(goal.objective(counts))),
            _ => Shape::Layered(None),
        };
        // Every text writes the layer, and two threads that are in it at once undo each other's
        // steps. With this many, the others are nearly always at the features.
        let most_threads = match shape {
            Shape::Direct(_) => usize::MAX,
            Shape::Layered(Some(_)) => 1 + texts.usual_features() / counts.len().ilog2() as usize,
            Shape::Layered(None) => 1 + texts.usual_features() / counts.len(),
        };
        let (threads, pretrained) = (threads.min(most_threads), pretrained.cloned());
        Ok(Self { config, texts, calibration: None, shape, pretrained, threads })
    }

    fn labels(&self) -> usize {
        self.texts.examples().names.len()
    }

    /// The texts of a step, each with its learning rate.
    fn turns(&self, epoch: usize, step: usize) -> Vec<(usize, f32)> {
        let Config { seed, lr, epochs, .. } = self.config;
        let len = self.texts.len();
        let order = Permutation::new(len, Random::new(seed, "order").branch(epoch as u64));
        let turns = step * TEXTS_PER_STEP..len.min((step + 1) * TEXTS_PER_STEP);
        let rate = |turn: usize| decayed(lr, epoch, turn as f32 / len as f32, epochs);
        turns.map(|turn| (order.at(turn), rate(turn))).collect()
    }

    /// What trains steps of an epoch on one thread.
    fn worker<'a>(
        &'a self,
        [input, output]: [Shared<'a, f32>; 2],
        epoch: usize,
        watch: &'a Watch,
    ) -> Result<impl FnMut(usize) -> Result<Tally> + 'a> {
        let lesson = (&self.texts, self.config.loss);
        let random = Random::new(self.config.seed, "train").branch(epoch as u64);
        let mut scratch = Matrix::zeros(MAX_OUTPUTS + 2 * layered::BATCH, input.dim())?;
        Ok(move |step: usize| {
            let layers = [input, output, scratch.shared()];
            let texts = &self.turns(epoch, step);
            let tally = with_simd!(Cpu::current(), |simd| match &self.shape {
                Shape::Direct(layout) => {
                    direct::train(lesson, layout, Floats(simd), layers, texts, watch)
                }
                Shape::Layered(sampled) => {
                    let (sampled, random) = (sampled.as_ref(), random.branch(step as u64));
                    layered::train(lesson, sampled, Floats(simd), layers, texts, random, watch)
                }
            })?;
            let tokens = texts.iter().map(|&(text, _)| self.texts.size(text) as u64).sum();
            Ok(Tally { tokens, ..tally })
        })
    }

    /// A whole run on the calling thread, which gives the same bits each time.
    pub fn train_alone(&self, watch: &Watch) -> Result<Layers> {
        let (mut layers, plan) = (self.start(watch)?, self.plan());
        for epoch in 0..plan.epochs {
            let shared = [layers.input.shared(), layers.output.shared()];
            let mut worker = self.worker(shared, epoch, watch)?;
            (0..plan.steps).try_for_each(|step| worker(step).map(drop))?;
        }
        Ok(layers)
    }

    /// Hands on each held-out example with its scores. The model must have no layer.
    pub fn score_held_out(
        &self,
        Layers { input, output }: &Layers,
        watch: &Watch,
        mut take: impl FnMut(usize, &mut [f32]),
    ) -> Result<()> {
        let Shape::Direct(layout) = &self.shape else { unreachable!("trials have no layer") };
        let (mut found, mut scores) = (Found::default(), vec![0.0; self.labels()]);
        for &example in self.texts.fold.held_out() {
            watch.check()?;
            self.texts.find_example(example, &mut found);
            layout.score([input, output], &found.rows, &mut scores);
            take(example, &mut scores);
        }
        Ok(())
    }
}

impl Method for Model {
    type State = Layers;
    type Output = Classifier;

    fn plan(&self) -> Plan {
        Plan {
            epochs: self.config.epochs,
            steps: self.texts.len().div_ceil(TEXTS_PER_STEP),
            round: 256 * self.threads,
            rounds: None,
            unit: "tokens",
            units: self.texts.tokens,
            loss_ceiling: 100.0 * (self.labels() + self.config.negatives) as f64,
        }
    }

    fn start(&self, _: &Watch) -> Result<Layers> {
        let features = &self.texts.features;
        if let Shape::Direct(layout) = &self.shape {
            let [input, output] = layout.zeros(features.len(), self.labels())?;
            return Ok(Layers { input, output });
        }
        let dim = self.config.dim.expect("a model with a layer has a dim");
        let random = Random::new(self.config.seed, "input");
        let mut input = Matrix::uniform(features.len(), dim, 1.0 / dim as f32, &random)?;
        for (word, vector) in self.pretrained.iter().flat_map(Vectors::iter) {
            if let Some(row) = features.words.keys.find_bytes(word) {
                input.row_mut(row).copy_from_slice(&vector);
            }
        }
        Ok(Layers { input, output: Matrix::zeros(self.labels(), dim)? })
    }

    fn train(
        &self,
        Layers { input, output }: &mut Layers,
        epoch: usize,
        steps: Range<usize>,
        watch: &Watch,
    ) -> Result<Tally> {
        let layers = [input.shared(), output.shared()];
        share_steps(steps, self.threads, Some(watch), || self.worker(layers, epoch, watch))
    }

    fn finish(&self, Layers { input, output }: Layers, watch: &Watch) -> Result<Classifier> {
        let (Texts { features, fold, .. }, examples) = (&self.texts, self.texts.examples());
        let table =
            |rows: Range<usize>| Table::from_rows(rows.map(|row| input.row(row)), input.dim());
        let words = features.words.len();
        let rows = match &self.shape {
            Shape::Direct(layout) if !layout.is_dense() => {
                Rows::Sparse(layout.to_sparse(&input, &output)?)
            }
            _ => Rows::Dense([table(0..words)?, table(words..features.len())?], None),
        };
        drop(input);
        let mut model = Classifier {
            features: features.clone(),
            rows,
            labels: examples.names.clone(),
            output: self.config.dim.map(|_| Table::from_matrix(output)),
            loss: self.config.loss,
            calibration: self.calibration.clone(),
            record: Provenance::default(),
        };
        if !fold.held_out().is_empty() && model.is_finite() {
            model.calibration =
                Some(calibrate(&model, examples, fold, self.config.is_balanced, watch)?);
        }
        Ok(model)
    }
}

impl Outcome for Classifier {
    fn is_finite(&self) -> bool {
        self.rows.is_finite() && self.output.iter().all(Table::is_finite)
    }

    fn keep(&mut self, mut record: Provenance) {
        // It is fitted with the probabilities, which may be after the other settings were chosen.
        let given = record.settings.get_mut("threshold");
        if let Some((given, calibration)) = given.zip(self.calibration.as_mut()) {
            calibration.threshold = given.as_f64().or(calibration.threshold);
            *given = calibration.threshold.into();
        }
        self.record = record;
    }

    fn word_vectors(&mut self) -> Option<&mut Vectors> {
        None
    }

    fn into_vectors(self) -> Result<Vectors> {
        self.vectors()
    }
}
