//! Which words are used differently in two corpora, beyond what chance gives.

mod passages;
mod resample;
#[cfg(test)]
mod tests;

use crate::base::control::{self, Watch, in_turns};
use crate::base::error::{Result, ensure};
use crate::base::math::statistics::{
    FALSE_DISCOVERY_RATE, mean_and_deviation, q_values, student_tail,
};
use crate::base::{key::Key, options::options};
use crate::corpus::Corpus;
use crate::train::{SkipGram, Trainer};
use resample::{Unit, fit_resample, has_documents, split_by_size, stream, units};
use serde::Serialize;
use wordvec_kernels::dense;
use wordvec_kernels::random::Permutation;

pub use passages::Passage;

const NEIGHBORS: usize = 8;
/// So many changes get passages even if they are no findings.
const ILLUSTRATED: usize = 20;
/// Few words or runs estimate the share badly, and too low a one would flag too much.
const LEAST_SHARE: f64 = 0.1;

options!(
    /// How to compare two corpora.
    #[derive(Clone, Debug, serde::Deserialize)]
    #[serde(default)]
    pub struct CompareOptions {
        /// What each run trains; by default skip-gram at dim 50, window 10 and 5 epochs.
        #[serde(skip)]
        trainer: Option<Trainer>,
        /// How many resampled runs, and as many shuffled ones. Each trains two models.
        runs: usize = 20,
        /// A word must occur this often in each corpus to be judged.
        min_count: u64 = 20,
        /// Judges only these words. With fewer tests to allow for, a smaller change is a finding.
        #[serde(skip)]
        words: Option<Vec<Key>>,
        /// Decides everything that is random. By default, the trainer's seed.
        seed: Option<u64>,
    }
);

/// One word's change.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// The word.
    pub word: Key,
    /// How often it occurs in each corpus.
    pub counts: [u64; 2],
    /// One less the cosine of its two aligned vectors, as the mean over the runs.
    pub change: f64,
    /// The mean less and plus 1.96 standard deviations of the runs.
    pub interval: (f64, f64),
    /// The same mean when the documents are dealt to the two sides at random.
    pub baseline: f64,
    /// The chance of a change so far above the baseline if the corpora did not differ.
    pub p_value: f64,
    /// That, corrected for the number of words (Benjamini-Hochberg). Judge a change by this.
    pub q_value: f64,
    /// Its nearest words in each corpus.
    pub neighbors: [Vec<Key>; 2],
    /// Typical uses in each corpus, for the findings and the 20 surest changes.
    pub passages: [Vec<Passage>; 2],
}

/// What [`CompareOptions::compare`] found.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The words that could be judged, surest change first.
    pub changes: Vec<Change>,
    /// The other words, with their counts: too rare in a corpus, or in too few of its documents.
    pub too_few: Vec<(Key, [u64; 2])>,
    /// The tokens of each corpus.
    pub tokens: [u64; 2],
    /// What was resampled: "documents" or "lines".
    pub unit: &'static str,
}

impl Comparison {
    /// The changes with a q-value under 0.05. About one in twenty of them is due to chance.
    pub fn findings(&self) -> &[Change] {
        let count = self.changes.partition_point(|change| change.q_value < FALSE_DISCOVERY_RATE);
        &self.changes[..count]
    }
}

impl CompareOptions {
    /// Compares each corpus with the next. The q-values allow for the tests of all steps.
    ///
    /// # Errors
    /// If there are fewer than two, and as for [`compare`](Self::compare).
    pub fn compare_periods(&self, corpora: &[&Corpus]) -> Result<Vec<Comparison>> {
        ensure!(corpora.len() >= 2, Data, "a comparison needs two periods, not {}", corpora.len());
        let step = |pair: &[&Corpus]| self.compare(pair[0], pair[1]);
        let mut steps = corpora.windows(2).map(step).collect::<Result<Vec<_>>>()?;
        correct(steps.iter_mut().flat_map(|step| &mut step.changes).collect());
        Ok(steps)
    }

    /// Trains on resamples of `a` and `b`, and of random splits of both together as a control.
    ///
    /// # Errors
    /// [`Error::Setting`](crate::Error::Setting) unless `runs` is from 5 to 10,000,
    /// [`Error::Data`](crate::Error::Data) if the corpora are too small, and any of training.
    pub fn compare(&self, a: &Corpus, b: &Corpus) -> Result<Comparison> {
        let runs = self.runs;
        let min_count = self.min_count.max(1);
        ensure!((5..=10_000).contains(&runs), Setting, "runs must be from 5 to 10000, not {runs}");
        let counts = |word: &Key| [a.count(word), b.count(word)];
        let every = || a.words().chain(b.words().filter(|word| a.count(word) == 0)).collect();
        let mut seen = std::collections::BTreeSet::new();
        let all = self.words.clone().unwrap_or_else(every).into_iter();
        let all = all.filter(|word| seen.insert(word.clone()));
        let (mut words, mut rare): (Vec<Key>, Vec<Key>) =
            all.partition(|word| counts(word).iter().all(|&count| count >= min_count));
        ensure!(
            !words.is_empty(),
            Data,
            "no {}word occurs min_count={min_count} times in both corpora: lower it or add text",
            if self.words.is_some() { "chosen " } else { "" }
        );
        let by_document = has_documents(a) && has_documents(b);
        let a_units = units(a, by_document)?;
        let b_units = units(b, by_document)?;
        let pooled = [&a_units[..], &b_units].concat();

        // Wide windows and strong thinning give topics more weight than syntax.
        let sample = (40.0 / a.tokens().min(b.tokens()) as f64).clamp(1e-4, 1.0);
        let default = || SkipGram::new().dim(50).epochs(5).window(10).sample(sample).into();
        let trainer: Trainer = self.trainer.clone().unwrap_or_else(default);
        let mut settings = trainer.settings();
        settings.extend(self.seed.map(|seed| ("seed".into(), seed.into())));
        let trainer = &Trainer::from_settings(trainer.model(), &settings)?;
        // The noise that runs share is estimated from many words, however few are judged.
        let judged = words.len();
        if self.words.is_some() {
            let is_common = |word: &Key| counts(word).iter().all(|&count| count >= min_count);
            words.extend(a.words().filter(is_common));
        }

        control::begin("comparing", "models", Some(4 * runs as u64));
        let (all, whole) = control::supervise(|watch| {
            let all = in_turns(2 * runs, |run| {
                if run < runs {
                    return distances(trainer, [&a_units, &b_units], run, &words, watch);
                }
                // Two control runs share each shuffle, which shows how much of their noise is its.
                let order =
                    Permutation::new(pooled.len(), stream(trainer, "shuffle", (run - runs) / 2));
                let dealt: Vec<Unit> = (0..pooled.len()).map(|at| pooled[order.at(at)]).collect();
                distances(trainer, split_by_size(&dealt, a.stream.len()), run, &words, watch)
            })?;
            let fit = |side: usize| watch.alone(|| trainer.fit([a, b][side]));
            Ok((all, in_turns(2, fit)?))
        })?;

        let (observed, shuffled) = all.split_at(runs);
        let lasting = share_of_shuffle(shuffled);
        let mut changes = Vec::new();
        for (index, word) in words.into_iter().take(judged).enumerate() {
            control::poll()?;
            let of = |runs: &[Vec<Option<f64>>]| {
                runs.iter().filter_map(|run| run[index]).collect::<Vec<_>>()
            };
            let seen = of(observed);
            let chance = of(shuffled);
            if 2 * seen.len().min(chance.len()) <= runs {
                rare.push(word);
                continue;
            }
            let (change, spread) = mean_and_deviation(&seen);
            let (baseline, noise) = mean_and_deviation(&chance);
            // Averaging removes the noise of resampling and training, but not that of the split.
            let variance = lasting
                + (1.0 - lasting) / seen.len() as f64
                + (1.0 + lasting) / chance.len() as f64;
            let t = (change - baseline) / (noise.max(1e-12) * variance.sqrt());
            let near = |side: usize| {
                whole[side]
                    .similar(&word, NEIGHBORS)
                    .into_iter()
                    .flatten()
                    .map(|near| near.word)
                    .collect()
            };
            changes.push(Change {
                counts: counts(&word),
                change,
                interval: ((change - 1.96 * spread).max(0.0), change + 1.96 * spread),
                baseline,
                p_value: student_tail(t, chance.len() - 1),
                q_value: 1.0,
                neighbors: [near(0), near(1)],
                passages: Default::default(),
                word,
            });
        }
        changes.sort_by(|x, y| x.p_value.total_cmp(&y.p_value));
        correct(changes.iter_mut().collect());
        // Beside other steps' findings, a q-value may yet fall as far as its p-value.
        let sure = changes.partition_point(|change| change.p_value < FALSE_DISCOVERY_RATE);
        for (side, corpus) in [a, b].into_iter().enumerate() {
            let shown = changes.iter().take(sure.max(ILLUSTRATED)).map(|change| &change.word);
            let found = passages::typical(corpus, &whole[side], &shown.collect::<Vec<_>>())?;
            changes.iter_mut().zip(found).for_each(|(change, own)| change.passages[side] = own);
        }
        let too_few = rare.into_iter().map(|word| (word.clone(), counts(&word))).collect();
        Ok(Comparison {
            changes,
            too_few,
            tokens: [a.tokens(), b.tokens()],
            unit: if by_document { "documents" } else { "lines" },
        })
    }
}

/// Sets the q-values of one family of tests.
fn correct(mut changes: Vec<&mut Change>) {
    changes.sort_by(|x, y| x.p_value.total_cmp(&y.p_value));
    let p_values: Vec<f64> = changes.iter().map(|change| change.p_value).collect();
    for (change, q_value) in changes.into_iter().zip(q_values(&p_values)) {
        change.q_value = q_value;
    }
}

/// Each word's distance between one resample of each side; `None` if either lacks it.
fn distances(
    trainer: &Trainer,
    [a, b]: [&[Unit]; 2],
    run: usize,
    words: &[Key],
    watch: &Watch,
) -> Result<Vec<Option<f64>>> {
    // A small corpus puts all words in a narrow cone, whose width varies from run to run.
    let fit = |units, side| {
        let vectors = fit_resample(trainer, units, stream(trainer, side, run), watch)?;
        vectors.normalize()?.remove_components(0)?.normalize()
    };
    let b = watch.alone(|| fit(b, "b"))?;
    let a = watch.alone(|| fit(a, "a")?.align(&b, None))?;
    let distance = |word: &Key| {
        Some(1.0 - f64::from(dense::dot(&a.table.row(a.row(word)?), &b.table.row(b.row(word)?))))
    };
    Ok(words.iter().map(distance).collect())
}

/// The share of the control runs' variance that two runs on one shuffle have in common: their
/// intraclass correlation, over all words.
fn share_of_shuffle(runs: &[Vec<Option<f64>>]) -> f64 {
    let of_word = |word: usize| {
        let pairs: Vec<(f64, f64)> =
            runs.chunks_exact(2).filter_map(|two| two[0][word].zip(two[1][word])).collect();
        pairs.get(1)?;
        let means: Vec<f64> = pairs.iter().map(|(x, y)| (x + y) / 2.0).collect();
        let within =
            pairs.iter().map(|(x, y)| (x - y).powi(2) / 2.0).sum::<f64>() / pairs.len() as f64;
        let share = 1.0 - within / (mean_and_deviation(&means).1.powi(2) + within / 2.0);
        // Over few pairs this ratio is too low by about one in their number.
        share.is_finite().then_some(share + 1.0 / pairs.len() as f64)
    };
    let shares: Vec<f64> = (0..runs[0].len()).filter_map(of_word).collect();
    (shares.iter().sum::<f64>() / shares.len().max(1) as f64).clamp(LEAST_SHARE, 1.0)
}
