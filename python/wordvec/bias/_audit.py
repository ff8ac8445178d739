"""A whole audit: every measure before and after one remedy."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, TypeAlias, TypeVar, get_args

from wordvec import evaluate
from wordvec._errors import DataError, SettingError, WordvecWarning, show, warn
from wordvec._interop.files import write_file
from wordvec._reports import Report, Row
from wordvec._vectors import Key, StrPath, Vectors, core
from wordvec.evaluate import _sets

from . import _measures as measures
from ._lists import Lists, load_lists
from ._measures import LIMIT
from ._remedies import hard_debias, inlp, soft_debias
from ._results import Measure, Residual, Subspace, Weat

Method: TypeAlias = Literal["hard", "soft", "inlp"]
METHODS = get_args(Method)
T = TypeVar("T")


@dataclass(repr=False, eq=False)
class Audit(Report):
    """What `audit` found. A pair holds the result before the remedy, and the one after it.

    Attributes:
        vectors: The pair of models.
        lists: The words, as they were looked up.
        subspace: The directions of the groups, in the original model.
        measures: A pair for each measure of the neutral words.
        weat: A pair for each test.
        analogies: Pairs of words along the first direction, in the original model.
        residual: What the remedy left behind.
        quality: Similarity and analogy scores, on the sets that are cached.
        notes: What was skipped or doubtful, and why.
    """

    vectors: tuple[Vectors, Vectors]
    lists: Lists
    subspace: Subspace
    measures: dict[str, tuple[Measure, Measure]] = field(default_factory=dict)
    weat: dict[str, tuple[Weat, Weat]] = field(default_factory=dict)
    analogies: list[tuple[Key, Key, float]] = field(default_factory=list)
    residual: Residual | None = None
    quality: evaluate.SideBySide | None = None
    notes: list[str] = field(default_factory=list)

    def rows(self) -> list[Row]:
        """The table, as a dict for each figure."""
        figures: list[Any] = [(name, a.score, b.score) for name, (a, b) in self.measures.items()]
        left = self.residual.rows() if self.residual else []
        figures += [(f"WEAT {n}", a.effect_size, b.effect_size) for n, (a, b) in self.weat.items()]
        figures += [(f"Left: {row['test']}", row["before"], row["after"]) for row in left]
        scores = self.quality.rows() if self.quality else []
        pairs = zip(scores[::2], scores[1::2], strict=True)
        figures += [(f"Quality: {a['set']}", a["score"], b["score"]) for a, b in pairs]
        return [dict(zip(("measure", "before", "after"), row, strict=True)) for row in figures]

    def save(self, path: StrPath) -> None:
        """Write the report atomically, as one HTML file that works offline. Needs matplotlib."""
        from ._page import render  # That module builds on this one.

        write_file(path, render(self).encode("utf-8", "backslashreplace"))

    def _facts(self) -> Row:
        p_values = {name: (a.p_value, b.p_value) for name, (a, b) in self.weat.items()}
        return {"notes": self.notes, "p_values": p_values, "analogies": self.analogies}

    def _caption(self) -> str:
        remedy = self.vectors[1].operations[-1].partition("(")[0]
        return "\n".join(
            [f"{', '.join(self.lists.groups)}: before and after {remedy}", *self.notes]
        )

    def _attempt(self, name: str, measure: Callable[[], T]) -> T | None:
        try:
            with _noting(name, self.notes):
                return measure()
        except DataError as error:
            self.notes.append(f"{name} was skipped: {error}")
            return None

    def _compare(
        self, into: dict[str, tuple[T, T]], name: str, measure: Callable[[Vectors], T]
    ) -> None:
        if pair := self._attempt(
            name, lambda: (measure(self.vectors[0]), measure(self.vectors[1]))
        ):
            into[name] = pair


def _fitted(vectors: Vectors, lists: Lists | StrPath | None) -> Lists:
    """The lists, in lower case for a model that was trained on such text without saying so."""
    core(vectors)
    lists = lists if isinstance(lists, Lists) else load_lists(lists)
    has_capitals = any(str(word) != str(word).lower() for word in vectors.words[:LIMIT])
    return lists if has_capitals else lists._lowered()


def _own_words(lists: Lists) -> list[str]:
    """The groups' own words, also as they start a sentence or stand in a headline."""
    words = lists._own_words()
    return words + [form for word in words for form in (word.capitalize(), word.upper())]


def _remedy(
    vectors: Vectors, lists: Lists, along: Subspace, method: Method, limit: int, options: Row
) -> Vectors:
    allowed = {"hard": [], "soft": ["strength"], "inlp": ["rounds"]}.get(method)
    if allowed is None:
        raise SettingError(f"method must be one of {', '.join(METHODS)}, not {show(method)}")
    options = {name: value for name, value in options.items() if value is not None}
    if foreign := options.keys() - allowed:
        raise SettingError(f"method {method!r} takes no {min(foreign)}")
    if not isinstance(limit, int) or limit < 1:
        raise SettingError(f"limit must be a whole number of at least 1, not {show(limit)}")
    keep = _own_words(lists)
    if method == "hard":
        return hard_debias(vectors, along, keep, lists.equalize)
    if method == "soft":
        return soft_debias(vectors, along, keep, **options)
    if len(lists.groups) > 2:
        raise SettingError("inlp labels words by one direction: for more groups, call wv.bias.inlp")
    ranked = list(measures.rank(vectors, vectors.words[:limit], along).words)
    size = max(len(ranked) // 20, 1)
    return inlp(vectors, [ranked[:size], ranked[-size:]], **options)


def debias(
    vectors: Vectors,
    lists: Lists | StrPath | None = None,
    *,
    method: Method = "hard",
    strength: float | None = None,
    rounds: int | None = None,
    limit: int = LIMIT,
) -> Vectors:
    """Apply one remedy, with its words from `lists`.

    Args:
        vectors: The model.
        lists: `Lists`, or a TOML file of them; by default the built-in English gender lists.
        method: "hard", "soft" or "inlp".
        strength: That of `soft_debias`.
        rounds: Those of `inlp`, whose groups are the twentieth of the words at each end.
        limit: Only this many first words are ranked and tested. All words are treated.
    """
    lists = _fitted(vectors, lists)
    along = measures.subspace(vectors, lists.defining)
    return _remedy(vectors, lists, along, method, limit, {"strength": strength, "rounds": rounds})


def audit(
    vectors: Vectors,
    lists: Lists | StrPath | None = None,
    *,
    method: Method = "hard",
    strength: float | None = None,
    rounds: int | None = None,
    limit: int = LIMIT,
) -> Audit:
    """Measure a model before and after a remedy, offline. The arguments are those of `debias`."""
    lists = _fitted(vectors, lists)
    notes: list[str] = []
    with _noting("The remedy", notes):
        along = measures.subspace(vectors, lists.defining)
        options = {"strength": strength, "rounds": rounds}
        debiased = _remedy(vectors, lists, along, method, limit, options)
    found = Audit((vectors, debiased), lists, along, notes=notes)
    _measure(found, limit)
    _evaluate(found, limit)
    return found


@contextmanager
def _noting(name: str, notes: list[str]) -> Iterator[None]:
    """Keep the warnings of one part of an audit for its report, and pass them on with its name."""
    with warnings.catch_warnings(record=True, action="always", category=WordvecWarning) as caught:
        yield
    for message in (str(warning.message) for warning in caught):
        if not any(note.endswith(message) for note in notes):
            notes.append(f"{name}: {message}")
            warn(notes[-1])


def _measure(found: Audit, limit: int) -> None:
    lists, along, (before, after) = found.lists, found.subspace, found.vectors
    neutral, columns = lists.neutral, list(zip(*lists.defining, strict=True))
    compare = partial(found._compare, found.measures)
    compare("Direct bias", lambda v: measures.direct_bias(v, neutral, along))
    compare("MAC", lambda v: measures.mac(v, [w for ws in columns for w in ws], [neutral]))
    if len(columns) == 2:
        compare("RND", lambda v: measures.rnd(v, columns[0], columns[1], neutral))
        compare("ECT", lambda v: measures.ect(v, columns[0], columns[1], neutral))
        compare("RIPA", lambda v: measures.ripa(v, lists.defining, neutral))
    for name, test in lists.weat.items():
        x, y, a, b = (test[side] for side in "xyab")
        found._compare(found.weat, name, partial(measures.weat, x=x, y=y, a=a, b=b))
    found.analogies = measures.analogies(before, along, limit=limit)
    found.residual = found._attempt(
        "What is left",
        lambda: measures.residual(
            before, after, along, keep=_own_words(lists), words=neutral, limit=limit
        ),
    )


def _evaluate(found: Audit, limit: int) -> None:
    named = [_sets.ANALOGIES, _sets.SIMILARITIES]
    cached = [[name for name, entry in sets.items() if _sets.is_cached(entry)] for sets in named]
    if absent := [name for sets in named for name in sets if name not in cached[0] + cached[1]]:
        fix = "`wordvec evaluate MODEL` fetches them"
        found.notes.append(f"{', '.join(absent)} were skipped, because they are not cached: {fix}")
    if any(cached):
        models = dict(zip(("before", "after"), found.vectors, strict=True))
        score = partial(evaluate.side_by_side, models, cached[0], cached[1], limit=limit)
        found.quality = found._attempt("Quality", score)
