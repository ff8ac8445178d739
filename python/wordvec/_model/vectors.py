"""Word vectors: lookups, queries and files."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple, Self, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from wordvec import _native
from wordvec._base.errors import DataError, InputTypeError, SettingError, require, show
from wordvec._base.running import running
from wordvec._base.types import Floats, Key, KeyLike, StrPath
from wordvec._corpus.phrases import LearntPhrases
from wordvec._interop import gensim, static_embedding, static_model, tables, transport
from wordvec._model.search import Filter, Method, SearchResult, Terms, allowed, only, weighted

FORMATS = (*_native.FORMATS, "sentence-transformers")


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
        counts: How often each word occurred.
        context: The output vectors, in the shape of `matrix`.

    Raises:
        DataError: A word is repeated, a number is not finite, or the shapes differ.

    Examples:
        >>> v = wv.Vectors(["cat", "dog"], [[1, 0], [1, 1]])
        >>> v["dog"].tolist(), "owl" in v
        ([1.0, 1.0], False)
    """

    __slots__ = ("__weakref__", "_core")

    def __init__(
        self,
        words: Iterable[KeyLike],
        matrix: ArrayLike,
        *,
        counts: ArrayLike | None = None,
        context: ArrayLike | None = None,
    ) -> None:
        self._core = _native.Vectors(words, _floats(matrix, 2, "matrix must be rows of numbers"))
        if counts is not None:
            self._core = _native.with_counts(self._core, _counts(counts))
        if context is not None:
            context = _floats(context, 2, "context must be rows of numbers")
            if context.shape != (shape := (len(self), self.dim)):
                raise DataError(f"context needs the shape of matrix, {shape}, not {context.shape}")
            self._core = _native.with_context(self._core, context)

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
    def dtype(self) -> str:
        """How the vectors are stored: "float32", "float16" or "int8". They read as float32."""
        return self._core.dtype

    @property
    def operations(self) -> tuple[str, ...]:
        """What was done to derive these vectors, in order, such as "reduce(50)"."""
        return tuple(self._core.operations())

    @property
    def words(self) -> Sequence[Key]:
        """The words in row order, commonest first if trained here. `words.index` is fast."""
        return _Words(self._core)

    @property
    def matrix(self) -> Floats:
        """All vectors, of shape (words, dim), read-only: a view if stored as float32."""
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
        """The cosine of two words; 0 if either vector is zero.

        Args:
            a: One word.
            b: Another.

        Returns:
            A number from -1 to 1.

        Raises:
            UnknownWordError: A word has no vector.
        """
        return self._core.similarity(a, b)

    def similar(self, query: KeyLike | ArrayLike, k: int = 10) -> list[Neighbor]:
        """The `k` words nearest by cosine to a vector, or to a word, which is itself left out.

        Args:
            query: A word, or a vector.
            k: How many.

        Returns:
            `Neighbor` tuples, best first.

        Raises:
            UnknownWordError: A word has no vector.
            DataError: The vector is zero.

        Examples:
            >>> v = wv.Vectors(["cat", "dog", "car"], [[1, 0], [1, 1], [0, 1]])
            >>> [hit.word for hit in v.similar("cat")]
            ['dog', 'car']
        """
        if _is_many(query):
            query = _floats(query, 1, "a query must be one word or one vector")
        return list(map(Neighbor._make, self._core.similar(query, k)))

    def analogy(
        self,
        a: KeyLike,
        b: KeyLike,
        c: KeyLike,
        k: int = 1,
        *,
        method: Method = "3cosadd",
        keep_query: bool = False,
    ) -> list[Neighbor]:
        """`a` is to `b` as `c` is to what? The `k` words nearest to b - a + c; see `nearest`.

        Args:
            a: The first word, such as "man".
            b: What it becomes, such as "king".
            c: The word to do the same to, such as "woman".
            k: How many.
            method: As for `nearest`.
            keep_query: Whether the three words may be answers.

        Returns:
            `Neighbor` tuples, best first.

        Raises:
            UnknownWordError: A word has no vector.

        Examples:
            >>> rows = [[1, 0, 0], [0, 1, 0], [1, 0, 1], [0, 1, 1]]
            >>> v = wv.Vectors(["man", "woman", "king", "queen"], rows)
            >>> v.analogy("man", "king", "woman")[0].word
            'queen'
        """
        return self.nearest([b, c], [a], k, method=method, keep_query=keep_query)

    def nearest(
        self,
        positive: Terms,
        negative: Terms = (),
        k: int = 10,
        *,
        method: Method = "3cosadd",
        keep_query: bool = False,
    ) -> list[Neighbor]:
        """The `k` words that are most like the `positive` words and least like the `negative`.

        Args:
            positive: Words, or a mapping of words to weights.
            negative: The same; their weights count against.
            k: How many answers.
            method: "3cosadd" sums unit vectors; "3cosmul" multiplies shifted cosines.
            keep_query: Whether the question's own words may be answers.

        Returns:
            `Neighbor` tuples, best first.

        Raises:
            UnknownWordError: A word has no vector.
        """
        terms = weighted(positive, 1) + weighted(negative, -1)
        return list(map(Neighbor._make, _native.nearest(self._core, terms, k, method, keep_query)))

    def odd_one_out(self, words: Iterable[KeyLike]) -> Key:
        """The word that is furthest, by cosine, from the mean of them all.

        Args:
            words: The words.

        Returns:
            One of them.

        Raises:
            UnknownWordError: A word has no vector.
        """
        return _native.odd_one_out(self._core, words)

    def search(
        self,
        queries: Iterable[KeyLike] | ArrayLike,
        k: int = 10,
        *,
        metric: Literal["cosine", "dot"] = "cosine",
        against: Literal["words", "context"] = "words",
        allow: Iterable[KeyLike] | Filter | None = None,
        deny: Iterable[KeyLike] = (),
        deny_each: Iterable[Iterable[KeyLike]] | None = None,
        keep_query: bool = False,
        threads: int | None = None,
        progress: bool | None = False,
    ) -> SearchResult:
        """The `k` nearest words to each of many queries, exactly.

        Args:
            queries: Words or ids, or a matrix with one vector a row.
            k: How many hits for each.
            metric: How a query and a word are compared.
            against: The table to search. A query word always stands for its word vector.
            allow: Only these words, or those of a `filter`, may be hits.
            deny: These words are never hits.
            deny_each: For each query, words that are not hits for it.
            keep_query: Whether a query word may be its own hit.
            threads: By default, all cores.
            progress: Whether to draw a bar; None draws one on a terminal or in a notebook.

        Returns:
            Arrays with a row for each query.

        Raises:
            DataError: A vector has the wrong length.
        """
        nested = isinstance(queries, list | tuple) and any(map(_is_many, queries[:1]))
        if nested or getattr(queries, "ndim", None) == 2:
            queries = _floats(queries, 2, "queries must be words, or rows of numbers")
        filters: dict[str, object] = {
            "metric": metric,
            "against": against,
            "keep_query": keep_query,
        }
        filters |= {"allow": allowed(allow), "deny": deny, "deny_each": deny_each}
        with running(threads=threads, progress=progress):
            hits = _native.search(self._core, queries, k, filters)
        return SearchResult._pad(hits, min(k, len(self)), self._core.word)

    def recommend(
        self,
        histories: Iterable[Terms],
        k: int = 10,
        *,
        allow: Iterable[KeyLike] | Filter | None = None,
        deny: Iterable[KeyLike] = (),
        threads: int | None = None,
    ) -> SearchResult:
        """For each history, the `k` items that are likeliest to come next, without its own.

        Recent items weigh most, and popular ones get a bonus. Each call copies the model, so ask
        for many histories at once.

        Args:
            histories: Lists of items, each oldest first; or dicts whose weights stand in place of
                recency. Unknown items are passed over, and listed in the result's `missing`.
            k: How many items for each.
            allow: Only these items, or those of a `filter`, may be recommended.
            deny: These items are never recommended.
            threads: By default, all cores.

        Returns:
            Arrays with a row for each history.

        Raises:
            InputTypeError: Items are text and the model's keys integers, or the other way round.
            SettingError: An operation such as `prune` has dropped the context vectors.

        Examples:
            >>> items = wv.Vectors(["tea", "mug", "saw"], [[1, 0], [8, 6], [0, 1]])
            >>> items.recommend([["tea"]], k=1).words.tolist()
            [['mug']]
        """
        with running(threads=threads, progress=False):
            hits = _native.recommend(self._core, histories, k, only(allow, deny))
        return SearchResult._pad(hits, min(k, len(self)), self._core.word)

    def find(
        self,
        texts: Iterable[str | Iterable[KeyLike] | None],
        k: int = 10,
        *,
        allow: Iterable[KeyLike] | Filter | None = None,
        deny: Iterable[KeyLike] = (),
        threads: int | None = None,
    ) -> SearchResult:
        """For each query text, the `k` documents that match it best.

        After `train_documents`, a score is `settings["mix"]` times the cosine, plus the rest times
        BM25 as a share of the best document's. After `Doc2Vec`, it is the cosine.

        Args:
            texts: Strings or lists of tokens, as for `embed`.
            k: How many documents for each.
            allow: Only these documents, or those of a `filter`, may be hits.
            deny: These documents are never hits.
            threads: By default, all cores.

        Returns:
            Arrays with a row for each text. `missing` has the words that no document has.

        Raises:
            SettingError: These are not the vectors of documents.
        """
        with running(threads=threads, progress=False):
            hits = _native.find(self._core, texts, k, only(allow, deny))
        return SearchResult._pad(hits, min(k, len(self)), self._core.word)

    def filter(
        self, allow: Iterable[KeyLike] | None = None, deny: Iterable[KeyLike] = ()
    ) -> Filter:
        """Look these words up once. The result can be given as `allow=` to any number of calls.

        Args:
            allow: Only these may be hits. By default, all words.
            deny: These are never hits.

        Returns:
            The filter, which fits only these vectors.
        """
        return Filter(_native.Filter(self._core, allow, deny))

    def predict(self, context: Iterable[KeyLike], k: int = 5) -> list[Prediction]:
        """The `k` likeliest words amid the `context` words (for NNLM, after them).

        Args:
            context: The words around the one that is sought.
            k: How many.

        Returns:
            `Prediction` tuples, likeliest first.

        Raises:
            UnknownWordError: A word has no vector.
            DataError: The model has no output layer.
        """
        return list(map(Prediction._make, self._core.predict(context, k)))

    def ngrams(self, word: str) -> list[Key]:
        """The character n-grams of any word, as this model cuts them.

        Args:
            word: Any word.

        Returns:
            The n-grams, with `<` and `>` at the word's ends.

        Raises:
            DataError: The model has no n-grams.
        """
        return self._core.ngrams(word)

    @property
    def phrases(self) -> dict[str, float]:
        """The phrases learnt from the model's corpus, with their scores, best first."""
        return LearntPhrases(self._core.phrases())

    def tokenize(
        self, text: str, tokenizer: Callable[[str], Iterable[str]] | None = None
    ) -> list[str]:
        """Apply the model's tokeniser, stop words and phrases. Tokens without a vector are kept.

        Args:
            text: Raw text. No phrase crosses a line break.
            tokenizer: A function that cuts each line instead. A model whose corpus was cut by a
                function needs it again.

        Returns:
            The tokens.

        Raises:
            SettingError: The model needs its `tokenizer` function.
        """
        if tokenizer is None and (pieces := static_model.pieces_of(self._core)):
            return pieces.tokenize(text)
        return _native.tokenize(self._core, text, tokenizer)

    def embed(
        self,
        texts: Iterable[str | Iterable[KeyLike] | None],
        *,
        pooling: str = "mean",
        tokenizer: Callable[[str], Iterable[str]] | None = None,
        threads: int | None = None,
    ) -> Floats:
        """The mean vector of each text. Texts with no known word give zeros and one warning.

        Args:
            texts: Strings, which are cut as by `tokenize`, or lists of words or ids, to which the
                model's letter case, stop words and phrases apply. None and NaN are empty texts.
            pooling: "mean", or "sif" to make common words count less, which needs `counts`.
            tokenizer: As for `tokenize`.
            threads: All cores by default.

        Returns:
            A float32 row for each text.

        Raises:
            InputTypeError: `texts` is a single string, and not a list.

        Examples:
            >>> wv.Vectors(["red", "fox"], [[1, 0], [0, 4]]).embed(["a red fox"]).tolist()
            [[0.5, 2.0]]
        """
        with running(threads=threads, progress=False):
            is_plain = tokenizer is None and pooling == "mean"
            if is_plain and (pieces := static_model.pieces_of(self._core)):
                return pieces.embed(self._core, texts)
            return _native.embed(self._core, texts, pooling, tokenizer).reshape(-1, self.dim)

    @property
    def word_vectors(self) -> "Vectors | None":
        """If these are `Doc2Vec`'s vectors of documents, those of their words."""
        words = self._core.word_vectors()
        return None if words is None else Vectors._wrap(words)

    def infer(
        self, texts: Iterable[str | Iterable[KeyLike] | None], *, threads: int | None = None
    ) -> Floats:
        """Vectors for new texts, in the space of these documents.

        A text always gets the same vector. One with no known word gets zeros and a warning.

        Args:
            texts: Strings or lists of tokens, as for `embed`.
            threads: By default, all cores.

        Returns:
            A float32 row for each text.

        Raises:
            SettingError: These vectors do not come from `train_documents` or `Doc2Vec`.
        """
        with running(threads=threads):
            return _native.infer(self._core, texts).reshape(-1, self.dim)

    def word_movers_distance(
        self, a: str | Iterable[KeyLike], b: str | Iterable[KeyLike], *, normalize: bool = True
    ) -> float:
        """The least cost of moving one text's words onto another's (Kusner et al. 2015).

        It needs the extra `transport`. Unknown words are left out, and a text with no other is
        infinitely far from everything.

        Args:
            a: A string, which is cut as by `tokenize`, or a list of tokens.
            b: The same.
            normalize: Whether the words' vectors are scaled to unit length first.

        Returns:
            The distance, which is 0 for the same words.

        Raises:
            MissingExtraError: POT is not installed.
        """
        words = self.word_vectors or self
        texts = (self.tokenize(text) if isinstance(text, str) else text for text in (a, b))
        return transport.distance(words._core, *texts, normalize=normalize)

    def subset(self, words: Iterable[KeyLike]) -> Self:
        """Only these words of the vocabulary, in this order. All n-grams are kept.

        Args:
            words: The words to keep.

        Returns:
            New vectors.

        Raises:
            UnknownWordError: A word has no vector.
        """
        return self._wrap(_native.subset(self._core, words))

    def prune(self, words: int | None = None, ngrams: int | None = None) -> Self:
        """At most so many of the commonest words and most useful n-grams; no context vectors.

        Args:
            words: The most words to keep. By default, all.
            ngrams: The most n-grams to keep. By default, all.

        Returns:
            New vectors.
        """
        return self._wrap(_native.prune(self._core, words, ngrams))

    def normalize(self) -> Self:
        """Vectors of unit length; zeros stay zeros.

        Returns:
            New vectors.
        """
        return self._wrap(_native.normalize(self._core))

    def reduce(self, dim: int) -> Self:
        """The centred vectors on their first `dim` principal components.

        Args:
            dim: The new length of each vector.

        Returns:
            New vectors.

        Raises:
            SettingError: `dim` is above the present one.
        """
        return self._wrap(_native.reduce(self._core, dim))

    def remove_components(self, n: int = 0) -> Self:
        """The vectors less their mean and their first `n` principal components.

        Args:
            n: How many. At 0 the vectors are only centred.

        Returns:
            New vectors.
        """
        return self._wrap(_native.remove_components(self._core, n))

    def astype(self, dtype: DTypeLike) -> Self:
        """The same model, stored and searched as "float32", "float16" or "int8".

        Args:
            dtype: How each number is stored.

        Returns:
            New vectors.

        Raises:
            DataError: A number is too large for float16.
        """
        return self._wrap(_native.astype(self._core, dtype))

    def save(self, path: StrPath, format: str | None = None) -> None:
        """Write the vectors atomically: if that fails, an older file is left as it was.

        Args:
            path: The file to write.
            format: "native" keeps everything; "word2vec" (text), "word2vec-binary", "glove" and
                "spacy" keep the words and their vectors; "fasttext" keeps n-grams too;
                "projector" is a folder for TensorBoard.
                "sentence-transformers" writes the folder of a `StaticEmbedding` model.
                By default "word2vec" if the name ends in `.txt` or `.vec`, and otherwise "native".

        Raises:
            FileError: The file cannot be written. An older one is left as it was.
            DataError: The format cannot hold one of the words.
            SettingError: The name promises another format, as `.csv` or `.gz` does.
        """
        if not isinstance(format, str | None) or format not in (None, *FORMATS):
            raise SettingError(f"format must be one of {', '.join(FORMATS)}, not {show(format)}")
        if format == "sentence-transformers":
            static_embedding.save(self._core, path)
        else:
            self._core.save(path, format)

    def to_gensim(self) -> Any:
        """A copy as gensim's `KeyedVectors`, with the counts and any n-grams.

        Returns:
            The copy.

        Raises:
            MissingExtraError: gensim is not installed.
        """
        return gensim.to_gensim(self._core)

    def to_torch(self, *, freeze: bool = True, padding: bool = False) -> tuple[Any, dict[Key, int]]:
        """A copy as a `torch.nn.Embedding`, and each word's row in it.

        Args:
            freeze: Whether training leaves the layer as it is.
            padding: Whether to add a last row of zeros, the layer's `padding_idx`.

        Returns:
            The layer, and a dict from words to rows.

        Raises:
            MissingExtraError: PyTorch is not installed.
        """
        return tables.to_torch(self._core, freeze, padding)

    def to_frame(self) -> Any:
        """A copy as a pandas `DataFrame`, indexed by word.

        Returns:
            The copy.

        Raises:
            MissingExtraError: pandas is not installed.
        """
        return tables.to_frame(self._core)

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

    def __deepcopy__(self, memo: object) -> Self:
        # Nothing can change, and scikit-learn's `clone` would copy the matrix for every fold.
        return self

    def __reduce__(self) -> tuple[Callable[[bytes], Self], tuple[bytes]]:
        return self._from_bytes, (self._core.to_bytes(),)

    def __repr__(self) -> str:
        facts = [f"{len(self):,} words", f"dim {self.dim}"]
        if self.dtype != "float32":
            facts.append(self.dtype)
        if model := self.settings.get("model"):
            facts.append(str(model))
        if history := self.history:
            facts.append(f"loss {history[-1].loss:.4g} after epoch {history[-1].number}")
        return f"<Vectors: {', '.join(facts)}>"


def core(vectors: Vectors) -> _native.Vectors:
    """The native side of what must be `Vectors`."""
    require(vectors, Vectors, "Vectors, as wv.load gives them")
    return vectors._core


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


def _counts(value: ArrayLike) -> NDArray[np.uint64]:
    with suppress(ValueError):
        array = np.asarray(value)
        if array.ndim == 1 and array.dtype.kind in "iu" and (array >= 0).all():
            return np.require(array, np.uint64, ["C_CONTIGUOUS", "ALIGNED"])
    raise DataError(f"counts must be a list of integers from 0 up, not {show(value)}")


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
