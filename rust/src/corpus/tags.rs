//! What a corpus knows of each document besides its text: an id, and labels.
//!
//! Documents are numbered from 0 as they were given, those without a token included.

use super::encode::rank;
use super::vocabulary::Vocabulary;
use crate::base::error::{Result, ensure};
use crate::base::key::{Key, KeyKind};
use crate::base::tensors::{TensorFile, TensorWriter};
use crate::base::{buffer::Buffer, spool::Spool};
use crate::text::{interner::Interner, keys::Keys, tokenizer::MAX_TOKEN_BYTES};

/// Plain text has none of it.
#[derive(Clone, Default)]
pub struct Tags {
    /// One for each document.
    pub ids: Option<Keys>,
    pub labels: Option<Labels>,
}

#[derive(Clone)]
pub struct Labels {
    /// The distinct labels by falling count, and how many documents have each.
    pub names: Vocabulary,
    /// Each label's row in `names`, by order of first appearance.
    pub rows: Buffer<u32>,
    /// The documents' labels end to end, numbered by first appearance.
    lists: Buffer<u32>,
    /// Where each document's end in `lists`.
    ends: Buffer<u64>,
}

impl Labels {
    /// The rows in `names` of a document's labels.
    pub fn of(&self, document: usize) -> impl Iterator<Item = u32> {
        let start = document.checked_sub(1).map_or(0, |before| self.ends[before]);
        let list = &self.lists[start as usize..self.ends[document] as usize];
        list.iter().map(|&label| self.rows[label as usize])
    }

    fn read(file: &TensorFile, documents: usize) -> Result<Self> {
        let names =
            Vocabulary { keys: Keys::read("labels", file)?, counts: file.list("labels.counts")? };
        let rows: Buffer<u32> = file.list("labels.rows")?;
        let lists: Buffer<u32> = file.list("labels.lists")?;
        let ends: Buffer<u64> = file.list("labels.documents")?;
        let is_sound = names.counts.len() == names.len()
            && rows.iter().all(|&row| (row as usize) < names.len())
            && lists.iter().all(|&label| (label as usize) < rows.len())
            && ends.len() == documents
            && ends.is_sorted()
            && ends.last() == Some(&(lists.len() as u64));
        file.require(is_sound, "its labels do not match its documents")?;
        Ok(Self { names, rows, lists, ends })
    }
}

impl Tags {
    /// All that it holds, for a hash.
    pub fn content(&self) -> impl Iterator<Item = &[u8]> {
        let labels = self.labels.iter().flat_map(|labels| {
            let lists = [bytemuck::cast_slice(&labels.lists), bytemuck::cast_slice(&labels.ends)];
            labels.names.keys.iter().chain(lists)
        });
        self.ids.iter().flat_map(Keys::iter).chain(labels)
    }

    pub fn write<'a>(&'a self, out: &mut TensorWriter<'a>) {
        if let Some(ids) = &self.ids {
            ids.write("ids", out);
        }
        if let Some(labels) = &self.labels {
            labels.names.keys.write("labels", out);
            out.list("labels.counts", &labels.names.counts);
            out.list("labels.rows", &labels.rows);
            out.list("labels.lists", &labels.lists);
            out.list("labels.documents", &labels.ends);
        }
    }

    pub fn read(file: &TensorFile, documents: usize) -> Result<Self> {
        let ids = file.has("ids.bytes").then(|| Keys::read("ids", file)).transpose()?;
        let has_all = ids.as_ref().is_none_or(|ids| ids.len() == documents);
        file.require(has_all, "its ids do not match its documents")?;
        let labels = file.has("labels.bytes").then(|| Labels::read(file, documents));
        Ok(Self { ids, labels: labels.transpose()? })
    }
}

/// Keys of one kind, numbered by first appearance.
#[derive(Default)]
struct Names {
    seen: Interner,
    kind: Option<KeyKind>,
}

impl Names {
    fn number(&mut self, key: &Key, what: &str) -> Result<u32> {
        let bytes = key.bytes();
        ensure!(bytes.len() <= MAX_TOKEN_BYTES, Data, "the {what} {key:?} is too long to be one");
        ensure!(
            *self.kind.get_or_insert(key.kind()) == key.kind(),
            InputType,
            "the {what} {key:?} is of another kind than the first: make all text, or all integers"
        );
        Ok(self.seen.intern(&bytes))
    }

    fn len(&self) -> usize {
        self.seen.strings().len()
    }
}

pub struct TagsBuilder {
    ids: Names,
    labels: Names,
    counts: Vec<u64>,
    /// The labels of the document that is being read.
    current: Vec<u32>,
    lists: Spool<u32>,
    /// Those of the documents up to the last one that has a label.
    ends: Spool<u64>,
}

impl TagsBuilder {
    pub fn new(budget: usize) -> Self {
        Self {
            ids: Names::default(),
            labels: Names::default(),
            counts: Vec::new(),
            current: Vec::new(),
            lists: Spool::new(budget / 2),
            ends: Spool::new(budget / 2),
        }
    }

    pub fn id(&mut self, document: u64, id: &Key) -> Result<()> {
        self.require_ids(document)?;
        let first = u64::from(self.ids.number(id, "id")?);
        ensure!(
            first == document,
            Data,
            "documents {first} and {document} both have the id {id:?}: give each its own"
        );
        Ok(())
    }

    fn require_ids(&self, documents: u64) -> Result<()> {
        let given = self.ids.len() as u64;
        ensure!(given >= documents, Data, "document {given} has no id: give one to each, or none");
        ensure!(given == documents, Data, "document {documents} has two ids: give it one");
        Ok(())
    }

    pub fn label(&mut self, label: &Key) -> Result<()> {
        let number = self.labels.number(label, "label")?;
        self.current.push(number);
        Ok(())
    }

    #[inline]
    pub fn end_document(&mut self, document: u64) -> Result<()> {
        if self.current.is_empty() {
            return Ok(());
        }
        self.fill_ends(document)?;
        self.counts.resize(self.labels.len(), 0);
        self.current.sort_unstable();
        self.current.dedup();
        self.current.iter().for_each(|&label| self.counts[label as usize] += 1);
        self.lists.extend(&self.current)?;
        self.current.clear();
        self.fill_ends(document + 1)
    }

    fn fill_ends(&mut self, documents: u64) -> Result<()> {
        let end = self.lists.len() as u64;
        (self.ends.len() as u64..documents).try_for_each(|_| self.ends.extend(&[end]))
    }

    /// Runs on the current pool.
    pub fn finish(mut self, documents: u64) -> Result<Tags> {
        if self.ids.kind.is_some() {
            self.require_ids(documents)?;
        }
        let mut tags = Tags::default();
        if let Some(kind) = self.labels.kind {
            self.fill_ends(documents)?;
            let (keys, counts, rows) = rank(self.labels.seen.strings(), &self.counts, kind);
            let names = Vocabulary { keys, counts };
            let lists = self.lists.finish()?;
            tags.labels = Some(Labels { names, rows, lists, ends: self.ends.finish()? });
        }
        tags.ids = self.ids.kind.map(|kind| Keys::new(self.ids.seen.into_strings(), kind));
        Ok(tags)
    }
}
