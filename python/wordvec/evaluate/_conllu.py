"""Treebanks in CoNLL-U."""

import os
from typing import NamedTuple

from wordvec._base.errors import DataError, require
from wordvec._base.types import StrPath
from wordvec._corpus.reading import reading

_COLUMNS = 10
MAX_SENTENCE = 1000


class Token(NamedTuple):
    """A word, its universal tag, and its head's place from 1; 0 is the root, and None unknown."""

    form: str
    tag: str
    head: int | None


def read(path: StrPath) -> list[list[Token]]:
    """The sentences, without multiword ranges and empty nodes, which are not words of the tree."""
    require(path, str | os.PathLike, "the path of one CoNLL-U file")
    lines: list[str] = []
    reading({"format": "text"}).each_batch(
        path, lambda batch: lines.extend(text for text, _, _ in batch)
    )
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
