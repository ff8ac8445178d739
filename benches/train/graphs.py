"""Random walks on Zachary's karate club and on Cora: wordvec against gensim, on the same walks."""

import argparse
import json
import lzma
import warnings
from pathlib import Path

import networkx as nx
import numpy as np
from gensim.models import Word2Vec
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import ShuffleSplit, cross_val_score
from sklearn.multiclass import OneVsRestClassifier

import wordvec as wv

WALKS, WALK_LENGTH = 10, 80
# Those of DeepWalk and node2vec, with the rest as gensim has them.
EQUAL = {"dim": 128, "window": 10, "epochs": 1, "lr": 0.025, "sample": 1e-3}
GENSIM_NAMES = {"dim": "vector_size", "lr": "alpha"}
MODELS = {
    "skipgram": (wv.SkipGram, {}, {"sg": 1}),
    "hierarchical": (wv.SkipGram, {"loss": "hierarchical"}, {"sg": 1, "hs": 1, "negative": 0}),
    "cbow": (wv.CBOW, {}, {"sg": 0}),
}


def walks(graph, seed):
    nodes, rng = np.array([str(node) for node in graph]), np.random.default_rng(seed)
    edges = nx.to_scipy_sparse_array(graph, weight=None, format="csr")
    steps = [np.concatenate([rng.permutation(len(nodes)) for _ in range(WALKS)])]
    while len(steps) < WALK_LENGTH:
        here = steps[-1]
        steps.append(edges.indices[rng.integers(edges.indptr[here], edges.indptr[here + 1])])
    return nodes[np.transpose(steps)].tolist()


def link_auc(graph, rows):
    unit, pairs = rows / np.linalg.norm(rows, axis=1)[:, None], np.triu_indices(len(rows), 1)
    return roc_auc_score(nx.to_numpy_array(graph, weight=None)[pairs], (unit @ unit.T)[pairs])


def micro_f1(graph, rows):
    labels = [graph.nodes[node]["label"] for node in graph]
    splits = ShuffleSplit(10, train_size=0.1, random_state=1)
    return cross_val_score(
        OneVsRestClassifier(LogisticRegression()), rows, labels, cv=splits
    ).mean()


def cora(folder):
    with lzma.open(folder / "cora.edgelist.xz", "rt") as lines:
        graph = nx.parse_edgelist(lines)
    with lzma.open(folder / "cora.labels.xz", "rt") as lines:
        nx.set_node_attributes(graph, dict(map(str.split, lines)), "label")
    return graph


def fit_wordvec(text, model, settings, seed):
    trainer, own, _ = MODELS[model]
    return trainer(**own, **settings, seed=seed).fit(text, threads=args.threads)


def fit_gensim(text, model, settings, seed):
    settings = {GENSIM_NAMES.get(name, name): value for name, value in settings.items()}
    return Word2Vec(text, workers=args.threads, seed=seed, **MODELS[model][2], **settings).wv


def mean_score(fit, graph, judge, model, settings):
    nodes = [str(node) for node in graph]
    fits = (fit(walks(graph, seed), model, settings, seed) for seed in range(args.seeds))
    return 100 * np.mean([judge(graph, vectors[nodes]) for vectors in fits])


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="holds cora.edgelist.xz and cora.labels.xz")
parser.add_argument("--graphs", nargs="+", default=["karate", "cora"])
parser.add_argument("--models", nargs="+", default=list(MODELS), choices=MODELS)
parser.add_argument("--settings", type=json.loads, default=[EQUAL, {}], help="a list of them")
parser.add_argument("--programs", nargs="+", default=["wordvec", "gensim"])
parser.add_argument("--seeds", type=int, default=10)
parser.add_argument("--threads", type=int, default=2)
args = parser.parse_args()

warnings.simplefilter("ignore")
graphs = {"karate": (nx.karate_club_graph(), link_auc), "cora": (cora(args.data), micro_f1)}
fits = {"wordvec": fit_wordvec, "gensim": fit_gensim}
for name in args.graphs:
    for model in args.models:
        for settings in args.settings:
            scores = [mean_score(fits[p], *graphs[name], model, settings) for p in args.programs]
            figures = " | ".join(f"{score:.1f}" for score in scores)
            print(f"| {name} | {model} | {settings or 'defaults'} | {figures} |", flush=True)
