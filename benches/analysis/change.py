"""Whether `compare` finds a planted change, and how much it flags where there is none."""

import argparse
import random

import pandas as pd

import wordvec as wv

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("speeches", help="a CSV file with the columns year and text")
speeches = pd.read_csv(parser.parse_args().speeches)

early, late = speeches[speeches.year < 1985], speeches[speeches.year >= 1985]
coin = random.Random(1)
planted = late.text.str.replace(
    r"\b[Ss]chools\b", lambda m: coin.choice([m[0], "farm"]), regex=True
)
result = wv.compare(wv.Corpus.from_texts(early.text), wv.Corpus.from_texts(planted))
rank = [change.word for change in result.changes].index("farm") + 1
print(f"{result}\n'farm' ranks {rank}: {result['farm']}")

alarms = 0
for seed in range(20):
    texts = speeches.text.sample(frac=1, random_state=seed)
    halves = map(wv.Corpus.from_texts, (texts[: len(early)], texts[len(early) :]))
    split = wv.compare(*halves)
    alarms += bool(split.findings)
    share = sum(change.p_value < 0.05 for change in split.changes) / len(split.changes)
    print(f"split {seed}: {share:.1%} at p < 0.05, {len(split.findings)} at q < 0.05", flush=True)
print(f"{alarms} of 20 random splits headline a word")
