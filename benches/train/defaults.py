"""Each trainer's defaults against nearby settings and its peer's defaults, at one corpus size."""

import argparse
import json
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from benches.train.speed import run_stanford
from gensim.models import Word2Vec
from gensim.test.utils import datapath
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import scale

import wordvec as wv
from wordvec._train.fitting import TRAINERS
from wordvec.evaluate import _conllu

# What Stanford's demo.sh passes. The programs' own x-max of 100 is meant for billions of words.
STANFORD_DEMO = "-x-max 10 -iter 15 -vector-size 50"


def gensim(corpus, skipgram):
    return wv.from_gensim(Word2Vec(corpus_file=str(corpus), sg=skipgram, workers=2))


def fasttext(corpus):
    import fasttext

    # Under ten threads, fastText leaves part of its matrix unset; its default is 12.
    model = fasttext.train_unsupervised(str(corpus), thread=12, verbose=0)
    return wv.Vectors(model.words, [model.get_word_vector(word) for word in model.words])


def stanford(corpus):
    out = corpus.with_name("stanford.txt")
    run_stanford(args.stanford.resolve(), corpus, out, 2, window=15, options=STANFORD_DEMO)
    return wv.load(out)


PEERS = {
    "skipgram": lambda corpus: gensim(corpus, 1),
    "cbow": lambda corpus: gensim(corpus, 0),
    "fasttext": fasttext,
    "glove": stanford,
}


def judge(v):
    """Analogy, WordSim, SimLex, and linear probes of sentiment and of each word's commonest tag."""
    v = wv.Vectors(v.words, v.matrix)  # Without subwords: all are judged on the same words.
    analogy = wv.evaluate.analogies(v, datapath("questions-words.txt"), 30_000).accuracy
    pairs = [
        wv.evaluate.similarity(v, datapath(n)).spearman for n in ("wordsim353.tsv", "simlex999.txt")
    ]
    known = tags[[word in v for word in tags.index]]
    tasks = (v.embed(reviews.text), reviews.label), (v[list(known.index)], known)
    probes = [
        cross_val_score(RidgeClassifier(), scale(x), np.asarray(y), cv=3).mean() for x, y in tasks
    ]
    return 100 * np.array([analogy, *pairs, *probes])


def show(name, fit, seeds):
    start = time.perf_counter()
    scores = np.mean([judge(fit(seed)) for seed in range(1, seeds + 1)], axis=0)
    figures = " | ".join(f"{x:.1f}" for x in [*scores, scores.mean()])
    print(f"| {name} | {figures} | {(time.perf_counter() - start) / seeds:.0f} s |", flush=True)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("corpus", type=Path)
parser.add_argument("data", type=Path, help="holds sentence-polarity.csv.xz and UD's EWT files")
parser.add_argument("--every", type=int, default=1, help="keep one block of 100 lines in so many")
parser.add_argument("--models", nargs="*", default=list(PEERS))
parser.add_argument("--variants", type=json.loads, default=[{}], help='such as [{}, {"lr": 0.1}]')
parser.add_argument("--seeds", type=int, default=3)
parser.add_argument("--peers", nargs="+", default=[], choices=PEERS, help="run their defaults")
parser.add_argument("--files", nargs="+", default=[], type=Path, help="saved vectors to judge too")
parser.add_argument("--stanford", type=Path, help="folder of Stanford's built GloVe programs")
args = parser.parse_args()

warnings.simplefilter("ignore")
reviews = pd.read_csv(args.data / "sentence-polarity.csv.xz")
tokens = [token for line in _conllu.read(args.data / "en_ewt-ud-dev.conllu.xz") for token in line]
tags = pd.Series([token.tag for token in tokens], [token.form.lower() for token in tokens])
tags = tags.groupby(level=0).agg(lambda own: own.mode()[0]).sample(frac=1, random_state=1)
with tempfile.TemporaryDirectory() as folder:
    path, lines = Path(folder, "corpus.txt"), args.corpus.read_text().splitlines(keepends=True)
    path.write_text("".join(line for at, line in enumerate(lines) if at // 100 % args.every == 0))
    corpus = wv.Corpus(path)
    print(f"{corpus.tokens:,} tokens: analogy, WordSim, SimLex, sentiment, tags, their mean")
    for model in args.models:
        for variant in args.variants:
            trainer = TRAINERS[model]
            show(
                f"{model} {variant}",
                lambda s, t=trainer, o=variant: t(**o, seed=s).fit(corpus),
                args.seeds,
            )
    for model in args.peers:
        show(f"{model}, peer", lambda _, m=model: PEERS[m](path), 1)
    for file in args.files:
        show(file.name, lambda _, f=file: wv.load(f), 1)
