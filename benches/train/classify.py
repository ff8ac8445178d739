"""Classifiers against fastText and a linear SVM: accuracy, training, prediction and size."""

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
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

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
# Each set's files, and the features and C that suit the SVM there.
PAIRS = {"ngram_range": (1, 2)}
RIVALS = [
    ("ohsumed-train.csv", "ohsumed-test.csv", {}, 1),
    ("reviews-train.csv", "reviews-test.csv", PAIRS, 1),
    ("banking77-train.csv", "banking77-test.csv", PAIRS, 1),
    (*SETS["newsgroups"][:2], PAIRS, 1),
    (*SETS["cooking"][:2], {}, 0.3),
    (*SETS["languages"][:2], {"analyzer": "char_wb", "ngram_range": (1, 4)}, 1),
]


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


def labelled(name):
    """A file's texts, and the labels of each."""
    path = args.data / name
    if name.endswith(("jsonl", "csv")):
        rows = pd.read_csv(path) if name.endswith("csv") else pd.read_json(path, lines=True)
        return rows.text.tolist(), [[str(label)] for label in rows.label]
    lines, label = path.read_text("utf-8").split("\n")[:-1], re.compile(r"__label__(\S+)")
    return [label.sub("", line) for line in lines], [label.findall(line) for line in lines]


def svm(train, features, strength):
    """A function from texts to their likeliest labels."""
    texts, labels = labelled(train)
    weights = TfidfVectorizer(sublinear_tf=True, **features)
    rows, model = weights.fit_transform(texts), LinearSVC(C=strength)
    if max(map(len, labels)) == 1:
        model.fit(rows, [own for (own,) in labels])
        return lambda texts: model.predict(weights.transform(texts))
    names = MultiLabelBinarizer()
    model = OneVsRestClassifier(model).fit(rows, names.fit_transform(labels))
    return lambda texts: names.classes_[model.decision_function(weights.transform(texts)).argmax(1)]


def scores(guesses, truth):
    """The precision and macro-F1 of one label for each text."""
    names = MultiLabelBinarizer().fit([*truth, map(str, guesses)])
    given, true = names.transform([[str(own)] for own in guesses]), names.transform(truth)
    return (given & true).sum() / len(truth), f1_score(true, given, average="macro")


def defaults():
    reviews = pd.read_csv(args.data / "sentence-polarity.csv")
    held_out = reviews.sample(frac=0.2, random_state=1)
    held_out.to_csv(args.data / "reviews-test.csv")
    reviews.drop(held_out.index).to_csv(args.data / "reviews-train.csv")
    for train, test, *rival in RIVALS:
        if not (args.data / train).exists():
            continue
        texts, truth = labelled(test)
        runs = []
        for seed in 1, 2, 3:
            trainer = wv.Supervised(**args.settings, seed=seed)
            model, seconds = timed(trainer.fit, args.data / train, progress=False)
            runs.append([*scores(model.predict(texts).labels[:, 0], truth), seconds])
        predict, seconds = timed(svm, train, *rival)
        rows = {"wordvec": np.mean(runs, 0), "SVM": (*scores(predict(texts), truth), seconds)}
        for program, row in rows.items():
            print("{}, {}: {:.3f}, {:.3f} in {:.2f} s".format(train, program, *row), flush=True)
        if train.startswith("newsgroups"):
            print(f"  in 2 MB: {model.quantize('2MB').test(args.data / test).precision:.3f}")
        if model.settings["threshold"]:
            found = model.predict(texts)
            right = [own in true for own, true in zip(found.labels[:, 0], truth, strict=True)]
            print(f"  stated {found.probabilities.mean():.3f}, right {np.mean(right):.3f}")
            print(f"  F1 of the sets: {model.test(args.data / test, threshold='auto').f1:.3f}")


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
