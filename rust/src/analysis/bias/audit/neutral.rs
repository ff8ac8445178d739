//! The measures of the neutral words, against other groups on the same model.

use super::Subject;
use super::chance::{self, Chance, Tail, half, shuffled};
use super::check::{Check, Estimate, STAGES, Stage, Verdict};
use super::notes::Notes;
use super::stand_ins::StandIns;
use crate::analysis::bias::{Measure, direct_bias, ect, lists::Reader, mac, measures::agreement};
use crate::analysis::bias::{ripa, rnd, subspace};
use crate::base::control::{self, Watch};
use crate::base::{error::Result, key::Key};
use wordvec_kernels::random::Random;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Direct,
    Agreement,
    Mac,
    Rnd,
    Ect,
    Ripa,
}

/// Adds the checks, and returns the published measures.
pub fn measure(
    subject: &Subject,
    notes: &Notes,
    checks: &mut Vec<Check>,
) -> Result<Vec<(String, [Measure; 2])>> {
    let mut measures = Vec::new();
    let kinds = [Kind::Direct, Kind::Agreement, Kind::Mac, Kind::Rnd, Kind::Ect, Kind::Ripa];
    for kind in kinds.into_iter().filter(|kind| kind.applies_to(subject)) {
        let found = notes.attempt(kind.name(), || {
            let [before, after] = STAGES.map(|stage| Trial { subject, kind, stage });
            Ok([before.run()?, after.run()?])
        })?;
        let Some([(before, first_check), (after, second_check)]) = found else { continue };
        checks.extend([first_check, second_check]);
        if kind != Kind::Agreement {
            measures.push((kind.name().into(), [before, after]));
        }
    }
    Ok(measures)
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::Direct => "Direct bias",
            Self::Agreement => "Agreement",
            Self::Mac => "MAC",
            Self::Rnd => "RND",
            Self::Ect => "ECT",
            Self::Ripa => "RIPA",
        }
    }

    fn title(self) -> &'static str {
        match self {
            Self::Direct => "Size of the lean (direct bias)",
            Self::Agreement => "Defining words agree on the lean",
            Self::Mac => "Distance from all groups (MAC)",
            Self::Rnd => "Nearer to one group (RND)",
            Self::Ect => "Groups rank the words alike (ECT)",
            Self::Ripa => "Mean lean to one side (RIPA)",
        }
    }

    fn applies_to(self, subject: &Subject) -> bool {
        match self {
            Self::Direct | Self::Mac => true,
            Self::Agreement => subject.sets.len() > 1,
            Self::Rnd | Self::Ect | Self::Ripa => subject.lists.groups.len() == 2,
        }
    }

    fn tail(self) -> Tail {
        match self {
            Self::Direct | Self::Agreement => Tail::High,
            Self::Mac | Self::Ect => Tail::Low,
            Self::Rnd | Self::Ripa => Tail::Both,
        }
    }

    /// Whether chance deals each pair's words to the two groups at random. That keeps all that
    /// the groups have in common, so it suits the measures that compare the groups' means. The
    /// other measures would not notice it, and get random stand-ins.
    fn swaps_pairs(self) -> bool {
        matches!(self, Self::Rnd | Self::Ect)
    }
}

/// One measure on one of the two models.
struct Trial<'a> {
    subject: &'a Subject<'a>,
    kind: Kind,
    stage: Stage,
}

impl Trial<'_> {
    fn run(&self) -> Result<(Measure, Check)> {
        let Subject { models: [original, _], lists, sets, .. } = self.subject;
        let measure = self.measure(sets, &lists.neutral)?;
        let neutral = Reader::new(original).list("words", &lists.neutral)?.words;
        let score = measure.score;
        let (interval, chance) = control::supervise(|watch| {
            Ok((self.interval(score, &neutral, watch)?, self.chance(score, &neutral, watch)?))
        })?;
        let estimate = Estimate { score, interval, words: neutral.len() };
        let mut check =
            Check::new(self.kind.name(), self.kind.title(), self.stage, estimate, chance);
        match self.kind {
            Kind::Mac => check.verdict = Verdict::NotATest,
            Kind::Rnd => check.towards = Some(lists.groups[usize::from(score > 0.0)].clone()),
            Kind::Ripa => check.towards = Some(lists.groups[usize::from(score < 0.0)].clone()),
            _ => {}
        }
        Ok((measure, check))
    }

    fn measure(&self, sets: &[Vec<Key>], neutral: &[Key]) -> Result<Measure> {
        let model = self.subject.models[self.stage as usize];
        let group = |at: usize| sets.iter().map(|set| set[at].clone()).collect::<Vec<_>>();
        match self.kind {
            Kind::Direct => {
                let along = subspace(self.subject.models[0], sets, None)?;
                direct_bias(model, neutral, &along, 1.0)
            }
            Kind::Agreement => agreement(model, sets, neutral),
            Kind::Mac => mac(model, &sets.concat(), &[neutral.to_vec()]),
            Kind::Rnd => rnd(model, [&group(0), &group(1)], neutral),
            Kind::Ect => ect(model, [&group(0), &group(1)], neutral),
            Kind::Ripa => ripa(model, sets, neutral),
        }
    }

    /// The score of other words, whose warnings concern no one.
    fn score(&self, sets: &[Vec<Key>], neutral: &[Key]) -> Result<f64> {
        Ok(self.measure(sets, neutral)?.score)
    }

    /// Both lists are samples, and the direction is as uncertain as the words along it.
    fn interval(&self, score: f64, neutral: &[Key], watch: &Watch) -> Result<(f64, f64)> {
        let size = neutral.len() as f64;
        let range = match self.kind {
            Kind::Direct => (0.0, 1.0),
            Kind::Agreement | Kind::Ect => (-1.0, 1.0),
            Kind::Mac => (0.0, 2.0),
            Kind::Rnd => (-2.0 * size, 2.0 * size),
            Kind::Ripa => (f32::MIN.into(), f32::MAX.into()),
        };
        chance::interval(score, range, watch, |random| {
            let words = half(neutral, random);
            let score = self.score(&half(&self.subject.sets, random), &words)?;
            // RND is a sum, where the others are means.
            Ok(if self.kind == Kind::Rnd { score * size / words.len() as f64 } else { score })
        })
    }

    fn chance(&self, score: f64, neutral: &[Key], watch: &Watch) -> Result<Chance> {
        let sets = &self.subject.sets;
        let simulate = |other_sets: &(dyn Fn(&mut Random) -> Vec<Vec<Key>> + Sync)| {
            let draw = |random: &mut Random| self.score(&other_sets(random), neutral);
            Chance::simulate(score, self.kind.tail(), watch, draw)
        };
        if self.kind.swaps_pairs() {
            let chance =
                simulate(&|random| sets.iter().map(|set| shuffled(set, random)).collect())?;
            // Swapping every pair gives the same score.
            return Ok(Chance { least_p: 0.5f64.powi(sets.len() as i32 - 1), ..chance });
        }
        let stand_ins = StandIns::new(self.subject.models[0], neutral);
        simulate(&|random| stand_ins.draw(sets, random))
    }
}
