"""The options of a corpus, and the way from each kind of source to the core."""

import errno
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import timedelta
from functools import partial
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np

from wordvec import _native
from wordvec._base.errors import MissingFileError, SettingError
from wordvec._input.tables import Table

from .phrases import LearntPhrases, plain_options

Tokenizer: TypeAlias = str | Callable[[str], Iterable[str]]
Column: TypeAlias = str | int
Like: TypeAlias = _native.Classifier | _native.Vectors | None
DIALECT = ("separator", "header", "encoding", "missing")
_COLUMNS = ("column", "label", "id", "group", "order", "weight")


def reading(options: Mapping[str, Any], like: Like = None) -> _native.Reading:
    """The keywords of `Corpus`, checked. Unless they name a tokeniser, that of `like` applies."""
    given = dict(options) | {name: column_name(options.get(name)) for name in _COLUMNS}
    if isinstance(given["label"], str):
        given["label"] = [given["label"]]
    given["gap"] = _gap(options.get("gap"))
    function = tokenizer if callable(tokenizer := options.get("tokenizer")) else None
    if function is not None:
        given["tokenizer"] = {"custom": _name(function)}
    given["phrases"] = plain_options(phrases := options.get("phrases"))
    rules = phrases.rules() if isinstance(phrases, LearntPhrases) else None
    how = _native.Reading(given, function, rules)
    return how if like is None else like.reading(how)


def read_paths(paths: list[str], how: _native.Reading) -> _native.Corpus:
    """All are looked for first, so that a typo in the last costs no time."""
    for path in paths:
        try:
            os.stat(os.curdir if path == "-" else path)
        except PermissionError:
            pass
        except (OSError, ValueError):
            raise MissingFileError(
                errno.ENOENT,
                f"no such file or folder: {path!r:.200}. A string is taken for a path; for text "
                "in memory, pass lists of tokens or see Corpus.from_texts",
                path[:200],
            ) from None
    return how.paths(paths)


def read_memory(
    source: Table | Iterator[object], options: Mapping[str, Any], like: Like = None
) -> _native.Corpus:
    """The corpus of a table, or of lists of tokens."""
    if isinstance(source, Table):
        refuse(options, *DIALECT)
        return reading(options, like).table(source)
    refuse(options, *DIALECT, *_COLUMNS, "format")
    return reading(options, like).sentences(source)


def refuse(options: Mapping[str, Any], *names: str) -> None:
    """Raise if one of these was given."""
    for name in names:
        if options.get(name) is not None:
            raise SettingError(f"{name}= does not apply to this source: leave it out")


def column_name(place: object) -> object:
    """The core takes a position as its digits."""
    if isinstance(place, Iterable) and not isinstance(place, str | bytes | Mapping):
        return list(map(column_name, place))
    return str(place) if isinstance(place, Integral) and not isinstance(place, bool) else place


def _gap(gap: object) -> object:
    if isinstance(gap, np.timedelta64):
        return f"{gap / np.timedelta64(1, 's')}s"
    if isinstance(gap, timedelta):
        return f"{gap.total_seconds()}s"
    return str(gap) if isinstance(gap, Real) else gap


def _name(function: object) -> str:
    """What a model says it was tokenised with. A `repr` would differ from run to run."""
    if isinstance(function, partial):
        return _name(function.func)
    named: Any = function if hasattr(function, "__qualname__") else type(function)
    module = getattr(named, "__module__", None)
    return f"{module}.{named.__qualname__}" if module else str(named.__qualname__)
