//! Cutting a corpus as a model's text was cut, once its source is gone.

use super::{Corpus, CorpusOptions, LINE_END, Origin, documents::Spans};
use crate::base::control;
use crate::base::error::{Result, ensure};

impl CorpusOptions {
    /// What reading the source of `corpus` would give, where these options are from
    /// [`Vectors::reading`](crate::Vectors::reading). Items and joined phrases stay as they are.
    ///
    /// # Errors
    /// If that needs capitals or punctuation that the corpus has dropped.
    pub fn read_again(&self, corpus: &Corpus) -> Result<Corpus> {
        let now = &corpus.tokenization;
        let wanted = self.tokenization(|| now.tokenizer.clone());
        let is_final = corpus.holds_known_items() || now.phrases.is_some();
        if self.like.is_none() || is_final || wanted.cuts_like(now) {
            return Ok(corpus.clone());
        }
        let lacks_punctuation = now.tokenizer.is_for_prose() && !wanted.tokenizer.is_for_prose();
        ensure!(
            !lacks_punctuation && (wanted.lowercase || !now.lowercase),
            Setting,
            "this corpus has dropped capitals or punctuation that init's words have: make it with \
             tokenizer={} and lowercase={}",
            serde_json::json!(wanted.tokenizer),
            wanted.lowercase
        );
        let options = CorpusOptions::new().cut_like(&wanted);
        let spans = Spans::new(corpus, control::id_budget())?;
        let word = |id: u32| corpus.keys.bytes(corpus.rows[id as usize] as usize);
        let new = options.read(|sink| {
            (0..spans.len()).try_for_each(|document| {
                let ids = corpus.stream[spans.of(document)].iter().copied();
                if corpus.origin == Origin::Text && spans.len() as u64 >= corpus.lines() {
                    ids.filter(|&id| id < LINE_END).try_for_each(|id| sink.token(word(id)))?;
                    return sink.end_document();
                }
                let pieces = ids.map(|id| if id < LINE_END { word(id) } else { b"\n" });
                sink.text(&Vec::from_iter(pieces).join(&b' '))
            })
        })?;
        Ok(Corpus { tags: corpus.tags.clone(), origin: corpus.origin, ..new })
    }
}
