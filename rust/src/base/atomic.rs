//! Writes that either replace a file whole or leave it as it was.

use crate::base::control;
use crate::base::error::{Error, Result};
use std::io::{self, BufWriter, Write};
use std::{fs, path::Path};

/// How the names start of what is being written in `folder` to replace `path`. Whatever has such a
/// name and no lock was left by a killed process, and is removed. A writer that loses its new file
/// so, just before it could lock it, makes another. Where locks do not work, nothing is removed.
fn prefix_after_clearing(folder: &Path, path: &Path) -> String {
    let prefix =
        format!(".{:.50}.partial-", path.file_name().unwrap_or_default().to_string_lossy());
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(&prefix)) {
        if entry.file_type().is_ok_and(|kind| kind.is_file() || kind.is_dir())
            && let Ok(file) = fs::File::open(entry.path())
            && file.try_lock().is_ok()
        {
            _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
        }
    }
    prefix
}

/// Writes beside `path`, syncs and renames. Whoever has the old file open or mapped keeps it;
/// Windows may refuse the rename instead.
///
/// # Errors
/// If the file cannot be written, or `fill` fails.
pub fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    replace(path, fill).map_err(Error::file("write", path))
}

/// Lets `fill` write files into a hidden folder, and moves them to the folder `path` once all are
/// whole. Other files in `path` stay.
///
/// # Errors
/// As for [`write`].
pub fn write_folder(path: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let failed = Error::file("write", path);
    let folder = std::path::absolute(path).map_err(&failed)?;
    let exists = folder.exists();
    if exists && !folder.is_dir() {
        return Err(failed(io::ErrorKind::NotADirectory.into()));
    }
    let home = folder.parent().filter(|_| !exists).unwrap_or(&folder);
    let stage =
        || tempfile::Builder::new().prefix(&prefix_after_clearing(home, path)).tempdir_in(home);
    let (staged, _lock) = loop {
        let staged = home.metadata().and_then(|_| stage()).map_err(&failed)?;
        let lock = fs::File::open(&staged).inspect(|folder| _ = folder.lock());
        if staged.path().exists() {
            break (staged, lock);
        }
    };
    fill(staged.path())?;
    let publish = || {
        if !exists {
            return fs::rename(&staged, &folder);
        }
        let files = fs::read_dir(&staged)?.collect::<io::Result<Vec<_>>>()?;
        if files.iter().any(|file| folder.join(file.file_name()).is_dir()) {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        files.iter().try_for_each(|file| fs::rename(file.path(), folder.join(file.file_name())))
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
    let prefix = prefix_after_clearing(folder, &path);
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let file = loop {
        let file = builder.prefix(&prefix).tempfile_in(folder)?;
        _ = file.as_file().lock();
        if file.path().exists() {
            break file;
        }
    };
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
