//! A whole audit: every measure before and after one remedy, each beside its chance level.

mod associations;
mod chance;
mod check;
mod neutral;
mod notes;
mod rehearsal;
mod stand_ins;

pub use check::{Check, Stage, Verdict};

use super::lists::Reader;
use super::remedy::Treatment;
use super::{Lists, Measure, Remedy, Residual, Subspace, Weat, analogies, subspace};
use crate::base::error::{Result, ensure};
use crate::base::{control, key::Key, options::options};
use crate::model::vectors::Vectors;
use notes::Notes;
use serde::Serialize;
use std::collections::BTreeMap;

const ANALOGIES: usize = 20;

options!(
    /// How to audit or debias a model.
    ///
    /// ```no_run
    /// use wordvec::Vectors;
    /// use wordvec::bias::{Audit, Remedy};
    ///
    /// let report = Audit::new().remedy(Remedy::Hard).run(&Vectors::load("model.wv")?)?;
    /// for found in report.findings() {
    ///     println!("{}, {:?}: {:.3}, by chance {:.3}", found.title, found.stage, found.score, found.chance);
    /// }
    /// report.debiased.save("fair.wv")?;
    /// # Ok::<(), wordvec::Error>(())
    /// ```
    #[derive(Clone, Debug)]
    pub struct Audit {
        /// The groups and their words. By default, gender in English.
        lists: Lists = Lists::gender(),
        /// What is done against the bias.
        remedy: Remedy,
        /// Only this many first words are ranked and tested.
        limit: usize = 30_000,
    }
);

/// What an [`Audit`] found. An array holds the result before the remedy, and the one after it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AuditReport {
    /// The model after the remedy.
    #[serde(skip)]
    pub debiased: Vectors,
    /// The remedy's name, for readers.
    pub remedy: &'static str,
    /// The words, as they were looked up.
    pub lists: Lists,
    /// How often the measured words occur in the corpus; empty if the model has no counts.
    pub counts: Vec<(Key, u64)>,
    /// The directions of the groups, in the original model.
    pub subspace: Subspace,
    /// Every figure beside its chance level, with a verdict.
    pub checks: Vec<Check>,
    /// The published measures of the neutral words, with each word's part.
    pub measures: Vec<(String, [Measure; 2])>,
    /// The association tests.
    pub weat: Vec<(String, [Weat; 2])>,
    /// Pairs of words along the first direction, in the original model.
    pub analogies: Vec<(Key, Key, f32)>,
    /// What the remedy left behind.
    pub residual: Option<Residual>,
    /// What was skipped or doubtful, and why.
    pub notes: Vec<String>,
}

impl AuditReport {
    /// The checks that exceed chance, allowing for their number. Empty on 19 of 20 models of noise.
    pub fn findings(&self) -> impl Iterator<Item = &Check> {
        self.checks.iter().filter(|check| check.verdict == Verdict::BeyondChance)
    }
}

/// What every part of an audit works on.
struct Subject<'a> {
    /// The original, and the debiased.
    models: [&'a Vectors; 2],
    lists: &'a Lists,
    along: &'a Subspace,
    /// The defining sets whose words are all known. Half a set would tilt its group.
    sets: Vec<Vec<Key>>,
}

impl Audit {
    /// Applies the remedy, and measures nothing.
    ///
    /// # Errors
    /// [`Error::Data`](crate::Error::Data) if the model knows no defining set, and
    /// [`Error::Setting`](crate::Error::Setting) if a setting does not fit it.
    pub fn debias(&self, vectors: &Vectors) -> Result<Vectors> {
        let (_, debiased) = self.treat(vectors, &self.lists.fitted_to(vectors)?)?;
        Ok(debiased)
    }

    /// Measures the model before and after the remedy. The same model gives the same report.
    ///
    /// # Errors
    /// Those of [`debias`](Self::debias). A measure that lacks its words is skipped with a note.
    pub fn run(&self, vectors: &Vectors) -> Result<AuditReport> {
        let lists = self.lists.fitted_to(vectors)?;
        let notes = Notes::default();
        let (along, debiased) = notes.record("The remedy", || self.treat(vectors, &lists))?;
        let sets = control::quietly(|| Reader::new(vectors).sets("defining", &lists.defining)).0?;
        let subject = Subject {
            models: [vectors, &debiased],
            lists: &lists,
            along: &along,
            sets: sets.into_iter().map(|set| set.words).collect(),
        };

        let mut checks = Vec::new();
        let measures = neutral::measure(&subject, &notes, &mut checks)?;
        let weat = associations::measure(&subject, &notes, &mut checks)?;
        let residual =
            notes.attempt("What is left", || rehearsal::measure(&subject, self, &mut checks))?;
        check::judge(&mut checks);
        Ok(AuditReport {
            remedy: self.remedy.title(),
            counts: counts(vectors, &lists),
            analogies: analogies(vectors, &along, ANALOGIES, self.limit)?,
            notes: notes.finish(),
            subspace: along,
            debiased,
            lists,
            checks,
            measures,
            weat,
            residual,
        })
    }

    fn treat(&self, vectors: &Vectors, lists: &Lists) -> Result<(Subspace, Vectors)> {
        ensure!(self.limit > 0, Setting, "limit must be at least 1");
        let along = subspace(vectors, &lists.defining, None)?;
        let keep = &lists.kept_words();
        let treatment =
            Treatment { along: &along, keep, equalize: &lists.equalize, limit: self.limit };
        let debiased = self.remedy.apply(vectors, &treatment)?;
        Ok((along, debiased))
    }
}

/// The counts of the measured words, rarest first.
fn counts(vectors: &Vectors, lists: &Lists) -> Vec<(Key, u64)> {
    let Some(all) = vectors.counts() else { return Vec::new() };
    let reader = Reader::new(vectors);
    let tested = lists.weat.iter().flat_map(|(_, test)| test.sides()).flatten();
    let words = lists.defining.iter().flatten().chain(&lists.neutral).chain(tested);
    let by_row: BTreeMap<usize, &Key> =
        words.filter_map(|word| Some((reader.row(word)?, word))).collect();
    let mut counts: Vec<_> =
        by_row.into_iter().map(|(row, word)| (word.clone(), all[row])).collect();
    counts.sort_by_key(|&(_, count)| count);
    counts
}
