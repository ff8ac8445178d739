//! A vector for a new text: the same descent as in training, with all other rows held still.

use super::{Doc2Vec, DocumentArchitecture, NOISE_EXPONENT};
use crate::control::Watch;
use crate::corpus::chunks::window;
use crate::error::{Error, Result};
use crate::math::dense;
use crate::math::random::{AliasTable, Random};
use crate::math::simd::{Cpu, prefetch, with_simd};
use crate::train::{Recipe, decayed};
use crate::{Control, Text, Vectors, memory};
use rayon::prelude::*;
use std::borrow::Cow;
use xxhash_rust::xxh3::xxh3_64;

struct Frozen<'a> {
    settings: Doc2Vec,
    input: Cow<'a, [f32]>,
    output: Cow<'a, [f32]>,
    noise: AliasTable,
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
            counts.iter().map(|&count| (count as f64).powf(NOISE_EXPONENT)).collect();
        let frozen = Frozen {
            settings,
            input: words.matrix(),
            output: words.context().ok_or_else(no_words)?,
            noise: AliasTable::new(&weights),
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
    fn descend(&self, rows: &[u32], vector: &mut [f32], watch: &Watch) -> Result<()> {
        let Doc2Vec { seed, epochs, lr, negatives, .. } = self.settings;
        let dim = vector.len();
        let mut random = Random::new(seed, "infer").branch(xxh3_64(bytemuck::cast_slice(rows)));
        let mut kept = Vec::new();
        let mut hidden = vec![0.0; dim];
        let mut steps = vec![0.0; 1 + negatives];
        for epoch in 0..epochs {
            watch.check()?;
            let rate = decayed(lr as f32, epoch, 0.0, epochs);
            kept.clear();
            kept.extend(rows.iter().filter(|&&row| random.unit() < self.chances[row as usize]));
            let noise: Vec<u32> =
                self.noise.draw_many(kept.len() * negatives, &mut random).collect();
            let outputs = |at: usize| {
                let words = kept[at..=at].iter().chain(&noise[at * negatives..][..negatives]);
                words.map(|&word| &self.output[word as usize * dim..][..dim])
            };
            with_simd!(Cpu::current(), |simd| for centre in 0..kept.len() {
                for row in outputs((centre + 1) % kept.len()) {
                    row.chunks(16).for_each(|line| prefetch(line.as_ptr()));
                }
                hidden.copy_from_slice(vector);
                if self.settings.architecture == DocumentArchitecture::Dm {
                    let mut parts = 1.0;
                    for at in
                        window(&(0..kept.len()), centre, 1 + random.below(self.settings.window))
                    {
                        dense::add_scaled(
                            &mut hidden,
                            1.0,
                            &self.input[kept[at] as usize * dim..][..dim],
                        );
                        parts += 1.0;
                    }
                    dense::scale(&mut hidden, 1.0 / parts);
                }
                for (step, row) in steps.iter_mut().zip(outputs(centre)) {
                    *step = -rate / (1.0 + (-dense::dot_with(simd, &hidden, row)).exp());
                }
                steps[0] += rate;
                for (&step, row) in steps.iter().zip(outputs(centre)) {
                    dense::add_scaled(vector, step, row);
                }
            });
        }
        Ok(())
    }
}
