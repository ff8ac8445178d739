"""Scores a word2vec file with gensim's reader and NumPy, so that no code is shared with wordvec.

Analogy: 3CosAdd over the first 30,000 words, skipping questions outside them. Similarity:
Spearman over the pairs in the vocabulary. The three sets come from gensim's wheel.
"""

from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors
from gensim.test.utils import datapath
from scipy.stats import spearmanr

CANDIDATES = 30_000


def rows_of(name):
    lines = Path(datapath(name)).read_text().lower().splitlines()
    return [line.split() for line in lines if line[0] not in ":#"]


def analogy(index, unit):
    known = [
        [index.get(word, CANDIDATES) for word in row] for row in rows_of("questions-words.txt")
    ]
    questions = np.array([row for row in known if max(row) < CANDIDATES])
    right = 0
    for batch in np.array_split(questions, 16):
        targets = unit[batch[:, 1]] - unit[batch[:, 0]] + unit[batch[:, 2]]
        scores = targets @ unit[:CANDIDATES].T
        scores[np.arange(len(batch))[:, None], batch[:, :3]] = -np.inf
        right += np.sum(scores.argmax(axis=1) == batch[:, 3])
    return 100 * right / len(questions)


def similarity(index, unit, name):
    pairs = [row for row in rows_of(name) if row[0] in index and row[1] in index]
    cosines = [unit[index[a]] @ unit[index[b]] for a, b, _ in pairs]
    return spearmanr(cosines, [float(gold) for *_, gold in pairs]).statistic


def score(path):
    vectors = KeyedVectors.load_word2vec_format(path, binary=path.suffix == ".bin")
    return score_matrix(vectors.index_to_key, vectors.vectors)


def score_matrix(words, matrix):
    index = {word: row for row, word in enumerate(words)}
    unit = matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-12)
    return {
        "analogy": float(analogy(index, unit)),
        "wordsim": float(similarity(index, unit, "wordsim353.tsv")),
        "simlex": float(similarity(index, unit, "simlex999.txt")),
    }
