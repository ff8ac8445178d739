"""Searching for settings against the caller's own score."""

import math
import random
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

from wordvec._base.errors import (
    DataError,
    DivergenceError,
    InputTypeError,
    NoPairsError,
    SettingError,
    WordvecWarning,
    require,
    show,
)
from wordvec._base.reports import Report, Row
from wordvec._base.running import running
from wordvec._corpus.corpus import Corpus, Source
from wordvec._model.vectors import Vectors
from wordvec._train.fitting import EpochEnd, Fitter

# The settings that matter most, each with how many times smaller or larger it may become.
_FACTORS = {"dim": 3, "window": 4, "negatives": 4, "epochs": 4, "lr": 4, "sample": 30, "x_max": 10}


class Trial(NamedTuple):
    """One trainer that was tried, its score, and the seconds that it took."""

    trainer: Fitter[Any]
    score: float
    seconds: float


@dataclass(frozen=True, repr=False)
class Tuning(Report):
    """What `tune` found.

    Attributes:
        trainer: The trainer that scored highest.
        model: Its vectors, or its classifier.
        score: Its score. This is too high, because the same data chose the settings, so check
            it on other data.
        trials: All that finished, in order. The first is the trainer that was given.
    """

    trainer: Fitter[Any]
    model: Any
    score: float
    trials: list[Trial]

    @property
    def vectors(self) -> Vectors:
        """The model's word vectors."""
        return self.model if isinstance(self.model, Vectors) else self.model.vectors

    def rows(self) -> list[Row]:
        """The table, as a dict for each trial, best first."""
        ranked = sorted(self.trials, key=lambda trial: -trial.score)
        return [
            {"score": t.score, "seconds": t.seconds, "trainer": repr(t.trainer)} for t in ranked
        ]

    def _caption(self) -> str:
        return f"{len(self.trials)} trials: from {self.trials[0].score:.4g} to {self.score:.4g}"


def tune(
    trainer: Fitter[Any],
    source: Source,
    *,
    score: Callable[[Any], float],
    seconds: float = 60,
    threads: int | None = None,
) -> Tuning:
    """Search for the settings that score highest, by random steps from the best so far.

    Args:
        trainer: Where the search starts. Settings that differ from their defaults stay as they are.
        source: Anything that `fit` takes as text. It is read once.
        score: A function from the vectors, or the classifier, to a number, where more is better.
        seconds: When to stop. The first trial always finishes.
        threads: By default, all cores.

    Returns:
        The best trainer, its model, and all trials.

    Raises:
        DataError: `score` gives anything but a finite number.

    Examples:
        >>> def score(v):
        ...     return v.similarity("file", "path") - v.similarity("file", "integer")
        >>> found = wv.tune(wv.CBOW(dim=20), "corpus.txt", score=score, seconds=2)
        >>> found.score >= found.trials[0].score
        True
    """
    require(trainer, Fitter, "a trainer such as wv.SkipGram()")
    if not callable(score):
        raise InputTypeError(f"score must be a function of the model, not {show(score)}")
    if not isinstance(seconds, Real) or not 0 <= seconds < math.inf:
        raise SettingError(f"seconds must be a number that is not negative, not {show(seconds)}")
    deadline = time.monotonic() + seconds
    with running(threads=threads):
        corpus = Corpus._of(trainer._read(source))
    trials: list[Trial] = []

    def stop_late(epoch: EpochEnd) -> None:
        if trials and time.monotonic() > deadline:
            raise TimeoutError

    def attempt(candidate: Fitter[Any]) -> Any:
        start = time.monotonic()
        model = candidate.fit(corpus, threads=threads, progress=False, on_epoch=stop_late)
        value = score(model)
        if not isinstance(value, Real) or not math.isfinite(value):
            raise DataError(f"score must give a finite number, not {show(value)}")
        trials.append(Trial(candidate, float(value), time.monotonic() - start))
        return model

    model = attempt(trainer)
    best, first = trials[0], model.settings
    given = trainer._changed()
    rng = random.Random(trainer.seed)
    while time.monotonic() < deadline and (moves := _moves(model.settings, first, given, rng)):
        # Only what has been moved is set, so the trainer still chooses the rest to suit it.
        settings = best.trainer.settings | rng.choice(moves) | rng.choice(moves) | given
        with (
            suppress(DivergenceError, NoPairsError, SettingError, TimeoutError),
            warnings.catch_warnings(action="ignore", category=WordvecWarning),
        ):
            found = attempt(type(trainer)(**settings))
            if trials[-1].score > best.score:
                best, model = trials[-1], found
    return Tuning(best.trainer, model, best.score, trials)


def _moves(
    now: dict[str, Any], first: dict[str, Any], given: dict[str, Any], rng: random.Random
) -> list[dict[str, Any]]:
    """A random change to each setting that matters much, and was not given."""
    moves: list[dict[str, Any]] = []
    for name, factor in _FACTORS.items():
        if now.get(name) and first.get(name):
            value = now[name] * factor ** rng.gauss(sigma=0.6)
            value = min(max(value, first[name] / factor), first[name] * factor)
            moves.append({name: max(round(value), 1) if isinstance(now[name], int) else value})
    if now["model"] == "retriever":
        moves.append({"mix": round(rng.random(), 2)})
    if now["model"] == "supervised":
        minn, maxn = rng.choice([(0, 0), (1, 4), (2, 5), (3, 6)])
        moves += [{"word_ngrams": rng.randint(1, 3)}, {"minn": minn, "maxn": maxn}]
        moves.append({"loss": rng.choice(["softmax", "one-vs-all", "hinge"]), "lr": None})
    return [move for move in moves if next(iter(move)) not in given]
