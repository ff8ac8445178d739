//! What the crate's property tests share.

use crate::model::vectors::Vectors;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

pub fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

/// From 6 to 20 words, `w0` and so on, with from 2 to 5 numbers each.
pub fn any_vectors() -> impl Strategy<Value = Vectors> {
    (6..20_usize, 2..6_usize).prop_flat_map(|(len, dim)| {
        let words = move || (0..len).map(|row| format!("w{row}"));
        vec(-10f32..10.0, len * dim).prop_map(move |all| Vectors::new(words(), all, dim).unwrap())
    })
}
