//! A classifier as the tensors of its native file.

use super::calibration::Calibration;
use super::features::{Features, Hashing};
use super::rows::Rows;
use super::{Classifier, LabelLoss};
use crate::base::math::quantize::{Codes, Quantized};
use crate::base::tensors::{TensorFile, TensorWriter};
use crate::base::{buffer::Buffer, error::Result};
use crate::corpus::{cooccur::sparse::Sparse, vocabulary::Vocabulary};
use crate::model::vectors::{Provenance, Table};
use crate::text::{keys::Keys, tokenizer::Tokenization};
use std::path::Path;

const KIND: &str = "classifier";

impl Classifier {
    /// The bytes of the native file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.writer().write(&mut bytes).expect("writing to memory cannot fail");
        bytes
    }

    /// A classifier from those bytes.
    ///
    /// # Errors
    /// If they are damaged, or of another format.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        read(bytes.to_vec().into(), Path::new("<bytes>"))
    }

    pub(crate) fn writer(&self) -> TensorWriter<'_> {
        let mut out = TensorWriter::new(KIND);
        let features = &self.features;
        for (name, own) in [("words", &features.words), ("labels", &self.labels)] {
            own.keys.write(name, &mut out);
            out.list(&format!("{name}.counts"), &own.counts);
        }
        out.list("buckets", &features.buckets);
        features.rarity.iter().for_each(|rarity| out.list("rarity", rarity));
        features.texts_with.iter().for_each(|texts| out.list("texts_with", texts));
        out.field("ngrams", &features.hashing.ngrams);
        out.field("word_ngrams", &features.hashing.word_ngrams);
        out.field("rare_word_buckets", &features.hashing.rare_word_buckets);
        out.field("pruned", &features.is_pruned);
        match &self.rows {
            Rows::Dense(_, Some(codes)) => {
                write_codes("directions", &codes.directions, &mut out);
                codes.lengths.iter().for_each(|lengths| write_codes("lengths", lengths, &mut out));
            }
            Rows::Dense([words, ngrams], None) => {
                words.write("word_rows", &mut out);
                ngrams.write("ngram_rows", &mut out);
            }
            Rows::Sparse(rows) => rows.write("", &mut out),
        }
        self.output.iter().for_each(|output| output.write("output", &mut out));
        out.field("loss", &self.loss);
        out.field("calibration", &self.calibration);
        self.record.tokenization.write(&mut out);
        out.field("settings", &self.record.settings);
        out.field("history", &self.record.history);
        out
    }
}

fn write_codes<'a>(name: &str, codes: &'a Codes, out: &mut TensorWriter<'a>) {
    out.field(name, &(codes.dim, codes.width));
    out.list(&format!("{name}.centroids"), &codes.centroids);
    out.list(name, &codes.codes);
}

fn read_codes(name: &str, file: &TensorFile) -> Result<Option<Codes>> {
    let Some((dim, width)) = file.field(name)? else { return Ok(None) };
    let centroids = file.list(&format!("{name}.centroids"))?.to_vec();
    Ok(Some(Codes { dim, width, centroids, codes: file.list(name)?.to_vec() }))
}

fn read_vocabulary(name: &str, file: &TensorFile) -> Result<Vocabulary> {
    let own =
        Vocabulary { keys: Keys::read(name, file)?, counts: file.list(&format!("{name}.counts"))? };
    file.require(own.len() > 0 && own.len() == own.counts.len(), "its counts do not match")?;
    Ok(own)
}

fn read_features(file: &TensorFile) -> Result<Features> {
    let hashing = Hashing {
        ngrams: file.field("ngrams")?,
        word_ngrams: file.field("word_ngrams")?,
        rare_word_buckets: file.field::<Option<_>>("rare_word_buckets")?.unwrap_or(0),
    };
    let buckets: Buffer<u32> = file.list("buckets")?;
    let are_sound = buckets.is_sorted_by(|a, b| a < b)
        && hashing.buckets() <= u32::MAX.into()
        && buckets.last().is_none_or(|&last| u64::from(last) < hashing.buckets());
    file.require(are_sound, "its buckets are out of order")?;
    let mut features = Features::new(read_vocabulary("words", file)?, hashing, buckets);
    features.is_pruned = file.field("pruned")?;
    features.rarity = file.has("rarity").then(|| file.list("rarity")).transpose()?;
    features.texts_with = file.has("texts_with").then(|| file.list("texts_with")).transpose()?;
    let is_whole = features.rarity.as_ref().is_none_or(|rarity| rarity.len() == features.len())
        && features.texts_with.as_ref().is_none_or(|texts| texts.len() == features.len());
    file.require(is_whole, "its tensors differ in shape")?;
    Ok(features)
}

fn read_rows(features: &Features, labels: usize, file: &TensorFile) -> Result<Rows> {
    if file.has("entries") {
        return Sparse::read("", file, [features.len(), labels], f32::is_finite).map(Rows::Sparse);
    }
    let words = features.words.len();
    if let Some(directions) = read_codes("directions", file)? {
        let dim = directions.dim;
        let codes = Quantized { directions, lengths: read_codes("lengths", file)? };
        let fits = (1..=1 << 16).contains(&dim) && codes.fits(features.len(), dim);
        file.require(fits, "its codes have the wrong shape")?;
        return Rows::decoded(codes, words, features.len());
    }
    let tables = [Table::read("word_rows", file)?, Table::read("ngram_rows", file)?];
    let fits = tables.each_ref().map(Table::len) == [words, features.buckets.len()]
        && tables[0].dim() == tables[1].dim();
    file.require(fits, "its tensors differ in shape")?;
    Ok(Rows::Dense(tables, None))
}

pub fn read(bytes: Buffer<u8>, path: &Path) -> Result<Classifier> {
    let file = &TensorFile::new(bytes, path, KIND)?;
    let features = read_features(file)?;
    let labels = read_vocabulary("labels", file)?;
    let rows = read_rows(&features, labels.len(), file)?;
    let output = file.has("output").then(|| Table::read("output", file)).transpose()?;
    let loss = file.field("loss")?;
    let calibration: Option<Calibration> = file.field("calibration")?;
    let is_direct = rows.dim() == labels.len() && loss != LabelLoss::Hierarchical;
    let is_layer = |own: &Table| (own.len(), own.dim()) == (labels.len(), rows.dim());
    let is_consistent = output.as_ref().map_or(is_direct, is_layer)
        && calibration.as_ref().is_none_or(|own| !own.rungs.is_empty());
    file.require(is_consistent, "its tensors differ in shape")?;
    let record = Provenance {
        settings: file.field("settings")?,
        tokenization: Tokenization::read(file)?,
        history: file.field("history")?,
        warnings: Vec::new(),
    };
    Ok(Classifier { features, rows, labels, output, loss, calibration, record })
}
