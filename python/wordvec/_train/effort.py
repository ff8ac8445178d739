"""Training in one call."""

import os
import sys
from typing import Any, Literal, TypeAlias

from wordvec import _native
from wordvec._base.errors import SettingError, show
from wordvec._base.running import running
from wordvec._corpus.corpus import Corpus, Source, read, read_documents
from wordvec._model.vectors import Vectors
from wordvec._train.fitting import TRAINERS, native_init

Effort: TypeAlias = Literal["quick", "good", "best"]
EFFORTS = ("quick", "good", "best")


def train(
    source: Source, effort: Effort = "good", *, seed: int | None = None, **how: Any
) -> Vectors:
    """Train vectors of words or items, with a trainer and settings that are chosen from the corpus.

    It first says on standard error what it chose and about how long that takes, unless `progress`
    is False. The result's `settings` repeat the run.

    Args:
        source: Anything that `Trainer.fit` takes as text.
        effort: "quick" beats word2vec's skip-gram in a small part of its time. "good" takes
            about five times as long, and "best" twice as long again.
        seed: The start of all random streams; by default 1.
        **how: The other arguments of `Trainer.fit`, such as `threads` or `checkpoint`. With
            `init`, the trainer that made those vectors goes on, if it can.

    Returns:
        The vectors. With "good" and "best", words of prose that were not seen get one too.
        Sequences of items get a `Recommender`'s.

    Raises:
        DataError: The source has too little text.

    Examples:
        >>> v = wv.train("corpus.txt", effort="quick")
        >>> v.settings["model"]
        'cbow'
    """
    return _train(source, effort, seed, how, for_documents=False)


def train_documents(
    source: Source, effort: Effort = "good", *, seed: int | None = None, **how: Any
) -> Vectors:
    """Train a vector for each document, to search, cluster or classify them.

    A `Retriever` does it, with settings that are chosen from the corpus. Use `find` to search by
    a text, and `infer` for the vectors of new texts.

    Args:
        source: Anything that `Trainer.fit` takes as text. The documents of a single text file are
            its lines, and several files are keyed by path. A table's `_id` and `title` are
            read too, as BEIR's files have them.
        effort: "quick" gives vectors of 128 numbers, "good" of up to 256, and "best" of up to 512.
        seed: The start of all random streams; by default 1.
        **how: The other arguments of `Trainer.fit`. With `init`, the documents join that model's.

    Returns:
        Unit vectors, keyed by the documents' ids, or else by their positions from 0.

    Raises:
        DataError: The source has no text.

    Examples:
        >>> d = wv.train_documents(wv.Corpus.from_texts(["Cats purr.", "Engines roar."]))
        >>> d.find(["a roaring engine"], k=1).words.tolist()
        [[1]]
    """
    return _train(source, effort, seed, how, for_documents=True)


def _train(
    source: Source, effort: Effort, seed: int | None, how: dict[str, Any], *, for_documents: bool
) -> Vectors:
    if effort not in EFFORTS:
        raise SettingError(f"effort must be one of {', '.join(EFFORTS)}, not {show(effort)}")
    old = native_init(how.get("init"))
    with running(**{name: how.get(name) for name in ("threads", "memory", "progress")}):
        for_documents |= old is not None and old.settings().get("model") == "retriever"
        corpus = (read_documents if for_documents else read)(source, old)
        threads = how.get("threads") or os.cpu_count() or 1
        model, settings, seconds = _native.plan_effort(effort, corpus, old, threads, for_documents)
    if model == "recommender" and old is None and how.get("client") is not None:
        # A cluster cannot count pairs.
        model, settings = "skipgram", {}
    trainer = TRAINERS[model](**settings | ({} if seed is None else {"seed": seed}))
    if how.get("progress") is not False:
        time = f"{seconds / 60:.0f} minutes" if seconds > 100 else f"{max(seconds, 1):.0f} s"
        print(f"{trainer!r} on {corpus.tokens:,} tokens: about {time}", file=sys.stderr)
    # A cluster reads the files for itself.
    return trainer.fit(Corpus._of(corpus) if how.get("client") is None else source, **how)
