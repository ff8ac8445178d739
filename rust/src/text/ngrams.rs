//! Character n-grams and their buckets, exactly as fastText makes them.

use serde::{Deserialize, Serialize};

/// The longest n-gram, in characters.
pub const MAX_NGRAM: usize = 255;
/// fastText's token for the end of a line, which has no n-grams.
pub const END_OF_LINE: &[u8] = b"</s>";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ngrams {
    pub minn: usize,
    pub maxn: usize,
    pub buckets: u32,
}

impl Ngrams {
    /// Calls `emit` with each n-gram of `<word>` and its bucket. Repeats count.
    pub fn each(self, word: &[u8], emit: impl FnMut(&[u8], u32)) {
        if word != END_OF_LINE {
            self.cut(word, emit);
        }
    }

    /// The buckets of [`each`](Self::each), several times faster. `wrapped` is scratch.
    #[inline]
    pub fn buckets(self, word: &[u8], wrapped: &mut Vec<u8>, mut emit: impl FnMut(u32)) {
        if self.buckets == 0 || self.maxn == 0 || word == END_OF_LINE {
            return;
        }
        wrapped.clear();
        wrapped.push(b'<');
        wrapped.extend_from_slice(word);
        wrapped.push(b'>');
        let starts = |at: usize| wrapped.get(at).is_none_or(|byte| byte & 0xc0 != 0x80);
        for start in (0..wrapped.len()).filter(|&at| starts(at)) {
            let mut hash = EMPTY_HASH;
            let mut length = 0;
            for end in start + 1..=wrapped.len() {
                hash = extend(hash, &wrapped[end - 1]);
                if starts(end) {
                    length += 1;
                    let lone_bracket = length == 1 && (start == 0 || end == wrapped.len());
                    if length >= self.minn && !lone_bracket {
                        emit(hash % self.buckets);
                    }
                    if length == self.maxn {
                        break;
                    }
                }
            }
        }
    }

    /// As [`each`](Self::each), but for `</s>` too, as fastText did before May 2017.
    pub fn cut(self, word: &[u8], mut emit: impl FnMut(&[u8], u32)) {
        if self.buckets == 0 {
            return;
        }
        let wrapped = [b"<", word, b">"].concat();
        // A character starts at any byte but a continuation byte, valid UTF-8 or not.
        let starts = (0..wrapped.len()).filter(|&at| wrapped[at] & 0xc0 != 0x80);
        let bounds: Vec<usize> = starts.chain([wrapped.len()]).collect();
        for (first, &start) in bounds.iter().enumerate() {
            let ends = bounds[first..].iter().enumerate().take(self.maxn.min(MAX_NGRAM) + 1);
            for (length, &end) in ends.skip(self.minn.max(1)) {
                let lone_bracket = length == 1 && (start == 0 || end == wrapped.len());
                if !lone_bracket {
                    emit(&wrapped[start..end], hash(&wrapped[start..end]) % self.buckets);
                }
            }
        }
    }
}

/// FNV-1a over sign-extended bytes, which differs from the standard outside ASCII.
pub fn hash(bytes: &[u8]) -> u32 {
    bytes.iter().fold(EMPTY_HASH, extend)
}

const EMPTY_HASH: u32 = 2_166_136_261;

#[inline]
fn extend(hash: u32, &byte: &u8) -> u32 {
    (hash ^ byte as i8 as u32).wrapping_mul(16_777_619)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hashes_and_buckets_are_fasttexts() {
        let hashes = ["<th", "<fé", "日本語", "😀"].map(|text| hash(text.as_bytes()));
        assert_eq!(hashes, [1_619_151_151, 180_484_511, 308_035_559, 604_031_496]);
        let mut buckets = Vec::new();
        Ngrams { minn: 3, maxn: 4, buckets: 2_000_000 }
            .each("né".as_bytes(), |_, bucket| buckets.push(bucket));
        assert_eq!(buckets, [65_143, 1_226_091, 17_737]);
    }
}
