"""NNLM's perplexity on the lines that it held out, against a unigram model's."""

import argparse
import time
from pathlib import Path

import numpy as np

import wordvec as wv

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("corpus", type=Path)
parser.add_argument("--epochs", type=int, default=wv.NNLM().epochs)
args = parser.parse_args()
path = args.corpus

start = time.perf_counter()
v = wv.NNLM(epochs=args.epochs).fit(path, threads=2)
seconds, last = time.perf_counter() - start, v.history[-1]
counts = dict(zip(v.words, v.counts.tolist(), strict=True))
held_out = path.read_text().split()[last.tokens :]
shares = np.array([counts[word] for word in held_out if word in counts]) / sum(counts.values())
print(
    f"{seconds:.0f} s; {len(shares)} held-out tokens over {len(v)} words: "
    f"NNLM {last.perplexity:.0f}, unigram {np.exp(-np.log(shares).mean()):.0f}"
)
