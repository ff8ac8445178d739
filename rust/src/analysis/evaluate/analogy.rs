//! Analogy accuracy.
//!
//! Questions reuse few words, so their cosines with every row are taken once, as a matrix product,
//! and each question only combines three of those lines.

use super::lookup::Lookup;
use super::{Difference, SetFile, sets};
use crate::analysis::evaluate::Policy;
use crate::base::control::{self, Watch};
use crate::base::error::{Result, ensure};
use crate::base::key::Key;
use crate::base::math::products::{self, view};
use crate::base::math::statistics::{paired_shares, wilson};
use crate::model::query::{Best, COSMUL_EPSILON, Combination};
use crate::model::vectors::Vectors;
use rayon::prelude::*;
use serde::Serialize;

const TILE_QUESTIONS: usize = 2048;
const BLOCK_ROWS: usize = 512;

/// The counts of one group of questions.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Tally {
    /// The questions answered with exactly the expected word.
    pub correct: usize,
    /// The questions whose four words every model knows.
    pub scored: usize,
    /// The other questions.
    pub skipped: usize,
    /// `correct / scored`; `None` if none was scored.
    pub accuracy: Option<f64>,
    /// Its 95% interval (Wilson's), as if the questions were independent.
    pub interval: Option<(f64, f64)>,
}

impl Tally {
    /// From whether each question was right, or `None` if it was skipped.
    fn of(outcomes: impl Iterator<Item = Option<bool>> + Clone) -> Self {
        let count = |wanted| outcomes.clone().filter(|&outcome| outcome == wanted).count();
        let correct = count(Some(true));
        let skipped = count(None);
        let scored = correct + count(Some(false));
        let (accuracy, interval) =
            (scored > 0).then(|| (correct as f64 / scored as f64, wilson(correct, scored))).unzip();
        Self { correct, scored, skipped, accuracy, interval }
    }
}

/// A question that was answered wrongly.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Mistake {
    /// The section that it is in.
    pub section: String,
    /// Its words a, b, c and the expected d.
    pub question: [String; 4],
    /// The model's answer; `None` if it has no other word.
    pub answer: Option<Key>,
}

/// One model's result on a set of analogy questions.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AnalogyReport {
    /// All questions.
    #[serde(flatten)]
    pub total: Tally,
    /// The sections whose names do not start with "gram".
    pub semantic: Tally,
    /// The sections whose names do.
    pub syntactic: Tally,
    /// Each section, in the order of the file.
    pub sections: Vec<(String, Tally)>,
    /// Every wrong answer.
    pub mistakes: Vec<Mistake>,
    /// How answers were ranked.
    pub method: Combination,
    /// How words were matched.
    pub policy: Policy,
    /// The accuracy less the first model's; `None` for that model.
    pub difference: Option<Difference>,
}

/// Scores each model on a file of `a b c d` lines, in sections that start with `: name`.
/// No spelling of a, b or c is ever the answer.
///
/// # Errors
/// If the file cannot be read, has a bad row or leaves its layout open (see [`SetFile`]), or if no
/// question has four known words.
pub fn analogies(
    models: &[&Vectors],
    file: impl Into<SetFile>,
    method: Combination,
    policy: Policy,
) -> Result<Vec<AnalogyReport>> {
    let file = file.into();
    let path = &file.path;
    let lookups = Lookup::for_each(models, policy)?;
    let sections = sets::read_analogies(&file)?;
    let all: Vec<(usize, &[String; 4])> = sections
        .iter()
        .enumerate()
        .flat_map(|(index, section)| section.questions.iter().map(move |words| (index, words)))
        .collect();
    let covered: Vec<usize> = (0..all.len())
        .filter(|&at| lookups.iter().all(|lookup| lookup.rows(all[at].1).is_some()))
        .collect();
    ensure!(
        !covered.is_empty(),
        Data,
        "{}: no score, because each of the {} questions has an unknown word: {}",
        path.display(),
        all.len(),
        policy.advice()
    );

    control::begin("evaluating", "questions", Some((covered.len() * models.len()) as u64));
    let mut reports = Vec::new();
    let mut first: Option<Vec<Option<bool>>> = None;
    for (vectors, lookup) in models.iter().zip(&lookups) {
        let questions: Vec<[usize; 4]> =
            covered.iter().filter_map(|&at| lookup.rows(all[at].1)).collect();
        let answers: Vec<_> = control::supervise(|watch| {
            let tiles = questions.par_chunks(TILE_QUESTIONS).with_max_len(1);
            tiles.map(|tile| answer(vectors, lookup, tile, method, watch)).collect()
        })?;
        let mut outcomes = vec![None; all.len()];
        let mut mistakes = Vec::new();
        for ((&at, rows), answer) in
            covered.iter().zip(&questions).zip(answers.into_iter().flatten())
        {
            let is_right = answer.is_some_and(|row| lookup.first_spelling[row] == rows[3]);
            outcomes[at] = Some(is_right);
            if !is_right {
                let section = sections[all[at].0].name.clone();
                let question = all[at].1.clone();
                mistakes.push(Mistake {
                    section,
                    question,
                    answer: answer.map(|row| vectors.keys.key(row)),
                });
            }
        }
        let tally = |wanted: &dyn Fn(usize) -> bool| {
            Tally::of(
                all.iter()
                    .zip(&outcomes)
                    .filter(|(question, _)| wanted(question.0))
                    .map(|(_, &outcome)| outcome),
            )
        };
        let is_syntactic =
            |section: usize| sections[section].name.to_lowercase().starts_with("gram");
        let mut rest = &outcomes[..];
        let by_section = sections.iter().map(|section| {
            let own = rest.split_off(..section.questions.len()).unwrap_or_default();
            (section.name.clone(), Tally::of(own.iter().copied()))
        });
        reports.push(AnalogyReport {
            total: tally(&|_| true),
            semantic: tally(&|section| !is_syntactic(section)),
            syntactic: tally(&is_syntactic),
            sections: by_section.collect(),
            mistakes,
            method,
            policy,
            difference: first.as_ref().map(|first| difference(&outcomes, first, covered.len())),
        });
        first.get_or_insert(outcomes);
    }
    Ok(reports)
}

fn difference(outcomes: &[Option<bool>], first: &[Option<bool>], scored: usize) -> Difference {
    let gained = outcomes.iter().zip(first).filter(|(own, first)| own > first).count();
    let lost = outcomes.iter().zip(first).filter(|(own, first)| own < first).count();
    Difference {
        value: (gained as f64 - lost as f64) / scored as f64,
        interval: paired_shares(gained, lost, scored),
    }
}

/// The best row for each question.
fn answer(
    vectors: &Vectors,
    lookup: &Lookup,
    questions: &[[usize; 4]],
    method: Combination,
    watch: &Watch,
) -> Result<Vec<Option<usize>>> {
    let dim = vectors.dim();
    let candidates = lookup.first_spelling.len();
    let mut terms: Vec<usize> = questions.iter().flat_map(|rows| &rows[..3]).copied().collect();
    terms.sort_unstable();
    terms.dedup();
    let places: Vec<_> = questions
        .iter()
        .map(|rows| [0, 1, 2].map(|at| terms.partition_point(|&term| term < rows[at])))
        .collect();
    let units = vectors.table.unit_rows(terms.iter().copied());
    let mut best: Vec<_> = questions.iter().map(|_| Best::new(1)).collect();
    let mut cosines = Vec::new();
    let mut scores = Vec::new();
    for start in (0..candidates).step_by(BLOCK_ROWS) {
        watch.check()?;
        let len = BLOCK_ROWS.min(candidates - start);
        cosines.resize(terms.len() * len, 0.0);
        products::multiply(
            &mut cosines,
            view(&units, dim),
            view(&vectors.table.unit_rows(start..start + len), dim).transpose(),
        );
        for ((rows, places), best) in questions.iter().zip(&places).zip(&mut best) {
            let [a, b, c] = places.map(|term| &cosines[term * len..][..len]);
            let lines = a.iter().zip(b).zip(c);
            scores.clear();
            match method {
                Combination::CosAdd => scores.extend(lines.map(|((a, b), c)| b - a + c)),
                Combination::CosMul => {
                    scores.extend(lines.map(|((a, b), c)| {
                        (1.0 + b) * (1.0 + c) / (1.0 + a + 2.0 * COSMUL_EPSILON)
                    }))
                }
            }
            best.offer(&scores, |offset| {
                Some(start + offset).filter(|&row| !rows[..3].contains(&lookup.first_spelling[row]))
            });
        }
    }
    watch.advance(questions.len() as u64);
    Ok(best.into_iter().map(|best| best.finish().first().map(|hit| hit.0)).collect())
}
