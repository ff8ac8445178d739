//! Where every source ends up: texts and tokens are checked and packed into blocks.

use super::encode::{Block, Ending};
use super::events::{self, Events};
use super::tags::TagsBuilder;
use super::text::files::{self, Opened};
use super::text::{records, signs::Signs};
use super::{CorpusOptions, Origin, SourceFormat, saved};
use crate::base::error::{Error, Result, ensure};
use crate::base::key::{Key, KeyKind};
use crate::base::{control, spool::Spool};
use crate::input::table::Table;
use crate::text::split::Split;
use crate::text::tokenizer::{MAX_TOKEN_BYTES, Tokenization, Tokenizer, is_space};
use std::mem::take;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc::SyncSender};

/// The bytes that one worker tokenises at a time.
pub(crate) const BLOCK_BYTES: usize = 1 << 18;
/// A longer line reaches the caller's tokeniser in pieces, so that memory stays bounded.
const MAX_PART_BYTES: usize = 1 << 22;

/// What the sources have turned out to hold.
#[derive(Default)]
pub(super) struct Content {
    pub kind: Option<KeyKind>,
    pub origin: Origin,
    /// What happens to raw text, once the first block that has any is full.
    pub for_text: Option<Arc<Tokenization>>,
    /// A saved corpus, which stands in for all other sources.
    pub saved: Option<PathBuf>,
    /// Those of weighted events, laid out as the stream will be.
    pub weights: Option<Spool<f32>>,
}

type Segmenter = Box<dyn FnMut(&str) -> Result<Vec<String>>>;

/// Takes the sources of a corpus, in order. See [`CorpusOptions::read`].
pub struct Sink<'a> {
    pub(crate) options: &'a CorpusOptions,
    segmenter: Option<Segmenter>,
    blocks: SyncSender<Block>,
    block: Block,
    /// The end of the text so far, which cannot be split until more of it is known.
    held: Vec<u8>,
    pub(super) content: Content,
    pub(super) documents: u64,
    /// Whether anything has been added since the last document ended.
    is_open: bool,
    pub(super) tags: TagsBuilder,
    pub(super) events: Option<Events>,
    /// Files report their own progress.
    in_file: bool,
}

impl<'a> Sink<'a> {
    pub(super) fn new(options: &'a CorpusOptions, blocks: SyncSender<Block>) -> Self {
        Self {
            options,
            segmenter: None,
            blocks,
            block: Block::default(),
            held: Vec::new(),
            content: Content::default(),
            documents: 0,
            is_open: false,
            events: None,
            tags: TagsBuilder::new(control::id_budget()),
            in_file: false,
        }
    }

    /// Gives the function that [`Tokenizer::Custom`] names. It runs on this thread, on each part
    /// that [`Split`] gives. Tokens of white space alone are left out.
    pub fn tokenize_with(&mut self, function: impl FnMut(&str) -> Result<Vec<String>> + 'static) {
        self.segmenter = Some(Box::new(function));
    }

    /// Reads a file, every file below a folder, or standard input for `-`.
    /// A file from [`Corpus::save`](crate::Corpus::save) is mapped; it must be the only source.
    ///
    /// # Errors
    /// If a file cannot be read, or is not what the options say. The message names the line.
    pub fn path(&mut self, path: &Path) -> Result<()> {
        if self.documents == 0 && self.content.saved.is_none() && saved::is_native(path) {
            self.content.saved = Some(path.into());
            return Ok(());
        }
        self.in_file = true;
        files::each(self.options, path, &mut |opened| match opened {
            Opened::Text(text) => files::read_text(self, text),
            Opened::Table(table) => self.table(table),
        })
    }

    /// Reads a table as it would read the same rows from a file.
    ///
    /// # Errors
    /// If a column is not there, or a cell does not hold what its column should.
    pub fn table(&mut self, table: &mut dyn Table) -> Result<()> {
        match (self.options.format, &self.options.group) {
            (Some(SourceFormat::Baskets), _) => events::read_baskets(self, table),
            (_, Some(_)) => events::read(self, table),
            (_, None) => records::read(self, table),
        }
    }

    /// Adds one whole document of raw text, of any length.
    ///
    /// # Errors
    /// If the tokeniser needs UTF-8 and this is none, a token has over a megabyte, or reading has stopped.
    pub fn text(&mut self, mut text: &[u8]) -> Result<()> {
        let document = self.documents;
        let takes_bytes = self.options.dialect.keeps_bytes()
            || (self.options.tokenizer == Some(Tokenizer::Whitespace)
                && self.options.split != Split::Sentence);
        ensure!(
            takes_bytes || str::from_utf8(text).is_ok(),
            Data,
            "text {document} is not valid Unicode: decode it with its own encoding"
        );
        if let Some((_, fault)) = long_run(text) {
            return Err(Error::Data(format!("text {document} has {fault}")));
        }
        self.content.origin = Origin::Records;
        // Blocks end before a run of white space, so no token or blank line is cut in two.
        let ends_token = |pair: &[u8]| !is_space(pair[0]) && is_space(pair[1]);
        while let Some(rest) = text.get(BLOCK_BYTES..)
            && let Some(last) = rest.windows(2).position(ends_token)
        {
            let block;
            (block, text) = text.split_at(BLOCK_BYTES + last + 1);
            self.push(block, Ending::Text)?;
        }
        self.end_with(text)
    }

    /// Adds one token to the current document. An empty one is skipped.
    ///
    /// # Errors
    /// If it has over a megabyte, the corpus holds ids, or reading has stopped.
    #[inline]
    pub fn token(&mut self, token: &[u8]) -> Result<()> {
        if token.is_empty() {
            return Ok(());
        }
        self.push(token, Ending::Token)
    }

    /// Adds one integer id to the current document. A corpus holds words or ids, never both.
    ///
    /// # Errors
    /// If it does not fit in 64 bits, the corpus holds words, or reading has stopped.
    #[inline]
    pub fn id(&mut self, id: impl Into<i128>) -> Result<()> {
        let id = id.into();
        let mut digits = itoa::Buffer::new();
        let digits = match (u64::try_from(id), i64::try_from(id)) {
            (Ok(id), _) => digits.format(id),
            (_, Ok(id)) => digits.format(id),
            _ => return Err(Error::InputType(format!("the id {id} does not fit in 64 bits"))),
        };
        self.expect(KeyKind::Integer)?;
        self.store(digits.as_bytes(), Ending::Token)
    }

    /// Adds a word or an id to the current document.
    ///
    /// # Errors
    /// As for [`token`](Self::token) and [`id`](Self::id).
    pub fn key(&mut self, key: &Key) -> Result<()> {
        match key {
            Key::Text(token) => self.token(token),
            Key::Integer(id) => self.id(*id),
        }
    }

    /// Ends the current document. No window crosses its end.
    ///
    /// # Errors
    /// If reading has stopped.
    pub fn end_document(&mut self) -> Result<()> {
        self.end_with(&[])
    }

    /// Adds an item, which must not be one that is dropped if it has a weight.
    pub(super) fn event(&mut self, item: &Key, weight: Option<f32>) -> Result<()> {
        if let Some(weight) = weight {
            let new = || Spool::new(control::id_budget());
            self.content.weights.get_or_insert_with(new).extend(&[weight])?;
        }
        self.key(item)
    }

    fn end_with(&mut self, text: &[u8]) -> Result<()> {
        if let Some(weights) = self.content.weights.as_mut().filter(|_| self.is_open) {
            weights.extend(&[0.0])?;
        }
        self.push(text, Ending::Document)?;
        self.tags.end_document(self.documents)?;
        self.documents += 1;
        self.is_open = false;
        Ok(())
    }

    /// Gives the current document a label, or the next one if that is added whole as a text.
    ///
    /// # Errors
    /// If labels mix text and integers.
    pub fn label(&mut self, label: &Key) -> Result<()> {
        self.is_open = true;
        self.tags.label(label)
    }

    /// Gives that document its id. Either all documents have one, or none.
    ///
    /// # Errors
    /// If another document has this id or none, or ids mix text and integers.
    pub fn document_id(&mut self, id: &Key) -> Result<()> {
        self.is_open = true;
        self.tags.id(self.documents, id)
    }

    /// Adds a token, or text that is yet to be split and tokenised and ends between two tokens.
    #[inline]
    pub(super) fn push(&mut self, bytes: &[u8], ending: Ending) -> Result<()> {
        if ending == Ending::Token {
            ensure!(
                bytes.len() <= MAX_TOKEN_BYTES,
                Data,
                "sentence {} has a token of {} bytes: a token may have up to {MAX_TOKEN_BYTES}",
                self.documents,
                bytes.len()
            );
            self.expect(KeyKind::Text)?;
        } else if !bytes.is_empty() || !self.held.is_empty() {
            return self.push_text(bytes, ending);
        }
        self.store(bytes, ending)
    }

    fn push_text(&mut self, bytes: &[u8], ending: Ending) -> Result<()> {
        self.expect(KeyKind::Text)?;
        self.block.has_text = true;
        let is_custom = self.options.tokenizer.as_ref().is_some_and(|own| own.function().is_some());
        if !is_custom && self.options.split != Split::Sentence {
            return self.store(bytes, ending);
        }
        let mut text = take(&mut self.held);
        text.extend_from_slice(bytes);
        let done = if is_custom {
            self.segment(&text, ending)?
        } else {
            let is_whole = ending == Ending::Document;
            let end = if is_whole { text.len() } else { Split::inside_sentence(&text) };
            self.store(&text[..end], ending)?;
            end
        };
        text.drain(..done);
        self.held = text;
        Ok(())
    }

    /// Runs the caller's tokeniser on the finished parts of `text`. Returns the bytes used.
    fn segment(&mut self, text: &[u8], ending: Ending) -> Result<usize> {
        let mut outcome = Ok(());
        let mut done = text.len();
        self.options.split.parts(text, &mut |part, ends| {
            if !ends && ending == Ending::Text && part.len() < MAX_PART_BYTES {
                done = done.saturating_sub(part.len());
            } else if outcome.is_ok() {
                outcome = self.segment_part(part, ends);
            }
        });
        outcome.and_then(|()| self.store(&[], ending)).map(|()| done)
    }

    fn segment_part(&mut self, part: &[u8], ends: bool) -> Result<()> {
        let Some(segmenter) = &mut self.segmenter else {
            let fix = "a custom tokenizer needs its function: call Sink::tokenize_with first";
            return Err(Error::Setting(fix.into()));
        };
        let part = String::from_utf8_lossy(part.trim_ascii());
        let tokens = if part.is_empty() { Vec::new() } else { segmenter(&part)? };
        for token in tokens.iter().filter(|token| !token.trim().is_empty()) {
            self.push(token.as_bytes(), Ending::Token)?;
        }
        if ends {
            self.store(&[], Ending::Line)?;
        }
        control::poll()
    }

    #[inline]
    fn expect(&mut self, kind: KeyKind) -> Result<()> {
        ensure!(
            *self.content.kind.get_or_insert(kind) == kind,
            InputType,
            "sentence {} mixes words and integer ids, within it or with earlier ones: \
             make every token a str, or every token an int",
            self.documents
        );
        Ok(())
    }

    #[inline]
    fn store(&mut self, bytes: &[u8], ending: Ending) -> Result<()> {
        self.is_open = true;
        self.block.push(bytes, ending);
        if self.block.size() >= BLOCK_BYTES { self.flush() } else { Ok(()) }
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        if self.block.has_text && self.content.for_text.is_none() {
            self.content.for_text =
                Some(self.options.tokenization(|| self.choose_tokenizer()).into());
        }
        if !self.in_file {
            control::advance(self.block.size() as u64);
        }
        self.block.for_text.clone_from(&self.content.for_text);
        self.blocks.send(take(&mut self.block)).map_err(|_| Error::Interrupted)?;
        control::poll()
    }

    fn choose_tokenizer(&self) -> Tokenizer {
        if self.options.dialect.keeps_bytes() {
            return Tokenizer::Whitespace;
        }
        let mut signs = Signs::default();
        self.block.texts().for_each(|text| signs.add_text(text));
        // A model's tokeniser gives way only to text that is plainly raw.
        let is_plain = self.content.origin == Origin::Text && !self.options.are_documents;
        signs.tokenizer(is_plain || self.options.like.is_some())
    }

    /// Also gives the number of documents.
    pub(super) fn finish(mut self) -> Result<(Content, TagsBuilder, u64)> {
        if self.is_open {
            self.end_document()?;
        }
        if let Some(events) = self.events.take() {
            events.drain(|event| match event {
                Some((item, weight)) => self.event(&item, weight),
                None => self.end_document(),
            })?;
        }
        self.flush()?;
        Ok((self.content, self.tags, self.documents))
    }
}

/// Where text has too long a run between white space, and what to say of it.
pub fn long_run(text: &[u8]) -> Option<(usize, String)> {
    let runs = (text.len() > MAX_TOKEN_BYTES).then(|| text.split(|&byte| is_space(byte)));
    let run = runs?.find(|run| run.len() > MAX_TOKEN_BYTES)?;
    let fault = format!("over {MAX_TOKEN_BYTES} bytes without white space: separate the tokens");
    Some((run.as_ptr().addr() - text.as_ptr().addr(), fault))
}
