//! A vector for a new text: the same descent as in training, with all other rows held still.

use crate::base::control::{self, Watch};
use crate::base::error::{Error, Result, ensure};
use crate::base::memory;
use crate::corpus::chunks::window;
use crate::model::query::warn_of_empty_texts;
use crate::model::vectors::{Part, Predictor, Vectors};
use crate::text::Text;
use rayon::prelude::*;
use serde::Deserialize;
use std::borrow::Cow;
use wordvec_kernels::dense;
use wordvec_kernels::huffman::HuffmanTree;
use wordvec_kernels::random::{AliasTable, Random};
use wordvec_kernels::simd::{Cpu, prefetch, with_simd};
use xxhash_rust::xxh3::xxh3_64;

/// Those of Doc2Vec's that inference repeats.
#[derive(Deserialize)]
struct Settings {
    dim: usize,
    seed: u64,
    architecture: String,
    window: usize,
    shrink_window: bool,
    negatives: usize,
    noise_exponent: f64,
    sample: Option<f64>,
    epochs: usize,
    lr: f64,
    final_lr: Option<f64>,
}

struct Frozen<'a> {
    settings: Settings,
    input: Cow<'a, [f32]>,
    /// The context vectors, if the loss has them.
    sampled: Option<(Cow<'a, [f32]>, AliasTable)>,
    /// The inner nodes, if the loss has them.
    tree: Option<(Cow<'a, [f32]>, HuffmanTree)>,
    /// Each word's chance of surviving subsampling.
    chances: Vec<f32>,
}

impl Vectors {
    /// The vectors of new texts, end to end, in the space of these documents. A text always gets
    /// the same vector, whatever else is asked. One without a known word gets zeros and a warning.
    ///
    /// # Errors
    /// If these are not the vectors that [`Retriever`](crate::Retriever) or [`Doc2Vec`](crate::Doc2Vec) gave.
    pub fn infer(&self, texts: &[Text]) -> Result<Vec<f32>> {
        self.require_part(Part::Words, "infer")?;
        let no_words = || {
            Error::Setting("infer needs the vectors of documents, before any change of their space: for word vectors, use embed".into())
        };
        let words = self.word_vectors().ok_or_else(no_words)?;
        if let Some(index) = &self.index {
            return index.infer(&words, texts);
        }
        let counts = words.counts().ok_or_else(no_words)?;
        let settings = Settings::deserialize(&self.settings).map_err(|_| no_words())?;
        let has_outputs = words.context.is_some() || words.predictor.is_some();
        ensure!(
            has_outputs,
            Setting,
            "infer needs the words' output layer, which this model lacks"
        );
        let is_sound = settings.dim == self.dim() && settings.window > 0;
        ensure!(is_sound, Data, "the settings of these vectors do not fit them");
        let threshold =
            settings.sample.unwrap_or(0.0) * counts.iter().map(|&count| count as f64).sum::<f64>();
        let chance = |&count: &u64| match threshold / count as f64 {
            0.0 => 1.0,
            ratio => (ratio.sqrt() + ratio) as f32,
        };
        let weights: Vec<f64> =
            counts.iter().map(|&count| (count as f64).powf(settings.noise_exponent)).collect();
        let frozen = Frozen {
            settings,
            input: words.matrix()?,
            sampled: words.context()?.map(|context| (context, AliasTable::new(&weights))),
            tree: match &words.predictor {
                Some(Predictor::Tree(nodes)) => Some((nodes.try_all()?, HuffmanTree::new(counts))),
                _ => None,
            },
            chances: counts.iter().map(chance).collect(),
        };
        let mut out = memory::filled(0.0, texts.len() * self.dim())?;
        control::begin("inferring", "texts", Some(texts.len() as u64));
        let empty: Vec<bool> = control::supervise(|watch| {
            let infer = |(vector, text)| {
                let tokens = words.tokens_of(text)?;
                let rows: Vec<u32> =
                    tokens.iter().filter_map(|word| Some(words.keys.find(word)? as u32)).collect();
                watch.advance(1);
                frozen.descend(&rows, vector, watch).map(|()| rows.is_empty())
            };
            out.par_chunks_mut(self.dim()).zip(texts).with_max_len(8).map(infer).collect()
        })?;
        warn_of_empty_texts(empty.into_iter())?;
        Ok(out)
    }
}

impl Frozen<'_> {
    /// Lists what each of `words` is scored against: rows, and 1 where a score should be high.
    fn choose<'a>(&'a self, words: &[u32], random: &mut Random, out: &mut Targets<'a>) {
        let Settings { dim, negatives, .. } = self.settings;
        let row = |table: &'a [f32], row: u32| &table[row as usize * dim..][..dim];
        out.rows.clear();
        out.bounds.clear();
        out.bounds.push(0);
        for &word in words {
            if let Some((context, noise)) = &self.sampled {
                out.rows.push((row(context, word), 1.0));
                let drawn = noise.draw_many(negatives, random);
                out.rows.extend(drawn.map(|other| (row(context, other), 0.0)));
            }
            if let Some((nodes, tree)) = &self.tree {
                let path = tree.path(word as usize);
                out.rows.extend(path.map(|(node, sign)| (row(nodes, node), sign.max(0.0))));
            }
            out.bounds.push(out.rows.len());
        }
    }

    fn descend(&self, rows: &[u32], vector: &mut [f32], watch: &Watch) -> Result<()> {
        let settings = &self.settings;
        let dim = vector.len();
        let stream = xxh3_64(bytemuck::cast_slice(rows));
        let mut random = Random::new(settings.seed, "infer").branch(stream);
        let mut kept = Vec::new();
        let mut targets = Targets::default();
        let mut hidden = vec![0.0; dim];
        let mut steps = Vec::new();
        for epoch in 0..settings.epochs {
            watch.check()?;
            let last = settings.final_lr.unwrap_or(0.0) as f32;
            let rate =
                last + (settings.lr as f32 - last) * (1.0 - epoch as f32 / settings.epochs as f32);
            kept.clear();
            kept.extend(rows.iter().filter(|&&row| random.unit() < self.chances[row as usize]));
            self.choose(&kept, &mut random, &mut targets);
            with_simd!(Cpu::current(), |simd| for centre in 0..kept.len() {
                for (row, _) in targets.of((centre + 1) % kept.len()) {
                    row.chunks(16).for_each(|line| prefetch(line.as_ptr()));
                }
                hidden.copy_from_slice(vector);
                if settings.architecture == "dm" {
                    let reach = if settings.shrink_window {
                        1 + random.below(settings.window)
                    } else {
                        settings.window
                    };
                    let mut parts = 1.0;
                    for at in window(&(0..kept.len()), centre, reach) {
                        let word = &self.input[kept[at] as usize * dim..][..dim];
                        dense::add_scaled(&mut hidden, 1.0, word);
                        parts += 1.0;
                    }
                    dense::scale(&mut hidden, 1.0 / parts);
                }
                // The sigmoid, by way of the fast tanh.
                steps.clear();
                for (row, _) in targets.of(centre) {
                    steps.push(0.5 * dense::dot_with(simd, &hidden, row));
                }
                steps.resize(steps.len().next_multiple_of(8), 0.0);
                dense::tanh(&mut steps);
                for (tanh, (row, label)) in steps.iter().zip(targets.of(centre)) {
                    dense::add_scaled(vector, rate * (label - 0.5 - 0.5 * tanh), row);
                }
            });
        }
        Ok(())
    }
}

#[derive(Default)]
struct Targets<'a> {
    rows: Vec<(&'a [f32], f32)>,
    /// Where each word's start, and where the last word's end.
    bounds: Vec<usize>,
}

impl<'a> Targets<'a> {
    #[inline(always)]
    fn of(&self, word: usize) -> &[(&'a [f32], f32)] {
        &self.rows[self.bounds[word]..self.bounds[word + 1]]
    }
}
