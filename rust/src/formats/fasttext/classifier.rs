//! Classifiers in fastText's `.bin` and `.ftz`.

use crate::base::error::{Error, Result, ensure};
use crate::base::math::quantize::Codes;
use crate::base::{atomic, control, key::KeyKind};
use crate::corpus::vocabulary::Vocabulary;
use crate::formats::fasttext::container::{
    self, Arguments, MAGIC, NOT_PRUNED, SUPERVISED, VERSION,
};
use crate::input::bytes::Stream;
use crate::model::classifier::features::{Features, Hashing};
use crate::model::classifier::{Classifier, LabelLoss, rows::Rows};
use crate::model::vectors::{Provenance, Table};
use crate::text::keys::Keys;
use crate::text::tokenizer::{LABEL_PREFIX, Tokenization};
use bytemuck::{bytes_of, cast_slice};
use serde_json::{Map, Value};
use std::io::{self, Write};
use std::path::Path;

/// It is there, and empty, if the labels have their whole spelling.
const PREFIX_SETTING: &str = "label_prefix";
/// By fastText's numbers, from 1.
const LOSSES: [LabelLoss; 4] =
    [LabelLoss::Hierarchical, LabelLoss::Negative, LabelLoss::Softmax, LabelLoss::OneVsAll];

pub fn read(stream: Stream, head: &[u8], path: &Path) -> Result<Classifier> {
    let model = container::parse(stream, head, usize::MAX, path)?;
    let arguments = model.arguments;
    let (names, label_counts) = model.labels;
    if arguments.model != SUPERVISED || names.len() == 0 {
        return Err(Error::WrongKind {
            path: path.into(),
            found: "vectors".into(),
            wanted: "classifier",
        });
    }
    let has_prefix = names.iter().all(|name| name.starts_with(LABEL_PREFIX));
    let bare = names.iter().map(|name| &name[if has_prefix { LABEL_PREFIX.len() } else { 0 }..]);
    let labels =
        Vocabulary { keys: Keys::new(bare.collect(), KeyKind::Text), counts: label_counts.into() };
    let words = Vocabulary { keys: model.words.0, counts: model.words.1.into() };
    let word_ngrams = arguments.word_ngrams.max(1) as usize;
    let hashing = Hashing { ngrams: model.subwords.ngrams, word_ngrams, rare_word_buckets: 0 };
    let mut features = Features::new(words, hashing, model.subwords.buckets);
    features.is_pruned = model.is_pruned;
    let mut settings: Map<String, Value> =
        serde_json::from_value(arguments.settings()).unwrap_or_default();
    settings.retain(|name, _| !["architecture", "window", "sample"].contains(&name.as_str()));
    settings.insert("model".into(), "supervised".into());
    settings.insert("weighting".into(), "mean".into());
    if !has_prefix {
        settings.insert(PREFIX_SETTING.into(), "".into());
    }
    settings.insert("calibrate".into(), false.into());
    settings.insert("word_ngrams".into(), word_ngrams.into());
    let word_rows = Table::new(model.word_rows.into(), arguments.dim as usize);
    Ok(Classifier {
        features,
        rows: Rows::Dense([word_rows, model.subwords.table], model.quantized.map(Into::into)),
        labels,
        output: Some(model.output),
        loss: LOSSES[arguments.loss as usize - 1],
        calibration: None,
        record: Provenance { settings, ..Provenance::default() },
    })
}

pub fn save(model: &Classifier, path: &Path) -> Result<()> {
    let Classifier { features, labels, .. } = model;
    let output = model.output.as_ref().filter(|_| features.rarity.is_none());
    let output = output.ok_or_else(|| {
        Error::Setting(
            "fastText's files cannot hold TF-IDF weights: train with weighting=\"mean\"".into(),
        )
    })?;
    let loss = LOSSES.iter().position(|&loss| loss == model.loss).ok_or_else(|| {
        Error::Setting(
            "fastText's files cannot hold the hinge loss: train with loss=\"one-vs-all\"".into(),
        )
    })?;
    let is_balanced = model.calibration.as_ref().is_some_and(|own| own.is_balanced);
    ensure!(!is_balanced, Setting, "fastText's files cannot hold class_weight: train without it");
    let has_zero =
        features.words.keys.iter().chain(labels.keys.iter()).any(|name| name.contains(&0));
    ensure!(!has_zero, Data, "fastText's files cannot hold a word or label with a zero byte");
    if model.record.tokenization != Tokenization::default() {
        control::warn(
            "fastText only cuts at white space, so it needs texts cut and spelt as this model's were. \
             For the same answers on raw text, train with tokenizer=\"whitespace\"",
        )?;
    }
    let dim = model.dim();
    let number =
        |name: &str| model.settings().get(name).and_then(Value::as_i64).map_or(5, |n| n as i32);
    let arguments = Arguments {
        dim: dim as i32,
        window: 5,
        epochs: number("epochs"),
        min_count: number("min_count"),
        negatives: number("negatives"),
        word_ngrams: features.hashing.word_ngrams as i32,
        loss: loss as i32 + 1,
        model: SUPERVISED,
        buckets: features.hashing.ngrams.buckets as i32,
        minn: features.hashing.ngrams.minn as i32,
        maxn: features.hashing.ngrams.maxn as i32,
        lr_update_rate: 100,
        sample: 1e-4,
    };
    atomic::write(path, |out| {
        out.write_all(bytes_of(&[MAGIC, VERSION]))?;
        out.write_all(bytes_of(&arguments))?;
        write_dictionary(model, out)?;
        write_input(model, out)?;
        out.write_all(&[0])?;
        out.write_all(bytes_of(&[output.len() as u64, dim as u64]))?;
        out.write_all(cast_slice(&output.all()))
    })
}

fn write_dictionary(
    Classifier { features, labels, record, .. }: &Classifier,
    out: &mut dyn Write,
) -> io::Result<()> {
    let words = &features.words;
    let tokens = words.counts.iter().copied().fold(0, u64::saturating_add) as i64;
    let kept = if features.is_pruned { features.buckets.len() as i64 } else { NOT_PRUNED };
    out.write_all(bytes_of(
        &[words.len() + labels.len(), words.len(), labels.len()].map(|n| n as i32),
    ))?;
    out.write_all(bytes_of(&[tokens, kept]))?;
    let prefix = if record.settings.contains_key(PREFIX_SETTING) { b"" } else { LABEL_PREFIX };
    for (own, prefix, kind) in [(words, &[][..], 0), (labels, prefix, 1)] {
        for (name, count) in own.keys.iter().zip(own.counts.iter()) {
            out.write_all(&[prefix, name, &[0], &count.to_le_bytes(), &[kind]].concat())?;
        }
    }
    let mut places = features.buckets.iter().zip(0..).filter(|_| features.is_pruned);
    places.try_for_each(|(&bucket, row)| out.write_all(bytes_of(&[bucket, row])))
}

fn write_input(model: &Classifier, out: &mut dyn Write) -> io::Result<()> {
    let features = &model.features;
    let dim = model.dim();
    out.write_all(&[model.is_quantized().into()])?;
    if let Some(quantized) = model.rows.codes() {
        out.write_all(&[quantized.lengths.is_some().into()])?;
        out.write_all(bytes_of(&[features.len() as u64, dim as u64]))?;
        out.write_all(bytes_of(&(quantized.directions.codes.len() as u32)))?;
        return [&quantized.directions]
            .into_iter()
            .chain(&quantized.lengths)
            .try_for_each(|codes| write_codes(codes, out));
    }
    let rows = features.words.len() as u64 + u64::from(features.hashing.ngrams.buckets);
    out.write_all(bytes_of(&[rows, dim as u64]))?;
    let words = features.words.len();
    (0..words).try_for_each(|row| out.write_all(cast_slice(&model.rows.row(row))))?;
    let zeros = vec![0f32; dim];
    let mut in_use = features.buckets.iter().enumerate().peekable();
    (0..features.hashing.ngrams.buckets).try_for_each(|bucket| {
        let row =
            in_use.next_if(|(_, own)| **own == bucket).map(|(row, _)| model.rows.row(words + row));
        out.write_all(cast_slice(row.as_deref().unwrap_or(&zeros)))
    })
}

fn write_codes(codes: &Codes, out: &mut dyn Write) -> io::Result<()> {
    let last_width = codes.dim - (codes.parts() - 1) * codes.width;
    out.write_all(&codes.codes)?;
    out.write_all(bytes_of(
        &[codes.dim, codes.parts(), codes.width, last_width].map(|n| n as u32),
    ))?;
    out.write_all(cast_slice(&codes.centroids))
}
