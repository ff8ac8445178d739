//! The features of the training texts, and each text as weighted rows.

use crate::base::control::{self, Watch};
use crate::base::{error::Result, key::KeyKind, memory};
use crate::corpus::cooccur::sparse::{BAND_ENTRIES, Entry, Sparse, SparseBuilder, bands, map_rows};
use crate::corpus::vocabulary::Vocabulary;
use crate::model::classifier::examples::Examples;
use crate::model::classifier::features::{Features, Found, Hashing, RARE_WORD_BUCKETS};
use crate::text::{interner::Interner, keys::Keys, ngrams::END_OF_LINE, tokenizer::LABEL_PREFIX};
use crate::train::{Job, held_out::Fold};
use std::ops::Range;

/// Texts are known by their places among the fold's training examples.
pub struct Texts {
    pub features: Features,
    pub examples: Examples,
    pub fold: Fold,
    /// About how many they have in all.
    pub tokens: u64,
    /// The weighted rows of as many texts as the budget holds. The others' are found at each use.
    kept: Sparse,
}

/// `</s>`, the corpus's words but for labels, and those that only `init` has.
fn words(examples: &Examples, job: &Job) -> Vocabulary {
    let own = job.vocabulary.keys.iter().zip(job.vocabulary.counts.iter().copied());
    let given = job.pretrained.iter().flat_map(|old| old.keys.iter().map(|word| (word, 1)));
    let mut words = Interner::default();
    let mut counts = Vec::new();
    let end = (END_OF_LINE, examples.labelled as u64);
    for (word, count) in [end].into_iter().chain(own).chain(given) {
        if !word.starts_with(LABEL_PREFIX) && words.intern(word) as usize == counts.len() {
            counts.push(count);
        }
    }
    Vocabulary { keys: Keys::new(words.into_strings(), KeyKind::Text), counts: counts.into() }
}

impl Texts {
    pub fn new(
        examples: &Examples,
        fold: &Fold,
        hashing: Hashing,
        is_tfidf: bool,
        hides_lone_words: bool,
        job: &Job,
    ) -> Result<Self> {
        let mut this = Self {
            features: Features::with_all_buckets(words(examples, job), hashing),
            examples: examples.clone(),
            fold: fold.clone(),
            tokens: (0..fold.training_len())
                .map(|at| examples.size(fold.training(at)) as u64)
                .sum(),
            kept: SparseBuilder::new(0).finish(0)?,
        };
        let budget = control::budget() / 4;
        control::begin("finding features", "texts", Some(this.len() as u64));
        control::supervise(|watch| {
            let texts_with = this.count_texts(watch)?;
            this.features = this.features_in_use(&texts_with, is_tfidf, hides_lone_words, job);
            this.kept = this.weigh_within(budget, watch)?;
            Ok(this)
        })
    }

    pub fn len(&self) -> usize {
        self.fold.training_len()
    }

    /// About its number of tokens.
    pub fn size(&self, text: usize) -> usize {
        self.examples.size(self.fold.training(text))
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
        self.examples.labels(self.fold.training(text), out);
    }

    /// Fills `found` with a text's rows, each once, and their weights.
    pub fn find(&self, text: usize, found: &mut Found) {
        if text < self.kept.rows() {
            found.rows.clear();
            found.rows.extend(self.kept.row(text).iter().map(|entry| (entry.column, entry.value)));
        } else {
            self.features.find(self.examples.tokens(self.fold.training(text)), found);
            found.merge_repeats();
        }
    }

    /// Hands on the rows of these texts in order, having found them on all threads.
    pub fn each(
        &self,
        texts: Range<usize>,
        watch: &Watch,
        mut take: impl FnMut(usize, &[(u32, f32)]) -> Result<()>,
    ) -> Result<()> {
        let first = texts.start;
        let bands = bands(texts.len(), BAND_ENTRIES / 64, |text| self.size(first + text) + 1);
        let find = |text| {
            let mut found = Found::default();
            self.find(first + text, &mut found);
            found.rows
        };
        map_rows(&bands, watch, find, |text, rows| take(first + text, &rows))
    }

    /// For each word and bucket, how many texts have it.
    fn count_texts(&self, watch: &Watch) -> Result<Vec<u32>> {
        let len = self.features.words.len() + self.features.hashing.ngrams.buckets as usize;
        let mut texts_with = memory::filled(0u32, len)?;
        self.each(0..self.len(), watch, |_, rows| {
            watch.advance(1);
            for &(row, _) in rows {
                texts_with[row as usize] = texts_with[row as usize].saturating_add(1);
            }
            Ok(())
        })?;
        Ok(texts_with)
    }

    /// Under TF-IDF, an n-gram of one text is dropped, since it only helps to learn that text by
    /// heart. A word of one text may be a name or a card number, so only its hash is kept.
    fn features_in_use(
        &self,
        texts_with: &[u32],
        is_tfidf: bool,
        hides_lone_words: bool,
        job: &Job,
    ) -> Features {
        let all = &self.features.words;
        let least = if is_tfidf { 2 } else { 1 };
        let (of_words, of_buckets) = texts_with.split_at(all.len());
        let is_given = |word| job.pretrained.iter().any(|old| old.keys.find_bytes(word).is_some());
        let is_named = |&row: &usize| {
            row == 0
                || job.began_in_version_1
                || of_words[row] > u32::from(hides_lone_words)
                || is_given(all.keys.bytes(row))
        };
        let (named, rare): (Vec<_>, Vec<_>) = (0..all.len()).partition(is_named);
        let rare_word_buckets = if is_tfidf { RARE_WORD_BUCKETS } else { 0 };
        let hashing = Hashing { rare_word_buckets, ..self.features.hashing };
        let rare = rare.into_iter().filter(|&row| of_words[row] > 0);
        let mut buckets: Vec<_> =
            rare.filter_map(|row| Some((hashing.of_word(all.keys.bytes(row))?, 1))).collect();
        buckets.extend((0..).zip(of_buckets.iter().copied()).filter(|&(_, texts)| texts >= least));
        buckets.sort_unstable();
        buckets.dedup();

        let words = Vocabulary {
            keys: all.keys.select(named.iter().copied()),
            counts: named.iter().map(|&row| all.counts[row]).collect(),
        };
        let mut features = Features::new(words, hashing, buckets.iter().map(|own| own.0).collect());
        let texts = named.iter().map(|&row| of_words[row]).chain(buckets.iter().map(|own| own.1));
        let rarity = |texts: u32| 1.0 + ((1 + self.len()) as f32 / (1.0 + texts as f32)).ln();
        features.rarity = is_tfidf.then(|| texts.map(rarity).collect());
        features
    }

    fn weigh_within(&self, budget: usize, watch: &Watch) -> Result<Sparse> {
        const TEXTS_AT_ONCE: usize = 4096;
        let mut kept = SparseBuilder::new(usize::MAX);
        let mut bytes = 0;
        for first in (0..self.len()).step_by(TEXTS_AT_ONCE) {
            self.each(first..self.len().min(first + TEXTS_AT_ONCE), watch, |_, rows| {
                bytes += size_of_val(rows) + size_of::<u64>();
                let entries = rows.iter().map(|&(column, value)| Entry { column, value });
                if bytes <= budget { kept.push_row(&Vec::from_iter(entries)) } else { Ok(()) }
            })?;
            if bytes > budget {
                break;
            }
        }
        kept.finish(self.features.len())
    }
}
