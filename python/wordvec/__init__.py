"""Train, query, evaluate and audit word embeddings, fast.

`train`, or a trainer such as `SkipGram`, turns text into `Vectors`. `load` reads them from a file.
"""

from . import _native, bias, evaluate, plot
from ._classifier import (
    Classifier,
    ClassifierReport,
    Explanation,
    Labelled,
    LabelScore,
    load_classifier,
)
from ._compare import Change, Comparison, Passage, align, compare, translate
from ._cooccurrence import Contrast, Cooccurrence, cooccurrence
from ._corpus import Corpus, Document
from ._effort import train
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
from ._trainers import CBOW, LSA, NNLM, PPMI, Doc2Vec, FastText, GloVe, SkipGram, Supervised
from ._tuning import Trial, Tuning, tune
from ._vectors import Epoch, Neighbor, Prediction, Vectors

__version__ = _native.VERSION

__all__ = [
    "CBOW",
    "LSA",
    "NNLM",
    "PPMI",
    "Change",
    "Classifier",
    "ClassifierReport",
    "ClusterError",
    "Comparison",
    "Contrast",
    "Cooccurrence",
    "Corpus",
    "DataError",
    "DivergenceError",
    "Doc2Vec",
    "Document",
    "Epoch",
    "EpochEnd",
    "Error",
    "Explanation",
    "FastText",
    "FileError",
    "Filter",
    "GloVe",
    "InputTypeError",
    "LabelScore",
    "Labelled",
    "MissingExtraError",
    "Neighbor",
    "OutOfMemoryError",
    "Passage",
    "Phrases",
    "Prediction",
    "SearchResult",
    "SettingError",
    "SkipGram",
    "Supervised",
    "Trainer",
    "Trial",
    "Tuning",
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
    "load_classifier",
    "plot",
    "simd_level",
    "train",
    "translate",
    "tune",
]
