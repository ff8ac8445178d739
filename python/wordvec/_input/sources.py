"""What kind of source a user has given. Nothing is read here."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import numpy as np

from wordvec._base.errors import InputTypeError, show

from . import tables

_EXPECTED = (
    "a corpus is a path, a list of paths, or lists of tokens such as "
    "[['red', 'fox'], ['blue', 'owl']]"
)


def classify(source: Any) -> list[str] | tables.Table | Iterator[object]:
    """Tell paths from token lists by the first item, without losing it."""
    if isinstance(source, str | os.PathLike):
        return [os.fsdecode(source)]
    if isinstance(source, tables.Table):
        return source
    if tables.is_frame(source):
        return tables.of_frame(source)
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
        return items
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
    return paths


def of_texts(texts: Any, labels: Any, ids: Any) -> tuple[tables.Table, dict[str, Any]]:
    """Texts with what stands beside them as a table, and the options that name its columns."""
    if hasattr(type(texts), "columns"):
        raise InputTypeError("texts is a whole table: use Corpus(table, column=...)")
    for name, values in {"texts": texts, "labels": labels, "ids": ids}.items():
        is_list = isinstance(values, Iterable) and not isinstance(values, str | bytes | Mapping)
        if not is_list and (values is not None or name == "texts"):
            raise InputTypeError(
                f"{name} must be a list with one for each text, not {show(values)}"
            )
    columns = {} if labels is None else _label_columns(labels)
    options = {"label": list(columns), "column": "(text)", "id": None if ids is None else "(id)"}
    return tables.of_columns([*columns.items(), ("(text)", texts), ("(id)", ids)]), options


def _label_columns(labels: Any) -> dict[str, Any]:
    """A table or matrix of zeros and ones has a column for each label."""
    if hasattr(type(labels), "columns"):
        return dict(tables.named_columns(labels))
    rows = labels.toarray() if hasattr(labels, "toarray") else labels
    if isinstance(rows, list | tuple | np.ndarray) and np.ndim(next(iter(rows), 0)) == 1:
        with suppress(ValueError):
            matrix = np.asarray(rows)
            if matrix.shape[1] > 1 and np.isin(matrix, (0, 1)).all():
                return {str(at): column for at, column in enumerate(matrix.T)}
    return {"(label)": labels}
