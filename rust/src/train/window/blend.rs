//! Word and context vectors as one (after Levy et al. 2015). Each is a noisy view of the word, so
//! their sum is surer, and it also draws together words that occur together.

use crate::base::error::Result;
use crate::model::vectors::{Table, Vectors};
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

/// Both tables are centred and brought to the same spread first. N-grams are only centred.
pub fn add_context(vectors: &mut Vectors, weight: f32) -> Result<()> {
    let Some(context) = vectors.context.take() else { return Ok(()) };
    let (mut shift, spread) = centre_and_spread(&vectors.table);
    dense::scale(&mut shift, -1.0);
    let (context_centre, context_spread) = centre_and_spread(&context);
    let factor = weight * spread * dense::inverse(context_spread);
    let blend = |word: usize| {
        let mut row = vectors.table.row(word).into_owned();
        dense::add_scaled(&mut row, 1.0, &shift);
        dense::add_scaled(&mut row, factor, &context.row(word));
        dense::add_scaled(&mut row, -factor, &context_centre);
        row
    };
    vectors.table = Table::from_rows((0..vectors.len()).map(blend), vectors.dim())?;
    vectors.predictor = None;
    if let Some(subwords) = &mut vectors.subwords {
        let centre = |bucket: usize| {
            let mut row = subwords.table.row(bucket).into_owned();
            dense::add_scaled(&mut row, 1.0, &shift);
            row
        };
        subwords.table = Table::from_rows((0..subwords.table.len()).map(centre), shift.len())?;
    }
    Ok(())
}
