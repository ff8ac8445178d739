"""Run the peers and wordvec in turn on one corpus; print time, peak memory and quality."""

import argparse
import json
import subprocess
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

from benches.base.measure import Cost, measure

WINDOWED = "--window 5 --sample 1e-4 --epochs 5"
STANFORD = "-x-max 10 -iter 15 -vector-size 100"
PWORD2VEC = "-size 300 -window 5 -negative 5 -sample 1e-4 -iter 5 -batch-size 11 -alpha 0.05"
# Job: (options of `wordvec train`, peers). The work matches what peers.py asks of each peer.
JOBS = {
    "skipgram": (f"--model skipgram --dim 300 --negatives 5 {WINDOWED}", ["gensim", "pword2vec"]),
    "cbow": (f"--model cbow --dim 300 --negatives 5 {WINDOWED}", ["gensim"]),
    "glove": ("--model glove --dim 100 --window 10 --epochs 15 --x-max 10", ["stanford"]),
    "ppmi": ("--model ppmi --dim 300", ["scipy"]),
    "lsa": ("--model lsa --dim 300", []),
    "hierarchical": (f"--model skipgram --loss hierarchical --dim 100 {WINDOWED}", ["gensim"]),
    "fasttext": (f"--model fasttext --dim 100 --negatives 5 {WINDOWED}", ["gensim", "fasttext"]),
    "nnlm": ("--model nnlm", []),
}
# No quality floor applies to these, so one seed will do.
WITHOUT_FLOOR = {"ppmi", "lsa", "hierarchical", "nnlm"}


def run_stanford(programs, corpus, out, threads, window=10, options=STANFORD):
    """Stanford's four programs: their summed time and the largest peak."""
    vocab = "-vocab-file vocab.txt"
    glove = f"glove {vocab} -input-file shuffled -threads {threads} {options}"
    steps = [
        ("vocab_count -min-count 5", corpus, "vocab.txt"),
        (f"cooccur {vocab} -memory 4 -window-size {window}", corpus, "cells"),
        ("shuffle -memory 4", "cells", "shuffled"),
        (f"{glove} -binary 0 -write-header 1", "vocab.txt", "log"),
    ]
    costs = []
    with tempfile.TemporaryDirectory(dir=out.parent) as name:
        folder = Path(name)
        for step, source, target in steps:
            program, *arguments = step.split()
            with (folder / source).open("rb") as stdin, (folder / target).open("wb") as stdout:
                command = [programs / program, *arguments, "-verbose", "0"]
                costs.append(measure(command, stdin, stdout, folder))
        (folder / "vectors.txt").rename(out.with_suffix(".txt"))
    whole = Cost(
        sum(cost.seconds for cost in costs),
        max(cost.peak_mb for cost in costs),
        max(cost.peak_anonymous_mb for cost in costs),
    )
    return asdict(whole) | {"counting_seconds": sum(cost.seconds for cost in costs[:3])}


def run_pword2vec(program, corpus, out, threads):
    options = f"{PWORD2VEC} -min-count 5 -binary 1 -threads {threads}".split()
    return asdict(measure([program, "-train", corpus, "-output", out, *options]))


BUILT_PEERS = {"stanford": run_stanford, "pword2vec": run_pword2vec}


def run_peer(peer, job, args):
    out = args.results / f"{job}-{peer}.bin"
    record = out.with_suffix(".json")
    if out.stem in args.skip or (args.keep_peers and record.exists()):
        return
    if peer not in BUILT_PEERS:
        script = [sys.executable, "-m", "benches.base.peers", f"{peer}:{job}"]
        result = asdict(measure([*script, args.corpus, out, args.threads]))
    elif built := getattr(args, peer):
        result = BUILT_PEERS[peer](built.resolve(), args.corpus, out, args.threads)
    else:
        print(f"{peer} is left out: --{peer} was not given.", file=sys.stderr)
        return
    record.write_text(json.dumps(result))


def run_wordvec(job, seed, args):
    out = args.results / f"{job}-wordvec-{seed}.bin"
    options = f"{JOBS[job][0]} --min-count 5 --seed {seed} --threads {args.threads}"
    command = [sys.executable, "-m", "wordvec", "train", args.corpus, "-o", out, *options.split()]
    cost = measure([*command, "--format", "word2vec-binary"])
    out.with_suffix(".json").write_text(json.dumps(asdict(cost)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=lambda path: Path(path).resolve())
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument(
        "--skip", nargs="+", default=[], metavar="JOB-PEER", help="peers to leave out"
    )
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--seeds", type=int, default=3, help="runs of wordvec per job")
    parser.add_argument("--stanford", type=Path, help="folder of Stanford's built GloVe programs")
    parser.add_argument("--pword2vec", type=Path, help="Intel's built pWord2Vec program")
    parser.add_argument("--results", type=Path, default=Path("target/bench"))
    parser.add_argument("--keep-peers", action="store_true", help="reuse the peers' last results")
    args = parser.parse_args()
    args.results = args.results.resolve()
    args.results.mkdir(parents=True, exist_ok=True)
    for job in args.jobs:
        for peer in JOBS[job][1]:
            run_peer(peer, job, args)
        for stale in args.results.glob(f"{job}-wordvec-*"):
            stale.unlink()
        for seed in range(1, (1 if job in WITHOUT_FLOOR else args.seeds) + 1):
            run_wordvec(job, seed, args)
    subprocess.run(
        [sys.executable, "-m", "benches.train.report", args.results, *args.jobs], check=True
    )


if __name__ == "__main__":
    main()
