"""Queries on 400,000 x 300 random vectors, against gensim and faiss."""

import time
from statistics import median

import faiss
import numpy as np
from gensim.models import KeyedVectors

import wordvec as wv

WORDS, DIM, QUERIES, K, SAMPLE = 400_000, 300, 10_000, 10, 100


def timed(call, *arguments, **options):
    start = time.perf_counter()
    result = call(*arguments, **options)
    return time.perf_counter() - start, result


words = [f"w{row}" for row in range(WORDS)]
v = wv.Vectors(words, np.random.default_rng(0).standard_normal((WORDS, DIM), np.float32))
theirs = KeyedVectors(DIM)
theirs.add_vectors(words, v.matrix)
unit = theirs.get_normed_vectors()
index = faiss.IndexFlatIP(DIM)
index.add(unit)

ours = median(timed(v.similar, word)[0] for word in words[:SAMPLE])
gensim = median(timed(theirs.most_similar, word)[0] for word in words[:SAMPLE])
print(f"one query: {1e3 * ours:.1f} ms, gensim {1e3 * gensim:.1f} ms")

one = median(timed(v.search, [word])[0] for word in words[:SAMPLE])
half = v.filter(allow=words[::2])
filtered = median(timed(v.search, [word], allow=half)[0] for word in words[:SAMPLE])
print(f"a search of one: {1e3 * one:.1f} ms, and {1e3 * filtered:.1f} ms with a filter")
for word in words[:20]:
    expected = np.argsort(-(unit @ theirs.get_vector(word, norm=True)), kind="stable")[1 : K + 1]
    assert [hit.word for hit in v.similar(word)] == [words[row] for row in expected]

batch, result = timed(v.search, unit[:QUERIES], K)
flat, (scores, _) = timed(index.search, unit[:QUERIES], K)
loop = gensim * QUERIES
print(f"{QUERIES} queries: {batch:.1f} s, faiss {flat:.1f} s, gensim {loop:.0f} s (from {SAMPLE})")
full = np.sort(unit[:SAMPLE] @ unit.T, axis=1)[:, : -K - 1 : -1]
print(f"largest score difference: {np.abs(result.scores - scores).max():.1e} from faiss,", end=" ")
print(f"{np.abs(result.scores[:SAMPLE] - full).max():.1e} from a full sort of {SAMPLE}")

exact, small = (model.search(words[:1000], K).rows for model in (v, v.astype("int8")))
recall = np.mean([np.isin(a, b).mean() for a, b in zip(exact, small, strict=True)])
print(f"int8 recall@{K}: {recall:.3f}")
