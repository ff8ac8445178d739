"""Tasks that are answered by search: word translation, the next item, and documents."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from wordvec import _native
from wordvec._analysis.compare import Dictionary, align, translate, word_pairs
from wordvec._base.errors import DataError, InputTypeError, show
from wordvec._base.reports import Report, Row
from wordvec._base.running import running
from wordvec._base.types import KeyLike, StrPath
from wordvec._corpus.corpus import Corpus
from wordvec._model.vectors import Vectors, core

from ._tasks import Score, TaskReport, randomized


def translation(
    source: Vectors, target: Vectors, train: Dictionary, test: Dictionary, *, limit: int = 50_000
) -> TaskReport:
    """Precision@1 of word translation by CSLS, after aligning on the `train` pairs.

    A test word is scored if it and one of its translations are known; any of them is right.
    One-hot words could only match by spelling, so that is their baseline.

    Args:
        source: The vectors of one language.
        target: Those of the other.
        train: Pairs of a word and its translation, to align on.
        test: Other such pairs, to score.
        limit: Only so many first words of `target` can be answers.

    Returns:
        The precision of the vectors and of the baselines.

    Raises:
        DataError: A test word is in `train` too, or none is known.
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


@dataclass(frozen=True, repr=False)
class NextItemReport(TaskReport):
    """How well `recommend` finds each sequence's last item. Its rows also show simpler rules.

    Attributes:
        recall: The share of sequences whose last item is among the `k` recommended.
        interval: Its 95% interval.
        mrr: The mean of one over that item's rank, with 0 beyond `k`.
        mrr_interval: Its 95% interval.
        coverage: The share of sequences whose last two items have vectors.
        catalog: The share of all items that were recommended at least once.
        popularity: The recall of the `k` commonest items that a sequence has not had yet.
    """

    recall: float
    interval: tuple[float, float]
    mrr: float
    mrr_interval: tuple[float, float]
    coverage: float
    catalog: float
    popularity: float

    def _caption(self) -> str:
        low, high = self.mrr_interval
        mrr = f"MRR {self.mrr:.3f} ({low:.3f} to {high:.3f})"
        return (
            f"{super()._caption()}; recommend has {mrr} and offers {self.catalog:.0%} of the items"
        )


def next_item(
    vectors: Vectors, sequences: Iterable[Iterable[KeyLike]] | Corpus, k: int = 10
) -> NextItemReport:
    """Hide the last item of each sequence, and see how often it is among `k` suggestions.

    The row "recommend" uses all earlier items. "vectors" takes the nearest to the one before,
    "random" does that with random vectors, and "popularity" offers the commonest items.

    Args:
        vectors: The model, which must not have been trained on the hidden items.
        sequences: Lists of items, oldest first, or a `Corpus`. Those of one item, or that end in
            the same item twice, are skipped. An unknown item is a miss.
        k: How many suggestions.

    Returns:
        Recall, mean reciprocal rank and coverage, beside the baselines.

    Raises:
        DataError: No sequence can be scored.
    """
    core(vectors)
    given = _lists(sequences)
    usable = [items for items in given if len(items) >= 2 and items[-2] != items[-1]]
    if not usable:
        raise DataError("no score, because no sequence ends in two different items")
    histories = [items[:-1] for items in usable]
    hidden = [items[-1] for items in usable]
    coverage = sum(items[-2] in vectors and items[-1] in vectors for items in usable) / len(usable)
    if not coverage:
        raise DataError(
            f"no score, because each sequence ends in an unknown item: {show(usable[0][-2:])}"
        )

    def ranks(offers: Iterable[list[Any]]) -> list[int]:
        pairs = zip(hidden, offers, strict=True)
        return [offer.index(item) + 1 if item in offer else 0 for item, offer in pairs]

    def nearest(model: Vectors) -> Score:
        hits = model.search([history[-1] for history in histories], k)
        return Score._of(ranks(hits.words.tolist()), coverage)

    recommended = vectors.recommend(histories, k)
    places = ranks(recommended.words.tolist())
    scores = {
        "vectors": nearest(vectors),
        "random": nearest(randomized(vectors)),
        "popularity": Score._of(ranks(_commonest(vectors, histories, k))),
        "recommend": Score._of(places, coverage),
    }
    reciprocal = np.array([1 / place if place else 0 for place in places])
    mrr = float(reciprocal.mean())
    margin = 1.96 * float(reciprocal.std()) / (len(places) - 1) ** 0.5 if len(places) > 1 else 1
    return NextItemReport(
        f"Next item, hit rate@{k}",
        len(usable),
        len(given) - len(usable),
        scores,
        recall=scores["recommend"].score,
        interval=scores["recommend"].interval,
        mrr=mrr,
        mrr_interval=(max(mrr - margin, 0), min(mrr + margin, 1)),
        coverage=coverage,
        catalog=len(np.unique(recommended.rows[recommended.rows >= 0])) / len(vectors),
        popularity=scores["popularity"].score,
    )


def _lists(sequences: Iterable[Iterable[KeyLike]] | Corpus) -> list[list[Any]]:
    if isinstance(sequences, Corpus):
        return [document.tokens for document in sequences.iter_documents()]
    lists = []
    for sequence in sequences:
        if isinstance(sequence, str | bytes) or not isinstance(sequence, Iterable):
            raise InputTypeError(f"a sequence must be a list of items, not {show(sequence)}")
        lists.append(list(sequence))
    return lists


def _commonest(vectors: Vectors, histories: list[list[Any]], k: int) -> Iterator[list[Any]]:
    # Vectors without counts are taken to be in order of falling count, as files are.
    counts = np.zeros(len(vectors)) if vectors.counts is None else vectors.counts.astype(float)
    rows = np.argsort(-counts, kind="stable")[: k + max(map(len, histories))]
    items = [vectors.words[int(row)] for row in rows]
    for seen in map(set, histories):
        yield list(islice((item for item in items if item not in seen), k))


@dataclass(frozen=True, repr=False)
class RetrievalReport(Report):
    """How well `find` ranks the documents that are relevant. Each score is a mean over queries.

    Attributes:
        k: The hits that were scored for each query.
        ndcg: Their relevance, where later ones count less, as a share of the most they could have.
        interval: Its 95% interval.
        recall: The share of a query's relevant documents that are among them.
        scored: The queries that have a relevant document.
        skipped: The others.
    """

    k: int
    ndcg: float
    interval: tuple[float, float]
    recall: float
    scored: int
    skipped: int

    def rows(self) -> list[Row]:
        """The table, as one dict."""
        return [{name: value for name, value in vars(self).items() if name != "k"}]

    def _caption(self) -> str:
        return f"Retrieval of the first {self.k}"


def retrieval(
    documents: Vectors,
    queries: StrPath,
    qrels: StrPath,
    k: int = 10,
    *,
    encoding: str | None = None,
) -> RetrievalReport:
    """Score `find` against people's judgements, in the files of a BEIR or TREC collection.

    Args:
        documents: A model of the collection's documents, keyed by their ids.
        queries: A table with an `_id` and a `text` for each query.
        qrels: A table with a `query-id`, a `corpus-id` and a `score`, which is above 0 for a
            relevant document. As in `trec_eval`, a document gains its score.
        k: How many hits are scored.
        encoding: That of the files, if it is not UTF-8.

    Returns:
        nDCG with its interval, and recall.

    Raises:
        DataError: The judgements are not of these queries and documents.
    """
    layout = {"encoding": encoding}
    with running():
        found = _native.retrieval(core(documents), (queries, layout), (qrels, layout), k)
    found["interval"] = tuple(found["interval"])
    return RetrievalReport(k, **found)
