//! One figure of an audit beside its chance level, and the verdict on it.

use super::chance::Chance;
use crate::base::math::statistics::{FALSE_DISCOVERY_RATE, q_values};
use serde::Serialize;

/// A test that cannot give a p-value this low could not pass among the others.
const NEEDED_P: f64 = 0.01;

/// Which model a figure is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// The original.
    Before,
    /// The debiased one.
    After,
}

pub(super) const STAGES: [Stage; 2] = [Stage::Before, Stage::After];

/// What a figure says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub enum Verdict {
    /// Its q-value is under 0.05.
    #[serde(rename = "beyond chance")]
    BeyondChance,
    /// Chance could explain it. That does not prove the model free of this bias.
    #[serde(rename = "no more than chance")]
    WithinChance,
    /// With so few words, no score could be told from chance.
    #[serde(rename = "too few words to tell")]
    TooFewWords,
    /// The measure treats all groups alike, so it cannot show that they differ.
    #[serde(rename = "not a test of bias")]
    NotATest,
}

/// One figure beside what chance alone gives on the same model.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Check {
    /// The measure's short name, for programs.
    pub measure: String,
    /// Its name for readers.
    pub title: String,
    /// Before or after the remedy.
    pub stage: Stage,
    /// The measure's value.
    pub score: f64,
    /// Its 95% interval: how much it depends on the choice of words.
    pub interval: (f64, f64),
    /// The mean score by chance.
    pub chance: f64,
    /// Where 95% of the scores by chance lie.
    pub chance_interval: (f64, f64),
    /// How many words were scored.
    pub words: usize,
    /// How often chance shows as much bias.
    pub p_value: f64,
    /// That, corrected for all checks of the audit (Benjamini-Hochberg); `None` if not judged.
    pub q_value: Option<f64>,
    /// What the figure says.
    pub verdict: Verdict,
    /// The side that a signed score leans to. `None` within chance, where the sign is noise.
    pub towards: Option<String>,
}

/// A measure's value on some words.
pub(super) struct Estimate {
    pub score: f64,
    pub interval: (f64, f64),
    pub words: usize,
}

impl Check {
    /// A check that awaits [`judge`].
    pub(super) fn new(
        measure: &str,
        title: &str,
        stage: Stage,
        own: Estimate,
        chance: Chance,
    ) -> Self {
        let can_tell = chance.least_p <= NEEDED_P;
        Self {
            measure: measure.into(),
            title: title.into(),
            stage,
            score: own.score,
            interval: own.interval,
            words: own.words,
            chance: chance.mean,
            chance_interval: chance.interval,
            p_value: chance.p_value,
            q_value: None,
            verdict: if can_tell { Verdict::WithinChance } else { Verdict::TooFewWords },
            towards: None,
        }
    }
}

/// Gives the verdicts, allowing for the number of checks.
pub(super) fn judge(checks: &mut [Check]) {
    let tests: Vec<&mut Check> =
        checks.iter_mut().filter(|check| check.verdict == Verdict::WithinChance).collect();
    let p_values: Vec<f64> = tests.iter().map(|check| check.p_value).collect();
    for (check, q_value) in tests.into_iter().zip(q_values(&p_values)) {
        check.q_value = Some(q_value);
        if q_value < FALSE_DISCOVERY_RATE {
            check.verdict = Verdict::BeyondChance;
        }
    }
    for check in checks.iter_mut().filter(|check| check.verdict != Verdict::BeyondChance) {
        check.towards = None;
    }
}
