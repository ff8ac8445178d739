//! Skip-gram's arithmetic rate beside this core's peak, on a model that fits in cache: `cargo bench`.
//!
//! `WORDVEC_SIMD` picks a lower instruction set for the kernels.

use pulp::{Arch, Simd, WithSimd};
use std::{hint::black_box, time::Instant};
use wordvec::{Control, Corpus, FitOptions, SkipGram};

const TOKENS: usize = 500_000;
const TURNS: usize = 100_000_000;
/// Enough independent sums to hide the latency of a multiply-add.
const CHAINS: usize = 12;

/// Does nothing but multiply and add in registers, and returns the operations done.
struct Peak;

impl WithSimd for Peak {
    type Output = usize;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> usize {
        let half = black_box(simd.splat_f32s(0.5));
        let mut sums = black_box([half; CHAINS]);
        for _ in 0..TURNS {
            for sum in &mut sums {
                *sum = simd.mul_add_e_f32s(*sum, half, half);
            }
        }
        black_box(sums);
        2 * TURNS * CHAINS * S::F32_LANES
    }
}

/// The best of five runs of `work`, which returns its floating-point operations.
fn gigaflops(work: impl Fn() -> usize) -> f64 {
    let once = |_| {
        let start = Instant::now();
        work() as f64 / start.elapsed().as_secs_f64() / 1e9
    };
    (0..5).map(once).fold(0.0, f64::max)
}

fn main() -> wordvec::Result<()> {
    let peak = gigaflops(|| Arch::new().dispatch(Peak));
    println!("one core's peak: {peak:.0} GFLOP/s");
    // Fewer words would train pair by pair.
    let line = (0..TOKENS).map(|at| format!("w{}", at * at % 2003));
    let (corpus, control) = (Corpus::from_tokens([line])?, Control::new().threads(1));
    for dim in [100, 300] {
        let trainer = SkipGram::new().dim(dim).sample(0.0).epochs(1);
        let rate = gigaflops(|| {
            trainer.fit_with(&corpus, &control, FitOptions::new()).expect("the settings are sound");
            // A mean window has 6 words; each meets 6 outputs in a dot product and two updates.
            TOKENS * 6 * 6 * 3 * 2 * dim
        });
        let (level, share) = (wordvec::simd_level(), 100.0 * rate / peak);
        println!("skip-gram, dim {dim}, {level}: {rate:.0} GFLOP/s, {share:.0}% of the peak");
    }
    Ok(())
}
