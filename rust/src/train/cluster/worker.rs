//! What a worker holds and does.

use super::{Census, Tally, cell_division, changes};
use crate::base::control;
use crate::base::error::{Error, Result, ensure};
use crate::corpus::cooccur::count::{Cell, count_rows, sum_runs};
use crate::corpus::{Corpus, cooccur::Cooccurrence};
use crate::model::vectors::Vectors;
use crate::train::run::{AnyMethod, Tensors, copy_of};
use crate::train::{Source, Trainer};
use std::ops::Range;

/// A trainer, prepared for one part of the work.
pub struct Part {
    method: AnyMethod<'static, Vectors>,
    /// The wrapping sum over its co-occurrence cells of (row << 32 | column) * the count's bits.
    /// The parts' sums add up to that of a table counted on one machine.
    pub checksum: u64,
}

/// One part's co-occurrences in fixed point, as a list for each of the `parts` that will sum them.
pub fn count_cells(
    trainer: &Trainer,
    census: &Census,
    corpus: &Corpus,
    parts: usize,
) -> Result<Vec<Vec<u64>>> {
    let division = cell_division(trainer)
        .ok_or_else(|| Error::Setting(format!("{} trains on text", trainer.model())))?;
    let budget = control::budget();
    let mut dealt = vec![Vec::new(); parts];
    control::supervise(|watch| {
        count_rows(corpus, &census.vocabulary, &division.counting, budget, watch, &mut |cells| {
            let owner =
                cells.first().map_or(0, |cell| (division.part_of)(cell.row as usize, parts));
            dealt[owner].extend_from_slice(bytemuck::cast_slice(cells));
            Ok(())
        })
    })?;
    Ok(dealt)
}

impl Part {
    /// The `index`th of `parts` for a trainer that reads text.
    pub fn of_text(
        trainer: &Trainer,
        census: &Census,
        corpus: &Corpus,
        [index, parts]: [usize; 2],
    ) -> Result<Self> {
        let job = census.job(corpus.into(), index, parts);
        Ok(Self { method: trainer.clone().recipe_mut().prepare(&job)?, checksum: 0 })
    }

    /// The same for one that trains on co-occurrences, from each part's list for this one.
    pub fn of_cells(
        trainer: &Trainer,
        census: &Census,
        lists: &[&[u64]],
        [index, parts]: [usize; 2],
    ) -> Result<Self> {
        let runs = lists.iter().map(|list| bytemuck::try_cast_slice::<u64, Cell>(list));
        let runs = runs
            .collect::<Result<Vec<_>, _>>()
            .map_err(|_| Error::Data("a list of cells is cut off".into()))?;
        let budget = control::budget();
        let matrix =
            control::supervise(|watch| sum_runs(&runs, census.vocabulary.len(), budget, watch))?;
        let cells = (0..matrix.rows())
            .flat_map(|row| matrix.row(row).iter().map(move |cell| (row as u64, cell)));
        let checksum = cells.fold(0u64, |sum, (row, cell)| {
            sum.wrapping_add(
                (row << 32 | u64::from(cell.column)).wrapping_mul(cell.value.to_bits().into()),
            )
        });
        let counts = Cooccurrence::of_matrix(census.vocabulary.clone(), matrix);
        let job = census.job(Source::Cooccurrence(&counts), index, parts);
        Ok(Self { method: trainer.clone().recipe_mut().prepare(&job)?, checksum })
    }
}

/// A worker's copy of the model, beside the state of the last merge.
pub struct Replica {
    base: Tensors,
    trained: Tensors,
}

impl Replica {
    /// From the `state` of a [`Round`](super::Round).
    pub fn new(part: &Part, mut state: &[f32]) -> Result<Self> {
        let mut base = control::supervise(|watch| part.method.start_in_floats(watch))?;
        let len: usize = base.iter().map(|(_, matrix)| matrix.floats().padded().len()).sum();
        ensure!(
            state.is_empty() || len == state.len(),
            Data,
            "the client's model has {} numbers, and this worker's {len}",
            state.len()
        );
        for values in base.iter_mut().map(|(_, matrix)| matrix.floats_mut().padded_mut()) {
            if let Some(own) = state.split_off(..values.len()) {
                values.copy_from_slice(own);
            }
        }
        Ok(Self { trained: copy_of(&base)?, base })
    }

    /// Trains the same share of each part as `steps` are of `all`, and returns the changes in
    /// `stripes`. They count only once they come back through [`apply`](Self::apply).
    pub fn train(
        &mut self,
        parts: &[&Part],
        epoch: usize,
        (steps, all): (Range<usize>, usize),
        stripes: usize,
    ) -> Result<(Tally, Vec<Vec<u16>>)> {
        control::supervise(|watch| {
            let train = |part: &&Part| {
                let own = |step: usize| part.method.plan().steps * step / all;
                part.method.train(&mut self.trained, epoch, own(steps.start)..own(steps.end), watch)
            };
            let tally = parts.iter().map(train).sum::<Result<Tally>>()?;
            Ok((tally, changes::between(&self.base, &self.trained, stripes)))
        })
    }

    /// Takes on a round's merged changes.
    pub fn apply(&mut self, merged: &[&[u16]]) -> Result<()> {
        control::pool()?
            .install(|| changes::apply(merged, &mut self.base, Some(&mut self.trained)));
        Ok(())
    }
}
