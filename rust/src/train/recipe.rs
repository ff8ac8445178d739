//! What each trainer provides: its settings by name, and a method for a job.

use super::job::Job;
use super::settings::SettingInfo;
use crate::base::error::{Error, Result};
use crate::corpus::{CooccurrenceOptions, Corpus, Origin};
use crate::train::run::{AnyMethod, Outcome};
use serde_json::{Map, Value};

/// Access to settings by name. `trainer!` implements it.
pub trait Settings {
    fn model(&self) -> &'static str;
    fn describe(&self) -> Vec<SettingInfo>;
    fn values(&self) -> Map<String, Value>;
    fn set(&mut self, name: &str, value: &Value) -> Result<()>;
    fn check_ranges(&self) -> Result<()>;
    /// `min_count` and `max_vocab`.
    fn vocabulary_limits(&self) -> (u64, Option<usize>);

    /// Sets a setting that was left automatic.
    fn fill_in(&mut self, name: &str, value: Value) -> Result<()> {
        if self.values().get(name).is_some_and(Value::is_null) {
            self.set(name, &value)
        } else {
            Ok(())
        }
    }

    /// The settings and the model's name, as vectors and checkpoints keep them.
    fn description(&self) -> Map<String, Value> {
        self.values().into_iter().chain([("model".into(), self.model().into())]).collect()
    }
}

/// What is particular to one trainer.
pub trait Recipe: Settings {
    type Output: Outcome;

    /// Checks settings against each other.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// Whether it can train on co-occurrence counts in place of a corpus.
    fn takes_counts(&self) -> bool {
        false
    }

    /// Whether it takes tokens for events, and so obeys their weights.
    fn takes_events(&self) -> bool {
        false
    }

    /// Whether word vectors are its aim, so that `init` means going on with them.
    fn learns_words(&self) -> bool {
        true
    }

    /// Whether `min_count` and `max_vocab` apply to the corpus's words as they are.
    fn selects_words(&self) -> bool {
        true
    }

    /// `min_count`, unless it is given.
    fn usual_min_count(&self, corpus: &Corpus, _has_init: bool) -> u64 {
        if corpus.origin == Origin::Walks { 1 } else { super::USUAL_MIN_COUNT }
    }

    /// Whether its threads write to the same rows, so that their timing changes the result.
    fn has_races(&self) -> bool {
        true
    }

    /// How machines share its work, if they can.
    fn division(&self) -> Option<Division> {
        None
    }

    /// Fills in the settings that depend on the corpus, and prepares to train.
    fn prepare(&mut self, job: &Job) -> Result<AnyMethod<'static, Self::Output>>;

    /// Sets the given settings, and checks them all.
    fn set_all(&mut self, settings: &Map<String, Value>) -> Result<()> {
        // A result's settings name their model too.
        if let Some(model) = settings.get("model").filter(|&model| model != self.model()) {
            let fault =
                format!("these are settings of the model {model}: give them to its trainer");
            return Err(Error::Setting(fault));
        }
        let mut own = settings.iter().filter(|&(name, _)| name != "model");
        own.try_for_each(|(name, value)| self.set(name, value))?;
        self.check_ranges()?;
        self.check()
    }
}

/// What each machine of a cluster trains on.
pub enum Division {
    /// Its own part of the text.
    Text,
    /// Some rows of the co-occurrences in all of the text.
    Cells(CellDivision),
}

pub struct CellDivision {
    pub counting: CooccurrenceOptions,
    pub most_parts: usize,
    /// From a word's row and the number of parts, the part that trains its cells.
    pub part_of: fn(usize, usize) -> usize,
}
