//! Keys that a word which is not in the vocabulary may have been meant for, and how they differ.
//!
//! Programs catch the error of a failed lookup in loops, and a vocabulary can be millions of keys
//! in a mapped file. So other spellings are tried through the index, and keys are only sampled.

use base64::prelude::{BASE64_STANDARD, Engine};
use encoding_rs::{self as encodings, Encoding};
use hashbrown::HashMap;
use std::cmp::Reverse;
use unicode_normalization::UnicodeNormalization;

/// How many keys [`KeySample`] should see, and how many of their affixes it keeps.
pub const SAMPLED_KEYS: usize = 4096;
const KEPT_AFFIXES: usize = 64;
/// Longer words get no suggestions letter by letter.
const EDITED_LETTERS: usize = 40;
/// What stands where a name has a space.
const SPACES: [&str; 6] = [" ", "_", "\u{a0}", "\u{202f}", "\u{3000}", ""];
/// Byte-level BPE's space, and fastText's mark of a label.
const LETTERED_PREFIXES: [&str; 2] = ["Ġ", "__label__"];
static LEGACY_ENCODINGS: [&Encoding; 13] = [
    encodings::WINDOWS_1252,
    encodings::WINDOWS_1250,
    encodings::WINDOWS_1251,
    encodings::WINDOWS_1253,
    encodings::WINDOWS_1254,
    encodings::WINDOWS_1256,
    encodings::ISO_8859_2,
    encodings::KOI8_R,
    encodings::GBK,
    encodings::BIG5,
    encodings::SHIFT_JIS,
    encodings::EUC_JP,
    encodings::EUC_KR,
];

/// How a key differs from the word that was asked for.
#[derive(Clone, Copy, PartialEq)]
pub enum Difference {
    Case,
    /// The key has this normal form.
    Normalization(&'static str),
    WhiteSpace,
    Affix,
    Base64,
    Encoding(&'static Encoding),
    /// One of the two is UTF-8 that was decoded as Latin-1.
    Mojibake,
    Letter,
}

impl Difference {
    /// What follows the key in a message.
    pub fn remark(self) -> String {
        let remark = match self {
            Self::Letter => return String::new(),
            Self::Case => "in another letter case",
            Self::Normalization(form) => &format!("in Unicode's normal form {form}"),
            Self::WhiteSpace => "with other white space or invisible characters",
            Self::Affix => "a prefix or tag is part of the key",
            Self::Base64 => "in Base64, as DL4J writes words",
            Self::Encoding(encoding) => &format!(
                "in another encoding: load the file with encoding={:?} or the one that it has",
                encoding.name()
            ),
            Self::Mojibake => "one of the two is UTF-8 that was read with the wrong encoding",
        };
        format!(" ({remark})")
    }
}

/// What a sample shows of how a vocabulary writes its keys.
#[derive(Clone, Default)]
pub struct KeySample {
    /// What comes before and after a word, commonest first.
    affixes: Vec<(String, String)>,
    pub has_other_encoding: bool,
}

impl KeySample {
    pub fn of<'a>(sample: impl Iterator<Item = &'a [u8]>) -> Self {
        let mut counts = HashMap::<_, usize>::new();
        let mut has_other_encoding = false;
        for key in sample {
            match str::from_utf8(key).map(Parts::of) {
                Ok(parts) => *counts.entry((parts.prefix, parts.tag)).or_default() += 1,
                Err(_) => has_other_encoding = true,
            }
        }
        counts.remove(&("", ""));
        let mut counts = Vec::from_iter(counts);
        counts.sort_unstable_by_key(|&(affix, count)| (Reverse(count), affix));
        let commonest = counts.into_iter().take(KEPT_AFFIXES);
        let affixes = commonest.map(|((prefix, tag), _)| (prefix.into(), tag.into())).collect();
        Self { affixes, has_other_encoding }
    }
}

/// A key such as `/c/en/milk` or `milk_NOUN`, taken apart.
struct Parts<'a> {
    prefix: &'a str,
    stem: &'a str,
    tag: &'a str,
}

impl<'a> Parts<'a> {
    fn of(key: &'a str) -> Self {
        let is_tag = |rest: &str| {
            let is_short = |part: &str| part.len() <= 1 || !part.contains(char::is_lowercase);
            rest == "</w>"
                || rest.starts_with(['_', '|', '/', '#', '.', '-', '@', '%'])
                    && rest.is_ascii()
                    && rest.split(|letter: char| !letter.is_alphanumeric()).all(is_short)
        };
        let mut rests = key.char_indices().skip(1).map(|(at, _)| &key[at..]);
        let tag = match key.len() {
            ..=256 => rests.find(|rest| is_tag(rest) || rest.chars().all(is_invisible)),
            _ => None,
        };
        let tag = tag.unwrap_or_default();
        let word = &key[..key.len() - tag.len()];
        let lettered = LETTERED_PREFIXES.iter().find_map(|prefix| word.strip_prefix(prefix));
        let stem = lettered.or(word.rsplit(['/', ':']).next()).unwrap_or(word);
        let stem = stem.trim_start_matches(|letter: char| !letter.is_alphanumeric());
        match stem.is_empty() {
            true => Self { prefix: "", stem: key, tag: "" },
            false => Self { prefix: &word[..word.len() - stem.len()], stem, tag },
        }
    }
}

fn is_invisible(letter: char) -> bool {
    letter.is_whitespace()
        || matches!(letter, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
}

/// Offers each spelling that a reader would take for `word` itself, the likeliest first.
pub fn look_alikes(word: &str, sample: &KeySample, mut offer: impl FnMut(&[u8], Difference)) {
    let lower = word.to_lowercase();
    let title = capitalized(&lower, 0);
    for recased in [&lower, &title, &word.to_uppercase()] {
        offer(recased.as_bytes(), Difference::Case);
    }
    for (at, _) in lower.char_indices().take(EDITED_LETTERS).skip(1) {
        let inner = capitalized(&lower, at);
        offer(inner.as_bytes(), Difference::Case);
        offer(capitalized(&inner, 0).as_bytes(), Difference::Case);
    }
    let pieces = Vec::from_iter(word.split(is_invisible).filter(|piece| !piece.is_empty()));
    for space in SPACES {
        offer(pieces.join(space).as_bytes(), Difference::WhiteSpace);
    }
    for word in [word, &lower].into_iter().filter(|word| !word.is_ascii()) {
        offer(String::from_iter(word.nfc()).as_bytes(), Difference::Normalization("NFC"));
        offer(String::from_iter(word.nfd()).as_bytes(), Difference::Normalization("NFD"));
        offer(String::from_iter(word.nfkc()).as_bytes(), Difference::Normalization("NFKC"));
    }
    if !word.is_ascii() {
        other_encodings(word, &mut offer);
    }
    let stem = Parts::of(word).stem;
    offer(stem.as_bytes(), Difference::Affix);
    let joined = lower.replace(' ', "_");
    for (prefix, tag) in &sample.affixes {
        let is_blank = prefix.chars().chain(tag.chars()).all(is_invisible);
        let difference = if is_blank { Difference::WhiteSpace } else { Difference::Affix };
        for stem in [stem, &joined] {
            offer([prefix, stem, tag].concat().as_bytes(), difference);
        }
    }
    offer(format!("B64:{}", BASE64_STANDARD.encode(word)).as_bytes(), Difference::Base64);
}

/// `word` with the letter that starts at byte `at` in upper case.
fn capitalized(word: &str, at: usize) -> String {
    let (before, after) = word.split_at(at);
    let mut after = after.chars();
    let upper = after.next().into_iter().flat_map(char::to_uppercase);
    before.chars().chain(upper).chain(after).collect()
}

fn other_encodings(word: &str, offer: &mut impl FnMut(&[u8], Difference)) {
    for encoding in LEGACY_ENCODINGS {
        let (bytes, _, is_unmappable) = encoding.encode(word);
        if !is_unmappable && str::from_utf8(&bytes).is_err() {
            offer(&bytes, Difference::Encoding(encoding));
        }
    }
    let latin = encodings::WINDOWS_1252;
    offer(latin.decode_without_bom_handling(word.as_bytes()).0.as_bytes(), Difference::Mojibake);
    offer(encodings::mem::decode_latin1(word.as_bytes()).as_bytes(), Difference::Mojibake);
    offer(&latin.encode(word).0, Difference::Mojibake);
}

/// Offers each spelling that is one slip of the finger from `word`, in lower case.
pub fn single_edits(word: &str, mut offer: impl FnMut(&[u8])) {
    let letters: Vec<char> = word.to_lowercase().chars().collect();
    if letters.len() > EDITED_LETTERS {
        return;
    }
    let mut spelling = String::new();
    for at in 0..=letters.len() {
        let (before, after) = letters.split_at(at);
        let mut edit = |put: &[char], skip: usize| {
            spelling.clear();
            spelling.extend(before.iter().chain(put).chain(after.iter().skip(skip)));
            offer(spelling.as_bytes());
        };
        edit(&[], 1);
        if let [first, second, ..] = *after {
            edit(&[second, first], 2);
        }
        for letter in ('a'..='z').chain(letters.iter().copied().filter(|c| !c.is_ascii())) {
            edit(&[letter], 0);
            edit(&[letter], 1);
        }
    }
}
