"""Train, query, evaluate and audit word embeddings, fast.

`train`, or a trainer such as `SkipGram`, turns text into `Vectors`. `load` reads them from a file.
"""

from wordvec import _native, _pickles, bias, evaluate, plot
from wordvec._analysis.compare import Change, Comparison, Passage, align, compare, translate
from wordvec._base.errors import (
    AmbiguousInputError,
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
from wordvec._corpus.cooccurrence import Contrast, Cooccurrence, cooccurrence
from wordvec._corpus.corpus import Corpus, Document
from wordvec._corpus.phrases import Phrases
from wordvec._formats.from_gensim import from_gensim
from wordvec._formats.loading import load
from wordvec._model.classifier import (
    Classifier,
    ClassifierReport,
    Explanation,
    Labelled,
    LabelScore,
    load_classifier,
)
from wordvec._model.search import Filter, SearchResult
from wordvec._model.vectors import Epoch, Neighbor, Prediction, Vectors
from wordvec._native import simd_level
from wordvec._train.effort import train, train_documents
from wordvec._train.fitting import EpochEnd, Trainer
from wordvec._train.trainers import (
    CBOW,
    LSA,
    NNLM,
    PPMI,
    Doc2Vec,
    FastText,
    GloVe,
    Recommender,
    Retriever,
    SkipGram,
    Supervised,
)
from wordvec._train.tuning import Trial, Tuning, tune

_pickles.find_moved_modules()

__version__ = _native.VERSION

__all__ = [
    "CBOW",
    "LSA",
    "NNLM",
    "PPMI",
    "AmbiguousInputError",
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
    "Recommender",
    "Retriever",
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
    "train_documents",
    "translate",
    "tune",
]
