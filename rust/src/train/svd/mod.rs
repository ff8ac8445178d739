//! Methods that factor a weighted matrix of counts: PPMI and LSA.

pub(super) mod iteration;

use super::settings::trainer;
use super::{Job, Recipe};
use crate::base::control::{self, Watch};
use crate::base::error::{Result, ensure};
use crate::corpus::cooccur::Weighting;
use crate::corpus::cooccur::sparse::{Entry, Sparse, SparseBuilder};
use crate::corpus::vocabulary::{DROPPED, Vocabulary};
use crate::corpus::{CooccurrenceOptions, Corpus, DOCUMENT_END, LINE_END, Origin};
use crate::model::vectors::Vectors;
use crate::train::run::{AnyMethod, Method};
use iteration::{Config, TruncatedSvd};

/// Each iteration holds several dense matrices of this width squared, and factors one.
const MAX_DIM: usize = 2000;

trainer!(
    /// The truncated SVD of positive pointwise mutual information (Levy et al. 2015).
    PPMI as "ppmi" {
        /// How many words on each side count as context. By default 5, or as in given counts.
        window: Option<usize> = None, in [1, 1e18];
        /// What a pair adds to its count: "harmonic" (1/distance, the default) or "uniform" (1).
        weighting: Option<Weighting> = None;
        /// If false, only the words to the left of a word are its context. By default true.
        symmetric: Option<bool> = None;
        /// The log of this is taken from each PMI, as skip-gram does with its negatives.
        shift: f64 = 1.0, in [1e-6, 1e12];
        /// Context counts are raised to this power, so that rare contexts weigh less; 1 is off.
        smoothing: f64 = 0.75, in [0, 1];
        /// The vectors are scaled by the singular values to this power.
        power: f64 = 0.5, in [0, 2];
        /// Power iterations of the randomised SVD.
        epochs: usize = 6, in [2, 1e6];
    }
);

trainer!(
    /// Latent semantic analysis: the truncated SVD of words by documents, with log-entropy weights.
    /// The documents of plain files are their lines.
    LSA as "lsa" {
        /// The vectors are scaled by the singular values to this power.
        power: f64 = 0.5, in [0, 2];
        /// Power iterations of the randomised SVD.
        epochs: usize = 6, in [2, 1e6];
    }
);

impl Recipe for PPMI {
    type Output = Vectors;

    fn takes_counts(&self) -> bool {
        true
    }

    fn has_races(&self) -> bool {
        false
    }

    fn prepare(&mut self, job: &Job) -> Result<AnyMethod<'static, Vectors>> {
        let &mut Self { dim, seed, power, epochs, .. } = self;
        refuse_init(job)?;
        require_rank(dim, job.vocabulary.len(), "words")?;
        let counting = CooccurrenceOptions::new()
            .window(*self.window.get_or_insert(5))
            .weighting(*self.weighting.get_or_insert(Weighting::Harmonic))
            .symmetric(*self.symmetric.get_or_insert(true));
        let counts = job.cooccurrence(&counting)?;
        let matrix = counts.positive_pmi(self.shift, self.smoothing)?;
        drop(counts);
        let budget = control::budget() / 4;
        let transposed = control::supervise(|watch| matrix.transpose(budget, watch))?;
        let config = Config { dim, seed, power, epochs, columns_are_words: true };
        Ok(TruncatedSvd::new(
            matrix,
            transposed,
            config,
            job.vocabulary.keys.clone(),
            job.source.tokens(),
        )
        .boxed())
    }
}

impl Recipe for LSA {
    type Output = Vectors;

    fn has_races(&self) -> bool {
        false
    }

    fn prepare(&mut self, job: &Job) -> Result<AnyMethod<'static, Vectors>> {
        let &mut Self { dim, seed, power, epochs, .. } = self;
        let corpus = job.corpus()?;
        let vocabulary = &job.vocabulary;
        let budget = control::budget() / 4;
        let (end, documents) = match corpus.origin {
            Origin::Text => (LINE_END, corpus.lines()),
            _ => (DOCUMENT_END, corpus.documents()),
        };
        ensure!(documents <= u32::MAX.into(), Data, "LSA takes at most {} documents", u32::MAX);
        refuse_init(job)?;
        require_rank(dim, vocabulary.len(), "words")?;
        require_rank(dim, documents as usize, "documents, or lines of a plain file")?;
        let (matrix, transposed) = control::supervise(|watch| {
            let by_document =
                log_entropy(&term_counts(corpus, end, vocabulary, budget, watch)?, budget, watch)?;
            Ok((by_document.transpose(budget, watch)?, by_document))
        })?;
        let config = Config { dim, seed, power, epochs, columns_are_words: false };
        Ok(TruncatedSvd::new(
            matrix,
            transposed,
            config,
            job.vocabulary.keys.clone(),
            job.source.tokens(),
        )
        .boxed())
    }
}

fn refuse_init(job: &Job) -> Result<()> {
    ensure!(
        job.init.is_none(),
        Setting,
        "an SVD is settled by its matrix, so PPMI and LSA cannot go on from init: fit the old and new text together"
    );
    Ok(())
}

fn require_rank(dim: usize, limit: usize, what: &str) -> Result<()> {
    ensure!(dim <= MAX_DIM, Setting, "dim must be at most {MAX_DIM} for an SVD, not {dim}");
    ensure!(
        dim <= limit,
        Setting,
        "dim={dim} is above the limit of {limit}, the number of {what}: lower dim"
    );
    Ok(())
}

/// How often each document holds each word. The ids from `end` on end one.
fn term_counts(
    corpus: &Corpus,
    end: u32,
    vocabulary: &Vocabulary,
    budget: usize,
    watch: &Watch,
) -> Result<Sparse> {
    let rows = vocabulary.rows_of(corpus);
    let mut matrix = SparseBuilder::new(budget);
    let mut counts = vec![0u64; vocabulary.len()];
    let mut words = Vec::new();
    for &id in corpus.stream.iter() {
        watch.check()?;
        if id >= end {
            words.sort_unstable();
            let entry = |column: u32| Entry {
                column,
                value: std::mem::take(&mut counts[column as usize]) as f32,
            };
            matrix.push_row(&words.drain(..).map(entry).collect::<Vec<_>>())?;
        } else if let Some(&row) = rows.get(id as usize)
            && row != DROPPED
        {
            words.extend((counts[row as usize] == 0).then_some(row));
            counts[row as usize] += 1;
        }
    }
    matrix.finish(vocabulary.len())
}

/// log(1 + count) times one less the word's entropy over the n documents, relative to log(n + 1).
fn log_entropy(counts: &Sparse, budget: usize, watch: &Watch) -> Result<Sparse> {
    let mut sums = vec![(0.0, 0.0); counts.columns()];
    for entry in counts.entries() {
        let count = f64::from(entry.value);
        let (total, with_log) = &mut sums[entry.column as usize];
        *total += count;
        *with_log += if count > 1.0 { count * count.ln() } else { 0.0 };
    }
    let most = (counts.rows() as f64).ln_1p();
    let weight =
        |&(total, with_log): &(f64, f64)| (1.0 - (total.ln() - with_log / total) / most) as f32;
    let weights: Vec<f32> = sums.iter().map(weight).collect();
    counts.reweigh(budget, watch, |_, entry| entry.value.ln_1p() * weights[entry.column as usize])
}
