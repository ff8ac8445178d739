"""To and from gensim. N-grams cross in fastText's `.bin`, which both libraries read and write."""

import os
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from .. import _native
from .._errors import DataError, InputTypeError, import_extra, show
from .._loading import load
from .._settings import to_json
from .._vectors import Vectors
from . import has_subwords
from .files import file_errors

_ATTRIBUTES = {
    "dim": "vector_size",
    "window": "window",
    "min_count": "min_count",
    "negatives": "negative",
    "noise_exponent": "ns_exponent",
    "sample": "sample",
    "epochs": "epochs",
    "lr": "alpha",
    "seed": "seed",
}


def to_gensim(vectors: Vectors) -> Any:
    """See `Vectors.to_gensim`."""
    models = import_extra("gensim.models", "gensim")
    words = list(vectors)
    if has_subwords(vectors):
        with file_errors("write a temporary model"), TemporaryDirectory() as folder:
            path = os.path.join(folder, "ngrams.bin")
            try:
                vectors.save(path, format="fasttext")
            except DataError as error:
                fault = str(error).removeprefix(f"{path}: ")
                raise DataError(f"gensim cannot take these n-grams: {fault}") from None
            keyed = models.fasttext.load_facebook_vectors(path)
    elif isinstance(words[0], int):
        from .gensim_ids import IdKeyedVectors

        keyed = IdKeyedVectors(vectors.dim)
    else:
        keyed = models.KeyedVectors(vectors.dim)
    # Also after a .bin, from which gensim respells raw bytes and gives `</s>` another vector.
    keyed.index_to_key = words
    keyed.key_to_index = {word: row for row, word in enumerate(words)}
    keyed.vectors, keyed.next_index = np.array(vectors.matrix), len(words)
    if (counts := vectors.counts) is not None:
        keyed.expandos["count"] = counts.astype(np.int64)
    return keyed


def from_gensim(model: object) -> Vectors:
    """Copy gensim's vectors, with their counts, context vectors and n-grams where they exist.

    Args:
        model: `KeyedVectors`, or a `Word2Vec` or `FastText` model, that gensim has loaded.
    """
    models = import_extra("gensim.models", "gensim")
    keyed: Any = getattr(model, "wv", model)
    if not isinstance(keyed, models.KeyedVectors):
        raise InputTypeError(
            f"from_gensim takes KeyedVectors, Word2Vec or FastText, not {show(model)}: "
            "open a file of gensim's own with gensim, and any other with wordvec.load"
        )
    # gensim leaves None in the places that it reserved but never filled.
    rows = [row for row, word in enumerate(keyed.index_to_key) if word is not None]
    if not rows:
        raise DataError("this gensim model has no words: train it first")
    filled = slice(len(rows)) if rows[-1] < len(rows) else rows
    counts, context = _counts(keyed), getattr(model, "syn1neg", np.empty(0))
    core = Vectors(
        [keyed.index_to_key[row] for row in rows],
        keyed.vectors[filled],
        counts=None if counts is None else counts[filled],
        # Words that were added by hand have no context vectors.
        context=context[filled] if context.shape == keyed.vectors.shape else None,
    )._core
    settings = _settings(model) if isinstance(model, models.Word2Vec) else {}
    if getattr(keyed, "bucket", 0):
        core = _native.with_subwords_of(core, _ngrams(keyed, models)._core)
        if settings:
            settings["architecture"] = settings["model"]
        settings |= {"model": "fasttext", "minn": keyed.min_n, "maxn": keyed.max_n}
        settings["buckets"] = keyed.bucket
    return Vectors._wrap(_native.with_settings(core, to_json(settings)))


def _counts(keyed: Any) -> Any:
    counts, words = keyed.expandos.get("count", ()), len(keyed)
    # For a file without counts, gensim makes them up: n, n - 1, ... 1.
    made_up = np.array_equal(counts, np.arange(words, 0, -1)) and "sample_int" not in keyed.expandos
    return counts if len(counts) == words and np.any(counts) and not made_up else None


def _settings(model: Any) -> dict[str, object]:
    return {
        "model": "skipgram" if model.sg else "cbow",
        "loss": "negative" if model.negative else "hierarchical",
        **{ours: getattr(model, theirs) for ours, theirs in _ATTRIBUTES.items()},
    }


def _ngrams(keyed: Any, models: Any) -> Vectors:
    """A model with only the n-grams of `keyed`: gensim saves whole models, never vectors alone."""
    carrier = models.FastText(
        vector_size=keyed.vector_size, min_n=keyed.min_n, max_n=keyed.max_n, bucket=1, min_count=1
    )
    carrier.build_vocab([["word"]])
    carrier.wv.bucket = keyed.bucket
    carrier.wv.vectors_ngrams = np.asarray(keyed.vectors_ngrams, np.float32)
    with file_errors("write a temporary model"), TemporaryDirectory() as folder:
        path = os.path.join(folder, "ngrams.bin")
        models.fasttext.save_facebook_model(carrier, path)
        return load(path)
