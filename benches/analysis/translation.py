"""Word translation between the two sides of a word-aligned corpus, such as NLTK's comtrans.

The dictionary is derived from the corpus's automatic alignments: pairs that are each other's
commonest partner at least five times. Every fourth is held out.
"""

import argparse
from collections import Counter
from pathlib import Path

import wordvec as wv

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("file", type=Path, help="Latin-1: a sentence, its translation, their links")
lines = [line.split() for line in parser.parse_args().file.read_text("latin-1").lower().split("\n")]
sides, links = (lines[0::3], lines[1::3]), Counter()
for source, target, places in zip(*sides, lines[2::3], strict=False):
    for place in places:
        left, right = map(int, place.split("-"))
        links[source[left], target[right]] += 1

pairs, used = [], (set(), set())
for (word, meaning), count in links.most_common():
    is_new = word not in used[0] and meaning not in used[1]
    if is_new and count >= 5 and (word + meaning).isalpha():
        pairs.append((word, meaning))
    used[0].add(word)
    used[1].add(meaning)

corpora = [wv.Corpus(side) for side in sides]
models = [wv.SkipGram().fit(corpus) for corpus in corpora]
train = [pair for index, pair in enumerate(pairs) if index % 4]
print(*corpora, f"{len(train)} training pairs", sep="\n")
print(wv.evaluate.translation(*models, train, pairs[::4]))
