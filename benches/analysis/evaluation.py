"""Analogy scoring against gensim's, and the alignment of two runs with different seeds."""

import argparse
import time

from gensim.test.utils import datapath

import wordvec as wv

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("models", nargs=2)
first, second = map(wv.load, parser.parse_args().models)
questions, pairs, theirs = (
    datapath("questions-words.txt"),
    datapath("wordsim353.tsv"),
    first.to_gensim(),
)

start = time.perf_counter()
ours = wv.evaluate.analogies(first, questions)
middle = time.perf_counter()
sections = theirs.evaluate_word_analogies(questions)[1][:-1]
print(f"analogies: {middle - start:.2f} s, gensim {time.perf_counter() - middle:.1f} s")
expected = [(len(section["correct"]), len(section["incorrect"])) for section in sections]
print(
    "same counts:", [(t.correct, t.scored - t.correct) for t in ours.sections.values()] == expected
)
gap = wv.evaluate.similarity(first, pairs).spearman - theirs.evaluate_word_pairs(pairs)[1][0]
print(f"Spearman differs by {abs(gap):.0e}")

words = first.words[:5000]
aligned = wv.align(first, second, [(word, word) for word in first.words[5000:]])
matches = second.search(aligned[words], k=1).words[:, 0] == words
print(f"aligned on the other words, {matches.mean():.1%} of the 5,000 commonest find themselves")
