"""Print the results that speed.py left in a folder: `report.py FOLDER JOB...`."""

import json
import re
import sys
from pathlib import Path
from statistics import mean

from benches.base.quality import score

import wordvec as wv

FORMATS = {"seconds": ".1f", "peak_mb": ".0f", "analogy": ".1f", "wordsim": ".3f", "simlex": ".3f"}


def read(record):
    """One run's figures. Scoring takes a while, so its result is kept."""
    result = json.loads(record.read_text())
    if "analogy" not in result:
        vectors = record.with_suffix(".bin")
        result |= score(vectors if vectors.exists() else record.with_suffix(".txt"))
        record.write_text(json.dumps(result))
    return result


def print_job(folder, job):
    runs = {}
    for record in sorted(folder.glob(f"{job}-*.json")):
        runs.setdefault(record.stem.split("-")[1], []).append(read(record))
    means = {
        program: {name: mean(run[name] for run in results) for name in FORMATS}
        for program, results in runs.items()
    }
    peers = [row["seconds"] for program, row in means.items() if program != "wordvec"]
    baseline = means["gensim"]["seconds"] if "gensim" in means else min(peers, default=None)
    for program, row in means.items():
        figures = " | ".join(format(row[name], spec) for name, spec in FORMATS.items())
        ratio = f"{baseline / row['seconds']:.1f}" if baseline else ""
        print(f"| {job} | {program} | {figures} | {ratio} |")


if __name__ == "__main__":
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"CPU: {model[1] if model else 'unknown'}, {wv.simd_level()}\n")
    print("| Job | Program | Seconds | Peak MB | Analogy % | WordSim | SimLex | Speed-up |")
    print("|---" * 8 + "|")
    for name in sys.argv[2:]:
        print_job(Path(sys.argv[1]), name)
