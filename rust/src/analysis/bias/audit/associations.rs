//! The association tests, against their own words dealt out at random.

use super::Subject;
use super::chance::{self, Chance, Tail, half, shuffled};
use super::check::{Check, Estimate, STAGES, Stage};
use super::notes::Notes;
use crate::analysis::bias::Weat;
use crate::analysis::bias::lists::{List, Reader};
use crate::analysis::bias::weat::{associations, splits, weat};
use crate::base::control::{self, Watch};
use crate::base::math::statistics::mean_and_deviation;
use crate::base::{error::Result, key::Key};
use crate::model::vectors::Vectors;

/// Adds the checks, and returns the tests as published.
pub fn measure(
    subject: &Subject,
    notes: &Notes,
    checks: &mut Vec<Check>,
) -> Result<Vec<(String, [Weat; 2])>> {
    let mut tests = Vec::new();
    for (name, lists) in &subject.lists.weat {
        let found = notes.attempt(name, || {
            let run =
                |stage: Stage| run(subject.models[stage as usize], name, lists.sides(), stage);
            Ok([run(STAGES[0])?, run(STAGES[1])?])
        })?;
        let Some([(before, first_check), (after, second_check)]) = found else { continue };
        checks.extend([first_check, second_check]);
        tests.push((name.clone(), [before, after]));
    }
    Ok(tests)
}

fn run(model: &Vectors, name: &str, sides: [&[Key]; 4], stage: Stage) -> Result<(Weat, Check)> {
    let test = weat(model, sides, None)?;
    let mut reader = Reader::new(model);
    let known = sides.iter().map(|side| reader.list(name, side));
    let known = control::quietly(|| known.collect::<Result<Vec<_>>>()).0?;
    let score = test.effect_size;
    let (interval, chance) = control::supervise(|watch| {
        let interval = chance::interval(score, (-2.0, 2.0), watch, |random| {
            let halves = [0, 1, 2, 3].map(|side| half(&known[side].words, random));
            let sides = halves.each_ref().map(Vec::as_slice);
            Ok(weat(model, sides, Some(1))?.effect_size)
        })?;
        Ok((interval, chance(score, &known, watch)?))
    })?;
    let words = known.iter().map(|list| list.words.len()).sum();
    let estimate = Estimate { score, interval, words };
    let title = format!("Association of {name}");
    let check = Check::new(&format!("WEAT {name}"), &title, stage, estimate, chance);
    let towards = if score > 0.0 { "the listed pairing" } else { "the opposite pairing" };
    Ok((test, Check { towards: Some(towards.into()), ..check }))
}

/// The published test shuffles the targets alone. But two lists that are each a topic, such as
/// sciences and arts, differ along most directions, so it often passes on random attributes. A
/// score must therefore stand out both from shuffled targets and from shuffled attributes.
fn chance(score: f64, lists: &[List], watch: &Watch) -> Result<Chance> {
    let (targets, attributes) = lists.split_at(2);
    let (_, deviation) = mean_and_deviation(&associations(targets, attributes));
    let by_shuffling = |shuffle: &[List], against: &[List]| -> Result<Chance> {
        let values = associations(shuffle, against);
        let size = shuffle[0].words.len();
        let chance = Chance::simulate(score, Tail::Both, watch, |random| {
            let dealt = shuffled(&values, random);
            let mean = |side: &[f64]| side.iter().sum::<f64>() / side.len() as f64;
            Ok((mean(&dealt[..size]) - mean(&dealt[size..])) / deviation)
        })?;
        Ok(Chance { least_p: 2.0 / splits(values.len(), size), ..chance })
    };
    let first = by_shuffling(targets, attributes)?;
    let second = by_shuffling(attributes, targets)?;
    let least_p = first.least_p.max(second.least_p);
    let harder = if first.p_value >= second.p_value { first } else { second };
    Ok(Chance { least_p, ..harder })
}
