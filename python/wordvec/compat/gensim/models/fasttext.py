"""`FastText`, whose n-gram rows stay in wordvec's own form."""

from contextlib import suppress
from typing import Any

import numpy as np

import wordvec
from wordvec import _native

from .. import utils
from .._storage import refuse
from ._queries import unit
from .keyedvectors import REAL, KeyedVectors
from .word2vec import MAX_WORDS_IN_BATCH, Word2Vec

_ALL_LEARN = np.broadcast_to(REAL(1), 1)


def ft_ngram_hashes(word: str, minn: int, maxn: int, num_buckets: int) -> list[int]:
    """The bucket of each of a word's n-grams."""
    raw = word.encode(errors="surrogateescape")
    return _native.ngram_buckets(raw, minn, maxn, num_buckets) if num_buckets else []


class FastTextKeyedVectors(KeyedVectors):
    """Vectors that also answer for unseen words."""

    _apart = (*KeyedVectors._apart, "_ngrams")

    def __init__(
        self,
        vector_size: int,
        min_n: int,
        max_n: int,
        bucket: int,
        count: int = 0,
        dtype: Any = REAL,
    ) -> None:
        super().__init__(vector_size, count, dtype)
        self.min_n = min_n
        self.max_n = max_n
        self.bucket = bucket
        self.compatible_hash = True
        # Native vectors of a single word, kept for their n-grams.
        self._ngrams: wordvec.Vectors | None = None

    def __contains__(self, word: Any) -> bool:
        return bool(self.bucket) or self.has_index_for(word)

    def get_vector(self, word: Any, norm: bool = False) -> Any:
        """Any word's vector; zeros if training saw none of its n-grams."""
        if self.has_index_for(word) or not self.bucket:
            return super().get_vector(word, norm)
        try:
            vector = (
                np.zeros(self.vector_size, REAL) if self._ngrams is None else self._ngrams[word]
            )
        except wordvec.UnknownWordError:
            vector = np.zeros(self.vector_size, REAL)
        return unit(vector) if norm else vector

    def get_sentence_vector(self, sentence: Any) -> Any:
        """The mean of the words' unit vectors."""
        return self.get_mean_vector(sentence)

    @property
    def buckets_word(self) -> list[Any]:
        """The buckets of each word's n-grams."""
        rule = self.min_n, self.max_n, self.bucket
        return [np.array(ft_ngram_hashes(word, *rule), np.uint32) for word in self.index_to_key]

    @property
    def vectors_ngrams(self) -> Any:
        """A read-only copy of each bucket's row. One that no word has used is zeros."""
        rows = np.zeros((self.bucket, self.vector_size), REAL)
        if self._ngrams is not None and (used := _native.ngram_rows(self._ngrams._core)):
            rows[used[0]] = used[1].reshape(-1, self.vector_size)
        rows.flags.writeable = False
        return rows

    @property
    def vectors_vocab(self) -> Any:
        """A read-only copy of each word's own row. To change a word, write into `vectors`."""
        ngrams, rows = self.vectors_ngrams, self.vectors.copy()
        for row, buckets in zip(rows, self.buckets_word, strict=True):
            row[:] = row * (len(buckets) + 1) - ngrams[buckets].sum(axis=0)
        rows.flags.writeable = False
        return rows

    # Every row learns. Assigning to these raises an AttributeError.
    vectors_vocab_lockf = vectors_ngrams_lockf = property(lambda self: _ALL_LEARN)

    def adjust_vectors(self) -> None:
        """Does nothing: `vectors` always holds each word's finished vector."""

    def _keep_ngrams(self, native: wordvec.Vectors) -> None:
        has_ngrams = _native.ngram_rows(native._core) is not None
        self._ngrams = native.subset(native.words[:1]) if has_ngrams else None

    def _to_native(self, context: Any = None, tree: Any = None) -> wordvec.Vectors:
        native = super()._to_native(context, tree)
        if self._ngrams is None:
            return native
        return wordvec.Vectors._wrap(_native.with_subwords_of(native._core, self._ngrams._core))

    def _restore(self, native: wordvec.Vectors, state: dict[str, Any]) -> None:
        super()._restore(native, state)
        self._keep_ngrams(native)

    @classmethod
    def _adopt(cls, native: wordvec.Vectors) -> Any:
        rule = (native.settings.get(name, 0) for name in ("minn", "maxn", "buckets"))
        keyed = cls(native.dim, *rule)
        keyed._restore(native, {})
        keyed.bucket *= keyed._ngrams is not None
        return keyed


class FastText(Word2Vec):
    """`Word2Vec` over words and their character n-grams, with gensim's arguments and defaults."""

    def __init__(
        self,
        sentences: Any = None,
        corpus_file: Any = None,
        sg: int = 0,
        hs: int = 0,
        vector_size: int = 100,
        alpha: float = 0.025,
        window: int = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        word_ngrams: int = 1,
        sample: float = 1e-3,
        seed: int = 1,
        workers: int = 3,
        min_alpha: float = 0.0001,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: object = hash,
        epochs: int = 5,
        null_word: int = 0,
        min_n: int = 3,
        max_n: int = 6,
        sorted_vocab: int = 1,
        bucket: int = 2_000_000,
        trim_rule: Any = None,
        batch_words: int = MAX_WORDS_IN_BATCH,
        callbacks: Any = (),
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
    ) -> None:
        own = ("self", "__class__", "word_ngrams", "min_n", "max_n", "bucket")
        shared = {name: value for name, value in locals().items() if name not in (*own, "own")}
        if word_ngrams != 1:
            refuse("word_ngrams other than 1", "for a classifier, use wordvec.Supervised")
        self.word_ngrams = word_ngrams
        self.wv = FastTextKeyedVectors(vector_size, min_n, max_n, bucket if min_n <= max_n else 0)
        super().__init__(**shared)

    def _ngram_settings(self) -> dict[str, Any]:
        rule = {"minn": max(self.wv.min_n, 1), "maxn": self.wv.max_n, "buckets": self.wv.bucket}
        return rule | {"architecture": "skipgram" if self.sg else "cbow"}

    def _trainer(self, **changes: Any) -> wordvec.Trainer:
        if not (self.wv.bucket and self.wv.max_n):
            return super()._trainer(**changes)
        return wordvec.FastText(**self._settings() | self._ngram_settings() | changes)

    def _learn_from(self, trained: wordvec.Vectors, *, has_inputs: bool = True) -> None:
        super()._learn_from(trained)
        self.wv._keep_ngrams(trained)

    def prepare_weights(self, update: bool = False) -> None:
        """A word that is added starts where its n-grams put it."""
        old = len(self.wv.vectors)
        if not old:
            self.wv._ngrams = None
        super().prepare_weights(update)
        for row in range(old, len(self.wv)) if self.wv._ngrams is not None else ():
            with suppress(wordvec.UnknownWordError):
                self.wv.vectors[row] = self.wv._ngrams[self.wv.index_to_key[row]]

    @classmethod
    def load_fasttext_format(cls, model_file: Any, encoding: str = "utf8") -> Any:
        """As `load_facebook_model`."""
        return load_facebook_model(model_file, encoding)


def _read(path: Any, encoding: str) -> wordvec.Vectors:
    is_utf8 = encoding.lower().replace("-", "") == "utf8"
    native = wordvec.load(utils._expanded(path), encoding=None if is_utf8 else encoding)
    if native.settings.get("architecture") == "supervised":
        raise NotImplementedError(f"{path} is a classifier: use wordvec.load_classifier")
    return native


def load_facebook_model(path: Any, encoding: str = "utf-8") -> Any:
    """A `FastText` model from fastText's `.bin`, which can be trained further."""
    return FastText._adopt(_read(path, encoding))


def load_facebook_vectors(path: Any, encoding: str = "utf-8") -> Any:
    """Only its vectors."""
    return FastTextKeyedVectors._adopt(_read(path, encoding))


def save_facebook_model(
    model: FastText,
    path: Any,
    encoding: str = "utf-8",
    lr_update_rate: int = 100,
    word_ngrams: int = 1,
) -> None:
    """Write fastText's `.bin`."""
    if (encoding.lower().replace("-", ""), lr_update_rate, word_ngrams) != ("utf8", 100, 1):
        refuse("other encoding, lr_update_rate or word_ngrams", "leave them out")
    settings = model._settings() | model._ngram_settings()
    settings |= {"model": "fasttext", "epochs": model.epochs, "min_count": model.min_count}
    _native.with_settings(model._to_native()._core, settings).save(
        utils._expanded(path), "fasttext"
    )
