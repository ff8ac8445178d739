//! Parquet files, which a library outside this crate decodes.

use super::table::Table;
use crate::base::error::Result;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::OnceLock;

/// What such a file starts and ends with.
const MARK: [u8; 4] = *b"PAR1";

type Reader = fn(&Path) -> Result<Box<dyn Table>>;
static READER: OnceLock<Reader> = OnceLock::new();

/// Makes every reader of tables in this process open Parquet files with `reader`. Without one,
/// they are refused. Only the first call has an effect.
pub fn read_parquet_with(reader: Reader) {
    READER.get_or_init(|| reader);
}

/// The file's table, if it is Parquet and there is a reader.
pub fn open(path: &Path) -> Result<Option<Box<dyn Table>>> {
    READER.get().filter(|_| is_parquet(path)).map(|reader| reader(path)).transpose()
}

pub fn has_name(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
    ending == "parquet" || ending == "pq"
}

pub fn is_parquet(path: &Path) -> bool {
    let has_mark = |place| -> io::Result<bool> {
        let (mut file, mut mark) = (File::open(path)?, [0; 4]);
        file.seek(place)?;
        file.read_exact(&mut mark).map(|()| mark == MARK)
    };
    let places = [SeekFrom::Start(0), SeekFrom::End(-4)];
    path.is_file() && (has_name(path) || places.into_iter().all(|at| has_mark(at).unwrap_or(false)))
}
