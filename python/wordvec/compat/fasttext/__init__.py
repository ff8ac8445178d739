"""fastText's Python module, on wordvec: `import wordvec.compat.fasttext as fasttext`."""

from . import FastText
from .FastText import EOS, load_model, tokenize, train_supervised, train_unsupervised

__all__ = ["EOS", "FastText", "load_model", "tokenize", "train_supervised", "train_unsupervised"]
