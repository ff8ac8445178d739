"""Analogies and rated pairs, with gensim's results. `wordvec.evaluate` also gives intervals."""

from typing import Any

import numpy as np

import wordvec as wv
from wordvec._base.errors import import_extra

from .. import utils
from .._storage import refuse
from ._queries import Queries, unit


class Scores(Queries):
    """The part of `KeyedVectors` that evaluates."""

    def _rows_by_spelling(self, limit: int, case_insensitive: bool) -> dict[Any, int]:
        """The first row stands for all spellings of its word."""
        rows = reversed(list(enumerate(self.index_to_key[:limit])))
        return {str(key).upper() if case_insensitive else key: row for row, key in rows}

    def evaluate_word_analogies(
        self,
        analogies: Any,
        restrict_vocab: int = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
        similarity_function: str = "most_similar",
    ) -> tuple[float, list[dict[str, Any]]]:
        """The accuracy, and each section's right and wrong questions, with the total last."""
        methods: dict[str, Any] = {"most_similar": "3cosadd", "most_similar_cosmul": "3cosmul"}
        if similarity_function not in methods:
            refuse(f"similarity_function {similarity_function!r}", f"use {' or '.join(methods)}")
        rows = self._rows_by_spelling(restrict_vocab, case_insensitive)
        sections = _sections(analogies, case_insensitive)
        wrong = set()
        if any(rows.keys() >= set(q) for _, questions in sections for q in questions):
            native = wv.Vectors(
                map(str, self.index_to_key[:restrict_vocab]), self.vectors[:restrict_vocab]
            )
            method = methods[similarity_function]
            report = wv.evaluate.analogies(
                native, analogies, None, not case_insensitive, method=method
            )
            spell = str.upper if case_insensitive else str
            wrong = {tuple(map(spell, mistake[1:5])) for mistake in report.mistakes}
        results: list[dict[str, Any]] = []
        for name, questions in [
            *sections,
            ("Total accuracy", [q for _, own in sections for q in own]),
        ]:
            results.append({"section": name, "correct": [], "incorrect": []})
            for question in questions:
                is_known = rows.keys() >= set(question)
                if is_known or dummy4unknown:
                    is_right = is_known and question not in wrong
                    results[-1]["correct" if is_right else "incorrect"].append(question)
        right, missed = len(results[-1]["correct"]), len(results[-1]["incorrect"])
        return right / max(right + missed, 1), results

    def evaluate_word_pairs(
        self,
        pairs: Any,
        delimiter: str = "\t",
        encoding: str = "utf8",
        restrict_vocab: int = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
    ) -> tuple[Any, Any, float]:
        """SciPy's Pearson and Spearman results, and the percentage of unknown pairs."""
        rows = self._rows_by_spelling(restrict_vocab, case_insensitive)
        with utils.open(pairs, encoding=encoding) as file:
            lines = [line.upper() if case_insensitive else line for line in file if line[0] != "#"]
        ratings, cosines, unknown = [], [], 0
        for line in lines:
            try:
                a, b, text = line.split(delimiter)
                rating = float(text)
            except ValueError:
                continue  # A header.
            is_known = a in rows and b in rows
            unknown += not is_known
            if is_known or dummy4unknown:
                ratings.append(rating)
                both = unit(self.vectors[[rows[a], rows[b]]]) if is_known else np.zeros((2, 1))
                cosines.append(both[0] @ both[1])
        if not ratings:
            raise ValueError(f"{pairs} has no pair of known words: check delimiter")
        stats = import_extra("scipy.stats", "scipy")
        share = unknown / (len(ratings) + unknown * (not dummy4unknown))
        return stats.pearsonr(ratings, cosines), stats.spearmanr(ratings, cosines), 100 * share


def _sections(path: Any, upper: bool) -> list[tuple[str, list[tuple[str, ...]]]]:
    sections: list[tuple[str, list[tuple[str, ...]]]] = []
    with utils.open(path, encoding="utf8") as file:
        for line in file:
            if line.startswith(": "):
                sections.append((line[2:].strip(), []))
            elif len(words := (line.upper() if upper else line).split()) == 4:
                if not sections:
                    raise ValueError(f"{path} must start with a section, such as ': capitals'")
                sections[-1][1].append(tuple(words))
    return sections
