"""Files that are written from Python, with the guarantees of those that the core writes."""

import errno
import os
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from . import errors

_KINDS = {
    FileNotFoundError: errors.MissingFileError,
    PermissionError: errors.FilePermissionError,
    IsADirectoryError: errors.IsAFolderError,
    NotADirectoryError: errors.NotAFolderError,
}


@contextmanager
def file_errors(action: str, path: str | None = None) -> Iterator[None]:
    """Turn an `OSError` into the fitting `FileError`."""
    try:
        yield
    except errors.Error:
        raise
    except OSError as error:
        kind, place = _KINDS.get(type(error), errors.FileError), path or error.filename
        message = f"cannot {action}{f' {place}' if place else ''}: {error.strerror or error}"
        raise kind(error.errno, message, place) from error


def _name(path: object) -> str:
    if not isinstance(path, str | os.PathLike):
        raise errors.InputTypeError(f"a path must be a string or a Path, not {errors.show(path)}")
    name = os.fsdecode(path)
    if not name or "\0" in name:
        raise errors.SettingError(f"{errors.show(name)} is not the name of a file or folder")
    return name


def write_file(path: object, content: bytes) -> None:
    """Write a file in full before it takes its place."""
    name = _name(path)
    with file_errors("write", name):
        file = Path(os.path.realpath(name))
        file.parent.stat()
        _write_staged(file.parent, {file.name: content})


def write_folder(path: object, files: Mapping[str, bytes | memoryview]) -> None:
    """Write every file in full before any takes its place. Other files in the folder stay."""
    name = _name(path)
    with file_errors("write the folder", name):
        _write_staged(Path(os.path.realpath(name)), files)


def _write_staged(folder: Path, files: Mapping[str, bytes | memoryview]) -> None:
    exists = folder.is_dir()
    for file in files:
        if (folder / file).is_dir():
            raise IsADirectoryError(errno.EISDIR, f"{file} is a folder")
    # Not `tempfile`'s folder: it is closed to other users, and on Windows so is all made in it.
    staged = (folder if exists else folder.parent) / f".wordvec-{uuid.uuid4().hex}"
    staged.mkdir()
    try:
        for file, content in files.items():
            with open(staged / file, "wb") as out:
                out.write(content)
                out.flush()
                os.fsync(out.fileno())
        if exists:
            for file in files:
                os.replace(staged / file, folder / file)
        else:
            staged.rename(folder)
    finally:
        shutil.rmtree(staged, ignore_errors=True)
