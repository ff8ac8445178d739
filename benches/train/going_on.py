"""What `fit(more, init=v)` keeps and learns: one more day of baskets, and a little more text."""

import argparse
import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from gensim.test.utils import datapath

import wordvec as wv
from wordvec._train.fitting import TRAINERS

NEW_TOKENS = 50_000


def baskets(path):
    """Each invoice's distinct items, if three or more: those before the last day, and its own."""
    rows = pd.read_csv(path, dtype=str).drop_duplicates(["InvoiceNo", "StockCode"])
    invoices = rows.groupby("InvoiceNo", sort=False)
    items, days = invoices.StockCode.agg(list), invoices.InvoiceDate.first()
    days, is_long = pd.to_datetime(days).dt.date, items.map(len) >= 3
    return list(items[is_long & (days < days.max())]), list(items[is_long & (days == days.max())])


def recall(v, invoices):
    """Recall@20 of each invoice's last item, from the item before it."""
    unit, row_of = v.normalize().matrix, {word: row for row, word in enumerate(v.words)}
    hits = 0
    for *seen, last in invoices:
        rows = [row_of[item] for item in seen if item in row_of]
        if rows and last in row_of:
            scores = unit @ unit[rows[-1]]
            scores[rows] = -np.inf
            hits += np.sum(scores > scores[row_of[last]]) < 20
    return 100 * hits / len(invoices)


def one_more_day(trainer):
    earlier, last_day = baskets(args.baskets)
    old = trainer.fit([items[:-1] for items in earlier])
    new = trainer.fit([items[:-1] for items in last_day], init=old, **args.options)
    return f"recall@20 {recall(old, earlier):.1f} -> {recall(new, earlier):.1f}"


def analogy(v):
    return 100 * wv.evaluate.analogies(v, datapath("questions-words.txt"), 30_000).accuracy


def more_text(trainer):
    """The last lines are the new text. In them, some words get a new name and so are planted."""
    lines, more = args.corpus.read_text().splitlines(), []
    while sum(map(len, more)) < NEW_TOKENS:
        more.append(lines.pop().split())
    old = trainer.fit(line.split() for line in lines)
    counts = pd.Series([word for line in more for word in line]).value_counts()
    twins = [word for word in counts.index[counts.between(20, 40)] if word in old][::5]
    aliases = {word: f"{number}q{number}" for number, word in enumerate(twins)}
    planted = [[aliases.get(word, word) for word in line] for line in more]
    new = trainer.fit(planted, init=old, **args.options)
    known = new.subset(old.words)
    found = [
        word in [hit.word for hit in known.similar(new[alias], k=10)]
        for word, alias in aliases.items()
    ]
    return (
        f"analogies {analogy(old):.1f} -> {analogy(new):.1f}; "
        f"{sum(found)} of {len(found)} planted words have their twin among 10 neighbours"
    )


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--baskets", type=Path, help="the Online Retail table")
parser.add_argument("--corpus", type=Path)
parser.add_argument("--models", nargs="+", default=["skipgram", "cbow", "fasttext", "glove"])
parser.add_argument("--options", type=json.loads, default={}, help='such as {"init_weight": 0}')
args = parser.parse_args()

warnings.simplefilter("ignore")
for model in args.models:
    for job, data in [(one_more_day, args.baskets), (more_text, args.corpus)]:
        if data:
            print(f"{model}: {job(TRAINERS[model]())}", flush=True)
