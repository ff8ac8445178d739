"""The options of a corpus, and the way from each kind of source to the core."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral
from typing import Any, TypeAlias

from . import _arrow, _native
from ._errors import SettingError, show
from ._events import events, seconds
from ._phrases import LearntPhrases, plain_options
from ._settings import to_json
from ._sources import Frame, Paths, Sentences, Tags, Texts

Tokenizer: TypeAlias = str | Callable[[str], Iterable[str]]
_NO_TAGS = Tags()


@dataclass(kw_only=True)
class Recipe:
    """The keywords of `Corpus`, checked at once although files are read later."""

    column: Any = None
    label: Any = None
    id: Any = None
    group: Any = None
    order: Any = None
    gap: Any = None
    date_format: str | None = None
    separator: str | None = None
    header: bool | None = None
    tokenizer: Tokenizer | None = None
    lowercase: bool | None = None
    stop_words: Any = ()
    split: str = "line"
    encoding: str | None = None
    format: str | None = None
    phrases: Any = False

    def __post_init__(self) -> None:
        if not (callable(self.tokenizer) or isinstance(self.tokenizer, str | None)):
            raise SettingError(
                f"tokenizer must be a name or a function, not {show(self.tokenizer)}"
            )
        for name in ("column", "label", "id", "group", "order"):
            if isinstance(place := getattr(self, name), Integral) and not isinstance(place, bool):
                setattr(self, name, str(place))
        self.gap = seconds(self.gap)
        self.stop_words = _stop_words(self.stop_words)
        self.reading()

    def read(
        self, source: Paths | Frame | Sentences | Texts, run: _native.Run, tags: Tags = _NO_TAGS
    ) -> _native.Corpus:
        if isinstance(source, Paths):
            return self.read_paths(source.paths, run)
        self._refuse("encoding", "format", "separator", "header")
        if isinstance(source, Frame):
            column = _arrow.read_frame(source.frame, self.column, self._beside())
            return self._read_column(column, run, tags)
        self._refuse("column", "label", "id", "group", "order", "gap", "date_format")
        if isinstance(source, Sentences):
            return _native.Corpus.from_sentences(source.items, tags, self.reading(), run)
        recipe = replace(self, tokenizer="words") if self.tokenizer is None else self
        return _native.Corpus.from_texts(source.items, tags, recipe.reading(), run)

    def parquet_files(self, paths: Sequence[str]) -> list[str]:
        if self.format not in (None, "parquet"):
            return []
        return _arrow.parquet_files(paths, declared=self.format == "parquet")

    def read_paths(self, paths: Sequence[str], run: _native.Run) -> _native.Corpus:
        if files := self.parquet_files(paths):
            self._refuse("separator", "header")
            return self._read_column(_arrow.read_parquet(files, self.column, self._beside()), run)
        return _native.Corpus.from_paths(paths, self.reading(), run)

    def _beside(self) -> dict[str, str]:
        names = {"labels": self.label, "ids": self.id, "groups": self.group, "orders": self.order}
        return {role: name for role, name in names.items() if name is not None}

    def _read_column(
        self, column: _arrow.Column, run: _native.Run, tags: Tags = _NO_TAGS
    ) -> _native.Corpus:
        reading = replace(self, column=column.name).reading()
        if self.group is not None:
            rows = events(column.values(), **column.beside)
            return _native.Corpus.from_events(rows, _NO_TAGS, reading, run)
        own = Tags(column.beside.get("labels"), column.beside.get("ids"))
        return _native.Corpus.from_cells(column.cells(), tags if any(tags) else own, reading, run)

    def _refuse(self, *names: str) -> None:
        for name in names:
            if getattr(self, name) is not None:
                raise SettingError(f"{name}= does not apply to this source: leave it out")

    def reading(self) -> _native.Reading:
        function = self.tokenizer if callable(self.tokenizer) else None
        options = json.loads(to_json(vars(self) | {"phrases": None}))
        options["stop_words"] = self.stop_words
        if function is not None:
            options["tokenizer"] = {"custom": _name(function)}
        if self.format == "parquet":
            del options["format"]
        options["phrases"] = plain_options(self.phrases)
        given = {name: value for name, value in options.items() if value is not None}
        rules = self.phrases.rules() if isinstance(self.phrases, LearntPhrases) else None
        return _native.Reading(json.dumps(given, default=show), function, rules)


def _stop_words(words: Any) -> tuple[str, ...]:
    if isinstance(words, Iterable) and not isinstance(words, str | bytes):
        words = tuple(words)
        if all(isinstance(word, str | Integral) for word in words):
            return tuple(map(str, words))
    raise SettingError(f"stop_words must be a list such as ['the', 'of'], not {show(words)}")


def _name(function: object) -> str:
    """What a model says it was tokenised with. A `repr` would differ from run to run."""
    if isinstance(function, partial):
        return _name(function.func)
    named: Any = function if hasattr(function, "__qualname__") else type(function)
    module = getattr(named, "__module__", None)
    return f"{module}.{named.__qualname__}" if module else str(named.__qualname__)
