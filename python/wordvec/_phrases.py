"""How a corpus learns phrases."""

import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal

from . import _native
from ._errors import SettingError, show


@dataclass(frozen=True, kw_only=True)
class Phrases:
    """Settings for `Corpus(..., phrases=...)`. Pairs are scored and joined as gensim does it.

    Args:
        min_count: Pairs that occur fewer times are never joined.
        threshold: A pair is joined if it scores above this: by default 10, or 0.5 under "npmi".
        scoring: Mikolov's score, or normalised pointwise mutual information, from -1 to 1.
        connectors: Words that may stand inside a phrase but not at its ends: `bank_of_america`.
        passes: How often to learn and join. A second pass finds `new_york_city`.
    """

    min_count: int = 5
    threshold: float | None = None
    scoring: Literal["mikolov", "npmi"] = "mikolov"
    connectors: Collection[str] = ()
    passes: int = 1

    def __post_init__(self) -> None:
        if isinstance(self.connectors, Iterable) and not isinstance(self.connectors, str):
            object.__setattr__(self, "connectors", tuple(sorted(self.connectors, key=str)))
        _native.phrase_options(self)


def plain_options(phrases: object) -> object:
    """The `phrases` argument of a corpus, as the core reads it from JSON."""
    if isinstance(phrases, Phrases):
        return json.loads(_native.phrase_options(phrases))
    if phrases is None or isinstance(phrases, bool):
        return {} if phrases else None
    raise SettingError(f"phrases must be True, False or a wordvec.Phrases, not {show(phrases)}")
