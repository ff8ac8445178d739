"""Replicas against one machine: speed, quality and traffic, on Dask and with `deterministic`."""

import argparse
import hashlib
import time

import psutil
from distributed import Client, LocalCluster
from gensim.test.utils import datapath

import wordvec as wv
from wordvec._cluster import Cluster

BENCHMARK = wv.SkipGram(dim=300, epochs=5, sample=1e-4)
GLOVE = wv.GloVe(window=10, epochs=15, x_max=10)


def run(name, trainer, **how):
    start = time.perf_counter()
    v = trainer.fit(args.corpus, **how)
    seconds = time.perf_counter() - start
    analogy = wv.evaluate.analogies(v, datapath("questions-words.txt"), 30_000).accuracy
    pairs = [
        wv.evaluate.similarity(v, datapath(n)).spearman for n in ("wordsim353.tsv", "simlex999.txt")
    ]
    digest = hashlib.sha256(v.matrix).hexdigest()[:8]
    print(
        f"{name}: {seconds:.1f} s, {analogy:.1%}, {pairs[0]:.3f}, {pairs[1]:.3f}, {digest}",
        flush=True,
    )


def run_on_cluster(name, trainer, workers):
    """Also sets the loopback's bytes against the manual's formula."""
    merged, train = [], Cluster.train

    def counting(*arguments):
        if end := train(*arguments):
            merged.append(sum(stripe.nbytes for stripe in end[1]))
        return end

    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "memory_limit": 0}
    with (
        LocalCluster(n_workers=workers, threads_per_worker=1, **loopback) as local,
        Client(local) as client,
    ):
        Cluster.train, before = counting, psutil.net_io_counters(pernic=True)["lo"].bytes_sent
        run(name, trainer, client=client)
        Cluster.train, after = train, psutil.net_io_counters(pernic=True)["lo"].bytes_sent
    sent = (after - before) / 1e9
    print(f"  {len(merged)} rounds merged {sum(merged) / 1e9:.2f} GB, and {sent:.2f} GB was sent")


def speed():
    run("one thread", BENCHMARK, threads=1)
    run("two threads", BENCHMARK, threads=2)
    run_on_cluster("2 workers", BENCHMARK, 2)
    for _ in range(5):
        run("deterministic", BENCHMARK, threads=2, deterministic=True)


def glove():
    run("one machine", GLOVE)
    run_on_cluster("2 workers", GLOVE, 2)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, glove)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    args = parser.parse_args()
    for part in args.parts:
        parts[part]()
