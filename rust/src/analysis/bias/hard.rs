//! Hard debiasing: neutralise and equalise (Bolukbasi et al. 2016; Manzini et al. 2019).

use super::lists::{List, Reader, mean_row};
use super::subspace::{Subspace, VANISHED, null_projection};
use crate::base::{control, error::Result, key::Key};
use crate::model::vectors::{Dtype, Step, Vectors};
use faer::Mat;
use hashbrown::HashMap;
use wordvec_kernels::dense;

/// Unit vectors with the subspace taken out of every word, seen or not, but for those in `keep`
/// and `equalize`. The words of each set in `equalize` then differ only within the subspace.
///
/// The result is float32, since rounding would put the subspace back.
///
/// # Errors
/// [`Error::Data`](crate::Error::Data) if `along` has another dimension, or the sets of
/// `equalize` overlap or are all unknown.
pub fn hard_debias(
    vectors: &Vectors,
    along: &Subspace,
    keep: &[Key],
    equalize: &[Vec<Key>],
) -> Result<Vectors> {
    let _call = control::call();
    let basis = along.rows_for(vectors)?;
    let mut reader = Reader::new(vectors);
    let mut is_kept = reader.marked_rows("keep", keep)?;
    let mut sets =
        if equalize.is_empty() { Vec::new() } else { reader.sets("equalize", equalize)? };
    sets.retain(|set| set.words.iter().all(|word| vectors.contains(word)));
    let named: Vec<_> =
        sets.iter().map(|set| (format!("{:?}", set.words), &set.words[..])).collect();
    reader.require_disjoint(&named)?;
    let mut equalized = HashMap::new();
    for set in &sets {
        let rows = set.words.iter().filter_map(|word| vectors.row(word));
        equalized.extend(rows.zip(equalize_set(set, &basis)?));
    }
    // Half of a pair that cannot be equalised is still no neutral word.
    equalize
        .iter()
        .flatten()
        .filter_map(|word| reader.row(word))
        .for_each(|row| is_kept[row] = true);

    let kept = is_kept.iter().filter(|&&kept| kept).count();
    let mut unknown = [reader.coverage.missing, reader.coverage.by_subwords].concat();
    unknown.sort();
    let operation = format!(
        "hard_debias(k={}, {} neutralised, {} kept, {} equalised; not equalised for lack of a row: {unknown:?})",
        basis.nrows(),
        vectors.len() - kept,
        kept - equalized.len(),
        equalized.len()
    );
    let dim = vectors.dim();
    let new = vectors.as_float32()?.derive(operation, |new, watch| {
        new.table = new.table.map((dim, Dtype::Float32), watch, |first, mut rows| {
            for (row, vector) in (first..).zip(rows.chunks_mut(dim)) {
                dense::normalize(vector);
                if !is_kept[row] {
                    neutralize(vector, along);
                } else if let Some(equal) = equalized.get(&row) {
                    vector.copy_from_slice(equal);
                }
            }
            rows
        })?;
        new.apply_to_unseen(
            vec![Step::multiply(null_projection(&basis).as_ref()), Step::Normalize],
            watch,
        )
    })?;
    let lengths = vectors.table.norms().iter().zip(new.table.norms()).enumerate();
    let mut emptied = lengths.filter(|(_, (old, new))| **old > 0.0 && **new == 0.0);
    if let Some((row, _)) = emptied.next() {
        control::warn(format!(
            "{} word(s), such as {:?}, lie wholly in the subspace and are now zeros: add them to keep",
            1 + emptied.count(),
            vectors.keys.key(row)
        ))?;
    }
    Ok(Vectors { warnings: control::warnings(), ..new })
}

fn neutralize(unit: &mut [f32], along: &Subspace) {
    along.remove_from(unit);
    let length = dense::norm(unit);
    dense::scale(unit, if f64::from(length) > VANISHED { 1.0 / length } else { 0.0 });
    // Stretching a short remainder stretches its rounding error too.
    if length < 0.5 {
        along.remove_from(unit);
    }
}

/// Each word gets the set's mean outside the subspace, and the rest of a unit length within it.
fn equalize_set(set: &List, basis: &Mat<f64>) -> Result<Vec<Vec<f32>>> {
    let units = set.units();
    let mut rows = Vec::new();
    let mean = mean_row(&units);
    let shared = &mean - &mean * basis.transpose() * basis;
    let spare = (1.0 - shared.squared_norm_l2()).max(0.0).sqrt();
    for (word, unit) in set.words.iter().zip(units.row_iter()) {
        let mut own = (unit - &mean) * basis.transpose() * basis;
        if own.norm_l2() <= VANISHED {
            control::warn(format!(
                "{word:?} does not differ from its set along the subspace, so its side is arbitrary"
            ))?;
            own = basis.row(0) * if rows.is_empty() { 1.0 } else { -1.0 };
        }
        rows.push((&shared + &own * (spare / own.norm_l2())).iter().map(|&x| x as f32).collect());
    }
    Ok(rows)
}
