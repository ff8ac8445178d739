"""Exceptions and warnings. The native module raises them by name."""

import importlib
import inspect
import reprlib
import warnings
from types import UnionType
from typing import Any


class Error(Exception):
    """The base of every error that wordvec raises."""


class SettingError(Error, ValueError):
    """A setting or argument is out of range, unknown or at odds with another."""


class DataError(Error, ValueError):
    """A corpus, model or list cannot be used as it is.

    Attributes:
        path: The file that is at fault, or None.
        line: Its line, from 1; or the row of a table in memory, from 0; or None.
        fault: The message without that place, or None.
    """

    path: str | None = None
    line: int | None = None
    fault: str | None = None


class AmbiguousInputError(DataError):
    """An input could be read in more than one way.

    Attributes:
        argument: The name of the argument that settles it.
        row: The start of the row where that showed, or None.
    """

    argument: str
    row: str | None


class WrongKindError(DataError):
    """A file holds another kind of thing than was asked for: `found`, such as "vectors"."""

    found: str


class EmptyCorpusError(DataError):
    """A source has no token."""


class NoPairsError(DataError):
    """No word has another beside it to learn from, perhaps only `after_subsampling`."""

    after_subsampling: bool


class InputTypeError(Error, TypeError):
    """An input has the wrong type or shape."""


class UnknownWordError(Error, KeyError):
    """`word` is not in the vocabulary."""

    word: object = None

    def __str__(self) -> str:
        # KeyError would put the whole message in quotes.
        return Exception.__str__(self)


class DivergenceError(Error, ArithmeticError):
    """Training blew up in `epoch`; a lower `lr` is the usual cure."""

    epoch: int


class ClusterError(Error, RuntimeError):
    """A cluster has no worker, or one that cannot do the work."""


class OutOfMemoryError(Error, MemoryError):
    """The model does not fit in memory."""


class MissingExtraError(Error, ImportError):
    """An optional dependency is not installed."""


class FileError(Error, OSError):
    """The operating system refused to read or write.

    It has `errno` and `filename`, and is also a `FileNotFoundError`, a `PermissionError`, an
    `IsADirectoryError` or a `NotADirectoryError` where one of them fits.
    """

    def __str__(self) -> str:
        # The message already names the file and the cause.
        return self.strerror or super().__str__()


class MissingFileError(FileError, FileNotFoundError):
    """A file or folder does not exist."""


class FilePermissionError(FileError, PermissionError):
    """A file or folder may not be read or written."""


class IsAFolderError(FileError, IsADirectoryError):
    """A folder stands where a file should."""


class NotAFolderError(FileError, NotADirectoryError):
    """A file stands where a folder should."""


class WordvecWarning(UserWarning):
    """Something did not stop the work but may spoil its result."""


class EmptyTextsWarning(WordvecWarning):
    """Some texts have no known word, so their vectors are zeros."""


def show(value: object) -> str:
    """A short `repr`, so that a message never echoes a huge input."""
    return f"{reprlib.repr(value):.120}"


def require(value: object, kind: type | UnionType, expected: str) -> None:
    """Raise `InputTypeError`, saying what was `expected`, unless `value` is of this kind."""
    if not isinstance(value, kind):
        raise InputTypeError(f"expected {expected}, not {show(value)}")


def warn(message: str, kind: type[WordvecWarning] = WordvecWarning) -> None:
    """Issue a `WordvecWarning` that points at the nearest line outside this package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "wordvec":
        frame, level = frame.f_back, level + 1
    warnings.warn(message, kind, stacklevel=level)


def import_extra(module: str, extra: str) -> Any:
    """Import an optional dependency, or say which extra brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        fix = f"pip install '.[{extra}]' in wordvec's checkout, or install it by its own name"
        raise MissingExtraError(f"this needs {module.partition('.')[0]}: {fix}") from error
