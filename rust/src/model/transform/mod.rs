//! New [`Vectors`] from old. What happens to the words happens to unseen words too.

mod align;
mod components;
mod select;
#[cfg(test)]
mod tests;

pub(crate) use align::rotation;
pub(crate) use components::{MAX_DIM, scatter};

use crate::base::control::{self, Watch};
use crate::base::error::{Error, Result};
use crate::model::vectors::{Dtype, Part, Predictor, Step, Subwords, Table, Vectors};
use std::slice;

impl Vectors {
    /// Vectors of unit length; zeros stay zeros. The output layer is dropped.
    ///
    /// # Errors
    /// If the copy does not fit in memory.
    pub fn normalize(&self) -> Result<Self> {
        self.derive("normalize()".into(), |new, watch| new.apply(vec![Step::Normalize], watch))
    }

    /// The same model with its word, context and n-gram rows stored as `dtype`, in memory and in
    /// the native file.
    ///
    /// ```
    /// use wordvec::{Dtype, Vectors};
    ///
    /// let vectors = Vectors::new(["a"], vec![127.0, 0.9], 2)?;
    /// assert_eq!(vectors.astype(Dtype::Int8)?.vector("a")?, [127.0, 1.0]);
    /// # Ok::<(), wordvec::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a number is too large for `dtype`.
    pub fn astype(&self, dtype: Dtype) -> Result<Self> {
        self.derive(format!("astype('{}')", dtype.name()), |new, watch| {
            for table in new.tables().filter(|table| table.dtype() != dtype) {
                *table = table.map((table.dim(), dtype), watch, |_, rows| rows)?;
            }
            Ok(())
        })
    }

    pub(crate) fn as_float32(&self) -> Result<Self> {
        match self.dtype() {
            Dtype::Float32 => Ok(self.clone()),
            _ => self.astype(Dtype::Float32),
        }
    }

    /// A copy with the changes of `work`, which are checked and recorded as `operation`.
    pub(crate) fn derive(
        &self,
        operation: String,
        work: impl FnOnce(&mut Self, &Watch) -> Result<()> + Send,
    ) -> Result<Self> {
        let mut new = Self { blend: None, ..self.clone() };
        control::supervise(|watch| work(&mut new, watch))?;
        if !new.tables().all(|table| table.is_finite()) {
            let row = new.table.norms().iter().position(|norm| !norm.is_finite());
            let place = row.map_or("an n-gram or context vector".into(), |row| {
                format!("the vector of {:?}", new.keys.key(row))
            });
            let dtype = new.dtype().name();
            return Err(Error::Data(format!(
                "{operation}: {place} is too large for {dtype}: use another dtype, or scale the vectors down"
            )));
        }
        let predicts = |own: &Self| own.context.is_some() || own.predictor.is_some();
        if predicts(self) && !predicts(&new) {
            new.dropped.push(Part::Context);
        }
        if self.word_vectors.is_some() && new.word_vectors.is_none() {
            new.dropped.push(Part::Words);
            new.tokenization.phrases = None;
        }
        // The gensim adapter keeps the rest of its model there, which no longer fits.
        new.settings.remove("gensim");
        new.operations.push(operation);
        new.warnings = control::warnings();
        Ok(new)
    }

    /// The tables that are stored in the model's dtype.
    fn tables(&mut self) -> impl Iterator<Item = &mut Table> {
        let tree = match &mut self.predictor {
            Some(Predictor::Tree(nodes)) => Some(nodes),
            _ => None,
        };
        let ngrams = self.subwords.as_mut().map(|subwords| &mut subwords.table);
        [Some(&mut self.table), self.context.as_mut(), ngrams, tree].into_iter().flatten()
    }

    /// Takes all words, seen or not, through `steps`.
    pub(crate) fn apply(&mut self, steps: Vec<Step>, watch: &Watch) -> Result<()> {
        self.table = changed(&self.table, &steps, watch)?;
        self.apply_to_unseen(steps, watch)
    }

    /// Follows a change of the known words. The output layer no longer fits them, and is dropped.
    pub(crate) fn apply_to_unseen(&mut self, steps: Vec<Step>, watch: &Watch) -> Result<()> {
        self.context = None;
        self.predictor = None;
        self.word_vectors = None;
        self.index = None;
        if let Some(subwords) = &mut self.subwords {
            steps.into_iter().try_for_each(|step| append(subwords, step, watch))?;
        }
        Ok(())
    }
}

fn changed(table: &Table, steps: &[Step], watch: &Watch) -> Result<Table> {
    let dim = steps.iter().try_fold(table.dim(), |dim, step| step.width(dim));
    let shape = (dim.expect("steps are made to fit"), table.dtype());
    table.map(shape, watch, |_, rows| Step::apply(steps, rows, table.dim()))
}

/// A product commutes with the mean of n-grams, so it goes into their rows unless normalising came
/// first. A shift does not: absent buckets count as zeros, and would have to be shifted too.
fn append(subwords: &mut Subwords, step: Step, watch: &Watch) -> Result<()> {
    if matches!(step, Step::Multiply(_)) && subwords.is_affine() {
        let shifts = subwords.steps.iter_mut().filter_map(|earlier| match earlier {
            Step::Add(shift) => Some(shift),
            _ => None,
        });
        for table in shifts.chain([&mut subwords.table]) {
            *table = changed(table, slice::from_ref(&step), watch)?;
        }
    } else {
        subwords.steps.push(step);
    }
    Ok(())
}
