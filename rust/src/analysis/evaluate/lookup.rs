//! Which row stands for a word of a test set.

use crate::base::error::{Result, ensure};
use crate::base::options::options;
use crate::model::vectors::Vectors;
use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

options!(
    /// How the words of a test set are matched. A word outside the vocabulary is unknown even to a
    /// subword model, so that all models are asked alike. Composed and decomposed accents match.
    #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(default)]
    pub struct Policy {
        /// Only this many first rows are known words and possible answers.
        limit: Option<usize>,
        /// If false, words match in lower case, and the first row stands for all its spellings.
        case_sensitive: bool,
    }
);

pub struct Lookup {
    policy: Policy,
    rows: HashMap<Vec<u8>, usize>,
    /// For each row within the limit, the row that stands for it.
    pub first_spelling: Vec<usize>,
}

impl Policy {
    /// The form that all spellings of a word share.
    fn fold(self, word: &[u8]) -> Vec<u8> {
        let Ok(text) = str::from_utf8(word) else { return word.into() };
        // Lower case, because upper case would merge Maße with Masse. It leaves the dot of
        // Turkish İ as a mark of its own, which no lower-case text has.
        let text = match self.case_sensitive {
            true => text.into(),
            false => text.to_lowercase().replace("i\u{307}", "i"),
        };
        if text.is_ascii() { text.into() } else { text.nfc().collect::<String>().into() }
    }

    /// Why nothing may have been found.
    pub(super) fn advice(self) -> &'static str {
        match self {
            Self { case_sensitive: true, .. } => "try case_sensitive=False",
            Self { limit: Some(_), .. } => "raise limit",
            _ => "check that the set is in the vectors' language",
        }
    }
}

impl Lookup {
    pub fn for_each(models: &[&Vectors], policy: Policy) -> Result<Vec<Self>> {
        ensure!(!models.is_empty(), Setting, "there is no model to evaluate");
        let lookup = |vectors: &&Vectors| {
            let mut rows = HashMap::new();
            let words = vectors.keys.iter().take(policy.limit.unwrap_or(usize::MAX)).enumerate();
            let first_spelling =
                words.map(|(row, word)| *rows.entry(policy.fold(word)).or_insert(row)).collect();
            Self { policy, rows, first_spelling }
        };
        Ok(models.iter().map(lookup).collect())
    }

    /// The rows of all the words, unless one is unknown.
    pub fn rows<const N: usize>(&self, words: &[String; N]) -> Option<[usize; N]> {
        words.iter().map(|word| self.row(word)).collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    fn row(&self, word: &str) -> Option<usize> {
        let find = |word: &str| self.rows.get(&self.policy.fold(word.as_bytes())).copied();
        // Only in Turkish is I the capital of dotless ı, so that is tried last.
        let as_turkish = || (!self.policy.case_sensitive).then(|| word.replace('I', "ı"));
        // A cell may keep a no-break space at its edge, but so may a key.
        find(word).or_else(|| find(word.trim())).or_else(|| find(&as_turkish()?))
    }
}
