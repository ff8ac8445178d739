"""Downstream tasks, on made-up data in which only good vectors can generalise."""

import bz2
import gzip
import lzma

import numpy as np
import pytest

import wordvec as wv
from wordvec import evaluate

KINDS = ["DET", "NOUN", "VERB"]
WORDS = [f"{kind.lower()}{number}" for kind in KINDS for number in range(60)]
NOISE = np.random.default_rng(0).normal(0, 0.1, (180, 6))
VECTORS = wv.Vectors(WORDS, np.repeat(np.eye(3, 6), 60, axis=0) + NOISE)


def treebank(path, numbers, sentences):
    """A determiner depends on the noun and that on the verb, in any order."""
    rng, text = np.random.default_rng(0), ""
    for _ in range(sentences):
        order = rng.permutation(3).tolist()
        text += "# sent_id\n1-2" + "\t_" * 9 + "\n"
        for place, kind in enumerate(order, 1):
            head = 0 if kind == 2 else order.index(kind + 1) + 1
            form = f"{KINDS[kind].title()}{rng.choice(numbers)}"
            text += f"{place}\t{form}\t_\t{KINDS[kind]}\t_\t_\t{head}\t_\t_\t_\n"
        text += "\n"
    path.write_text(text)
    return path


@pytest.mark.parametrize("task", [evaluate.tagging, evaluate.parsing])
def test_probes_reward_vectors_that_know_unseen_words(task, tmp_path):
    train = treebank(tmp_path / "train.conllu", range(30), 1500)
    report = task(VECTORS, train, treebank(tmp_path / "test.conllu", range(30, 60), 100))
    assert (report.scored, report.skipped, report["vectors"].coverage) == (300, 0, 1)
    assert report["vectors"].score > 0.95
    assert max(report[name].interval[1] for name in ("random", "one-hot")) < 0.7


def test_a_broken_treebank_names_its_line(tmp_path):
    path = treebank(tmp_path / "a.conllu", [1], 2)
    path.write_text(path.read_text().replace("2\t", "2 ", 2))
    with pytest.raises(wv.DataError, match=r"a\.conllu, line \d: expected 10 columns"):
        evaluate.tagging(VECTORS, path, path)


def test_classification_takes_vectors_and_functions():
    def cheat(texts):
        return [[text.startswith("det")] for text in texts]

    labels = np.repeat(KINDS, 60).tolist()
    report = evaluate.classification(
        {"f": cheat, "v": VECTORS}, [*WORDS, None, "x"], [*labels, "DET", None]
    )
    assert (report.scored, report.skipped, report["v"].score) == (180, 2, 1)
    assert report["f"].score == pytest.approx(2 / 3)
    assert max(report["random"].score, report["one-hot"].score) < 0.5
    with pytest.raises(wv.DataError, match="at least 2 labels"):
        evaluate.classification(VECTORS, WORDS, ["same"] * 180)


def test_translation_scores_held_out_words():
    foreign = wv.Vectors([word.upper() for word in WORDS], VECTORS.matrix[:, ::-1])
    pairs = [(word, word.upper()) for word in WORDS]
    test = [*pairs[1::2], (WORDS[1], "DET0"), ("unknown", "DET0")]
    report = evaluate.translation(VECTORS, foreign, pairs[::2], test)
    assert (report.scored, report.skipped, report["one-hot"].score) == (90, 1, 0)
    assert report["vectors"].score > 0.9 > 0.1 > report["random"].score
    with pytest.raises(wv.DataError, match="in train too"):
        evaluate.translation(VECTORS, foreign, pairs, test)


def test_the_next_item_is_worked_by_hand():
    items = wv.Vectors([10, 20, 30, 40], [[1, 0], [0, 1], [1, 0.1], [0.1, 1]])
    report = evaluate.next_item(
        items, [[40, 10, 30], [20, 40], [10, 20], [99, 40], [10], [20, 20]], k=1
    )
    assert (report.scored, report.skipped) == (4, 2)
    assert (report["vectors"].score, report["vectors"].coverage) == (0.5, 0.75)
    assert report["popularity"].score == 0.25


def test_a_class_may_be_called_none():
    labels = ["None", "Mild", "Severe"] * 5
    report = wv.evaluate.classification(
        lambda texts: [[len(t)] for t in texts], ["aa", "bbb", "cccc"] * 5, labels
    )
    assert (report.scored, report["vectors"].score, "random" in report) == (15, 1, True)


def test_next_item_uses_counts_and_refuses_what_it_cannot_score():
    v = wv.Vectors([1, 2, 3], [[1, 0], [1, 1], [0, 1]], counts=[1, 1, 9])
    assert wv.evaluate.next_item(v, [[1, 3]], k=1)["popularity"].score == 1
    with pytest.raises(wv.DataError, match="unknown item"):
        wv.evaluate.next_item(v, [["1", "3"]])
    with pytest.raises(wv.InputTypeError, match="list of items"):
        wv.evaluate.next_item(v, ["1 3"])


@pytest.mark.parametrize(("suffix", "codec"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_a_damaged_treebank_is_named(suffix, codec, tmp_path):
    whole = codec.compress(b"1\ta\t_\tX\t_\t_\t0\t_\t_\t_\n\n" * 50)
    path = tmp_path / f"bank.conllu.{suffix}"
    for damaged in (whole[:10] + b"\xff" * 8 + whole[18:], whole[:-9]):
        path.write_bytes(damaged)
        with pytest.raises(wv.DataError, match=rf"bank\.conllu\.{suffix}, line .* damaged"):
            wv.evaluate.tagging(wv.Vectors(["a"], [[1]]), path, path)
    path.write_bytes(b"no archive at all")
    with pytest.raises(wv.DataError, match=rf"bank\.conllu\.{suffix}, line 1: expected 10 columns"):
        wv.evaluate.tagging(wv.Vectors(["a"], [[1]]), path, path)
