"""Text, read once into counts and ids."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any, TypeAlias

from . import _native
from ._errors import InputTypeError, UnknownWordError, show
from ._progress import running
from ._vectors import Key, StrPath

Source: TypeAlias = "StrPath | Iterable[StrPath] | Iterable[Iterable[str]] | Corpus"

_EXPECTED = (
    "a corpus is a path, a list of paths, or lists of tokens such as "
    "[['red', 'fox'], ['blue', 'owl']]"
)


class Corpus:
    """Tokenised text that any number of fits can share.

    Files are read on first use, with that fit's threads and memory. Until then the corpus is only
    their names, and only those are pickled. Token lists are consumed at once, and once.

    Args:
        source: A text file, a folder, a list of them, or any iterable of token lists. In a file,
            tokens end at white space and windows at each line; "-" is standard input.
    """

    def __init__(self, source: Source) -> None:
        self._paths: list[str] | None = None
        self._loaded: _native.Corpus | None = None
        if isinstance(source, Corpus):
            self._paths, self._loaded = source._paths, source._loaded
        elif isinstance(parts := _classify(source), list):
            self._paths = parts
        else:
            with running() as run:
                self._loaded = _native.Corpus.from_sentences(parts, run)

    @property
    def tokens(self) -> int:
        """The number of tokens, rare ones included."""
        return self._read().tokens

    @property
    def lines(self) -> int:
        """The number of lines, or token lists, that hold a token."""
        return self._read().lines

    @property
    def counts(self) -> Mapping[Key, int]:
        """How often each word occurs, commonest first, before any trainer's `min_count`."""
        return _Counts(self._read())

    def pairs(self, window: int = 5) -> Iterator[tuple[Key, Key]]:
        """Each (centre, context) pair up to `window` apart in a line, lazily and in order.

        This is what training sees before `min_count`, subsampling and window shrinking.
        """
        return self._read().pairs(window)

    def _read(self, run: _native.Run | None = None) -> _native.Corpus:
        if self._loaded is None:
            if run is None:
                with running() as default:
                    return self._read(default)
            self._loaded = _native.Corpus.from_paths(self._paths or [], run)
        return self._loaded

    def __reduce__(self) -> tuple[type["Corpus"], tuple[list[str]]]:
        if self._paths is None:
            raise InputTypeError("only a Corpus over files can be pickled: write the text to one")
        return type(self), (self._paths,)

    def __repr__(self) -> str:
        paths = self._paths
        if paths is None:
            source = "token lists"
        else:
            source = f"{paths[0]!r:.200}" if len(paths) == 1 else f"{len(paths):,} paths"
        if self._loaded is None:
            return f"<Corpus of {source}: not read yet>"
        size = f"{self.tokens:,} tokens, {self.lines:,} lines, {len(self._loaded):,} words"
        return f"<Corpus of {source}: {size}>"


def read(source: Source, run: _native.Run) -> _native.Corpus:
    """The corpus of anything that `fit` takes, read under `run` if it has not been yet."""
    if isinstance(source, Corpus):
        return source._read(run)
    if isinstance(parts := _classify(source), list):
        return _native.Corpus.from_paths(parts, run)
    return _native.Corpus.from_sentences(parts, run)


def _classify(source: Any) -> list[str] | Iterator[Iterable[str]]:
    """Tell paths from token lists by the first item, without losing it."""
    if isinstance(source, str | os.PathLike):
        return [os.fsdecode(source)]
    is_iterable = isinstance(source, Iterable) or hasattr(source, "__getitem__")
    # Mappings and data frames iterate over their keys, which would pass for paths.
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


class _Counts(Mapping[Key, int]):
    def __init__(self, corpus: _native.Corpus) -> None:
        self._corpus = corpus

    def __getitem__(self, word: Key) -> int:
        if count := self._corpus.count(word):
            return count
        raise UnknownWordError(f"{show(word)} does not occur in the corpus")

    def __iter__(self) -> Iterator[Key]:
        return iter(self._corpus.words())

    def __len__(self) -> int:
        return len(self._corpus)

    def __repr__(self) -> str:
        commonest = ", ".join(f"{word!r}: {count}" for word, count in islice(self.items(), 5))
        return f"<counts of {len(self):,} words: {commonest}{', ...' * (len(self) > 5)}>"
