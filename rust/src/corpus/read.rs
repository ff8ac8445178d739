//! The front of reading: the caller's thread fills blocks while another thread encodes them.

use super::encode::{Block, Encoder, Ending};
use super::{Corpus, files, hints};
use crate::error::{Error, Result, ensure};
use crate::text::split::Split;
use crate::text::tokenizer::{MAX_TOKEN_BYTES, Tokenization};
use crate::{Control, KeyKind};
use serde::Deserialize;
use std::path::Path;
use std::sync::mpsc::{SyncSender, sync_channel};

/// The bytes that one worker tokenises at a time.
pub(super) const BLOCK_BYTES: usize = 1 << 18;

/// How sources become a [`Corpus`].
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CorpusOptions {}

impl CorpusOptions {
    /// The defaults: tokens end at white space, and windows at each line.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads whatever `fill` hands to the sink. `fill` runs on the calling thread.
    pub fn read(
        &self,
        control: &Control,
        fill: impl FnOnce(&mut Sink) -> Result<()>,
    ) -> Result<Corpus> {
        let pool = control.pool()?;
        let batch_len = (4 * pool.current_num_threads()).min(64);
        let (blocks, queue) = sync_channel::<Block>(batch_len);
        let mut encoder = Encoder::new(Tokenization::default(), Split::Line, control.id_budget());
        control.begin("reading", "tokens", None);
        std::thread::scope(|scope| {
            let encoder = &mut encoder;
            let encoding = scope.spawn(move || {
                loop {
                    let batch: Vec<_> = queue.iter().take(batch_len).collect();
                    if batch.is_empty() {
                        return Ok(());
                    }
                    pool.install(|| encoder.add(&batch))?;
                }
            });
            let mut sink = Sink { control, blocks, block: Block::default(), documents: 0 };
            let filled = fill(&mut sink).and_then(|()| sink.flush());
            drop(sink);
            // If encoding failed, `fill` only saw the queue close.
            encoding.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(filled)
        })?;
        control.report()?;
        let mut corpus = control.supervise(|_| encoder.finish(KeyKind::Text))?;
        ensure!(
            corpus.tokens > 0,
            Data,
            "the corpus gave no sentences, so no word reaches min_count (the highest count is 0): \
             it is empty, or an iterator that was already used up"
        );
        hints::warn(&corpus, control)?;
        corpus.warnings = control.warnings();
        Ok(corpus)
    }
}

/// Takes the sources of a corpus, in order. See [`CorpusOptions::read`].
pub struct Sink<'a> {
    pub(super) control: &'a Control<'a>,
    blocks: SyncSender<Block>,
    block: Block,
    documents: u64,
}

impl Sink<'_> {
    /// Reads a file, every file below a folder, or standard input for `-`.
    pub fn path(&mut self, path: &Path) -> Result<()> {
        files::read_path(self, path)
    }

    /// Adds one token to the current document.
    #[inline]
    pub fn token(&mut self, token: &[u8]) -> Result<()> {
        ensure!(
            (1..=MAX_TOKEN_BYTES).contains(&token.len()),
            Data,
            "sentence {} has a token of {} bytes: a token must have from 1 to {MAX_TOKEN_BYTES}",
            self.documents,
            token.len()
        );
        self.control.advance(1);
        self.push(token, Ending::Token)
    }

    /// Ends the current document. No window crosses its end.
    pub fn end_document(&mut self) -> Result<()> {
        self.documents += 1;
        self.push(&[], Ending::Document)
    }

    /// Adds text that is yet to be split and tokenised.
    #[inline]
    pub(super) fn push(&mut self, bytes: &[u8], ending: Ending) -> Result<()> {
        self.block.push(bytes, ending);
        if self.block.size() >= BLOCK_BYTES { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<()> {
        self.blocks.send(std::mem::take(&mut self.block)).map_err(|_| Error::Interrupted)?;
        self.control.poll()
    }
}
