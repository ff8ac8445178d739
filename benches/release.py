"""This build against an earlier one, in turn, on the benchmark's jobs."""

import argparse
import os
import resource
import sys
import tempfile
from pathlib import Path

from measure import measure
from quality import score
from train import JOBS

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("corpus")
parser.add_argument("earlier", help="a folder that holds the earlier wordvec package")
parser.add_argument("--jobs", nargs="+", default=["skipgram", "cbow", "fasttext", "glove"])
parser.add_argument("--seeds", type=int, default=1)
args = parser.parse_args()


def busy_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


paths = {"earlier": args.earlier, "this": os.environ.get("PYTHONPATH", "")}
with tempfile.TemporaryDirectory() as folder:
    out = Path(folder, "vectors.bin")
    for job, seed in ((job, seed) for job in args.jobs for seed in range(1, args.seeds + 1)):
        for name, os.environ["PYTHONPATH"] in paths.items():
            options = f"{JOBS[job][0]} --seed {seed} --threads 2 --format word2vec-binary".split()
            before = busy_seconds()
            cost = measure(
                [sys.executable, "-m", "wordvec", "train", args.corpus, "-o", out, *options]
            )
            busy = busy_seconds() - before
            # While one of two threads idles, the work is serial.
            serial = (2 * cost.seconds - busy) / busy
            scores = ", ".join(f"{value:.3f}" for value in score(out).values())
            print(f"{job}, {name}: {cost.seconds:.1f} s, {cost.peak_anonymous_mb:.0f} MB,", end=" ")
            print(f"{serial:.1%} serial; {scores}", flush=True)
