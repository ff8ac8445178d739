//! Blocks of text to ids. Ids follow first appearance, so they do not depend on the threads.

use super::{Corpus, DOCUMENT_END, LINE_END, Origin};
use crate::base::error::{Result, ensure};
use crate::base::key::{Key, KeyKind};
use crate::base::{buffer::Buffer, memory, spool::Spool};
use crate::text::interner::{Interner, Strings};
use crate::text::{keys::Keys, split::Split, tokenizer::Tokenization};
use rayon::prelude::*;
use std::{cmp::Reverse, sync::Arc};

/// The most distinct words: half the range of ids, which leaves room for those of one block.
pub const MAX_WORDS: usize = 1 << 31;

/// What a span of a block is.
#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    /// One finished token.
    Token,
    /// Text whose document goes on.
    Text,
    /// No text: the end of a line of finished tokens.
    Line,
    /// Text, perhaps none, that ends its document.
    Document,
}

#[derive(Default)]
pub struct Block {
    spans: Strings,
    endings: Vec<Ending>,
    pub has_text: bool,
    /// What happens to its raw text.
    pub for_text: Option<Arc<Tokenization>>,
}

impl Block {
    #[inline]
    pub fn push(&mut self, bytes: &[u8], ending: Ending) {
        self.spans.push(bytes);
        self.endings.push(ending);
    }

    pub fn texts(&self) -> impl Iterator<Item = &[u8]> {
        let spans = self.spans.iter().zip(&self.endings);
        spans.filter(|(_, ending)| **ending != Ending::Token).map(|(text, _)| text)
    }

    #[inline]
    pub fn size(&self) -> usize {
        self.spans.bytes.len() + self.endings.len()
    }
}

pub struct Encoder {
    for_tokens: Tokenization,
    split: Split,
    words: Interner,
    counts: Vec<u64>,
    stream: Spool<u32>,
    /// The strongest end mark since the last token. Held back so that no line is empty.
    pending: Option<u32>,
    documents: u64,
    empty_documents: Spool<u64>,
    /// The lines of the first document so far, and those among them that have no token.
    lines: u64,
    empty_lines: Spool<u64>,
}

impl Encoder {
    pub fn new(for_tokens: Tokenization, split: Split, budget: usize) -> Self {
        Self {
            for_tokens,
            split,
            words: Interner::default(),
            counts: Vec::new(),
            stream: Spool::new(budget),
            pending: Some(DOCUMENT_END),
            documents: 0,
            empty_documents: Spool::new(budget),
            lines: 0,
            empty_lines: Spool::new(budget),
        }
    }

    /// Workers only read the shared vocabulary; their new words join it afterwards, in order.
    pub fn add(&mut self, blocks: &[Block]) -> Result<()> {
        let known = self.words.strings().len() as u32;
        // Room for the vocabulary to double, for these blocks' words, and to sort them in the end.
        let text: usize = blocks.iter().map(Block::size).sum();
        memory::require_for_words(known as usize, self.words.strings().bytes.len() + 4 * text)?;
        let encoded: Vec<_> = blocks.par_iter().map(|block| self.encode(block, known)).collect();
        for (ids, new_words) in encoded {
            let new_ids: Vec<_> = new_words.iter().map(|word| self.words.intern(word)).collect();
            let distinct = self.words.strings().len();
            ensure!(distinct <= MAX_WORDS, Data, "the corpus has over {MAX_WORDS} distinct words");
            self.counts.resize(distinct, 0);
            let mut kept = Vec::with_capacity(ids.len() + 1);
            for id in ids {
                if id >= LINE_END {
                    if id == DOCUMENT_END && self.pending == Some(DOCUMENT_END) {
                        self.empty_documents.extend(&[self.documents])?;
                    }
                    if id == LINE_END && self.documents == 0 && self.split == Split::Line {
                        if self.pending.is_some() {
                            self.empty_lines.extend(&[self.lines])?;
                        }
                        self.lines += 1;
                    }
                    self.documents += u64::from(id == DOCUMENT_END);
                    self.pending = self.pending.max(Some(id));
                    continue;
                }
                if let Some(end) = self.pending.take()
                    && self.stream.len() + kept.len() > 0
                {
                    kept.push(end);
                }
                let id = id.checked_sub(known).map_or(id, |new| new_ids[new as usize]);
                self.counts[id as usize] += 1;
                kept.push(id);
            }
            self.stream.extend(&kept)?;
        }
        Ok(())
    }

    /// A block's ids and end marks, and its new words, which are numbered from `known`.
    fn encode(&self, block: &Block, known: u32) -> (Vec<u32>, Strings) {
        let mut ids = Vec::with_capacity(block.size() / 4);
        let mut new_words = Interner::default();
        let mut add = |ids: &mut Vec<u32>, tokenization: &Tokenization, token: &[u8]| {
            if !tokenization.is_stop_word(token) {
                ids.push(self.words.find(token).unwrap_or_else(|| known + new_words.intern(token)));
            }
        };
        let mut scratch = Vec::new();
        let for_text = block.for_text.as_deref().unwrap_or(&self.for_tokens);
        for (span, &ending) in block.spans.iter().zip(&block.endings) {
            if ending == Ending::Token {
                add(&mut ids, &self.for_tokens, self.for_tokens.respell(span, &mut scratch));
                continue;
            }
            self.split.parts(span, &mut |part, ends| {
                for_text.tokens(part, |token| add(&mut ids, for_text, token));
                ids.extend(ends.then_some(LINE_END));
            });
            ids.extend((ending == Ending::Line).then_some(LINE_END));
            ids.extend((ending == Ending::Document).then_some(DOCUMENT_END));
        }
        (ids, new_words.into_strings())
    }

    pub fn finish(
        mut self,
        kind: KeyKind,
        origin: Origin,
        tokenization: Tokenization,
    ) -> Result<Corpus> {
        self.stream.extend(&[DOCUMENT_END])?;
        let (keys, counts, rows) = rank(self.words.strings(), &self.counts, kind);
        let stream = self.stream.finish()?;
        let tokens = counts.iter().sum();
        Ok(Corpus {
            keys,
            counts,
            stream,
            rows,
            weights: None,
            empty_documents: self.empty_documents.finish()?,
            tags: Default::default(),
            empty_lines: self.empty_lines.finish()?,
            origin,
            tokenization,
            tokens,
            warnings: Vec::new(),
        })
    }
}

/// Words and counts by falling count and then by key, and the row that each id has among them.
pub fn rank(words: &Strings, counts: &[u64], kind: KeyKind) -> (Keys, Buffer<u64>, Buffer<u32>) {
    let mut order: Vec<usize> = (0..words.len()).collect();
    match kind {
        KeyKind::Text => order.par_sort_unstable_by_key(|&id| (Reverse(counts[id]), words.get(id))),
        KeyKind::Integer => order.par_sort_by_cached_key(|&id| {
            (Reverse(counts[id]), Key::from_stored(words.get(id), kind))
        }),
    }
    let mut rows = vec![0; order.len()];
    for (row, &id) in order.iter().enumerate() {
        rows[id] = row as u32;
    }
    let keys = Keys::new(order.iter().map(|&id| words.get(id)).collect(), kind);
    (keys, order.iter().map(|&id| counts[id]).collect(), rows.into())
}
