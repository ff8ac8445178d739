//! What a trainer is asked to learn from.

use super::init::Init;
use crate::base::control;
use crate::base::error::{Error, Result};
use crate::corpus::vocabulary::{Vocabulary, median_count};
use crate::corpus::{CooccurrenceOptions, Corpus, Origin, cooccur::Cooccurrence};
use crate::model::vectors::Vectors;
use crate::text::{keys::Keys, tokenizer::Tokenization};
use bytemuck::cast_slice;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Below this many tokens, neighbours are mostly noise.
const LITTLE_TEXT: u64 = 50_000;

/// What is learnt from. References to a corpus and to counts convert into it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Source<'a> {
    /// Text, for any trainer.
    Corpus(&'a Corpus),
    /// Counts, for `GloVe` and `PPMI`. The settings that they were counted with apply.
    Cooccurrence(&'a Cooccurrence),
}

impl<'a> From<&'a Corpus> for Source<'a> {
    fn from(corpus: &'a Corpus) -> Self {
        Self::Corpus(corpus)
    }
}

impl<'a> From<&'a Cooccurrence> for Source<'a> {
    fn from(counts: &'a Cooccurrence) -> Self {
        Self::Cooccurrence(counts)
    }
}

impl<'a> Source<'a> {
    pub(crate) fn tokens(self) -> u64 {
        match self {
            Self::Corpus(corpus) => corpus.tokens(),
            Self::Cooccurrence(counts) => counts.tokens,
        }
    }

    pub(crate) fn tokenization(self) -> &'a Tokenization {
        match self {
            Self::Corpus(corpus) => &corpus.tokenization,
            Self::Cooccurrence(counts) => &counts.tokenization,
        }
    }

    /// A hash of everything that training reads.
    pub(crate) fn fingerprint(self, reads_labels: bool) -> u64 {
        match self {
            Self::Corpus(corpus) => {
                let text = [cast_slice(&corpus.rows), cast_slice(&corpus.stream)];
                let labels = corpus.tags.labels.iter().filter(|_| reads_labels);
                let tags = corpus.tags.content().chain(labels.map(|own| cast_slice(&own.rows)));
                let weights = corpus.weights.iter().map(|own| cast_slice(own));
                tags.chain(weights).fold(fingerprint(&corpus.keys, text), |hash, bytes| {
                    xxh3_64_with_seed(bytes, hash)
                })
            }
            Self::Cooccurrence(Cooccurrence { vocabulary, matrix, .. }) => fingerprint(
                &vocabulary.keys,
                [cast_slice(matrix.starts()), cast_slice(matrix.entries())],
            ),
        }
    }

    pub(crate) fn corpus(self) -> Result<&'a Corpus> {
        match self {
            Self::Corpus(corpus) => Ok(corpus),
            Self::Cooccurrence(_) => Err(Error::InputType(
                "only GloVe and PPMI train on counts: give this trainer the corpus".into(),
            )),
        }
    }
}

pub(crate) fn fingerprint<const N: usize>(keys: &Keys, parts: [&[u8]; N]) -> u64 {
    keys.iter().chain(parts).fold(0, |hash, bytes| xxh3_64_with_seed(bytes, hash))
}

pub(crate) struct Job<'a> {
    pub source: Source<'a>,
    pub vocabulary: Vocabulary,
    pub init: Option<Init>,
    /// What `init` is to a trainer that does not learn words, or the documents that it has.
    pub pretrained: Option<Vectors>,
    /// Whether that must stay as it is.
    pub is_frozen: bool,
    /// The threads that will train one model together.
    pub threads: usize,
    pub share: Option<Share>,
    /// Whether it resumes a run of format version 1, whose rows it must lay out alike.
    pub began_in_version_1: bool,
}

/// Says that the source is one part of a cluster's text, while the vocabulary is of all of it.
#[derive(Clone, Copy)]
pub(crate) struct Share {
    pub index: usize,
    pub parts: usize,
    /// Those of all parts.
    pub tokens: u64,
    pub median_count: u64,
}

impl<'a> Job<'a> {
    pub fn new(source: Source<'a>, vocabulary: Vocabulary) -> Self {
        Self {
            source,
            vocabulary,
            init: None,
            pretrained: None,
            is_frozen: false,
            threads: control::thread_count(),
            share: None,
            began_in_version_1: false,
        }
    }

    /// The size of all the text.
    pub fn tokens(&self) -> u64 {
        self.share.map_or(self.source.tokens(), |share| share.tokens)
    }

    pub fn warn_of_little_text(&self) -> Result<()> {
        let has_items = self.corpus().is_ok_and(|corpus| corpus.holds_known_items());
        if self.tokens() >= LITTLE_TEXT || self.init.is_some() || has_items {
            return Ok(());
        }
        control::warn(format!(
            "too little text: {} tokens give vectors that are mostly noise. \
             Useful ones take a few hundred thousand tokens or more",
            self.tokens()
        ))
    }

    /// How often it has its typical word, rare ones included.
    pub fn median_count(&self) -> Result<u64> {
        let corpus = self.corpus()?;
        // Walks learn little more of a leaf by passing it again, so there the mean decides.
        let mean = corpus.tokens() / corpus.len().max(1) as u64;
        let own = if corpus.origin == Origin::Walks { mean } else { median_count(&corpus.counts) };
        Ok(self.share.map_or(own, |share| share.median_count))
    }

    /// How often each of the model's words occurs in it. The vocabulary's counts include init's.
    pub fn counts(&self) -> Result<Vec<u64>> {
        if self.init.is_none() {
            return Ok(self.vocabulary.counts.to_vec());
        }
        let corpus = self.corpus()?;
        let count = |word| corpus.keys.find_bytes(word).map_or(0, |row| corpus.counts[row]);
        Ok(self.vocabulary.keys.iter().map(count).collect())
    }

    pub fn corpus(&self) -> Result<&Corpus> {
        self.source.corpus()
    }

    /// The counts that were given, or else the corpus counted by `options`.
    pub fn cooccurrence(&self, options: &CooccurrenceOptions) -> Result<Cooccurrence> {
        match self.source {
            Source::Corpus(corpus) => options.count_words(corpus, self.vocabulary.clone()),
            Source::Cooccurrence(counts) => Ok(counts.clone()),
        }
    }
}
