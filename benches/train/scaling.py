"""How skip-gram scales with threads, with the kind of source and with the length of the corpus."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from benches.base.measure import measure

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
    parts = {part.__name__: part for part in (threads, sources)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    args = parser.parse_args()
    for part in args.parts:
        parts[part](args.corpus)
