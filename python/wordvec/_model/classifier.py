"""A trained classifier, and what it answers."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from wordvec import _native
from wordvec._base.errors import SettingError, show
from wordvec._base.mapped import load_mapped, send_by_name
from wordvec._base.reports import Report, Row, plain_key
from wordvec._base.running import running
from wordvec._base.types import Floats, Key, KeyLike, StrPath
from wordvec._corpus.corpus import Source, read
from wordvec._model.vectors import Epoch, Vectors

Text: TypeAlias = str | Iterable[KeyLike] | None


@dataclass(frozen=True, eq=False)
class Labelled:
    """The labels of some texts: a line for each text, best first.

    Attributes:
        labels: Where a text has fewer than `k`, the rest are None.
        probabilities: Theirs, and 0 for the rest.
        found: How many labels each text has. An empty text has none.
    """

    labels: NDArray[np.object_]
    probabilities: Floats
    found: NDArray[np.int64]


class LabelScore(NamedTuple):
    """One label's scores, how many texts have it, and how many were given it."""

    precision: float
    recall: float
    f1: float
    support: int
    predicted: int


@dataclass(frozen=True, repr=False)
class ClassifierReport(Report):
    """What `Classifier.test` found.

    Attributes:
        texts: How many had a label.
        precision: The share of all predicted labels that are right.
        recall: The share of all true labels that were predicted.
        f1: The harmonic mean of those.
        macro_f1: The mean of the labels' own F1, so that rare labels count as much as common ones.
        interval: The 95% interval of the precision.
        by_label: The scores of the model's labels, and then of those that only the test has.
    """

    texts: int
    precision: float
    recall: float
    f1: float
    macro_f1: float
    interval: tuple[float, float]
    by_label: dict[Key, LabelScore]
    _pairs: list[list[int]]

    @property
    def confusion(self) -> NDArray[np.int64]:
        """Texts by true label (rows) and likeliest label (columns), in the order of `by_label`."""
        counts = np.zeros((len(self.by_label),) * 2, np.int64)
        for truth, guess, texts in self._pairs:
            counts[truth, guess] = texts
        return counts

    def rows(self) -> list[Row]:
        """The table, as a dict for each label."""
        return [{"label": label, **score._asdict()} for label, score in self.by_label.items()]

    def _caption(self) -> str:
        low, high = self.interval
        return (
            f"{self.texts:,} texts: precision {self.precision:.3f} ({low:.3f} to {high:.3f}), "
            f"recall {self.recall:.3f}, F1 {self.f1:.3f}, macro-F1 {self.macro_f1:.3f}"
        )


@dataclass(frozen=True, repr=False)
class Explanation(Report):
    """Why a text got its score for one label.

    Attributes:
        label: That label.
        probability: Its probability.
        shares: Each token with its share of the score. The last, `</s>`, is what every text gets.
    """

    label: Key
    probability: float
    shares: list[tuple[Key, float]]

    @property
    def score(self) -> float:
        """The sum of the shares: the label's score, before it becomes a probability."""
        return sum(share for _, share in self.shares)

    def rows(self) -> list[Row]:
        """The table, as a dict for each token."""
        return [{"word": word, "share": share} for word, share in self.shares]

    def _caption(self) -> str:
        return f"{self.label!r}: probability {self.probability:.3f}, score {self.score:.3f}"


class Classifier:
    """Gives labels to texts. `Supervised.fit` and `load_classifier` make one; it never changes."""

    def __init__(self, _core: _native.Classifier) -> None:
        self._core = _core
        self._labels = np.array([*self.labels, None], object)

    @property
    def labels(self) -> list[Key]:
        """The labels, commonest first, without the prefix `__label__`."""
        return [label for label, _ in self._core.labels()]

    @property
    def settings(self) -> dict[str, Any]:
        """The settings that it was trained with, those chosen from the data included."""
        return self._core.settings()

    @property
    def history(self) -> tuple[Epoch, ...]:
        """The loss and tokens of each epoch of training."""
        return tuple(map(Epoch._make, self._core.history()))

    @cached_property
    def vectors(self) -> Vectors:
        """Its words as vectors. Words that point to the same labels are near each other."""
        return Vectors._wrap(self._core.vectors())

    def predict(
        self,
        texts: Iterable[Text],
        k: int | None = None,
        threshold: float | Literal["auto"] = 0.0,
        *,
        threads: int | None = None,
    ) -> Labelled:
        """The likeliest labels of each text. Other Python threads run meanwhile.

        Args:
            texts: Strings, which are cut as the model's corpus was, or lists of tokens.
            k: The most labels for each; -1 is all of them. By default one, or all that reach
                `threshold` if a training text had several.
            threshold: The least probability that a label must have. "auto" gives each text its own
                set: its first label, and those that reach `settings["threshold"]`.
            threads: By default, all cores.

        Returns:
            Arrays with a row for each text.

        Raises:
            InputTypeError: `texts` is a single string, and not a list.

        Examples:
            >>> texts, labels = ["a fine film", "a dull film"] * 50, ["good", "bad"] * 50
            >>> classifier = wv.Supervised().fit(wv.Corpus.from_texts(texts, labels=labels))
            >>> classifier.predict(["How dull!"]).labels[0, 0]
            'bad'
        """
        k = self._count(k)
        with running(threads=threads, progress=False):
            rows, probabilities, found = self._core.predict(texts, k, threshold)
        width = found.max(initial=1) if k is None else min(k, len(self._labels) - 1)
        is_real = np.arange(width) < found[:, None]
        result = Labelled(
            np.full(is_real.shape, None, object), np.zeros(is_real.shape, np.float32), found
        )
        result.labels[is_real] = self._labels[rows]
        result.probabilities[is_real] = probabilities
        return result

    def test(
        self,
        source: Source,
        k: int | None = None,
        threshold: float | Literal["auto"] = 0.0,
        *,
        threads: int | None = None,
    ) -> ClassifierReport:
        """Score the labels that `predict` gives each text against its true ones.

        Args:
            source: Labelled texts, as for `Supervised.fit`. Files are cut as the model's were.
            k: As for `predict`.
            threshold: As for `predict`.
            threads: By default, all cores.

        Returns:
            Precision, recall and F1, overall and for each label.

        Raises:
            DataError: No text has a label.
        """
        with running(threads=threads):
            found = self._core.test(read(source, like=self._core), self._count(k), threshold)
        by_label = {plain_key(row.pop("label")): LabelScore(**row) for row in found["by_label"]}
        return ClassifierReport(
            **{name: found[name] for name in ("texts", "precision", "recall", "f1", "macro_f1")},
            interval=tuple(found["interval"]),
            by_label=by_label,
            _pairs=found["confusion"],
        )

    def explain(self, text: Text, label: KeyLike | None = None) -> Explanation:
        """Each word's exact share of a label's score; by default, of the likeliest label's.

        Args:
            text: A string, or a list of tokens.
            label: The label to explain.

        Returns:
            Each token with its share.

        Raises:
            Error: The model has no such label, or the text is empty.
        """
        return Explanation(*self._core.explain(text, label))

    def quantize(self, size: int | str | None = None) -> Self:
        """A copy whose file has at most `size`, in bytes or as "2MB". Test it: it may be worse.

        The rows that weigh least are dropped, and the rest are stored as codes.

        Args:
            size: The largest file. By default no row is dropped.

        Returns:
            A new classifier.

        Raises:
            SettingError: No model fits in `size`.
        """
        return type(self)(self._core.quantize(size))

    def save(self, path: StrPath, format: Literal["native", "fasttext"] | None = None) -> None:
        """Write it atomically. "fasttext" is a `.bin`, or after `quantize` a `.ftz`.

        Args:
            path: The file.
            format: "native" keeps everything. It is the default, unless the name ends in `.ftz`.

        Raises:
            FileError: The file cannot be written. An older one is left as it was.
            SettingError: The name promises another format, or fastText's cannot hold this model.
        """
        if format not in (None, "native", "fasttext"):
            raise SettingError(f"format must be native or fasttext, not {show(format)}")
        self._core.save(path, format)

    def _count(self, k: int | None) -> int | None:
        return len(self._labels) if isinstance(k, int) and k == -1 else k

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Callable[[bytes], "Classifier"], tuple[bytes]]:
        return _from_bytes, (self._core.to_bytes(),)

    def __repr__(self) -> str:
        return f"<Classifier: {len(self.labels):,} labels, {self.settings.get('loss')} loss>"


def load_classifier(path: StrPath) -> Classifier:
    """Read a classifier: wordvec's own file, which is mapped, or fastText's `.bin` or `.ftz`.

    Args:
        path: The file.

    Returns:
        The classifier.

    Raises:
        DataError: The file is damaged, or holds no labels.
        FileError: It cannot be read.
    """
    return load_mapped(path, lambda path: Classifier(_native.Classifier.load(path)))


def _from_bytes(data: bytes) -> Classifier:
    return Classifier(_native.Classifier.from_bytes(data))


send_by_name(Classifier, load_classifier)
