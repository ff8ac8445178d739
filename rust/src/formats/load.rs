//! From a path to the reader of its format.

use super::detect::{self, Layout};
use super::fields::{is_fraction, number};
use super::rows::{NO_WORDS, Rows};
use super::{binary, encoding, fasttext, native, table, text};
use crate::control::Control;
use crate::error::{Error, Result, ensure};
use crate::io::input::{self, Stream};
use crate::io::{table::TableOptions, tensors};
use crate::vectors::Vectors;
use encoding_rs::Encoding;
use std::io::{self, Read};
use std::path::Path;

/// Enough of a file's start to tell the formats that have a signature.
const SIGNATURE_BYTES: u64 = 64;

/// How to read a vector file, where [`Vectors::load`] is not enough.
#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    table: TableOptions,
    encoding: Option<String>,
    limit: Option<usize>,
    member: Option<String>,
}

/// A file's content, out of its compression or archive.
struct Content<'a> {
    stream: Stream<'a>,
    /// What errors call it.
    path: &'a Path,
    /// Its length, where the file system vouches for it.
    size: Option<u64>,
}

impl LoadOptions {
    /// Everything is told from the file's content.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether the first line is a header: the word count and dim, or the names of columns.
    /// By default two integers are one, and so is a row of names.
    pub fn header(mut self, header: bool) -> Self {
        self.table.header = Some(header);
        self
    }

    /// Reads text as a table whose cells may be quoted and have this ASCII character between them.
    /// A space stands for any run of spaces and tabs.
    pub fn separator(mut self, separator: impl Into<String>) -> Self {
        self.table.separator = Some(separator.into());
        self
    }

    /// The encoding of the file's words, such as "latin-1" or "gbk", from which they are turned
    /// into UTF-8. By default their bytes are kept. A byte order mark overrules it.
    pub fn encoding(mut self, name: impl Into<String>) -> Self {
        self.encoding = Some(name.into());
        self
    }

    /// Reads the first `rows` rows only. A subword model keeps all its n-grams.
    pub fn limit(mut self, rows: usize) -> Self {
        self.limit = Some(rows);
        self
    }

    /// The file to read, in a zip that holds several.
    pub fn member(mut self, name: impl Into<String>) -> Self {
        self.member = Some(name.into());
        self
    }

    /// Reads a file, on all cores. Its warnings are in [`Vectors::warnings`].
    ///
    /// # Errors
    /// As for [`load`](Self::load), which also takes a [`Control`].
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Vectors> {
        self.load(path, &Control::new())
    }

    /// Reads a file of any format, compressed or not; "-" is standard input.
    ///
    /// # Errors
    /// If an option is not usable, or the file cannot be read, is damaged or is of another format.
    /// Where it could be read in two ways, the message names the option that settles it.
    pub fn load(&self, path: impl AsRef<Path>, control: &Control) -> Result<Vectors> {
        ensure!(self.limit != Some(0), Setting, "limit must be at least 1");
        self.table.separator_byte()?;
        let encoding = self.encoding.as_deref().map(input::encoding_named).transpose()?;
        let vectors = self
            .with_stream(path.as_ref(), control, |content| self.read(content, encoding, control))?;
        vectors.warnings.iter().try_for_each(|warning| control.warn(warning.to_string()))?;
        control.report()?;
        Ok(vectors)
    }

    /// Checks every byte of a native file against its checksum. False for a format that has none.
    ///
    /// # Errors
    /// If the file cannot be read, or does not match its checksum.
    pub fn verify(&self, path: impl AsRef<Path>, control: &Control) -> Result<bool> {
        self.with_stream(path.as_ref(), control, |Content { stream, path, .. }| {
            let (head, stream) = input::peek(stream, SIGNATURE_BYTES, path)?;
            match tensors::has_signature(&head) {
                true => native::open(stream, path)?.verify().map(|()| true),
                false => Ok(false),
            }
        })
    }

    fn with_stream<T>(
        &self,
        path: &Path,
        control: &Control,
        read: impl FnOnce(Content) -> Result<T>,
    ) -> Result<T> {
        let stored = input::regular_file(path);
        let size = stored.as_ref().and_then(|file| Some(file.metadata().ok()?.len()));
        let mut head = Vec::new();
        if let Some(file) = &stored {
            file.take(SIGNATURE_BYTES).read_to_end(&mut head).map_err(Error::file("read", path))?;
        }
        let packing = input::compression(&head);
        #[cfg(feature = "gzip")]
        if let (Some("zip"), Some(file)) = (packing, stored) {
            let member = self.member.as_deref();
            return crate::io::archive::with_member(file, path, member, control, |stream, path| {
                read(Content { stream, path, size: None })
            });
        }
        control.begin("loading", "bytes", size);
        let stream = input::open(path, control)?;
        ensure!(
            self.member.is_none(),
            Setting,
            "member was given, but {} is not a zip file",
            path.display()
        );
        read(Content { stream, path, size: size.filter(|_| packing.is_none()) })
    }

    fn read(
        &self,
        Content { stream, path, size }: Content,
        mut encoding: Option<&'static Encoding>,
        control: &Control,
    ) -> Result<Vectors> {
        let limit = self.limit.unwrap_or(usize::MAX);
        let (head, mut stream) = input::peek(stream, SIGNATURE_BYTES, path)?;
        let mut vectors = if tensors::has_signature(&head) {
            let vectors = native::read(&native::open(stream, path)?)?;
            match limit < vectors.len() {
                true => vectors.subset(vectors.words().take(limit), control)?,
                false => vectors,
            }
        } else if fasttext::matches(&head) {
            fasttext::read(stream, &head, limit, path)?
        } else {
            (stream, encoding) = encoding::with_ascii_numbers(stream, &head, encoding);
            self.read_rows(Content { stream, path, size }, control)?
        };
        if let Some(encoding) = encoding {
            encoding::decode_words(&mut vectors, encoding, path)?;
        }
        Ok(vectors)
    }

    /// Reads one of the formats that have no signature.
    fn read_rows(
        &self,
        Content { stream, path, size }: Content,
        control: &Control,
    ) -> Result<Vectors> {
        let (head, mut stream) = input::peek(stream, detect::HEAD_BYTES as u64, path)?;
        let layout = detect::layout(&head, &self.table, path)?;
        if let Layout::Text { start, .. } | Layout::Binary { start, .. } = layout {
            io::copy(&mut stream.by_ref().take(start as u64), &mut io::sink())
                .map_err(Error::file("read", path))?;
        }
        let size = size.unwrap_or(0);
        let limit = self.limit.map(|rows| rows as u64);
        // A limit past the header's count must not hide that the count is wrong.
        let limit_within =
            |count: Option<u64>| limit.filter(|&rows| count.is_none_or(|count| rows <= count));
        let lines_in = |text: &[u8]| memchr::memchr_iter(b'\n', text).count() as u64;
        let vectors = match layout {
            Layout::Text { count, dim, start } => {
                // Without a header, the lines so far and a quarter more. One more row is GloVe's <unk>.
                let guess = || (size / head.len() as u64 + 1) * lines_in(&head) * 5 / 4;
                let likely =
                    count.unwrap_or_else(guess).saturating_add(1).min(size / 2 / dim as u64);
                let rows = Rows::new(dim, likely, limit_within(count));
                text::read(stream, count, rows, lines_in(&head[..start]), path, control)?
            }
            Layout::Binary { count, dim, .. } => {
                let rows =
                    Rows::new(dim, count.min(size / 4 / dim as u64), limit_within(Some(count)));
                binary::read(stream, count, rows, path)?
            }
            Layout::Table => table::read(stream, &self.table, limit, path, control)?,
        };
        let states_dim = !matches!(layout, Layout::Table | Layout::Text { count: None, .. });
        if !states_dim && self.table.header.is_none() && are_measurements(&vectors) {
            let fix = "If the first column does hold the words, set header to True or False";
            return Err(Error::in_file(path, format!("{NO_WORDS}. {fix}")));
        }
        Ok(vectors)
    }
}

/// Whether the words are all numbers, and not only integers, which are ids.
fn are_measurements(vectors: &Vectors) -> bool {
    vectors.keys.iter().all(|word| number(word).is_some()) && vectors.keys.iter().any(is_fraction)
}

impl Vectors {
    /// The checksum that a native file states, which tells one model from another without
    /// reading either. `None` for anything that loading would not map.
    #[doc(hidden)]
    pub fn file_checksum(path: impl AsRef<Path>) -> Option<u64> {
        tensors::stated_checksum(&input::regular_file(path.as_ref())?)
    }
}
