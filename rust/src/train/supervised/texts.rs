//! The features that some training texts give a model, and each text as weighted rows.

use super::counted::{Counted, Kept, Room, Rows};
use super::selectivity::label_information;
use crate::base::{control::Watch, error::Result, memory};
use crate::corpus::vocabulary::{DROPPED, Vocabulary};
use crate::model::classifier::examples::Examples;
use crate::model::classifier::features::{Features, Found, Hashing, RARE_WORD_BUCKETS};
use crate::model::vectors::Vectors;
use crate::train::held_out::Fold;

/// Which words are named, and how much each feature counts.
#[derive(Clone, Copy)]
pub struct Weighing<'a> {
    pub is_tfidf: bool,
    pub selectivity: f32,
    /// Against a word's.
    pub ngram_weight: f32,
    /// A word of fewer texts may be a name or a card number, so only its hash is kept.
    pub texts_for_a_name: u32,
    /// Its words are named in any case.
    pub pretrained: Option<&'a Vectors>,
}

/// Texts are known by their places among the fold's training examples.
pub struct Texts {
    pub features: Features,
    pub fold: Fold,
    /// About how many they have in all.
    pub tokens: u64,
    counted: Counted,
    /// For each of the counted features, its row here, or `DROPPED`.
    row_of: Vec<u32>,
    kept: Kept,
}

impl Texts {
    pub fn new(
        counted: &Counted,
        fold: &Fold,
        weighing: Weighing,
        room: Room,
        watch: &Watch,
    ) -> Result<Self> {
        let training = Vec::from_iter((0..fold.training_len()).map(|at| fold.training(at)));
        let mut texts_with = memory::filled(0u32, counted.features.len())?;
        counted.each(&training, watch, |_, rows| {
            rows.iter().for_each(|&(row, _)| texts_with[row as usize] += 1);
            Ok(())
        })?;
        let (mut features, row_of) = features_in_use(counted, &texts_with, weighing);
        if weighing.is_tfidf {
            let information = (weighing.selectivity > 0.0)
                .then(|| label_information(counted, &training, watch))
                .transpose()?;
            let (mut rarity, mut texts) = (vec![0.0; features.len()], vec![0; features.len()]);
            for (own, &row) in row_of.iter().enumerate().filter(|&(_, &row)| row != DROPPED) {
                let is_word = own < counted.features.words.len();
                let kind = if is_word { 1.0 } else { weighing.ngram_weight };
                let told =
                    information.as_ref().map_or(1.0, |all| all[own].powf(weighing.selectivity));
                let seldom = (1 + training.len()) as f32 / (1.0 + texts_with[own] as f32);
                rarity[row as usize] = kind * told * (1.0 + seldom.ln());
                texts[row as usize] = texts_with[own];
            }
            (features.rarity, features.texts_with) = (Some(rarity.into()), Some(texts.into()));
        }
        let tokens = training.iter().map(|&example| counted.size(example) as u64).sum();
        let (fold, counted, kept) = (fold.clone(), counted.clone(), Kept::default());
        let mut this = Self { features, fold, tokens, counted, row_of, kept };
        this.kept = Kept::of(&this, room, watch)?;
        Ok(this)
    }

    /// Lets go of the counts that are kept, if no other model needs them.
    pub fn alone(self) -> Self {
        Self { counted: self.counted.without_kept(), ..self }
    }

    pub fn examples(&self) -> &Examples {
        &self.counted.examples
    }

    /// About how many features a text has.
    pub fn usual_features(&self) -> usize {
        let mut found = Found::default();
        let sample = self.len().min(256);
        let count = |text| {
            self.find(text, &mut found);
            found.rows.len()
        };
        (0..sample).map(count).sum::<usize>() / sample
    }

    pub fn labels(&self, text: usize, out: &mut Vec<u32>) {
        self.examples().labels(self.fold.training(text), out);
    }

    /// The weighted rows of any example, a held-out one too.
    pub fn find_example(&self, example: usize, found: &mut Found) {
        self.counted.find(example, found);
        found.renumber(|row| Some(self.row_of[row as usize]).filter(|&row| row != DROPPED));
        self.features.weigh(found, 0);
    }
}

impl Rows for Texts {
    fn len(&self) -> usize {
        self.fold.training_len()
    }

    fn size(&self, text: usize) -> usize {
        self.counted.size(self.fold.training(text))
    }

    fn kept(&self) -> &Kept {
        &self.kept
    }

    fn work_out(&self, text: usize, found: &mut Found) {
        self.find_example(self.fold.training(text), found);
    }
}

/// The features of a model, and the row that each counted one has there.
fn features_in_use(
    counted: &Counted,
    texts_with: &[u32],
    weighing: Weighing,
) -> (Features, Vec<u32>) {
    let all = &counted.features;
    let word = |row: usize| all.words.keys.bytes(row);
    let is_given =
        |row| weighing.pretrained.is_some_and(|old| old.keys.find_bytes(word(row)).is_some());
    let is_named =
        |&row: &usize| row == 0 || texts_with[row] >= weighing.texts_for_a_name || is_given(row);
    let (named, rare): (Vec<_>, Vec<_>) = (0..all.words.len()).partition(is_named);

    let rare_word_buckets = if weighing.is_tfidf { RARE_WORD_BUCKETS } else { 0 };
    let hashing = Hashing { rare_word_buckets, ..all.hashing };
    let ngrams = (all.words.len()..).zip(all.buckets.iter().copied());
    let ngrams = ngrams.filter(|&(row, _)| texts_with[row] >= counted.least_texts);
    let rare = rare.into_iter().filter(|&row| texts_with[row] > 0);
    let rare = rare.filter_map(|row| Some((row, hashing.of_word(word(row))?)));
    let mut hashed: Vec<_> = ngrams.chain(rare).collect();
    hashed.sort_by_key(|&(_, bucket)| bucket);

    let mut row_of = vec![DROPPED; all.len()];
    named.iter().zip(0..).for_each(|(&own, row)| row_of[own] = row);
    let mut buckets = Vec::new();
    for (own, bucket) in hashed {
        if buckets.last() != Some(&bucket) {
            buckets.push(bucket);
        }
        row_of[own] = (named.len() + buckets.len() - 1) as u32;
    }
    let words = Vocabulary {
        keys: all.words.keys.select(named.iter().copied()),
        counts: named.iter().map(|&row| all.words.counts[row]).collect(),
    };
    (Features::new(words, hashing, buckets.into()), row_of)
}
