//! Any bytes as a corpus, a test set or a word list: an error or a result, and never a panic.
#![no_main]

use wordvec::evaluate::{self, Policy};
use wordvec::{Combination, CorpusOptions, SourceFormat, Split, Tokenizer, Vectors, bias};
use wordvec::{GraphFormat, GraphOptions};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&choice, bytes)) = data.split_last() else { return };
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let path = file.path();
    let rows = vec![1., 0., 1., 1., 0., 1., -1., 2.];
    let models = [&Vectors::new(["a", "b", "c", "d"], rows, 2).unwrap()];
    let read = |options: CorpusOptions| {
        if let Ok(corpus) = options.open(path) {
            let tokens = corpus.iter_documents().unwrap().map(|document| document.tokens.len());
            assert_eq!(tokens.sum::<usize>() as u64, corpus.tokens());
        }
    };
    let column = CorpusOptions::new().column("a");
    match choice % 12 {
        0 => read(CorpusOptions::new()),
        1 => read(CorpusOptions::new().tokenizer(Tokenizer::Words).split(Split::Sentence)),
        2 => read(column),
        3 => read(column.label(["b"]).id("c")),
        4 => read(column.label(["b"]).format(SourceFormat::Jsonl)),
        5 => drop(evaluate::similarity(&models, path, Policy::new())),
        6 => drop(evaluate::analogies(&models, path, Combination::CosAdd, Policy::new())),
        7 => drop(evaluate::read_words(&path.into())),
        8 => read(column.group("b").order("c")),
        9 => drop(GraphOptions::new().open(path)),
        10 => drop(GraphOptions::new().format(GraphFormat::Adjacency).open(path)),
        _ => drop(bias::Lists::open(path)),
    }
});
