"""Treebanks in CoNLL-U."""

import bz2
import gzip
import lzma
import os
import zlib
from pathlib import Path
from typing import Any, NamedTuple

from wordvec._errors import DataError, require
from wordvec._interop.files import file_errors
from wordvec._vectors import StrPath

_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_COLUMNS = 10
MAX_SENTENCE = 1000


class Token(NamedTuple):
    """A word, its universal tag, and its head's place from 1; 0 is the root, and None unknown."""

    form: str
    tag: str
    head: int | None


def _lines(path: StrPath) -> list[str]:
    opener = _OPENERS.get(Path(path).suffix.lower(), open)
    with file_errors("read", str(path)):
        try:
            with opener(path, "rt", encoding="utf-8-sig") as file:
                return [line.rstrip() for line in file]
        except UnicodeError as error:
            raise DataError(f"{path}: cannot be read as UTF-8 text: {error}") from error
        except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
            # gzip and bz2 report bad data as an `OSError` without a number.
            if isinstance(error, OSError) and error.errno is not None:
                raise
            raise DataError(f"{path}: the compressed file is damaged: {error}") from error


def read(path: StrPath) -> list[list[Token]]:
    """The sentences, without multiword ranges and empty nodes, which are not words of the tree."""
    require(path, str | os.PathLike, "the path of one CoNLL-U file")
    lines = _lines(path)
    sentences: list[list[Token]] = []
    for number, line in enumerate(lines, 1):
        fields = line.split("\t")
        if (
            not line
            or line.startswith("#")
            or (len(fields) == _COLUMNS and not fields[0].isdecimal())
        ):
            continue
        if fields[0] == "1":
            sentences.append([])
        in_order = sentences and fields[0] == str(len(sentences[-1]) + 1)
        if (
            len(fields) != _COLUMNS
            or not in_order
            or not (fields[6].isdecimal() or fields[6] == "_")
        ):
            fault = f"expected {_COLUMNS} columns set off by tabs, with the ID in order and a HEAD"
            raise DataError(f"{path}, line {number}: {fault}")
        if len(sentences[-1]) == MAX_SENTENCE:
            raise DataError(f"{path}, line {number}: a sentence may have {MAX_SENTENCE} words")
        sentences[-1].append(
            Token(fields[1], fields[3], None if fields[6] == "_" else int(fields[6]))
        )
    if not sentences:
        raise DataError(f"{path}: the file has no sentences")
    return sentences
