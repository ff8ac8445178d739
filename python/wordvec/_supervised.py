"""Training classifiers, and searching for their settings."""

import math
import random
import time
import warnings
from typing import Any

from . import _native
from ._classifier import Classifier
from ._corpus import Corpus, Source, read, read_like
from ._errors import DivergenceError, SettingError, WordvecWarning, show
from ._fitting import EpochEnd, Fitter
from ._progress import running

_NGRAM_SIZES = [(0, 0), (1, 4), (2, 5), (3, 6)]


class Classifying(Fitter[Classifier]):
    """What `Supervised` does beyond having settings."""

    def tune(
        self, train: Source, valid: Source, seconds: float = 60, *, threads: int | None = None
    ) -> Classifier:
        """Search the settings that were left open, and give the classifier that tests best.

        Args:
            train: What each candidate is trained on.
            valid: Other labelled texts, which choose among them by precision at 1. That score is
                then hopeful, so test the result on a third set.
            seconds: When to stop. The first candidate, with the defaults, always finishes.
            threads: By default, all cores.

        Returns:
            The best classifier. Its `settings` repeat it.

        Raises:
            DataError: A source has no labels.
        """
        if not isinstance(seconds, int | float) or not 0 <= seconds < math.inf:
            raise SettingError(
                f"seconds must be a number that is not negative, not {show(seconds)}"
            )
        deadline = time.monotonic() + seconds

        def stop_late(epoch: EpochEnd) -> None:
            if time.monotonic() > deadline:
                epoch.stop()

        with running(threads=threads) as run:
            train = Corpus._of(self._read(train, run))
            best = self.fit(train, threads=threads)
            valid = Corpus._of(best._read(valid, run))
        best_score = best.test(valid).precision
        given = {name: value for name, value in self.settings.items() if value is not None}
        rng = random.Random(self.seed)
        with warnings.catch_warnings(action="ignore", category=WordvecWarning):
            while time.monotonic() < deadline:
                settings = best.settings | _move(best.settings, rng) | given
                del settings["model"]
                try:
                    candidate = type(self)(**settings).fit(
                        train, threads=threads, progress=False, on_epoch=stop_late
                    )
                except (DivergenceError, SettingError):
                    continue
                is_whole = len(candidate.history) == settings["epochs"]
                if is_whole and (score := candidate.test(valid).precision) > best_score:
                    best, best_score = candidate, score
        return best

    def _read(self, source: Source, run: _native.Run) -> _native.Corpus:
        is_like_fasttext = self.weighting == "mean" or (
            self.weighting is None and self.lr is not None
        )
        return read(source, run) if is_like_fasttext else read_like(source, run, tokenizer="words")

    def _result(self, native: Any) -> Classifier:
        return Classifier(native)


def _move(settings: dict[str, Any], rng: random.Random) -> dict[str, Any]:
    """A random change to one or two of the settings that matter most."""
    minn, maxn = rng.choice(_NGRAM_SIZES)
    loss = rng.choice(["softmax", "one-vs-all", *["hinge"] * (settings["weighting"] == "tfidf")])
    # The hinge's slope has no bound, so it takes far smaller steps.
    scale = {(True, False): 1 / 20, (False, True): 20}.get(
        (loss == "hinge", settings["loss"] == "hinge"), 1
    )
    moves: list[dict[str, Any]] = [
        {"lr": settings["lr"] * 2 ** rng.gauss()},
        {"epochs": max(1, round(settings["epochs"] * 2 ** rng.gauss(sigma=0.7)))},
        {"word_ngrams": rng.randint(1, 3)},
        {"minn": minn, "maxn": maxn},
        {"loss": loss, "lr": settings["lr"] * scale},
    ]
    return rng.choice(moves) | rng.choice(moves)
