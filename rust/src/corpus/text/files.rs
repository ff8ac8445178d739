//! Folders, the format of each file, and plain text.

use crate::base::control;
use crate::base::error::{Error, Result, ensure};
use crate::corpus::sink::{BLOCK_BYTES, Sink, long_run};
use crate::corpus::{CorpusOptions, SourceFormat, encode::Ending, saved};
use crate::input::bytes::{self, Input};
use crate::input::header::{Sample, Wanted};
use crate::input::table::{Column, Table};
use crate::input::text::{count_lines, decode};
use crate::input::{self, parquet, rows::Row};
use crate::text::{split::Split, tokenizer::is_space};
use encoding_rs::Encoding;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::{ffi::OsStr, fs::File};
use walkdir::{DirEntry, WalkDir};

/// A file that is ready to be read.
pub enum Opened<'a, 't> {
    Text(Input<'a>),
    Table(&'a mut (dyn Table + 't)),
}

/// Calls `visit` with each file that `path` stands for.
pub fn each(
    options: &CorpusOptions,
    path: &Path,
    visit: &mut dyn FnMut(Opened) -> Result<()>,
) -> Result<()> {
    let files = sources(options, path)?;
    control::begin("reading", "bytes", files.iter().map(|file| bytes::size(file)).sum());
    let labels = options.label.iter().map(|name| Column::given("label", name));
    let is_sought = |column: &Column| column.given.is_some() || !column.usual.is_empty();
    let columns = Vec::from_iter(options.columns().into_iter().filter(is_sought).chain(labels));
    let mut wanted = Wanted { columns: &columns, ..Wanted::default() };
    let dialect = &options.dialect;
    let is_basket = |row: &Row, sample: &Sample| !sample.has_numbered_names(row);
    if options.format == Some(SourceFormat::Baskets) {
        wanted = Wanted { columns: &[], marks: b"#", is_data: Some(&is_basket), is_ragged: true };
    }
    files.iter().try_for_each(|file| {
        if let Some(mut table) = parquet::open(file)? {
            return visit(Opened::Table(&mut *table));
        }
        bytes::read(file, None, |content| {
            let text = decode(content, dialect)?;
            let is_json = match options.format.or_else(|| format_by_name(file)) {
                None if options.describes_table() => None,
                None | Some(SourceFormat::Text) => return visit(Opened::Text(text)),
                Some(SourceFormat::Baskets) => None,
                Some(format) => Some(format == SourceFormat::Jsonl),
            };
            let mut table = input::open_table(text, dialect, &wanted, is_json)?;
            if table.names().is_empty() { Ok(()) } else { visit(Opened::Table(&mut *table)) }
        })
    })
}

/// The files that `path` stands for.
pub fn sources(options: &CorpusOptions, path: &Path) -> Result<Vec<PathBuf>> {
    let mut files = list(path)?;
    if let Some(file) = files.iter().find(|file| saved::is_native(file)) {
        return Err(saved::not_alone(file));
    }
    let has_parquet = files.iter().any(|file| parquet::has_name(file));
    if has_parquet {
        // Spark marks its folders with files such as `_SUCCESS`.
        let is_marker = |part: &OsStr| part.as_encoded_bytes().starts_with(b"_");
        files
            .retain(|file| !file.strip_prefix(path).is_ok_and(|below| below.iter().any(is_marker)));
    }
    let is_table = |file: &PathBuf| format_by_name(file).is_some() || parquet::is_parquet(file);
    if (has_parquet || options.describes_table()) && files.iter().any(is_table) {
        // A folder of tables often holds a README or a licence too.
        let others: Vec<_> = files.extract_if(.., |file| !is_table(file)).collect();
        if let Some(first) = others.first() {
            control::warn(format!(
                "{}: skipped {} file(s) not named .csv, .tsv, .jsonl or .parquet, such as {}",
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
    let packed = [".gz", ".bz2", ".xz", ".zst", ".zstd", ".zip"];
    let name = packed.iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(&name);
    match name.rsplit_once('.')?.1 {
        "csv" | "tsv" => Some(SourceFormat::Csv),
        "jsonl" | "ndjson" | "json" => Some(SourceFormat::Jsonl),
        _ => None,
    }
}

/// One file is one document, sent in blocks so that a line may have any length.
pub fn read_text(sink: &mut Sink, Input { mut stream, path, .. }: Input) -> Result<()> {
    if sink.options.are_documents {
        sink.document_id(&path.as_os_str().as_encoded_bytes().into())?;
    }
    let mut text = Vec::new();
    let mut first_line = 1;
    loop {
        let added = stream.by_ref().take(BLOCK_BYTES as u64).read_to_end(&mut text);
        let ended = added.map_err(Error::file("read", path))? < BLOCK_BYTES;
        if let Some((at, fault)) = long_run(&text) {
            return Err(Error::at_line(path, first_line + count_lines(&text[..at]), fault));
        }
        if ended {
            sink.push(&text, Ending::Text)?;
            return sink.end_document();
        }
        let cut = safe_cut(&text);
        sink.push(&text[..cut], Ending::Text)?;
        first_line += count_lines(&text[..cut]);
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
    let named = options.dialect.named_encoding()?;
    let encoding = Encoding::for_bom(&head).map(|(marked, _)| marked);
    Ok(options.split == Split::Line
        && !options.describes_table()
        && options.format.or_else(|| format_by_name(path)).is_none_or(|format| format == SourceFormat::Text)
        && bytes::compression(&head).is_none()
        && !parquet::is_parquet(path)
        // A later piece would not see the mark that overrules the named encoding.
        && encoding.is_none_or(|marked| marked == named.unwrap_or(encoding_rs::UTF_8))
        && named.is_none_or(Encoding::is_ascii_compatible)
        && !saved::is_native(path))
}
