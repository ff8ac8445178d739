//! Where each document lies in the stream.

use super::{Corpus, DOCUMENT_END};
use crate::base::{buffer::Buffer, control, error::Result, key::Key, spool::Spool};
use std::ops::Range;

/// The place in the stream of every document that was given, empty ones included.
#[derive(Clone)]
pub struct Spans {
    ends: Buffer<u64>,
}

impl Spans {
    /// Takes one pass over the stream, so only a job that needs documents pays for them.
    pub fn new(corpus: &Corpus, budget: usize) -> Result<Self> {
        let mut ends = Spool::new(budget);
        let mut empty = corpus.empty_documents.iter().peekable();
        let mut filled = corpus.stream.split_inclusive(|&id| id == DOCUMENT_END);
        let mut end = 0;
        loop {
            if empty.next_if_eq(&&(ends.len() as u64)).is_none() {
                let Some(ids) = filled.next() else { break };
                end += ids.len() as u64;
            }
            ends.extend(&[end])?;
        }
        Ok(Self { ends: ends.finish()? })
    }

    /// Takes each line for a document.
    pub fn of_lines(corpus: &Corpus, budget: usize) -> Result<Self> {
        let mut ends = Spool::new(budget);
        let mut end = 0;
        for len in corpus.line_lengths() {
            end += len as u64 + 1;
            ends.extend(&[end])?;
        }
        Ok(Self { ends: ends.finish()? })
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// With its end marks.
    pub fn of(&self, document: usize) -> Range<usize> {
        let start = document.checked_sub(1).map_or(0, |before| self.ends[before]);
        start as usize..self.ends[document] as usize
    }

    /// The document that holds a position of the stream.
    pub fn at(&self, position: usize) -> usize {
        self.ends.partition_point(|&end| end <= position as u64)
    }
}

/// A file, row, text or token list of a [`Corpus`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Document {
    /// Its id if it was given one, and otherwise its position from 0.
    pub id: Key,
    /// Its labels, each once.
    pub labels: Vec<Key>,
    /// Its tokens, rare ones included.
    pub tokens: Vec<Key>,
}

impl Corpus {
    /// Each document in order, also those without a token.
    ///
    /// ```
    /// use wordvec::CorpusOptions;
    ///
    /// let corpus = CorpusOptions::new().read(|sink| {
    ///     sink.label(&"pets".into())?;
    ///     sink.text(b"a cat")
    /// })?;
    /// let document = corpus.iter_documents()?.next().unwrap();
    /// assert_eq!((document.labels, document.tokens.len()), (vec!["pets".into()], 2));
    /// # Ok::<(), wordvec::Error>(())
    /// ```
    ///
    /// # Errors
    /// If their index fits neither in memory nor in a temporary file.
    pub fn iter_documents(&self) -> Result<impl ExactSizeIterator<Item = Document> + use<>> {
        let corpus = self.clone();
        let spans = Spans::new(self, control::id_budget())?;
        Ok((0..spans.len()).map(move |number| corpus.document(number, spans.of(number))))
    }

    /// The number of each line that has a token, among all the lines of a single file.
    pub(crate) fn line_numbers(&self) -> impl Iterator<Item = u64> {
        let mut empty = self.empty_lines.iter().peekable();
        (0..).filter(move |line| empty.next_if_eq(&line).is_none()).take(self.lines() as usize)
    }

    /// A document's own id, or else its position.
    pub(crate) fn id_of(&self, document: usize) -> Key {
        self.tags.ids.as_ref().map_or((document as u64).into(), |ids| ids.key(document))
    }

    fn document(&self, number: usize, span: Range<usize>) -> Document {
        let rows = self.stream[span].iter().filter_map(|&id| self.rows.get(id as usize));
        let labels =
            self.tags.labels.iter().flat_map(|labels| {
                labels.of(number).map(|row| labels.names.keys.key(row as usize))
            });
        Document {
            id: self.id_of(number),
            labels: labels.collect(),
            tokens: rows.map(|&row| self.keys.key(row as usize)).collect(),
        }
    }

    /// The distinct labels, each with the number of documents that have it, commonest first.
    pub fn labels(&self) -> Vec<(Key, u64)> {
        let Some(labels) = &self.tags.labels else { return Vec::new() };
        let names = &labels.names;
        (0..names.len()).map(|row| (names.keys.key(row), names.counts[row])).collect()
    }
}

#[cfg(test)]
mod tests {
    use crate::base::control::Control;
    use crate::base::key::Key;
    use crate::corpus::chunks::{Chunk, Chunks};
    use crate::corpus::vocabulary::Vocabulary;
    use crate::corpus::{Corpus, CorpusOptions};
    use crate::testing::seeded;
    use proptest::{collection::vec, prelude::*};

    proptest! {
        #![proptest_config(seeded(24))]

        /// Each document's words are its own number, so a token shows where it came from.
        #[test]
        fn documents_keep_their_ids_labels_and_tokens(
            given in vec((prop_oneof![0..3_usize, 0..1500_usize], vec(0..4_u32, 0..3)), 1..12),
        ) {
            prop_assume!(given.iter().any(|(len, _)| *len > 0));
            let spilling = Control::new().threads(1).memory(1);
            let corpus = spilling.run(|| CorpusOptions::new().read(|sink| {
                for (number, (len, labels)) in given.iter().enumerate() {
                    sink.document_id(&format!("d{number}").into())?;
                    labels.iter().try_for_each(|&label| sink.label(&label.into()))?;
                    sink.text(format!("{number} {number}\n").repeat(*len).as_bytes())?;
                }
                Ok(())
            }))?;
            let file = tempfile::NamedTempFile::new()?.into_temp_path();
            corpus.save(&file)?;
            let corpus = Corpus::open(&file)?;
            prop_assert_eq!(corpus.iter_documents()?.len(), given.len());
            for (number, mut document) in corpus.iter_documents()?.enumerate() {
                let (len, labels) = &given[number];
                let labels = std::collections::BTreeSet::from_iter(labels.iter().map(|&l| Key::from(l)));
                document.labels.sort();
                prop_assert_eq!(document.id, Key::from(format!("d{number}")));
                prop_assert_eq!(document.labels, Vec::from_iter(labels));
                prop_assert_eq!(document.tokens, vec![Key::from(number.to_string()); 2 * len]);
            }

            let vocabulary = Vocabulary { keys: corpus.keys.clone(), counts: corpus.counts.clone() };
            let chunks = Chunks::new(&corpus, &vocabulary, corpus.counts.to_vec(), 0.0, 2, 1)
                .with_documents(super::Spans::new(&corpus, 0)?);
            let mut chunk = Chunk::default();
            let mut seen = 0;
            for index in 0..chunks.len() {
                chunks.read(0, index, &mut chunk);
                for (line, document) in chunk.lines.iter().zip(&chunk.documents) {
                    for &row in &chunk.rows[line.centres.clone()] {
                        prop_assert_eq!(corpus.keys.key(row as usize), Key::from(document.to_string()));
                        seen += 1;
                    }
                }
            }
            prop_assert_eq!(seen, corpus.tokens());
        }
    }
}
