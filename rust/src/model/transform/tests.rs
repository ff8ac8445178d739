//! Seeded properties of the transforms.

use crate::model::vectors::{Dtype, Vectors};
use crate::testing::{any_vectors, seeded};
use proptest::prelude::*;

fn largest_gap(a: &Vectors, b: &Vectors) -> f32 {
    a.matrix()
        .unwrap()
        .iter()
        .zip(&*b.matrix().unwrap())
        .map(|(a, b)| (a - b).abs())
        .fold(0.0, f32::max)
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn aligning_undoes_a_rotation(vectors in any_vectors()) {
        let mut matrix = vectors.matrix().unwrap().into_owned();
        matrix.chunks_mut(vectors.dim()).for_each(|row| row.rotate_left(1));
        let turned = Vectors::new(vectors.words(), matrix, vectors.dim())?;
        let back = turned.align(&vectors, None)?;
        prop_assert!(largest_gap(&back, &vectors) < 1e-2);
    }

    #[test]
    fn narrow_storage_stays_within_its_step(vectors in any_vectors()) {
        for (dtype, step) in [(Dtype::Float16, 1.0 / 256.0), (Dtype::Int8, 5.001 / 127.0)] {
            let narrow = vectors.astype(dtype)?;
            prop_assert!(largest_gap(&narrow, &vectors) <= step);
            prop_assert_eq!(narrow.clone().into_owned()?.to_bytes(), narrow.to_bytes());
        }
    }

    #[test]
    fn normalising_keeps_cosines_and_a_subset_keeps_rows(vectors in any_vectors()) {
        let unit = vectors.subset(["w3", "w1"])?.normalize()?;
        let rows: Vec<_> = unit.iter().collect();
        let dot: f32 = rows[0].1.iter().zip(&*rows[1].1).map(|(a, b)| a * b).sum();
        prop_assert_eq!(rows[0].0, b"w3");
        prop_assert!((dot - vectors.similarity("w1", "w3")?).abs() < 1e-5);
    }
}
