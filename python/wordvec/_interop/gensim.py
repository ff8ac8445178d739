"""Vectors for gensim. N-grams cross in fastText's `.bin`, which both libraries know."""

import os
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from wordvec import _native
from wordvec._base.errors import DataError, import_extra
from wordvec._base.files import file_errors

from . import has_subwords, is_utf8


def to_gensim(vectors: _native.Vectors) -> Any:
    """See `Vectors.to_gensim`."""
    models = import_extra("gensim.models", "gensim")
    words = vectors.words()
    matrix = np.array(vectors.matrix()).reshape(-1, vectors.dim)
    if has_subwords(vectors):
        keyed = _through_bin(vectors, models)
        _restore_vectors(keyed, words, matrix)
        if not all(is_utf8(str(word)) for word in words):
            from .gensim_bytes import BytesKeyedVectors

            keyed.__class__ = BytesKeyedVectors
    elif isinstance(words[0], int):
        from .gensim_ids import IdKeyedVectors

        keyed = IdKeyedVectors(vectors.dim)
    else:
        keyed = models.KeyedVectors(vectors.dim)
    keyed.index_to_key = words
    keyed.key_to_index = {word: row for row, word in enumerate(words)}
    keyed.vectors = matrix
    keyed.next_index = len(words)
    if (counts := vectors.counts()) is not None:
        keyed.expandos["count"] = counts.astype(np.int64)
    else:
        keyed.expandos.clear()  # A .bin must state counts, so it was given ranks.
    return keyed


def _through_bin(vectors: _native.Vectors, models: Any) -> Any:
    if (counts := vectors.counts()) is not None and not counts.all():
        vectors = _native.with_counts(vectors, np.maximum(counts, 1))  # gensim drops the others.
    with file_errors("write a temporary model"), TemporaryDirectory() as folder:
        path = os.path.join(folder, "ngrams.bin")
        try:
            vectors.save(path, "fasttext")
        except DataError as error:
            raise DataError(f"gensim cannot take these n-grams: {error.fault or error}") from None
        return models.fasttext.load_facebook_vectors(path)


def _restore_vectors(keyed: Any, words: list[str | int], matrix: Any) -> None:
    """Make gensim arrive at our vectors for the words that it cuts into other n-grams.

    It saves no word's vector, but takes the mean of the word's own row and its n-grams' on loading.
    Unlike fastText, it gives `</s>` n-grams, and respells bytes that are not UTF-8.
    """
    for row, word in enumerate(words):
        if word == "</s>" or word != keyed.index_to_key[row]:
            ngrams = keyed.vectors_ngrams[keyed.buckets_word[row]]
            keyed.vectors_vocab[row] = matrix[row] * (len(ngrams) + 1) - ngrams.sum(axis=0)
