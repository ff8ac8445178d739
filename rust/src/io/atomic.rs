//! Writes that either replace a file whole or leave it as it was.

use crate::error::{Error, Result};
use std::io::{self, BufWriter, Write};
use std::path::Path;

/// How the name of a file starts while it is being written to replace `path`.
pub fn temporary_prefix(path: &Path) -> String {
    format!(".{:.50}.partial-", path.file_name().unwrap_or_default().to_string_lossy())
}

/// Writes beside `path`, syncs and renames. Whoever has the old file open or mapped keeps it.
pub fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    replace(path, fill).map_err(Error::file("write", path))
}

fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    // A link stays a link: the file behind it is replaced.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let old = path.metadata().ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Err(io::Error::other("it is not a regular file"));
    }
    let folder = path.parent().unwrap_or(&path);
    // Asked first, so that the error does not name the temporary file.
    folder.metadata()?;
    let prefix = temporary_prefix(&path);
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let file = builder.prefix(&prefix).tempfile_in(folder)?;
    if let Some(old) = old {
        file.as_file().set_permissions(old.permissions())?;
    }
    let mut writer = BufWriter::with_capacity(1 << 20, file.as_file());
    fill(&mut writer)?;
    writer.into_inner()?.sync_all()?;
    file.persist(&path)?;
    Ok(())
}
