"""The word lists of an audit, as a TOML file."""

import json
from dataclasses import dataclass, field

from wordvec import _native
from wordvec._base.errors import DataError, show
from wordvec._base.types import StrPath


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
        _native.check_lists(as_json(self))


def as_json(lists: Lists) -> str:
    """The lists, as the core reads them."""

    def refuse(value: object) -> None:
        raise DataError(f"Lists holds lists and dicts of strings, not {show(value)}")

    return json.dumps(vars(lists), default=refuse)


def load_lists(path: StrPath | None = None) -> Lists:
    """Read a UTF-8 TOML file of up to 16 MiB; by default, the built-in English gender lists.

    Args:
        path: The file.

    Returns:
        The lists.

    Raises:
        DataError: The file is not TOML, or lacks a list.
    """
    return Lists(**_native.load_lists(path))
