"""Adapters to other libraries, each of which is imported only when it is used."""

from typing import TYPE_CHECKING

from .._errors import DataError

if TYPE_CHECKING:
    from .._vectors import Vectors


def has_subwords(vectors: "Vectors") -> bool:
    """Whether n-grams answer for unseen words."""
    try:
        vectors.ngrams("")
    except DataError:
        return False
    return True


def is_utf8(word: str) -> bool:
    """False for a word that stands for other bytes through `surrogateescape`."""
    return word.isascii() or not any("\ud800" <= letter <= "\udfff" for letter in word)
