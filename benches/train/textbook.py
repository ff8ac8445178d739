"""The textbook's claims, measured: subsampling, sparse counts, dimension, and time to a quality."""

import argparse
import time

import numpy as np
from gensim.models import Word2Vec
from gensim.test.utils import datapath

import wordvec as wv

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("corpus")
parser.add_argument(
    "--gensim", action="store_true", help="only ask if gensim falls at dim 1000 too"
)
args = parser.parse_args()
path = args.corpus
corpus = wv.Corpus(path)


def ours(**settings):
    return wv.SkipGram(**{"sample": 1e-4} | settings).fit(path)


def gensim(dim, epochs):
    equal = {"sg": 1, "sample": 1e-4, "alpha": 0.05, "workers": 2}
    return wv.from_gensim(Word2Vec(corpus_file=path, vector_size=dim, epochs=epochs, **equal))


def show(train=ours, **settings):
    start = time.perf_counter()
    v = train(**settings)
    seconds = time.perf_counter() - start
    analogy = wv.evaluate.analogies(v, datapath("questions-words.txt"), 30_000).accuracy
    pairs = [
        wv.evaluate.similarity(v, datapath(n)).spearman for n in ("wordsim353.tsv", "simlex999.txt")
    ]
    scores = f"{100 * analogy:.1f} | {pairs[0]:.3f} | {pairs[1]:.3f}"
    print(f"| {train.__name__} {settings} | {seconds:.0f} | {scores} |", flush=True)


if args.gensim:
    for dim in 100, 1000:
        show(ours, dim=dim, epochs=5)
        show(gensim, dim=dim, epochs=5)
    raise SystemExit

counts = np.array([count for count in corpus.counts.values() if count >= 5])
ratios = 1e-4 * counts.sum() / counts
kept = counts @ np.minimum(ratios**0.5 + ratios, 1) / counts.sum()
print(f"sample=1e-4 keeps {kept:.0%} of the tokens")
table = wv.cooccurrence(corpus, window=10)
print(f"{table.cells:,} cells; {1 - table.cells / len(counts) ** 2:.1%} of the table is zero")
del table
for sample in (0, 1e-3, 1e-5):
    show(dim=100, sample=sample)
for dim in (10, 30, 100, 300, 1000):
    show(dim=dim)
for epochs in (1, 2, 3, 4):
    show(dim=300, epochs=epochs)
