"""Vectors from gensim. N-grams cross in fastText's `.bin`, which both libraries know."""

import os
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from wordvec import _native
from wordvec._base.errors import DataError, InputTypeError, import_extra, show
from wordvec._base.files import file_errors
from wordvec._formats.loading import load
from wordvec._model.vectors import Vectors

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


def from_gensim(model: object) -> Vectors:
    """Copy gensim's vectors, with their counts, context vectors and n-grams where they exist.

    Args:
        model: `KeyedVectors`, or a `Word2Vec`, `FastText` or `Doc2Vec` model of gensim's.

    Returns:
        The copy. That of a `Doc2Vec` holds its documents, and has its words as `word_vectors`.

    Raises:
        InputTypeError: `model` is of another kind.
    """
    models = import_extra("gensim.models", "gensim")
    keyed: Any = getattr(model, "wv", model)
    if not isinstance(keyed, models.KeyedVectors):
        raise InputTypeError(
            f"from_gensim takes KeyedVectors, Word2Vec, FastText or Doc2Vec, not {show(model)}: "
            "open a file of gensim's own with gensim, and any other with wordvec.load"
        )
    # gensim leaves None in the places that it reserved but never filled.
    rows = [row for row, word in enumerate(keyed.index_to_key) if word is not None]
    if not rows:
        raise DataError("this gensim model has no words: train it first")
    filled = slice(len(rows)) if rows[-1] < len(rows) else rows
    counts = _counts(keyed)
    context = _context(model, keyed)
    core = Vectors(
        [keyed.index_to_key[row] for row in rows],
        keyed.vectors[filled],
        counts=None if counts is None else counts[filled],
        context=None if context is None else context[filled],
    )._core
    settings = _settings(model) if isinstance(model, models.Word2Vec) else {}
    if getattr(keyed, "bucket", 0):
        core = _native.with_subwords_of(core, _ngrams(keyed, models)._core)
        if settings:
            settings["architecture"] = settings["model"]
        settings |= {"model": "fasttext", "minn": keyed.min_n, "maxn": keyed.max_n}
        settings["buckets"] = keyed.bucket
    if isinstance(model, models.Doc2Vec) and len(model.dv):
        return _documents(model, Vectors._wrap(core), settings)
    return Vectors._wrap(_native.with_settings(core, settings))


def _documents(model: Any, words: Vectors, settings: dict[str, object]) -> Vectors:
    tags = model.dv.index_to_key
    is_mixed = len({isinstance(tag, str) for tag in tags}) > 1
    documents = Vectors(list(map(str, tags)) if is_mixed else tags, model.dv.vectors)
    if not (model.dm or model.dbow_words) and words.context is not None:
        # Only their output rows were trained.
        words = Vectors(words.words, words.context, counts=words.counts, context=words.context)
    settings |= {"model": "doc2vec", "train_words": bool(model.dbow_words)}
    settings |= {"shrink_window": bool(model.shrink_windows), "final_lr": model.min_alpha}
    # Without this setting `infer` refuses, as it must for a sum or a concatenation.
    if not model.dm or (model.cbow_mean and not model.dm_concat):
        settings["architecture"] = "dm" if model.dm else "dbow"
    both = _native.with_word_vectors(documents._core, words._core)
    return Vectors._wrap(_native.with_settings(both, settings))


def _counts(keyed: Any) -> Any:
    counts = np.asarray(keyed.expandos.get("count", ()))
    if len(counts) != len(keyed) or not counts.any():
        return None
    was_trained = "sample_int" in keyed.expandos
    return counts if was_trained or not _are_ranks(counts) else None


def _are_ranks(counts: Any) -> bool:
    """Whether gensim made these up, as n, n - 1, ... for a file of n rows without counts.

    Words that were added later have 0, as have the places left over by repeated words.
    """
    ranks = np.trim_zeros(counts, "b")
    return bool(ranks[0] <= len(counts) and (np.diff(ranks) == -1).all())


def _context(model: Any, keyed: Any) -> Any:
    # Words that were added by hand have no context vectors.
    is_whole = _samples_negatives(model) and model.syn1neg.shape == keyed.vectors.shape
    return model.syn1neg if is_whole else None


def _samples_negatives(model: Any) -> bool:
    """Whether `syn1neg` holds context vectors.

    A `.bin` trained with `-loss hs` still says `neg=5`, so gensim puts its tree's nodes there as
    well as in `syn1`. Saving such a model makes the two into equal copies.
    """
    if not getattr(model, "negative", 0) or not hasattr(model, "syn1neg"):
        return False
    return not (model.hs and np.array_equal(model.syn1neg, model.syn1))


def _settings(model: Any) -> dict[str, object]:
    return {
        "model": "skipgram" if model.sg else "cbow",
        "loss": "negative" if _samples_negatives(model) else "hierarchical",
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
