"""Adapters to other libraries, each of which is imported only when it is used.

`Vectors` builds on these, so they take its native side.
"""

from wordvec import _native
from wordvec._base.errors import DataError


def has_subwords(vectors: _native.Vectors) -> bool:
    """Whether n-grams answer for unseen words."""
    try:
        vectors.ngrams("")
    except DataError:
        return False
    return True


def is_utf8(word: str) -> bool:
    """False for a word that stands for other bytes through `surrogateescape`."""
    return word.isascii() or not any("\ud800" <= letter <= "\udfff" for letter in word)
