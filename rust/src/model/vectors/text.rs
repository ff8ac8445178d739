//! New text, cut into tokens as the model's corpus was.

use super::Vectors;
use crate::base::error::{Error, Result, ensure};
use crate::base::key::{Key, KeyKind};
use crate::corpus::{CorpusOptions, text::signs::Signs};
use crate::text::phrases::Phrases;
use crate::text::tokenizer::{Tokenization, Tokenizer};

impl Vectors {
    /// The phrases learnt from the model's corpus with their scores, best first.
    pub fn phrases(&self) -> Vec<(Key, f64)> {
        self.tokenization.listed_phrases()
    }

    /// The rules behind [`phrases`](Self::phrases), for [`CorpusOptions::join_phrases`](crate::CorpusOptions::join_phrases).
    pub fn learnt_phrases(&self) -> Option<&Phrases> {
        self.tokenization.phrases.as_ref()
    }

    /// `options`, but unless they name a tokeniser, text is cut as this model's was, if that is known.
    pub fn reading(&self, options: &CorpusOptions) -> CorpusOptions {
        let is_known = !self.history.is_empty() || self.tokenization != Tokenization::default();
        match is_known {
            true => options.cut_like(&self.tokenization).or_for_prose(self.for_prose()),
            false => options.clone(),
        }
    }

    /// How raw prose gives this model's words, if it learnt them from text that was already cut.
    pub(crate) fn for_prose(&self) -> Option<Tokenization> {
        const SAMPLE: usize = 10_000;
        let (mut signs, mut capitals) = (Signs::default(), 0);
        for word in self.keys.iter().take(SAMPLE) {
            signs.add_text(word);
            capitals += usize::from(String::from_utf8_lossy(word).starts_with(char::is_uppercase));
        }
        let own = &self.tokenization;
        (own.tokenizer == Tokenizer::Whitespace && !signs.is_raw_prose()).then(|| Tokenization {
            tokenizer: Tokenizer::Words,
            lowercase: 100 * capitals < self.len().min(SAMPLE),
            keeps_emoji: true,
            ..own.clone()
        })
    }

    /// The tokens of `text` by the model's tokeniser, less its stop words, with its phrases
    /// joined within each line. Tokens that have no vector are kept.
    ///
    /// # Errors
    /// If the keys are ids, or the corpus was cut by the caller's own function.
    pub fn tokenize(&self, text: impl AsRef<[u8]>) -> Result<Vec<Key>> {
        if let Some(name) = self.tokenization.tokenizer.function() {
            return Err(Error::Setting(format!(
                "this model's text was cut by the function {name}, which a model cannot keep: \
                 pass it as tokenizer"
            )));
        }
        self.tokenize_lines(text.as_ref(), |line| {
            let mut tokens = Vec::new();
            self.tokenization.tokens(line, |token| tokens.push(token.to_vec()));
            Ok(tokens)
        })
    }

    /// As [`tokenize`](Self::tokenize), but `tokenizer` cuts each line.
    ///
    /// # Errors
    /// If the keys are ids, or `tokenizer` fails.
    pub fn tokenize_with(
        &self,
        text: impl AsRef<[u8]>,
        mut tokenizer: impl FnMut(&str) -> Result<Vec<String>>,
    ) -> Result<Vec<Key>> {
        let mut scratch = Vec::new();
        self.tokenize_lines(text.as_ref(), |line| {
            let respell =
                |token: &String| self.tokenization.respell(token.as_bytes(), &mut scratch).to_vec();
            Ok(tokenizer(&String::from_utf8_lossy(line))?.iter().map(respell).collect())
        })
    }

    fn tokenize_lines(
        &self,
        text: &[u8],
        mut cut: impl FnMut(&[u8]) -> Result<Vec<Vec<u8>>>,
    ) -> Result<Vec<Key>> {
        ensure!(
            self.key_kind() == KeyKind::Text,
            InputType,
            "this model's keys are integer ids, so it has no tokeniser: look the ids up directly"
        );
        let mut tokens = Vec::new();
        let lines = text.split(|byte| b"\r\n".contains(byte)).map(<[u8]>::trim_ascii);
        for line in lines.filter(|line| !line.is_empty()) {
            let mut words = cut(line)?;
            let is_blank = |word: &[u8]| str::from_utf8(word).is_ok_and(|w| w.trim().is_empty());
            words.retain(|word| !is_blank(word));
            tokens.extend(self.tokenization.finish_line(words).into_iter().map(Key::Text));
        }
        Ok(tokens)
    }
}
