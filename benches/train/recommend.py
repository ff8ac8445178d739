"""The next item: `wv.train` against counts of nearby pairs, and the best sellers."""

import argparse
import time
from pathlib import Path

import numpy as np
import scipy.sparse

import wordvec as wv


def sequences(path):
    """Invoices of three or more distinct items, or else a line for each user: an id, then items."""
    if ".csv" not in path.suffixes:
        return [line.split()[1:] for line in path.read_text().splitlines()]
    events = wv.Corpus(path, column="StockCode", group="InvoiceNo")
    distinct = (list(dict.fromkeys(invoice.tokens)) for invoice in events.iter_documents())
    return [items for items in distinct if len(items) >= 3]


def pair_counts(lists, k):
    """The hit rate when items are ranked by how often they came near a history's recent ones."""
    names, flat = np.unique(np.concatenate(lists), return_inverse=True)
    lengths = np.array(list(map(len, lists)))
    user, ends = np.repeat(np.arange(len(lists)), lengths), np.cumsum(lengths) - 1
    age = ends[user] - np.arange(len(flat))
    hidden, (flat, user, age) = flat[ends], (own[age > 0] for own in (flat, user, age))

    def matrix(values, rows, columns, height):
        return scipy.sparse.csr_array((values, (rows, columns)), (height, len(names)))

    def at_distance(gap):
        (at,) = np.nonzero(user[:-gap] == user[gap:])
        return matrix(np.full(len(at), 1 / gap), flat[at], flat[at + gap], len(names))

    after = sum(map(at_distance, range(1, 11)))
    damping = (1 + np.bincount(flat, minlength=len(names))) ** -0.5
    near, recent = after + after.T / 2, matrix(damping[flat] / age, user, flat, len(lists))
    hits = 0
    for start in range(0, len(lists), 1000):
        batch = recent[start : start + 1000]
        scores = (batch @ near).toarray()
        scores[batch.nonzero()] = -1
        hits += (np.argpartition(-scores, k)[:, :k] == hidden[start : start + 1000, None]).sum()
    return hits / len(lists)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("files", type=Path, nargs="+", help="online-retail.csv, or such as beauty.txt")
parser.add_argument("--threads", type=int)
args = parser.parse_args()
for path in args.files:
    lists, k = sequences(path), 20 if ".csv" in path.suffixes else 10
    train, test = wv.Corpus(lists).split_last()
    for name in "quick", "good", "best", "skip-gram":
        runs = []
        for seed in 1, 2, 3:
            start, how = time.perf_counter(), {"threads": args.threads, "progress": False}
            if name == "skip-gram":
                v = wv.SkipGram(seed=seed).fit(train, **how)
            else:
                v = wv.train(train, name, seed=seed, **how)
            seconds, report = time.perf_counter() - start, wv.evaluate.next_item(v, test, k)
            runs.append([report.recall, seconds])
        print("{}, {}: {:.4f} in {:.1f} s".format(path.name, name, *np.mean(runs, 0)), flush=True)
    print(f"  pair counts {pair_counts(lists, k):.4f}, best sellers {report.popularity:.4f}")
