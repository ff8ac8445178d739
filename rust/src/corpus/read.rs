//! The front of reading: the caller's thread fills blocks while another thread encodes them.

use super::encode::{Block, Encoder};
use super::options::{CorpusOptions, PhraseSource};
use super::sink::Sink;
use super::{Corpus, hints, phrases, saved};
use crate::Control;
use crate::error::{Result, ensure};
use std::sync::mpsc::sync_channel;

impl CorpusOptions {
    /// Reads whatever `fill` hands to the sink. `fill` runs on the calling thread.
    ///
    /// # Errors
    /// If options are at odds, `fill` fails, there is no token, or `control` stops the work.
    pub fn read(
        &self,
        control: &Control,
        fill: impl FnOnce(&mut Sink) -> Result<()>,
    ) -> Result<Corpus> {
        let _call = control.call();
        self.check()?;
        let pool = control.pool()?;
        let batch_len = (4 * pool.current_num_threads()).min(64);
        let (blocks, queue) = sync_channel::<Block>(batch_len);
        let mut encoder =
            Encoder::new(self.for_text(), self.for_tokens(), self.split, control.id_budget());
        control.begin("reading", "tokens", None);
        let (content, tags, documents) = std::thread::scope(|scope| {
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
            let mut sink = Sink::new(self, control, blocks);
            let filled = fill(&mut sink).and_then(move |()| sink.finish());
            // If encoding failed, `fill` only saw the queue close.
            encoding.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(filled)
        })?;
        control.report()?;
        if let Some(path) = &content.saved {
            let is_alone = content.kind.is_none();
            return if is_alone {
                saved::load(path, self, control)
            } else {
                Err(saved::not_alone(path))
            };
        }
        let tokenization = if content.raw_text { self.for_text() } else { self.for_tokens() };
        let kind = content.kind.unwrap_or_default();
        let mut corpus = control.supervise(|_| encoder.finish(kind, tokenization))?;
        corpus.tags = control.supervise(|_| tags.finish(documents))?;
        ensure!(
            corpus.tokens > 0 || self.is_part,
            Data,
            "the corpus gave no sentences, so no word reaches min_count (the highest count is 0): \
             it is empty, or an iterator that was already used up"
        );
        if corpus.tokens > 0 {
            content.cells.warn(self, control)?;
            hints::warn(&corpus, content.raw_text, control)?;
        }
        corpus = match &self.phrases {
            Some(PhraseSource::Learn(options)) => phrases::learn(corpus, options, control)?,
            Some(PhraseSource::Given(learnt)) => phrases::apply(corpus, learnt, control)?,
            None => corpus,
        };
        corpus.warnings = control.warnings();
        Ok(corpus)
    }
}
