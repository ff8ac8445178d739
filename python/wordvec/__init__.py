"""Train, query, evaluate and audit word embeddings, fast.

A trainer such as `SkipGram` turns text into `Vectors`; `load` reads vectors from a file.
"""

from . import _native, bias, evaluate, plot
from ._compare import Change, Comparison, align, compare, translate
from ._cooccurrence import Contrast, Cooccurrence, cooccurrence
from ._corpus import Corpus, Document
from ._errors import (
    ClusterError,
    DataError,
    DivergenceError,
    Error,
    FileError,
    InputTypeError,
    MissingExtraError,
    OutOfMemoryError,
    SettingError,
    UnknownWordError,
    WordvecWarning,
)
from ._fitting import EpochEnd, Trainer
from ._from_gensim import from_gensim
from ._loading import load
from ._native import simd_level
from ._phrases import Phrases
from ._search import Filter, SearchResult
from ._trainers import CBOW, LSA, NNLM, PPMI, FastText, GloVe, SkipGram
from ._vectors import Epoch, Neighbor, Prediction, Vectors

__version__ = _native.VERSION

__all__ = [
    "CBOW",
    "LSA",
    "NNLM",
    "PPMI",
    "Change",
    "ClusterError",
    "Comparison",
    "Contrast",
    "Cooccurrence",
    "Corpus",
    "DataError",
    "DivergenceError",
    "Document",
    "Epoch",
    "EpochEnd",
    "Error",
    "FastText",
    "FileError",
    "Filter",
    "GloVe",
    "InputTypeError",
    "MissingExtraError",
    "Neighbor",
    "OutOfMemoryError",
    "Phrases",
    "Prediction",
    "SearchResult",
    "SettingError",
    "SkipGram",
    "Trainer",
    "UnknownWordError",
    "Vectors",
    "WordvecWarning",
    "align",
    "bias",
    "compare",
    "cooccurrence",
    "evaluate",
    "from_gensim",
    "load",
    "plot",
    "simd_level",
    "translate",
]
