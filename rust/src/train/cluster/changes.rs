//! Changed rows as they travel: only the differences, as bfloat16, which halves the traffic.
//!
//! A list of changes is a run of records, each a header and then one number for each column.
//! Everyone applies the same rounded numbers, so all copies of the model keep the same bits.

use crate::base::memory;
use crate::train::run::Tensors;
use crate::train::run::merge::agreement;
use rayon::prelude::*;
use wordvec_kernels::dense;
use wordvec_kernels::simd::{Cpu, with_simd};

/// The tensor, the row and the length, each as a `u32`.
const HEADER: usize = 6;

type Provenance<'a> = ([u32; 2], &'a [u16]);

fn records(mut changes: &[u16]) -> impl Iterator<Item = Provenance<'_>> {
    std::iter::from_fn(move || {
        let header = bytemuck::cast_slice(changes.split_off(..HEADER)?);
        let [tensor, row, len]: [u32; 3] = bytemuck::pod_read_unaligned(header);
        Some(([tensor, row], changes.split_off(..len as usize)?))
    })
}

#[inline(always)]
fn push(out: &mut Vec<u16>, [tensor, row]: [u32; 2], values: impl ExactSizeIterator<Item = f32>) {
    out.extend_from_slice(bytemuck::cast_slice(&[tensor, row, values.len() as u32]));
    // Unlike a library's conversion this has no branch, so it vectorises.
    out.extend(values.map(|value| (value.to_bits().saturating_add(0x8000) >> 16) as u16));
}

#[inline(always)]
fn add(row: &mut [f32], change: &[u16]) {
    row.iter_mut().zip(change).for_each(|(x, &bits)| *x += f32::from_bits(u32::from(bits) << 16));
}

/// The rows in which `trained` differs from `base`, dealt into `stripes` by row number.
/// Runs on the current pool.
pub(super) fn between(base: &Tensors, trained: &Tensors, stripes: usize) -> Vec<Vec<u16>> {
    let most = base.iter().map(|(_, own)| own.rows().div_ceil(stripes) * (HEADER + own.dim()));
    let most: usize = most.sum();
    let stripe = |first: usize| {
        let mut out = memory::roomy(most);
        with_simd!(Cpu::current(), |_simd| {
            for (tensor, ((_, base), (_, trained))) in (0..).zip(base.iter().zip(trained)) {
                for row in (first..base.rows()).step_by(stripes) {
                    let old = base.floats().row(row);
                    let new = trained.floats().row(row);
                    if bytemuck::cast_slice::<f32, u8>(old) != bytemuck::cast_slice::<f32, u8>(new)
                    {
                        push(
                            &mut out,
                            [tensor, row as u32],
                            new.iter().zip(old).map(|(new, old)| new - old),
                        );
                    }
                }
            }
        });
        out
    };
    (0..stripes).into_par_iter().map(stripe).collect()
}

/// Joins the replicas' changes to one stripe.
pub fn merge(lists: &[&[u16]]) -> Vec<u16> {
    let mut all: Vec<Provenance> = lists.iter().flat_map(|changes| records(changes)).collect();
    all.sort_by_key(|record| record.0);
    let mut out = memory::roomy(lists.iter().map(|list| list.len()).sum());
    let mut sum = Vec::new();
    let mut own = Vec::new();
    with_simd!(Cpu::current(), |_simd| {
        for same_row in all.chunk_by(|a, b| a.0 == b.0) {
            let (place, first) = same_row[0];
            let mut squares = 0.0;
            sum.clear();
            sum.resize(first.len(), 0.0);
            for (_, change) in same_row {
                own.clear();
                own.resize(first.len(), 0.0);
                add(&mut own, change);
                dense::add_scaled(&mut sum, 1.0, &own);
                squares += dense::dot(&own, &own);
            }
            let factor = agreement(squares, dense::dot(&sum, &sum));
            push(&mut out, place, sum.iter().map(|x| factor * x));
        }
    });
    out
}

/// Adds merged changes to `base`, and sets those rows of `copy` to the result.
/// Runs on the current pool.
pub(super) fn apply(stripes: &[&[u16]], base: &mut Tensors, mut copy: Option<&mut Tensors>) {
    let mut by_row: Vec<Vec<&[u16]>> =
        base.iter().map(|(_, matrix)| vec![&[][..]; matrix.rows()]).collect();
    for ([tensor, row], change) in stripes.iter().flat_map(|changes| records(changes)) {
        by_row[tensor as usize][row as usize] = change;
    }
    for (index, changes) in by_row.into_iter().enumerate() {
        let rows = base[index].1.floats_mut().par_rows_mut().zip(changes);
        match &mut copy {
            None => rows.for_each(|(row, change)| add(row, change)),
            Some(copy) => rows.zip(copy[index].1.floats_mut().par_rows_mut()).for_each(
                |((row, change), copy)| {
                    if !change.is_empty() {
                        add(row, change);
                        copy.copy_from_slice(row);
                    }
                },
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::math::{matrix::Matrix, tensor::Tensor};

    fn tensors(rows: [[f32; 2]; 4]) -> Tensors {
        let mut matrix = Matrix::zeros(4, 2).unwrap();
        (0..4).for_each(|row| matrix.row_mut(row).copy_from_slice(&rows[row]));
        vec![("only", Tensor::Floats(matrix))]
    }

    #[test]
    fn equal_changes_are_damped_and_unrelated_ones_summed() {
        let mut base = tensors([[1., 1.]; 4]);
        let a = between(&base, &tensors([[3., 1.], [2., 1.], [1., 5.], [1., 1.]]), 2);
        let b = between(&base, &tensors([[3., 1.], [1., 4.], [1., 1.], [1., 1.]]), 2);
        assert_eq!(a.concat().len(), 3 * (HEADER + 2), "only changed rows travel");
        let merged = [0, 1].map(|stripe| merge(&[&a[stripe], &b[stripe]]));
        apply(&[&merged[0], &merged[1]], &mut base, None);
        let expected = tensors([[4., 1.], [2., 4.], [1., 5.], [1., 1.]]);
        assert_eq!(base[0].1.floats().padded(), expected[0].1.floats().padded());
    }
}
