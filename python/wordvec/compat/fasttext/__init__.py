"""fastText's Python module, on wordvec: `import wordvec.compat.fasttext as fasttext`."""

from . import FastText
from .FastText import BOW, EOS, EOW, load_model, tokenize, train_supervised, train_unsupervised

__all__ = [
    "BOW",
    "EOS",
    "EOW",
    "FastText",
    "load_model",
    "tokenize",
    "train_supervised",
    "train_unsupervised",
]
