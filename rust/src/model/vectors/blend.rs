//! Word and context vectors as one (after Levy et al. 2015). Each is a noisy view of the word, so
//! their sum is surer, and it also draws together words that occur together.

use super::{Subwords, Table, Vectors};
use crate::base::error::Result;
use crate::base::tensors::{TensorFile, TensorWriter};
use serde::{Deserialize, Serialize};
use wordvec_kernels::dense;

/// The mean row, and the mean distance from it.
fn centre_and_spread(table: &Table) -> (Vec<f32>, f32) {
    let rows = || (0..table.len()).map(|row| table.row(row));
    let mut sums = vec![0.0; table.dim()];
    for row in rows() {
        sums.iter_mut().zip(row.iter()).for_each(|(sum, &x)| *sum += f64::from(x));
    }
    let centre: Vec<f32> = sums.iter().map(|sum| (sum / table.len() as f64) as f32).collect();
    let distance = |row: &[f32]| {
        row.iter().zip(&centre).map(|(x, mean)| f64::from(x - mean).powi(2)).sum::<f64>().sqrt()
    };
    let spread = rows().map(|row| distance(&row)).sum::<f64>() / table.len() as f64;
    (centre, spread as f32)
}

/// What was added to a model's rows. It is kept so that training can go on from them as they were.
#[derive(Clone)]
pub struct Blend {
    context: Table,
    terms: Terms,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Terms {
    /// For words and n-grams.
    shift: Vec<f32>,
    /// Words also get their context vectors, less this centre and times this factor.
    context_centre: Vec<f32>,
    factor: f32,
}

impl Terms {
    /// Those that centre both tables and bring them to the same spread, if there are two.
    pub fn fit(vectors: &Vectors, weight: f32) -> Option<Self> {
        let (context_centre, context_spread) = centre_and_spread(vectors.context.as_ref()?);
        let (mut shift, spread) = centre_and_spread(&vectors.table);
        dense::scale(&mut shift, -1.0);
        Some(Self {
            shift,
            context_centre,
            factor: weight * spread * dense::inverse(context_spread),
        })
    }

    /// Blends the context vectors into the rows.
    pub fn apply(self, vectors: &mut Vectors) -> Result<()> {
        let Some(context) = vectors.context.take() else { return Ok(()) };
        let blend = Blend { context, terms: self };
        blend.add(vectors, 1.0)?;
        vectors.predictor = None;
        vectors.blend = Some(blend);
        Ok(())
    }
}

impl Blend {
    /// Gives blended vectors their own rows and context vectors back, and returns what it took off.
    pub fn undo(vectors: &mut Vectors) -> Result<Option<Terms>> {
        let Some(blend) = vectors.blend.take() else { return Ok(None) };
        blend.add(vectors, -1.0)?;
        vectors.context = Some(blend.context);
        Ok(Some(blend.terms))
    }

    fn add(&self, vectors: &mut Vectors, sign: f32) -> Result<()> {
        let Terms { shift, context_centre, factor } = &self.terms;
        let shifted = |table: &Table, row: usize| {
            let mut row = table.row(row).into_owned();
            dense::add_scaled(&mut row, sign, shift);
            row
        };
        let blended = |word: usize| {
            let mut row = shifted(&vectors.table, word);
            dense::add_scaled(&mut row, sign * factor, &self.context.row(word));
            dense::add_scaled(&mut row, -sign * factor, context_centre);
            row
        };
        vectors.table = Table::from_rows((0..vectors.len()).map(blended), shift.len())?;
        if let Some(Subwords { table, .. }) = &mut vectors.subwords {
            *table =
                Table::from_rows((0..table.len()).map(|row| shifted(table, row)), shift.len())?;
        }
        Ok(())
    }

    pub fn fits(&self, vectors: &Vectors) -> bool {
        let Terms { shift, context_centre, .. } = &self.terms;
        let ngram_dim = vectors.subwords.as_ref().map_or(shift.len(), |own| own.table.dim());
        self.context.len() == vectors.len()
            && [self.context.dim(), shift.len(), context_centre.len(), ngram_dim]
                == [vectors.dim(); 4]
    }

    pub fn write<'a>(&'a self, out: &mut TensorWriter<'a>) {
        self.context.write("blend", out);
        out.field("blend", &self.terms);
    }

    pub fn read(file: &TensorFile) -> Result<Self> {
        Ok(Self { context: Table::read("blend", file)?, terms: file.field("blend")? })
    }
}
