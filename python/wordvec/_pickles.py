"""Keeps pickles opening: they name the module that their class was in."""

import importlib
import sys

# Where the classes of pickles in format version 1 are now.
_MOVED = {
    "_classifier": "_model.classifier",
    "_compare": "_analysis.compare",
    "_errors": "_base.errors",
    "_phrases": "_corpus.phrases",
    "_search": "_model.search",
    "_trainers": "_train.trainers",
    "_vectors": "_model.vectors",
}


def find_moved_modules() -> None:
    """Make each of those names stand for its module."""
    for old, new in _MOVED.items():
        sys.modules[f"wordvec.{old}"] = importlib.import_module(f"wordvec.{new}")
