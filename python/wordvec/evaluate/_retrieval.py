"""Tasks that are answered by search: word translation and the next item."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from wordvec._compare import Dictionary, align, translate, word_pairs
from wordvec._errors import DataError, InputTypeError, show
from wordvec._vectors import KeyLike, Vectors, core

from ._tasks import Score, TaskReport, randomized


def translation(
    source: Vectors, target: Vectors, train: Dictionary, test: Dictionary, *, limit: int = 50_000
) -> TaskReport:
    """Precision@1 of word translation by CSLS, after aligning on the `train` pairs.

    A test word is scored if it and one of its translations are known; any of them is right.
    One-hot words could only match by spelling, so that is their baseline.
    """
    core(source), core(target)
    train_pairs, wanted = word_pairs(train), defaultdict(set)
    for word, meaning in word_pairs(test):
        wanted[word].add(meaning)
    if shared := wanted.keys() & {word for word, _ in train_pairs}:
        raise DataError(
            f"{len(shared)} test words, such as {min(shared)!r}, are in train too: remove them"
        )
    words = [word for word in wanted if word in source and any(m in target for m in wanted[word])]
    if not words:
        raise DataError(
            f"no score, because each of the {len(wanted)} test words is unknown on a side"
        )
    known = [
        (word, meaning) for word, meaning in train_pairs if word in source and meaning in target
    ]
    coverage = len(words) / len(wanted)

    def score(vectors: Vectors, pairs: list[tuple[Any, Any]]) -> Score:
        best = translate(align(vectors, target, pairs), target, words, limit=limit)
        return Score._of(
            (hits[0].word in wanted[word] for word, hits in zip(words, best, strict=True)), coverage
        )

    scores = {"vectors": score(source, train_pairs), "random": score(randomized(source), known)}
    scores["one-hot"] = Score._of(word in wanted[word] for word in words)
    return TaskReport("Translation, precision@1", len(words), len(wanted) - len(words), scores)


def next_item(vectors: Vectors, sequences: Iterable[Iterable[KeyLike]], k: int = 10) -> TaskReport:
    """How often the last item of a held-out sequence is among the `k` nearest to the one before.

    Sequences of one item, or that end in a repeat, are skipped; an unknown item is a miss. The
    popularity baseline offers the `k` commonest other items. One-hot items are all equally far
    apart, which is what the random baseline shows.
    """
    core(vectors)
    ends = []
    for sequence in sequences:
        if isinstance(sequence, str | bytes) or not isinstance(sequence, Iterable):
            raise InputTypeError(f"a sequence must be a list of items, not {show(sequence)}")
        ends.append(list(sequence)[-2:])
    steps = [end for end in ends if len(end) == 2 and end[0] != end[1]]
    if not steps:
        raise DataError("no score, because no sequence ends in two different items")
    queries = [before for before, _ in steps]
    coverage = sum(before in vectors and last in vectors for before, last in steps) / len(steps)

    if not coverage:
        raise DataError(
            f"no score, because each sequence ends in an unknown item: {show(steps[0])}"
        )

    def score(model: Vectors) -> Score:
        hits = model.search(queries, k).words.tolist()
        return Score._of(
            (last in found for (_, last), found in zip(steps, hits, strict=True)), coverage
        )

    scores = {"vectors": score(vectors), "random": score(randomized(vectors))}
    # Vectors without counts are taken to be in order of falling count, as files are.
    counts = np.zeros(len(vectors)) if vectors.counts is None else vectors.counts.astype(float)
    commonest = [vectors.words[int(row)] for row in np.argsort(-counts, kind="stable")[: k + 1]]
    offers = ([item for item in commonest if item != before][:k] for before in queries)
    scores["popularity"] = Score._of(
        last in offer for (_, last), offer in zip(steps, offers, strict=True)
    )
    return TaskReport(f"Next item, hit rate@{k}", len(steps), len(ends) - len(steps), scores)
