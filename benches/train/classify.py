"""Classifiers against fastText: accuracy, training, prediction and size."""

import argparse
import json
import random
import re
import tempfile
import time
import warnings
from pathlib import Path

import fasttext
import numpy as np
import pandas as pd

import wordvec as wv
from wordvec.compat import fasttext as adapter

# Each set's files, and fastText's tuned settings.
SETS = {
    "cooking": ("cooking.train", "cooking.valid", {"lr": 1.0, "wordNgrams": 2}),
    "newsgroups": ("newsgroups-train.jsonl", "newsgroups-test.jsonl", {"lr": 1.0}),
    "languages": (
        "languages.train",
        "languages.test",
        {"lr": 0.5, "minn": 2, "maxn": 4, "dim": 32},
    ),
}


def timed(call, *arguments, **options):
    start = time.perf_counter()
    return call(*arguments, **options), time.perf_counter() - start


def source(name):
    path = args.data / name
    columns = {"column": "text", "label": "label"} if name.endswith(("jsonl", "csv")) else {}
    return wv.Corpus(path, **columns, tokenizer="words")


def for_fasttext(name, folder):
    """Shuffled `__label__` lines, as fastText needs them."""
    lines = (args.data / name).read_text("utf-8").split("\n")[:-1]
    if name.endswith("jsonl"):
        rows = map(json.loads, lines)
        lines = [
            " ".join([f"__label__{row['label']}", *re.findall(r"\w+", row["text"].lower())])
            for row in rows
        ]
    random.Random(1).shuffle(lines)
    Path(folder, name + ".txt").write_text("\n".join(lines) + "\n", "utf-8")
    return str(Path(folder, name + ".txt"))


def defaults():
    for name, (train, test, _) in SETS.items():
        model, seconds = timed(wv.Supervised(**args.settings).fit, source(train), threads=2)
        print(f"{name}: {model.test(source(test)).precision:.3f} in {seconds:.1f} s", flush=True)
        if name == "newsgroups":
            small = model.quantize("2MB")
            size = len(small._core.to_bytes())
            print(f"  {small.test(source(test)).precision:.3f} in {size:,} bytes")


def as_table(name):
    """A file whose lines start with one label."""
    lines = (args.data / name).read_text("utf-8").split("\n")[:-1]
    labels, _, texts = zip(*(line.partition(" ") for line in lines), strict=True)
    return wv.Corpus.from_texts(texts, labels=[own.removeprefix("__label__") for own in labels])


def error(model, texts):
    labels, tokens = zip(*texts, strict=True)
    found = model.predict(list(tokens))
    stated = found.probabilities[:, 0]
    gaps = (found.labels[:, 0] == np.array(labels, object)) - stated
    return np.abs(np.bincount(np.minimum(10 * stated, 9).astype(int), gaps)).sum() / len(texts)


def calibration():
    reviews = pd.read_csv(args.data / "sentence-polarity.csv").sample(frac=1, random_state=0)
    parts = reviews[: len(reviews) * 7 // 10], reviews[len(reviews) * 7 // 10 :]
    sets = {"reviews": [wv.Corpus(part, column="text", label="label") for part in parts]}
    sets["ohsumed"] = [source(f"ohsumed-{part}.csv") for part in ("train", "test")]
    sets["newsgroups"] = list(map(source, SETS["newsgroups"][:2]))
    sets["languages"] = list(map(as_table, SETS["languages"][:2]))
    for name, (train, test) in sets.items():
        models = [wv.Supervised(**args.settings, seed=seed).fit(train) for seed in (1, 2, 3)]
        texts = [(one.labels[0], one.tokens) for one in test.iter_documents() if one.tokens]
        for size in None, "2MB", "200kB":
            errors = [error(own.quantize(size) if size else own, texts) for own in models]
            print(f"{name}, {size or 'whole'}: {np.mean(errors):.3f}, at most {max(errors):.3f}")


def equal():
    with tempfile.TemporaryDirectory() as folder:
        for name, (*files, settings) in SETS.items():
            train, test = (for_fasttext(file, folder) for file in files)
            for program in adapter, fasttext:
                model, seconds = timed(
                    program.train_supervised, train, epoch=25, thread=2, verbose=0, **settings
                )
                print(
                    f"{name}, {program.__name__}: {model.test(test)[1]:.3f} in {seconds:.1f} s",
                    flush=True,
                )


def identify():
    lines = (args.data / "languages.test").read_text("utf-8").split("\n")[:-1]
    texts = [line.split(" ", 1)[1] for line in lines] * 4
    theirs, ours = (
        fasttext.load_model(str(args.data / "lid.176.ftz")),
        wv.load_classifier(args.data / "lid.176.ftz"),
    )
    (labels, shares), seconds = timed(theirs.predict, texts)
    for threads in 1, 2:
        found, own = timed(ours.predict, texts, threads=threads)
        same = np.mean(
            [[f"__label__{a}"] == b for (a,), b in zip(found.labels, labels, strict=True)]
        )
        gap = np.abs(found.probabilities - shares).max()
        print(
            f"{threads} thread(s): {seconds / own:.1f}x; {same:.2%} same labels, within {gap:.0e}"
        )


parts = {part.__name__: part for part in (defaults, calibration, equal, identify)}
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="holds the sets, unpacked, and lid.176.ftz")
parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
parser.add_argument("--settings", type=json.loads, default={})
args = parser.parse_args()
warnings.simplefilter("ignore")
for part in args.parts:
    parts[part]()
