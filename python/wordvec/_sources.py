"""What kind of source a user has given. Nothing is read here."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from ._errors import InputTypeError, show

_EXPECTED = (
    "a corpus is a path, a list of paths, or lists of tokens such as "
    "[['red', 'fox'], ['blue', 'owl']]"
)


class Paths(NamedTuple):
    paths: list[str]


class Sentences(NamedTuple):
    items: Iterator[object]


class Texts(NamedTuple):
    items: Iterator[object]


class Tags(NamedTuple):
    """What comes beside the texts: one value for each."""

    labels: Iterator[object] | None = None
    ids: Iterator[object] | None = None


class Frame(NamedTuple):
    """A table or a column of pandas, polars, Arrow or the like."""

    frame: object


def classify(source: Any) -> Paths | Sentences | Frame:
    """Tell paths from token lists by the first item, without losing it."""
    if isinstance(source, str | os.PathLike):
        return Paths([os.fsdecode(source)])
    if _is_frame(source):
        return Frame(source)
    if isinstance(source, np.ndarray) and source.ndim == 1 and source.dtype.kind in "iu":
        source = [source]
    is_iterable = isinstance(source, Iterable) or hasattr(source, "__getitem__")
    # Mappings iterate over their keys, which would pass for paths.
    if not is_iterable or isinstance(source, bytes) or hasattr(source, "items"):
        raise InputTypeError(f"{_EXPECTED}, not {show(source)}")
    rest = iter(source)
    first = list(islice(rest, 1))
    items = chain(first, rest)
    if not first or not isinstance(first[0], str | os.PathLike):
        return Sentences(items)
    # A stream of strings that does not start with a file is text, and may never end.
    if (
        isinstance(first[0], str)
        and not hasattr(source, "__len__")
        and not os.path.exists(first[0])
    ):
        raise InputTypeError(
            f"{_EXPECTED}, but {show(first[0])} is no file: "
            "split each line into tokens, or see Corpus.from_texts"
        )
    paths = []
    for index, item in enumerate(items):
        if not isinstance(item, str | os.PathLike):
            raise InputTypeError(f"{_EXPECTED}, but item {index} is {show(item)} among paths")
        paths.append(os.fsdecode(item))
    return Paths(paths)


def classify_texts(texts: Any) -> Texts | Frame:
    """Raw texts, in any iterable or in one column."""
    if not isinstance(texts, Iterable) or isinstance(texts, str | bytes | Mapping):
        expected = "texts must be a list of strings, such as ['We sat on the bank.']"
        raise InputTypeError(f"{expected}, not {show(texts)}")
    if hasattr(type(texts), "columns"):
        raise InputTypeError("texts is a whole table: use Corpus(table, column=...)")
    # A pandas series gives its own strings, so it needs no Arrow.
    if hasattr(texts, "dropna"):
        return Texts(iter(texts))
    return Frame(texts) if _is_frame(texts) else Texts(iter(texts))


def beside(name: str, values: Any) -> Iterator[object] | None:
    """The labels or ids of texts, from any iterable or column."""
    if values is None:
        return None
    if not isinstance(values, Iterable) or isinstance(values, str | bytes | Mapping):
        raise InputTypeError(f"{name} must be a list with one for each text, not {show(values)}")
    return iter(values.to_pylist() if hasattr(values, "to_pylist") else values)


def _is_frame(source: object) -> bool:
    protocols = ("__arrow_c_stream__", "__arrow_c_array__", "iloc")
    return any(hasattr(type(source), name) for name in protocols)
