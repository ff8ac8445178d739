"""How often the audit reports bias where there is none: `chance.py MODEL`, for a real model."""

import argparse
import warnings
from collections import Counter

import numpy as np

import wordvec as wv

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("model", help="its rows are dealt to the words at random")
parser.add_argument("--audits", type=int, default=100, help="of each kind of noise")
parser.add_argument("--method", default="hard")
parser.add_argument("--kinds", nargs="+", default=["gaussian", "anisotropic", "shuffled"])
options = parser.parse_args()
warnings.simplefilter("ignore", wv.WordvecWarning)

real, lists = wv.load(options.model), wv.bias.load_lists()
tested = [side for test in lists.weat.values() for side in test.values()]
listed = [word for words in (*lists.defining, lists.neutral, *tested) for word in words]
words = list(dict.fromkeys([*listed, *map("filler{}".format, range(1000))]))


def gaussian(rng):
    return rng.normal(size=(len(words), rng.choice([10, 50, 100, 300])))


def anisotropic(rng):
    """A shared mean, a few strong axes and unequal lengths, as trained vectors have."""
    rows = gaussian(rng)
    rows = (rows + 1) / np.arange(1, rows.shape[1] + 1) ** 0.7
    return rows * rng.lognormal(0, 0.5, (len(words), 1))


def shuffled(rng):
    return real.matrix[rng.choice(len(real), len(words), replace=False)]


kinds = {kind.__name__: kind for kind in (gaussian, anisotropic, shuffled)}
for kind in options.kinds:
    alarms, measures = 0, Counter()
    for seed in range(options.audits):
        noise = wv.Vectors(words, kinds[kind](np.random.default_rng(seed)))
        findings = wv.bias.audit(noise, method=options.method).findings
        alarms += bool(findings)
        measures.update(f"{check.measure}, {check.stage}" for check in findings)
    print(f"{kind}: {alarms} of {options.audits} audits report bias {dict(measures)}", flush=True)
