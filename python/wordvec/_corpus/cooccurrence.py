"""How often words occur near each other."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple, Self, TypedDict, Unpack

from wordvec import _native
from wordvec._base.errors import InputTypeError, import_extra, show
from wordvec._base.running import running
from wordvec._base.types import Key, KeyLike, StrPath
from wordvec._corpus.corpus import Source, read


class Contrast(NamedTuple):
    """A context word, and how many times likelier it is near one word than near another."""

    word: Key
    ratio: float


class CountingSettings(TypedDict, total=False):
    """The settings of `cooccurrence`, which `GloVe` and `PPMI` share."""

    window: int
    weighting: Literal["harmonic", "uniform"]
    symmetric: bool
    min_count: int
    max_vocab: int | None


class Cooccurrence:
    """A sparse table of words by context words, made by `cooccurrence`.

    `x[word, context]` is a weighted count. `GloVe` and `PPMI` take the table in `fit`.
    """

    _core: _native.Cooccurrence

    def __init__(self) -> None:
        raise InputTypeError("counts come from wv.cooccurrence(...) or Cooccurrence.load(...)")

    @classmethod
    def _wrap(cls, native: _native.Cooccurrence) -> Self:
        counts = cls.__new__(cls)
        counts._core = native
        return counts

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Map a file that `save` wrote.

        Args:
            path: The file.

        Returns:
            The table.

        Raises:
            DataError: The file is damaged, or of another kind.
        """
        return cls._wrap(_native.Cooccurrence.load(path))

    def save(self, path: StrPath) -> None:
        """Write the table atomically.

        Args:
            path: The file.

        Raises:
            FileError: The file cannot be written. An older one is left as it was.
        """
        self._core.save(path)

    @property
    def words(self) -> list[Key]:
        """The words of the rows, which are also those of the columns, commonest first."""
        return self._core.words()

    @property
    def cells(self) -> int:
        """The number of cells that are not zero."""
        return self._core.cells

    @property
    def settings(self) -> dict[str, Any]:
        """How the cells were counted."""
        return self._core.settings()

    def row(self, word: KeyLike) -> dict[Key, float]:
        """A word's contexts with their counts, largest first.

        Args:
            word: The word.

        Returns:
            The contexts that it was seen with.

        Raises:
            UnknownWordError: A word was not counted.
        """
        return dict(self._core.row(word))

    def probability(self, context: KeyLike, given: KeyLike) -> float:
        """P(context | given).

        Args:
            context: The word that is found nearby.
            given: The word at the centre.

        Returns:
            A share, from 0 to 1.

        Raises:
            UnknownWordError: A word was not counted.
        """
        return self._core.probability(context, given)

    def ratio(self, context: KeyLike, a: KeyLike, b: KeyLike) -> float:
        """P(context | a) / P(context | b); infinite if `context` is only ever near `a`.

        Args:
            context: The word that is found nearby.
            a: One word.
            b: Another.

        Returns:
            The ratio.

        Raises:
            UnknownWordError: A word was not counted.
        """
        return self._core.ratio(context, a, b)

    def contrast(self, a: KeyLike, b: KeyLike, k: int = 10) -> list[Contrast]:
        """The `k` contexts that best tell `a` from `b`, in `a`'s favour, surest first.

        Args:
            a: One word.
            b: Another.
            k: How many.

        Returns:
            Each context with its ratio.

        Raises:
            UnknownWordError: A word was not counted.
        """
        return list(map(Contrast._make, self._core.contrast(a, b, k)))

    def pmi(self, word: KeyLike, context: KeyLike) -> float:
        """The log of P(context | word) / P(context); minus infinity if they never meet.

        Args:
            word: The word at the centre.
            context: The word that is found nearby.

        Returns:
            The pointwise mutual information.

        Raises:
            UnknownWordError: A word was not counted.
        """
        return self._core.pmi(word, context)

    def to_scipy(self) -> Any:
        """A copy of the counts as a `scipy.sparse.csr_array`, in the order of `words`.

        Returns:
            Words by contexts.

        Raises:
            MissingExtraError: SciPy is not installed.
        """
        return self._sparse(self._core.to_rows())

    def ppmi(self, shift: float = 1, smoothing: float = 0.75) -> Any:
        """max(PMI - log shift, 0) as `to_scipy` gives it; context counts to the `smoothing`.

        Args:
            shift: Its logarithm is taken off each cell.
            smoothing: The power of the contexts' counts.

        Returns:
            Words by contexts.

        Raises:
            MissingExtraError: SciPy is not installed.
        """
        with running():
            return self._sparse(self._core.ppmi(shift, smoothing))

    def _sparse(self, rows: object) -> Any:
        return import_extra("scipy.sparse", "scipy").csr_array(rows, shape=(len(self), len(self)))

    def __getitem__(self, pair: tuple[KeyLike, KeyLike]) -> float:
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise InputTypeError(f"use x[word, context] or x.row(word), not x[{show(pair)}]")
        return self._core.cell(*pair)

    def __iter__(self) -> Iterator[Key]:
        return iter(self.words)

    def __len__(self) -> int:
        return len(self._core)

    def __repr__(self) -> str:
        settings = "window {window}, {weighting}".format(**self.settings)
        return f"<Cooccurrence: {len(self):,} words, {self.cells:,} cells, {settings}>"


def cooccurrence(
    source: Source,
    *,
    threads: int | None = None,
    memory: int | str | None = None,
    progress: bool | None = None,
    **settings: Unpack[CountingSettings],
) -> Cooccurrence:
    """Count how often each word has each other word in its window.

    Args:
        source: Anything that `fit` takes as text.
        threads: By default, all cores.
        memory: The budget past which cells spill to disk, with the same result; by default 2 GB.
        progress: Whether to draw bars; by default only on a terminal or in a notebook.
        **settings: `window`, `weighting`, `symmetric`, `min_count` and `max_vocab`, as for `GloVe`.

    Returns:
        The table.

    Raises:
        DataError: No word reaches `min_count`.

    Examples:
        >>> sentence = "we sat on the bank of the river".split()
        >>> wv.cooccurrence([sentence], window=2, min_count=1)["bank", "the"]
        1.5
    """
    options = dict(settings)
    # GloVe has the same settings, so its checks name a bad one before anything is read.
    _native.Trainer("glove", options)
    with running(threads=threads, memory=memory, progress=progress):
        return Cooccurrence._wrap(_native.Cooccurrence.count(read(source), options))
