"""Two spaces, or two corpora, set against each other."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from operator import attrgetter
from typing import Any, NamedTuple

from wordvec import _native
from wordvec._base.errors import (
    DataError,
    InputTypeError,
    SettingError,
    UnknownWordError,
    require,
    show,
)
from wordvec._base.reports import Report, Row, plain_key
from wordvec._base.running import running
from wordvec._base.types import Key, KeyLike
from wordvec._corpus.corpus import Source, read
from wordvec._model.vectors import Neighbor, Vectors, core
from wordvec._train.fitting import Trainer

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

    Returns:
        New vectors.

    Raises:
        DataError: The two differ in `dim`, or share too few words.
    """
    pairs = None if dictionary is None else word_pairs(dictionary)
    return Vectors._wrap(_native.align(core(source), core(target), pairs))


def translate(
    source: Vectors, target: Vectors, words: Iterable[KeyLike], k: int = 1, *, limit: int = 50_000
) -> list[list[Neighbor]]:
    """For each word of an aligned `source`, the best `k` of `target`'s first `limit`, by CSLS.

    Args:
        source: Vectors that `align` has turned to meet `target`.
        target: The vectors to search.
        words: Words of `source`.
        k: How many.
        limit: Only so many first words of `target` can be answers.

    Returns:
        A list of `Neighbor` tuples for each word.

    Raises:
        UnknownWordError: A word has no vector.
    """
    with running():
        lists = _native.translate(core(source), core(target), words, k, limit)
    return [list(map(Neighbor._make, hits)) for hits in lists]


class Passage(NamedTuple):
    """A typical use of a word: its period, its document's id or position, and the tokens there."""

    period: str
    document: Key
    text: str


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
        periods: The names of the two corpora.
        passages: Typical uses in each, for the findings and the 20 surest changes.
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
    periods: tuple[str, str] = ("a", "b")
    passages: tuple[Passage, ...] = ()


@dataclass(frozen=True, repr=False)
class Comparison(Report):
    """What `compare` found; `result[word]` is one word's `Change`, and iteration gives the words.

    Attributes:
        changes: The words that could be judged, surest change first. With more than two periods,
            a word has a change for each step from one to the next.
        too_few: The other words, with their counts in the first two periods where they lack uses.
        tokens: The size of each corpus.
        unit: What was resampled: "documents" or "lines".
        findings: The changes with a q-value under 0.05. About one in twenty is due to chance.
    """

    changes: list[Change]
    too_few: dict[Key, tuple[int, int]]
    tokens: tuple[int, ...]
    unit: str
    findings: list[Change] = field(default_factory=list)
    _listed: int | None = None

    def _first(self, k: int) -> "Comparison":
        return replace(self, _listed=k)

    def rows(self) -> list[Row]:
        """The table, as a dict for each word."""
        return [change._asdict() for change in self.changes[: self._listed]]

    def __iter__(self) -> Iterator[Key]:
        return (change.word for change in self.changes)

    def _facts(self) -> Row:
        findings = [change.word for change in self.findings]
        return super()._facts() | {"too_few": self.too_few, "findings": findings}

    def _shown(self) -> tuple[list[Row], str]:
        rows, caption = super()._shown()
        for row in rows:
            del row["passages"]
            if len(self.tokens) == 2:
                del row["periods"]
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
            f"{' and '.join(map('{:,}'.format, self.tokens))} tokens, resampled by {self.unit}: "
            f"{len(words):,} of {len(self.changes):,} words changed beyond chance (q < 0.05)"
            f"{f': {show(words)}' if words else ''}; "
            f"{len(self.too_few):,} have too few uses"
        )


def compare(
    a: Source,
    b: "Source | None" = None,
    *later: Source,
    cuts: Iterable[str | float] = (),
    words: Iterable[KeyLike] | None = None,
    trainer: Trainer | None = None,
    runs: int | None = None,
    min_count: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> Comparison:
    """Find the words whose use changes from each corpus to the next, beyond what chance gives.

    Args:
        a: Anything that `fit` takes as text. Given alone, it is a `Corpus` whose `label` is the
            column that holds each row's period, year or date.
        b: The next corpus.
        *later: Those after it.
        cuts: The years, numbers or dates at which a new period of `a` starts. By default each
            label is a period.
        words: Judge only these. With fewer tests to allow for, a smaller change is a finding.
        trainer: What each run trains; by default skip-gram at dim 50 and window 10.
        runs: How many resampled runs, and as many shuffled ones; by default 20.
        min_count: How often a word must occur in each corpus to be judged; by default 20.
        seed: Decides all that is random, on any number of threads; by default the trainer's.
        threads: How many runs go side by side; by default one for each core.
        progress: Whether to draw bars; by default only on a terminal or in a notebook.

    Returns:
        The changes, surest first.

    Raises:
        DataError: A period has too little text.
    """
    require(trainer, Trainer | None, "a trainer such as wv.SkipGram()")
    starts = list(
        map(str, cuts if isinstance(cuts, Iterable) and not isinstance(cuts, str) else [cuts])
    )
    if starts and b is not None:
        raise SettingError("cuts split a single corpus: leave them out, or the other corpora")
    native = None if trainer is None else trainer._core
    given = {"runs": runs, "min_count": min_count, "seed": seed}
    with running(threads=threads, progress=progress):
        if b is None:
            periods = _native.periods(read(a), starts)
        else:
            corpora = [read(source) for source in (a, b, *later)]
            periods = [(chr(ord("a") + at), corpus) for at, corpus in enumerate(corpora)]
        steps = _native.compare([corpus for _, corpus in periods], native, words, given)

    changes, findings = [], []
    too_few: dict[Key, tuple[int, int]] = {}
    for (found, sure), names in zip(steps, pairwise(name for name, _ in periods), strict=True):
        own = [_change(fields, names) for fields in found["changes"]]
        changes += own
        findings += own[:sure]
        too_few = {plain_key(word): tuple(counts) for word, counts in found["too_few"]} | too_few
    for change in changes:
        too_few.pop(change.word, None)
    surest = attrgetter("p_value")
    tokens = tuple(corpus.tokens for _, corpus in periods)
    unit = " or ".join(sorted({found["unit"] for found, _ in steps}))
    return Comparison(
        sorted(changes, key=surest), too_few, tokens, unit, sorted(findings, key=surest)
    )


def _change(fields: dict[str, Any], periods: tuple[str, str]) -> Change:
    passages = (
        Passage(period, plain_key(passage["document"]), passage["text"])
        for period, own in zip(periods, fields["passages"], strict=True)
        for passage in own
    )
    return Change(
        word=plain_key(fields["word"]),
        interval=tuple(fields["interval"]),
        count_a=fields["counts"][0],
        count_b=fields["counts"][1],
        neighbors_a=list(map(plain_key, fields["neighbors"][0])),
        neighbors_b=list(map(plain_key, fields["neighbors"][1])),
        periods=periods,
        passages=tuple(passages),
        **{name: fields[name] for name in ("change", "baseline", "p_value", "q_value")},
    )
