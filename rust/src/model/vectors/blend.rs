//! Word and context vectors as one (after Levy et al. 2015). Each is a noisy view of the word, so
//! their sum is surer, and it also draws together words that occur together.
//!
//! The numbers for a word's sides are the exception. There a word vector tells what follows the
//! word where its context vector tells what precedes it, so both are kept, one after the other.

use super::{Subwords, Table, Vectors};
use crate::base::error::Result;
use crate::base::tensors::{TensorFile, TensorWriter};
use serde::{Deserialize, Serialize};
use std::ops::Range;
use wordvec_kernels::dense;

/// The centre weighs words by their count to this power. In a plain mean, the rare ones would
/// decide it, and all common words would lie to one side.
pub const CENTRE_EXPONENT: f64 = 0.75;
/// The length of a word vector's side numbers and of a context vector's, where the sum has 1.
const SIDE_LENGTHS: [f32; 2] = [0.45, 0.4];

fn centre(table: &Table, counts: &[u64]) -> Vec<f32> {
    let mut sums = vec![0.0; table.dim()];
    let mut total = 0.0;
    for (row, &count) in counts.iter().enumerate() {
        let weight = (count.max(1) as f64).powf(CENTRE_EXPONENT);
        sums.iter_mut().zip(&*table.row(row)).for_each(|(sum, &x)| *sum += weight * f64::from(x));
        total += weight;
    }
    sums.iter().map(|sum| (sum / total) as f32).collect()
}

/// The rows' mean distance from the centre, in some of their numbers.
fn spread(table: &Table, centre: &[f32], numbers: Range<usize>) -> f32 {
    let distance = |row: usize| {
        let mut offset = table.row(row)[numbers.clone()].to_vec();
        dense::add_scaled(&mut offset, -1.0, &centre[numbers.clone()]);
        f64::from(dense::norm(&offset))
    };
    ((0..table.len()).map(distance).sum::<f64>() / table.len() as f64) as f32
}

/// What was added to a model's rows. It is kept so that training can go on from them as they were.
#[derive(Clone)]
pub struct Blend {
    context: Table,
    terms: Terms,
    /// The blended rows, if their spelling has changed them since.
    pub unspelt: Option<Table>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Terms {
    /// For words and n-grams.
    shift: Vec<f32>,
    /// Words also get their context vectors, less this centre and times this factor.
    context_centre: Vec<f32>,
    factor: f32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    sides: Option<Sides>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Sides {
    /// The numbers of one side.
    dim: usize,
    /// For the word vectors' and the context vectors'.
    factors: [f32; 2],
}

impl Terms {
    /// Those that centre both tables and bring them to the same spread, if there are two.
    pub fn fit(vectors: &Vectors, counts: &[u64], weight: f32, side_dim: usize) -> Option<Self> {
        let tables = [&vectors.table, vectors.context.as_ref()?];
        let centres = tables.map(|table| centre(table, counts));
        let spreads = |numbers: Range<usize>| {
            [0, 1].map(|at| spread(tables[at], &centres[at], numbers.clone()))
        };
        let wide = vectors.dim() - 2 * side_dim;
        let [own, of_context] = spreads(0..wide);
        let sides = (side_dim > 0).then(|| {
            let (of_sum, spreads) = (own * weight.hypot(1.0), spreads(wide..vectors.dim()));
            let factors = [0, 1].map(|at| SIDE_LENGTHS[at] * of_sum / spreads[at]);
            let factors = factors.map(|factor| if factor.is_normal() { factor } else { 1.0 });
            Sides { dim: side_dim, factors }
        });
        let [mut shift, context_centre] = centres;
        dense::scale(&mut shift, -1.0);
        let factor = weight * own * dense::inverse(of_context);
        Some(Self { shift, context_centre, factor, sides })
    }

    /// Blends the context vectors into the rows.
    pub fn apply(self, vectors: &mut Vectors) -> Result<()> {
        let Some(context) = vectors.context.take() else { return Ok(()) };
        let blend = Blend { context, terms: self, unspelt: None };
        let rows = (0..vectors.len()).map(|word| blend.join(&vectors.table.row(word), word));
        vectors.table = Table::from_rows(rows, blend.dim())?;
        blend.shift_ngrams(vectors, 1.0)?;
        vectors.predictor = None;
        vectors.blend = Some(blend);
        Ok(())
    }
}

impl Blend {
    /// Gives blended vectors their own rows and context vectors back, and returns what it took off.
    pub fn undo(vectors: &mut Vectors) -> Result<Option<Terms>> {
        let Some(blend) = vectors.blend.take() else { return Ok(None) };
        if let Some(rows) = &blend.unspelt {
            (vectors.table, vectors.subwords) = (rows.clone(), None);
        }
        let rows = (0..vectors.len()).map(|word| blend.part(&vectors.table.row(word), word));
        vectors.table = Table::from_rows(rows, blend.context.dim())?;
        blend.shift_ngrams(vectors, -1.0)?;
        vectors.context = Some(blend.context);
        Ok(Some(blend.terms))
    }

    pub fn side_dim(&self) -> usize {
        self.terms.sides.map_or(0, |sides| sides.dim)
    }

    /// The length of a blended row.
    fn dim(&self) -> usize {
        self.context.dim() + 2 * self.side_dim()
    }

    /// The numbers that are summed.
    fn wide(&self) -> usize {
        self.context.dim() - 2 * self.side_dim()
    }

    fn centred_context(&self, word: usize) -> Vec<f32> {
        let mut row = self.context.row(word).into_owned();
        dense::add_scaled(&mut row, -1.0, &self.terms.context_centre);
        row
    }

    /// A word's blended row, from its own.
    fn join(&self, own: &[f32], word: usize) -> Vec<f32> {
        let (mut row, context, wide) = (own.to_vec(), self.centred_context(word), self.wide());
        dense::add_scaled(&mut row, 1.0, &self.terms.shift);
        dense::add_scaled(&mut row[..wide], self.terms.factor, &context[..wide]);
        if let Some(Sides { factors, .. }) = self.terms.sides {
            dense::scale(&mut row[wide..], factors[0]);
            row.extend(context[wide..].iter().map(|x| factors[1] * x));
        }
        row
    }

    /// The inverse of `join`.
    fn part(&self, blended: &[f32], word: usize) -> Vec<f32> {
        let (context, wide) = (self.centred_context(word), self.wide());
        let mut row = blended[..context.len()].to_vec();
        if let Some(Sides { factors, .. }) = self.terms.sides {
            dense::scale(&mut row[wide..], factors[0].recip());
        }
        dense::add_scaled(&mut row[..wide], -self.terms.factor, &context[..wide]);
        dense::add_scaled(&mut row, -1.0, &self.terms.shift);
        row
    }

    fn shift_ngrams(&self, vectors: &mut Vectors, sign: f32) -> Result<()> {
        let Some(Subwords { table, .. }) = &mut vectors.subwords else { return Ok(()) };
        let shifted = |row: usize| {
            let mut row = table.row(row).into_owned();
            dense::add_scaled(&mut row, sign, &self.terms.shift);
            row
        };
        *table = Table::from_rows((0..table.len()).map(shifted), table.dim())?;
        Ok(())
    }

    pub fn fits(&self, vectors: &Vectors) -> bool {
        let Terms { shift, context_centre, .. } = &self.terms;
        let trained_ngrams = vectors.subwords.as_ref().filter(|_| self.unspelt.is_none());
        let ngram_dim = trained_ngrams.map_or(shift.len(), |own| own.table.dim());
        let shape = (vectors.len(), vectors.dim());
        self.side_dim() <= self.context.dim() / 2
            && (self.context.len(), self.dim()) == shape
            && self.unspelt.as_ref().is_none_or(|rows| (rows.len(), rows.dim()) == shape)
            && [shift.len(), context_centre.len(), ngram_dim] == [self.context.dim(); 3]
    }

    pub fn write<'a>(&'a self, out: &mut TensorWriter<'a>) {
        self.context.write("blend", out);
        self.unspelt.iter().for_each(|rows| rows.write("unspelt", out));
        out.field("blend", &self.terms);
    }

    pub fn read(file: &TensorFile) -> Result<Self> {
        Ok(Self {
            context: Table::read("blend", file)?,
            terms: file.field("blend")?,
            unspelt: file.has("unspelt").then(|| Table::read("unspelt", file)).transpose()?,
        })
    }
}
