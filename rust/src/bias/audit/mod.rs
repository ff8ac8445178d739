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
use crate::error::{Result, ensure};
use crate::{Control, Key, Vectors};
use notes::Notes;
use serde::Serialize;
use std::collections::BTreeMap;

const ANALOGIES: usize = 20;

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
    lists: Lists,
    remedy: Remedy,
    limit: usize,
}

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

impl Default for Audit {
    fn default() -> Self {
        Self { lists: Lists::gender(), remedy: Remedy::default(), limit: 30_000 }
    }
}

impl Audit {
    /// Gender in English, hard debiasing, and the first 30,000 words.
    pub fn new() -> Self {
        Self::default()
    }

    /// The groups and their words.
    pub fn lists(self, lists: Lists) -> Self {
        Self { lists, ..self }
    }

    /// The remedy to apply.
    pub fn remedy(self, remedy: Remedy) -> Self {
        Self { remedy, ..self }
    }

    /// Only this many first words are ranked and tested. All words are treated.
    pub fn limit(self, limit: usize) -> Self {
        Self { limit, ..self }
    }

    /// Applies the remedy, and measures nothing.
    ///
    /// # Errors
    /// [`Error::Data`](crate::Error::Data) if the model knows no defining set, and
    /// [`Error::Setting`](crate::Error::Setting) if a setting does not fit it.
    pub fn debias(&self, vectors: &Vectors) -> Result<Vectors> {
        self.debias_with(vectors, &Control::new())
    }

    /// [`debias`](Self::debias), with threads, warnings and cancellation.
    ///
    /// # Errors
    /// Those of [`debias`](Self::debias), and any that a callback returns.
    pub fn debias_with(&self, vectors: &Vectors, control: &Control) -> Result<Vectors> {
        let (_, debiased) = self.treat(vectors, &self.lists.fitted_to(vectors)?, control)?;
        Ok(debiased)
    }

    /// Measures the model before and after the remedy. The same model gives the same report.
    ///
    /// # Errors
    /// Those of [`debias`](Self::debias). A measure that lacks its words is skipped with a note.
    pub fn run(&self, vectors: &Vectors) -> Result<AuditReport> {
        self.run_with(vectors, &Control::new())
    }

    /// [`run`](Self::run), with threads, warnings and cancellation.
    ///
    /// # Errors
    /// Those of [`run`](Self::run), and any that a callback returns.
    pub fn run_with(&self, vectors: &Vectors, control: &Control) -> Result<AuditReport> {
        let lists = self.lists.fitted_to(vectors)?;
        let notes = Notes::new(control);
        let (along, debiased) =
            notes.record("The remedy", |part| self.treat(vectors, &lists, part))?;
        let sets = Reader::new(vectors, &Control::new()).sets("defining", &lists.defining)?;
        let subject = Subject {
            models: [vectors, &debiased],
            lists: &lists,
            along: &along,
            sets: sets.into_iter().map(|set| set.words).collect(),
        };

        let mut checks = Vec::new();
        let measures = neutral::measure(&subject, &notes, &mut checks)?;
        let weat = associations::measure(&subject, &notes, &mut checks)?;
        let residual = notes.attempt("What is left", |part| {
            rehearsal::measure(&subject, self, part, &mut checks)
        })?;
        check::judge(&mut checks);
        Ok(AuditReport {
            remedy: self.remedy.title(),
            counts: counts(vectors, &lists, control),
            analogies: analogies(vectors, &along, ANALOGIES, self.limit, control)?,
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

    fn treat(
        &self,
        vectors: &Vectors,
        lists: &Lists,
        control: &Control,
    ) -> Result<(Subspace, Vectors)> {
        ensure!(self.limit > 0, Setting, "limit must be at least 1");
        let along = subspace(vectors, &lists.defining, None, control)?;
        let keep = &lists.kept_words();
        let treatment =
            Treatment { along: &along, keep, equalize: &lists.equalize, limit: self.limit };
        let debiased = self.remedy.apply(vectors, &treatment, control)?;
        Ok((along, debiased))
    }
}

/// The counts of the measured words, rarest first.
fn counts(vectors: &Vectors, lists: &Lists, control: &Control) -> Vec<(Key, u64)> {
    let Some(all) = vectors.counts() else { return Vec::new() };
    let reader = Reader::new(vectors, control);
    let tested = lists.weat.iter().flat_map(|(_, test)| test.sides()).flatten();
    let words = lists.defining.iter().flatten().chain(&lists.neutral).chain(tested);
    let by_row: BTreeMap<usize, &Key> =
        words.filter_map(|word| Some((reader.row(word)?, word))).collect();
    let mut counts: Vec<_> =
        by_row.into_iter().map(|(row, word)| (word.clone(), all[row])).collect();
    counts.sort_by_key(|&(_, count)| count);
    counts
}
