//! Dividing files among machines, so that together they read exactly what one would.

use crate::base::error::{Error, Result, ensure};
use crate::corpus::text::files::{self, can_cut};
use crate::corpus::{CorpusOptions, Sink};
use crate::input::bytes::{Input, STDIN};
use crate::input::text::decode;
use crate::text::tokenizer::Tokenizer;
use serde::{Deserialize, Serialize};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::{fs::File, ops::Range, path::Path, path::PathBuf};

/// A file, or some whole lines of one.
#[derive(Serialize, Deserialize)]
pub struct Piece {
    path: PathBuf,
    bytes: Range<u64>,
    /// That of the whole file, which must be the same on every machine.
    size: u64,
    /// The one that the start of all the text calls for.
    tokenizer: Tokenizer,
}

/// At most `parts` lists of pieces, of about equal size. Only plain text that is split by line
/// can be cut; any other file stays whole.
pub fn divide(options: &CorpusOptions, paths: &[PathBuf], parts: usize) -> Result<Vec<Vec<Piece>>> {
    ensure!(
        options.phrases.is_none() && options.join_phrases.is_none(),
        Setting,
        "phrases cannot be learnt on a cluster: join them in the files first"
    );
    ensure!(
        options.group.is_none(),
        Setting,
        "events cannot be grouped on a cluster: write their sequences first"
    );
    let mut whole = Vec::new();
    for path in paths {
        ensure!(
            path != Path::new(STDIN),
            Setting,
            "a cluster cannot read standard input: name files"
        );
        for path in files::sources(options, path)? {
            let size = path.metadata().map_err(Error::file("read", &path))?.len();
            ensure!(
                path.is_file() && path.to_str().is_some(),
                Data,
                "{}: a cluster needs regular files with UTF-8 names",
                path.display()
            );
            whole.push((path, size));
        }
    }
    let share = whole.iter().map(|(_, size)| size).sum::<u64>().div_ceil(parts as u64).max(1);
    let tokenizer = options.tokenizer_for(whole.iter().map(|(path, _)| &**path))?;
    let (mut lists, mut filled): (Vec<Vec<Piece>>, u64) =
        ((0..parts).map(|_| Vec::new()).collect(), 0);
    for (path, size) in whole {
        let can_cut = can_cut(options, &path)?;
        let mut start = 0;
        while start < size {
            let wanted = start + share - filled % share;
            let end = if can_cut && wanted < size {
                line_start(&path, wanted).map_err(Error::file("read", &path))?
            } else {
                size
            };
            let middle = filled + (end - start) / 2;
            lists[((middle / share) as usize).min(parts - 1)].push(Piece {
                path: path.clone(),
                bytes: start..end,
                size,
                tokenizer: tokenizer.clone(),
            });
            filled = filled + end - start;
            start = end;
        }
    }
    lists.retain(|pieces| !pieces.is_empty());
    ensure!(!lists.is_empty(), Data, "the files are empty");
    Ok(lists)
}

/// The first offset from `wanted` on at which a line starts, or the end of the file.
fn line_start(path: &Path, wanted: u64) -> io::Result<u64> {
    let mut file = BufReader::new(File::open(path)?);
    file.seek(SeekFrom::Start(wanted - 1))?;
    Ok(wanted - 1 + file.skip_until(b'\n')? as u64)
}

impl Piece {
    /// `options`, for the part of a corpus that this piece is in. That part may be empty.
    pub fn options(&self, options: &CorpusOptions) -> CorpusOptions {
        CorpusOptions { is_part: true, ..options.clone().tokenizer(self.tokenizer.clone()) }
    }

    /// Reads it as [`Sink::path`] reads a file.
    pub fn feed(&self, sink: &mut Sink) -> Result<()> {
        let path = &self.path;
        let unreadable = Error::file("read", &self.path);
        let mut file = File::open(path).map_err(&unreadable)?;
        let size = file.metadata().map_err(&unreadable)?.len();
        ensure!(
            size == self.size,
            Data,
            "{} has {size} bytes here, but had {}: give all workers the same file",
            path.display(),
            self.size
        );
        if self.bytes == (0..size) {
            return sink.path(path);
        }
        file.seek(SeekFrom::Start(self.bytes.start)).map_err(&unreadable)?;
        // Errors count lines from the start of the piece, so its name says where that is.
        let name = PathBuf::from(format!("{} from byte {}", path.display(), self.bytes.start));
        let piece = Input::new(file.take(self.bytes.end - self.bytes.start), &name);
        files::read_text(sink, decode(piece, &sink.options.dialect)?)
    }
}
