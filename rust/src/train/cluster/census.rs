//! Word counts of a part of the text, or of all of it.

use crate::base::control;
use crate::base::error::{Error, Result};
use crate::base::tensors::{TensorFile, TensorWriter};
use crate::corpus::vocabulary::{Vocabulary, median_count};
use crate::corpus::{Corpus, encode::rank};
use crate::text::{interner::Interner, keys::Keys, tokenizer::Tokenization};
use crate::train::{Job, Share, Source, Trainer};
use std::path::Path;

const KIND: &str = "census";

/// What all machines must agree on about the text.
pub struct Census {
    pub(super) vocabulary: Vocabulary,
    pub(super) tokenization: Tokenization,
    pub(super) warnings: Vec<String>,
    pub(super) fingerprint: u64,
    tokens: u64,
    median_count: u64,
}

impl Census {
    /// All the words of one part.
    pub fn of(corpus: &Corpus) -> Self {
        Self {
            vocabulary: Vocabulary { keys: corpus.keys.clone(), counts: corpus.counts.clone() },
            tokenization: corpus.tokenization.clone(),
            warnings: corpus.warnings().iter().map(ToString::to_string).collect(),
            fingerprint: Source::Corpus(corpus).fingerprint(false),
            tokens: corpus.tokens(),
            median_count: median_count(&corpus.counts),
        }
    }

    /// The words that `trainer` keeps of all the parts together, as on one machine.
    pub fn sum(parts: &[Self], trainer: &Trainer) -> Result<Self> {
        let filled = || parts.iter().filter(|part| part.tokens > 0);
        let first = filled().next().ok_or_else(|| Error::Data("the files hold no words".into()))?;
        let kind = first.vocabulary.keys.kind();
        let (min_count, max_vocab) = trainer.recipe().vocabulary_limits();
        if filled().any(|part| part.vocabulary.keys.kind() != kind) {
            return Err(Error::InputType(
                "some files hold words and others integer ids: give one kind".into(),
            ));
        }
        let (vocabulary, median_count) = control::supervise(|watch| {
            let mut words = Interner::default();
            let mut counts = Vec::new();
            for Vocabulary { keys, counts: own } in parts.iter().map(|part| &part.vocabulary) {
                watch.check()?;
                for (word, count) in keys.iter().zip(own.iter()) {
                    let id = words.intern(word) as usize;
                    counts.resize(words.strings().len(), 0);
                    counts[id] += count;
                }
            }
            let (keys, counts, _) = rank(words.strings(), &counts, kind);
            Ok((Vocabulary::select(&keys, &counts, min_count, max_vocab)?, median_count(&counts)))
        })?;
        Ok(Self {
            vocabulary,
            tokenization: first.tokenization.clone(),
            warnings: first.warnings.clone(),
            fingerprint: parts
                .iter()
                .fold(0, |hash: u64, part| hash.rotate_left(7) ^ part.fingerprint),
            tokens: parts.iter().map(|part| part.tokens).sum(),
            median_count,
        })
    }

    /// The job of the `index`th of `parts`, whose text or counts are `source`.
    pub(super) fn job<'a>(&self, source: Source<'a>, index: usize, parts: usize) -> Job<'a> {
        let share =
            Some(Share { index, parts, tokens: self.tokens, median_count: self.median_count });
        Job { share, ..Job::new(source, self.vocabulary.clone()) }
    }

    /// The form in which it travels.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = TensorWriter::new(KIND);
        let mut bytes = Vec::new();
        self.vocabulary.keys.write("keys", &mut out);
        out.list("counts", &self.vocabulary.counts);
        self.tokenization.write(&mut out);
        out.field("facts", &(&self.warnings, self.fingerprint, self.tokens, self.median_count));
        out.write(&mut bytes).expect("writing to memory cannot fail");
        bytes
    }

    /// The inverse of [`to_bytes`](Self::to_bytes).
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        let file = TensorFile::new(bytes.into(), Path::new("the word counts"), KIND)?;
        let vocabulary =
            Vocabulary { keys: Keys::read("keys", &file)?, counts: file.list("counts")? };
        let (warnings, fingerprint, tokens, median_count) = file.field("facts")?;
        Ok(Self {
            vocabulary,
            tokenization: Tokenization::read(&file)?,
            warnings,
            fingerprint,
            tokens,
            median_count,
        })
    }
}
