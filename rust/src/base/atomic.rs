//! Writes that either replace a file whole or leave it as it was.

use crate::base::control;
use crate::base::error::{Error, Result};
use std::io::{self, BufWriter, Write};
use std::{fs, path::Path};

/// How the name of a file starts while it is being written to replace `path`.
pub fn temporary_prefix(path: &Path) -> String {
    format!(".{:.50}.partial-", path.file_name().unwrap_or_default().to_string_lossy())
}

/// Writes beside `path`, syncs and renames. Whoever has the old file open or mapped keeps it;
/// Windows may refuse the rename instead.
pub fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    replace(path, fill).map_err(Error::file("write", path))
}

/// Lets `fill` write files into a hidden folder, and moves them to the folder `path` once all are
/// whole. Other files in `path` stay.
pub fn write_folder(path: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let failed = Error::file("write", path);
    let folder = std::path::absolute(path).map_err(&failed)?;
    let exists = folder.exists();
    if exists && !folder.is_dir() {
        return Err(failed(io::ErrorKind::NotADirectory.into()));
    }
    let home = folder.parent().filter(|_| !exists).unwrap_or(&folder);
    let stage = || tempfile::Builder::new().prefix(&temporary_prefix(path)).tempdir_in(home);
    let staged = home.metadata().and_then(|_| stage()).map_err(&failed)?;
    fill(staged.path())?;
    let publish = || match exists {
        true => fs::read_dir(&staged)?
            .collect::<io::Result<Vec<_>>>()?
            .iter()
            .try_for_each(|file| fs::rename(file.path(), folder.join(file.file_name()))),
        false => fs::rename(&staged, &folder),
    };
    publish().map_err(failed)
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
    let mut writer = BufWriter::with_capacity(1 << 20, Cancellable { out: file.as_file() });
    fill(&mut writer)?;
    writer.flush()?;
    drop(writer);
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}

/// Fails once the work is cancelled.
struct Cancellable<'a> {
    out: &'a fs::File,
}

impl Write for Cancellable<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        control::poll().map_err(io::Error::other)?;
        self.out.write(&bytes[..bytes.len().min(1 << 22)])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
