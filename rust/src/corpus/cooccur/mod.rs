//! How often words occur near each other.

pub(crate) mod count;
pub(crate) mod sparse;
mod statistics;

use crate::base::error::{Result, ensure};
use crate::base::tensors::{TensorFile, TensorWriter};
use crate::base::{control, key::Key, options::options};
use crate::corpus::{Corpus, vocabulary::Vocabulary};
use crate::text::{keys::Keys, tokenizer::Tokenization};
use serde::{Deserialize, Serialize};
use sparse::Sparse;
use std::sync::{Arc, OnceLock};
use std::{fmt, path::Path};

const FILE_KIND: &str = "cooccurrence";

/// What a pair of words in one window adds to their count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Weighting {
    /// 1/d at distance d, as in GloVe.
    Harmonic,
    /// 1 at any distance.
    Uniform,
}

options!(
    /// How to count co-occurrences.
    ///
    /// ```
    /// use wordvec::{CooccurrenceOptions, Corpus};
    ///
    /// let corpus = Corpus::from_tokens(["we sat on the bank of the river".split(' ')])?;
    /// let counts = CooccurrenceOptions::new().window(2).min_count(1).count(&corpus)?;
    /// assert_eq!(counts.get("bank", "the")?, 1.5);
    /// # Ok::<(), wordvec::Error>(())
    /// ```
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(default, deny_unknown_fields)]
    pub struct CooccurrenceOptions {
        /// How many words on each side count as context.
        window: usize = 15,
        /// What a pair adds.
        weighting: Weighting = Weighting::Harmonic,
        /// If false, only the words to the left of a word are its context.
        symmetric: bool = true,
        /// Words that occur fewer times are removed before windows form.
        min_count: u64 = 5,
        /// Keep at most this many of the commonest words.
        max_vocab: Option<usize>,
    }
    {
        /// Leaves out the cells whose column comes after their row.
        #[serde(skip)]
        lower_half: bool,
    }
);

impl CooccurrenceOptions {
    /// Counts in parallel. Cells past the memory budget spill to disk, with the same result.
    ///
    /// # Errors
    /// If a setting is out of range, or no line has two words that reach `min_count`.
    pub fn count(&self, corpus: &Corpus) -> Result<Cooccurrence> {
        ensure!(self.window >= 1, Setting, "window must be at least 1, not 0");
        ensure!(
            self.max_vocab.is_none_or(|most| most >= 2),
            Setting,
            "max_vocab must be at least 2"
        );
        let vocabulary =
            Vocabulary::select(&corpus.keys, &corpus.counts, self.min_count, self.max_vocab)?;
        self.count_words(corpus, vocabulary)
    }

    pub(crate) fn count_words(
        &self,
        corpus: &Corpus,
        vocabulary: Vocabulary,
    ) -> Result<Cooccurrence> {
        vocabulary.require_pairs(corpus)?;
        let tokens = vocabulary.keys.iter().filter_map(|word| corpus.keys.find_bytes(word));
        control::begin("counting", "tokens", Some(tokens.map(|row| corpus.counts[row]).sum()));
        let budget = control::budget();
        let matrix =
            control::supervise(|watch| count::count(corpus, &vocabulary, self, budget, watch))?;
        control::report()?;
        Ok(Cooccurrence {
            vocabulary,
            matrix,
            options: self.clone(),
            tokenization: corpus.tokenization.clone(),
            tokens: corpus.tokens(),
            margins: Arc::default(),
        })
    }
}

/// A sparse table of words by context words. `GloVe` and `PPMI` can train on it directly.
#[derive(Clone)]
pub struct Cooccurrence {
    pub(crate) vocabulary: Vocabulary,
    pub(crate) matrix: Sparse,
    pub(crate) options: CooccurrenceOptions,
    pub(crate) tokenization: Tokenization,
    pub(crate) tokens: u64,
    margins: Arc<OnceLock<statistics::Margins>>,
}

impl Cooccurrence {
    /// Cells that were counted elsewhere.
    pub(crate) fn of_matrix(vocabulary: Vocabulary, matrix: Sparse) -> Self {
        let (options, tokenization, margins) = Default::default();
        Self { vocabulary, matrix, options, tokenization, tokens: 0, margins }
    }

    /// The words of the rows, which are also those of the columns, commonest first.
    pub fn words(&self) -> impl ExactSizeIterator<Item = Key> {
        (0..self.vocabulary.len()).map(|row| self.vocabulary.keys.key(row))
    }

    /// The number of cells that are not zero.
    pub fn cells(&self) -> usize {
        self.matrix.entries().len()
    }

    /// How the cells were counted.
    pub fn options(&self) -> &CooccurrenceOptions {
        &self.options
    }

    /// Writes the table atomically.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut out = TensorWriter::new(FILE_KIND);
        self.vocabulary.keys.write("keys", &mut out);
        out.list("counts", &self.vocabulary.counts);
        self.matrix.write("", &mut out);
        out.field("options", &self.options);
        self.tokenization.write(&mut out);
        out.field("tokens", &self.tokens);
        out.save(path.as_ref())
    }

    /// Maps a file that [`save`](Self::save) wrote.
    ///
    /// # Errors
    /// If the file cannot be read, is damaged or holds something else.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let file = TensorFile::open(path.as_ref(), FILE_KIND)?;
        let vocabulary =
            Vocabulary { keys: Keys::read("keys", &file)?, counts: file.list("counts")? };
        file.require(vocabulary.counts.len() == vocabulary.len(), "its tensors differ in shape")?;
        Ok(Self {
            matrix: Sparse::read("", &file, [vocabulary.len(); 2], |cell| {
                cell.is_normal() && cell > 0.0
            })?,
            vocabulary,
            options: file.field("options")?,
            tokenization: Tokenization::read(&file)?,
            tokens: file.field("tokens")?,
            margins: Arc::default(),
        })
    }
}

impl fmt::Debug for Cooccurrence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Cooccurrence({} words, {} cells)", self.vocabulary.len(), self.cells())
    }
}

/// A square matrix in compressed sparse rows, as SciPy and others take it.
#[derive(Clone, Debug, PartialEq)]
pub struct CompressedRows {
    /// Where each row starts in `columns` and `values`, and where the last one ends.
    pub starts: Vec<u64>,
    /// Each cell's column; rising within a row.
    pub columns: Vec<u32>,
    /// Each cell's value.
    pub values: Vec<f32>,
}

impl CompressedRows {
    fn of(matrix: &Sparse) -> Self {
        let (columns, values) =
            matrix.entries().iter().map(|entry| (entry.column, entry.value)).unzip();
        Self { starts: matrix.starts().into(), columns, values }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;
    use proptest::{collection::vec, prelude::*};

    proptest! {
        #![proptest_config(seeded(24))]

        #[test]
        fn cells_count_the_pairs_whatever_the_budget_and_survive_a_file(
            mut lines in vec(vec(0..6_u32, 0..200), 0..5),
            window in 1..5_usize,
            memory in prop_oneof![Just(1_usize), Just(1 << 30)],
        ) {
            lines.push(vec![0, 1]);
            let corpus = Corpus::from_tokens(lines)?;
            let options = CooccurrenceOptions::new().window(window).min_count(1);
            let control = crate::Control::new().memory(memory);
            let file = tempfile::NamedTempFile::new()?.into_temp_path();
            control.run(|| options.weighting(Weighting::Uniform).count(&corpus))?.save(&file)?;
            let counts = Cooccurrence::load(&file)?;
            let pairs: Vec<_> = corpus.pairs(window)?.collect();
            for word in corpus.words() {
                for context in corpus.words() {
                    let seen = pairs.iter().filter(|pair| (&pair.0, &pair.1) == (&word, &context));
                    prop_assert_eq!(counts.get(&word, &context)?, seen.count() as f32);
                }
            }
        }
    }
}
