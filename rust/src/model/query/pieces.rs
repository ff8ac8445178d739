//! Texts to vectors under a tokeniser that is not ours, which is asked only once about each word.

use crate::base::error::{Result, ensure};
use crate::base::{control, memory};
use crate::model::vectors::Vectors;
use crate::text::interner::Interner;
use rayon::prelude::*;
use serde::Deserialize;
use wordvec_kernels::dense;
use wordvec_kernels::simd::{Cpu, prefetch, with_simd};

/// Past this many bytes of words, they are forgotten.
const MOST_BYTES: usize = 16 << 20;
const BATCH: usize = 1 << 14;
/// Fewer texts are not worth starting threads for.
const FEW_TEXTS: usize = 32;

/// How a static model's library pools a text, and the pieces of the words so far.
#[doc(hidden)]
#[derive(Deserialize)]
pub struct Pieces {
    /// Whether what stands between two spaces is cut the same whatever is around it.
    is_word_by_word: bool,
    most_characters: Option<usize>,
    most_pieces: Option<usize>,
    normalize: bool,
    #[serde(skip)]
    words: Interner,
    /// For each word, its pieces' rows. One past the last row is left out.
    #[serde(skip)]
    rows: Vec<Box<[u32]>>,
}

impl Pieces {
    /// The texts' vectors end to end. `cut` gives the rows of the pieces of new words.
    ///
    /// # Errors
    /// If `cut` fails.
    pub fn embed(
        &mut self,
        vectors: &Vectors,
        texts: &[&str],
        mut cut: impl FnMut(Vec<&str>) -> Result<Vec<Vec<u32>>>,
    ) -> Result<Vec<f32>> {
        let dim = vectors.dim();
        let mut out = memory::filled(0.0, texts.len() * dim)?;
        for (texts, out) in texts.chunks(BATCH).zip(out.chunks_mut(BATCH * dim)) {
            if self.words.strings().bytes.len() > MOST_BYTES {
                self.words = Interner::default();
                self.rows.clear();
            }
            let mut new = self.pool_all(vectors, texts, out)?;
            if new.is_empty() {
                continue;
            }
            let mut seen = hashbrown::HashSet::new();
            new.retain(|&word| seen.insert(word));
            let rows = cut(new.clone())?;
            ensure!(rows.len() == new.len(), Data, "the tokenizer must answer for each word");
            for (word, rows) in new.into_iter().zip(rows) {
                self.words.intern(word.as_bytes());
                self.rows.push(rows.into());
            }
            self.pool_all(vectors, texts, out)?;
        }
        Ok(out)
    }

    /// Returns the words that are not known yet. Their texts are left as they are.
    fn pool_all<'t>(
        &self,
        vectors: &Vectors,
        texts: &[&'t str],
        out: &mut [f32],
    ) -> Result<Vec<&'t str>> {
        let pool = |(out, text): (&mut [f32], &&'t str)| self.pool(vectors, text, out);
        if texts.len() < FEW_TEXTS {
            return Ok(out.chunks_mut(vectors.dim()).zip(texts).flat_map(pool).collect());
        }
        control::supervise(|_| {
            Ok(out.par_chunks_mut(vectors.dim()).zip(texts).flat_map_iter(pool).collect())
        })
    }

    fn pool<'t>(&self, vectors: &Vectors, text: &'t str, out: &mut [f32]) -> Vec<&'t str> {
        let limit = self.most_characters.filter(|&most| text.len() > most);
        let end = limit.and_then(|most| text.char_indices().nth(most));
        let text = end.map_or(text, |(end, _)| &text[..end]);
        let most = self.most_pieces.unwrap_or(usize::MAX);
        let is_space =
            |byte: &u8| self.is_word_by_word && matches!(byte, b' ' | b'\t' | b'\n' | b'\r');
        let mut rows = Vec::with_capacity(text.len() / 3);
        let mut new = Vec::new();
        for word in text.as_bytes().split(is_space).filter(|word| !word.is_empty()) {
            match self.words.find(word) {
                Some(known) => rows.extend_from_slice(&self.rows[known as usize]),
                None => new.extend(str::from_utf8(word)),
            }
            if rows.len() >= most {
                break;
            }
        }
        rows.truncate(most);
        rows.retain(|&row| (row as usize) < vectors.len());
        if !new.is_empty() || rows.is_empty() {
            return new;
        }
        out.fill(0.0);
        with_simd!(Cpu::current(), |_simd| {
            for (at, &row) in rows.iter().enumerate() {
                if let Some(&next) = rows.get(at + 2) {
                    vectors
                        .table
                        .row(next as usize)
                        .chunks(16)
                        .for_each(|line| prefetch(line.as_ptr()));
                }
                dense::add_scaled(out, 1.0, &vectors.table.row(row as usize));
            }
        });
        let divisor = if self.normalize { dense::norm(out) } else { rows.len() as f32 };
        dense::scale(out, dense::inverse(divisor));
        new
    }
}
