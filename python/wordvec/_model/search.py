"""The arguments of questions, and the result of a batch search as arrays."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal, Self, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

from wordvec import _native
from wordvec._base.errors import InputTypeError, show

Method: TypeAlias = Literal["3cosadd", "3cosmul"]
Terms: TypeAlias = Iterable[str | SupportsIndex] | Mapping[Any, float]


def weighted(terms: Terms, sign: int) -> list[tuple[object, float]]:
    """Each word with its weight, which is 1 unless a mapping gives it, times `sign`."""
    if isinstance(terms, Mapping):
        if all(isinstance(weight, Real) for weight in terms.values()):
            return [(word, sign * weight) for word, weight in terms.items()]
    elif isinstance(terms, Iterable) and not isinstance(terms, str):
        return [(word, sign) for word in terms]
    raise InputTypeError(f"expected a list of words or {{word: weight}}, not {show(terms)}")


@dataclass(frozen=True, repr=False)
class Filter:
    """The words that may be hits, as `Vectors.filter` gives them. `len` counts them."""

    _core: _native.Filter

    def __len__(self) -> int:
        return self._core.count()

    def __repr__(self) -> str:
        return f"<Filter of {len(self):,} words>"


def allowed(allow: object) -> object:
    """`allow` as the core takes it."""
    return allow._core if isinstance(allow, Filter) else allow


def only(allow: object, deny: object) -> dict[str, object]:
    """The options of a search that has these filters and no other."""
    usual = {"metric": "dot", "against": "words", "keep_query": False, "deny_each": None}
    return usual | {"allow": allowed(allow), "deny": deny}


@dataclass(frozen=True, eq=False)
class SearchResult:
    """One line of hits for each query, best first. Only the first `found[i]` of line i are real.

    Attributes:
        words: The hits: strings padded with None, or 64-bit ids, masked where they are padding.
        rows: Their rows in `matrix`, padded with -1.
        scores: Their scores, padded with minus infinity.
        found: How many hits each query has; 0 for a missing one.
        missing: The query words that have no vector.
    """

    words: NDArray[Any]
    rows: NDArray[np.int64]
    scores: NDArray[np.float32]
    found: NDArray[np.int64]
    missing: list[str | int]

    @classmethod
    def _pad(
        cls,
        hits: tuple[NDArray[np.int64], NDArray[np.float32], NDArray[np.int64], list[str | int]],
        width: int,
        word_at: Callable[[int], str | int],
    ) -> Self:
        flat_rows, flat_scores, found, missing = hits
        real = np.arange(width) < found[:, None]

        def spread(values: NDArray[Any], padding: object) -> NDArray[Any]:
            lines = np.full(real.shape, padding, values.dtype)
            lines[real] = values
            return lines

        distinct, places = np.unique(flat_rows, return_inverse=True)
        flat_words = _key_array(list(map(word_at, distinct.tolist())), word_at(0))[places]
        words = spread(flat_words, None if flat_words.dtype == object else 0)
        # Any number could be somebody's id, so none can mark the padding.
        if words.dtype != object and not real.all():
            words = np.ma.MaskedArray(words, ~real)
        return cls(words, spread(flat_rows, -1), spread(flat_scores, -np.inf), found, missing)


def _key_array(keys: list[Any], sample: str | int) -> NDArray[Any]:
    """Ids as int64, or as uint64 if they need it; anything else as objects."""
    if isinstance(sample, int):
        if max(keys, default=0) < 2**63:
            return np.array(keys, np.int64)
        if min(keys) >= 0:
            return np.array(keys, np.uint64)
    return np.array(keys, object)
