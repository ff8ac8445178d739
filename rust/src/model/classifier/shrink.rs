//! A classifier in fewer bytes: only its weightiest rows, and those as codes.

use super::Classifier;
use super::calibration::{Calibration, Scaling};
use super::features::Features;
use super::rows::Rows;
use crate::base::control;
use crate::base::error::{Result, ensure};
use crate::base::math::quantize::{CENTROIDS, Quantized};
use crate::corpus::vocabulary::Vocabulary;
use crate::text::ngrams::END_OF_LINE;

/// A word's count, its end, and at most three slots of the index.
const BYTES_BESIDE_WORD: usize = 8 + 8 + 12;
/// Room for the names and shapes of the tensors that quantising adds, and for longer numbers.
const HEADER_BYTES: usize = 1000;
/// A model keeps no text, so it cannot be calibrated when it is shrunk. Training calibrates it
/// beforehand, for each time that its rows are divided by this.
pub const RUNG: usize = 4;

impl Classifier {
    /// A copy whose file has at most `bytes`: the rows that weigh least are dropped, and the rest
    /// are product-quantised. Rows are decoded when it is loaded, so it saves disk and transfer.
    ///
    /// # Errors
    /// If not even the labels and the codebooks fit.
    pub fn quantize(&self, bytes: usize) -> Result<Self> {
        let is_coded = matches!(self.rows, Rows::Dense(..));
        let mut rows = self.by_worth();
        let codebooks = if is_coded { 4 * CENTROIDS * (self.dim() + 1) } else { 0 };
        let bare = self.select(&rows[..1])?.to_bytes().len() + codebooks + HEADER_BYTES;
        let mut total = bare;
        let fits = |row: &&usize| {
            total += self.bytes_of(**row);
            total <= bytes
        };
        rows.truncate(rows.iter().take_while(fits).count());
        ensure!(
            rows.len() > 1,
            Setting,
            "this model needs over {bare} bytes before it has any word: raise size, or train with a lower dim"
        );
        let mut small = self.select(&rows)?;
        let rungs_down = (self.features.len() as f32 / rows.len() as f32).log(RUNG as f32);
        small.calibration = self.calibration.as_ref().map(|own| lowered(own, rungs_down));
        if let Rows::Dense([words, ngrams], _) = &small.rows {
            let values = [words.all(), ngrams.all()].concat();
            let (dim, width) = (self.dim(), self.code_width());
            let codes = control::supervise(|watch| Quantized::new(values, dim, width, watch))?;
            small.rows = Rows::decoded(codes, words.len(), rows.len())?;
        }
        Ok(small)
    }

    /// How many numbers one byte stands for.
    fn code_width(&self) -> usize {
        if self.dim() <= 64 { self.dim().min(2) } else { 4 }
    }

    /// What a feature takes in the file of a shrunk model.
    fn bytes_of(&self, row: usize) -> usize {
        let words = &self.features.words;
        let name =
            if row < words.len() { words.keys.bytes(row).len() + BYTES_BESIDE_WORD } else { 8 };
        let weights = match &self.rows {
            Rows::Dense(..) => self.dim().div_ceil(self.code_width()) + 1,
            Rows::Sparse(rows) => size_of_val(rows.row(row)) + 8,
        };
        name + weights + 4 * usize::from(self.features.rarity.is_some())
    }

    /// All rows by falling worth for their bytes, after one word that every model keeps.
    pub(crate) fn by_worth(&self) -> Vec<usize> {
        let mut worths = self.rows.squared_norms();
        for (row, worth) in worths.iter_mut().enumerate() {
            // A row's squared effect on a text, times the share of texts that have it.
            let texts = |rarity: f32| match &self.features.texts_with {
                Some(texts) => texts[row] as f32,
                None => (-rarity).exp(),
            };
            let effect = |rarity: f32| rarity * rarity * texts(rarity);
            let effect = self.features.rarity.as_ref().map_or(1.0, |all| effect(all[row]));
            *worth *= effect / self.bytes_of(row) as f32;
        }
        worths[self.features.words.keys.find_bytes(END_OF_LINE).unwrap_or(0)] = f32::INFINITY;
        let mut rows: Vec<usize> = (0..worths.len()).collect();
        // The bits of numbers that are not negative rise with them.
        rows.sort_by_cached_key(|&row| !worths[row].to_bits());
        rows
    }

    /// Only these rows.
    fn select(&self, rows: &[usize]) -> Result<Self> {
        let mut rows = rows.to_vec();
        rows.sort_unstable();
        let old = &self.features;
        let (words, ngrams) = rows.split_at(rows.partition_point(|&row| row < old.words.len()));
        let keys = old.words.keys.select(words.iter().copied());
        let vocabulary =
            Vocabulary { keys, counts: words.iter().map(|&row| old.words.counts[row]).collect() };
        let buckets = ngrams.iter().map(|row| old.buckets[row - old.words.len()]).collect();
        let mut features = Features::new(vocabulary, old.hashing, buckets);
        features.is_pruned = true;
        features.rarity = old.rarity.as_ref().map(|all| rows.iter().map(|&row| all[row]).collect());
        Ok(Self { features, rows: self.rows.select(&rows, words.len())?, ..self.clone() })
    }
}

/// The calibration of a model that is so many rungs smaller.
fn lowered(calibration: &Calibration, rungs_down: f32) -> Calibration {
    let rungs = &calibration.rungs;
    let at = |rung: usize| rungs[rung.min(rungs.len() - 1)];
    let share = rungs_down.fract();
    let between = |upper| Scaling::weighted_sum([(at(upper), 1.0 - share), (at(upper + 1), share)]);
    let first = (rungs_down as usize).min(rungs.len() - 1);
    Calibration { rungs: (first..rungs.len()).map(between).collect(), ..calibration.clone() }
}
