"""Questions to `KeyedVectors`. They use NumPy, so that they see what was written into `vectors`."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np

import wordvec as wv

from .._storage import refuse

KEY_TYPES = (str, int, np.integer)


def unit(vectors: Any) -> Any:
    """Each vector at length 1; zeros stay zeros."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(lengths == 0, 1, lengths)


def _listed(terms: Any) -> list[Any]:
    if terms is None:
        return []
    is_one = isinstance(terms, KEY_TYPES) or (isinstance(terms, np.ndarray) and terms.ndim == 1)
    return [terms] if is_one else list(terms)


class Queries:
    """The part of `KeyedVectors` that only reads."""

    vector_size: int
    vectors: Any
    norms: Any
    index_to_key: list[Any]

    def get_index(self, key: Any, default: int | None = None) -> int:
        raise NotImplementedError

    def get_vector(self, key: Any, norm: bool = False) -> Any:
        raise NotImplementedError

    def __contains__(self, key: Any) -> bool:
        return self.get_index(key, -1) >= 0

    def __getitem__(self, key_or_keys: Any) -> Any:
        if isinstance(key_or_keys, KEY_TYPES):
            return self.get_vector(key_or_keys)
        return np.vstack([self.get_vector(key) for key in key_or_keys])

    def fill_norms(self, force: bool = False) -> None:
        """Keep each vector's length. After writing into `vectors`, call it with `force`."""
        if force or self.norms is None or len(self.norms) != len(self.vectors):
            self.norms = np.linalg.norm(self.vectors, axis=1)

    def get_normed_vectors(self) -> Any:
        """A copy of all vectors, at length 1."""
        return unit(self.vectors)

    def get_mean_vector(
        self,
        keys: Any,
        weights: Any = None,
        pre_normalize: bool = True,
        post_normalize: bool = False,
        ignore_missing: bool = True,
    ) -> Any:
        """The weighted mean of some keys' vectors. A vector may stand in for a key."""
        if not len(keys):
            raise ValueError("cannot compute mean with no input")
        if weights is not None and len(weights) != len(keys):
            raise ValueError("keys and weights must have the same number of elements")
        mean = np.zeros(self.vector_size, self.vectors.dtype)
        total = 0.0
        for key, weight in zip(
            keys, np.ones(len(keys)) if weights is None else weights, strict=True
        ):
            is_vector = isinstance(key, np.ndarray)
            if is_vector or not ignore_missing or key in self:
                mean += weight * (key if is_vector else self.get_vector(key, pre_normalize))
                total += abs(float(weight))
        mean /= total or 1
        return unit(mean) if post_normalize else mean

    def _cosines(self, vector: Any, rows: slice = slice(None)) -> Any:
        self.fill_norms()
        return self.vectors[rows] @ unit(vector) / np.where(self.norms[rows], self.norms[rows], 1)

    def _best(self, scores: Any, topn: Any, asked: Iterable[Any], first: int = 0) -> Any:
        if topn is None:
            return scores
        own = {self.get_index(key, -1) for key in asked if isinstance(key, KEY_TYPES)}
        count = min(int(topn) + len(own), len(scores))
        rows = np.argpartition(-scores, count - 1)[:count]
        rows = rows[np.lexsort((rows, -scores[rows]))]
        others = [row for row in rows if row + first not in own][:topn]
        return [(self.index_to_key[row + first], float(scores[row])) for row in others]

    def most_similar(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: int | None = None,
        indexer: object = None,
    ) -> Any:
        """The keys nearest to the positive terms less the negative; with no `topn`, all cosines."""
        if indexer is not None:
            refuse("indexer", "leave it out, or use wordvec's exact and fast Vectors.search")
        if isinstance(topn, Integral) and topn < 1:
            return []
        signed = [(term, 1.0) for term in _listed(positive)] + [
            (t, -1.0) for t in _listed(negative)
        ]
        pairs = [term if isinstance(term, tuple | list) else (term, sign) for term, sign in signed]
        keys, weights = [key for key, _ in pairs], [weight for _, weight in pairs]
        mean = self.get_mean_vector(keys, weights, ignore_missing=False)
        rows = slice(0, restrict_vocab) if restrict_vocab else slice(clip_start, clip_end or None)
        return self._best(self._cosines(mean, rows), topn, keys, rows.start)

    def most_similar_cosmul(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        restrict_vocab: int | None = None,
    ) -> Any:
        """The same, by the product of shifted cosines (Levy and Goldberg 2014)."""
        if isinstance(topn, Integral) and topn < 1:
            return []
        positive, negative = _listed(positive), _listed(negative)
        if not positive:
            raise ValueError("cannot compute similarity with no input")

        def product(terms: list[Any]) -> Any:
            vectors = (self.get_vector(t, True) if isinstance(t, KEY_TYPES) else t for t in terms)
            return np.prod([(1 + self._cosines(v, slice(restrict_vocab))) / 2 for v in vectors], 0)

        return self._best(product(positive) / (product(negative) + 1e-6), topn, positive + negative)

    def similar_by_key(self, key: Any, topn: int = 10, restrict_vocab: int | None = None) -> Any:
        """The keys nearest to a key."""
        return self.most_similar([key], topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_word(self, word: Any, topn: int = 10, restrict_vocab: int | None = None) -> Any:
        """The words nearest to a word."""
        return self.similar_by_key(word, topn, restrict_vocab)

    def similar_by_vector(
        self, vector: Any, topn: int = 10, restrict_vocab: int | None = None
    ) -> Any:
        """The keys nearest to a vector."""
        return self.similar_by_key(np.asarray(vector), topn, restrict_vocab)

    def similarity(self, w1: Any, w2: Any) -> Any:
        """The cosine of two keys."""
        return unit(self[w1]) @ unit(self[w2])

    def n_similarity(self, ws1: Any, ws2: Any) -> Any:
        """The cosine of the means of two lists of keys."""
        if not (len(ws1) and len(ws2)):
            raise ZeroDivisionError("At least one of the passed list is empty.")
        a, b = (unit(self.get_mean_vector(keys, pre_normalize=False)) for keys in (ws1, ws2))
        return a @ b

    def relative_cosine_similarity(self, wa: Any, wb: Any, topn: int = 10) -> float:
        """The cosine of two words, over the sum of those of the first one's nearest."""
        nearest = self.similar_by_key(wa, topn)
        if not nearest:
            raise ValueError("there are no similar words to set this against")
        return float(self.similarity(wa, wb) / sum(score for _, score in nearest))

    @staticmethod
    def cosine_similarities(vector_1: Any, vectors_all: Any) -> Any:
        """The cosine of one vector with each of many."""
        return unit(np.asarray(vectors_all)) @ unit(np.asarray(vector_1))

    def distance(self, w1: Any, w2: Any) -> Any:
        """One less the cosine of two keys."""
        return np.float32(0) if w1 == w2 and w1 in self else 1 - self.similarity(w1, w2)

    def distances(self, word_or_vector: Any, other_words: Any = ()) -> Any:
        """One less the cosine with each of the other words, or with all."""
        vector = self[word_or_vector] if isinstance(word_or_vector, KEY_TYPES) else word_or_vector
        others = self[other_words] if len(other_words) else self.vectors
        return 1 - self.cosine_similarities(vector, others)

    def most_similar_to_given(self, key1: Any, keys_list: Any) -> Any:
        """The nearest of some keys."""
        return max(keys_list, key=lambda key: self.similarity(key1, key))

    def closer_than(self, key1: Any, key2: Any) -> list[Any]:
        """The keys that are nearer to the first than the second is."""
        distances = self.distances(key1)
        rows = np.flatnonzero(distances < distances[self.get_index(key2)])
        return [self.index_to_key[row] for row in rows if row != self.get_index(key1)]

    def rank(self, key1: Any, key2: Any) -> int:
        """The place of the second key among the first one's neighbours, from 1."""
        return len(self.closer_than(key1, key2)) + 1

    def rank_by_centrality(self, words: Any, use_norm: bool = True) -> list[tuple[Any, Any]]:
        """The known words, each after its cosine with their mean, most central first."""
        known = [word for word in words if word in self]
        if not known:
            raise ValueError("cannot select a word from an empty list")
        vectors = unit(self[known]) if use_norm else self[known]
        scores = vectors @ unit(vectors.mean(axis=0))
        return sorted(zip(scores, known, strict=True), key=lambda pair: -pair[0])

    def doesnt_match(self, words: Any) -> Any:
        """The word that is furthest from the mean of them all."""
        return self.rank_by_centrality(words)[-1][1]

    def wmdistance(self, document1: Any, document2: Any, norm: bool = True) -> float:
        """Word Mover's Distance between two lists of words."""
        texts = [[word for word in text if word in self] for text in (document1, document2)]
        if not all(texts):
            return float("inf")
        rows = {word: row for row, word in enumerate(dict.fromkeys(texts[0] + texts[1]))}
        a, b = ([rows[word] for word in text] for text in texts)
        return wv.Vectors(rows.values(), self[rows]).word_movers_distance(a, b, normalize=norm)
