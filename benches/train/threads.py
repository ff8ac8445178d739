"""Quality against the number of threads or Dask workers, as means over seeds.

Each job runs with its defaults. The first of `--ways` is the one that the others are held to.
The way `4` is four threads, `4d` adds `deterministic=True`, and `4w` is four Dask workers.
"""

import argparse
import hashlib
import time
import warnings
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from benches.base import quality
from distributed import Client, LocalCluster
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import normalize

import wordvec as wv
from wordvec._train.fitting import TRAINERS
from wordvec.compat import fasttext
from wordvec.compat.gensim.models import Word2Vec

# The most that a score may fall: a point of accuracy, or a hundredth of correlation.
TOLERANCES = {"analogy": 1.0, "accuracy": 1.0, "wordsim": 0.01, "simlex": 0.01}


def digest(values):
    return hashlib.sha256(np.ascontiguousarray(values)).hexdigest()


def word_scores(words, matrix):
    return quality.score_matrix(words, matrix) | {"bits": digest(matrix)}


def words(trainer, **settings):
    def job(seed, **how):
        v = trainer(seed=seed, **settings).fit(args.corpus, **how)
        return lambda: word_scores(v.words, v.matrix)

    return job


def train(seed, **how):
    """`wv.train` takes no seed, so its choice is repeated with one."""
    chosen = wv.train(args.corpus, progress=False).settings
    settings = {name: value for name, value in chosen.items() if name != "seed"}
    return words(TRAINERS[chosen["model"]], **settings)(seed, **how)


def labelled(name):
    path = args.data / "labels" / f"{name}.xz"
    return wv.Corpus(path, column="text", label="label") if "jsonl" in name else wv.Corpus(path)


def doc2vec(seed, **how):
    v = wv.Doc2Vec(seed=seed).fit(labelled("newsgroups-train.jsonl"), **how)
    labels = pd.read_json(args.data / "labels/newsgroups-train.jsonl.xz", lines=True).label
    folds = cross_val_score(RidgeClassifier(), normalize(v.matrix), np.asarray(labels), cv=5)
    return lambda: {"accuracy": 100 * folds.mean(), "bits": digest(v.matrix)}


def classifier(train_name, test_name):
    def job(seed, **how):
        model = wv.Supervised(seed=seed).fit(labelled(train_name), **how)
        return lambda: {
            "accuracy": 100 * model.test(labelled(test_name)).precision,
            "bits": digest(model.predict(["a cup of tea"], k=5).probabilities),
        }

    return job


def gensim_adapter(seed, threads):
    found = Word2Vec(corpus_file=str(args.corpus), seed=seed, workers=threads).wv
    return lambda: word_scores(found.index_to_key, found.vectors)


def fasttext_adapter(seed, threads):
    model = fasttext.train_unsupervised(str(args.corpus), seed=seed, thread=threads, verbose=0)
    return lambda: word_scores(model.words, np.array([model[word] for word in model.words]))


def fasttext_classifier(**settings):
    def job(seed, threads):
        train_file, test_file = (
            str(args.data / f"labels/languages.{part}.xz") for part in ("train", "test")
        )
        model = fasttext.train_supervised(
            train_file, seed=seed, thread=threads, verbose=0, **settings
        )
        return lambda: {"accuracy": 100 * model.test(test_file)[1], "bits": ""}

    return job


# Each job trains, and returns a function that scores the result.
ON_A_CLUSTER = {
    "skipgram": words(wv.SkipGram),
    "cbow": words(wv.CBOW),
    "fasttext": words(wv.FastText),
    "glove": words(wv.GloVe),
}
NATIVE = ON_A_CLUSTER | {
    "ppmi": words(wv.PPMI),
    "lsa": words(wv.LSA),
    "nnlm": words(wv.NNLM),
    "train": train,
    "doc2vec": doc2vec,
    "cooking": classifier("cooking.train", "cooking.valid"),
    "newsgroups": classifier("newsgroups-train.jsonl", "newsgroups-test.jsonl"),
    "languages": classifier("languages.train", "languages.test"),
}
JOBS = NATIVE | {
    "gensim-adapter": gensim_adapter,
    "fasttext-adapter": fasttext_adapter,
    "fasttext-classifier": fasttext_classifier(),
    "fasttext-classifier-lr0.5": fasttext_classifier(lr=0.5),
}


@contextmanager
def running(way):
    """The jobs that can run this way, and the arguments that make them."""
    count = int(way.rstrip("dw"))
    if way.endswith("w"):
        loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "memory_limit": 0}
        with (
            LocalCluster(n_workers=count, threads_per_worker=1, **loopback) as local,
            Client(local) as client,
        ):
            yield ON_A_CLUSTER, {"client": client}
    elif way.endswith("d"):
        yield NATIVE, {"threads": count, "deterministic": True}
    else:
        yield JOBS, {"threads": count}


def measure():
    for way in args.ways:
        with running(way) as (possible, how):
            for job in (job for job in args.jobs if job in possible):
                for seed in range(1, args.seeds + 1):
                    start = time.perf_counter()
                    score = JOBS[job](seed, **how)
                    seconds = time.perf_counter() - start
                    yield {"job": job, "way": way, "seconds": seconds, **score()}


def report(runs):
    for job, own in runs.groupby("job", sort=False):
        ways = own.dropna(axis=1, how="all").groupby("way", sort=False)
        means = ways.mean(numeric_only=True)
        bits = own.groupby("way").bits.agg(list)
        first = means.index[0]
        for way, row in means.iterrows():
            scores = row.drop("seconds")
            short = [
                name for name in scores.index if row[name] < means[name][first] - TOLERANCES[name]
            ]
            is_same = way != first and bits[way] == bits[first] and all(bits[way])
            verdict = f"LOWER: {', '.join(short)}" if short else "same bits" if is_same else ""
            figures = " ".join(f"{name} {x:.3f}" for name, x in scores.items())
            print(f"{job:26} {way:>4} {row.seconds:6.1f} s  {figures}  {verdict}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("data", type=Path, help="holds the folder `labels`")
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument(
        "--ways", nargs="+", default=["1", "4", "16", "64", "4d", "16d", "64d", "4w", "16w"]
    )
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    report(pd.DataFrame(measure()))
