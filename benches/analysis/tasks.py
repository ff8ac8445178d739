"""Every trainer on every downstream task, from the vectors that speed.py left in a folder."""

import argparse
import warnings
from pathlib import Path

import pandas as pd

import wordvec as wv

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("results", type=Path)
parser.add_argument("data", type=Path, help="holds sentence-polarity.csv.xz and UD's EWT files")
args = parser.parse_args()

warnings.simplefilter("ignore", wv.WordvecWarning)
files = sorted(args.results.glob("*-wordvec-1.bin"))
models = {path.name.split("-")[0]: wv.load(path) for path in files}
reviews = pd.read_csv(args.data / "sentence-polarity.csv.xz")
treebanks = [args.data / f"en_ewt-ud-{part}.conllu.xz" for part in ("dev", "test")]
print(wv.evaluate.classification(models, reviews["text"], reviews["label"]))
print(wv.evaluate.tagging(models, *treebanks))
print(wv.evaluate.parsing(models, *treebanks))
