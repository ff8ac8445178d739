"""Word vectors: lookups, queries and files."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Self, SupportsIndex, TypeAlias, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._errors import DataError, InputTypeError, show
from ._progress import running

Key: TypeAlias = str | int
KeyLike: TypeAlias = str | SupportsIndex
StrPath: TypeAlias = str | os.PathLike[str]
Floats: TypeAlias = NDArray[np.float32]

FORMATS = tuple(_native.FORMATS)


class Neighbor(NamedTuple):
    """A word and its cosine with the query."""

    word: Key
    score: float


class Prediction(NamedTuple):
    """A word and its probability in the given context."""

    word: Key
    probability: float


class Epoch(NamedTuple):
    """One pass: its number from 1, its mean loss, and the tokens read before subsampling.

    NNLM adds its perplexity on the text that it held out.
    """

    number: int
    loss: float
    tokens: int
    perplexity: float | None = None


class Vectors:
    """One float32 vector for each word. It never changes, so threads can share it.

    `v[word]` is a copy of a vector and `v[words]` a matrix of them; `word in v`, `len(v)` and
    iteration concern the words. An integer is an item's id, never a row number.

    Args:
        words: Distinct strings, or distinct 64-bit integers.
        matrix: One row for each word. It is copied.
    """

    __slots__ = ("__weakref__", "_core")

    def __init__(self, words: Iterable[KeyLike], matrix: ArrayLike) -> None:
        self._core = _native.Vectors(words, _floats(matrix, 2, "matrix must be rows of numbers"))

    @classmethod
    def _wrap(cls, native: _native.Vectors) -> Self:
        vectors = cls.__new__(cls)
        vectors._core = native
        return vectors

    @classmethod
    def _from_bytes(cls, data: bytes) -> Self:
        return cls._wrap(_native.Vectors.from_bytes(data))

    @property
    def dim(self) -> int:
        """The length of each vector."""
        return self._core.dim

    @property
    def words(self) -> Sequence[Key]:
        """The words in row order, commonest first if trained here. `words.index` is fast."""
        return _Words(self._core)

    @property
    def matrix(self) -> Floats:
        """All vectors, of shape (words, dim), as a read-only view."""
        return self._core.matrix().reshape(-1, self.dim)

    @property
    def context(self) -> Floats | None:
        """The output vectors as a read-only view, or None if the model has none."""
        context = self._core.context()
        return None if context is None else context.reshape(-1, self.dim)

    @property
    def counts(self) -> NDArray[np.uint64] | None:
        """How often each word occurred, as a read-only view, or None if that is unknown."""
        return self._core.counts()

    @property
    def settings(self) -> dict[str, Any]:
        """The model's name and the settings used, those chosen from the corpus included."""
        return self._core.settings()

    @property
    def history(self) -> tuple[Epoch, ...]:
        """The loss and tokens of each epoch of training."""
        return tuple(map(Epoch._make, self._core.history()))

    def similarity(self, a: KeyLike, b: KeyLike) -> float:
        """The cosine of two words; 0 if either vector is zero."""
        return self._core.similarity(a, b)

    def similar(self, query: KeyLike | ArrayLike, k: int = 10) -> list[Neighbor]:
        """The `k` words nearest by cosine to a vector, or to a word, which is itself left out."""
        if _is_many(query):
            query = _floats(query, 1, "a query must be one word or one vector")
        return list(map(Neighbor._make, self._core.similar(query, k)))

    def analogy(self, a: KeyLike, b: KeyLike, c: KeyLike, k: int = 1) -> list[Neighbor]:
        """`a` is to `b` as `c` is to what? The `k` words nearest to b - a + c, but for those."""
        return list(map(Neighbor._make, self._core.analogy((a, b, c), k)))

    def predict(self, context: Iterable[KeyLike], k: int = 5) -> list[Prediction]:
        """The `k` likeliest words amid the `context` words (for NNLM, after them)."""
        return list(map(Prediction._make, self._core.predict(context, k)))

    def ngrams(self, word: str) -> list[Key]:
        """The character n-grams of any word, as this FastText model cuts them."""
        return self._core.ngrams(word)

    @property
    def phrases(self) -> dict[str, float]:
        """The phrases learnt from the model's corpus, with their scores, best first."""
        return dict(self._core.phrases())

    def tokenize(
        self, text: str, tokenizer: Callable[[str], Iterable[str]] | None = None
    ) -> list[str]:
        """Apply the model's tokeniser, stop words and phrases. Tokens without a vector are kept.

        Args:
            text: Raw text. No phrase crosses a line break.
            tokenizer: A function that cuts each line instead. A model whose corpus was cut by a
                function needs it again.
        """
        return self._core.tokenize(text, tokenizer)

    def save(self, path: StrPath, format: str = "native") -> None:
        """Write the vectors atomically: if that fails, an older file is left as it was.

        Args:
            path: The file to write.
            format: "native" keeps everything; "word2vec" (text) and "word2vec-binary" keep the
                words and their vectors; "fasttext" keeps n-grams too.
        """
        self._core.save(path, format)

    def __getitem__(self, words: KeyLike | Iterable[KeyLike]) -> Floats:
        if _is_many(words):
            return self._core.lookup(words).reshape(-1, self.dim)
        return self._core.lookup((words,))

    def __contains__(self, word: object) -> bool:
        return self._core.row(word) is not None

    def __iter__(self) -> Iterator[Key]:
        return iter(self.words)

    def __len__(self) -> int:
        return len(self._core)

    def __reduce__(self) -> tuple[Callable[[bytes], Self], tuple[bytes]]:
        return self._from_bytes, (self._core.to_bytes(),)

    def __repr__(self) -> str:
        facts = [f"{len(self):,} words", f"dim {self.dim}"]
        if model := self.settings.get("model"):
            facts.append(str(model))
        if history := self.history:
            facts.append(f"loss {history[-1].loss:.4g} after epoch {history[-1].number}")
        return f"<Vectors: {', '.join(facts)}>"


def load(path: StrPath, *, header: bool | None = None) -> Vectors:
    """Read vectors in the native, word2vec, GloVe or fastText format, told by content.

    Args:
        path: The file to read.
        header: Whether a text file starts with its word count and dim; None tells by looking.
    """
    with running(progress=False) as run:
        return Vectors._wrap(_native.Vectors.load(path, header, run))


def _is_many(value: object) -> bool:
    is_scalar = isinstance(value, str | bytes) or getattr(value, "ndim", None) == 0
    return isinstance(value, Iterable) and not is_scalar


def _floats(value: object, ndim: int, expected: str) -> Floats:
    """`value` as the contiguous float32 array that the native module takes."""
    try:
        array = np.asarray(value)
    except ValueError:
        raise DataError(f"{expected}, but the rows differ in length") from None
    if array.dtype.kind not in "biuf":
        raise InputTypeError(f"{expected}, not {show(value)}")
    if array.ndim != ndim:
        raise DataError(f"{expected}, not an array of shape {array.shape}")
    # What overflows becomes infinite, and the core says where.
    with np.errstate(over="ignore"):
        return np.require(array, np.float32, ["C_CONTIGUOUS", "ALIGNED"])


class _Words(Sequence[Key]):
    """Acts as a read-only list, without making millions of strings to show a few."""

    def __init__(self, vectors: _native.Vectors) -> None:
        self._vectors = vectors

    @overload
    def __getitem__(self, index: int) -> Key: ...
    @overload
    def __getitem__(self, index: slice) -> list[Key]: ...
    def __getitem__(self, index: int | slice) -> Key | list[Key]:
        try:
            rows = range(len(self))[index]
        except IndexError:
            raise IndexError(f"no row {index} among {len(self):,} words") from None
        word = self._vectors.word
        return word(rows) if isinstance(rows, int) else list(map(word, rows))

    def index(self, value: object, start: int = 0, stop: int | None = None) -> int:
        row = self._vectors.row(value)
        if row is None or row not in range(len(self))[start:stop]:
            raise DataError(f"{show(value)} is not among the words")
        return row

    def __contains__(self, word: object) -> bool:
        return self._vectors.row(word) is not None

    def __iter__(self) -> Iterator[Key]:
        return iter(self._vectors.words())

    def __len__(self) -> int:
        return len(self._vectors)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, _Words | list | tuple):
            return NotImplemented
        return list(self) == list(other)

    def __reduce__(self) -> tuple[type[list[Key]], tuple[list[Key]]]:
        return list, (list(self),)

    def __repr__(self) -> str:
        first = ", ".join(map(repr, self[:10]))
        return f"[{first}, ... {len(self):,} words]" if len(self) > 10 else f"[{first}]"
