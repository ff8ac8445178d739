"""What spelling gives and costs: words that only look alike, misspellings, and unseen words."""

import argparse
import random
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeClassifier
from sklearn.preprocessing import normalize

import wordvec as wv
from wordvec.evaluate import _conllu

PAIRS = 100


def plant_twins(lines, rng):
    """Renames unrelated words of 30 to 100 occurrences, in pairs that differ in the last letter."""
    counts = Counter(word for line in lines for word in line)
    words = sorted(word for word, count in counts.items() if 30 <= count <= 100 and word.isalpha())
    syllables = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
    stems = ["".join(rng.choices(syllables, k=4))[:-1] for _ in range(PAIRS)]
    twins = [stem + end for stem in stems for end in "ao"]
    names = dict(zip(rng.sample(words, len(twins)), twins, strict=True))
    return [[names.get(word, word) for word in line] for line in lines], twins


def misspell(word, rng):
    at = rng.randrange(1, len(word) - 1)
    start, letter, end = word[:at], word[at], word[at + 1 :]
    swapped = end[0] + letter + end[1:]
    return start + rng.choice([end, swapped, rng.choice("aeiou") + end, 2 * letter + end])


def ranks(v, queries, wanted):
    cosines = normalize(v.embed([[word] for word in queries])) @ normalize(v.matrix).T
    own = cosines[np.arange(len(wanted)), [v.words.index(word) for word in wanted]]
    return (cosines >= own[:, None]).sum(axis=1)


def unseen_tags(v, treebank):
    """A linear model learns parts of speech on the known words, and is scored on the others."""
    tokens = [token for line in _conllu.read(treebank) for token in line if token.form.isalpha()]
    tags = pd.Series([token.tag for token in tokens], [token.form.lower() for token in tokens])
    tags = tags.groupby(level=0).agg(lambda own: own.mode()[0])
    rows, is_known = normalize(v.embed([[word] for word in tags.index])), tags.index.isin(v.words)
    model = RidgeClassifier().fit(rows[is_known], tags[is_known])
    return model.score(rows[~is_known], tags[~is_known])


def judge(v, twins, rng):
    others = [twins[at ^ 1] for at in range(len(twins))]
    long = sorted(word for word in v.words[:20_000] if len(word) >= 6 and word.isalpha())
    slips = {misspell(word, rng): word for word in rng.sample(long, 2000)}
    slips = {slip: slips[slip] for slip in sorted(slips.keys() - set(v.words))}
    found = ranks(v, list(slips), list(slips.values()))
    return {
        # A twin is its own nearest word.
        "twins": (ranks(v, twins, others) <= 11).mean(),
        "misspelt, first": (found == 1).mean(),
        "misspelt, in ten": (found <= 10).mean(),
        "unseen tags": unseen_tags(v, args.treebank),
    }


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("corpus", type=Path, help="clean text, of which the start is read")
parser.add_argument("treebank", type=Path, help="a CoNLL-U file in its language")
parser.add_argument("--tokens", type=int, default=700_000)
parser.add_argument("--threads", type=int, default=2)
args = parser.parse_args()
warnings.simplefilter("ignore")
how = {"threads": args.threads, "progress": False}
programs = {
    "good": lambda lines: wv.train(lines, "good", **how),
    "best": lambda lines: wv.train(lines, "best", **how),
    "FastText": lambda lines: wv.FastText().fit(lines, **how),
}
with args.corpus.open(encoding="utf-8") as file:
    text = [line.split() for line in file]
text = text[: np.searchsorted(np.cumsum([len(line) for line in text]), args.tokens)]
for name, train in programs.items():
    runs = []
    for seed in range(3):
        lines, twins = plant_twins(text, random.Random(seed))
        runs.append(judge(train(lines), twins, random.Random(seed)))
    print(name, *(f"{score} {100 * x:.1f}" for score, x in pd.DataFrame(runs).mean().items()))
