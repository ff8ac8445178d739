//! Orthogonal Procrustes alignment, and retrieval across aligned spaces by CSLS.

use crate::error::{Error, Result, ensure};
use crate::math::dense::{self, view};
use crate::query::Ranking;
use crate::vectors::{Step, Table, Vectors};
use crate::{Control, Key, Neighbor};
use faer::Mat;

/// The neighbours whose mean cosine tells how much of a hub a word is (Conneau et al. 2018).
const HUB_NEIGHBORS: usize = 10;

fn require_same_dim(source: &Vectors, target: &Vectors) -> Result<()> {
    let (from, to) = (source.dim(), target.dim());
    ensure!(from == to, Data, "the source has dim {from} and the target {to}: reduce the larger");
    Ok(())
}

impl Vectors {
    /// These vectors rotated into `target`'s space, so that the unit vectors of each pair in
    /// `dictionary` come as close as they can. Without one, each shared word is its own pair.
    pub fn align(
        &self,
        target: &Self,
        dictionary: Option<&[(Key, Key)]>,
        control: &Control,
    ) -> Result<Self> {
        let _call = control.call();
        require_same_dim(self, target)?;
        let pairs: Vec<(usize, usize)> = match dictionary {
            Some(words) => {
                words.iter().filter_map(|(from, to)| self.row(from).zip(target.row(to))).collect()
            }
            None => self
                .words()
                .enumerate()
                .filter_map(|(row, word)| Some((row, target.row(word)?)))
                .collect(),
        };
        let (known, dim) = (pairs.len(), self.dim());
        ensure!(
            known > 0,
            Data,
            "no pair of words is known on both sides: give a dictionary of words that are"
        );
        if let Some(given) = dictionary.map(<[_]>::len).filter(|&given| given > known) {
            control.warn(format!(
                "{} of the dictionary's {given} pairs have an unknown word and were left out",
                given - known
            ))?;
        }
        if known < dim {
            control.warn(format!(
                "{known} pairs cannot fix a rotation in {dim} dimensions: give more"
            ))?;
        }
        self.derive(format!("align({known} pairs)"), control, |new, watch| {
            let (mut covariance, mut part) = (Mat::<f64>::zeros(dim, dim), vec![0.0; dim * dim]);
            for pairs in pairs.chunks(1024) {
                watch.check()?;
                let from = self.table.unit_rows(pairs.iter().map(|pair| pair.0));
                let to = target.table.unit_rows(pairs.iter().map(|pair| pair.1));
                dense::multiply(&mut part, view(&from, dim).transpose(), view(&to, dim));
                covariance +=
                    Mat::from_fn(dim, dim, |row, column| f64::from(part[row * dim + column]));
            }
            let svd = covariance
                .svd()
                .map_err(|_| Error::Data("the alignment did not converge".into()))?;
            let rotation = svd.U() * svd.V().transpose();
            new.apply(vec![Step::multiply(rotation.as_ref())], watch)
        })
    }

    /// For each word, the `k` best of the first `limit` words of `target`, to which these vectors
    /// must be aligned. The score is CSLS: twice the cosine, less each word's mean cosine with its
    /// 10 nearest on the other side, so that words near everything do not win everywhere.
    pub fn translate(
        &self,
        target: &Self,
        words: &[Key],
        k: usize,
        limit: usize,
        control: &Control,
    ) -> Result<Vec<Vec<Neighbor>>> {
        require_same_dim(self, target)?;
        ensure!(limit > 0, Setting, "limit must be at least 1");
        let mut queries =
            words.iter().map(|word| self.vector(word)).collect::<Result<Vec<_>>>()?.concat();
        let (dim, [sources, targets]) =
            (self.dim(), [self, target].map(|side| Vec::from_iter(0..side.len().min(limit))));
        queries.chunks_mut(dim).for_each(dense::normalize);
        control.begin("translating", "words", Some((2 * words.len() + targets.len()) as u64));
        control.supervise(|watch| {
            let hubness = |units: &[f32], other: &Self, candidates: &[usize]| -> Result<Vec<f32>> {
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
            let rows = units.chunks(dim).zip(hubness(&units, self, &sources)?);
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
