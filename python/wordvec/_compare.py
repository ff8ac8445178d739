"""Two spaces, or two corpora, set against each other."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from . import _native
from ._corpus import Source, read
from ._errors import DataError, InputTypeError, UnknownWordError, require, show
from ._fitting import Trainer
from ._progress import running
from ._reports import Report, Row, plain_key
from ._vectors import Key, KeyLike, Neighbor, Vectors, core

Dictionary = Iterable[tuple[KeyLike, KeyLike]] | Mapping[Any, KeyLike]


def word_pairs(dictionary: Dictionary) -> list[tuple[Any, Any]]:
    """A dictionary as a list of pairs."""
    items: list[Any] = list(dictionary.items() if isinstance(dictionary, Mapping) else dictionary)
    for item in items:
        if not isinstance(item, tuple | list) or len(item) != 2 or isinstance(item[1], list | set):
            raise InputTypeError(
                f"a dictionary holds pairs such as ('dog', 'Hund'), not {show(item)}"
            )
    return [(source, target) for source, target in items]


def align(source: Vectors, target: Vectors, dictionary: Dictionary | None = None) -> Vectors:
    """`source`, rotated into `target`'s space by orthogonal Procrustes.

    Args:
        source: The vectors to rotate. Their cosines with each other do not change.
        target: The vectors to meet.
        dictionary: Pairs of a source and a target word; by default, all shared words.
    """
    pairs = None if dictionary is None else word_pairs(dictionary)
    with running(progress=False) as run:
        return Vectors._wrap(_native.align(core(source), core(target), pairs, run))


def translate(
    source: Vectors, target: Vectors, words: Iterable[KeyLike], k: int = 1, *, limit: int = 50_000
) -> list[list[Neighbor]]:
    """For each word of an aligned `source`, the best `k` of `target`'s first `limit`, by CSLS."""
    with running() as run:
        lists = _native.translate(core(source), core(target), words, k, limit, run)
    return [list(map(Neighbor._make, hits)) for hits in lists]


class Change(NamedTuple):
    """One word's change between two corpora.

    Attributes:
        word: The word.
        change: One less the cosine of its two aligned vectors, as the mean over the runs.
        interval: That mean less and plus 1.96 standard deviations of the runs.
        baseline: The same mean when the documents are dealt to the two sides at random.
        p_value: The chance of a change so far above the baseline if the corpora did not differ.
        count_a: How often it occurs in the first corpus.
        count_b: How often in the second.
        neighbors_a: Its nearest words in the first corpus.
        neighbors_b: Those in the second.
        q_value: The p-value, corrected for the number of words (Benjamini-Hochberg). Judge a
            change by this.
    """

    word: Key
    change: float
    interval: tuple[float, float]
    baseline: float
    p_value: float
    count_a: int
    count_b: int
    neighbors_a: list[Key]
    neighbors_b: list[Key]
    q_value: float


@dataclass(frozen=True, repr=False)
class Comparison(Report):
    """What `compare` found; `result[word]` is one word's `Change`, and iteration gives the words.

    Attributes:
        changes: The words that could be judged, surest change first.
        too_few: The other words, with their two counts.
        tokens: The size of each corpus.
        unit: What was resampled: "documents" or "lines".
        findings: The changes with a q-value under 0.05. About one in twenty is due to chance.
    """

    changes: list[Change]
    too_few: dict[Key, tuple[int, int]]
    tokens: tuple[int, int]
    unit: str
    findings: list[Change] = field(default_factory=list)

    def rows(self) -> list[Row]:
        """The table, as a dict for each word."""
        return [change._asdict() for change in self.changes]

    def __iter__(self) -> Iterator[Key]:
        return (change.word for change in self.changes)

    def _facts(self) -> Row:
        findings = [change.word for change in self.findings]
        return super()._facts() | {"too_few": self.too_few, "findings": findings}

    def _shown(self) -> tuple[list[Row], str]:
        rows, caption = super()._shown()
        return [{"word": row["word"], "q_value": row["q_value"]} | row for row in rows], caption

    def __getitem__(self, word: Key) -> Change:
        if word in self.too_few:
            a, b = self.too_few[word]
            raise DataError(f"{show(word)} has too few uses, or {self.unit}, to judge: {a} and {b}")
        for change in self.changes:
            if change.word == word:
                return change
        raise UnknownWordError(f"{show(word)} is in neither corpus")

    def _caption(self) -> str:
        words = [change.word for change in self.findings]
        return (
            f"{self.tokens[0]:,} and {self.tokens[1]:,} tokens, resampled by {self.unit}: "
            f"{len(words):,} of {len(self.changes):,} words changed beyond chance (q < 0.05)"
            f"{f': {show(words)}' if words else ''}; "
            f"{len(self.too_few):,} have too few uses"
        )


def compare(
    a: Source,
    b: Source,
    *,
    trainer: Trainer | None = None,
    runs: int | None = None,
    min_count: int | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> Comparison:
    """Find the words that are used differently in two corpora, beyond what chance gives.

    Args:
        a: Anything that `fit` takes as text.
        b: The same.
        trainer: What each run trains; by default skip-gram at dim 50 and window 10. Its seed
            decides all that is random, on any number of threads.
        runs: How many resampled runs, and as many shuffled ones; by default 20.
        min_count: How often a word must occur in each corpus to be judged; by default 20.
        threads: How many runs go side by side; by default one for each core.
        progress: Whether to draw bars; by default only on a terminal or in a notebook.
    """
    require(trainer, Trainer | None, "a trainer such as wv.SkipGram()")
    native = None if trainer is None else trainer._core
    with running(threads=threads, progress=progress) as run:
        found, sure = _native.compare(read(a, run), read(b, run), native, runs, min_count, run)

    def change(word: Any, counts: Any, neighbors: Any, interval: Any, **rest: float) -> Change:
        near_a, near_b = (list(map(plain_key, side)) for side in neighbors)
        scores = rest["change"], tuple(interval), rest["baseline"], rest["p_value"]
        return Change._make([plain_key(word), *scores, *counts, near_a, near_b, rest["q_value"]])

    too_few = {plain_key(word): tuple(counts) for word, counts in found["too_few"]}
    changes = [change(**fields) for fields in found["changes"]]
    return Comparison(changes, too_few, tuple(found["tokens"]), found["unit"], changes[:sure])
