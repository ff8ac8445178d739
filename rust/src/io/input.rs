//! Streams a file or standard input, through whatever compression its first bytes show.

use crate::control::Control;
use crate::error::{Error, Result};
use encoding_rs::Encoding;
use std::io::{self, Cursor, Read};
use std::{fs::File, path::Path};

/// The path that stands for standard input.
pub const STDIN: &str = "-";

pub type Stream<'a> = Box<dyn Read + 'a>;

/// Opens `path` decompressed. Reading counts stored bytes as progress, and can be cancelled.
pub fn open<'a>(path: &'a Path, control: &'a Control) -> Result<Stream<'a>> {
    let inner: Stream = match path == Path::new(STDIN) {
        true => Box::new(io::stdin()),
        false => Box::new(File::open(path).map_err(Error::file("read", path))?),
    };
    decompress(watch(inner, control), path)
}

/// `path` opened, if it is a file that can be read twice and mapped, unlike a pipe.
pub fn regular_file(path: &Path) -> Option<File> {
    (path != Path::new(STDIN) && path.is_file()).then(|| File::open(path).ok())?
}

/// Makes reading count as progress, and lets it be cancelled.
pub fn watch<'a>(inner: Stream<'a>, control: &'a Control) -> Stream<'a> {
    Box::new(Watched { inner, control })
}

/// Makes the errors of a decoder for `codec` name the file.
pub fn blame<'a>(inner: Stream<'a>, codec: &'static str, path: &'a Path) -> Stream<'a> {
    Box::new(Decoded { inner, codec, path, lines: 0 })
}

/// Up to `len` bytes from the start of a stream, and the stream with them put back.
pub fn peek<'a>(mut stream: Stream<'a>, len: u64, path: &Path) -> Result<(Vec<u8>, Stream<'a>)> {
    let mut head = Vec::new();
    stream.by_ref().take(len).read_to_end(&mut head).map_err(Error::file("read", path))?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(stream))))
}

/// The compression or archive format that a file with this start is in.
pub fn compression(head: &[u8]) -> Option<&'static str> {
    match head {
        [0x1f, 0x8b, ..] => Some("gzip"),
        [b'B', b'Z', b'h', _, 0x31, 0x41, 0x59, 0x26, ..] => Some("bzip2"),
        [b'B', b'Z', b'h', _, 0x17, 0x72, 0x45, 0x38, ..] => Some("bzip2"),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => Some("xz"),
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50, 0x2a, 0x4d, 0x18, ..] => Some("zstd"),
        [b'P', b'K', 3, 4, ..] => Some("zip"),
        [b'7', b'z', 0xbc, 0xaf, ..] => Some("7z"),
        [0x04, 0x22, 0x4d, 0x18, ..] => Some("lz4"),
        [b'R', b'a', b'r', b'!', 0x1a, ..] => Some("rar"),
        _ => None,
    }
}

pub fn decompress<'a>(stream: Stream<'a>, path: &'a Path) -> Result<Stream<'a>> {
    let (head, stream) = peek(stream, 8, path)?;
    let Some(codec) = compression(&head) else { return Ok(stream) };
    // Each decoder reads on past the first member, as parallel compressors write several.
    let decoder: Option<io::Result<Stream>> = match codec {
        #[cfg(feature = "gzip")]
        "gzip" => Some(Ok(Box::new(flate2::read::MultiGzDecoder::new(stream)))),
        #[cfg(feature = "bzip2")]
        "bzip2" => Some(Ok(Box::new(bzip2::read::MultiBzDecoder::new(stream)))),
        #[cfg(feature = "xz")]
        "xz" => Some(Ok(Box::new(liblzma::read::XzDecoder::new_multi_decoder(stream)))),
        #[cfg(feature = "zstd")]
        "zstd" => Some(zstd::Decoder::new(stream).map(|decoder| Box::new(decoder) as Stream)),
        _ => None,
    };
    let unsupported = || Error::in_file(path, format!("{codec} is not supported: unpack it first"));
    let inner = decoder.ok_or_else(unsupported)?.map_err(Error::file("read", path))?;
    Ok(blame(inner, codec, path))
}

/// The encoding that has this name in Python or in the WHATWG standard.
pub fn encoding_named(name: &str) -> Result<&'static Encoding> {
    let dashed = name.trim().to_ascii_lowercase().replace(['_', ' '], "-");
    let joined = dashed.replace('-', "");
    let alias = match joined.as_str() {
        // The standard takes ASCII for windows-1252, which would let every byte through.
        "utf8sig" | "u8" | "ascii" | "usascii" => "utf-8",
        "utf16" | "utf16le" => "utf-16le",
        "utf16be" => "utf-16be",
        "latin" => "latin1",
        "latin9" => "l9",
        "cp874" => "windows-874",
        "cp932" | "shiftjis" => "shift_jis",
        "cp936" => "gbk",
        "cp949" | "euckr" => "euc-kr",
        "cp950" => "big5",
        "eucjp" => "euc-jp",
        "iso2022jp" => "iso-2022-jp",
        "macroman" => "macintosh",
        "maccyrillic" => "x-mac-cyrillic",
        other => other,
    };
    let known = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
    known(alias).or_else(|| known(&dashed)).ok_or_else(|| {
        Error::Setting(format!(
            "unknown encoding {name:?}: use a name such as utf-8, utf-16, latin-1, cp1252, \
             shift_jis or gb18030, or convert the file to UTF-8"
        ))
    })
}

struct Watched<'a, 'c> {
    inner: Stream<'a>,
    control: &'a Control<'c>,
}

impl Read for Watched<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.inner.read(buffer) {
                // A signal woke a blocked read: it may be Ctrl-C.
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {
                    self.control.report().map_err(io::Error::other)?
                }
                result => {
                    self.control.advance(*result.as_ref().unwrap_or(&0) as u64);
                    self.control.poll().map_err(io::Error::other)?;
                    return result;
                }
            }
        }
    }
}

/// Turns a decoder's complaints into errors that name the file and how far it could be read.
struct Decoded<'a> {
    inner: Stream<'a>,
    codec: &'static str,
    path: &'a Path,
    lines: u64,
}

impl Read for Decoded<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.inner.read(buffer).map_err(|error| {
            let ours = error.get_ref().is_some_and(|inner| inner.is::<Error>());
            if ours || error.raw_os_error().is_some() {
                return error;
            }
            let fault = format!("the {} data is cut off or damaged ({error})", self.codec);
            io::Error::other(Error::at_line(self.path, self.lines + 1, fault))
        })?;
        self.lines += memchr::memchr_iter(b'\n', &buffer[..len]).count() as u64;
        Ok(len)
    }
}
