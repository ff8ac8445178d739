//! A file as text: decompressed, transcoded to UTF-8, and checked with the line of each fault.

use super::sink::{BLOCK_BYTES, Sink};
use crate::error::{Error, Result};
use crate::io::input::{self, Stream, encoding_named};
use crate::text::split::line_ends;
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::io::{self, Read};
use std::path::Path;

/// The bytes of `path` as text without its byte order mark, which overrules `encoding`.
pub fn as_text<'a>(bytes: Stream<'a>, path: &'a Path, sink: &Sink) -> Result<Stream<'a>> {
    let named = sink.options.encoding.as_deref().map(encoding_named).transpose()?;
    let (head, stream) = input::peek(bytes, 5, path)?;
    if head == b"PAR1\x15" {
        let fault = "this is Parquet, which only the Python package reads: give it the path of an \
                     uncompressed .parquet file and a column, or export the column as JSON Lines";
        return Err(Error::in_file(path, fault));
    }
    let encoding = Encoding::for_bom(&head).map(|(marked, _)| marked).or(named);
    let foreign = encoding.filter(|&encoding| encoding != UTF_8);
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(foreign).utf8_passthru(true).strip_bom(true);
    Ok(Box::new(Checked {
        inner: Box::new(decoder.build(stream)),
        path,
        foreign,
        strict: named.is_some() || sink.needs_utf8(),
        buffer: Vec::new(),
        served: 0,
        checked: 0,
        line: 1,
    }))
}

struct Checked<'a> {
    inner: Stream<'a>,
    path: &'a Path,
    /// The encoding that `inner` transcodes from, if it is not UTF-8.
    foreign: Option<&'static Encoding>,
    /// Whether bytes that are not UTF-8 are a fault.
    strict: bool,
    buffer: Vec<u8>,
    /// How much of `buffer` has been handed out, and how much may be.
    served: usize,
    checked: usize,
    /// The line at `checked`.
    line: u64,
}

impl Checked<'_> {
    fn refill(&mut self) -> io::Result<()> {
        self.buffer.drain(..self.checked);
        self.served = 0;
        self.checked = 0;
        let added = self.inner.by_ref().take(BLOCK_BYTES as u64).read_to_end(&mut self.buffer)?;
        let mut text = &self.buffer[..];
        if added == BLOCK_BYTES {
            // The last character waits, so that neither it nor a CRLF is checked in halves.
            let starts = |&at: &usize| text[at] & 0xc0 != 0x80 && &text[at - 1..=at] != b"\r\n";
            text = &text[..(text.len() - 4..text.len()).rfind(starts).unwrap_or(text.len())];
        }
        if let Some((at, fault)) = self.find_fault(text) {
            let line = self.line + line_ends(&text[..at]).count() as u64;
            return Err(io::Error::other(Error::at_line(self.path, line, fault)));
        }
        self.line += line_ends(text).count() as u64;
        self.checked = text.len();
        Ok(())
    }

    fn find_fault(&self, text: &[u8]) -> Option<(usize, String)> {
        if let Some(at) = memchr::memchr(0, text) {
            let fault =
                "a zero byte: this is a binary file, not text (if it is UTF-16, set encoding)";
            return Some((at, fault.into()));
        }
        let at = match self.foreign {
            // The decoder writes U+FFFD for whatever it cannot decode.
            Some(_) => memchr::memmem::find(text, "\u{fffd}".as_bytes())?,
            None if self.strict => Encoding::utf8_valid_up_to(text),
            None => return None,
        };
        let name = self.foreign.unwrap_or(UTF_8).name();
        let fix = "set encoding to the one that the file has, such as cp1252";
        (at < text.len()).then(|| (at, format!("the text is not valid {name}: {fix}")))
    }
}

impl Read for Checked<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.served == self.checked {
            self.refill()?;
        }
        let len = (&self.buffer[self.served..self.checked]).read(out)?;
        self.served += len;
        Ok(len)
    }
}
