"""Train, query, evaluate and audit word embeddings, fast.

A trainer such as `SkipGram` turns text into `Vectors`; `load` reads vectors from a file.
"""

from . import _native
from ._corpus import Corpus
from ._errors import (
    DataError,
    DivergenceError,
    Error,
    FileError,
    InputTypeError,
    MissingExtraError,
    SettingError,
    UnknownWordError,
    WordvecWarning,
)
from ._native import simd_level
from ._trainers import CBOW, EpochEnd, SkipGram, Trainer
from ._vectors import Epoch, Neighbor, Prediction, Vectors, load

__version__ = _native.VERSION

__all__ = [
    "CBOW",
    "Corpus",
    "DataError",
    "DivergenceError",
    "Epoch",
    "EpochEnd",
    "Error",
    "FileError",
    "InputTypeError",
    "MissingExtraError",
    "Neighbor",
    "Prediction",
    "SettingError",
    "SkipGram",
    "Trainer",
    "UnknownWordError",
    "Vectors",
    "WordvecWarning",
    "load",
    "simd_level",
]
