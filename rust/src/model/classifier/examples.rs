//! A corpus as labelled texts: its documents if they have labels, or else its `__label__` lines.

use crate::base::error::{Error, Result, ensure};
use crate::base::key::{KeyKind, quote};
use crate::base::{buffer::Buffer, control};
use crate::corpus::vocabulary::{DROPPED, Vocabulary};
use crate::corpus::{Corpus, documents::Spans};
use crate::text::{keys::Keys, tokenizer::LABEL_PREFIX};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

#[derive(Clone)]
pub struct Examples {
    corpus: Corpus,
    spans: Spans,
    /// For a sample: its texts among the spans, and the row here of each of the corpus's labels.
    sample: Option<(Buffer<u64>, Buffer<u32>)>,
    /// Commonest first.
    pub names: Vocabulary,
    /// For each of the corpus's words, the label that it is, or `DROPPED`.
    label_of: Buffer<u32>,
    /// How many have a label.
    pub labelled: usize,
    pub has_several_labels: bool,
}

impl Examples {
    /// Warns of texts without a label.
    pub fn new(corpus: &Corpus) -> Result<Self> {
        let mut label_of = vec![DROPPED; corpus.len()];
        let (spans, names) = match &corpus.tags.labels {
            Some(labels) => (Spans::new(corpus, control::id_budget())?, labels.names.clone()),
            None => {
                let is_label = |&row: &usize| corpus.keys.bytes(row).starts_with(LABEL_PREFIX);
                let rows: Vec<_> = (0..corpus.len()).filter(is_label).collect();
                rows.iter().zip(0..).for_each(|(&row, label)| label_of[row] = label);
                let names = rows.iter().map(|&row| &corpus.keys.bytes(row)[LABEL_PREFIX.len()..]);
                let keys = Keys::new(names.collect(), KeyKind::Text);
                let counts = rows.iter().map(|&row| corpus.counts[row]).collect();
                (Spans::of_lines(corpus, control::id_budget())?, Vocabulary { keys, counts })
            }
        };
        ensure!(
            names.len() > 0,
            Data,
            "no text has a label: mark labels as __label__name in each line, or read a table with \
             label=, or give labels= with the texts"
        );
        let (corpus, label_of) = (corpus.clone(), label_of.into());
        let mut this = Self {
            corpus,
            spans,
            sample: None,
            names,
            label_of,
            labelled: 0,
            has_several_labels: false,
        };
        let mut labels = Vec::new();
        let mut first_without = None;
        for example in 0..this.len() {
            this.labels(example, &mut labels);
            this.labelled += usize::from(!labels.is_empty());
            this.has_several_labels |= labels.len() > 1;
            first_without = first_without.or(labels.is_empty().then_some(example + 1));
        }
        let is_list = |name: &&[u8]| {
            let is_followed =
                this.has_several_labels && (name.ends_with(b",") || name.ends_with(b";"));
            is_followed || memchr::memmem::find(name, LABEL_PREFIX).is_some()
        };
        if let Some(name) = this.names.keys.iter().find(is_list) {
            let fix = "put only white space between the labels of a line";
            return Err(Error::Data(format!(
                "the label {} runs into the next: {fix}",
                quote(name)
            )));
        }
        if let Some(first) = first_without {
            control::warn(format!(
                "left out {} of {} texts, which have no label; the first is number {first}",
                this.len() - this.labelled,
                this.len()
            ))?;
        }
        Ok(this)
    }

    /// Some of the texts, with about so many tokens and labels at most. A label keeps its texts or
    /// goes, so that those which stay are as well known as before.
    pub fn sample(&self, most_tokens: usize, most_labels: usize, seed: u64) -> Self {
        let keeps = |item: usize, seed: u64, kept: usize, of: usize| {
            xxh3_64_with_seed(&item.to_le_bytes(), seed) % (of.max(1) as u64) < kept as u64
        };
        let all = self.names.len();
        let stay = Vec::from_iter((0..all).filter(|&label| keeps(label, !seed, most_labels, all)));
        let mut row_of = vec![DROPPED; all];
        stay.iter().zip(0..).for_each(|(&label, row)| row_of[label] = row);
        let mut labels = Vec::new();
        let mut texts = Vec::from_iter((0..self.len()).filter(|&text| {
            self.labels(text, &mut labels);
            labels.iter().any(|&label| row_of[label as usize] != DROPPED)
        }));
        let tokens = texts.iter().map(|&text| self.size(text)).sum();
        if stay.len() == all && tokens <= most_tokens {
            return self.clone();
        }
        texts.retain(|&text| keeps(text, seed, most_tokens, tokens));
        let names = Vocabulary {
            keys: self.names.keys.select(stay.iter().copied()),
            counts: stay.iter().map(|&label| self.names.counts[label]).collect(),
        };
        let sample = Some((texts.iter().map(|&text| text as u64).collect(), row_of.into()));
        Self { sample, names, labelled: texts.len(), ..self.clone() }
    }

    pub fn len(&self) -> usize {
        self.sample.as_ref().map_or(self.spans.len(), |(texts, _)| texts.len())
    }

    /// Its place in the corpus.
    fn text(&self, example: usize) -> usize {
        self.sample.as_ref().map_or(example, |(texts, _)| texts[example] as usize)
    }

    /// About its number of tokens.
    pub fn size(&self, example: usize) -> usize {
        self.spans.of(self.text(example)).len()
    }

    fn rows(&self, example: usize) -> impl Iterator<Item = usize> {
        let ids = self.corpus.stream[self.spans.of(self.text(example))].iter();
        ids.filter_map(|&id| self.corpus.rows.get(id as usize).map(|&row| row as usize))
    }

    pub fn tokens(&self, example: usize) -> impl Iterator<Item = &[u8]> {
        self.rows(example).map(|row| self.corpus.keys.bytes(row))
    }

    /// A hash of its words, whatever its labels.
    pub fn content(&self, example: usize) -> u64 {
        let words = self.rows(example).filter(|&row| self.label_of[row] == DROPPED);
        words.fold(0, |hash, row| xxh3_64_with_seed(&(row as u64).to_le_bytes(), hash))
    }

    /// A hash of each run of so many of its words.
    pub fn runs(&self, example: usize, len: usize) -> Vec<u64> {
        let words = self.rows(example).filter(|&row| self.label_of[row] == DROPPED);
        let words = Vec::from_iter(words.map(|row| row as u32));
        words.windows(len).map(|run| xxh3_64(bytemuck::cast_slice(run))).collect()
    }

    /// Sets `out` to its labels' rows in `names`.
    pub fn labels(&self, example: usize, out: &mut Vec<u32>) {
        out.clear();
        match &self.corpus.tags.labels {
            Some(labels) => out.extend(labels.of(self.text(example))),
            None => out.extend(
                self.rows(example).map(|row| self.label_of[row]).filter(|&label| label != DROPPED),
            ),
        }
        if let Some((_, row_of)) = &self.sample {
            out.iter_mut().for_each(|label| *label = row_of[*label as usize]);
            out.retain(|&label| label != DROPPED);
        }
        out.sort_unstable();
        out.dedup();
    }
}
