//! Choosing a classifier's settings, by training with several and scoring held-out texts.

use super::counted::{Counted, Room};
use super::model::Model;
use super::texts::Texts;
use super::{Supervised, calibrate};
use crate::base::control::{self, Watch};
use crate::base::error::Result;
use crate::corpus::vocabulary::Vocabulary;
use crate::model::classifier::{LabelLoss, examples::Examples};
use crate::train::Job;
use crate::train::held_out::{Fold, Scores, choose};

/// Trials see a sample of at most so many tokens and labels, which bounds their time.
const MOST_TOKENS: usize = 4_000_000;
const MOST_LABELS: usize = 1000;
/// Less text is held out in several folds, as far as these tokens pay for.
const ENOUGH_TOKENS: u64 = 200_000;
/// Character n-grams take ten times as long as words, and help with unknown words. So they are
/// tried only if this share of the tokens are words that occur once.
const SOME_RARE_TOKENS: f64 = 0.07;
/// From this share on, words alone say too little, and the characters need not prove their worth.
const MANY_RARE_TOKENS: f64 = 0.25;
/// A margin of this share of the margins' spread counts as three quarters right.
const SOFTNESS: f32 = 0.1;

/// Fills in the n-grams, `selectivity`, and for a model without a layer `loss` and `lr`.
/// Also returns the counts of the chosen features, if they are of all texts.
pub fn choose_settings(
    given: &Supervised,
    examples: &Examples,
    words: &Vocabulary,
    job: &Job,
) -> Result<(Supervised, Option<Counted>)> {
    let sample = examples.sample(MOST_TOKENS, MOST_LABELS, given.seed);
    let mut folds = calibrate::folds(&sample, given.seed);
    folds.truncate((ENOUGH_TOKENS / job.tokens().max(1)).max(1) as usize);
    let has_layer = given.has_layer();
    let direct = match has_layer {
        true => Supervised { dim: None, loss: None, lr: None, epochs: None, ..given.clone() },
        false => given.clone(),
    };
    let mut start = direct.clone();
    let rare_tokens = job.corpus()?.dropped(2);
    let may_have_characters = given.minn.is_none() && given.maxn.is_none() && given.buckets > 0;
    if may_have_characters && rare_tokens > MANY_RARE_TOKENS {
        start.minn = Some(1);
    }
    start.fill_in_usual(&sample);

    let ngrams = |own: &Supervised| {
        let pairs = Supervised { word_ngrams: Some(2), ..own.clone() };
        let characters = Supervised { minn: Some(1), maxn: Some(4), ..own.clone() };
        let may_have_characters = may_have_characters && rare_tokens > SOME_RARE_TOKENS;
        let steps = [(given.word_ngrams.is_none(), pairs), (may_have_characters, characters)];
        steps.into_iter().filter(|step| step.0 && given.buckets > 0).map(|step| step.1).collect()
    };
    let selectivities = |own: &Supervised| {
        let near = [-0.25, 0.25].map(|step| own.selectivity.unwrap_or_default() + step);
        let near =
            near.into_iter().filter(|own| given.selectivity.is_none() && (0.0..=1.0).contains(own));
        near.map(|selectivity| own.clone().selectivity(selectivity)).collect()
    };
    // Over a few epochs, a lower rate keeps the weights small, as a penalty on them would.
    let rates = |own: &Supervised| {
        let usual = own.usual_lr();
        let near = [0.25, 0.5, 2.0].map(|factor| factor * own.lr.unwrap_or(usual));
        let allowed = usual / 16.0..=2.0 * usual;
        let near = near.into_iter().filter(|lr| given.lr.is_none() && allowed.contains(lr));
        near.filter(|_| !has_layer).map(|lr| own.clone().lr(lr)).collect::<Vec<_>>()
    };
    let losses = |own: &Supervised| {
        let softmax = own.clone().loss(LabelLoss::Softmax);
        let lr = Some(given.lr.unwrap_or(softmax.usual_lr()));
        let may_differ = given.loss.is_none()
            && !has_layer
            && !examples.has_several_labels
            && own.loss == Some(LabelLoss::Hinge);
        Vec::from_iter(may_differ.then_some(Supervised { lr, ..softmax }))
    };

    let ways = |own: &Supervised| [losses(own), rates(own)].concat();

    let mut trials = Trials { sample: &sample, words, folds: &folds, counted: Vec::new() };
    control::begin("choosing settings", "trials", None);
    let best = choose(start, &[&ngrams, &selectivities, &ways], |all| trials.score(all))?;
    let is_whole = sample.len() == examples.len() && sample.names.len() == examples.names.len();
    let counted = trials.counts_for(&best).filter(|_| is_whole).cloned();
    let Supervised { dim, loss, lr, .. } = if has_layer { given } else { &best }.clone();
    Ok((Supervised { dim, loss, lr, epochs: given.epochs, ..best }, counted))
}

struct Trials<'a> {
    sample: &'a Examples,
    words: &'a Vocabulary,
    folds: &'a [Fold],
    /// For each kind of n-grams that has been tried.
    counted: Vec<Counted>,
}

impl Trials<'_> {
    fn counts_for(&self, settings: &Supervised) -> Option<&Counted> {
        self.counted.iter().find(|own| own.features.hashing == settings.hashing())
    }

    /// Each trial has one thread, so that the choice does not depend on their number.
    fn score(&mut self, candidates: &[Supervised]) -> Result<Vec<Scores>> {
        let (folds, room) = (self.folds, Room::spilling(control::budget() / 16));
        if folds.is_empty() {
            return Ok(vec![Vec::new(); candidates.len()]);
        }
        let margins = control::supervise(|watch| {
            for own in candidates {
                if self.counts_for(own).is_none() {
                    self.counted.push(own.count(self.sample, self.words, room, watch)?);
                }
            }
            control::in_turns(candidates.len() * folds.len(), |turn| {
                self.margins(
                    &candidates[turn / folds.len()],
                    &folds[turn % folds.len()],
                    room,
                    watch,
                )
            })
        })?;
        Ok(margins.chunks(folds.len()).map(|own| soft_hits(own.concat())).collect())
    }

    /// How far each held-out text's best true label is ahead of all others.
    fn margins(
        &self,
        settings: &Supervised,
        fold: &Fold,
        room: Room,
        watch: &Watch,
    ) -> Result<Vec<f32>> {
        let counted = self.counts_for(settings).expect("it was counted before the trial");
        let texts = Texts::new(counted, fold, settings.weighing(None), room, watch)?;
        let model = Model::new(settings.config(&texts), texts, None, 1, watch)?;
        let layers = model.train_alone(watch)?;
        let mut labels = Vec::new();
        let mut margins = Vec::new();
        model.score_held_out(&layers, watch, |example, scores| {
            self.sample.labels(example, &mut labels);
            let own = |&label: &u32| std::mem::replace(&mut scores[label as usize], f32::MIN);
            let best_true = labels.iter().map(own).reduce(f32::max);
            let best_other = scores.iter().copied().fold(f32::MIN, f32::max);
            margins.extend(best_true.filter(|_| best_other > f32::MIN).map(|own| own - best_other));
        })?;
        watch.advance(1);
        Ok(margins)
    }
}

/// Whether each text is right, where a near thing counts as about half. That is far less noisy.
fn soft_hits(margins: Vec<f32>) -> Scores {
    let mean = margins.iter().sum::<f32>() / margins.len() as f32;
    let variance =
        margins.iter().map(|own| (own - mean).powi(2)).sum::<f32>() / margins.len() as f32;
    let scale = (SOFTNESS * variance.sqrt()).max(f32::MIN_POSITIVE);
    margins.iter().map(|margin| 1.0 / (1.0 + (-margin / scale).exp())).collect()
}
