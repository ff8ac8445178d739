//! Signs in the vocabulary that the text was not tokenised as its owner meant.

use super::Corpus;
use crate::text::tokenizer::Tokenizer;
use crate::{Control, Result};

/// About a tenth of the words of prose end in punctuation; abbreviations alone are far fewer.
const PUNCTUATED_SHARE: f64 = 0.04;
/// Fewer such tokens than this prove nothing.
const PUNCTUATED_LEAST: f64 = 5.0;
/// French puts a no-break space before some punctuation, which stays well below this share.
const JOINED_SHARE: f64 = 0.1;
const UNSEGMENTED_SHARE: f64 = 0.3;
/// Few words have this many Han or hiragana characters, or Thai letters; most clauses do.
const LONG_HAN: usize = 6;
const LONG_THAI: usize = 16;

/// Gives at most one warning. `raw_text` says that the tokens were not handed over as lists.
pub fn warn(corpus: &Corpus, raw_text: bool, control: &Control) -> Result<()> {
    let sum = |weight: &dyn Fn(&[u8]) -> usize| -> f64 {
        let words = corpus.keys.iter().zip(corpus.counts());
        words.map(|(word, &count)| weight(word) as f64 * count as f64).sum()
    };
    let count = |test: fn(&[u8]) -> bool| sum(&|word| test(word).into());
    let tokens = corpus.tokens as f64;
    let used = |tokenizer| raw_text && corpus.tokenization.tokenizer == tokenizer;
    let message = if corpus.tokens < 2 * corpus.lines()
        && count(|word| word.contains(&b' ')) > 0.5 * tokens
    {
        "the text looks untokenised: most sentences are one token with spaces in it. \
         Split each sentence into a list of words"
    } else if used(Tokenizer::Whitespace) && count(has_inner_space) > JOINED_SHARE * tokens {
        "white space outside ASCII, such as the no-break space, joins words into one token: \
         tokenizer=\"whitespace\" cuts only at ASCII white space. Replace it, or pass \
         tokenizer=\"words\""
    } else if used(Tokenizer::Words)
        && count(|word| spaceless_letters(word) != (0, 0)) > UNSEGMENTED_SHARE * tokens
    {
        "the text looks like Chinese, Japanese or Thai, which tokenizer=\"words\" cuts into single \
         characters. If it is unsegmented, pass a segmenter as tokenizer=; if it has spaces \
         between its words, pass tokenizer=\"whitespace\""
    } else if sum(&|word| if is_clause(word) { word.len() } else { 0 })
        > UNSEGMENTED_SHARE * sum(&<[u8]>::len)
    {
        "the text looks like unsegmented Chinese, Japanese or Thai, so whole clauses became \
         tokens. Pass a segmenter as tokenizer=, or put spaces between the words"
    } else if used(Tokenizer::Whitespace)
        && count(is_punctuated) >= PUNCTUATED_LEAST.max(PUNCTUATED_SHARE * tokens)
    {
        "the text looks like raw prose: punctuation clings to its words, so \"bank\" and \"bank,\" \
         differ. Pass tokenizer=\"words\" (--tokenizer words on the command line), or put spaces \
         around the punctuation"
    } else {
        return Ok(());
    };
    control.warn(message)
}

/// The Han or hiragana characters of a word, and its Thai ones. Katakana words are often long.
fn spaceless_letters(word: &[u8]) -> (usize, usize) {
    if word.is_ascii() {
        return (0, 0);
    }
    let word = String::from_utf8_lossy(word);
    let han = word.matches(|c| matches!(c, '\u{3041}'..='\u{3096}' | '\u{3400}'..='\u{9fff}'));
    (han.count(), word.matches(|c| matches!(c, '\u{e01}'..='\u{e4e}')).count())
}

fn has_inner_space(word: &[u8]) -> bool {
    !word.is_ascii() && String::from_utf8_lossy(word).trim().contains(char::is_whitespace)
}

fn is_clause(word: &[u8]) -> bool {
    let (han, thai) = spaceless_letters(word);
    han >= LONG_HAN || thai >= LONG_THAI
}

/// Whether a word ends in the punctuation of a clause, perhaps inside quotes.
fn is_punctuated(word: &[u8]) -> bool {
    if word.last().is_some_and(u8::is_ascii_alphanumeric) {
        return false;
    }
    let word = String::from_utf8_lossy(word);
    let word = word.trim_end_matches(['"', '\'', ')', '”', '’', '»']);
    let stem = word.trim_end_matches([',', '.', ';', ':', '!', '?', '।', '،', '؟']);
    stem.len() < word.len() && stem.ends_with(char::is_alphabetic)
}
