//! Retrieval across aligned spaces by CSLS.

use super::Neighbor;
use super::rank::Ranking;
use crate::base::error::{Result, ensure};
use crate::base::{control, key::Key};
use crate::model::vectors::{Table, Vectors};
use wordvec_kernels::dense;

/// The neighbours whose mean cosine tells how much of a hub a word is (Conneau et al. 2018).
const HUB_NEIGHBORS: usize = 10;

/// Finds words of one space in another, to which it is aligned.
///
/// The score is CSLS: twice the cosine, less each word's mean cosine with its 10 nearest on the
/// other side, so that words near everything do not win everywhere.
///
/// ```
/// use wordvec::{Translation, Vectors};
///
/// let english = Vectors::new(["cat", "dog"], vec![1., 0., 0., 1.], 2)?;
/// let french = Vectors::new(["chien", "chat"], vec![0., 2., 2., 0.], 2)?;
/// assert_eq!(Translation::new(&english, &french).k(1).run(["cat"])?[0][0].word, "chat");
/// # Ok::<(), wordvec::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Translation<'a> {
    source: &'a Vectors,
    target: &'a Vectors,
    k: usize,
    limit: usize,
}

impl<'a> Translation<'a> {
    /// One answer for each word, among the first 50,000 words of `target`.
    pub fn new(source: &'a Vectors, target: &'a Vectors) -> Self {
        Self { source, target, k: 1, limit: 50_000 }
    }

    /// How many answers each word gets.
    pub fn k(self, k: usize) -> Self {
        Self { k, ..self }
    }

    /// Only this many first words of each side take part.
    pub fn limit(self, limit: usize) -> Self {
        Self { limit, ..self }
    }

    /// The answers for each word, best first.
    ///
    /// # Errors
    /// If a word is unknown, the dims differ or the limit is 0.
    pub fn run(&self, words: impl IntoIterator<Item: Into<Key>>) -> Result<Vec<Vec<Neighbor>>> {
        let &Self { source, target, k, limit } = self;
        let words: Vec<Key> = words.into_iter().map(Into::into).collect();
        source.require_dim_of(target)?;
        ensure!(limit > 0, Setting, "limit must be at least 1");
        let mut queries =
            words.iter().map(|word| source.vector(word)).collect::<Result<Vec<_>>>()?.concat();
        let dim = source.dim();
        let [sources, targets] =
            [source, target].map(|side| Vec::from_iter(0..side.len().min(limit)));
        queries.chunks_mut(dim).for_each(dense::normalize);
        control::begin("translating", "words", Some((2 * words.len() + targets.len()) as u64));
        control::supervise(|watch| {
            let hubness =
                |units: &[f32], other: &Vectors, candidates: &[usize]| -> Result<Vec<f32>> {
                    let ranking =
                        Ranking { table: &other.table, candidates, cosine: true, k: HUB_NEIGHBORS };
                    let nearest = ranking.run(units, |_, _| false, watch)?;
                    Ok(nearest
                        .iter()
                        .map(|hits| hits.iter().map(|hit| hit.1 / hits.len() as f32).sum())
                        .collect())
                };
            // With one more component, a plain dot product subtracts the target's hubness.
            let units = target.table.unit_rows(targets.iter().copied());
            let rows = units.chunks(dim).zip(hubness(&units, source, &sources)?);
            let table = Table::new(
                rows.flat_map(|(unit, hub)| unit.iter().map(|x| 2.0 * x).chain([-hub])).collect(),
                dim + 1,
            );
            let extended: Vec<f32> =
                queries.chunks(dim).flat_map(|unit| unit.iter().copied().chain([1.0])).collect();
            let ranked = Ranking { table: &table, candidates: &targets, cosine: false, k }.run(
                &extended,
                |_, _| false,
                watch,
            )?;
            let named = |(hits, hub): (Vec<(usize, f32)>, f32)| {
                hits.into_iter()
                    .map(|(row, score)| Neighbor { word: target.keys.key(row), score: score - hub })
                    .collect()
            };
            Ok(ranked.into_iter().zip(hubness(&queries, target, &targets)?).map(named).collect())
        })
    }
}
