//! A classifier as the tensors of its native file.

use super::features::Features;
use super::{Classifier, LabelLoss};
use crate::base::math::quantize::{Codes, Quantized};
use crate::base::tensors::{TensorFile, TensorWriter};
use crate::base::{buffer::Buffer, error::Result};
use crate::corpus::vocabulary::Vocabulary;
use crate::model::vectors::{Provenance, Table};
use crate::text::{keys::Keys, ngrams::Ngrams, tokenizer::Tokenization};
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
        out.field("ngrams", &features.ngrams);
        out.field("word_ngrams", &features.word_ngrams);
        out.field("pruned", &features.is_pruned);
        if let Some(quantized) = &self.quantized {
            write_codes("directions", &quantized.directions, &mut out);
            quantized.lengths.iter().for_each(|lengths| write_codes("lengths", lengths, &mut out));
        } else {
            self.word_rows.write("word_rows", &mut out);
            self.ngram_rows.write("ngram_rows", &mut out);
        }
        self.output.iter().for_each(|output| output.write("output", &mut out));
        out.field("loss", &self.loss);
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

pub fn read(bytes: Buffer<u8>, path: &Path) -> Result<Classifier> {
    let file = &TensorFile::new(bytes, path, KIND)?;
    let ngrams: Ngrams = file.field("ngrams")?;
    let buckets: Buffer<u32> = file.list("buckets")?;
    let are_sound = buckets.is_sorted_by(|a, b| a < b)
        && buckets.last().is_none_or(|&last| last < ngrams.buckets);
    file.require(are_sound, "its buckets are out of order")?;
    let mut features =
        Features::new(read_vocabulary("words", file)?, ngrams, file.field("word_ngrams")?, buckets);
    features.is_pruned = file.field("pruned")?;
    features.rarity = file.has("rarity").then(|| file.list("rarity")).transpose()?;
    let words = features.words.len();

    let lengths = read_codes("lengths", file)?;
    let quantized =
        read_codes("directions", file)?.map(|directions| Quantized { directions, lengths });
    let [word_rows, ngram_rows] = match &quantized {
        Some(own) => {
            let dim = own.directions.dim;
            file.require(
                (1..=1 << 16).contains(&dim) && own.fits(features.len(), dim),
                "its codes have the wrong shape",
            )?;
            [own.decode(0..words)?, own.decode(words..features.len())?]
                .map(|rows| Table::new(rows.into(), dim))
        }
        None => [Table::read("word_rows", file)?, Table::read("ngram_rows", file)?],
    };
    let labels = read_vocabulary("labels", file)?;
    let output = file.has("output").then(|| Table::read("output", file)).transpose()?;
    let loss = file.field("loss")?;
    let dim = word_rows.dim();
    let is_direct = dim == labels.len() && loss != LabelLoss::Hierarchical;
    let is_consistent = word_rows.len() == words
        && (ngram_rows.len(), ngram_rows.dim()) == (features.buckets.len(), dim)
        && features.rarity.as_ref().is_none_or(|rarity| rarity.len() == features.len())
        && output.as_ref().map_or(is_direct, |own| (own.len(), own.dim()) == (labels.len(), dim));
    file.require(is_consistent, "its tensors differ in shape")?;
    let record = Provenance {
        settings: file.field("settings")?,
        tokenization: Tokenization::read(file)?,
        history: file.field("history")?,
        warnings: Vec::new(),
    };
    Ok(Classifier {
        features,
        word_rows,
        ngram_rows,
        quantized: quantized.map(Into::into),
        labels,
        output,
        loss,
        record,
    })
}
