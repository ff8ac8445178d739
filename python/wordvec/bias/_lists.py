"""The word lists of an audit, as a TOML file."""

import os
import tomllib
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self

from wordvec._errors import DataError, require, show
from wordvec._interop.files import file_errors
from wordvec._vectors import StrPath

BUILT_IN = Path(__file__).with_name("gender.toml")
_MAX_BYTES = 16 << 20


@dataclass(frozen=True)
class Lists:
    """What an audit looks at. A TOML file has the same keys.

    Attributes:
        groups: The names of two or more groups.
        defining: Sets with one word for each group, in that order. They give the subspace.
        neutral: Words that should belong to no group, such as occupations.
        keep: Words that rightly belong to one, and that a remedy leaves alone.
        equalize: Sets whose words hard debiasing puts equally far from every neutral word.
        weat: Tests by name, each with the lists "x", "y", "a" and "b".
        sources: Where each list came from, for the report.
    """

    groups: list[str]
    defining: list[list[str]]
    neutral: list[str]
    keep: list[str] = field(default_factory=list)
    equalize: list[list[str]] = field(default_factory=list)
    weat: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        words, sets = 'a list such as ["a", "b"]', 'lists such as [["she", "he"]]'
        shapes = dict.fromkeys(["groups", "neutral", "keep"], ("[", words))
        shapes |= dict.fromkeys(["defining", "equalize"], ("[[", sets))
        shapes |= {"weat": ("{{[", "tables of lists"), "sources": ("{", "a table of strings")}
        for name, (shape, expected) in shapes.items():
            if not _has_shape(value := getattr(self, name), shape):
                raise DataError(f"{name} must be {expected}, not {show(value)}")
        if len(self.groups) < 2:
            raise DataError(f"groups must name two or more groups, not {show(self.groups)}")
        for name in ("defining", "neutral"):
            if not getattr(self, name):
                raise DataError(f"{name} is empty: give it some words")
        for entry in self.defining:
            if len(entry) != len(self.groups):
                raise DataError(
                    f"defining has {show(entry)}: give one word for each of {self.groups}"
                )
        for name, test in self.weat.items():
            if sorted(test) != ["a", "b", "x", "y"]:
                raise DataError(
                    f"weat {name!r} must have the lists x, y, a and b, not {list(test)}"
                )
        if both := set(self.neutral) & set(self._own_words()):
            raise DataError(
                f"neutral overlaps the groups' own words in {min(both)!r}: keep it in one"
            )

    def _own_words(self) -> list[str]:
        return [word for entry in (self.keep, *self.defining, *self.equalize) for word in entry]

    def _lowered(self) -> Self:
        def lower(value: Any) -> Any:
            if isinstance(value, dict):
                return {name: lower(item) for name, item in value.items()}
            return value.lower() if isinstance(value, str) else list(map(lower, value))

        names = ["defining", "neutral", "keep", "equalize", "weat"]
        return replace(self, **{name: lower(getattr(self, name)) for name in names})


def _has_shape(value: object, shape: str) -> bool:
    """Whether `value` is strings, within the dicts and lists that `shape` opens."""
    if not shape:
        return isinstance(value, str)
    if shape[0] == "{":
        return isinstance(value, dict) and all(_has_shape(v, shape[1:]) for v in value.values())
    return isinstance(value, list | tuple) and all(_has_shape(item, shape[1:]) for item in value)


def load_lists(path: StrPath | None = None) -> Lists:
    """Read a UTF-8 TOML file of up to 16 MiB; by default, the built-in English gender lists."""
    path = BUILT_IN if path is None else path
    require(path, str | os.PathLike, "Lists, or the path of a TOML file")
    with file_errors("read"), Path(path).open("rb") as file:
        content = file.read(_MAX_BYTES + 1)
    try:
        if len(content) > _MAX_BYTES:
            raise DataError(f"a file of lists may have {_MAX_BYTES} bytes")
        given = tomllib.loads(content.decode("utf-8-sig"))
        names = [entry.name for entry in fields(Lists)]
        if unknown := given.keys() - names:
            raise DataError(f"there is no key {min(unknown)!r}: use {', '.join(names)}")
        required: dict[str, Any] = {"groups": [], "defining": [], "neutral": []}
        return Lists(**required | given)
    except UnicodeDecodeError as error:
        raise DataError(f"{path}: save the file as UTF-8 ({error})") from None
    except (DataError, tomllib.TOMLDecodeError, RecursionError) as error:
        raise DataError(f"{path}: {error}") from None
