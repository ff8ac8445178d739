"""Sources, read once into counts and ids."""

from .corpus import Corpus, Document

__all__ = ["Corpus", "Document"]
