"""The result of a downstream task."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from wordvec import _native
from wordvec._base.reports import Report, Row
from wordvec._model.vectors import Vectors


class Score(NamedTuple):
    """A share of right answers, its 95% interval, and the share of inputs that had a vector."""

    score: float
    interval: tuple[float, float]
    coverage: float | None

    @classmethod
    def _of(cls, outcomes: Iterable[object], coverage: float | None = None) -> Self:
        right = list(map(bool, outcomes))
        return cls(
            sum(right) / len(right), _native.share_interval(sum(right), len(right)), coverage
        )


@dataclass(frozen=True, repr=False)
class TaskReport(Report):
    """Models and baselines on one task; `report["vectors"]` or `report["random"]` is a `Score`."""

    task: str
    scored: int
    skipped: int
    scores: Mapping[str, Score]

    def __getitem__(self, name: str) -> Score:
        return self.scores[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.scores)

    def rows(self) -> list[Row]:
        """The table, as a dict for each model and baseline."""
        return [{"model": name, **score._asdict()} for name, score in self.scores.items()]

    def _caption(self) -> str:
        return f"{self.task}: {self.scored:,} scored, {self.skipped:,} skipped"


def randomized(vectors: Vectors, seed: int = 1) -> Vectors:
    """The same words with random vectors: what identity alone is worth."""
    shape = len(vectors), vectors.dim
    return Vectors(vectors.words, np.random.default_rng(seed).standard_normal(shape, np.float32))
