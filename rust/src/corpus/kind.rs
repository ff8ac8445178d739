//! Whether a corpus holds words or items, where its source does not say.

use super::vocabulary::{FEW_RARE_WORDS, median_count};
use super::{Corpus, LINE_END, Origin};
use crate::base::key::KeyKind;
use hashbrown::HashSet;

impl Corpus {
    pub(crate) fn holds_known_items(&self) -> bool {
        matches!(self.origin, Origin::Events | Origin::Walks)
            || self.keys.kind() == KeyKind::Integer
    }

    /// Whether its tokens are items or nodes, and not words. Bare tokens are taken for items if few
    /// are rare, or if they are codes that are not used as words are.
    pub(crate) fn holds_items(&self) -> bool {
        let are_codes = || self.has_codes() && !self.has_function_words(0.01);
        let is_bare = !self.tokenization.tokenizer.is_for_prose();
        self.holds_known_items()
            || (is_bare && (median_count(&self.counts) >= FEW_RARE_WORDS || are_codes()))
    }

    /// Whether its items are such as people choose, and not a graph's nodes or a text's numbered words.
    pub(crate) fn holds_choices(&self) -> bool {
        match self.origin {
            Origin::Events => true,
            Origin::Walks => false,
            // A small shop may well have one such best seller.
            _ => self.holds_items() && !(self.len() > 2000 && self.has_function_words(0.03)),
        }
    }

    /// Whether nearly all common tokens have a digit, or a space as names do.
    fn has_codes(&self) -> bool {
        let is_code = |key: &&[u8]| key.iter().any(|&byte| byte.is_ascii_digit() || byte == b' ');
        let common = self.len().min(1000);
        5 * self.keys.iter().take(common).filter(is_code).count() > 4 * common
    }

    /// Whether one token is that share of all, and tokens often come again in their line.
    fn has_function_words(&self, share: f64) -> bool {
        let start = &self.stream[..self.stream.len().min(100_000)];
        let repeats = |line: &[u32]| line.len() - HashSet::<&u32>::from_iter(line).len();
        let repeats: usize = start.split(|&id| id >= LINE_END).map(repeats).sum();
        self.counts[0] as f64 > share * self.tokens as f64 && 50 * repeats > start.len()
    }
}
