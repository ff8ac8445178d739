//! What the pieces between white space show of a text: the tokeniser that suits it, or that the
//! one it got did not.

use crate::base::{control, error::Result};
use crate::corpus::Corpus;
use crate::text::tokenizer::{LABEL_PREFIX, Tokenizer, is_space};

/// About a tenth of the words of prose end in punctuation; abbreviations alone are far fewer.
const PUNCTUATED_SHARE: f64 = 0.04;
/// Fewer such pieces than this prove nothing.
const PUNCTUATED_LEAST: f64 = 5.0;
/// French puts a no-break space before some punctuation, which stays well below this share.
const JOINED_SHARE: f64 = 0.1;
const SPACELESS_SHARE: f64 = 0.3;
const CODE_SHARE: f64 = 0.8;
/// Few words have this many Han or hiragana characters, or Thai letters; most clauses do.
const LONG_HAN: usize = 6;
const LONG_THAI: usize = 16;

/// Counts of pieces.
#[derive(Default)]
pub struct Signs {
    all: f64,
    labels: f64,
    /// Those such as `85123A` or `item-7`.
    codes: f64,
    /// Those that end in the punctuation of a clause.
    punctuated: f64,
    /// Those with white space inside, such as a no-break space.
    joined: f64,
    /// Those in a script that puts no spaces between words.
    spaceless: f64,
    bytes: f64,
    /// The bytes of those that are whole clauses in such a script.
    clause_bytes: f64,
}

impl Signs {
    pub fn add_text(&mut self, text: &[u8]) {
        let pieces = text.split(|&byte| is_space(byte)).filter(|piece| !piece.is_empty());
        pieces.for_each(|piece| self.add(piece, 1.0));
    }

    fn add(&mut self, piece: &[u8], count: f64) {
        if piece.starts_with(LABEL_PREFIX) {
            self.labels += count;
            return;
        }
        let count_if = |holds: bool| if holds { count } else { 0.0 };
        self.all += count;
        self.bytes += count * piece.len() as f64;
        self.codes += count_if(is_code(piece));
        if piece.iter().all(u8::is_ascii_alphanumeric) {
            return;
        }
        let word = String::from_utf8_lossy(piece);
        let han = word.matches(|c| matches!(c, '\u{3041}'..='\u{3096}' | '\u{3400}'..='\u{9fff}'));
        let (han, thai) =
            (han.count(), word.matches(|c| matches!(c, '\u{e01}'..='\u{e4e}')).count());
        self.punctuated += count_if(is_punctuated(&word));
        self.joined += count_if(word.trim().contains(char::is_whitespace));
        self.spaceless += count_if(han + thai > 0);
        self.clause_bytes += count_if(han >= LONG_HAN || thai >= LONG_THAI) * piece.len() as f64;
    }

    pub fn is_raw_prose(&self) -> bool {
        self.punctuated >= PUNCTUATED_LEAST.max(PUNCTUATED_SHARE * self.all)
            || self.joined > JOINED_SHARE * self.all
    }

    fn is_spaceless(&self) -> bool {
        self.spaceless > SPACELESS_SHARE * self.all
    }

    fn has_clauses(&self) -> bool {
        self.clause_bytes > SPACELESS_SHARE * self.bytes
    }

    /// Text is cut into words, unless it is cut already: codes, segmented Chinese, and plain files
    /// in which no punctuation clings to the words. A classifier gets raw text later in any case.
    pub fn tokenizer(&self, is_plain_file: bool) -> Tokenizer {
        let is_clean = is_plain_file && self.labels == 0.0 && !self.is_raw_prose();
        let is_cut = is_clean || self.is_spaceless() || self.codes > CODE_SHARE * self.all;
        if is_cut && !self.has_clauses() { Tokenizer::Whitespace } else { Tokenizer::Words }
    }
}

/// Gives at most one warning. `is_chosen` says that raw text was cut by [`Signs::tokenizer`].
pub fn warn(corpus: &Corpus, is_chosen: bool) -> Result<()> {
    let mut signs = Signs::default();
    corpus
        .keys
        .iter()
        .zip(corpus.counts())
        .for_each(|(word, &count)| signs.add(word, count as f64));
    let has_words = corpus.tokenization.tokenizer == Tokenizer::Words;
    control::warn(if corpus.tokens < 2 * corpus.lines() && signs.joined > 0.5 * signs.all {
        "the text looks untokenised: most sentences are one token with spaces in it. \
         Split each sentence into a list of words"
    } else if signs.has_clauses() || (has_words && signs.is_spaceless()) {
        "the text looks like unsegmented Chinese, Japanese or Thai, so its tokens are single \
         characters or whole clauses. Pass a segmenter as tokenizer="
    } else if is_chosen && !has_words && !signs.is_spaceless() && signs.is_raw_prose() {
        "the text starts as clean tokens and was cut at white space, but much of the rest looks \
         like raw prose: set tokenizer to \"words\" or \"whitespace\""
    } else {
        return Ok(());
    })
}

/// Whether a piece has a digit, and is more than a word with a number after it.
fn is_code(piece: &[u8]) -> bool {
    let has_word = piece.windows(2).any(|pair| pair.iter().all(u8::is_ascii_lowercase));
    piece.iter().any(u8::is_ascii_digit) && (!has_word || piece.iter().any(|b| b"-/:".contains(b)))
}

/// Whether a word ends in the punctuation of a clause, perhaps inside quotes.
fn is_punctuated(word: &str) -> bool {
    let word = word.trim_end_matches(['"', '\'', ')', '”', '’', '»']);
    let stem = word.trim_end_matches([',', '.', ';', ':', '!', '?', '।', '،', '؟']);
    stem.len() < word.len() && stem.ends_with(char::is_alphabetic)
}
