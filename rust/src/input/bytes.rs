//! The bytes of a file or of standard input, out of whatever compression its first bytes show.

use crate::base::control;
use crate::base::error::{Error, Result, ensure};
use std::io::{self, Cursor, Read};
use std::{fs::File, path::Path};

/// The path that stands for standard input.
pub const STDIN: &str = "-";

pub type Stream<'a> = Box<dyn Read + 'a>;

/// Bytes that are being read.
pub struct Input<'a> {
    pub stream: Stream<'a>,
    /// What errors call it.
    pub path: &'a Path,
    /// Its length, where the file system vouches for it.
    pub size: Option<u64>,
}

/// Calls `visit` with the content of `path`. Of a zip, that is `member` or the only file.
pub fn read<T>(
    path: &Path,
    member: Option<&str>,
    visit: impl FnOnce(Input) -> Result<T>,
) -> Result<T> {
    let stream: Stream = match path == Path::new(STDIN) {
        true => Box::new(io::stdin()),
        false => Box::new(File::open(path).map_err(Error::file("read", path))?),
    };
    let mut input = Input { size: size(path), ..Input::new(stream, path) };
    #[cfg(feature = "gzip")]
    if let (Some("zip"), Some(file)) = (compression(&input.peek(8)?), regular_file(path)) {
        return super::archive::with_member(file, path, member, |stream, name| {
            visit(Input::new(stream, name).name_faults("zip").decompress()?)
        });
    }
    ensure!(member.is_none(), Setting, "member was given, but {} is no zip file", path.display());
    visit(input.decompress()?)
}

/// The bytes that `path` takes, if it is a regular file.
pub fn size(path: &Path) -> Option<u64> {
    Some(regular_file(path)?.metadata().ok()?.len())
}

/// `path` opened, if it is a file that can be read twice and mapped, unlike a pipe.
pub fn regular_file(path: &Path) -> Option<File> {
    (path != Path::new(STDIN) && path.is_file()).then(|| File::open(path).ok())?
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

impl<'a> Input<'a> {
    /// Reading it counts as progress, and can be cancelled.
    pub fn new(stream: impl Read + 'a, path: &'a Path) -> Self {
        Self { stream: Box::new(Watched(Box::new(stream))), path, size: None }
    }

    /// Up to `len` of the bytes that come next. They are not used up.
    pub fn peek(&mut self, len: usize) -> Result<Vec<u8>> {
        let mut head = Vec::new();
        let read = self.stream.by_ref().take(len as u64).read_to_end(&mut head);
        read.map_err(Error::file("read", self.path))?;
        let rest = std::mem::replace(&mut self.stream, Box::new(io::empty()));
        self.stream = Box::new(Cursor::new(head.clone()).chain(rest));
        Ok(head)
    }

    fn decompress(mut self) -> Result<Self> {
        let Some(codec) = compression(&self.peek(8)?) else { return Ok(self) };
        let Self { stream, path, .. } = self;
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
        let unsupported =
            || Error::in_file(path, format!("{codec} cannot be read: unpack it first"));
        let stream = decoder.ok_or_else(unsupported)?.map_err(Error::file("read", path))?;
        Ok(Self { stream, path, size: None }.name_faults(codec))
    }

    fn name_faults(self, codec: &'static str) -> Self {
        let Self { stream: inner, path, size } = self;
        Self { stream: Box::new(Unpacked { inner, codec, path, lines: 0 }), path, size }
    }
}

struct Watched<'a>(Stream<'a>);

impl Read for Watched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.0.read(buffer) {
                // A signal woke a blocked read: it may be Ctrl-C.
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {
                    control::report().map_err(io::Error::other)?
                }
                result => {
                    control::advance(*result.as_ref().unwrap_or(&0) as u64);
                    control::poll().map_err(io::Error::other)?;
                    return result;
                }
            }
        }
    }
}

/// Turns a decompressor's complaints into errors that name the file and how far it could be read.
struct Unpacked<'a> {
    inner: Stream<'a>,
    codec: &'static str,
    path: &'a Path,
    lines: u64,
}

impl Read for Unpacked<'_> {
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
