//! Dense vectors of floats. Nothing here starts threads: callers split the work.

use super::simd::{Cpu, Lanes, with_simd};

#[inline(always)]
pub fn dot_with<S: Lanes>(simd: S, a: &[f32], b: &[f32]) -> f32 {
    let (a_body, a_tail) = S::as_simd_f32s(a);
    let (b_body, b_tail) = S::as_simd_f32s(b);
    let (a_fours, a_rest) = a_body.as_chunks::<4>();
    let (b_fours, b_rest) = b_body.as_chunks::<4>();
    let mut sums = [simd.splat_f32s(0.0); 4];
    for (a, b) in a_fours.iter().zip(b_fours) {
        for lane in 0..4 {
            sums[lane] = simd.fma(a[lane], b[lane], sums[lane]);
        }
    }
    for (a, b) in a_rest.iter().zip(b_rest) {
        sums[0] = simd.fma(*a, *b, sums[0]);
    }
    let body = simd.add_f32s(simd.add_f32s(sums[0], sums[1]), simd.add_f32s(sums[2], sums[3]));
    let mut total = simd.reduce_sum_f32s(body);
    for (a, b) in a_tail.iter().zip(b_tail) {
        total += a * b;
    }
    total
}

pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    debug_assert_eq!(a.len(), b.len());
    with_simd!(Cpu::current(), |simd| dot_with(simd, a, b))
}

/// The dot product of `vector` with each row.
pub fn dots(vector: &[f32], rows: &[f32], out: &mut [f32]) {
    with_simd!(Cpu::current(), |simd| {
        for (out, row) in out.iter_mut().zip(rows.chunks_exact(vector.len())) {
            *out = dot_with(simd, vector, row);
        }
    })
}

/// The Euclidean length, right even where the squares leave the range of `f32`.
pub fn norm(vector: &[f32]) -> f32 {
    match dot(vector, vector) {
        square if (1e-30..1e30).contains(&square) => square.sqrt(),
        _ => vector.iter().map(|&x| f64::from(x).powi(2)).sum::<f64>().sqrt() as f32,
    }
}

/// One over a length, or 0 for a zero vector, whose cosine with anything is then 0.
#[inline]
pub fn inverse(norm: f32) -> f32 {
    if norm >= f32::MIN_POSITIVE { 1.0 / norm } else { 0.0 }
}

#[inline]
pub fn scale(vector: &mut [f32], factor: f32) {
    vector.iter_mut().for_each(|x| *x *= factor);
}

/// Scales to unit length; zeros stay zeros.
pub fn normalize(vector: &mut [f32]) {
    scale(vector, inverse(norm(vector)));
}

#[inline]
pub fn add_scaled(target: &mut [f32], factor: f32, vector: &[f32]) {
    target.iter_mut().zip(vector).for_each(|(sum, x)| *sum += factor * x);
}

/// Turns scores into probabilities, and returns the log of their normalising sum.
pub fn softmax(scores: &mut [f32]) -> f32 {
    with_simd!(Cpu::current(), |simd| softmax_with(simd, scores))
}

#[inline(always)]
fn softmax_with<S: Lanes>(simd: S, scores: &mut [f32]) -> f32 {
    let (body, tail) = S::as_mut_simd_f32s(scores);
    let mut tops = simd.splat_f32s(f32::MIN);
    for &score in body.iter() {
        tops = simd.max_f32s(tops, score);
    }
    let top = tail.iter().fold(simd.reduce_max_f32s(tops), |top, &score| top.max(score));
    let mut total = 0.0;
    // Short runs keep the f32 sums accurate over a large vocabulary.
    for run in body.chunks_mut(64) {
        let mut sums = simd.splat_f32s(0.0);
        for score in run {
            let below = simd.sub_f32s(*score, simd.splat_f32s(top));
            *score = simd.exp(simd.max_f32s(below, simd.splat_f32s(-60.0)));
            sums = simd.add_f32s(sums, *score);
        }
        total += f64::from(simd.reduce_sum_f32s(sums));
    }
    for score in tail {
        *score = (*score - top).max(-60.0).exp();
        total += f64::from(*score);
    }
    scale(scores, (1.0 / total) as f32);
    top + total.ln() as f32
}

/// Replaces each value by its hyperbolic tangent, within 1e-6.
pub fn tanh(values: &mut [f32]) {
    with_simd!(Cpu::current(), |simd| tanh_with(simd, values))
}

#[inline(always)]
fn tanh_with<S: Lanes>(simd: S, values: &mut [f32]) {
    let (body, tail) = S::as_mut_simd_f32s(values);
    let one = simd.splat_f32s(1.0);
    for x in body {
        let bounded =
            simd.min_f32s(simd.max_f32s(*x, simd.splat_f32s(-20.0)), simd.splat_f32s(20.0));
        let e = simd.exp(simd.add_f32s(bounded, bounded));
        *x = simd.div_f32s(simd.sub_f32s(e, one), simd.add_f32s(e, one));
    }
    tail.iter_mut().for_each(|x| *x = x.tanh());
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn dot_and_softmax_agree_with_f64_at_every_level_length_and_alignment() {
        let mut random = Random::new(1, "test");
        let values: Vec<f32> = (0..700).map(|_| 4.0 * random.unit() - 2.0).collect();
        for cpu in Cpu::available() {
            for (len, offset) in (0..=70).chain([300]).flat_map(|len| [(len, 0), (len, 3)]) {
                let a = &values[offset..][..len];
                let b = &values[350..][..len];
                let exact: f64 = a.iter().zip(b).map(|(&a, &b)| f64::from(a) * f64::from(b)).sum();
                let ours = with_simd!(cpu, |simd| dot_with(simd, a, b));
                assert!((f64::from(ours) - exact).abs() < 1e-4, "{} at {len}", cpu.name());

                let mut shares = a.to_vec();
                with_simd!(cpu, |simd| softmax_with(simd, &mut shares));
                let total: f64 = a.iter().map(|&x| f64::from(x).exp()).sum();
                for (&x, &share) in a.iter().zip(&shares) {
                    assert!((f64::from(x).exp() / total - f64::from(share)).abs() < 1e-6);
                }
            }
        }
    }

    #[test]
    fn norms_survive_extreme_values() {
        assert!((norm(&[3e30, 4e30]) / 5e30 - 1.0).abs() < 1e-6);
        assert!((norm(&[3e-30, 4e-30]) / 5e-30 - 1.0).abs() < 1e-6);
    }
}
