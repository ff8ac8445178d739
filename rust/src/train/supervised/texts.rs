//! The training texts as weighted rows, found once.

use crate::base::{control, error::Result, key::KeyKind, memory};
use crate::corpus::cooccur::sparse::{BAND_ENTRIES, Entry, Sparse, SparseBuilder, bands, map_rows};
use crate::corpus::vocabulary::{DROPPED, Vocabulary};
use crate::model::classifier::examples::Examples;
use crate::model::classifier::features::{Features, Found, merge_repeats, weigh_by_rarity};
use crate::text::ngrams::{END_OF_LINE, Ngrams};
use crate::text::{interner::Interner, keys::Keys, tokenizer::LABEL_PREFIX};
use crate::train::Job;

pub struct Texts {
    pub features: Features,
    /// A row for each example.
    pub weights: Sparse,
}

/// `</s>`, the corpus's words but for labels, and those that only `init` has.
fn words(examples: &Examples, job: &Job) -> Vocabulary {
    let own = job.vocabulary.keys.iter().zip(job.vocabulary.counts.iter().copied());
    let given = job.pretrained.iter().flat_map(|old| old.keys.iter().map(|word| (word, 1)));
    let mut words = Interner::default();
    let mut counts = Vec::new();
    for (word, count) in [(END_OF_LINE, examples.len() as u64)].into_iter().chain(own).chain(given)
    {
        if !word.starts_with(LABEL_PREFIX) && words.intern(word) as usize == counts.len() {
            counts.push(count);
        }
    }
    Vocabulary { keys: Keys::new(words.into_strings(), KeyKind::Text), counts: counts.into() }
}

fn entries(rows: Vec<(u32, f32)>) -> Vec<Entry> {
    rows.into_iter().map(|(column, value)| Entry { column, value }).collect()
}

impl Texts {
    pub fn new(
        examples: &Examples,
        ngrams: Ngrams,
        word_ngrams: usize,
        is_tfidf: bool,
        job: &Job,
    ) -> Result<Self> {
        let all = Features::with_all_buckets(words(examples, job), ngrams, word_ngrams);
        let words = all.words.len();
        let budget = control::budget() / 2;
        control::begin("finding features", "texts", Some(examples.len() as u64));
        control::supervise(|watch| {
            let bands =
                bands(examples.len(), BAND_ENTRIES / 16, |example| examples.size(example) + 1);
            let count = |example: usize| {
                let mut rows = Vec::new();
                let add = |row: Option<u32>, _| rows.extend(row.map(|row| (row, 1.0)));
                all.each(examples.tokens(example), &mut Found::default(), add);
                merge_repeats(&mut rows);
                entries(rows)
            };
            let mut counts = SparseBuilder::new(budget);
            let mut texts_with = memory::filled(0u32, words + ngrams.buckets as usize)?;
            map_rows(&bands, watch, count, |_, entries| {
                watch.advance(1);
                for entry in &entries {
                    let texts = &mut texts_with[entry.column as usize];
                    *texts = texts.saturating_add(1);
                }
                counts.push_row(&entries)
            })?;
            let counts = counts.finish(texts_with.len())?;

            // An n-gram of one text only helps to learn that text by heart.
            let least = if is_tfidf { 2 } else { 1 };
            let mut buckets = Vec::new();
            let mut rarity = Vec::new();
            let mut row_of = texts_with;
            for (feature, place) in row_of.iter_mut().enumerate() {
                let texts = std::mem::replace(place, DROPPED);
                if feature < words || texts >= least {
                    *place = rarity.len() as u32;
                    buckets.extend(feature.checked_sub(words).map(|bucket| bucket as u32));
                    rarity.push(1.0 + ((1 + examples.len()) as f32 / (1.0 + texts as f32)).ln());
                }
            }
            let weigh = |example: usize| {
                let own = counts
                    .row(example)
                    .iter()
                    .map(|entry| (row_of[entry.column as usize], entry.value));
                let mut rows: Vec<_> = own.filter(|&(row, _)| row != DROPPED).collect();
                if is_tfidf {
                    weigh_by_rarity(&mut rows, &rarity);
                } else {
                    let total: f32 = rows.iter().map(|(_, count)| count).sum();
                    rows.iter_mut().for_each(|(_, count)| *count /= total);
                }
                entries(rows)
            };
            let mut weights = SparseBuilder::new(budget);
            map_rows(&bands, watch, weigh, |_, entries| weights.push_row(&entries))?;
            let mut features =
                Features::new(all.words.clone(), ngrams, word_ngrams, buckets.into());
            features.rarity = is_tfidf.then(|| rarity.into());
            Ok(Self { weights: weights.finish(features.len())?, features })
        })
    }
}
