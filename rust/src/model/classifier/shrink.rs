//! A classifier in fewer bytes: only its weightiest rows, and those as codes.

use super::Classifier;
use super::features::Features;
use crate::base::control;
use crate::base::error::{Result, ensure};
use crate::base::math::quantize::{CENTROIDS, Quantized};
use crate::corpus::vocabulary::Vocabulary;
use crate::model::vectors::Table;
use crate::text::ngrams::END_OF_LINE;

/// A word's count, its end, and at most three slots of the index.
const BYTES_BESIDE_WORD: usize = 8 + 8 + 12;
/// Room for the names and shapes of the tensors that quantising adds.
const HEADER_BYTES: usize = 1000;

impl Classifier {
    /// A copy whose file has at most `bytes`: the rows that weigh least are dropped, and the rest
    /// are product-quantised. Rows are decoded when it is loaded, so it saves disk and transfer.
    ///
    /// # Errors
    /// If not even the labels and the codebooks fit.
    pub fn quantize(&self, bytes: usize) -> Result<Self> {
        let dim = self.dim();
        let width = if dim <= 64 { dim.min(2) } else { 4 };
        let words = &self.features.words;
        let rarity_bytes = 4 * usize::from(self.features.rarity.is_some());
        let cost = |row: usize| {
            let name =
                if row < words.len() { words.keys.bytes(row).len() + BYTES_BESIDE_WORD } else { 8 };
            dim.div_ceil(width) + 1 + rarity_bytes + name
        };
        let mut rows = self.by_worth(cost);
        let bare =
            self.select(&rows[..1])?.to_bytes().len() + 4 * CENTROIDS * (dim + 1) + HEADER_BYTES;
        let mut total = bare;
        rows.truncate(
            rows.iter()
                .take_while(|&&row| {
                    total += cost(row);
                    total <= bytes
                })
                .count(),
        );
        ensure!(
            rows.len() > 1,
            Setting,
            "this model needs over {bare} bytes before it has any word: raise size, or train with a lower dim"
        );
        rows.sort_unstable();
        let mut small = self.select(&rows)?;
        let values = [small.word_rows.all(), small.ngram_rows.all()].concat();
        let quantized = control::supervise(|watch| Quantized::new(values, dim, width, watch))?;
        let words = small.features.words.len();
        small.word_rows = Table::new(quantized.decode(0..words)?.into(), dim);
        small.ngram_rows = Table::new(quantized.decode(words..rows.len())?.into(), dim);
        small.quantized = Some(quantized.into());
        Ok(small)
    }

    /// All rows by falling worth for their cost, after one word that every model keeps.
    fn by_worth(&self, cost: impl Fn(usize) -> usize) -> Vec<usize> {
        let norms = self.word_rows.norms().iter().chain(self.ngram_rows.norms());
        let worth = |(row, norm): (usize, &f32)| {
            // A row's squared effect on a text, times the share of texts that have it.
            let effect = |rarity: f32| rarity * rarity * (-rarity).exp();
            let effect = self.features.rarity.as_ref().map_or(1.0, |all| effect(all[row]));
            norm * norm * effect / cost(row) as f32
        };
        let mut worths: Vec<f32> = norms.enumerate().map(worth).collect();
        worths[self.features.words.keys.find_bytes(END_OF_LINE).unwrap_or(0)] = f32::INFINITY;
        let mut rows: Vec<usize> = (0..worths.len()).collect();
        rows.sort_by(|&a, &b| worths[b].total_cmp(&worths[a]));
        rows
    }

    /// Only these rising rows.
    fn select(&self, rows: &[usize]) -> Result<Self> {
        let old = &self.features;
        let (words, ngrams) = rows.split_at(rows.partition_point(|&row| row < old.words.len()));
        let ngrams = || ngrams.iter().map(|row| row - old.words.len());
        let keys = old.words.keys.select(words.iter().copied());
        let vocabulary =
            Vocabulary { keys, counts: words.iter().map(|&row| old.words.counts[row]).collect() };
        let buckets = ngrams().map(|row| old.buckets[row]).collect();
        let mut features = Features::new(vocabulary, old.ngrams, old.word_ngrams, buckets);
        features.is_pruned = true;
        features.rarity = old.rarity.as_ref().map(|all| rows.iter().map(|&row| all[row]).collect());
        Ok(Self {
            features,
            word_rows: Table::from_rows(
                words.iter().map(|&row| self.word_rows.row(row)),
                self.dim(),
            )?,
            ngram_rows: Table::from_rows(ngrams().map(|row| self.ngram_rows.row(row)), self.dim())?,
            quantized: None,
            ..self.clone()
        })
    }
}
