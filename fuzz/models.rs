//! Any bytes as a model file: an error or a usable model, and never a panic.
#![no_main]

use wordvec::{Dialect, LoadOptions};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&choice, bytes)) = data.split_last() else { return };
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    if let Ok(classifier) = wordvec::Classifier::load(&file) {
        drop(classifier.explain("a few words", None));
    }
    let options = match choice % 8 {
        0 => LoadOptions::new().dialect(Dialect::new().header(true)),
        1 => LoadOptions::new().dialect(Dialect::new().header(false)),
        2 => LoadOptions::new().dialect(Dialect::new().separator(",")),
        3 => LoadOptions::new().dialect(Dialect::new().encoding("gbk")),
        4 => LoadOptions::new().limit(2),
        _ => LoadOptions::new(),
    };
    if let Ok(vectors) = options.load(&file) {
        assert_eq!(vectors.matrix().unwrap().len(), vectors.len() * vectors.dim());
        vectors.words().take(3).for_each(|word| drop(vectors.similar(word, 2)));
        drop(vectors.vector("unseen"));
    }
});
