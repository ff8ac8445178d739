//! A vector for a new text: the same descent as in training, with all other rows held still.

use super::{Doc2Vec, DocumentArchitecture};
use crate::control::Watch;
use crate::corpus::chunks::window;
use crate::error::{Error, Result};
use crate::math::dense;
use crate::math::huffman::HuffmanTree;
use crate::math::random::{AliasTable, Random};
use crate::math::simd::{Cpu, prefetch, with_simd};
use crate::train::Recipe;
use crate::vectors::Predictor;
use crate::{Control, Text, Vectors, memory};
use rayon::prelude::*;
use std::borrow::Cow;
use xxhash_rust::xxh3::xxh3_64;

struct Frozen<'a> {
    settings: Doc2Vec,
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
    /// If these are not the vectors that [`Doc2Vec`] gave, or `control` stops the work.
    pub fn infer(&self, texts: &[Text], control: &Control) -> Result<Vec<f32>> {
        let no_words = || {
            Error::Setting("infer needs the vectors that Doc2Vec gave, before any change of their space: for word vectors, use embed".into())
        };
        let words = self.word_vectors().ok_or_else(no_words)?;
        let counts = words.counts().ok_or_else(no_words)?;
        let mut values = self.settings.clone();
        values.remove("model");
        let mut settings = Doc2Vec::new();
        settings.set_all(&values)?;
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
        control.begin("inferring", "texts", Some(texts.len() as u64));
        let empty: Vec<bool> = control.supervise(|watch| {
            let infer = |(vector, text)| {
                let tokens = words.tokens_of(text)?;
                let rows: Vec<u32> =
                    tokens.iter().filter_map(|word| Some(words.keys.find(word)? as u32)).collect();
                watch.advance(1);
                frozen.descend(&rows, vector, watch).map(|()| rows.is_empty())
            };
            out.par_chunks_mut(self.dim()).zip(texts).with_max_len(8).map(infer).collect()
        })?;
        if let Some(first) = empty.iter().position(|&is_empty| is_empty) {
            let count = empty.iter().filter(|&&is_empty| is_empty).count();
            control.warn(format!("no known word in {count} of {} texts, first at index {first}: their vectors are zeros", texts.len()))?;
        }
        Ok(out)
    }
}

impl Frozen<'_> {
    /// Lists what each of `words` is scored against: rows, and 1 where a score should be high.
    fn choose<'a>(&'a self, words: &[u32], random: &mut Random, out: &mut Targets<'a>) {
        let Doc2Vec { dim, negatives, .. } = self.settings;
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
            let rate = settings.rate(epoch, 0.0);
            kept.clear();
            kept.extend(rows.iter().filter(|&&row| random.unit() < self.chances[row as usize]));
            self.choose(&kept, &mut random, &mut targets);
            with_simd!(Cpu::current(), |simd| for centre in 0..kept.len() {
                for (row, _) in targets.of((centre + 1) % kept.len()) {
                    row.chunks(16).for_each(|line| prefetch(line.as_ptr()));
                }
                hidden.copy_from_slice(vector);
                if settings.architecture == DocumentArchitecture::Dm {
                    let mut parts = 1.0;
                    for at in window(&(0..kept.len()), centre, settings.reach(&mut random)) {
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
