"""Graphs, documents and static models, each from its raw file and beside a peer."""

import argparse
import csv
import json
import lzma
import resource
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import ShuffleSplit
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer, normalize

import wordvec as wv

GRAPHS = {"cora": ("cora.edgelist", "edges"), "blogcatalog": ("blogcatalog.adjlist", "adjacency")}


def timed(call, *arguments, **options):
    start = time.perf_counter()
    return call(*arguments, **options), time.perf_counter() - start


def lines(name):
    with lzma.open(args.data / f"{name}.xz", "rt", encoding="utf-8") as file:
        return list(file)


def micro_f1(name, vector_of):
    nodes, *_ = zip(
        *(rows := [line.split() for line in lines(f"graphs/{name}.labels")]), strict=False
    )
    x = np.array([vector_of(node) for node in nodes])
    y = MultiLabelBinarizer().fit_transform([row[1:] for row in rows])

    def score(train, test):
        model = OneVsRestClassifier(LogisticRegression()).fit(x[train], y[train])
        ranks = (-model.predict_proba(x[test])).argsort(axis=1).argsort(axis=1)
        return f1_score(y[test], ranks < y[test].sum(axis=1, keepdims=True), average="micro")

    splits = (ShuffleSplit(10, train_size=share, random_state=1).split(x) for share in (0.1, 0.5))
    return ", ".join(f"{np.mean([score(*split) for split in own]):.3f}" for own in splits)


def graphs():
    for name, (file, layout) in GRAPHS.items():
        start = time.perf_counter()
        walks = wv.Corpus.from_graph(args.data / f"graphs/{file}.xz", format=layout)
        v = wv.SkipGram(dim=128, window=10).fit(walks)
        seconds = time.perf_counter() - start
        print(f"{name}: {seconds:.1f} s, {micro_f1(name, v.__getitem__)}", flush=True)


def pecanpy():
    from pecanpy.pecanpy import SparseOTF

    for name, (file, _) in GRAPHS.items():
        rows = map(str.split, lines(f"graphs/{file}"))
        with tempfile.NamedTemporaryFile("w") as edges:
            edges.writelines(f"{node}\t{other}\n" for node, *others in rows for other in others)
            edges.flush()
            start = time.perf_counter()
            graph = SparseOTF(p=1, q=1, workers=2)
            graph.read_edg(edges.name, weighted=False, directed=False)
        vectors = dict(zip(graph.nodes, graph.embed(dim=128, window_size=10), strict=True))
        seconds = time.perf_counter() - start
        print(f"{name}, PecanPy: {seconds:.1f} s, {micro_f1(name, vectors.get)}", flush=True)


def large_graph():
    """Run this part alone: it reports the peak memory of the process."""
    rng = np.random.default_rng(1)
    with tempfile.NamedTemporaryFile("w") as edges:
        for _ in range(100):
            hubs = (10**6 * rng.random(10**5) ** 4).astype(int).tolist()
            edges.writelines(map("{} {}\n".format, hubs, rng.integers(0, 10**6, 10**5).tolist()))
        edges.flush()
        walks, seconds = timed(wv.Corpus.from_graph, edges.name, walks=1, length=20, q=2)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"10 million edges: {walks.tokens:,} steps in {seconds:.1f} s, {peak:.0f} MB")


def documents():
    from gensim.models.doc2vec import Doc2Vec, TaggedDocument

    def read(part):
        rows = list(map(json.loads, lines(f"labels/newsgroups-{part}.jsonl")))
        corpus = wv.Corpus.from_texts([row["text"] for row in rows])
        return [d.tokens for d in corpus.iter_documents()], [row["label"] for row in rows]

    train, train_labels = read("train")
    test, test_labels = read("test")

    def report(name, known, new, *seconds):
        model = LogisticRegression(max_iter=1000).fit(normalize(known), train_labels)
        times = " and ".join(f"{own:.1f} s" for own in seconds)
        print(f"{name}: {model.score(normalize(new), test_labels):.3f}, {times}", flush=True)

    words, seconds = timed(wv.SkipGram().fit, train)
    report("mean of words", words.embed(train), words.embed(test), seconds)
    for seed in 1, 2, 3:
        d, training = timed(wv.train_documents, train, seed=seed, progress=False)
        new, inferring = timed(d.infer, test)
        report("train_documents", d.matrix, new, training, inferring)
    for settings in args.settings:
        d, training = timed(wv.Doc2Vec(**settings).fit, train)
        new, inferring = timed(d.infer, test)
        report(f"wordvec {settings}", d.matrix, new, training, inferring)
        if args.alone:
            continue
        own = d.settings
        equal = {name: own[name] for name in ("epochs", "sample", "window", "min_count")}
        equal |= {"dm": int(own["architecture"] == "dm"), "dbow_words": int(own["train_words"])}
        tagged = [TaggedDocument(tokens, [at]) for at, tokens in enumerate(train)]
        peer, training = timed(Doc2Vec, tagged, workers=2, alpha=own["lr"], **equal)
        new, inferring = timed(list, map(peer.infer_vector, test))
        report("  gensim", peer.dv.vectors, np.array(new), training, inferring)


def static():
    from model2vec import StaticModel

    sets = {
        "sentences": [
            text for row in csv.reader(lines("tasks/stsb-en-dev.csv")) for text in row[:2]
        ],
        "reviews": [row[1] for row in csv.reader(lines("tasks/sentence-polarity.csv"))],
        "posts": [json.loads(line)["text"] for line in lines("labels/newsgroups-test.jsonl")],
    }
    for name, texts in sets.items():
        theirs, ours = StaticModel.from_pretrained(args.static), wv.load(args.static)
        # Both remember the words that they have cut, so the first call is timed apart.
        peer, own = (
            [timed(call, texts)[1] for _ in range(4)] for call in (theirs.encode, ours.embed)
        )
        gap = np.abs(theirs.encode(texts) - ours.embed(texts)).max()
        first = f"first {own[0]:.3f} s against {peer[0]:.3f}"
        print(f"{name}: {first}, then {min(own):.4f} against {min(peer):.4f}; within {gap:.0e}")
    print(wv.evaluate.sentences(ours, args.data / "tasks/stsb-en-dev.csv.xz"))


parts = {part.__name__: part for part in (graphs, pecanpy, large_graph, documents, static)}
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="holds the folders graphs, labels and tasks")
parser.add_argument("parts", nargs="+", choices=parts)
parser.add_argument("--static", help="the folder of a model2vec model")
parser.add_argument("--settings", type=json.loads, default=[{}], help="a list of Doc2Vec's")
parser.add_argument("--alone", action="store_true", help="leave gensim's Doc2Vec out")
args = parser.parse_args()
warnings.simplefilter("ignore")
for part in args.parts:
    parts[part]()
