use super::*;
use wordvec_kernels::random::Random;

/// Lines from one of two topics. With `moved`, "a0" and "b0" have traded topics.
fn corpus(seed: u64, moved: bool) -> Corpus {
    let mut random = Random::new(seed, "test");
    let line = |line: usize| {
        let word = |_| {
            let number = random.below(10);
            let topic = (line + usize::from(moved && number == 0)) % 2;
            format!("{}{number}", ["a", "b"][topic])
        };
        (0..8).map(word).collect::<Vec<_>>()
    };
    Corpus::from_tokens((0..200).map(line)).unwrap()
}

fn compare(a: &Corpus, b: &Corpus, runs: usize) -> Comparison {
    let trainer = SkipGram::new().dim(4).epochs(3).sample(0.0);
    CompareOptions::new().trainer(Trainer::from(trainer)).runs(runs).compare(a, b).unwrap()
}

#[test]
fn words_that_trade_topics_are_the_first_findings() {
    let comparison = compare(&corpus(1, false), &corpus(2, true), 6);
    let mut first: Vec<&Key> = comparison.findings().iter().take(2).map(|c| &c.word).collect();
    first.sort();
    assert_eq!(first, [&Key::from("a0"), &Key::from("b0")]);
}

#[test]
fn samples_of_one_source_give_findings_no_more_often_than_chance() {
    let has_findings = |pair: &u64| {
        let comparison = compare(&corpus(2 * pair + 1, false), &corpus(2 * pair + 2, false), 20);
        assert_eq!(comparison.changes.len(), 20);
        !comparison.findings().is_empty()
    };
    // At a false discovery rate of 5%, more than 4 of 20 would happen once in 400 times.
    let alarms = (0..20).filter(has_findings).count();
    assert!(alarms <= 4, "{alarms}");
}
