//! What the ending of a file's name promises of its content.

use crate::base::error::{Result, ensure};
use std::path::Path;

pub(crate) const TEXT: &[&str] = &["txt", "vec"];
const COMPRESSED: &[&str] = &["gz", "bz2", "xz", "zst", "zstd", "zip", "tgz", "lz4", "7z"];
/// Formats of other programs.
const FOREIGN: &[&str] = &[
    "csv", "tsv", "json", "jsonl", "parquet", "xlsx", "html", "npy", "npz", "pkl", "pickle", "pt",
    "h5", "ftz", "tar", "arrow", "feather", "onnx",
];

pub(crate) fn is_among(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|own| endings.iter().any(|one| own.eq_ignore_ascii_case(one)))
}

/// Refuses a name that promises compression.
///
/// # Errors
/// [`Error::Setting`](crate::Error::Setting) for such a name.
pub fn refuse_compressed(path: &Path) -> Result<()> {
    let fix = "save it without that ending, and compress it afterwards";
    ensure!(
        !is_among(path, COMPRESSED),
        Setting,
        "{} would not be compressed: {fix}",
        path.display()
    );
    Ok(())
}

/// Refuses a name that promises text, compression or another program's format.
///
/// # Errors
/// [`Error::Setting`](crate::Error::Setting) for such a name.
pub fn check_native_name(path: &Path) -> Result<()> {
    refuse_compressed(path)?;
    ensure!(
        !is_among(path, TEXT) && !is_among(path, FOREIGN),
        Setting,
        "{} would not hold what its ending says: choose another ending, such as .wv",
        path.display()
    );
    Ok(())
}
