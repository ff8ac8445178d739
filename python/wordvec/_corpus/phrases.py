"""How a corpus learns phrases, and hands them to another."""

from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass
from typing import Literal, TypeAlias

from wordvec import _native
from wordvec._base.errors import SettingError, show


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
        _native.check_phrases(asdict(self))


class LearntPhrases(dict[str, float]):
    """Phrases with their scores, and the rules by which another corpus can join them."""

    def __init__(self, rules: _native.PhraseRules | None) -> None:
        super().__init__(rules.scores() if rules else ())
        self._rules = rules

    def rules(self) -> _native.PhraseRules | None:
        if self != LearntPhrases(self._rules):
            raise SettingError("learnt phrases cannot be edited: learn them with other settings")
        return self._rules


PhraseSource: TypeAlias = bool | Phrases | dict[str, float]


def plain_options(phrases: object) -> object:
    """How a corpus is to learn phrases. None if it learns none."""
    if isinstance(phrases, Phrases):
        return asdict(phrases)
    if phrases is None or isinstance(phrases, bool | LearntPhrases):
        return {} if phrases is True else None
    expected = "True, False, a wordvec.Phrases, or the .phrases of a corpus or a model"
    raise SettingError(f"phrases must be {expected}, not {show(phrases)}")
