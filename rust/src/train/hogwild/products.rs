//! The two small matrix products of a step: the scores, and the rows' changes.

#![allow(clippy::needless_range_loop, reason = "plain indices unroll into registers")]

use super::logistic::Grid;
use super::{Row, in_groups};
use crate::math::simd::{Lanes, MAX_LANES, prefetch_to_write};

/// Fills `grid` with the dot products.
#[inline(always)]
pub fn score<S: Lanes, const K: usize>(
    simd: S,
    dim: usize,
    inputs: &[Row],
    outputs: [Row; K],
    grid: &mut Grid,
) {
    let mut done = 0;
    while S::REGISTER_COUNT >= 32 && done + 4 <= inputs.len() {
        score_rows::<S, 4, K>(simd, dim, &inputs[done..], outputs, &mut grid.0[done..]);
        done += 4;
    }
    while done + 2 <= inputs.len() {
        score_rows::<S, 2, K>(simd, dim, &inputs[done..], outputs, &mut grid.0[done..]);
        done += 2;
    }
    if done < inputs.len() {
        score_rows::<S, 1, K>(simd, dim, &inputs[done..], outputs, &mut grid.0[done..]);
    }
}

#[inline(always)]
fn score_rows<S: Lanes, const N: usize, const K: usize>(
    simd: S,
    dim: usize,
    inputs: &[Row],
    outputs: [Row; K],
    scores: &mut [[f32; 8]],
) {
    let inputs = &inputs[..N];
    let zero = simd.splat_f32s(0.0);
    let mut sums = [[zero; 8]; N];
    let mut at = 0;
    while at < dim {
        let mut x = [zero; N];
        for i in 0..N {
            // SAFETY: each row holds `dim` floats, padded to a whole number of the widest vectors.
            x[i] = unsafe { inputs[i].load(simd, at) };
        }
        for (k, output) in outputs.iter().enumerate() {
            // SAFETY: as above.
            let u = unsafe { output.load(simd, at) };
            for i in 0..N {
                sums[i][k] = simd.fma(x[i], u, sums[i][k]);
            }
        }
        at += S::F32_LANES;
    }
    for i in 0..N {
        scores[i] = simd.sums(sums[i]);
    }
}

/// Sets `mean` to that of `context`, and returns its dot products.
#[inline(always)]
pub fn score_mean<S: Lanes, const K: usize>(
    simd: S,
    dim: usize,
    context: &[Row],
    mean: Row,
    outputs: [Row; K],
) -> [f32; 8] {
    let zero = simd.splat_f32s(0.0);
    let share = simd.splat_f32s(1.0 / context.len() as f32);
    let mut dots = [zero; 8];
    // SAFETY: each row holds `dim` floats, padded to a whole number of the widest vectors.
    unsafe {
        in_groups!(S::F32_LANES, dim, |at, WIDTH| {
            let mut sums = [zero; WIDTH];
            for &row in context {
                for v in 0..WIDTH {
                    sums[v] = simd.add_f32s(sums[v], row.load(simd, at + v * S::F32_LANES));
                }
            }
            for v in 0..WIDTH {
                let x = simd.mul_f32s(sums[v], share);
                mean.store(simd, at + v * S::F32_LANES, x);
                for k in 0..K {
                    dots[k] = simd.fma(x, outputs[k].load(simd, at + v * S::F32_LANES), dots[k]);
                }
            }
        })
    }
    simd.sums(dots)
}

/// Adds step * output to each input, and step * input to each output.
#[inline(always)]
pub fn update<S: Lanes, const K: usize>(
    simd: S,
    dim: usize,
    inputs: &[Row],
    outputs: [Row; K],
    steps: &Grid,
    ahead: &[Row],
) {
    let is_paced = inputs.iter().chain(&outputs).any(|row| row.pace != 1.0);
    if inputs.len() == 1 || is_paced {
        for (&input, steps) in inputs.iter().zip(&steps.0) {
            update_one(simd, dim, input, &[input], &outputs, steps, ahead);
        }
    } else if S::REGISTER_COUNT >= 32 {
        let mut at = 0;
        // Two vectors of each row share the loads of the steps.
        while at + S::F32_LANES < dim {
            update_both::<S, K, 2>(simd, at, inputs, outputs, steps, ahead);
            at += 2 * S::F32_LANES;
        }
        if at < dim {
            update_both::<S, K, 1>(simd, at, inputs, outputs, steps, ahead);
        }
    } else {
        let mut at = 0;
        while at + S::F32_LANES < dim {
            update_in_turn::<S, K, 2>(simd, at, inputs, outputs, steps, ahead);
            at += 2 * S::F32_LANES;
        }
        if at < dim {
            update_in_turn::<S, K, 1>(simd, at, inputs, outputs, steps, ahead);
        }
    }
}

/// Asks for the same part of each coming row as is being moved. A burst would stall on the core's
/// few miss buffers, and scoring needs those itself.
#[inline(always)]
fn fetch(ahead: &[Row], start: usize, floats: usize) {
    if start.is_multiple_of(MAX_LANES) {
        for row in ahead {
            for line in 0..floats.div_ceil(MAX_LANES) {
                prefetch_to_write(row.start.wrapping_add(start + line * MAX_LANES));
            }
        }
    }
}

/// One input, which stays in registers while the outputs pass. Its change goes to each of
/// `movers`. This kernel alone heeds the rows' paces.
#[inline(always)]
pub fn update_one<S: Lanes>(
    simd: S,
    dim: usize,
    input: Row,
    movers: &[Row],
    outputs: &[Row],
    steps: &[f32; 8],
    ahead: &[Row],
) {
    let zero = simd.splat_f32s(0.0);
    // SAFETY: each row holds `dim` floats, padded to a whole number of the widest vectors.
    unsafe {
        in_groups!(S::F32_LANES, dim, |at, WIDTH| {
            fetch(ahead, at, WIDTH * S::F32_LANES);
            let mut x = [zero; WIDTH];
            for v in 0..WIDTH {
                x[v] = input.load(simd, at + v * S::F32_LANES);
            }
            let mut changes = [zero; WIDTH];
            for (&output, &step) in outputs.iter().zip(steps) {
                let paced = simd.splat_f32s(step * output.pace);
                for v in 0..WIDTH {
                    let u = output.load(simd, at + v * S::F32_LANES);
                    changes[v] = simd.fma(simd.splat_f32s(step), u, changes[v]);
                    output.store(simd, at + v * S::F32_LANES, simd.fma(paced, x[v], u));
                }
            }
            for &mover in movers {
                for v in 0..WIDTH {
                    mover.step(simd, at + v * S::F32_LANES, changes[v]);
                }
            }
        })
    }
}

/// `W` vectors of each row, from float `start`, with the outputs and their changes in registers.
#[inline(always)]
fn update_both<S: Lanes, const K: usize, const W: usize>(
    simd: S,
    start: usize,
    inputs: &[Row],
    outputs: [Row; K],
    steps: &Grid,
    ahead: &[Row],
) {
    let zero = simd.splat_f32s(0.0);
    let at = |v: usize| start + v * S::F32_LANES;
    let mut changes = [[zero; W]; K];
    fetch(ahead, start, W * S::F32_LANES);
    // SAFETY: each row holds `dim` floats, padded to a whole number of the widest vectors.
    unsafe {
        let u = load_all::<S, K, W>(simd, start, outputs);
        for (&input, steps) in inputs.iter().zip(&steps.0) {
            let [x] = load_all::<S, 1, W>(simd, start, [input]);
            let mut moved = x;
            for k in 0..K {
                let step = simd.splat_f32s(steps[k]);
                for v in 0..W {
                    moved[v] = simd.fma(step, u[k][v], moved[v]);
                    changes[k][v] = simd.fma(step, x[v], changes[k][v]);
                }
            }
            for v in 0..W {
                input.store(simd, at(v), moved[v]);
            }
        }
        add_all(simd, start, outputs, changes);
    }
}

/// The same for 16 registers, which hold first the outputs' changes and then the outputs.
#[inline(always)]
fn update_in_turn<S: Lanes, const K: usize, const W: usize>(
    simd: S,
    start: usize,
    inputs: &[Row],
    outputs: [Row; K],
    steps: &Grid,
    ahead: &[Row],
) {
    let mut changes = [[simd.splat_f32s(0.0); W]; K];
    fetch(ahead, start, W * S::F32_LANES);
    // SAFETY: each row holds `dim` floats, padded to a whole number of the widest vectors.
    unsafe {
        for (&input, steps) in inputs.iter().zip(&steps.0) {
            let [x] = load_all::<S, 1, W>(simd, start, [input]);
            for k in 0..K {
                for v in 0..W {
                    changes[k][v] = simd.fma(simd.splat_f32s(steps[k]), x[v], changes[k][v]);
                }
            }
        }
        let u = add_all(simd, start, outputs, changes);
        for (&input, steps) in inputs.iter().zip(&steps.0) {
            let [mut moved] = load_all::<S, 1, W>(simd, start, [input]);
            for k in 0..K {
                for v in 0..W {
                    moved[v] = simd.fma(simd.splat_f32s(steps[k]), u[k][v], moved[v]);
                }
            }
            for v in 0..W {
                input.store(simd, start + v * S::F32_LANES, moved[v]);
            }
        }
    }
}

/// # Safety
/// `W` vectors from float `start` must lie within each row.
#[inline(always)]
unsafe fn load_all<S: Lanes, const K: usize, const W: usize>(
    simd: S,
    start: usize,
    rows: [Row; K],
) -> [[S::f32s; W]; K] {
    let mut values = [[simd.splat_f32s(0.0); W]; K];
    for k in 0..K {
        for v in 0..W {
            // SAFETY: the caller's promise.
            values[k][v] = unsafe { rows[k].load(simd, start + v * S::F32_LANES) };
        }
    }
    values
}

/// Adds the changes one by one, so that a row that is there twice gets both. Returns what they
/// were added to.
///
/// # Safety
/// As for [`load_all`].
#[inline(always)]
unsafe fn add_all<S: Lanes, const K: usize, const W: usize>(
    simd: S,
    start: usize,
    rows: [Row; K],
    changes: [[S::f32s; W]; K],
) -> [[S::f32s; W]; K] {
    let mut old = changes;
    for k in 0..K {
        for v in 0..W {
            let at = start + v * S::F32_LANES;
            // SAFETY: the caller's promise.
            unsafe {
                old[k][v] = rows[k].load(simd, at);
                rows[k].store(simd, at, simd.add_f32s(old[k][v], changes[k][v]));
            }
        }
    }
    old
}
