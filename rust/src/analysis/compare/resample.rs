//! Training on resampled text: runs side by side, one thread each, so that a seed repeats.

use crate::base::control::{self, Watch};
use crate::base::error::{Result, ensure};
use crate::corpus::{Corpus, CorpusOptions, DOCUMENT_END, LINE_END, Sink};
use crate::model::vectors::Vectors;
use crate::train::Trainer;
use rayon::prelude::*;
use wordvec_kernels::random::Random;

/// With fewer documents than this, lines are resampled.
const ENOUGH_DOCUMENTS: u64 = 10;

/// A document or a line: what is drawn as a whole.
pub type Unit<'a> = (&'a Corpus, &'a [u32]);

pub fn has_documents(corpus: &Corpus) -> bool {
    corpus.documents() >= ENOUGH_DOCUMENTS
}

pub fn units(corpus: &Corpus, by_document: bool) -> Result<Vec<Unit<'_>>> {
    let end = if by_document { DOCUMENT_END } else { LINE_END };
    let units: Vec<_> =
        corpus.stream.split_inclusive(|&id| id >= end).map(|ids| (corpus, ids)).collect();
    ensure!(
        units.len() >= 2,
        Data,
        "a corpus of one line cannot be resampled: split it into sentences"
    );
    Ok(units)
}

/// Two sides, of which the first has about `size` ids. A word's noise follows the tokens of its
/// side, not the documents, so a control must match those.
pub fn split_by_size<'a, 'b>(units: &'a [Unit<'b>], size: usize) -> [&'a [Unit<'b>]; 2] {
    let mut total = 0;
    let cut = units.iter().take_while(|(_, ids)| {
        total += ids.len();
        total - ids.len() / 2 <= size
    });
    units.split_at(cut.count().clamp(2, units.len() - 2)).into()
}

/// Trains on as many units as there are, drawn with replacement.
pub fn fit_resample(
    trainer: &Trainer,
    units: &[Unit],
    mut random: Random,
    watch: &Watch,
) -> Result<Vectors> {
    let mut settings = trainer.settings();
    settings.insert("seed".into(), random.bits().into());
    let trainer = Trainer::from_settings(trainer.model(), &settings)?;
    let fill = |sink: &mut Sink| {
        for (corpus, ids) in units.iter().map(|_| units[random.below(units.len())]) {
            for &id in ids {
                match corpus.rows.get(id as usize) {
                    Some(&row) => sink.key(&corpus.keys.key(row as usize))?,
                    None => sink.end_document()?,
                }
            }
        }
        Ok(())
    };
    let mut vectors = watch.alone(|| trainer.fit(&CorpusOptions::new().read(fill)?))?;
    vectors.tokenization = units[0].0.tokenization.clone();
    watch.advance(1);
    Ok(vectors)
}

/// The stream of one side of one run.
pub fn stream(trainer: &Trainer, purpose: &str, run: usize) -> Random {
    Random::new(trainer.settings()["seed"].as_u64().unwrap_or_default(), purpose).branch(run as u64)
}

impl Trainer {
    /// Vectors from each of `runs` resamples of the corpus's documents, or of its lines if it has
    /// under ten documents. A statistic's spread over them is its uncertainty.
    ///
    /// # Errors
    /// [`Error::Data`](crate::Error::Data) for a corpus of one line, and any of training.
    pub fn fit_resampled(&self, corpus: &Corpus, runs: usize) -> Result<Vec<Vectors>> {
        let units = units(corpus, has_documents(corpus))?;
        control::begin("resampling", "runs", Some(runs as u64));
        control::supervise(|watch| {
            let fit = |run| fit_resample(self, &units, stream(self, "a", run), watch);
            (0..runs).into_par_iter().with_max_len(1).map(fit).collect()
        })
    }
}
