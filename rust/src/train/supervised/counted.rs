//! How often each text has each feature, before any weighting. Trials and the final model share it.

use crate::base::control::Watch;
use crate::base::{error::Result, key::KeyKind, memory};
use crate::corpus::cooccur::sparse::{BAND_ENTRIES, Entry, Sparse, SparseBuilder, bands, map_rows};
use crate::corpus::vocabulary::Vocabulary;
use crate::model::classifier::examples::Examples;
use crate::model::classifier::features::{Features, Found, Hashing};
use crate::text::{interner::Interner, keys::Keys, ngrams::END_OF_LINE, tokenizer::LABEL_PREFIX};
use crate::train::Job;
use std::ops::Range;

/// Texts that are each a list of rows with numbers.
pub trait Rows: Sync {
    fn len(&self) -> usize;

    /// About a text's number of tokens.
    fn size(&self, text: usize) -> usize;

    fn kept(&self) -> &Kept;

    /// Fills `found` with the rows of a text that is not kept.
    fn work_out(&self, text: usize, found: &mut Found);

    /// Fills `found` with a text's rows.
    fn find(&self, text: usize, found: &mut Found) {
        match self.kept().row(text) {
            Some(entries) => {
                found.rows.clear();
                found.rows.extend(entries.iter().map(|entry| (entry.column, entry.value)));
            }
            None => self.work_out(text, found),
        }
    }

    /// Hands on the rows of these texts in order, having found them on all threads.
    fn each(
        &self,
        texts: &[usize],
        watch: &Watch,
        mut take: impl FnMut(usize, &[(u32, f32)]) -> Result<()>,
    ) -> Result<()> {
        if self.kept().row(self.len().saturating_sub(1)).is_some() {
            let mut found = Found::default();
            return texts.iter().try_for_each(|&text| {
                self.find(text, &mut found);
                watch.check().and_then(|()| take(text, &found.rows))
            });
        }
        let bands = bands(texts.len(), BAND_ENTRIES / 64, |at| self.size(texts[at]) + 1);
        let find = |at: usize| {
            let mut found = Found::default();
            self.find(texts[at], &mut found);
            found.rows
        };
        map_rows(&bands, watch, find, |at, rows| take(texts[at], &rows))
    }

    /// The same for a run of texts.
    fn each_of(
        &self,
        texts: Range<usize>,
        watch: &Watch,
        take: impl FnMut(usize, &[(u32, f32)]) -> Result<()>,
    ) -> Result<()> {
        self.each(&Vec::from_iter(texts), watch, take)
    }
}

/// How many bytes of rows are kept: in memory, and in all. The rest spill to a file.
#[derive(Clone, Copy)]
pub struct Room {
    in_memory: usize,
    in_all: usize,
}

impl Room {
    /// For texts of any size, whose n-grams could fill a disk.
    pub fn within(budget: usize) -> Self {
        Self { in_memory: usize::MAX, in_all: budget }
    }

    /// For a sample, which is read very often.
    pub fn spilling(budget: usize) -> Self {
        Self { in_memory: budget, in_all: usize::MAX }
    }
}

/// The rows of as many of the first texts as there is room for. The others' are found at each use.
#[derive(Clone, Default)]
pub struct Kept(Option<Sparse>);

impl Kept {
    pub fn of(texts: &impl Rows, room: Room, watch: &Watch) -> Result<Self> {
        const TEXTS_AT_ONCE: usize = 4096;
        let mut kept = SparseBuilder::new(room.in_memory);
        let (mut bytes, mut entries) = (0, Vec::new());
        for first in (0..texts.len()).step_by(TEXTS_AT_ONCE) {
            texts.each_of(first..texts.len().min(first + TEXTS_AT_ONCE), watch, |_, rows| {
                bytes += size_of_val(rows) + size_of::<u64>();
                entries.clear();
                entries.extend(rows.iter().map(|&(column, value)| Entry { column, value }));
                if bytes <= room.in_all { kept.push_row(&entries) } else { Ok(()) }
            })?;
            if bytes > room.in_all {
                break;
            }
        }
        kept.finish(0).map(Some).map(Self)
    }

    fn row(&self, text: usize) -> Option<&[Entry]> {
        self.0.as_ref().filter(|kept| text < kept.rows()).map(|kept| kept.row(text))
    }
}

/// `</s>`, the corpus's words but for labels, and those that only `init` has.
pub fn words(examples: &Examples, job: &Job) -> Vocabulary {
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

#[derive(Clone)]
pub struct Counted {
    /// Every word, and the buckets that enough texts have.
    pub features: Features,
    pub examples: Examples,
    /// The texts that an n-gram must have.
    pub least_texts: u32,
    kept: Kept,
}

impl Counted {
    pub fn new(
        examples: &Examples,
        (words, hashing): (&Vocabulary, Hashing),
        least_texts: u32,
        room: Room,
        watch: &Watch,
    ) -> Result<Self> {
        let features = Features::with_all_buckets(words.clone(), hashing);
        let mut all = Self { features, examples: examples.clone(), least_texts, kept: Kept(None) };
        all.kept = Kept::of(&all, room, watch)?;
        if hashing.ngrams.buckets == 0 {
            return Ok(all);
        }
        let mut texts_with = memory::filled(0u8, words.len() + hashing.ngrams.buckets as usize)?;
        all.each_of(0..all.len(), watch, |_, rows| {
            for &(row, _) in rows {
                texts_with[row as usize] = texts_with[row as usize].saturating_add(1);
            }
            Ok(())
        })?;
        let buckets = (0..).zip(&texts_with[words.len()..]);
        let buckets = buckets.filter(|&(_, &texts)| u32::from(texts) >= least_texts);
        let features = Features::new(words.clone(), hashing, buckets.map(|own| own.0).collect());
        let kept = Kept::of(&InUse { all: &all, features: &features }, room, watch)?;
        Ok(Self { features, kept, ..all })
    }

    /// The same in little memory.
    pub fn without_kept(&self) -> Self {
        Self { kept: Kept(None), ..self.clone() }
    }
}

impl Rows for Counted {
    fn len(&self) -> usize {
        self.examples.len()
    }

    fn size(&self, text: usize) -> usize {
        self.examples.size(text)
    }

    fn kept(&self) -> &Kept {
        &self.kept
    }

    fn work_out(&self, text: usize, found: &mut Found) {
        self.features.list(self.examples.tokens(text), found);
        found.merge_repeats();
    }
}

/// Counts of all buckets, as those of only some.
struct InUse<'a> {
    all: &'a Counted,
    features: &'a Features,
}

impl Rows for InUse<'_> {
    fn len(&self) -> usize {
        self.all.len()
    }

    fn size(&self, text: usize) -> usize {
        self.all.size(text)
    }

    fn kept(&self) -> &Kept {
        &Kept(None)
    }

    fn work_out(&self, text: usize, found: &mut Found) {
        self.all.find(text, found);
        let words = self.features.words.len() as u32;
        found.renumber(|row| match row.checked_sub(words) {
            Some(bucket) => self.features.row_of(bucket).map(|row| words + row),
            None => Some(row),
        });
    }
}
