//! A model of what comes next in a sequence of items.
//!
//! It has three parts: vectors that are trained to predict the next item, the counts of each item's
//! commonest neighbours, and a rule that weighs the two, which is fitted to held-out items.

mod counting;
mod rule;
mod sequences;
mod softmax;

use super::settings::trainer;
use super::{Job, Recipe};
use crate::base::control;
use crate::base::error::{Result, ensure};
use crate::corpus::Corpus;
use crate::model::query::recommend::Rule;
use crate::model::vectors::{Provenance, Vectors};
use crate::train::run::{AnyMethod, Method, run};
use sequences::Sequences;
use softmax::Model;

/// Among this many events the held-out ones are not missed, so the model is not trained again.
const PLENTY_OF_EVENTS: u64 = 5_000_000;

trainer!(@all
    /// A vector for each item of some sequences, such as orders or sessions, trained so that
    /// [`Vectors::recommend`] finds the next one. The weights of that rule are chosen on held-out items.
    Recommender as "recommender" -> Vectors {
        /// The length of each vector.
        dim: usize = 128, in [1, 65_536];
        /// Items that occur fewer times are left out. By default 1.
        min_count: Option<u64> = None, in [0, 1e18];
        /// Keep at most this many of the commonest items.
        max_vocab: Option<usize> = None, in [2, 1e18];
        /// The start of all random streams.
        seed: u64 = 1;
        /// How many earlier items predict the next one. Pairs are counted twice as far apart.
        window: usize = 10, in [1, 1000];
        /// The other items that each is set against. A few hundred events share them.
        negatives: usize = 256, in [1, 10_000];
        /// Cosines are divided by this. A higher one gives smoother vectors.
        temperature: f64 = 0.12, in [0.01, 10];
        /// Passes over the events. By default 5, and fewer for millions of events.
        epochs: Option<usize> = None, in [1, 1e6];
        /// The learning rate at the start. It falls in a straight line to zero.
        lr: f64 = 0.1, in [1e-12, 1e6];
        /// Each item keeps its counts with at most this many others.
        pairs: usize = 100, in [0, 10_000];
        /// In a history, the item that came `n`th last counts 1 over `n` to this power.
        recency: Option<f64> = None, in [0, 10];
        /// The weight of the logarithm of an item's count.
        popularity: Option<f64> = None, in [-10, 10];
        /// The weight of the counts of pairs, beside the vectors.
        pair_weight: Option<f64> = None, in [0, 1000];
        /// What "b before a" says for b after a, where "b after a" says 1.
        backward: Option<f64> = None, in [0, 10];
    }
);

impl Recommender {
    fn rule_settings(&self) -> [Option<f64>; 4] {
        [self.recency, self.popularity, self.pair_weight, self.backward]
    }

    /// The given weights, and the usual ones for the rest.
    fn rule(&self) -> Rule {
        let usual = Rule::USUAL;
        Rule {
            temperature: self.temperature,
            recency: self.recency.unwrap_or(usual.recency),
            popularity: self.popularity.unwrap_or(usual.popularity),
            pair_weight: self.pair_weight.unwrap_or(usual.pair_weight),
            backward: self.backward.unwrap_or(usual.backward),
        }
    }

    /// Takes that rule's weights for those that are open.
    fn fill_in_rule(&mut self, rule: Rule) {
        self.recency.get_or_insert(rule.recency);
        self.popularity.get_or_insert(rule.popularity);
        self.pair_weight.get_or_insert(rule.pair_weight);
        self.backward.get_or_insert(rule.backward);
    }
}

/// Little data need more passes, to make enough steps.
pub fn usual_epochs(events: u64) -> f64 {
    let events = events as f64;
    (5.0 * (2e6 / events).powf(0.3)).clamp(2.0, 5.0).max((50_000.0 / events).min(50.0))
}

impl Recipe for Recommender {
    type Output = Vectors;

    fn usual_min_count(&self, _: &Corpus, _: bool) -> u64 {
        1
    }

    fn has_races(&self) -> bool {
        false
    }

    fn takes_events(&self) -> bool {
        true
    }

    fn prepare(&mut self, job: &Job) -> Result<AnyMethod<'static, Vectors>> {
        let corpus = job.corpus()?;
        job.vocabulary.require_pairs(corpus)?;
        ensure!(
            job.pretrained.is_none(),
            Setting,
            "init holds documents: give it a model of items"
        );
        self.epochs.get_or_insert(usual_epochs(corpus.tokens()).round() as usize);
        if let Some(old) = job.init.as_ref().filter(|init| init.vectors.pairs.is_some()) {
            self.fill_in_rule(Rule::of(&old.vectors)?);
        }
        let all = Sequences::new(corpus, &job.vocabulary)?;
        if self.rule_settings().contains(&None) {
            let trial = Model::new(self, all.without_some_last(self.seed)?, job)?;
            if corpus.tokens() >= PLENTY_OF_EVENTS {
                return Ok(trial.boxed());
            }
            let chosen = match trial.has_much_to_learn() {
                true => Rule::of(&run(
                    &trial.boxed(),
                    None,
                    None,
                    &Provenance::default(),
                    &|_| Ok(()),
                )?)?,
                false => self.rule(),
            };
            self.fill_in_rule(chosen);
        }
        control::report()?;
        Ok(Model::new(self, all, job)?.boxed())
    }
}
