//! Word vectors and classifiers in fastText's files.

pub mod classifier;
mod container;

pub use container::matches;

use crate::base::atomic;
use crate::base::error::{Error, Result};
use crate::input::bytes::Stream;
use crate::model::vectors::{Mean, Vectors};
use crate::text::ngrams::Ngrams;
use bytemuck::{bytes_of, cast_slice};
use container::{Arguments, HIERARCHICAL, LOSSES, MAGIC, NOT_PRUNED, SUPERVISED, VERSION};
use serde_json::Value;
use std::path::Path;

pub fn read(stream: Stream, head: &[u8], limit: usize, path: &Path) -> Result<Vectors> {
    let model = container::parse(stream, head, limit, path)?;
    let (keys, counts) = model.words;
    let rule = Mean { cuts_line_end: !model.is_current };
    let mut vectors = rule.compose(keys, model.word_rows, model.subwords);
    let has_context = model.arguments.model != SUPERVISED
        && model.arguments.loss != HIERARCHICAL
        && model.output.norms().iter().any(|&norm| norm > 0.0);
    vectors.context = has_context.then_some(model.output);
    vectors.counts = Some(counts.into());
    vectors.settings = serde_json::from_value(model.arguments.settings()).unwrap_or_default();
    if model.arguments.model == SUPERVISED {
        vectors.settings.insert("model".into(), "supervised".into());
    }
    Ok(vectors)
}

/// Buckets that are not in use are written as zeros, and so are missing output vectors.
pub fn save(vectors: &Vectors, path: &Path) -> Result<()> {
    if let Some(row) = vectors.keys.iter().position(|word| word.contains(&0)) {
        let fault =
            format!("fastText's format cannot hold the zero byte in {:?}", vectors.keys.key(row));
        return Err(Error::in_file(path, fault));
    }
    if vectors.subwords.as_ref().is_some_and(|subwords| !subwords.steps.is_empty()) {
        let fault = "fastText's format cannot centre or normalise unseen words as this model does: \
                     use the native format, or drop the n-grams with prune(ngrams=0)";
        return Err(Error::in_file(path, fault));
    }
    let words = vectors.len();
    let dim = vectors.dim();
    // gensim expects no buckets where there can be no n-grams, and drops words of count 0.
    let subwords = vectors.subwords.as_ref().filter(|own| own.ngrams.minn <= own.ngrams.maxn);
    let ngrams =
        subwords.map_or(Ngrams { minn: 0, maxn: 0, buckets: 0 }, |subwords| subwords.ngrams);
    let arguments = arguments_of(vectors, ngrams);
    let zeros = vec![0f32; dim];
    let count =
        |row: usize| vectors.counts().map_or((words - row) as u64, |counts| counts[row].max(1));
    atomic::write(path, |out| {
        out.write_all(bytes_of(&[MAGIC, VERSION]))?;
        out.write_all(bytes_of(&arguments))?;
        out.write_all(bytes_of(&[words as i32, words as i32, 0]))?;
        out.write_all(bytes_of(&[
            (0..words).map(count).fold(0, u64::saturating_add) as i64,
            NOT_PRUNED,
        ]))?;
        for (row, word) in vectors.keys.iter().enumerate() {
            out.write_all(&[word, &[0], &count(row).to_le_bytes(), &[0]].concat())?;
        }
        let dense_matrix = |rows: usize| [&[0][..], bytes_of(&[rows as u64, dim as u64])].concat();
        out.write_all(&dense_matrix(words + ngrams.buckets as usize))?;
        for (row, word) in vectors.keys.iter().enumerate() {
            let vector = vectors.table.row(row);
            let own = subwords.map(|subwords| subwords.own_row(word, &vector));
            out.write_all(cast_slice(own.as_deref().unwrap_or(&vector)))?;
        }
        for bucket in 0..ngrams.buckets {
            let row =
                subwords.and_then(|subwords| Some(subwords.table.row(subwords.row_of(bucket)?)));
            out.write_all(cast_slice(row.as_deref().unwrap_or(&zeros)))?;
        }
        out.write_all(&dense_matrix(words))?;
        (0..words).try_for_each(|row| {
            let output = vectors.context.as_ref().map(|context| context.row(row));
            out.write_all(cast_slice(output.as_deref().unwrap_or(&zeros)))
        })
    })
}

/// The model's own settings where fastText has them too, and its defaults for the rest.
fn arguments_of(vectors: &Vectors, ngrams: Ngrams) -> Arguments {
    let setting = |name: &str| vectors.settings.get(name).unwrap_or(&Value::Null);
    let number =
        |name: &str| setting(name).as_i64().and_then(|value| value.try_into().ok()).unwrap_or(5);
    let is_cbow = setting("model") == "cbow" || setting("architecture") == "cbow";
    Arguments {
        dim: vectors.dim() as i32,
        window: number("window"),
        epochs: number("epochs"),
        min_count: number("min_count"),
        negatives: number("negatives"),
        word_ngrams: 1,
        loss: 1 + LOSSES[..3].iter().position(|loss| setting("loss") == loss).unwrap_or(1) as i32,
        model: if is_cbow { 1 } else { 2 },
        buckets: ngrams.buckets as i32,
        minn: ngrams.minn as i32,
        maxn: ngrams.maxn as i32,
        lr_update_rate: 100,
        sample: setting("sample").as_f64().unwrap_or(1e-4),
    }
}
