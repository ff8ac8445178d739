"""Word Mover's Distance, by POT's exact solver."""

import math
from collections import Counter
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from wordvec import _native
from wordvec._base.errors import DataError, import_extra, require, warn

from . import has_subwords

# The solver's time grows with the cube of this.
_MOST_WORDS = 5000


def distance(
    vectors: _native.Vectors, a: Iterable[object], b: Iterable[object], *, normalize: bool
) -> float:
    transport = import_extra("ot", "transport")

    def bag(tokens: Iterable[object]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        require(tokens, Iterable, "a string or a list of tokens")
        counts = Counter(token for token in tokens if _has_vector(vectors, token))
        if len(counts) > _MOST_WORDS:
            raise DataError(f"a text may have {_MOST_WORDS} distinct words: compare their embed")
        rows = vectors.lookup(list(counts)).reshape(-1, vectors.dim).astype(np.float64)
        if normalize:
            rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-30)
        return rows, np.array(list(counts.values())) / max(counts.total(), 1)

    rows_a, shares_a = bag(a)
    rows_b, shares_b = bag(b)
    if not (len(rows_a) and len(rows_b)):
        warn("a text has no known word, so its distance is infinite")
        return math.inf
    # POT's own distances subtract squares, and so leave equal words 1e-8 apart.
    costs = import_extra("scipy.spatial.distance", "transport").cdist(rows_a, rows_b)
    return float(transport.emd2(shares_a, shares_b, costs, numItermax=10**9))


def _has_vector(vectors: _native.Vectors, token: object) -> bool:
    return vectors.row(token) is not None or (isinstance(token, str) and has_subwords(vectors))
