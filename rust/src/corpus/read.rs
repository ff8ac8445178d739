//! The front of reading: the caller's thread fills blocks while another thread encodes them.

use super::encode::{Block, Encoder};
use super::text::{labels, signs};
use super::{Corpus, CorpusOptions, Origin, Sink, phrases, saved};
use crate::base::error::{Error, Result, ensure};
use crate::base::{control, spool::Spool};
use crate::text::tokenizer::Tokenizer;
use std::path::Path;
use std::sync::{Arc, mpsc::sync_channel};

impl CorpusOptions {
    /// Reads whatever `fill` hands to the sink. `fill` runs on the calling thread.
    ///
    /// # Errors
    /// If options are at odds, `fill` fails, or there is no token.
    pub fn read(&self, fill: impl FnOnce(&mut Sink) -> Result<()>) -> Result<Corpus> {
        let _call = control::call();
        self.check()?;
        let pool = control::pool()?;
        let batch_len = (4 * pool.current_num_threads()).min(64);
        let (blocks, queue) = sync_channel::<Block>(batch_len);
        // Nothing happens to finished tokens that was not asked for.
        let for_tokens = self.tokenization(|| Tokenizer::Whitespace);
        let mut encoder = Encoder::new(for_tokens.clone(), self.split, control::id_budget());
        control::begin("reading", "bytes", None);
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
            let mut sink = Sink::new(self, blocks);
            let filled = fill(&mut sink).and_then(move |()| sink.finish());
            // If encoding failed, `fill` only saw the queue close.
            encoding.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(filled)
        })?;
        control::report()?;
        if let Some(path) = &content.saved {
            let is_alone = content.kind.is_none();
            return if is_alone { saved::load(path, self) } else { Err(saved::not_alone(path)) };
        }
        let is_chosen =
            content.for_text.is_some() && self.tokenizer.is_none() && self.like.is_none();
        let tokenization = content.for_text.map_or(for_tokens, Arc::unwrap_or_clone);
        let kind = content.kind.unwrap_or_default();
        let mut corpus =
            control::supervise(|_| encoder.finish(kind, content.origin, tokenization))?;
        corpus.weights = content.weights.map(Spool::finish).transpose()?;
        let is_aligned = corpus.weights.as_ref().is_none_or(|own| own.len() == corpus.stream.len());
        ensure!(is_aligned, Setting, "weight needs every source to be a table of events");
        corpus.tags = control::supervise(|_| tags.finish(documents))?;
        if corpus.tokens == 0 && !self.is_part {
            return Err(Error::EmptyCorpus);
        }
        if let Some(labels) = corpus.tags.labels.as_ref().filter(|_| self.label_separator.is_none())
        {
            labels::refuse_joined(&labels.names.keys)?;
        }
        if corpus.origin != Origin::Events {
            signs::warn(&corpus, is_chosen && !self.dialect.keeps_bytes())?;
        }
        corpus = match (self.known_phrases(), &self.phrases) {
            (Some(learnt), _) => phrases::apply(corpus, learnt)?,
            (None, Some(options)) => phrases::learn(corpus, options)?,
            (None, None) => corpus,
        };
        corpus.warnings = control::warnings();
        Ok(corpus)
    }

    /// The tokeniser that these files would be cut by, for which only their start is read.
    pub(crate) fn tokenizer_for<'p>(
        &self,
        mut paths: impl Iterator<Item = &'p Path>,
    ) -> Result<Tokenizer> {
        // With no one to receive it, the first block ends the reading.
        let mut sink = Sink::new(self, sync_channel(0).0);
        if self.tokenizer.is_none() {
            match control::quietly(|| {
                paths.try_for_each(|path| sink.path(path)).and_then(|()| sink.flush())
            })
            .0
            {
                Ok(()) | Err(Error::Interrupted) => control::report()?,
                Err(error) => return Err(error),
            }
        }
        let chosen = sink.content.for_text.map(|own| own.tokenizer.clone());
        Ok(chosen.or(self.tokenizer.clone()).unwrap_or_default())
    }
}
