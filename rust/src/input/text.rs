//! Bytes as UTF-8 text, and its lines.

use super::bytes::{Input, Stream};
use super::dialect::Dialect;
use super::foreign;
use crate::base::error::{Error, Result};
use encoding_rs::{Decoder, DecoderResult, UTF_8};
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

/// The most bytes of one row, so that an unclosed quote or a missing line end cannot fill memory.
pub const MAX_ROW_BYTES: usize = 64 << 20;
const BUFFER_BYTES: usize = 1 << 17;

pub fn row_too_long(path: &Path, line: u64, advice: &str) -> Error {
    Error::at_line(path, line, format!("a row of over {} MiB: {advice}", MAX_ROW_BYTES >> 20))
}

/// The offset after each LF, CRLF or lone CR.
pub fn line_ends(text: &[u8]) -> impl Iterator<Item = usize> {
    let ends = memchr::memchr2_iter(b'\n', b'\r', text);
    ends.filter(|&at| !text[at..].starts_with(b"\r\n")).map(|at| at + 1)
}

pub fn count_lines(text: &[u8]) -> u64 {
    line_ends(text).count() as u64
}

/// The text of `input`, which is in UTF-8 or in what a byte order mark or `dialect` says.
pub fn decode<'a>(mut input: Input<'a>, dialect: &Dialect) -> Result<Input<'a>> {
    if let Some(fault) = foreign::by_signature(&input.peek(512)?) {
        return Err(Error::in_file(input.path, fault));
    }
    if dialect.keeps_bytes() {
        return Ok(input);
    }
    let decoded = Decoded {
        bytes: BufReader::with_capacity(BUFFER_BYTES, input.stream),
        decoder: Some(dialect.named_encoding()?.unwrap_or(UTF_8).new_decoder()),
        path: input.path,
        line: 1,
        after_cr: false,
    };
    let stream = Box::new(BufReader::with_capacity(BUFFER_BYTES, decoded));
    Ok(Input { stream, path: input.path, size: None })
}

/// It needs room for a whole character, so it is read through a buffer.
struct Decoded<'a> {
    bytes: BufReader<Stream<'a>>,
    /// `None` after the end.
    decoder: Option<Decoder>,
    path: &'a Path,
    line: u64,
    after_cr: bool,
}

impl Read for Decoded<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while let Some(decoder) = &mut self.decoder {
            let bytes = self.bytes.fill_buf()?;
            let is_last = bytes.is_empty();
            let (result, used, len) =
                decoder.decode_to_utf8_without_replacement(bytes, out, is_last);
            self.bytes.consume(used);
            let zero = memchr::memchr(0, &out[..len]);
            let text = &out[..zero.unwrap_or(len)];
            self.line += count_lines(text) - u64::from(self.after_cr && text.starts_with(b"\n"));
            self.after_cr = text.ends_with(b"\r");
            if zero.is_some() || matches!(result, DecoderResult::Malformed(..)) {
                let fault = match zero {
                    Some(_) => "it has a zero byte, as binary files and UTF-16 do".into(),
                    None => format!("it is not valid {}", decoder.encoding().name()),
                };
                let fix = "set encoding to the one that the file has, such as cp1252";
                let error =
                    Error::ambiguous("encoding", format!("this is no text, for {fault}: {fix}"));
                let place = crate::base::error::Place::line(self.path, self.line);
                return Err(io::Error::other(error.at(place, b"")));
            }
            self.decoder.take_if(|_| is_last);
            if len > 0 {
                return Ok(len);
            }
        }
        Ok(0)
    }
}

/// The lines of a text, one at a time.
pub struct Lines<'a> {
    text: BufReader<Stream<'a>>,
    pub path: &'a Path,
    /// That of the line that was read last, from 1.
    pub number: u64,
}

impl<'a> Lines<'a> {
    pub fn new(text: Input<'a>) -> Self {
        Self { text: BufReader::new(text.stream), path: text.path, number: 0 }
    }

    /// Sets `line` to the next one with its LF, CRLF or CR. Returns false at the end.
    pub fn next(&mut self, line: &mut Vec<u8>) -> Result<bool> {
        line.clear();
        self.number += 1;
        while !line.ends_with(b"\n") {
            let text = self.text.fill_buf().map_err(Error::file("read", self.path))?;
            if text.is_empty() || (line.ends_with(b"\r") && text[0] != b'\n') {
                break;
            }
            let len = memchr::memchr2(b'\n', b'\r', text).map_or(text.len(), |at| at + 1);
            line.extend_from_slice(&text[..len]);
            self.text.consume(len);
            if line.len() > MAX_ROW_BYTES {
                return Err(row_too_long(self.path, self.number, "give each text its own line"));
            }
        }
        Ok(!line.is_empty())
    }
}
