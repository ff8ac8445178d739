"""gensim's word vectors, under gensim's names, trained by wordvec."""

from . import models, utils

# The release whose interface this follows.
__version__ = "4.4.0"
__all__ = ["models", "utils"]
