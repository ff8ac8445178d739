"""`Phrases`. wordvec counts; the scores are gensim's, so that thresholds carry over."""

import inspect
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import numpy as np

import wordvec as wv
from wordvec._base.errors import warn

from .._storage import Stored
from ._vocabulary import read

_ARTICLES = {"a", "an", "the"}
_PREPOSITIONS = {"at", "by", "for", "from", "in", "of", "on", "to", "with", "without"}
ENGLISH_CONNECTOR_WORDS = frozenset({"and", "or"} | _ARTICLES | _PREPOSITIONS)


def original_scorer(
    worda_count: int,
    wordb_count: int,
    bigram_count: int,
    len_vocab: int,
    min_count: int,
    corpus_word_count: int,
) -> float:
    """The score of Mikolov et al. 2013."""
    product = worda_count * wordb_count
    return (bigram_count - min_count) / product * len_vocab if product else -math.inf


def npmi_scorer(
    worda_count: int,
    wordb_count: int,
    bigram_count: int,
    len_vocab: int,
    min_count: int,
    corpus_word_count: int,
) -> float:
    """Normalised pointwise mutual information (Bouma 2009), from -1 to 1."""
    if bigram_count < min_count:
        return -math.inf
    together = bigram_count / corpus_word_count
    by_chance = worda_count * wordb_count / corpus_word_count**2
    return math.log(together / by_chance) / -math.log(together)


_SCORERS: dict[Any, Any] = {"default": original_scorer, "npmi": npmi_scorer}


class _Joiner(Stored):
    """Joins what its `score_candidate` accepts."""

    connector_words: frozenset[str]
    scoring: Any

    def score_candidate(self, word_a: str, word_b: str, in_between: list[str]) -> tuple[Any, Any]:
        """The phrase and its score, or None twice."""
        raise NotImplementedError

    def analyze_sentence(self, sentence: Iterable[str]) -> Iterator[tuple[Any, float | None]]:
        """Each phrase with its score, and each other word with None."""
        held: list[str] = []
        for word in sentence:
            if word in self.connector_words:
                if held:
                    held.append(word)
                else:
                    yield word, None
                continue
            phrase, score = self.score_candidate(held[0], word, held[1:]) if held else (None, None)
            if score is None:
                yield from ((other, None) for other in held)
                held = [word]
            else:
                yield phrase, score
                held = []
        yield from ((other, None) for other in held)

    def find_phrases(self, sentences: Iterable[Iterable[str]]) -> dict[str, float]:
        """The phrases that occur in these sentences, with their scores."""
        found = chain.from_iterable(map(self.analyze_sentence, sentences))
        return {phrase: score for phrase, score in found if score is not None}

    def __getitem__(self, sentence: Any) -> Any:
        rest = iter(sentence)
        first = list(islice(rest, 1))
        whole = chain(first, rest) if rest is sentence else sentence
        if first and not isinstance(first[0], str):
            return _Joined(self, whole)
        return [word for word, _ in self.analyze_sentence(whole)]

    def _state(self) -> dict[str, Any]:
        state = super()._state()
        names = {scorer: name for name, scorer in _SCORERS.items()}
        state["attributes"]["scoring"] = names.get(self.scoring, self.scoring)
        return state

    def _to_native(self) -> wv.Vectors:
        return wv.Vectors([0], [[0]])

    def _restore(self, native: wv.Vectors, state: dict[str, Any]) -> None:
        self.scoring = _SCORERS[self.scoring]
        self.connector_words = frozenset(self.connector_words)


class _Joined:
    """A corpus whose phrases are joined as it is read."""

    def __init__(self, joiner: _Joiner, corpus: Any) -> None:
        self.obj = joiner
        self.corpus = corpus

    def __iter__(self) -> Iterator[list[str]]:
        return (self.obj[sentence] for sentence in self.corpus)

    def __len__(self) -> int:
        return len(self.corpus)

    def __getitem__(self, index: Any) -> Any:
        return self.obj[self.corpus[index]]


class Phrases(_Joiner):
    """Counts words and pairs, and joins the pairs that score above `threshold`."""

    _apart = ("vocab",)

    def __init__(
        self,
        sentences: Any = None,
        min_count: int = 5,
        threshold: float = 10.0,
        max_vocab_size: int = 40_000_000,
        delimiter: str = "_",
        progress_per: int = 10_000,
        scoring: Any = "default",
        connector_words: Iterable[str] = frozenset(),
    ) -> None:
        if min_count <= 0:
            raise ValueError("min_count should be at least 1")
        if scoring == "default" and threshold <= 0:
            raise ValueError("threshold should be positive for default scoring")
        if scoring == "npmi" and not -1 <= threshold <= 1:
            raise ValueError("threshold should be between -1 and 1 for npmi scoring")
        self.scoring = _SCORERS.get(scoring, scoring)
        needed = inspect.signature(original_scorer).parameters.keys()
        if not callable(self.scoring) or needed - inspect.signature(self.scoring).parameters.keys():
            raise ValueError(
                f"scoring must be 'default', 'npmi' or a function of {', '.join(needed)}"
            )
        self.min_count = min_count
        self.threshold = threshold
        self.max_vocab_size = max_vocab_size
        self.delimiter = delimiter
        self.connector_words = frozenset(connector_words)
        self.vocab: Counter[Any] = Counter()
        self.corpus_word_count = 0
        if sentences is not None:
            self.add_vocab(sentences)

    def add_vocab(self, sentences: Iterable[Iterable[str]]) -> None:
        """Add the counts of more sentences."""
        if (corpus := read(map(list, sentences))) is None:
            return
        self.corpus_word_count += corpus.tokens
        self.vocab.update({w: n for w, n in corpus.counts.items() if w not in self.connector_words})
        runs = corpus._read().count_runs(list(self.connector_words), self.delimiter)
        for phrase, count in runs:
            self.vocab[phrase] += count
        if len(self.vocab) > self.max_vocab_size:
            warn("counts are exact here, so max_vocab_size keeps that many of the commonest")
            self.vocab = Counter(dict(self.vocab.most_common(self.max_vocab_size)))

    def score_candidate(self, word_a: str, word_b: str, in_between: list[str]) -> tuple[Any, Any]:
        """The phrase and its score, or None twice."""
        phrase = self.delimiter.join([word_a, *in_between, word_b])
        if not (self.vocab[phrase] and self.vocab[word_a] and self.vocab[word_b]):
            return None, None
        score = self.scoring(
            worda_count=self.vocab[word_a],
            wordb_count=self.vocab[word_b],
            bigram_count=self.vocab[phrase],
            len_vocab=len(self.vocab),
            min_count=self.min_count,
            corpus_word_count=self.corpus_word_count,
        )
        return (phrase, score) if score > self.threshold else (None, None)

    def export_phrases(self) -> dict[str, float]:
        """Every phrase, with its score."""
        parts = (key.split(self.delimiter) for key in self.vocab)
        scored = (self.score_candidate(own[0], own[-1], own[1:-1]) for own in parts if own[1:])
        return {phrase: score for phrase, score in scored if score is not None}

    def freeze(self) -> "FrozenPhrases":
        """Only the phrases, which take less memory."""
        return FrozenPhrases(self)

    def _to_native(self) -> wv.Vectors:
        if not self.vocab:
            return super()._to_native()
        return wv.Vectors(
            self.vocab, np.zeros((len(self.vocab), 1)), counts=list(self.vocab.values())
        )

    def _restore(self, native: wv.Vectors, state: dict[str, Any]) -> None:
        super()._restore(native, state)
        counts = [] if native.counts is None else native.counts.tolist()
        self.vocab = Counter(dict(zip(native, counts, strict=False)))


class FrozenPhrases(_Joiner):
    """The phrases of a `Phrases`, without its counts."""

    def __init__(self, phrases_model: Phrases) -> None:
        self.threshold = phrases_model.threshold
        self.min_count = phrases_model.min_count
        self.delimiter = phrases_model.delimiter
        self.scoring = phrases_model.scoring
        self.connector_words = phrases_model.connector_words
        self.phrasegrams = phrases_model.export_phrases()

    def score_candidate(self, word_a: str, word_b: str, in_between: list[str]) -> tuple[Any, Any]:
        """The phrase and its score, or None twice."""
        phrase = self.delimiter.join([word_a, *in_between, word_b])
        score = self.phrasegrams.get(phrase, -math.inf)
        return (phrase, score) if score > self.threshold else (None, None)


Phraser = FrozenPhrases
