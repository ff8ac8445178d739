//! Fewer words and fewer n-grams.

use crate::base::error::{Result, ensure};
use crate::base::{control::Watch, key::Key};
use crate::model::vectors::{Subwords, Vectors};
use crate::text::keys::Keys;
use rayon::prelude::*;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

impl Vectors {
    /// Only these distinct words of the vocabulary, in this order, with their counts and context
    /// vectors. All n-grams are kept.
    ///
    /// # Errors
    /// If there is no word, or one is unknown or repeated.
    pub fn subset(&self, words: impl IntoIterator<Item = impl Into<Key>>) -> Result<Self> {
        let mut rows = Vec::new();
        let mut taken = vec![false; self.len()];
        for word in words.into_iter().map(Into::into) {
            let row = self.keys.require(&word)?;
            ensure!(!taken[row], Data, "{word:?} is given twice: words must be distinct");
            taken[row] = true;
            rows.push(row);
        }
        ensure!(!rows.is_empty(), Data, "no words: a subset needs at least one");
        self.derive(format!("subset({} words)", rows.len()), |new, watch| {
            new.keep_rows(&rows, watch)
        })
    }

    /// At most the `words` commonest words (without counts, the first) and the `ngrams` most
    /// useful n-gram rows; `None` keeps all. The output layer is dropped.
    ///
    /// # Errors
    /// If `words` is 0.
    pub fn prune(&self, words: Option<usize>, ngrams: Option<usize>) -> Result<Self> {
        ensure!(words != Some(0), Setting, "words must be at least 1, not 0");
        let limits = [("words", words), ("ngrams", ngrams)];
        let limits = limits.map(|(name, most)| most.map(|most| format!("{name}={most}")));
        let limits = limits.into_iter().flatten().collect::<Vec<_>>().join(", ");
        self.derive(format!("prune({limits})"), |new, watch| {
            new.context = None;
            new.predictor = None;
            if ngrams == Some(0) {
                new.subwords = None;
            }
            if let (Some(most), Some(subwords)) = (ngrams, &mut new.subwords) {
                let rows = best(&usefulness(subwords, &self.keys, watch)?, most);
                subwords.buckets = rows.iter().map(|&row| subwords.buckets[row]).collect();
                subwords.table = subwords.table.select(&rows, watch)?;
            }
            let Some(most) = words.filter(|&most| most < self.len()) else { return Ok(()) };
            let rows =
                self.counts().map_or_else(|| (0..most).collect(), |counts| best(counts, most));
            new.keep_rows(&rows, watch)
        })
    }

    fn keep_rows(&mut self, rows: &[usize], watch: &Watch) -> Result<()> {
        self.keys = self.keys.select(rows.iter().copied());
        self.table = self.table.select(rows, watch)?;
        self.context = self.context.as_ref().map(|table| table.select(rows, watch)).transpose()?;
        self.counts = self.counts().map(|counts| rows.iter().map(|&row| counts[row]).collect());
        self.index = self.index.as_ref().map(|index| index.select(rows)).transpose()?;
        self.pairs = self.pairs.as_ref().map(|pairs| pairs.select(rows)).transpose()?;
        self.predictor = None;
        if self.word_vectors.is_none() {
            let phrases = self.tokenization.phrases.as_ref();
            self.tokenization.phrases = phrases.and_then(|all| all.among(&self.keys));
        }
        Ok(())
    }
}

/// The places of the `most` highest scores, rising. Ties go to the earlier place.
fn best(scores: &[impl Ord], most: usize) -> Vec<usize> {
    let mut places: Vec<usize> = (0..scores.len()).collect();
    if most < places.len() {
        places.select_nth_unstable_by(most, |&a, &b| scores[b].cmp(&scores[a]).then(a.cmp(&b)));
        places.truncate(most);
        places.sort_unstable();
    }
    places
}

/// Ranks each n-gram row by the squared error that its loss would add over the vocabulary, whose
/// words stand in for unseen ones: its squared length times its uses.
fn usefulness(subwords: &Subwords, keys: &Keys, watch: &Watch) -> Result<Vec<u64>> {
    let uses: Vec<AtomicU64> = subwords.buckets.iter().map(|_| 0.into()).collect();
    (0..keys.len()).into_par_iter().try_for_each(|word| {
        subwords.ngrams.each(keys.bytes(word), |_, bucket| {
            if let Some(row) = subwords.row_of(bucket) {
                uses[row].fetch_add(1, Relaxed);
            }
        });
        watch.check()
    })?;
    // The bits of floats that are not negative sort as the floats do.
    let rank = |(uses, &norm): (AtomicU64, &f32)| {
        (uses.into_inner() as f64 * f64::from(norm).powi(2)).to_bits()
    };
    Ok(uses.into_iter().zip(subwords.table.norms()).map(rank).collect())
}
