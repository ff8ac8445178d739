//! Folders, the format of each file, and plain text.

use super::encode::Ending;
use super::options::{CorpusOptions, SourceFormat};
use super::sink::{BLOCK_BYTES, Sink, check_token_lengths};
use super::{decode, delimited, json_lines, saved};
use crate::error::{Error, Result, ensure};
use crate::io::input::{self, Stream};
use crate::text::split::line_ends;
use crate::text::tokenizer::is_space;
use crate::{Control, Split};
use encoding_rs::Encoding;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// How much of a file is read to tell JSON Lines from CSV.
const HEAD_BYTES: u64 = 1 << 12;

impl Sink<'_> {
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
        let read = read_path(self, path);
        self.in_file = false;
        read
    }
}

fn read_path(sink: &mut Sink, path: &Path) -> Result<()> {
    let files = sources(sink.options, path, sink.control)?;
    let size = |file: &PathBuf| Some(file.metadata().ok().filter(|meta| meta.is_file())?.len());
    sink.control.begin("reading", "bytes", files.iter().map(size).sum());
    files.iter().try_for_each(|file| read_file(sink, file))
}

/// The files that `path` stands for.
pub fn sources(options: &CorpusOptions, path: &Path, control: &Control) -> Result<Vec<PathBuf>> {
    let mut files = list(path)?;
    if let Some(file) = files.iter().find(|file| saved::is_native(file)) {
        return Err(saved::not_alone(file));
    }
    let is_table = |file: &PathBuf| format_by_name(file).is_some();
    if options.column.is_some() && files.iter().any(is_table) {
        // A folder of tables often holds a README or a licence too.
        let others: Vec<_> = files.extract_if(.., |file| !is_table(file)).collect();
        if let Some(first) = others.first() {
            control.warn(format!(
                "{}: skipped {} file(s) not named .csv, .tsv or .jsonl, such as {}",
                path.display(),
                others.len(),
                first.display()
            ))?;
        }
    }
    Ok(files)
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

/// The kind of table that a name such as `news.CSV.gz` promises.
fn format_by_name(path: &Path) -> Option<SourceFormat> {
    let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
    let packed = [".gz", ".bz2", ".xz", ".zst", ".zstd"];
    let name = packed.iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(&name);
    match name.rsplit_once('.')?.1 {
        "csv" | "tsv" => Some(SourceFormat::Csv),
        "jsonl" | "ndjson" | "json" => Some(SourceFormat::Jsonl),
        _ => None,
    }
}

fn read_file(sink: &mut Sink, path: &Path) -> Result<()> {
    let column = sink.options.column.as_deref();
    let text = decode::as_text(input::open(path, sink.control)?, path, sink)?;
    let (head, stream) = input::peek(text, HEAD_BYTES, path)?;
    let by_content = match column {
        None => SourceFormat::Text,
        Some(_) if head.trim_ascii_start().starts_with(b"{") => SourceFormat::Jsonl,
        Some(_) => SourceFormat::Csv,
    };
    match sink.options.format.or_else(|| format_by_name(path)).unwrap_or(by_content) {
        SourceFormat::Csv => delimited::read(sink, stream, path, column),
        SourceFormat::Jsonl => json_lines::read(sink, stream, path, column),
        SourceFormat::Text => {
            ensure!(column.is_none(), Setting, "plain text has no column: drop column or format");
            read_text(sink, stream, path)
        }
    }
}

/// One file is one document, sent in blocks so that a line may have any length.
fn read_text(sink: &mut Sink, mut stream: Stream, path: &Path) -> Result<()> {
    let mut text = Vec::new();
    let mut first_line = 1;
    loop {
        let added = stream.by_ref().take(BLOCK_BYTES as u64).read_to_end(&mut text);
        let ended = added.map_err(Error::file("read", path))? < BLOCK_BYTES;
        check_token_lengths(&text, path, |at| first_line + line_ends(&text[..at]).count() as u64)?;
        if ended {
            sink.push(&text, Ending::Text)?;
            return sink.end_document();
        }
        let cut = safe_cut(&text);
        sink.push(&text[..cut], Ending::Text)?;
        first_line += line_ends(&text[..cut]).count() as u64;
        text.drain(..cut);
    }
}

/// Where to end a block: before its last run of white space, so that neither a token nor a
/// blank line is cut in two.
fn safe_cut(text: &[u8]) -> usize {
    let Some(space) = text.iter().rposition(|&byte| is_space(byte)) else { return 0 };
    text[..space].iter().rposition(|&byte| !is_space(byte)).map_or(space + 1, |last| last + 1)
}

/// Whether a file gives the same tokens when it is cut at line ends and read in pieces.
pub fn can_cut(options: &CorpusOptions, path: &Path) -> Result<bool> {
    let mut head = Vec::new();
    File::open(path)
        .and_then(|file| file.take(8).read_to_end(&mut head))
        .map_err(Error::file("read", path))?;
    let named = options.encoding.as_deref().map(input::encoding_named).transpose()?;
    let encoding = Encoding::for_bom(&head).map(|(marked, _)| marked);
    Ok(options.split == Split::Line
        && options.column.is_none()
        && options.format.or_else(|| format_by_name(path)).is_none_or(|format| format == SourceFormat::Text)
        && input::compression(&head).is_none()
        && !head.starts_with(b"PAR1")
        // A later piece would not see the mark that overrules the named encoding.
        && encoding.is_none_or(|marked| marked == named.unwrap_or(encoding_rs::UTF_8))
        && named.is_none_or(Encoding::is_ascii_compatible)
        && !saved::is_native(path))
}

/// Reads such a piece. `name` stands for it in errors.
pub fn read_lines(sink: &mut Sink, piece: impl Read, name: &Path) -> Result<()> {
    let text = decode::as_text(input::watch(Box::new(piece), sink.control), name, sink)?;
    read_text(sink, text, name)
}
