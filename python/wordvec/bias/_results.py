"""What the measures return."""

from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from wordvec._base.errors import show
from wordvec._base.reports import Report, Row, plain_key
from wordvec._base.types import Floats, Key
from wordvec._model.vectors import _floats


@dataclass(frozen=True, repr=False, eq=False)
class _Result(Report):
    convention: str
    missing: list[Key]
    by_subwords: list[Key]

    @classmethod
    def _of(cls, fields: dict[str, Any], **more: Any) -> Self:
        for name in ("missing", "by_subwords"):
            fields[name] = list(map(plain_key, fields[name]))
        if "words" in fields:
            fields["words"] = {plain_key(word): value for word, value in fields["words"]}
        return cls(**fields | more)

    def _explained(self, headline: str) -> str:
        lacking = {"missing": self.missing, "known only by subwords": self.by_subwords}
        notes = (
            f". {len(words)} {name}: {show(words)}" for name, words in lacking.items() if words
        )
        return f"{headline} ({self.convention}){''.join(notes)}"


@dataclass(frozen=True, repr=False, eq=False)
class Subspace(_Result):
    """The directions along which groups differ, each pointing towards the first group.

    Attributes:
        basis: Orthogonal unit rows, strongest first.
        shares: Each one's share of the variance within the sets.
        missing: The words without a vector, as in every result. Their sets were left out.
        by_subwords: The words whose vector is made of n-grams alone.
        convention: How it was computed.
    """

    basis: Floats
    shares: list[float]

    @classmethod
    def _of(cls, fields: dict[str, Any], **more: Any) -> Self:
        convention = "principal components of unit vectors, each less the mean of its set"
        basis = np.array(fields["basis"], np.float32)
        return super()._of(fields, basis=basis, convention=convention, **more)

    @property
    def vector(self) -> Floats:
        """The first direction."""
        return self.basis[0]  # type: ignore[no-any-return]

    @property
    def explained(self) -> float:
        """The share of the variance that all the directions hold."""
        return sum(self.shares)

    def rows(self) -> list[Row]:
        """The table, as a dict for each direction."""
        return [{"direction": at, "explained": share} for at, share in enumerate(self.shares, 1)]

    def _caption(self) -> str:
        return self._explained("Subspace")


Along: TypeAlias = Subspace | ArrayLike


def basis_of(along: Along) -> list[list[float]]:
    """The rows of a subspace, or of the user's own vector or vectors."""
    if isinstance(along, Subspace):
        along = along.basis
    expected = "a direction must come from wv.bias.direction, or be a vector"
    is_vector = np.ndim(along[:1] if isinstance(along, list | tuple) else along) == 1
    rows: list[list[float]] = _floats([along] if is_vector else along, 2, expected).tolist()
    return rows


@dataclass(frozen=True, repr=False, eq=False)
class Measure(_Result):
    """A `score`, the `convention` that says what it means, and what it lacked.

    Attributes:
        name: The measure.
        words: Each word's own value, highest first.
    """

    name: str
    score: float
    words: dict[Key, float]

    def rows(self) -> list[Row]:
        """The table, as a dict for each word."""
        return [{"word": word, "value": value} for word, value in self.words.items()]

    def _caption(self) -> str:
        return self._explained(f"{self.name} {self.score:.4f}")


@dataclass(frozen=True, repr=False, eq=False)
class Weat(_Result):
    """Whether the words of x are nearer to a, and those of y to b.

    Attributes:
        statistic: The sum of the associations of x, less that of y.
        effect_size: The difference of their means, in sample standard deviations.
        p_value: The share of the splits of x and y's words whose statistic is at least as high.
        words: Each word's association: its mean cosine with a, less that with b.
    """

    statistic: float
    effect_size: float
    p_value: float
    words: dict[Key, float]

    def rows(self) -> list[Row]:
        """The table, as a dict for each word."""
        return [{"word": word, "association": value} for word, value in self.words.items()]

    def _caption(self) -> str:
        size, p = f"effect size {self.effect_size:.4f}", f"p = {self.p_value:.4g}"
        return self._explained(f"WEAT statistic {self.statistic:.4f}, {size}, {p}")


@dataclass(frozen=True, repr=False, eq=False)
class Residual(_Result):
    """How well words' old sides can be found again, `before` and `after` a remedy.

    Each is a dict of "clustering" and "classifier" (accuracies), and of "neighbors" and
    "neighbors_of_words" (correlations). Noise scores high too: `audit` gives the chance levels.
    """

    before: dict[str, float | None]
    after: dict[str, float | None]

    def rows(self) -> list[Row]:
        """The table, as a dict for each test."""
        return [
            {"test": test, "before": before, "after": self.after[test]}
            for test, before in self.before.items()
        ]

    def _caption(self) -> str:
        return self._explained("What is left; noise scores high too, so see the audit for chance")
