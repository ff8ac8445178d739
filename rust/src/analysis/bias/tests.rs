use super::*;
use crate::base::{control::Control, error::Error, key::Key};
use crate::model::vectors::Vectors;
use wordvec_kernels::random::Random;

const DIM: usize = 12;
const PAIRS: usize = 10;

/// The pairs are (w0, w1), (w2, w3) and so on, and the 30 words after them are neutral.
fn lists() -> Lists {
    let defining: Vec<_> = (0..PAIRS).map(|at| [2 * at, 2 * at + 1].map(word)).collect();
    let neutral: Vec<_> = (2 * PAIRS..2 * PAIRS + 30).map(word).collect();
    format!("groups = ['one', 'two']\ndefining = {defining:?}\nneutral = {neutral:?}")
        .parse()
        .unwrap()
}

fn word(row: usize) -> String {
    format!("w{row}")
}

/// Noise, in which the first axis parts the pairs and draws the neutral words by `bias`.
fn model(bias: f32) -> Vectors {
    let mut random = Random::new(1, "test");
    let mut matrix: Vec<f32> = (0..300 * DIM).map(|_| random.unit() - 0.5).collect();
    for (row, vector) in matrix.chunks_mut(DIM).take(2 * PAIRS + 30).enumerate() {
        vector[0] += if row < 2 * PAIRS && row % 2 == 1 { -bias } else { bias };
    }
    Vectors::new((0..300).map(word), matrix, DIM).unwrap()
}

#[test]
fn an_audit_finds_nothing_in_noise() {
    let report = Audit::new().lists(lists()).run(&model(0.0)).unwrap();
    assert_eq!(report.checks.len(), 12);
    assert_eq!(report.findings().count(), 0);
    assert!(report.notes[0].starts_with("What is left was skipped"));
}

#[test]
fn an_audit_finds_a_planted_lean_and_its_side() {
    let report = Audit::new().lists(lists()).run(&model(1.5)).unwrap();
    let ripa = report.findings().find(|check| check.measure == "RIPA").unwrap();
    assert_eq!((ripa.stage, ripa.towards.as_deref()), (Stage::Before, Some("one")));
    assert!(ripa.score > ripa.chance_interval.1);
}

#[test]
fn each_remedy_shrinks_the_lean() {
    let biased = model(1.5);
    let along = Subspace::new(&[(0..DIM).map(|at| f32::from(at == 0)).collect()]).unwrap();
    let lean = |vectors: &Vectors| rank(vectors, &lists().neutral, &along).unwrap().score;
    let soft = Remedy::Soft { strength: Some(1000.0) };
    for remedy in [Remedy::Hard, soft, Remedy::Inlp { rounds: None }] {
        let fair = Audit::new().lists(lists()).remedy(remedy).debias(&biased).unwrap();
        assert!(lean(&fair).abs() < lean(&biased) / 2.0, "{remedy:?}");
    }
}

#[test]
fn an_audit_can_be_cancelled() {
    let control = Control::new().on_progress(|_| Err(Error::Interrupted));
    let result = control.run(|| Audit::new().lists(lists()).run(&model(0.0)));
    assert!(matches!(result, Err(Error::Interrupted)));
}

#[test]
fn the_built_in_lists_keep_their_order_through_json() {
    let lists = Lists::gender();
    assert!(lists.weat[3].0.starts_with("flowers"));
    assert_eq!(
        serde_json::from_str::<Lists>(&serde_json::to_string(&lists).unwrap()).unwrap(),
        lists
    );
}

#[test]
fn weat_gives_the_worked_values() {
    let matrix = vec![1., 0., 4., 3., 3., 4., 0., 1., 1., 0., 0., 1.];
    let vectors = Vectors::new((0..6).map(word), matrix, 2).unwrap();
    let words: Vec<Key> = vectors.words().collect();
    let sides = [&words[..2], &words[2..4], &words[4..5], &words[5..]];
    let test = weat(&vectors, sides, None).unwrap();
    assert!((test.statistic - 2.4).abs() < 1e-9);
    assert!((test.effect_size - 1.4412).abs() < 1e-4);
    assert!((test.p_value - 1.0 / 6.0).abs() < 1e-9);
}
