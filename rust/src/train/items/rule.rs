//! Fitting the weights by which `recommend` ranks, to the held-out items.

use super::Recommender;
use super::sequences::Sequences;
use crate::base::{control::Watch, error::Result};
use crate::model::query::recommend::{Recent, Rule};
use crate::model::query::{Hit, SearchOptions, bonus::Bonuses};
use crate::model::vectors::Vectors;
use crate::train::held_out::{Scores, choose};
use rayon::prelude::*;
use wordvec_kernels::dense;

/// Each rule ranks only so many items, which the usual rule has found. That takes no search.
const SHORTLIST: usize = 150;
const LONGEST_HISTORY: usize = 200;

/// The values that are tried for one weight, and where a rule has it.
type Axis = (&'static [f64], fn(&mut Rule) -> &mut f64);

/// A history, its shortlist, and the place there of the item that came next.
struct Question<'a> {
    history: &'a [(usize, f32)],
    shortlist: Vec<usize>,
    answer: usize,
}

/// The given weights, and for the others those under which the held-out items rank highest.
pub fn fit_rule(
    vectors: &Vectors,
    given: &Recommender,
    sequences: &Sequences,
    watch: &Watch,
) -> Result<Rule> {
    let start = given.rule();
    let case = |span: &std::ops::Range<usize>| {
        let (next, weight) = sequences.reveal(span.end - 1)?;
        let history =
            sequences.before(span.end - 1, LONGEST_HISTORY).map(|(row, _)| (row as usize, 1.0));
        Some((Vec::from_iter(history), (next as usize, weight)))
    };
    let (histories, next): (Vec<_>, Vec<_>) = sequences.held_out.iter().filter_map(case).unzip();
    if histories.is_empty() {
        return Ok(start);
    }
    let recent = |at: usize| Ok(start.fade(&histories[at]));
    let found =
        vectors.rank_next(start, histories.len(), recent, &SearchOptions::new(SHORTLIST), watch)?;
    let question = |((history, hits), &(next, weight)): ((_, Vec<Hit>), &(usize, f32))| {
        let answer = hits.iter().position(|hit| hit.0 == next)?;
        let shortlist = hits.iter().map(|hit| hit.0).collect();
        Some((Question { history, shortlist, answer }, weight))
    };
    let cases = histories.iter().map(Vec::as_slice).zip(found.hits).zip(&next);
    let questions = Vec::from_iter(cases.filter_map(question));

    let score = |rule: &Rule| -> Result<Scores> {
        let gain = |bonuses: &mut Bonuses, (question, weight): &(Question, f32)| {
            watch
                .check()
                .map(|()| weight / (1.0 + rank(vectors, rule, question, bonuses) as f32).log2())
        };
        questions
            .par_iter()
            .with_min_len(64)
            .map_init(|| Bonuses::new(vectors.len()), gain)
            .collect()
    };
    let axes: [Axis; 4] = [
        (&[0.0, 0.5, 0.75, 1.0, 1.25, 1.5, 2.0, 3.0], |rule| &mut rule.recency),
        (&[-0.3, 0.0, 0.3, 0.6, 0.9, 1.3, 2.0], |rule| &mut rule.popularity),
        (&[0.0, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0], |rule| &mut rule.pair_weight),
        (&[0.0, 0.1, 0.25, 0.5, 1.0], |rule| &mut rule.backward),
    ];
    let open = axes.into_iter().zip(given.rule_settings()).filter(|(_, given)| given.is_none());
    let steps = Vec::from_iter(open.map(|((values, weight), _)| {
        move |rule: &Rule| {
            let with = |&value: &f64| {
                let mut rule = *rule;
                *weight(&mut rule) = value;
                rule
            };
            values.iter().map(with).collect()
        }
    }));
    // The weights depend on each other, so each gets a second turn.
    let turns =
        Vec::from_iter(steps.iter().chain(&steps).map(|step| step as &dyn Fn(&Rule) -> Vec<Rule>));
    choose(start, &turns, |rules| rules.iter().map(score).collect())
}

/// The answer's place in its shortlist under a rule, from 1.
fn rank(vectors: &Vectors, rule: &Rule, question: &Question, bonuses: &mut Bonuses) -> usize {
    let recent: Recent = rule.fade(question.history);
    let query = rule.query(vectors, &recent);
    rule.add_pairs(vectors, &recent, bonuses);
    let score = |&row: &usize| {
        let inverse = dense::inverse(vectors.table.norms()[row]);
        inverse * dense::dot(&query, &vectors.table.row(row))
            + rule.prior(vectors, row)
            + bonuses.of(row)
    };
    let bar = score(&question.shortlist[question.answer]);
    question.shortlist.iter().filter(|row| score(row) >= bar).count().max(1)
}
