"""Pickles of an earlier release open, although their classes have moved."""

import pickle
from pathlib import Path

import wordvec as wv


def test_pickles_of_format_version_1_open():
    stored = (Path(__file__).parents[1] / "data" / "version-1.pickle").read_bytes()
    vectors, classifier, trainer, corpus, neighbors = pickle.loads(stored)
    assert vectors.similar("a") == neighbors
    assert classifier.predict(["red fox", "blue owl"]).labels[:, 0].tolist() == ["r", "b"]
    assert (type(trainer), trainer.dim) == (wv.SkipGram, 3)
    assert repr(corpus) == "<Corpus of 't.csv': not read yet>"
