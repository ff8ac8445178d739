"""Quality against seconds and against corpus size: each effort, and the peers.

Results are added to a JSON file, so that slow runs need not be repeated. `--plot` draws their
means, and prints them.
"""

import argparse
import itertools
import json
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from benches.base.peers import GENSIM, SHARED
from gensim.models import Word2Vec
from gensim.test.utils import datapath
from matplotlib.figure import Figure
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import scale

import wordvec as wv
from wordvec.evaluate import _conllu

EFFORTS = ["quick", "good", "best"]
LABELS = {effort: f"wordvec, {effort}" for effort in EFFORTS} | {
    "skipgram": "wordvec's skip-gram",
    "gensim-cbow": "gensim's CBOW",
    "gensim-skipgram": "gensim's skip-gram",
    "gensim-benchmark": "the same at dim 300",
    "fasttext": "fastText",
}
PANELS = {
    "semantic": "Semantic analogies",
    "syntactic": "Syntactic analogies",
    "wordsim": "WordSim-353",
}


def gensim(path, **settings):
    return wv.from_gensim(Word2Vec(corpus_file=str(path), workers=2, **settings))


def fasttext(path):
    import fasttext

    # Under ten threads, fastText leaves part of its matrix unset; its default is 12.
    model = fasttext.train_unsupervised(str(path), thread=12, verbose=0)
    return wv.Vectors(model.words, [model.get_word_vector(word) for word in model.words])


def train(path, effort):
    return wv.train(path, effort, threads=args.threads, progress=False)


PROGRAMS = {effort: lambda path, e=effort: train(path, e) for effort in EFFORTS} | {
    "skipgram": lambda path: wv.SkipGram().fit(path, threads=args.threads),
    "gensim-cbow": gensim,
    "gensim-skipgram": lambda path: gensim(path, sg=1),
    "gensim-benchmark": lambda path: gensim(path, **SHARED, **GENSIM["skipgram"]),
    "fasttext": fasttext,
}


def probe(rows, labels):
    return cross_val_score(RidgeClassifier(), scale(rows), np.asarray(labels), cv=3).mean()


def other_half(v, most=None):
    """Every second analogy. The efforts' settings were chosen on the rest."""
    lines = Path(datapath("questions-words.txt")).read_text().splitlines(keepends=True)
    is_chosen = itertools.cycle([False, True])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "questions.txt")
        path.write_text("".join(line for line in lines if line[0] == ":" or next(is_chosen)))
        return wv.evaluate.analogies(v, path, most)


def judge(v):
    """Without subwords, so that all are judged on the same words."""
    v = wv.Vectors(v.words, v.matrix)
    treebank = "en_ewt" if args.language == "en" else "fi_tdt"
    lines = _conllu.read(args.tasks / f"{treebank}-ud-dev.conllu.xz")
    tokens = [token for line in lines for token in line if token.form.lower() in v]
    tags = pd.Series([token.tag for token in tokens], [token.form.lower() for token in tokens])
    tags = tags.groupby(level=0).agg(lambda own: own.mode()[0]).sample(frac=1, random_state=1)
    scores = {"tags": probe(v[list(tags.index)], tags)}
    if args.language != "en":
        return scores
    reviews = pd.read_csv(args.tasks / "sentence-polarity.csv.xz")
    common = other_half(v, 30_000)
    return scores | {
        "sentiment": probe(v.embed(reviews.text), reviews.label),
        "semantic": common.semantic.accuracy or 0,
        "syntactic": common.syntactic.accuracy or 0,
        "all": common.accuracy,
        "all words": other_half(v).accuracy,
        "wordsim": wv.evaluate.similarity(v, datapath("wordsim353.tsv")).spearman,
        "simlex": wv.evaluate.similarity(v, datapath("simlex999.txt")).spearman,
    }


def draw(rows, across, title, ticks, path):
    figure = Figure((9, 3.4), layout="constrained")
    for axes, (score, name) in zip(figure.subplots(1, 3), PANELS.items(), strict=True):
        for at, (program, label) in enumerate(LABELS.items()):
            own = rows[rows.program == program].sort_values(across)
            style = "o-" if label.startswith("wordvec") else "x:"
            axes.plot(own[across], own[score], style, color=f"C{at}", label=label)
        axes.set(xscale="log", xlabel=title, title=name)
        axes.set_xticks(ticks, map(str, ticks))
        axes.minorticks_off()
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4)
    figure.savefig(path, metadata={"Date": None})


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("results", type=Path, help="the JSON Lines file to add to")
parser.add_argument("--corpus", type=Path)
parser.add_argument("--programs", nargs="+", choices=PROGRAMS, default=EFFORTS)
parser.add_argument("--threads", type=int, default=2, help="for wordvec")
parser.add_argument("--tasks", type=Path, help="holds the treebanks and sentence-polarity.csv.xz")
parser.add_argument("--language", choices=["en", "fi"], default="en")
parser.add_argument("--plot", type=Path, help="the folder for the two pictures")
args = parser.parse_args()
warnings.simplefilter("ignore")
for program in args.programs if args.corpus else ():
    start = time.perf_counter()
    vectors = PROGRAMS[program](args.corpus)
    row = {"program": program, "seconds": time.perf_counter() - start, **judge(vectors)}
    row = {"corpus": args.corpus.name, "tokens": wv.Corpus(args.corpus).tokens, **row}
    print(
        *(f"{name} {x:.3f}" if isinstance(x, float) else x for name, x in row.items()), flush=True
    )
    with args.results.open("a") as file:
        print(json.dumps(row), file=file)
if args.plot:
    runs = pd.read_json(args.results, lines=True).groupby(
        ["tokens", "corpus", "program"], sort=False
    )
    rows = runs.mean().reset_index()
    print(rows.round(3).to_string())
    rows["millions"] = rows.tokens / 1e6
    usual = rows[rows.corpus == rows.corpus[(rows.millions - 17).abs().idxmin()]]
    by_time, by_size = args.plot / "quality-by-time.svg", args.plot / "quality-by-size.svg"
    draw(usual, "seconds", "seconds on 17 million tokens", [3, 10, 30, 100, 300], by_time)
    draw(rows, "millions", "millions of tokens", [0.5, 2, 5, 20, 80], by_size)
