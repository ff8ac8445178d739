//! fastText's `.bin`: versions 11 and 12, and the form before May 2017, which has no magic.

use crate::control::Control;
use crate::error::{Error, Result, ensure};
use crate::io::{atomic, input::Stream};
use crate::math::dense;
use crate::text::interner::Interner;
use crate::text::ngrams::{MAX_NGRAM, Ngrams};
use crate::text::tokenizer::MAX_TOKEN_BYTES;
use crate::text::{key::KeyKind, keys::Keys};
use crate::vectors::{Subwords, Table, Vectors};
use bytemuck::{Pod, Zeroable, bytes_of, cast_slice};
use serde_json::{Value, json};
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

const MAGIC: i32 = 793_712_314;
const VERSION: i32 = 12;
/// The values of [`Arguments::loss`] and [`Arguments::model`], from 1.
const LOSSES: [&str; 4] = ["hierarchical", "negative", "softmax", "one-vs-all"];
const ARCHITECTURES: [&str; 3] = ["cbow", "skipgram", "supervised"];
const HIERARCHICAL: i32 = 1;
const SUPERVISED: i32 = 3;
const NOT_PRUNED: i64 = -1;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Arguments {
    dim: i32,
    window: i32,
    epochs: i32,
    min_count: i32,
    negatives: i32,
    word_ngrams: i32,
    loss: i32,
    model: i32,
    buckets: i32,
    minn: i32,
    maxn: i32,
    lr_update_rate: i32,
    sample: f64,
}

impl Arguments {
    fn are_plausible(&self) -> bool {
        (1..=65_536).contains(&self.dim)
            && (1..=LOSSES.len() as i32).contains(&self.loss)
            && (1..=ARCHITECTURES.len() as i32).contains(&self.model)
            && self.buckets >= 0
            && self.minn >= 0
            && (0..=MAX_NGRAM as i32).contains(&self.maxn)
    }

    fn settings(&self) -> Value {
        json!({
            "model": "fasttext", "architecture": ARCHITECTURES[self.model as usize - 1],
            "loss": LOSSES[self.loss as usize - 1], "dim": self.dim, "window": self.window,
            "epochs": self.epochs, "min_count": self.min_count, "negatives": self.negatives,
            "sample": self.sample, "buckets": self.buckets, "minn": self.minn, "maxn": self.maxn,
        })
    }
}

/// Whether a file that starts with `head` is a fastText model.
pub fn matches(head: &[u8]) -> bool {
    let arguments =
        head.get(..size_of::<Arguments>()).map(bytemuck::pod_read_unaligned::<Arguments>);
    head.starts_with(&MAGIC.to_le_bytes()) || arguments.is_some_and(|old| old.are_plausible())
}

/// Memory grows only as bytes arrive, whatever sizes the file claims.
struct Reader<'a> {
    stream: BufReader<Stream<'a>>,
    path: &'a Path,
}

impl Reader<'_> {
    fn require(&self, condition: bool, fault: &str) -> Result<()> {
        ensure!(
            condition,
            Data,
            "{}: this fastText model is damaged: {fault}",
            self.path.display()
        );
        Ok(())
    }

    fn fill(&mut self, bytes: &mut [u8]) -> Result<()> {
        self.stream.read_exact(bytes).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => {
                Error::in_file(self.path, "this fastText model is cut off: copy it again")
            }
            _ => Error::file("read", self.path)(error),
        })
    }

    fn value<T: Pod>(&mut self) -> Result<T> {
        let mut value = T::zeroed();
        self.fill(bytemuck::bytes_of_mut(&mut value))?;
        Ok(value)
    }

    fn shape(&mut self, rows: usize, dim: usize) -> Result<()> {
        let shape = self.value::<[u64; 2]>()?;
        self.require(shape == [rows as u64, dim as u64], "a matrix has the wrong shape")
    }

    fn rows(&mut self, rows: usize, dim: usize) -> Result<Vec<f32>> {
        let mut values = Vec::new();
        let len = rows * dim;
        while let start = values.len()
            && start < len
        {
            values.resize(len.min(start + (1 << 18)), 0.0);
            self.fill(bytemuck::cast_slice_mut(&mut values[start..]))?;
        }
        Ok(values)
    }

    /// A file that ends among these bytes fails at the next read.
    fn skip(&mut self, bytes: u64) -> Result<()> {
        let skipped = io::copy(&mut self.stream.by_ref().take(bytes), &mut io::sink());
        skipped.map(drop).map_err(Error::file("read", self.path))
    }

    /// The first `kept` words and their counts; the other words and the labels are passed over.
    fn dictionary(&mut self, kept: usize, words: usize, labels: usize) -> Result<(Keys, Vec<u64>)> {
        let mut keys = Interner::default();
        let mut counts = Vec::new();
        let mut word = Vec::new();
        for entry in 0..words + labels {
            word.clear();
            let mut limited = self.stream.by_ref().take(MAX_TOKEN_BYTES as u64 + 1);
            limited.read_until(0, &mut word).map_err(Error::file("read", self.path))?;
            let count = self.value::<u64>()?;
            let is_label = self.value::<u8>()?;
            self.require(
                word.pop() == Some(0) && is_label == u8::from(entry >= words),
                "its dictionary is garbled",
            )?;
            if entry < kept {
                self.require(
                    keys.intern(&word) as usize == entry,
                    "a word is in its dictionary twice",
                )?;
                counts.push(count);
            }
        }
        Ok((Keys::new(keys.into_strings(), KeyKind::Text), counts))
    }
}

pub fn read(stream: Stream, head: &[u8], limit: usize, path: &Path) -> Result<Vectors> {
    let mut file = Reader { stream: BufReader::with_capacity(1 << 16, stream), path };
    let is_current = head.starts_with(&MAGIC.to_le_bytes());
    let version = if is_current { file.value::<[i32; 2]>()?[1] } else { 0 };
    ensure!(
        version <= VERSION,
        Data,
        "{}: fastText format {version} is newer than {VERSION}",
        path.display()
    );
    let mut arguments: Arguments = file.value()?;
    file.require(arguments.are_plausible(), "its settings are out of range")?;
    if version == 11 && arguments.model == SUPERVISED {
        arguments.maxn = 0;
    }
    let [size, words, labels] = file.value::<[u32; 3]>()?.map(|n| n as usize);
    let _tokens = file.value::<u64>()?;
    file.require(words > 0 && words + labels == size, "its dictionary has the wrong size")?;
    let kept_ngrams = if is_current { file.value::<i64>()? } else { NOT_PRUNED };
    let kept = words.min(limit);
    let (keys, counts) = file.dictionary(kept, words, labels)?;
    // A pruned dictionary ends in a pair of 32-bit numbers for each n-gram that it keeps.
    file.skip(u64::try_from(kept_ngrams).unwrap_or(0).saturating_mul(8))?;
    let is_quantised = is_current && file.value::<u8>()? != 0;
    ensure!(
        !is_quantised,
        Data,
        "{}: this is a quantised fastText model (.ftz), which is not supported: load the .bin it was made from",
        path.display()
    );
    ensure!(
        kept_ngrams < 0,
        Data,
        "{}: this fastText model has a pruned dictionary but is not quantised, and fastText \
         refuses it too: download it again in its updated form, or load its .vec",
        path.display()
    );

    let dim = arguments.dim as usize;
    let buckets = arguments.buckets as u32;
    file.shape(words + buckets as usize, dim)?;
    let mut rows = file.rows(kept, dim)?;
    file.skip(4 * ((words - kept) * dim) as u64)?;
    let table = Table::new(file.rows(buckets as usize, dim)?.into(), dim);
    let ngrams = Ngrams { minn: arguments.minn as usize, maxn: arguments.maxn as usize, buckets };
    let subwords = Subwords { ngrams, buckets: (0..buckets).collect(), table, steps: Vec::new() };
    for (word, row) in keys.iter().zip(rows.chunks_mut(dim)) {
        let mut parts = 1.0;
        let add = |_: &[u8], bucket: u32| {
            dense::add_scaled(row, 1.0, &subwords.table.row(bucket as usize));
            parts += 1.0;
        };
        if is_current {
            ngrams.each(word, add)
        } else {
            ngrams.cut(word, add)
        }
        dense::scale(row, 1.0 / parts);
    }
    if is_current {
        let _output_is_quantised = file.value::<u8>()?;
    }
    let outputs = if arguments.model == SUPERVISED { labels } else { words };
    file.shape(outputs, dim)?;
    let output = Table::new(file.rows(outputs.min(limit), dim)?.into(), dim);
    if outputs <= limit {
        // Compressed data has its checksum at the very end.
        file.skip(u64::MAX)?;
    }

    let mut vectors = Vectors::from_parts(keys, Table::new(rows.into(), dim));
    let finite = [&vectors.table, &subwords.table, &output].iter().all(|table| table.is_finite());
    file.require(finite, "it holds numbers that are not finite")?;
    let has_context = arguments.model != SUPERVISED
        && arguments.loss != HIERARCHICAL
        && output.norms().iter().any(|&norm| norm > 0.0);
    vectors.context = has_context.then_some(output);
    vectors.subwords = Some(subwords);
    vectors.counts = Some(counts.into());
    vectors.settings = serde_json::from_value(arguments.settings()).unwrap_or_default();
    Ok(vectors)
}

/// Buckets that are not in use are written as zeros, and so are missing output vectors.
pub fn save(vectors: &Vectors, path: &Path, control: &Control) -> Result<()> {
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
    atomic::write(path, control, |out| {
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
