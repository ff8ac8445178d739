"""Analogies and word similarity. The core scores them; this gives the results their types."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wordvec import _native
from wordvec._base.errors import DataError, InputTypeError, show
from wordvec._base.reports import Report, Row, plain_key
from wordvec._base.running import running
from wordvec._base.types import Key, StrPath
from wordvec._model.search import Method
from wordvec._model.vectors import Vectors, core

from ._sets import ANALOGIES, SIMILARITIES, Layout, locate


class Tally(NamedTuple):
    """The counts of a group of questions, and their accuracy; None if none was scored."""

    accuracy: float | None
    interval: tuple[float, float] | None
    correct: int
    scored: int
    skipped: int


class Mistake(NamedTuple):
    """`a` is to `b` as `c` is to `expected`, but the vectors gave `answer`."""

    section: str
    a: str
    b: str
    c: str
    expected: str
    answer: Key | None


def _policy(limit: int | None, case_sensitive: bool) -> str:
    words = "all words" if limit is None else f"the first {limit:,} words"
    return f"{words}, case {'kept' if case_sensitive else 'ignored'}"


@dataclass(frozen=True, repr=False)
class _Scored(Report):
    interval: tuple[float, float]
    scored: int
    skipped: int
    limit: int | None
    case_sensitive: bool

    @property
    def coverage(self) -> float:
        """The share of the set whose words are all known."""
        return self.scored / (self.scored + self.skipped)


@dataclass(frozen=True, repr=False)
class AnalogyReport(_Scored):
    """The accuracy on the `scored` questions, with its 95% `interval`.

    Attributes:
        sections: Each section's `Tally`, by name.
        semantic: That of the sections whose names do not start with "gram".
        syntactic: That of those whose names do.
        mistakes: Every wrong answer.
    """

    accuracy: float
    correct: int
    sections: dict[str, Tally]
    semantic: Tally
    syntactic: Tally
    mistakes: list[Mistake]
    method: str

    def rows(self) -> list[Row]:
        """The table, as a dict for each section and for the totals."""
        total = Tally(self.accuracy, self.interval, self.correct, self.scored, self.skipped)
        totals = {"semantic": self.semantic, "syntactic": self.syntactic, "all": total}
        groups = [*self.sections.items(), *totals.items()]
        return [{"section": name, **tally._asdict()} for name, tally in groups]

    def _caption(self) -> str:
        return f"Analogies by {self.method}: {_policy(self.limit, self.case_sensitive)}"


@dataclass(frozen=True, repr=False)
class SimilarityReport(_Scored):
    """The correlations of cosines with ratings on the `scored` pairs; `interval` is Spearman's.

    Attributes:
        preamble: The titles and header that stood before the first pair.
    """

    spearman: float
    pearson: float
    preamble: list[str]

    def rows(self) -> list[Row]:
        """The table, as one dict."""
        names = ["spearman", "interval", "pearson", "scored", "skipped"]
        return [{name: getattr(self, name) for name in names}]

    def _caption(self) -> str:
        passed = f"; passed over {show(self.preamble)}" if self.preamble else ""
        return f"Word similarity: {_policy(self.limit, self.case_sensitive)}{passed}"


def _tally(fields: dict[str, Any]) -> Tally:
    tally = Tally._make(fields[name] for name in Tally._fields)
    return tally._replace(interval=fields["interval"] and tuple(fields["interval"]))


def _common(fields: dict[str, Any]) -> dict[str, Any]:
    counts = {"scored": fields["scored"], "skipped": fields["skipped"]}
    return {"interval": tuple(fields["interval"]), **counts, **fields["policy"]}


def analogies(
    vectors: Vectors,
    path: StrPath = "google",
    limit: int | None = None,
    case_sensitive: bool = False,
    *,
    method: Method = "3cosadd",
    **layout: Unpack[Layout],
) -> AnalogyReport:
    """Score analogy questions. Only the exact word counts, and a, b and c are never answers.

    Args:
        vectors: The model.
        path: "google", or a file of `a b c d` lines in sections that start with `: name`.
        limit: Only this many first words are known, and possible answers.
        case_sensitive: If false, the first row stands for all spellings of its word.
        method: "3cosadd" or "3cosmul".
        **layout: How a file is read: `separator`, `header`, `encoding` and `missing`, as for
            `Corpus`; and `word_columns`, the four columns of a, b, c and d.

    Returns:
        The accuracy with its interval, by section, and every mistake.

    Raises:
        DataError: A row is no question, or no question has only known words.
    """
    policy = {"limit": limit, "case_sensitive": case_sensitive}
    file = locate(path, ANALOGIES, **layout)
    with running():
        (found,) = _native.analogies([core(vectors)], file, method, policy)
    sections: dict[str, Tally] = {}
    for index, (name, tally) in enumerate(found["sections"], 1):
        sections[f"{name} ({index})" if name in sections else name] = _tally(tally)
    mistakes = [
        Mistake._make([wrong["section"], *wrong["question"], plain_key(wrong["answer"])])
        for wrong in found["mistakes"]
    ]
    return AnalogyReport(
        **_common(found),
        **{name: found[name] for name in ("accuracy", "correct", "method")},
        sections=sections,
        semantic=_tally(found["semantic"]),
        syntactic=_tally(found["syntactic"]),
        mistakes=mistakes,
    )


def similarity(
    vectors: Vectors,
    path: StrPath = "wordsim353",
    limit: int | None = None,
    case_sensitive: bool = False,
    **layout: Unpack[Layout],
) -> SimilarityReport:
    """Score how well cosines follow people's ratings.

    Args:
        vectors: The model.
        path: "wordsim353", "simlex999", or a file with two words and a rating on each line.
        limit: Only this many first words are known.
        case_sensitive: If false, the first row stands for all spellings of its word.
        **layout: How a file is read: `separator`, `header`, `encoding` and `missing`, as for
            `Corpus`; and `rating_column` and the two `word_columns`, where others could be meant.

    Returns:
        The correlations, with an interval.

    Raises:
        DataError: A row is no rated pair, or fewer than three are known.
    """
    policy = {"limit": limit, "case_sensitive": case_sensitive}
    file = locate(path, SIMILARITIES, **layout)
    with running():
        (found,) = _native.word_similarity([core(vectors)], file, policy)
    own = {name: found[name] for name in ("spearman", "pearson", "preamble")}
    return SimilarityReport(**_common(found), **own)


class _SentenceReport(SimilarityReport):
    def _caption(self) -> str:
        return "Sentence similarity" + (
            f"; passed over {show(self.preamble)}" * bool(self.preamble)
        )


def sentences(
    vectors: Vectors | Callable[[list[str]], ArrayLike],
    path: StrPath,
    *,
    text_columns: Sequence[str] | None = None,
    **layout: Unpack[Layout],
) -> SimilarityReport:
    """Score how well the cosines of whole texts follow people's ratings.

    Args:
        vectors: A model, whose `embed` or `infer` is used, or any function from texts to a matrix.
        path: A table with two texts and a rating in each row. A pair is skipped if one of its texts
            has no known word.
        text_columns: The columns of the two texts, where others could be meant.
        **layout: As for `similarity`.

    Returns:
        The correlations, with an interval.

    Raises:
        DataError: A row is not a rated pair, or fewer than three pairs can be scored.
    """
    if not callable(vectors):
        is_of_documents = core(vectors).word_vectors() is not None
        vectors = vectors.infer if is_of_documents else vectors.embed
    function = vectors

    def embed(texts: list[str]) -> NDArray[np.float32]:
        rows = np.ascontiguousarray(function(texts), np.float32)
        if rows.ndim != 2 or len(rows) != len(texts):
            raise DataError(f"expected a row for each of {len(texts)} texts, not {rows.shape}")
        return rows

    with running():
        found = _native.sentence_similarity(
            embed, locate(path, {}, **layout | {"word_columns": text_columns})
        )
    own = {name: found[name] for name in ("spearman", "pearson", "preamble")}
    return _SentenceReport(**_common(found), **own)


@dataclass(frozen=True, repr=False)
class SideBySide(Report):
    """Several models on the questions that they all cover, each against the first."""

    _rows: list[Row]
    _matching: str

    def rows(self) -> list[Row]:
        """The table, as a dict for each set and model."""
        return [dict(row) for row in self._rows]

    def _caption(self) -> str:
        return f"Analogy accuracy and Spearman on what all models cover: {self._matching}"


def side_by_side(
    models: Mapping[str, Vectors],
    analogies: Iterable[StrPath] = tuple(ANALOGIES),
    similarity: Iterable[StrPath] = tuple(SIMILARITIES),
    *,
    limit: int | None = None,
    case_sensitive: bool = False,
    method: Method = "3cosadd",
    **layout: Unpack[Layout],
) -> SideBySide:
    """Score named models on the same questions, with each one's paired difference from the first.

    Args:
        models: The models by name.
        analogies: Names or paths of analogy sets.
        similarity: Names or paths of sets of rated pairs.
        limit: Only so many first words are known.
        case_sensitive: Whether words must match in letter case.
        method: "3cosadd" or "3cosmul".
        **layout: As for `similarity`. It applies to every file, but not to the named sets.

    Returns:
        A row for each set and model.

    Raises:
        DataError: The models share too few of a set's words.
    """
    if not isinstance(models, Mapping) or any(
        isinstance(s, str | os.PathLike) for s in (analogies, similarity)
    ):
        raise InputTypeError("side_by_side takes a dict of names and models, and lists of sets")
    cores = list(map(core, models.values()))
    policy = {"limit": limit, "case_sensitive": case_sensitive}
    rows: list[Row] = []

    def add(source: StrPath, measure: str, reports: list[dict[str, Any]]) -> None:
        for model, report in zip(models, reports, strict=True):
            difference = report["difference"]
            rows.append(
                {
                    "set": os.path.basename(source),
                    "model": model,
                    "score": report[measure],
                    "interval": tuple(report["interval"]),
                    "difference": difference and difference["value"],
                    "paired_interval": difference and tuple(difference["interval"]),
                    "scored": report["scored"],
                    "skipped": report["skipped"],
                }
            )

    with running():
        for source in analogies:
            file = locate(source, ANALOGIES, **layout)
            add(source, "accuracy", _native.analogies(cores, file, method, policy))
        for source in similarity:
            file = locate(source, SIMILARITIES, **layout)
            add(source, "spearman", _native.word_similarity(cores, file, policy))
    return SideBySide(rows, f"{_policy(limit, case_sensitive)}, {method}")
