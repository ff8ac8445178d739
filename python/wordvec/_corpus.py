"""Text, read once into counts and ids."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import chain, islice
from typing import Any, Protocol, Self, TypeAlias, cast

import numpy as np

from . import _native
from ._arrow import is_frame
from ._errors import InputTypeError, SettingError, UnknownWordError, show
from ._phrases import Phrases
from ._progress import running
from ._recipe import Recipe, Tokenizer
from ._vectors import Key, KeyLike, StrPath


class _Frame(Protocol):
    def __arrow_c_stream__(self) -> object: ...


Source: TypeAlias = "StrPath | Iterable[StrPath] | Iterable[Iterable[KeyLike]] | _Frame | Corpus"

_EXPECTED = (
    "a corpus is a path, a list of paths, or lists of tokens such as "
    "[['red', 'fox'], ['blue', 'owl']]"
)


class Corpus:
    """Tokenised text that any number of fits can share.

    Files are read on first use, with that fit's threads and memory. Until then the corpus is only
    their names and these options, and only those are pickled. Other sources are consumed at once.

    Args:
        source: A file, a folder or a list of them ("-" is standard input); a data frame; or any
            iterable of token lists, or of sequences of 64-bit integer ids.
        column: The column of a table that holds text, or lists of tokens.
        tokenizer: "whitespace", "words" (Unicode's word boundaries), or a function from a string
            to its tokens. The default is "words" for a column, else "whitespace". Token lists
            are never cut again.
        lowercase: Whether tokens go to lower case. By default they do only under "words".
        stop_words: Words to leave out before windows form.
        split: Where a window ends inside a document: at each "line", "paragraph" or "sentence",
            or only with the "document".
        encoding: The encoding of the files, if it is not UTF-8.
        format: "text", "csv", "jsonl" or "parquet", where the files' names do not say.
        phrases: Whether, or how, to learn phrases such as `new_york`.
    """

    def __init__(
        self,
        source: Source,
        *,
        column: str | None = None,
        tokenizer: Tokenizer | None = None,
        lowercase: bool | None = None,
        stop_words: Iterable[KeyLike] = (),
        split: str = "line",
        encoding: str | None = None,
        format: str | None = None,
        phrases: bool | Phrases = False,
    ) -> None:
        recipe = Recipe(column, tokenizer, lowercase, stop_words, split, encoding, format, phrases)
        self._recipe: Recipe = recipe
        self._paths: list[str] | None = None
        self._loaded: _native.Corpus | None = None
        if isinstance(source, Corpus):
            if recipe != Recipe():
                raise SettingError("a Corpus keeps its options: give new ones with its source")
            self._recipe, self._paths, self._loaded = source._recipe, source._paths, source._loaded
        elif isinstance(parts := _classify(source), list):
            self._paths = parts
        else:
            with running() as run:
                self._loaded = _read_parts(parts, recipe, run)

    @classmethod
    def from_texts(
        cls,
        texts: Iterable[str],
        *,
        tokenizer: Tokenizer | None = None,
        lowercase: bool | None = None,
        stop_words: Iterable[str] = (),
        split: str = "line",
        phrases: bool | Phrases = False,
    ) -> Self:
        """Read raw text, by default as "words". Each string is a document.

        The options are those of `Corpus`. Missing values of a pandas or polars series are skipped.
        """
        if not isinstance(texts, Iterable) or isinstance(texts, str | bytes | Mapping):
            expected = "texts must be a list of strings, such as ['We sat on the bank.']"
            raise InputTypeError(f"{expected}, not {show(texts)}")
        if hasattr(type(texts), "columns"):
            raise InputTypeError("texts is a whole table: use Corpus(table, column=...)")
        corpus = cls.__new__(cls)
        corpus._recipe = Recipe(None, tokenizer, lowercase, stop_words, split, phrases=phrases)
        corpus._paths = None
        with running() as run:
            if hasattr(texts, "dropna"):
                corpus._loaded = corpus._recipe.read_texts(iter(texts.dropna()), run)
            elif is_frame(texts):
                corpus._loaded = corpus._recipe.read_frame(texts, run)
            else:
                corpus._loaded = corpus._recipe.read_texts(iter(texts), run)
        return corpus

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

    @property
    def documents(self) -> int:
        """The number of files, rows, texts or token lists that hold a token."""
        return self._read().documents

    @property
    def phrases(self) -> dict[str, float]:
        """The phrases that were learnt, with their scores, best first."""
        return dict(self._read().phrases())

    def dropped(self, min_count: int) -> float:
        """The share of the tokens, from 0 to 1, that a trainer with this `min_count` leaves out."""
        return self._read().dropped(min_count)

    def save(self, path: StrPath) -> None:
        """Write the corpus atomically. `Corpus(path)` maps it without tokenising again."""
        self._read().save(path)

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
            self._loaded = self._recipe.read_paths(self._paths or [], run)
        return self._loaded

    def __reduce__(self) -> tuple["partial[Corpus]", tuple[list[str]]]:
        if self._paths is None:
            raise InputTypeError("only a Corpus over files can be pickled: write the text to one")
        return partial(type(self), **vars(self._recipe)), (self._paths,)

    def __repr__(self) -> str:
        paths = self._paths
        if paths is None:
            source = "data in memory"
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
    return _read_parts(_classify(source), Recipe(), run)


def files_of(source: Any) -> Corpus:
    """`source` as a corpus over files, which other machines can read for themselves."""
    if not isinstance(source, Corpus) and isinstance(source, str | os.PathLike | Iterable):
        parts = _classify(source)
        source = Corpus(parts) if isinstance(parts, list) else source
    if not isinstance(source, Corpus) or source._paths is None:
        raise InputTypeError("a cluster reads files: write the text where all workers can see it")
    return source


def _read_parts(
    parts: list[str] | Iterator[object] | _Frame, recipe: Recipe, run: _native.Run
) -> _native.Corpus:
    if isinstance(parts, list):
        return recipe.read_paths(parts, run)
    if isinstance(parts, chain):
        return recipe.read_sentences(parts, run)
    return recipe.read_frame(parts, run)


def _classify(source: Any) -> list[str] | Iterator[object] | _Frame:
    """Tell paths from token lists by the first item, without losing it."""
    if isinstance(source, str | os.PathLike):
        return [os.fsdecode(source)]
    if is_frame(source):
        return cast(_Frame, source)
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
