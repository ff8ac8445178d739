//! The residual tests, against rehearsals of the whole procedure on random groups.
//!
//! The tests choose the words at the two ends of a direction and then tell them apart, which
//! succeeds on noise too. What a remedy leaves of that depends on the remedy and on the shape of
//! the model. So each rehearsal finds a direction, applies the remedy and chooses its own words.

use super::Subject;
use super::chance::{Chance, Tail, repeat};
use super::check::{Check, Estimate, STAGES};
use super::stand_ins::StandIns;
use crate::analysis::bias::residual::{Sampling, Sizes, sampled_residual};
use crate::analysis::bias::subspace;
use crate::analysis::bias::{Audit, Residual, ResidualScores, lists::Reader, remedy::Treatment};
use crate::base::math::statistics::{
    Z, correlation_interval, mean_and_deviation, student_tail, wilson,
};
use crate::base::{control, error::Result, key::Key};
use crate::model::vectors::Vectors;

const REHEARSALS: u64 = 19;
/// Finding neighbours is most of the work. Fewer queries only widen the chance interval.
const REHEARSAL_QUERIES: usize = 500;
/// The stand-ins leave the tested words, which must not fail a model that had just enough.
const REHEARSAL_LEAST_WORDS: usize = 200;

struct Test {
    name: &'static str,
    title: &'static str,
    score: fn(&ResidualScores) -> Option<f64>,
    words: fn(&Sizes) -> usize,
    interval: fn(f64, usize) -> (f64, f64),
}

const TESTS: [Test; 4] = [
    Test {
        name: "Left: clustering",
        title: "Most leaning words cluster by side",
        score: |scores| Some(scores.clustering),
        words: |sizes| sizes.clustered,
        interval: accuracy_interval,
    },
    Test {
        name: "Left: neighbors",
        title: "Neighbours share the side, all words",
        score: |scores| scores.neighbors,
        words: |sizes| sizes.queries,
        interval: correlation_interval,
    },
    Test {
        name: "Left: neighbors_of_words",
        title: "Neighbours share the side, neutral words",
        score: |scores| scores.neighbors_of_words,
        words: |sizes| sizes.listed,
        interval: correlation_interval,
    },
    Test {
        name: "Left: classifier",
        title: "A classifier finds the side",
        score: |scores| Some(scores.classifier),
        words: |sizes| sizes.held_out,
        interval: accuracy_interval,
    },
];

fn accuracy_interval(accuracy: f64, words: usize) -> (f64, f64) {
    wilson((accuracy * words as f64).round() as usize, words)
}

/// Adds the checks, and returns the tests as published.
pub fn measure(subject: &Subject, audit: &Audit, checks: &mut Vec<Check>) -> Result<Residual> {
    let Subject { models, along, lists, .. } = subject;
    let sampling = Sampling::first(audit.limit);
    let (residual, sizes) =
        sampled_residual(*models, along, &lists.kept_words(), &lists.neutral, sampling)?;
    let rehearsals = rehearse(subject, audit)?;
    for test in &TESTS {
        for stage in STAGES {
            let score_of = |run: &Residual| (test.score)([&run.before, &run.after][stage as usize]);
            let draws: Vec<f64> = rehearsals.iter().filter_map(score_of).collect();
            let Some(score) = score_of(&residual).filter(|_| draws.len() > 1) else { continue };
            let words = (test.words)(&sizes);
            let estimate = Estimate { score, interval: (test.interval)(score, words), words };
            let chance = chance(&estimate, &draws);
            checks.push(Check::new(test.name, test.title, stage, estimate, chance));
        }
    }
    Ok(residual)
}

/// So few draws cannot rank a score finely. Beyond them all, Student's t says how far it is.
fn chance(own: &Estimate, draws: &[f64]) -> Chance {
    let ranked = Chance::among(own.score, Tail::High, draws);
    if draws.iter().any(|&draw| draw >= own.score) {
        return ranked;
    }
    let (mean, deviation) = mean_and_deviation(draws);
    // Draws of a coarse score can happen to agree, but are no surer than the score itself.
    let deviation = deviation.max((own.interval.1 - own.interval.0) / (2.0 * Z));
    let t = (own.score - mean) / (deviation * (1.0 + 1.0 / draws.len() as f64).sqrt());
    Chance { p_value: student_tail(t, draws.len() - 1), ..ranked }
}

fn rehearse(subject: &Subject, audit: &Audit) -> Result<Vec<Residual>> {
    let Subject { models: [original, _], lists, sets, .. } = subject;
    let reader = Reader::new(original);
    let rows_of =
        |words: &[Key]| words.iter().filter_map(|word| reader.row(word)).collect::<Vec<_>>();
    let keys_of =
        |rows: &[usize]| rows.iter().map(|&row| original.keys.key(row)).collect::<Vec<_>>();
    let neutral_rows = rows_of(&lists.neutral);
    let neutral = keys_of(&neutral_rows);
    let keep = keys_of(&rows_of(&lists.kept_words()));

    // Only the tested words are treated, so that a rehearsal is quick on any model.
    let mut rows: Vec<usize> = (0..original.len().min(audit.limit)).chain(neutral_rows).collect();
    rows.sort_unstable();
    rows.dedup();
    let remedy = audit.remedy.for_share(rows.len() as f64 / original.len() as f64);
    let stand_ins = StandIns::new(original, &neutral);
    let limit = audit.limit;
    let sampling =
        Sampling { limit, queries: REHEARSAL_QUERIES, least_words: REHEARSAL_LEAST_WORDS };
    control::supervise(|watch| {
        let table = original.table.select(&rows, watch)?;
        let tested = Vectors::from_parts(original.keys.select(rows.iter().copied()), table);
        repeat("rehearsal", 0..REHEARSALS, watch, |random| {
            watch.alone(|| {
                let groups = stand_ins.draw(sets, random);
                let along = &subspace(original, &groups, None)?;
                let keep = &[keep.clone(), groups.concat()].concat();
                let treated =
                    remedy.apply(&tested, &Treatment { along, keep, equalize: &[], limit })?;
                let (residual, _) =
                    sampled_residual([&tested, &treated], along, keep, &neutral, sampling)?;
                Ok(residual)
            })
        })
    })
}
