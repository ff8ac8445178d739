"""Shrinks a saved FastText model, and scores it before and after: shrink.py MODEL.

"Unseen" is the mean cosine with the full model's vectors for misspellings: 2,000 of the 30,000
commonest words, each with one letter dropped, doubled or swapped with the next. `reduce` turns the
axes, so there the full model's vectors are reduced too. "Found" is the share of the misspellings
that have their word among their 10 neighbours.
"""

import random
import sys
import tempfile
from pathlib import Path

import numpy as np
from benches.base import quality

import wordvec as wv


def misspellings(v):
    rng, found = random.Random(0), {}
    words = [word for word in v.words[: quality.CANDIDATES] if len(word) >= 6]
    while len(found) < 2000:
        word = rng.choice(words)
        at = rng.randrange(1, len(word) - 1)
        a, b = word[at : at + 2]
        wrong = word[:at] + rng.choice([b, a + a + b, b + a]) + word[at + 2 :]
        if wrong not in v:
            found[wrong] = word
    return found


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-30)


def measure(shrunk, reference, typos, folder):
    shrunk.save(folder / "model.wv")
    v = wv.load(folder / "model.wv")
    v.save(folder / "words.bin", format="word2vec-binary")
    scores = quality.score(folder / "words.bin")
    cosine = (unit(v[typos]) * unit(reference[typos])).sum(axis=1).mean()
    found = np.mean(
        [v[typo].any() and word in dict(v.similar(typo)) for typo, word in typos.items()]
    )
    megabytes = (folder / "model.wv").stat().st_size / 1e6
    return (
        f"| {', '.join(f'`{done}`' for done in v.operations) or f'none ({len(v):,} words)'} "
        f"| {megabytes:.1f} | {scores['analogy']:.1f}% | {scores['wordsim']:.3f} "
        f"| {scores['simlex']:.3f} | {cosine:.3f} | {found:.1%} |"
    )


def main(path):
    full = wv.load(path)
    typos, narrow = misspellings(full), full.reduce(64)
    print("| Operations | MB | Analogy | WordSim-353 | SimLex-999 | Unseen | Found |")
    print("|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for shrunk, reference in [
            (full, full),
            (full.prune().astype("int8"), full),
            (full.prune(ngrams=130_000).astype("int8"), full),
            (full.prune(words=50_000, ngrams=150_000).astype("int8"), full),
            (narrow.prune(words=50_000, ngrams=250_000).astype("int8"), narrow),
        ]:
            print(measure(shrunk, reference, typos, Path(folder)), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
