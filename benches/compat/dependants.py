"""Libraries that call gensim or fastText, on the real one or with `--adapter` on ours.

Each follows its README. Install the library to be tried; they may need environments of their own.
"""

import argparse
import importlib
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np


def redirect(name):
    """Put the adapter's modules where that library's would be."""
    prefix = importlib.import_module(f"wordvec.compat.{name}").__name__
    for path, module in list(sys.modules.items()):
        if path.startswith(prefix):
            sys.modules[name + path.removeprefix(prefix)] = module


def communities():
    import networkx as nx

    return nx.Graph(nx.planted_partition_graph(10, 100, 0.06, 0.004, seed=1).edges)


def purity(vector_of):
    """How often a node's ten nearest are of its community."""
    rows = np.array([vector_of(node) for node in range(1000)])
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    nearest = np.argsort(-rows @ rows.T, axis=1)[:, 1:11]
    return np.mean(nearest // 100 == np.arange(1000)[:, None] // 100)


def node2vec():
    from node2vec import Node2Vec
    from node2vec.edges import HadamardEmbedder

    walker = Node2Vec(communities(), dimensions=64, walk_length=30, num_walks=10, quiet=True)
    model = walker.fit(window=10, min_count=1, batch_words=4)
    model.wv.most_similar("2")
    with tempfile.TemporaryDirectory() as folder:
        model.wv.save_word2vec_format(f"{folder}/vectors")
        model.save(f"{folder}/model")
    assert HadamardEmbedder(keyed_vectors=model.wv, quiet=True)["1", "2"].shape == (64,)
    return purity(lambda node: model.wv[str(node)])


def pecanpy():
    from pecanpy.pecanpy import SparseOTF

    graph = SparseOTF(p=1, q=1, workers=2)
    with tempfile.NamedTemporaryFile("w") as edges:
        edges.writelines(f"{a}\t{b}\n" for a, b in communities().edges)
        edges.flush()
        graph.read_edg(edges.name, weighted=False, directed=False)
    rows = dict(zip(graph.nodes, graph.embed(), strict=True))
    return purity(lambda node: rows[str(node)])


def karateclub():
    from karateclub import DeepWalk

    model = DeepWalk()
    model.fit(communities())
    return purity(model.get_embedding().__getitem__)


def spec2vec():
    """Each spectrum has some of the peaks of its compound, among noise."""
    from matchms import Spectrum
    from spec2vec import Spec2Vec, SpectrumDocument
    from spec2vec.model_building import train_new_word2vec_model

    rng = np.random.default_rng(1)
    compounds = rng.integers(50, 900, (10, 60))
    peaks = [
        np.union1d(rng.choice(compounds[at // 100], 6), rng.integers(50, 900, 20))
        for at in range(1000)
    ]
    spectra = [Spectrum(mz.astype(float), np.ones(len(mz))) for mz in peaks]
    documents = [SpectrumDocument(spectrum, n_decimals=2) for spectrum in spectra]
    with tempfile.TemporaryDirectory() as folder:
        how = {"filename": f"{folder}/a.model", "workers": 2, "progress_logger": False}
        # gensim trains in order, so a sorted list would tell it the compounds.
        shuffled = [documents[at] for at in rng.permutation(1000)]
        model = train_new_word2vec_model(shuffled, iterations=[10, 20, 30], **how)
    scores = Spec2Vec(model=model, intensity_weighting_power=0.5).matrix(documents, documents)
    return np.mean(np.argsort(-scores, axis=1)[:, 1:11] // 100 == np.arange(1000)[:, None] // 100)


def datatrove():
    """The number of documents that its language filter keeps, and a checksum of which."""
    from datatrove.data import Document
    from datatrove.pipeline.filters import LanguageFilter
    from datatrove.utils import lid

    lid.cached_asset_path_or_download = lambda *_, **__: str(args.data / "lid.176.ftz")
    lid.check_required_dependencies = lambda *_: None
    if not args.adapter:  # fastText's own predict fails on NumPy 2 for a single text.
        from fasttext.FastText import _FastText

        many = _FastText.predict
        _FastText.predict = lambda own, text, k: [part[0] for part in many(own, [text], k=k)]
    keep = LanguageFilter(languages=["en", "de", "fi"]).filter
    lines = (args.data / "languages.test").read_text("utf-8").split("\n")[:-1]
    kept = [at for at, line in enumerate(lines) if keep(Document(line.split(" ", 1)[1], str(at)))]
    return len(kept), hash(tuple(kept))


def overhead():
    """The skip-gram benchmark from lists of tokens: the adapter's time over the native one."""
    import wordvec as wv
    from wordvec.compat.gensim.models import Word2Vec

    sentences = list(map(str.split, (args.data / "wiki17m.txt").read_text().splitlines()))
    times = [time.perf_counter()]
    wv.SkipGram(dim=300, sample=1e-4, epochs=5).fit(sentences, threads=2)
    times.append(time.perf_counter())
    Word2Vec(sentences, sg=1, vector_size=300, sample=1e-4, alpha=0.05, workers=2)
    native, adapter = np.diff([*times, time.perf_counter()])
    return f"{adapter:.1f} s against {native:.1f} s"


parts = {
    part.__name__: part for part in (node2vec, pecanpy, karateclub, spec2vec, datatrove, overhead)
}
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="+", choices=parts)
parser.add_argument("--adapter", action="store_true")
parser.add_argument("--data", type=Path, help="holds wiki17m.txt, languages.test and lid.176.ftz")
args = parser.parse_args()
warnings.simplefilter("ignore")
if args.adapter:
    redirect("gensim")
    redirect("fasttext")
for part in args.parts:
    print(part, parts[part](), flush=True)
