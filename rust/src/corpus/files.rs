//! Folders and plain text files.

use super::encode::Ending;
use super::read::{BLOCK_BYTES, Sink};
use crate::error::{Error, Result, ensure};
use crate::io::input;
use crate::text::split::line_ends;
use crate::text::tokenizer::{MAX_TOKEN_BYTES, is_space};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::io::Read;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

pub fn read_path(sink: &mut Sink, path: &Path) -> Result<()> {
    let files = list(path)?;
    let size = |file: &PathBuf| Some(file.metadata().ok().filter(|meta| meta.is_file())?.len());
    sink.control.begin("reading", "bytes", files.iter().map(size).sum());
    files.iter().try_for_each(|file| read_text(sink, file))
}

/// The path itself, or the files below it in order of name. Hidden ones are left out.
fn list(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let visible = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let walk = WalkDir::new(path).follow_links(true).sort_by_file_name();
    let mut files = Vec::new();
    for entry in walk.into_iter().filter_entry(visible) {
        let entry = entry.map_err(|error| Error::file("list", path)(error.into()))?;
        files.extend(entry.file_type().is_file().then(|| entry.into_path()));
    }
    ensure!(!files.is_empty(), Data, "the folder {} holds no files", path.display());
    Ok(files)
}

/// One file is one document, sent in blocks so that a line may have any length.
fn read_text(sink: &mut Sink, path: &Path) -> Result<()> {
    let mut decoder = DecodeReaderBytesBuilder::new();
    let mut reader =
        decoder.utf8_passthru(true).strip_bom(true).build(input::open(path, sink.control)?);
    let (mut text, mut first_line) = (Vec::new(), 1);
    loop {
        let added = reader.by_ref().take(BLOCK_BYTES as u64).read_to_end(&mut text);
        let ended = added.map_err(Error::file("read", path))? < BLOCK_BYTES;
        if let Some((at, fault)) = find_fault(&text) {
            let line = first_line + line_ends(&text[..at]).count() as u64;
            return Err(Error::at_line(path, line, fault));
        }
        let cut = if ended { text.len() } else { safe_cut(&text) };
        sink.push(&text[..cut], Ending::Text)?;
        if ended {
            return sink.end_document();
        }
        first_line += line_ends(&text[..cut]).count() as u64;
        text.drain(..cut);
    }
}

/// The offset and description of the first thing in `text` that cannot be tokenised.
fn find_fault(text: &[u8]) -> Option<(usize, String)> {
    if let Some(at) = memchr::memchr(0, text) {
        return Some((at, "a zero byte: this is a binary file, not text".into()));
    }
    if text.len() <= MAX_TOKEN_BYTES {
        return None;
    }
    let run = text.split(|&byte| is_space(byte)).find(|run| run.len() > MAX_TOKEN_BYTES)?;
    let fault = format!("over {MAX_TOKEN_BYTES} bytes without white space: separate the tokens");
    Some((run.as_ptr().addr() - text.as_ptr().addr(), fault))
}

/// Where to end a block: before its last run of white space, so that neither a token nor a
/// blank line is cut in two.
fn safe_cut(text: &[u8]) -> usize {
    let Some(space) = text.iter().rposition(|&byte| is_space(byte)) else { return 0 };
    text[..space].iter().rposition(|&byte| !is_space(byte)).map_or(space + 1, |last| last + 1)
}
