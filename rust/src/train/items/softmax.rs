//! Vectors that predict the next item, by a sampled softmax over cosines.
//!
//! The query is the sum of the earlier items' vectors, the latest weighing most. An item has one
//! vector for both roles, which sparse data learn far better than two. A batch of events shares its
//! negatives, so its scores are one matrix product. The batches of a step all read the same
//! vectors, and their changes are then added in order, so any number of threads give the same bits.

use super::Recommender;
use super::counting::count_pairs;
use super::rule::fit_rule;
use super::sequences::Sequences;
use crate::base::control::{self, Watch};
use crate::base::error::Result;
use crate::base::math::matrix::Matrix;
use crate::base::math::products::{multiply, view};
use crate::model::vectors::{Table, Vectors};
use crate::text::keys::Keys;
use crate::train::run::{Method, Plan, Tally, state};
use crate::train::{Job, decayed, init::Init};
use hashbrown::HashMap;
use rayon::prelude::*;
use std::ops::Range;
use wordvec_kernels::dense;
use wordvec_kernels::random::{AliasTable, Permutation, Random};

/// A batch has this many pieces of the stream, each of as many places.
const PIECE: usize = 16;
/// A step has as many batches as leave an epoch this many steps.
const FEWEST_STEPS: usize = 160;
const MOST_BATCHES: usize = 64;
const NOISE_EXPONENT: f64 = 0.75;
const START_BOUND: f32 = 0.035;
/// Where each item's sum of squared gradients starts.
const LEAST_SQUARES: f32 = 1e-3;

state!(Items {
    vectors,
    /// Each item's sum of squared gradients, whose root divides its steps (AdaGrad).
    squares
});

pub struct Model {
    settings: Recommender,
    sequences: Sequences,
    keys: Keys,
    init: Option<Init>,
    noise: AliasTable,
    /// The batches of a step.
    batches: usize,
    budget: usize,
}

/// A batch's sum of gradients for each item that it has.
#[derive(Default)]
struct Gradients {
    place_of: HashMap<u32, usize>,
    values: Vec<f32>,
}

impl Gradients {
    fn add(&mut self, row: u32, factor: f32, gradient: &[f32]) {
        let end = self.values.len();
        let place = *self.place_of.entry(row).or_insert(end);
        self.values.resize(end.max(place + gradient.len()), 0.0);
        dense::add_scaled(&mut self.values[place..], factor, gradient);
    }
}

/// Unit vectors end to end, with the lengths that they had.
#[derive(Default)]
struct Units {
    values: Vec<f32>,
    inverses: Vec<f32>,
}

impl Units {
    fn push(&mut self, vector: &[f32]) {
        let inverse = dense::inverse(dense::norm(vector));
        self.values.extend(vector.iter().map(|x| x * inverse));
        self.inverses.push(inverse);
    }

    /// From gradients by the unit vectors to those by the vectors that they were made from.
    fn pull_back(&self, gradients: &mut [f32], dim: usize) {
        let all = gradients.chunks_mut(dim).zip(self.values.chunks(dim)).zip(&self.inverses);
        for ((gradient, unit), &inverse) in all {
            dense::add_scaled(gradient, -dense::dot(gradient, unit), unit);
            dense::scale(gradient, inverse);
        }
    }
}

impl Model {
    pub fn new(settings: &Recommender, sequences: Sequences, job: &Job) -> Result<Self> {
        let counts = job.vocabulary.counts.iter();
        let noise = Vec::from_iter(counts.map(|&count| (count.max(1) as f64).powf(NOISE_EXPONENT)));
        Ok(Self {
            settings: settings.clone(),
            batches: (sequences.len() / (PIECE * PIECE * FEWEST_STEPS)).clamp(1, MOST_BATCHES),
            sequences,
            keys: job.vocabulary.keys.clone(),
            init: job.init.clone(),
            noise: AliasTable::new(&noise),
            budget: control::budget() / 4,
        })
    }

    /// Whether enough is held out for a choice.
    pub fn has_much_to_learn(&self) -> bool {
        self.sequences.held_out.len() >= 20
    }

    fn pieces(&self) -> usize {
        self.sequences.len().div_ceil(PIECE)
    }

    /// The events that predict the one at a place, with their shares of the query.
    fn context(&self, at: usize, target: u32) -> impl Iterator<Item = (u32, f32)> {
        let before = self.sequences.before(at, self.settings.window).zip(1..);
        // An item is never recommended after itself, and would be trivial to predict.
        before
            .filter(move |((row, _), _)| *row != target)
            .map(|((row, weight), age)| (row, weight / age as f32))
    }

    /// The gradients of the loss of the events at some places, times the temperature.
    fn batch(
        &self,
        vectors: &Matrix,
        places: impl Iterator<Item = usize>,
        mut random: Random,
    ) -> (Gradients, Tally) {
        let Recommender { dim, negatives, .. } = self.settings;
        let sharpness = self.settings.temperature.recip() as f32;
        let (mut queries, mut targets, mut others) =
            (Units::default(), Units::default(), Units::default());
        let (mut events, mut query, mut tally) = (Vec::new(), vec![0.0; dim], Tally::default());
        for at in places {
            tally.tokens += u64::from(!self.sequences.is_end(at));
            let Some((target, weight)) = self.sequences.at(at) else { continue };
            query.fill(0.0);
            let add =
                |(row, share)| dense::add_scaled(&mut query, share, vectors.row(row as usize));
            if self.context(at, target).map(add).count() > 0 {
                queries.push(&query);
                targets.push(vectors.row(target as usize));
                events.push((at, target, weight));
            }
        }
        let mut gradients = Gradients::default();
        if events.is_empty() {
            return (gradients, tally);
        }
        let drawn = Vec::from_iter(self.noise.draw_many(negatives, &mut random));
        drawn.iter().for_each(|&row| others.push(vectors.row(row as usize)));

        // Scores become the slopes of the loss.
        let mut slopes = vec![0.0; events.len() * negatives];
        multiply(&mut slopes, view(&queries.values, dim), view(&others.values, dim).transpose());
        let pairs = || queries.values.chunks(dim).zip(targets.values.chunks(dim));
        let mut own_slopes = Vec::new();
        for ((scores, (query, target)), event) in
            slopes.chunks_mut(negatives).zip(pairs()).zip(&events)
        {
            dense::scale(scores, sharpness);
            let lead = dense::softmax(scores) - sharpness * dense::dot(query, target);
            let miss = event.2 / (1.0 + (-lead).exp());
            dense::scale(scores, miss);
            own_slopes.push(-miss);
            tally.loss += f64::from(lead.max(0.0) + (-lead.abs()).exp().ln_1p());
            tally.examples += 1;
        }

        let (mut by_query, mut by_other) =
            (vec![0.0; events.len() * dim], vec![0.0; negatives * dim]);
        multiply(&mut by_query, view(&slopes, negatives), view(&others.values, dim));
        multiply(&mut by_other, view(&slopes, negatives).transpose(), view(&queries.values, dim));
        let mut by_target = Vec::with_capacity(by_query.len());
        for ((by_query, (query, target)), &slope) in
            by_query.chunks_mut(dim).zip(pairs()).zip(&own_slopes)
        {
            dense::add_scaled(by_query, slope, target);
            by_target.extend(query.iter().map(|x| slope * x));
        }
        queries.pull_back(&mut by_query, dim);
        targets.pull_back(&mut by_target, dim);
        others.pull_back(&mut by_other, dim);
        for (&(at, target, _), (by_query, by_target)) in
            events.iter().zip(by_query.chunks(dim).zip(by_target.chunks(dim)))
        {
            gradients.add(target, 1.0, by_target);
            self.context(at, target).for_each(|(row, share)| gradients.add(row, share, by_query));
        }
        drawn.iter().zip(by_other.chunks(dim)).for_each(|(&row, own)| gradients.add(row, 1.0, own));
        (gradients, tally)
    }

    /// Each thread takes some items, and the batches in order.
    fn descend(&self, items: &mut Items, batches: &[Gradients], rate: f32) {
        let (dim, stride, of_squares) =
            (self.settings.dim, items.vectors.stride(), items.squares.stride());
        let in_order = |own: &Gradients| {
            let mut places =
                Vec::from_iter(own.place_of.iter().map(|(&row, &at)| (row as usize, at)));
            places.sort_unstable();
            places
        };
        let places: Vec<_> = batches.par_iter().map(in_order).collect();
        let share = self.keys.len().div_ceil(16 * rayon::current_num_threads());
        let parts = items.vectors.padded_mut().par_chunks_mut(share * stride);
        let parts = parts.zip(items.squares.padded_mut().par_chunks_mut(share * of_squares));
        parts.enumerate().for_each(|(part, (vectors, squares))| {
            for (batch, places) in batches.iter().zip(&places) {
                let before = |part: usize| places.partition_point(|own| own.0 < part * share);
                for &(row, place) in &places[before(part)..before(part + 1)] {
                    let (gradient, at) = (&batch.values[place..][..dim], row % share);
                    squares[at * of_squares] += dense::dot(gradient, gradient) / dim as f32;
                    let pace = self.init.as_ref().map_or(1.0, |init| init.evidence()[row].pace());
                    let factor = -rate * pace / (LEAST_SQUARES + squares[at * of_squares]).sqrt();
                    dense::add_scaled(&mut vectors[at * stride..], factor, gradient);
                }
            }
        });
    }
}

impl Method for Model {
    type State = Items;
    type Output = Vectors;

    fn plan(&self) -> Plan {
        Plan {
            epochs: self.settings.epochs.unwrap_or(1),
            steps: self.pieces().div_ceil(PIECE * self.batches),
            round: FEWEST_STEPS,
            rounds: None,
            unit: "events",
            units: self.sequences.events(),
            loss_ceiling: f64::MAX,
        }
    }

    fn start(&self, _: &Watch) -> Result<Items> {
        let Recommender { dim, seed, .. } = self.settings;
        let mut vectors =
            Matrix::uniform(self.keys.len(), dim, START_BOUND, &Random::new(seed, "input"))?;
        self.init.iter().for_each(|init| init.copy_rows(&init.vectors.table, &mut vectors));
        Ok(Items { vectors, squares: Matrix::zeros(self.keys.len(), 1)? })
    }

    fn train(
        &self,
        items: &mut Items,
        epoch: usize,
        steps: Range<usize>,
        watch: &Watch,
    ) -> Result<Tally> {
        let (plan, random) =
            (self.plan(), Random::new(self.settings.seed, "train").branch(epoch as u64));
        let order = Permutation::new(self.pieces(), random.branch(u64::MAX));
        let mut total = Tally::default();
        for step in steps {
            watch.check()?;
            let batch = |batch: usize| {
                let starts =
                    (batch * PIECE..self.pieces()).take(PIECE).map(|turn| PIECE * order.at(turn));
                let places = starts.flat_map(|start| (start..self.sequences.len()).take(PIECE));
                self.batch(&items.vectors, places, random.branch(batch as u64))
            };
            let batches = (step * self.batches..(step + 1) * self.batches).into_par_iter();
            let (gradients, tallies): (Vec<_>, Vec<_>) = batches.map(batch).unzip();
            let done = step as f32 / plan.steps as f32;
            self.descend(
                items,
                &gradients,
                decayed(self.settings.lr as f32, epoch, done, plan.epochs),
            );
            let tally: Tally = tallies.into_iter().sum();
            watch.advance(tally.tokens);
            total += tally;
        }
        Ok(total)
    }

    fn finish(&self, items: Items, watch: &Watch) -> Result<Vectors> {
        let Self { settings, sequences, init, .. } = self;
        let mut vectors = Vectors::from_parts(self.keys.clone(), Table::from_matrix(items.vectors));
        let sizes = (2 * settings.window, settings.pairs);
        vectors.pairs = Some(count_pairs(sequences, sizes, init.as_ref(), self.budget, watch)?);
        let rule = match vectors.table.is_finite() {
            true => fit_rule(&vectors, settings, sequences, watch)?,
            false => settings.rule(),
        };
        vectors.settings = rule.settings();
        Ok(vectors)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::corpus::{Corpus, vocabulary::Vocabulary};

    #[test]
    fn the_gradients_are_those_of_the_loss() {
        let corpus = Corpus::from_tokens([[1, 2, 3, 4], [4, 2, 5, 2]]).unwrap();
        let vocabulary = Vocabulary { keys: corpus.keys.clone(), counts: corpus.counts.clone() };
        let sequences = Sequences::new(&corpus, &vocabulary).unwrap();
        let settings = Recommender::new().dim(3).negatives(4).temperature(0.5);
        let model =
            Model::new(&settings, sequences, &Job::new((&corpus).into(), vocabulary)).unwrap();
        let mut vectors = Matrix::uniform(5, 3, 1.0, &Random::new(1, "test")).unwrap();
        let batch = |vectors: &Matrix| model.batch(vectors, 0..10, Random::new(2, "test"));
        let (gradients, _) = batch(&vectors);
        for (row, column) in (0..5).flat_map(|row| (0..3).map(move |column| (row, column))) {
            let [above, below, _] = [0.01, -0.02, 0.01].map(|change| {
                vectors.row_mut(row)[column] += change;
                batch(&vectors).1.loss as f32
            });
            let found = gradients.values[gradients.place_of[&(row as u32)] + column] / 0.5;
            assert!((found - (above - below) / 0.02).abs() < 0.01 * (1.0 + found.abs()));
        }
    }
}
