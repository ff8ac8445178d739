//! fastText's `.bin` and `.ftz`: versions 11 and 12, and the form before May 2017, without magic.

use crate::base::error::{Error, Result, ensure};
use crate::base::math::quantize::{CENTROIDS, Codes, Quantized};
use crate::base::{key::KeyKind, memory};
use crate::input::bytes::Stream;
use crate::model::vectors::{Subwords, Table};
use crate::text::ngrams::{MAX_NGRAM, Ngrams};
use crate::text::{interner::Interner, keys::Keys, tokenizer::MAX_TOKEN_BYTES};
use bytemuck::{Pod, Zeroable};
use serde_json::{Value, json};
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

pub const MAGIC: i32 = 793_712_314;
pub const VERSION: i32 = 12;
/// The values of [`Arguments::loss`] and [`Arguments::model`], from 1.
pub const LOSSES: [&str; 4] = ["hierarchical", "negative", "softmax", "one-vs-all"];
const ARCHITECTURES: [&str; 3] = ["cbow", "skipgram", "supervised"];
pub const HIERARCHICAL: i32 = 1;
pub const SUPERVISED: i32 = 3;
pub const NOT_PRUNED: i64 = -1;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Arguments {
    pub dim: i32,
    pub window: i32,
    pub epochs: i32,
    pub min_count: i32,
    pub negatives: i32,
    pub word_ngrams: i32,
    pub loss: i32,
    pub model: i32,
    pub buckets: i32,
    pub minn: i32,
    pub maxn: i32,
    pub lr_update_rate: i32,
    pub sample: f64,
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

    pub fn settings(&self) -> Value {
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

    fn list<T: Pod>(&mut self, len: usize) -> Result<Vec<T>> {
        let mut values = Vec::new();
        while let start = values.len()
            && start < len
        {
            let more = (len - start).min(1 << 18);
            memory::reserve(&mut values, more)?;
            values.resize(start + more, T::zeroed());
            self.fill(bytemuck::cast_slice_mut(&mut values[start..]))?;
        }
        Ok(values)
    }

    /// The quantiser that follows `codes`.
    fn codes(&mut self, codes: Vec<u8>) -> Result<Codes> {
        let [dim, _parts, width, _last_width] = self.value::<[u32; 4]>()?.map(|n| n as usize);
        Ok(Codes { dim, width, centroids: self.list(dim * CENTROIDS)?, codes })
    }

    fn quantized(&mut self, rows: usize, dim: usize) -> Result<Quantized> {
        let has_lengths = self.value::<u8>()? != 0;
        self.shape(rows, dim)?;
        let len = self.value::<u32>()? as usize;
        let directions = self.list(len).and_then(|codes| self.codes(codes))?;
        let lengths = has_lengths.then(|| self.list(rows).and_then(|codes| self.codes(codes)));
        let quantized = Quantized { directions, lengths: lengths.transpose()? };
        self.require(quantized.fits(rows, dim), "its codes have the wrong shape")?;
        Ok(quantized)
    }

    /// A file that ends among these bytes fails at the next read.
    fn skip(&mut self, bytes: u64) -> Result<()> {
        let skipped = io::copy(&mut self.stream.by_ref().take(bytes), &mut io::sink());
        skipped.map(drop).map_err(Error::file("read", self.path))
    }

    /// The first `kept` of the next `len` entries, with their counts.
    fn dictionary(
        &mut self,
        kept: usize,
        len: usize,
        are_labels: bool,
    ) -> Result<(Keys, Vec<u64>)> {
        let mut keys = Interner::default();
        let mut counts = Vec::new();
        let mut word = Vec::new();
        for entry in 0..len {
            word.clear();
            let mut limited = self.stream.by_ref().take(MAX_TOKEN_BYTES as u64 + 1);
            limited.read_until(0, &mut word).map_err(Error::file("read", self.path))?;
            let count = self.value::<u64>()?;
            let is_sound = word.pop() == Some(0) && self.value::<u8>()? == u8::from(are_labels);
            self.require(is_sound, "its dictionary is garbled")?;
            if entry < kept {
                let is_new = keys.intern(&word) as usize == entry;
                self.require(is_new, "a word is in its dictionary twice")?;
                counts.push(count);
            }
        }
        Ok((Keys::new(keys.into_strings(), KeyKind::Text), counts))
    }
}

/// All that a file holds.
pub struct Model {
    pub arguments: Arguments,
    /// Whether the file has the magic number.
    pub is_current: bool,
    pub words: (Keys, Vec<u64>),
    pub labels: (Keys, Vec<u64>),
    /// The words' own rows, without their n-grams.
    pub word_rows: Vec<f32>,
    pub subwords: Subwords,
    /// Whether the buckets that it lacks are left out of a mean.
    pub is_pruned: bool,
    /// The words' rows and then the buckets', if the file has them so.
    pub quantized: Option<Quantized>,
    pub output: Table,
}

/// Keeps only the first `limit` words.
pub fn parse(stream: Stream, head: &[u8], limit: usize, path: &Path) -> Result<Model> {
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
    let dictionary = file.dictionary(kept, words, false)?;
    let label_names = file.dictionary(labels, labels, true)?;
    // Each bucket that a pruned dictionary keeps, with its row.
    let mut places: Vec<[u32; 2]> = file.list(usize::try_from(kept_ngrams).unwrap_or(0))?;
    places.sort_unstable();
    let is_pruned = kept_ngrams >= 0;
    let is_quantised = is_current && file.value::<u8>()? != 0;
    ensure!(
        is_quantised || !is_pruned,
        Data,
        "{}: this fastText model has a pruned dictionary but is not quantised, and fastText \
         refuses it too: download it again in its updated form, or load its .vec",
        path.display()
    );
    let dim = arguments.dim as usize;
    let buckets = arguments.buckets as u32;
    let is_sound = places.is_sorted_by(|a, b| a[0] < b[0])
        && places.iter().all(|&[bucket, row]| bucket < buckets && (row as usize) < places.len());
    file.require(is_sound, "its list of n-grams is garbled")?;

    let ngram_rows = if is_pruned { places.len() } else { buckets as usize };
    let (word_rows, bucket_rows, quantized) = if is_quantised {
        let mut quantized = file.quantized(words + ngram_rows, dim)?;
        if is_pruned {
            let rising = places.iter().map(|&[_, row]| words + row as usize);
            quantized = quantized.select(&Vec::from_iter((0..words).chain(rising)));
        }
        (quantized.decode(0..kept)?, quantized.decode(words..words + ngram_rows)?, Some(quantized))
    } else {
        file.shape(words + ngram_rows, dim)?;
        let word_rows = file.list(kept * dim)?;
        file.skip(4 * ((words - kept) * dim) as u64)?;
        (word_rows, file.list(ngram_rows * dim)?, None)
    };
    let output_is_quantised = is_current && file.value::<u8>()? != 0 && is_quantised;
    let outputs = if arguments.model == SUPERVISED { labels } else { words };
    let output = if output_is_quantised {
        file.quantized(outputs, dim)?.decode(0..outputs.min(limit))?
    } else {
        file.shape(outputs, dim)?;
        file.list(outputs.min(limit) * dim)?
    };
    if outputs <= limit {
        // Compressed data has its checksum at the very end.
        file.skip(u64::MAX)?;
    }

    let subwords = Subwords {
        ngrams: Ngrams { minn: arguments.minn as usize, maxn: arguments.maxn as usize, buckets },
        buckets: if is_pruned {
            places.iter().map(|place| place[0]).collect()
        } else {
            (0..buckets).collect()
        },
        table: Table::new(bucket_rows.into(), dim),
        is_pruned,
        steps: Vec::new(),
    };
    let output = Table::new(output.into(), dim);
    let is_finite = subwords.table.is_finite()
        && output.is_finite()
        && word_rows.iter().all(|x| x.abs() < 1e30);
    file.require(is_finite, "it holds numbers that are not finite")?;
    Ok(Model {
        arguments,
        is_current,
        words: dictionary,
        labels: label_names,
        word_rows,
        subwords,
        is_pruned,
        quantized,
        output,
    })
}
