"""How time and memory grow with the input, and what happens where a method switches."""

import argparse
import sys
import tempfile
import time
import warnings
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from benches.base.measure import measure
from gensim.test.utils import datapath

import wordvec as wv

QUESTIONS = datapath("questions-words.txt")
BUDGET = "32MB"
TEXT_TRAINERS = {
    "SkipGram": "SkipGram(epochs=2)",
    "CBOW": "CBOW(epochs=2)",
    "FastText": "FastText(epochs=1)",
    "GloVe": "GloVe(epochs=2)",
    "PPMI": "PPMI()",
    "NNLM": "NNLM(epochs=1)",
    "Doc2Vec": "Doc2Vec(epochs=2)",
    "LSA": "LSA()",
    "Retriever": "Retriever(dim=128)",
}
LABEL_TRAINERS = {
    "Supervised": "Supervised(epochs=5)",
    "Characters": "Supervised(epochs=5, maxn=4)",
}


def cost(trainer, source):
    """That of a process, and the size of its model."""
    with tempfile.TemporaryDirectory() as folder:
        fit = f"wv.{trainer}.fit({source}, memory={BUDGET!r}).save({folder + '/model'!r})"
        code = f"import warnings, wordvec as wv; warnings.simplefilter('ignore'); {fit}"
        found = measure([sys.executable, "-c", code])
        return found.seconds, found.peak_anonymous_mb, Path(folder, "model").stat().st_size / 2**20


def write_sources(folder, share):
    """The sources of each trainer, from a share of the corpus."""
    with args.corpus.open(encoding="utf-8") as file:
        lines = list(islice(file, int(200_000 * share)))
    text, table, events = (str(folder / f"{share}.{end}") for end in ("txt", "labels", "csv"))
    Path(text).write_text("".join(lines), "utf-8")
    marked = (f"__label__{len(line.split()[0]) % 4} {line}" for line in lines[: len(lines) // 2])
    Path(table).write_text("".join(marked), "utf-8")
    rows = np.random.default_rng(0).integers([50_000, 5000, 10**6], size=(int(5e6 * share), 3))
    np.savetxt(events, rows, "%d", ",", header="user,item,time", comments="")
    rows = f"wv.Corpus({text!r}, format='csv', header=False, column=0, separator='\\t')"
    jobs = {name: (own, repr(text)) for name, own in TEXT_TRAINERS.items()}
    jobs |= {name: (own, repr(table)) for name, own in LABEL_TRAINERS.items()}
    jobs["LSA"] = jobs["LSA"][0], rows
    jobs["Events"] = "SkipGram(epochs=1)", f"wv.Corpus({events!r}, group='user', order='time')"
    jobs["Recommender"] = "Recommender(epochs=1)", jobs["Events"][1]
    return jobs


def growth():
    with tempfile.TemporaryDirectory() as folder:
        small, large = (write_sources(Path(folder), share) for share in (0.1, 1))
        for name in args.trainers or small:
            (before, *_), (after, peak, model) = cost(*small[name]), cost(*large[name])
            print(
                f"{name}: {before:.1f} s to {after:.1f} s ({after / before:.1f}x); "
                f"{peak:.0f} MB at the peak, for a model of {model:.0f} MB",
                flush=True,
            )


def labelled(labels, texts, seed):
    """Each text has three of its label's six words, and five of 3,000 common ones."""
    rng = np.random.default_rng(seed)
    own = np.arange(texts) % labels
    words = np.c_[
        3000 + 6 * own[:, None] + rng.integers(6, size=(texts, 3)),
        rng.integers(3000, size=(texts, 5)),
    ]
    return wv.Corpus.from_texts([" ".join(f"w{n}" for n in row) for row in words], labels=own)


def switches():
    sides = [(1000, 10_000), (1001, 10_010), (20, 99_999), (20, 100_000)]
    sides += [(labels, 8 * labels) for labels in (3000, 3200, 4096, 4097, 20_000)]
    for labels, texts in sides:
        corpus, start = labelled(labels, texts, 0), time.perf_counter()
        model = wv.Supervised().fit(corpus)
        seconds, score = time.perf_counter() - start, model.test(labelled(labels, 5000, 1))
        print(
            f"{labels} labels, {texts} texts: {score.precision:.3f} in {seconds:.1f} s", flush=True
        )
    corpus = wv.Corpus(args.corpus)
    for words in 999, 1000:
        start = time.perf_counter()
        vectors = wv.SkipGram(max_vocab=words, epochs=2).fit(corpus)
        seconds, score = time.perf_counter() - start, wv.evaluate.analogies(vectors, QUESTIONS)
        print(f"{words} words: {score.accuracy:.3f} in {seconds:.1f} s", flush=True)
    for leaves in 2000, 20_000:
        star, start = np.c_[np.zeros(leaves, int), 1 + np.arange(leaves)], time.perf_counter()
        wv.Corpus.from_graph(pd.DataFrame(star), p=0.001, q=1000)
        print(f"a star of {leaves} leaves: {time.perf_counter() - start:.2f} s")


def million():
    words = args.corpus.read_text("utf-8").split()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "texts.txt")
        lines = (" ".join(words[at : at + 17]) + "\n" for at in range(0, 17_000_000, 17))
        path.write_text("".join(lines), "utf-8")
        code = f"import wordvec as wv; wv.train_documents({str(path)!r}, memory='256MB')"
        found = measure([sys.executable, "-W", "ignore", "-c", code])
    print(f"a million texts: {found.seconds:.0f} s, {found.peak_anonymous_mb:.0f} MB at the peak")


parts = {part.__name__: part for part in (growth, switches, million)}
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("corpus", type=Path, help="at least 200,000 lines of clean text")
parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
parser.add_argument("--trainers", nargs="+")
args = parser.parse_args()
warnings.simplefilter("ignore")
for part in args.parts:
    parts[part]()
