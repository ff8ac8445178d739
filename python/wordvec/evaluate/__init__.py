"""Scores for vectors, each with its coverage and a 95% interval."""

from ._intrinsic import (
    AnalogyReport,
    Mistake,
    SideBySide,
    SimilarityReport,
    Tally,
    analogies,
    sentences,
    side_by_side,
    similarity,
)
from ._probes import classification, parsing, tagging
from ._retrieval import NextItemReport, RetrievalReport, next_item, retrieval, translation
from ._tasks import Score, TaskReport

__all__ = [
    "AnalogyReport",
    "Mistake",
    "NextItemReport",
    "RetrievalReport",
    "Score",
    "SideBySide",
    "SimilarityReport",
    "Tally",
    "TaskReport",
    "analogies",
    "classification",
    "next_item",
    "parsing",
    "retrieval",
    "sentences",
    "side_by_side",
    "similarity",
    "tagging",
    "translation",
]
