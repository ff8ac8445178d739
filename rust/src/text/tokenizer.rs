//! Text to tokens.

use super::phrases::Phrases;
use crate::base::tensors::{TensorFile, TensorWriter};
use crate::base::{error::Result, key::Key};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use unicode_normalization::{UnicodeNormalization, is_nfc};
use unicode_segmentation::UnicodeSegmentation;

/// The most bytes of one token, and of text without white space: a file with none cannot fill memory.
pub const MAX_TOKEN_BYTES: usize = 1 << 20;

/// How fastText marks a token as a label. No tokeniser cuts or respells such a token.
pub const LABEL_PREFIX: &[u8] = b"__label__";

/// ASCII white space, the vertical tab included. Nothing else separates tokens in a file.
#[inline]
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// Whether it is in one of Unicode's blocks of pictures.
fn is_emoji(letter: char) -> bool {
    matches!(u32::from(letter), 0x231a..=0x23ff | 0x2600..=0x27bf | 0x2b00..=0x2bff | 0x1f000..=0x1faff)
}

/// How text is cut into tokens.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Tokenizer {
    /// At ASCII white space; the bytes stay as they are.
    #[default]
    Whitespace,
    /// At Unicode's word boundaries, in NFC, with emoji but without punctuation.
    Words,
    /// By the caller's own function. A model keeps only this name for it.
    Custom(String),
    /// By the `tokenizers` library. Python alone reads this description.
    #[doc(hidden)]
    Pretrained(String),
}

/// All that the rest of the crate knows of a kind. A new one adds an arm to each of these.
impl Tokenizer {
    /// The name of the caller's function, if that does the cutting.
    pub(crate) fn function(&self) -> Option<&str> {
        match self {
            Self::Custom(name) => Some(name),
            Self::Pretrained(_) => Some("tokenizers.Tokenizer"),
            Self::Whitespace | Self::Words => None,
        }
    }

    /// Whether it reads characters, so that its text must be valid UTF-8.
    pub(crate) fn reads_characters(&self) -> bool {
        match self {
            Self::Words | Self::Custom(_) | Self::Pretrained(_) => true,
            Self::Whitespace => false,
        }
    }

    /// Whether it is for prose, whose words it puts in NFC and by default in lower case.
    pub(crate) fn is_for_prose(&self) -> bool {
        match self {
            Self::Words => true,
            Self::Whitespace | Self::Custom(_) | Self::Pretrained(_) => false,
        }
    }
}

/// A tokeniser with its options, as a corpus uses it and a model keeps it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tokenization {
    pub tokenizer: Tokenizer,
    pub lowercase: bool,
    pub stop_words: BTreeSet<String>,
    /// Under [`Tokenizer::Words`], but not in models of format version 1.
    #[serde(default)]
    pub keeps_emoji: bool,
    /// Kept in tensors, since there may be millions.
    #[serde(skip)]
    pub phrases: Option<Phrases>,
}

impl Tokenization {
    /// Stop words are brought into the form that tokens have.
    pub fn new(tokenizer: Tokenizer, lowercase: bool, stop_words: &[String]) -> Self {
        let keeps_emoji = tokenizer.is_for_prose();
        let mut this = Self { tokenizer, lowercase, keeps_emoji, ..Self::default() };
        this.stop_words = stop_words.iter().map(|word| this.normalize(word)).collect();
        this
    }

    /// Whether both give the same tokens, before any phrase is joined.
    pub fn cuts_like(&self, other: &Self) -> bool {
        (&self.tokenizer, self.lowercase, &self.stop_words)
            == (&other.tokenizer, other.lowercase, &other.stop_words)
    }

    pub fn write<'a>(&'a self, out: &mut TensorWriter<'a>) {
        out.field("tokenization", self);
        self.phrases.iter().for_each(|phrases| phrases.write(out));
    }

    pub fn read(file: &TensorFile) -> Result<Self> {
        Ok(Self { phrases: Phrases::read(file)?, ..file.field("tokenization")? })
    }

    pub fn listed_phrases(&self) -> Vec<(Key, f64)> {
        self.phrases.as_ref().map_or_else(Vec::new, Phrases::list)
    }

    /// A word as this tokeniser would spell it.
    pub fn normalize(&self, word: &str) -> String {
        let word = if self.lowercase { word.to_lowercase() } else { word.to_owned() };
        if self.tokenizer.is_for_prose() && !is_nfc(&word) { word.nfc().collect() } else { word }
    }

    /// Calls `emit` with each token of `text`, stop words included.
    #[inline]
    pub fn tokens(&self, text: &[u8], mut emit: impl FnMut(&[u8])) {
        let mut scratch = Vec::new();
        for piece in text.split(|&byte| is_space(byte)).filter(|piece| !piece.is_empty()) {
            match self.tokenizer {
                _ if piece.starts_with(LABEL_PREFIX) => emit(piece),
                Tokenizer::Words => self.words(piece, &mut scratch, &mut emit),
                _ => emit(self.fold(piece, &mut scratch)),
            }
        }
    }

    /// Cuts text without white space at Unicode's word boundaries.
    #[inline]
    fn words(&self, piece: &[u8], scratch: &mut Vec<u8>, emit: &mut impl FnMut(&[u8])) {
        // Most pieces of most texts are plain letters, which Unicode's rules never cut.
        if piece.iter().all(u8::is_ascii_alphabetic) {
            emit(self.fold(piece, scratch));
        } else if let [word @ .., b',' | b'.' | b';' | b':'] = piece
            && !word.is_empty()
            && word.iter().all(u8::is_ascii_alphabetic)
        {
            emit(self.fold(word, scratch));
        } else if piece.is_ascii() {
            for word in String::from_utf8_lossy(piece).unicode_words() {
                emit(self.fold(word.as_bytes(), scratch));
            }
        } else {
            let is_word = |part: &&str| {
                part.contains(char::is_alphanumeric)
                    || (self.keeps_emoji && part.starts_with(is_emoji))
            };
            let text = self.normalize(&String::from_utf8_lossy(piece));
            for word in text.split_word_bounds().filter(is_word) {
                // The selector only asks for colour, and keyboards differ on adding it.
                let is_picture = self.keeps_emoji && word.starts_with(is_emoji);
                emit(
                    word.strip_suffix('\u{fe0f}').filter(|_| is_picture).unwrap_or(word).as_bytes(),
                );
            }
        }
    }

    /// A token from a list or from the caller's function, as this tokeniser would spell it.
    #[inline]
    pub fn respell<'a>(&self, token: &'a [u8], scratch: &'a mut Vec<u8>) -> &'a [u8] {
        if self.tokenizer.is_for_prose()
            && !token.is_ascii()
            && let Ok(word) = str::from_utf8(token)
        {
            *scratch = self.normalize(word).into_bytes();
            return scratch;
        }
        self.fold(token, scratch)
    }

    /// A finished token in lower case, if that is asked for.
    #[inline]
    pub fn fold<'a>(&self, token: &'a [u8], scratch: &'a mut Vec<u8>) -> &'a [u8] {
        if !self.lowercase || token.iter().all(u8::is_ascii_lowercase) {
            return token;
        }
        scratch.clear();
        match str::from_utf8(token) {
            Ok(text) if !text.is_ascii() => scratch.extend(text.to_lowercase().bytes()),
            _ => scratch.extend(token.iter().map(u8::to_ascii_lowercase)),
        }
        scratch
    }

    /// The words of one line without the stop words, and with the phrases joined.
    pub fn finish_line(&self, mut words: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
        words.retain(|word| !word.is_empty() && !self.is_stop_word(word));
        match &self.phrases {
            Some(phrases) => phrases.apply(words),
            None => words,
        }
    }

    pub fn is_stop_word(&self, token: &[u8]) -> bool {
        !self.stop_words.is_empty()
            && str::from_utf8(token).is_ok_and(|word| self.stop_words.contains(word))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use wordvec_kernels::random::Random;

    #[test]
    fn the_fast_paths_agree_with_plain_unicode_segmentation() {
        let parts =
            ["a", "B", "é", "e\u{301}", "3", ".", ",", "'", "_", "-", " ", "\n", "कि", "日"];
        let words = Tokenization::new(Tokenizer::Words, true, &[]);
        let mut random = Random::new(1, "");
        for _ in 0..5000 {
            let text: String = (0..12).map(|_| parts[random.below(parts.len())]).collect();
            let mut ours = Vec::new();
            words.tokens(text.as_bytes(), |token| {
                ours.push(String::from_utf8_lossy(token).to_string())
            });
            let plain: String = text.to_lowercase().nfc().collect();
            assert_eq!(ours, plain.unicode_words().collect::<Vec<_>>(), "{text:?}");
        }
    }
}
