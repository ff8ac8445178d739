"""Skip-gram against gensim away from the benchmark's settings: one epoch, whole processes."""

import argparse
import json
import random
import sys
import tempfile
from pathlib import Path

from benches.base.measure import measure
from benches.base.quality import score

import wordvec as wv

BASE = {"dim": 300, "window": 5, "negatives": 5, "min_count": 5, "sample": 1e-4, "epochs": 1}
OURS = """
import json, sys, wordvec as wv
corpus, out, threads, settings = sys.argv[1:]
v = wv.SkipGram(**json.loads(settings)).fit(corpus, threads=int(threads))
v.save(out, format="word2vec-binary")
"""
GENSIM = """
import json, sys
from gensim.models import Word2Vec
corpus, out, threads, settings = sys.argv[1:]
names = {"dim": "vector_size", "negatives": "negative"}
settings = {names.get(name, name): value for name, value in json.loads(settings).items()}
model = Word2Vec(corpus_file=corpus, workers=int(threads), sg=1, alpha=0.05, **settings)
model.wv.save_word2vec_format(out, binary=True)
"""


def lines_of(tokens, length):
    return [tokens[start : start + length] for start in range(0, len(tokens), length)]


def cases(lines):
    """Each case's lines, changed settings and threads."""
    tokens = [token for line in lines for token in line]
    rare = lines_of([f"rare{number}" for number in range(1_000_000)], 100)
    return {
        "dim 50": (lines, {"dim": 50}, 2),
        "dim 500": (lines, {"dim": 500}, 2),
        "15 negatives": (lines, {"negatives": 15}, 2),
        "window 10": (lines, {"window": 10}, 2),
        "10-word lines": (lines_of(tokens, 10), {}, 2),
        "one line": ([tokens], {}, 2),
        "a million words": (lines + rare, {"min_count": 1, "dim": 100}, 2),
        "100,000 tokens": (lines_of(tokens[:100_000], 70), {}, 2),
        "8 threads": (lines, {}, 8),
    }


def sessions(count, rng):
    """Made-up shoppers: each wanders on a ring of items, and now and then takes a popular one."""
    for _ in range(count):
        place = rng.randrange(20_000)
        steps = ((place := place + rng.randint(-6, 6)) for _ in range(rng.randint(10, 50)))
        yield [
            str(at % 20_000 if rng.random() < 0.8 else int(rng.paretovariate(1))) for at in steps
        ]


def race(name, lines, changes, threads, judge):
    with tempfile.TemporaryDirectory() as folder:
        corpus, out = Path(folder, "corpus.txt"), Path(folder, "vectors.bin")
        corpus.write_text("".join(" ".join(line) + "\n" for line in lines))
        results = []
        for code in (OURS, GENSIM):
            cost = measure(
                [sys.executable, "-c", code, corpus, out, threads, json.dumps(BASE | changes)]
            )
            results.append((cost.seconds, judge(out)))
    (ours, our_score), (theirs, their_score) = results
    figures = (
        f"{ours:.1f} | {theirs:.1f} | {theirs / ours:.1f} | {our_score:.1f} | {their_score:.1f}"
    )
    print(f"| {name} | {figures} |", flush=True)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("corpus", type=Path)
parser.add_argument("--lines", type=int, help="use only the first lines")
parser.add_argument("--cases", nargs="+")
args = parser.parse_args()
text = [line.split() for line in args.corpus.read_text().splitlines()[: args.lines]]
for case, (lines, changes, threads) in cases(text).items():
    if not args.cases or case in args.cases:
        race(case, lines, changes, threads, lambda out: score(out)["analogy"])

if not args.cases or "items" in args.cases:
    rng = random.Random(1)
    train, held_out = list(sessions(40_000, rng)), list(sessions(5000, rng))
    race(
        "items, window 50",
        train,
        {"window": 50, "dim": 64},
        2,
        lambda out: 100 * wv.evaluate.next_item(wv.load(out), held_out)["vectors"].score,
    )
