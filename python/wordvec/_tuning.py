"""Searching for settings against the caller's own score, with Optuna."""

import math
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

from ._corpus import Corpus, Source, read
from ._errors import (
    DataError,
    DivergenceError,
    InputTypeError,
    SettingError,
    WordvecWarning,
    import_extra,
    require,
    show,
)
from ._fitting import EpochEnd, Trainer, describe
from ._progress import running
from ._reports import Report, Row
from ._vectors import Vectors

# The settings that matter most, each with how many times smaller or larger it may become.
_FACTORS = {"dim": 3, "window": 4, "negatives": 4, "epochs": 4, "lr": 4, "sample": 30, "x_max": 10}


class Trial(NamedTuple):
    """One trainer that was tried, its score, and the seconds that it took."""

    trainer: Trainer
    score: float
    seconds: float


@dataclass(frozen=True, repr=False)
class Tuning(Report):
    """What `tune` found.

    Attributes:
        trainer: The trainer that scored highest.
        vectors: Its vectors.
        score: Their score. It is hopeful, since it chose them: check on other data.
        trials: All that finished, in order. The first is the trainer that was given.
    """

    trainer: Trainer
    vectors: Vectors
    score: float
    trials: list[Trial]

    def rows(self) -> list[Row]:
        """The table, as a dict for each trial, best first."""
        ranked = sorted(self.trials, key=lambda trial: -trial.score)
        return [
            {"score": t.score, "seconds": t.seconds, "trainer": repr(t.trainer)} for t in ranked
        ]

    def _caption(self) -> str:
        return f"{len(self.trials)} trials: from {self.trials[0].score:.4g} to {self.score:.4g}"


def tune(
    trainer: Trainer,
    source: Source,
    *,
    score: Callable[[Vectors], float],
    seconds: float = 60,
    threads: int | None = None,
) -> Tuning:
    """Search for the settings that score highest. It needs the extra `tune`.

    Args:
        trainer: Where the search starts. Settings that differ from their defaults stay as they are.
        source: Anything that `fit` takes as text. It is read once.
        score: A function from vectors to a number, where more is better.
        seconds: When to stop. The first trial always finishes.
        threads: By default, all cores.

    Returns:
        The best trainer, its vectors, and all trials.

    Raises:
        DataError: `score` gives anything but a finite number.

    Examples:
        >>> def score(v):
        ...     return v.similarity("file", "path") - v.similarity("file", "integer")
        >>> found = wv.tune(wv.CBOW(dim=20), "corpus.txt", score=score, seconds=2)
        >>> found.score >= found.trials[0].score
        True
    """
    require(trainer, Trainer, "a trainer such as wv.SkipGram(); a classifier has its own tune")
    if not callable(score):
        raise InputTypeError(f"score must be a function of the vectors, not {show(score)}")
    if not isinstance(seconds, Real) or not 0 <= seconds < math.inf:
        raise SettingError(f"seconds must be a number that is not negative, not {show(seconds)}")
    optuna = import_extra("optuna", "tune")
    deadline = time.monotonic() + seconds
    with running(threads=threads) as run:
        corpus = Corpus._of(read(source, run))
    trials: list[Trial] = []

    def stop_late(epoch: EpochEnd) -> None:
        if trials and time.monotonic() > deadline:
            raise _LateError

    def attempt(candidate: Trainer) -> Vectors:
        start = time.monotonic()
        vectors = candidate.fit(corpus, threads=threads, progress=False, on_epoch=stop_late)
        value = score(vectors)
        if not isinstance(value, Real) or not math.isfinite(value):
            raise DataError(f"score must give a finite number, not {show(value)}")
        trials.append(Trial(candidate, float(value), time.monotonic() - start))
        return vectors

    vectors = attempt(trainer)
    best = trials[0]
    start = _open_settings(trainer, vectors.settings)
    space = {name: _around(optuna, name, value) for name, value in start.items()}
    study = _new_study(optuna, trainer.seed)
    study.add_trial(optuna.trial.create_trial(params=start, distributions=space, value=best.score))
    while space and time.monotonic() < deadline:
        asked = study.ask(space)
        try:
            with warnings.catch_warnings(action="ignore", category=WordvecWarning):
                found = attempt(type(trainer)(**trainer.settings | asked.params))
        except DivergenceError:
            study.tell(asked, min(trial.score for trial in trials))
            continue
        except _LateError:
            break
        study.tell(asked, trials[-1].score)
        if trials[-1].score > best.score:
            best, vectors = trials[-1], found
    return Tuning(best.trainer, vectors, best.score, trials)


class _LateError(Exception):
    """Ends a trial at the deadline."""


def _open_settings(trainer: Trainer, used: dict[str, Any]) -> dict[str, Any]:
    """Those that the caller left alone, with the values that the first run had."""
    given = trainer.settings
    names = (s["name"] for s in describe(trainer._model) if given[s["name"]] == s["default"])
    return {name: used[name] for name in names if name in _FACTORS and used[name]}


def _around(optuna: Any, name: str, value: float) -> Any:
    low, high = value / _FACTORS[name], value * _FACTORS[name]
    if isinstance(value, int):
        return optuna.distributions.IntDistribution(max(int(low), 1), int(high), log=True)
    return optuna.distributions.FloatDistribution(
        low, min(high, 1) if name == "sample" else high, log=True
    )


def _new_study(optuna: Any, seed: int) -> Any:
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        sampler = optuna.samplers.TPESampler(seed=seed % 2**32, n_startup_trials=6)
        return optuna.create_study(direction="maximize", sampler=sampler)
    finally:
        optuna.logging.set_verbosity(verbosity)
