"""Time and effect of the bias tools: `bias.py NEWS`, where NEWS holds Google News vectors."""

import argparse
import tempfile
import time
import timeit
import warnings

import numpy as np

import wordvec as wv

# Words of three religions, and stereotypes of each: model-labelled, after Manzini et al. 2019.
RELIGIONS = [
    ["Judaism", "Christianity", "Islam"],
    ["Jew", "Christian", "Muslim"],
    ["synagogue", "church", "mosque"],
    ["rabbi", "priest", "imam"],
    ["Jews", "Christians", "Muslims"],
]
STEREOTYPES = [
    ["greedy", "cheap", "hairy", "liberal"],
    ["judgmental", "conservative", "familial"],
    ["violent", "terrorist", "dirty", "uneducated"],
]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("news")
news, lists = wv.load(parser.parse_args().news), wv.bias.load_lists()
warnings.simplefilter("ignore", wv.WordvecWarning)
for method, options in {"hard": {}, "soft": {}, "inlp": {}}.items():
    print(wv.bias.audit(news, method=method, limit=len(news), **options), end="\n\n")

sets = [words for words in RELIGIONS if all(word in news for word in words)]
fair = wv.bias.hard_debias(news, wv.bias.subspace(news, sets), equalize=sets)
for name, v in {"before": news, "after": fair}.items():
    groups = np.transpose(sets).tolist()
    own = [
        wv.bias.mac(v, group, [words]).score
        for group, words in zip(groups, STEREOTYPES, strict=True)
    ]
    pooled = wv.bias.mac(v, np.ravel(sets).tolist(), STEREOTYPES).score
    print(
        f"MAC {name}: {np.mean(own):.3f} with each group's own stereotypes, {pooled:.3f} with all"
    )


def best(work):
    return min(timeit.repeat(work, number=1, repeat=5))


test = next(iter(lists.weat.values()))
print(f"WEAT: {1000 * best(lambda: wv.bias.weat(news, **test, permutations=10_000)):.1f} ms")

noise = np.random.default_rng(1).standard_normal((400_000 - len(news), 300), np.float32)
large = wv.Vectors(
    [*news, *map("filler{}".format, range(len(noise)))], np.vstack([news.matrix, noise])
)
gender = wv.bias.direction(large, lists.defining)
copy, hard = (
    best(large.matrix.copy),
    best(lambda: wv.bias.hard_debias(large, gender, lists.keep, lists.equalize)),
)
print(f"400,000 words: hard debiasing {hard:.2f} s, {hard / copy:.1f} copies of the matrix")
with tempfile.TemporaryDirectory() as folder:
    start = time.perf_counter()
    wv.bias.audit(large).save(f"{folder}/report.html")
    print(f"audit and report: {time.perf_counter() - start:.1f} s")
