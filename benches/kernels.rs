//! The kernels through the public API, on models that fit in cache: `cargo bench`.
//!
//! `WORDVEC_SIMD` picks a lower instruction set to compare with.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use wordvec::{CBOW, Control, Corpus, FitOptions, SkipGram, Trainer, Vectors};

const TOKENS: u64 = 100_000;

fn training(criterion: &mut Criterion) {
    let line = (0..TOKENS).map(|at| format!("w{}", at * at % 199));
    let (corpus, control) = (Corpus::from_tokens([line]).unwrap(), Control::new().threads(1));
    let mut group = criterion.benchmark_group(format!("train/{}", wordvec::simd_level()));
    group.sample_size(10).throughput(Throughput::Elements(TOKENS));
    for dim in [100, 300] {
        let trainers: [Trainer; 2] = [
            SkipGram::new().dim(dim).sample(0.0).epochs(1).into(),
            CBOW::new().dim(dim).sample(0.0).epochs(1).into(),
        ];
        for trainer in trainers {
            group.bench_function(format!("{}/{dim}", trainer.model()), |bencher| {
                bencher.iter(|| trainer.fit_with(&corpus, &control, FitOptions::new()).unwrap())
            });
        }
    }
}

fn queries(criterion: &mut Criterion) {
    let matrix = (0..2000 * 300).map(|at| (at as f32).sin()).collect();
    let vectors = Vectors::new((0..2000).map(|row| format!("w{row}")), matrix, 300).unwrap();
    criterion.bench_function("similar/2000x300", |bencher| {
        bencher.iter(|| vectors.similar("w7", 10).unwrap())
    });
}

criterion_group!(kernels, training, queries);
criterion_main!(kernels);
