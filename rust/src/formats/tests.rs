//! Seeded properties of the readers: what is written comes back, and no bytes cause a panic.

use super::{Format, LoadOptions};
use crate::base::error::{Error, Result};
use crate::base::key::Key;
use crate::input::dialect::Dialect;
use crate::model::vectors::Vectors;
use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

const READABLE: &[Format] =
    &[Format::Native, Format::Word2Vec, Format::Word2VecBinary, Format::FastText, Format::GloVe];
/// Pieces from which text gets past the first checks of a reader.
const PIECES: &[&str] = &[
    "0", "1", "2", "3", "0.5", "1e99", "NA", "word", "V1", "V2", "é", " ", " ", "\t", ",", ",",
    ";", "\"", "[", "]", "\n", "\n", "\r", "\0", "\u{feff}",
];

fn load(bytes: &[u8], options: &LoadOptions) -> Result<Vectors> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), bytes).unwrap();
    options.load(file.path())
}

fn saved(vectors: &Vectors, format: Format) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("vectors");
    vectors.save_as(&path, format).unwrap();
    std::fs::read(path).unwrap()
}

/// Vectors whose words match the regular expression `word`.
fn vectors(word: &'static str) -> impl Strategy<Value = Vectors> {
    (btree_set(word, 1..6), 1..5_usize).prop_flat_map(|(words, dim)| {
        let matrix = vec(-10f32..10.0, words.len() * dim);
        matrix.prop_map(move |matrix| Vectors::new(&words, matrix, dim).unwrap())
    })
}

fn options() -> impl Strategy<Value = LoadOptions> {
    let plain = LoadOptions::new;
    select(vec![
        plain(),
        plain(),
        plain().dialect(Dialect::new().header(true)),
        plain().dialect(Dialect::new().header(false)),
        plain().dialect(Dialect::new().separator(",")),
        plain().dialect(Dialect::new().separator(" ")),
        plain().dialect(Dialect::new().encoding("gbk")),
        plain().limit(1),
    ])
}

fn content(vectors: &Vectors) -> (Vec<Key>, Vec<f32>) {
    (vectors.words().collect(), vectors.matrix().unwrap().into_owned())
}

fn is_usable(vectors: &Vectors) -> bool {
    let matrix = vectors.matrix().unwrap();
    matrix.len() == vectors.len() * vectors.dim() && matrix.iter().all(|value| value.is_finite())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn saved_vectors_come_back(vectors in vectors("[a-zé日][!-~é日]{0,6}"), format in select(READABLE)) {
        let loaded = load(&saved(&vectors, format), &LoadOptions::new())?;
        prop_assert_eq!(content(&loaded), content(&vectors));
        prop_assert_eq!(loaded.warnings(), []);
    }

    #[test]
    fn a_table_comes_back(vectors in vectors("w[a-z ,;\t\"\né]{0,6}"), separator in select(&b",;\t"[..])) {
        let mut table = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        table.write_field("")?;
        table.write_record((0..vectors.dim()).map(|column| column.to_string()))?;
        for word in vectors.words() {
            table.write_field(word.bytes())?;
            table.write_record(vectors.vector(&word)?.iter().map(f32::to_string))?;
        }
        let loaded = load(&table.into_inner()?, &LoadOptions::new())?;
        prop_assert_eq!(content(&loaded), content(&vectors));
    }

    #[test]
    fn any_text_gives_an_error_or_usable_vectors(pieces in vec(select(PIECES), 0..24), options in options()) {
        let loaded = load(pieces.concat().as_bytes(), &options);
        prop_assert!(loaded.ok().is_none_or(|vectors| is_usable(&vectors)));
    }

    #[test]
    fn a_damaged_file_gives_an_error_or_usable_vectors(
        vectors in vectors("[a-z]{1,4}"),
        format in select(READABLE),
        (place, removed, inserted) in (any::<Index>(), 0..4_usize, vec(any::<u8>(), 0..4)),
        options in options(),
    ) {
        let mut bytes = saved(&vectors, format);
        let start = place.index(bytes.len());
        bytes.splice(start..bytes.len().min(start + removed), inserted);
        prop_assert!(load(&bytes, &options).ok().is_none_or(|vectors| is_usable(&vectors)));
    }

    #[test]
    fn a_failed_lookup_gives_its_word_back(
        vectors in vectors("x.{0,6}"),
        word in prop_oneof![
            any::<String>().prop_map(Key::from),
            vec(any::<u8>(), 0..20).prop_map(Key::from),
            any::<i64>().prop_map(Key::from),
        ],
    ) {
        prop_assume!(!vectors.contains(&word));
        let error = vectors.vector(&word).unwrap_err();
        prop_assert!(matches!(error, Error::UnknownWord { word: given, .. } if given == word), "{word:?}");
    }
}
