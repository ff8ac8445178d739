//! A private row that stands for several shared ones: CBOW's context, or a word's n-grams.

#![allow(clippy::needless_range_loop, reason = "plain indices unroll into registers")]

use super::{Kernels, Row, Shared, dither_of, in_runs};
use crate::arithmetic::{Arithmetic, Number};

/// A slower pace has this one's 8 guard bits, which leaves room for those of the lift.
const LEAST_GUARDED_PACE: f32 = 1.0 / 512.0;

/// Two rows of a worker's own.
#[derive(Clone, Copy)]
pub struct Mean<'a, N> {
    /// What training moves.
    pub row: Row<'a, N>,
    /// That row as it was gathered.
    pub backup: Row<'a, N>,
    /// How many more bits after the point both have than the rows that they stand for.
    lift: u32,
}

impl<'a, A: Arithmetic> Kernels<'a, A> {
    /// The `index`th pair of rows of a matrix that is this worker's alone.
    pub fn mean(&self, scratch: &Shared<'a, A::Number>, index: usize) -> Mean<'a, A::Number> {
        let [row, backup] = [0, 1].map(|side| self.row(scratch, 2 * index + side));
        Mean { row, backup, lift: 0 }
    }

    /// The same for a composed word, which has [`Number::LIFT`] more bits than its parts.
    pub fn word(&self, scratch: &Shared<'a, A::Number>, index: usize) -> Mean<'a, A::Number> {
        Mean { lift: A::Number::LIFT, ..self.mean(scratch, index) }
    }

    /// Sets `mean` to the sum of `rows`, each times its share.
    #[inline(always)]
    pub fn gather(&self, rows: &[Row<A::Number>], shares: &[f32], mean: Mean<A::Number>) {
        let (a, vectors) = (self.arithmetic, self.vectors);
        let terms = rows.iter().copied().zip(shares.iter().map(|&share| A::Number::share(share)));
        a.enter(
            #[inline(always)]
            || weigh(a, vectors, terms, mean.lift, [mean.row, mean.backup]),
        )
    }

    /// Adds to each of `rows` the whole change of `mean` since it was gathered, as word2vec does.
    #[inline(always)]
    pub fn scatter(&mut self, rows: &[Row<A::Number>], mean: Mean<A::Number>) {
        let input = self.input;
        let paces = input.is_paced().then_some(|at: usize| input.pace_of(rows[at]));
        self.scatter_at(rows, paces, mean);
    }

    /// The same, but the row with an index gets the change times the pace of that index.
    #[inline(always)]
    pub fn scatter_at(
        &mut self,
        rows: &[Row<A::Number>],
        paces: Option<impl Fn(usize) -> f32 + Copy>,
        mean: Mean<A::Number>,
    ) {
        let (a, vectors, dither) = (self.arithmetic, self.vectors, self.next_dither());
        let pace_dither = if paces.is_some() { self.next_dither() } else { 0 };
        a.enter(
            #[inline(always)]
            move || {
                // SAFETY: each run lies within the `vectors` that cover a row.
                in_runs!(vectors, |first, W| unsafe {
                    let mut change = [a.begin_change(&dither_of(dither), mean.lift); W];
                    for v in 0..W {
                        let own =
                            a.subtract(mean.row.load(a, first, v), mean.backup.load(a, first, v));
                        change[v] = a.end_change(a.add(change[v], own), mean.lift);
                    }
                    add_to_each(a, rows, paces, first, change, pace_dither);
                })
            },
        )
    }
}

/// Sets each of `copies` to the sum of the rows of `terms`, each times its weight, with `lift`
/// more bits after the point.
#[inline(always)]
pub(super) fn weigh<'a, A: Arithmetic, const COPIES: usize>(
    a: A,
    vectors: usize,
    terms: impl Iterator<Item = (Row<'a, A::Number>, u32)> + Clone,
    lift: u32,
    copies: [Row<A::Number>; COPIES],
) {
    // SAFETY: each run lies within the `vectors` that cover a row.
    in_runs!(vectors, |first, W| unsafe {
        let sums: [_; W] = lifted(a, sum_of_products(a, a.splat(0), terms.clone(), first), lift);
        for copy in copies {
            for v in 0..W {
                copy.store(a, first, v, sums[v]);
            }
        }
    })
}

/// The same numbers with `lift` more bits after the point.
#[inline(always)]
fn lifted<A: Arithmetic, const W: usize>(
    a: A,
    mut vectors: [A::Vector; W],
    lift: u32,
) -> [A::Vector; W] {
    for _ in 0..lift {
        for v in 0..W {
            vectors[v] = a.add(vectors[v], vectors[v]);
        }
    }
    vectors
}

/// `start` plus each row of `terms` times its weight, for `W` vectors from `first` on.
///
/// # Safety
/// Those vectors must lie within the rows.
#[inline(always)]
pub(super) unsafe fn sum_of_products<'a, A: Arithmetic, const W: usize>(
    a: A,
    start: A::Vector,
    mut terms: impl Iterator<Item = (Row<'a, A::Number>, u32)>,
    first: usize,
) -> [A::Vector; W] {
    let mut sums = [start; W];
    // With the first term apart, the compiler keeps each sum in one register.
    let Some((row, weight)) = terms.next() else { return sums };
    // SAFETY: the caller's promise.
    unsafe {
        for v in 0..W {
            sums[v] = a.add_product(start, a.splat(weight), row.load(a, first, v));
        }
        for (row, weight) in terms {
            for v in 0..W {
                sums[v] = a.add_product(sums[v], a.splat(weight), row.load(a, first, v));
            }
        }
    }
    sums
}

/// Adds `change` to each row from its vector `first` on, at the pace of the row's index.
///
/// # Safety
/// Those vectors must lie within the rows.
#[inline(always)]
pub(super) unsafe fn add_to_each<A: Arithmetic, const W: usize>(
    a: A,
    rows: &[Row<A::Number>],
    paces: Option<impl Fn(usize) -> f32>,
    first: usize,
    change: [A::Vector; W],
    dither: u16,
) {
    // SAFETY: the caller's promise.
    unsafe {
        let Some(pace_of) = paces else {
            for &row in rows {
                for v in 0..W {
                    row.store(a, first, v, a.add(row.load(a, first, v), change[v]));
                }
            }
            return;
        };
        // A change is often one unit, whose product with a pace could only be 0 or 1.
        let lift = 2 * A::Number::LIFT;
        let change = lifted(a, change, lift);
        for (at, &row) in rows.iter().enumerate() {
            let pace = pace_of(at);
            let (guard, factor) = A::Number::guard(pace.max(LEAST_GUARDED_PACE));
            let guard = guard + lift;
            let weight = a.splat(A::Number::weight((pace * factor).min(A::Number::MOST_WEIGHT)));
            let start = a.begin_change(&dither_of(dither), guard);
            for v in 0..W {
                let paced = a.end_change(a.add_product(start, weight, change[v]), guard);
                row.store(a, first, v, a.add(row.load(a, first, v), paced));
            }
        }
    }
}
