"""Files that are written from Python, with the guarantees of those that the core writes."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from wordvec import _native

from . import errors
from .types import StrPath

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


def write_file(path: StrPath, content: bytes | Iterable[bytes]) -> None:
    """Write a file in full before it takes its place."""
    _native.write_file(path, iter([content] if isinstance(content, bytes) else content))
