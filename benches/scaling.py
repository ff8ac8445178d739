"""How skip-gram scales with threads, with the kind of source and with the length of the corpus."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from measure import measure

import wordvec as wv

FROM_FILE = "path"
FROM_GENERATOR = "(line.split() for line in open(path, encoding='utf-8'))"


def command(path, source=FROM_FILE, min_count=5, threads=2):
    trainer = f"wv.SkipGram(dim=300, sample=1e-4, epochs=1, min_count={min_count})"
    fit = f"{trainer}.fit({source}, threads={threads})"
    return [sys.executable, "-c", f"import sys, wordvec as wv; path = sys.argv[1]; {fit}", path]


def fit(*arguments, **options):
    return measure(command(*arguments, **options))


def apart(path, processes):
    """The seconds of as many one-thread fits side by side, which share nothing."""
    start = time.perf_counter()
    for child in [subprocess.Popen(command(path, threads=1)) for _ in range(processes)]:
        child.wait()
    return time.perf_counter() - start


def threads(corpus):
    import matplotlib.pyplot as plt

    counts = [2**power for power in range(os.cpu_count().bit_length())]
    seconds = np.array([fit(corpus, threads=count).seconds for count in counts])
    together = seconds[0] / seconds
    separate = [count * seconds[0] / apart(corpus, count) if count > 1 else 1 for count in counts]
    for count, ours, most in zip(counts, together, separate, strict=True):
        print(f"{count} threads: {ours:.2f}x one; as many processes {most:.2f}x")
    plt.plot(counts, together, "o-", counts, separate, "o--")
    plt.legend(["threads", "separate processes"])
    plt.gca().set(xlabel="cores", ylabel="speed-up")
    plt.savefig("scaling.svg")


def writes(corpus):
    """Predicts from the counts how many shared cache lines each token writes, at dim 300."""
    counts = np.array([count for count in wv.Corpus(corpus).counts.values() if count >= 5])
    ratio = 1e-4 * counts.sum() / counts
    kept = counts * np.minimum(1, np.sqrt(ratio) + ratio) / counts.sum()
    noise = counts**0.75 / (counts**0.75).sum()
    lines, hot, chunk, epochs = 19, 2**17 // 300, 16_384, 5
    for count in 2, 16, 64:
        merges = np.ceil(100 * count / (epochs * counts.sum() / chunk))
        # Six input rows, one target and five noise words in each window.
        cold = 7 * kept[hot:].sum() + 5 * kept.sum() * noise[hot:].sum()
        merged = 2 * hot * merges / chunk
        print(
            f"{count} threads: {lines * cold:.0f} lines in rare rows, {lines * merged:.1f} merged"
        )


def sources(corpus):
    plain, generated = fit(corpus), fit(corpus, FROM_GENERATOR)
    print(
        f"one epoch: {plain.seconds:.1f} s from a file, {generated.seconds:.1f} s from a generator"
    )

    with tempfile.NamedTemporaryFile() as repeated:
        repeated.writelines([corpus.read_bytes()] * 10)
        repeated.flush()
        long = fit(repeated.name, min_count=50)
    print(
        f"ten times the text: {long.seconds / plain.seconds / 10:.2f}x the time per token, "
        f"{long.peak_anonymous_mb:.0f} MB anonymous against {plain.peak_anonymous_mb:.0f} MB"
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (threads, writes, sources)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    args = parser.parse_args()
    for part in args.parts:
        parts[part](args.corpus)
