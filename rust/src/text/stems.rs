//! From words to the terms that a search compares: Snowball's stems, and NLTK's stop words.

use hashbrown::HashSet;
use rust_stemmers::{Algorithm, Stemmer};
use serde::{Deserialize, Serialize};

/// A language's stop words are over a quarter of its prose, and seldom a tenth of another's.
const LEAST_STOP_SHARE: f64 = 0.12;

/// It starts the term of a stop word, since a stem may be spelt the same: "willing" is not "will".
const STOP_MARK: char = ' ';
/// The longest word that French or Italian joins to the next, as in "lorsqu'il".
const LONGEST_ELISION: usize = 6;

macro_rules! languages {
    ($($name:ident $text:literal $code:literal,)+) => {
        /// The language whose stems and stop words apply.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(rename_all = "lowercase")]
        #[non_exhaustive]
        pub enum Language {
            /// Words are compared as they are.
            None,
            $(#[doc = concat!(stringify!($name), ".")] $name),+
        }

        impl Language {
            pub(crate) const NAMES: &[&str] = &["none", $($text),+];
            const KNOWN: &[(Self, Algorithm, &str)] = &[$((Self::$name, Algorithm::$name, $code)),+];
        }
    };
}
languages!(
    Arabic "arabic" "ar", Danish "danish" "da", Dutch "dutch" "nl", English "english" "en",
    Finnish "finnish" "fi", French "french" "fr", German "german" "de", Greek "greek" "el",
    Hungarian "hungarian" "hu", Italian "italian" "it", Norwegian "norwegian" "no",
    Portuguese "portuguese" "pt", Romanian "romanian" "ro", Russian "russian" "ru",
    Spanish "spanish" "es", Swedish "swedish" "sv", Tamil "tamil" "ta", Turkish "turkish" "tr",
);

impl Language {
    /// The one whose stop words are the largest part of some words, given with their counts.
    /// Titles and keywords may have too few to tell. They are taken for English, whose rules leave
    /// most words of other languages alone.
    pub(crate) fn of<'a>(words: impl Iterator<Item = (&'a [u8], u64)>, tokens: u64) -> Self {
        let words = Vec::from_iter(words.map(|(word, count)| (lower(word), count)));
        let share = |language: Self| {
            let stems = Stems::new(language);
            let common = words.iter().filter(|(word, _)| stems.stop_words.contains(word.as_str()));
            common.map(|own| own.1).sum::<u64>() as f64 / tokens as f64
        };
        let best =
            Self::KNOWN.iter().map(|own| (share(own.0), own.0)).max_by(|a, b| a.0.total_cmp(&b.0));
        // In a few short lines, some words are bound to be stop words somewhere.
        let least = LEAST_STOP_SHARE.max(share(Self::English) + 2.0 / tokens as f64);
        best.filter(|own| own.0 > least).map_or(Self::English, |own| own.1)
    }
}

fn lower(word: &[u8]) -> String {
    String::from_utf8_lossy(word).trim().to_lowercase().replace('’', "'")
}

pub struct Stems {
    language: Language,
    stemmer: Option<Stemmer>,
    stop_words: HashSet<&'static str>,
}

impl Stems {
    pub fn new(language: Language) -> Self {
        let known = Language::KNOWN.iter().find(|own| own.0 == language);
        let stop_words = known.and_then(|own| stop_words::lookup(own.2)).unwrap_or_default();
        Self {
            language,
            stemmer: known.map(|own| Stemmer::create(own.1)),
            stop_words: stop_words.iter().copied().collect(),
        }
    }

    pub fn is_stop(&self, term: &[u8]) -> bool {
        self.stemmer.is_some() && term.starts_with(&[STOP_MARK as u8])
    }

    /// A word's stem in lower case, or a stop word with its mark.
    pub fn term(&self, word: &[u8]) -> Vec<u8> {
        let Some(stemmer) = self.stemmer.as_ref().filter(|_| str::from_utf8(word).is_ok()) else {
            return word.into();
        };
        let word = lower(word);
        let word = self.main_part(&word);
        if self.stop_words.contains(word) {
            return format!("{STOP_MARK}{word}").into();
        }
        let stem = stemmer.stem(word);
        if stem.is_empty() { word } else { &stem }.into()
    }

    /// Without an article before an apostrophe, or an ending after one. English's stemmer does that itself.
    fn main_part<'a>(&self, word: &'a str) -> &'a str {
        let parts =
            word.split_once('\'').filter(|(before, after)| !before.is_empty() && !after.is_empty());
        match (self.language, parts) {
            (Language::French | Language::Italian, Some((before, after)))
                if before.len() <= LONGEST_ELISION =>
            {
                after
            }
            (Language::English | Language::French | Language::Italian, _) | (_, None) => word,
            (_, Some((before, after))) => {
                if before.len() >= after.len() {
                    before
                } else {
                    word
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_language_has_stop_words_and_its_name() {
        for (&(language, ..), name) in Language::KNOWN.iter().zip(&Language::NAMES[1..]) {
            assert!(Stems::new(language).stop_words.len() > 40, "{name}");
            assert_eq!(serde_json::json!(language), *name);
        }
    }
}
