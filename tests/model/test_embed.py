"""Sentence vectors against NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import wordvec as wv

PLAIN = wv.Vectors(["red", "fox"], [[1, 0], [0, 4]])


def test_mean_counts_repeats_and_leaves_out_unknown_words():
    texts = ["red red\nfox owl fox", ["fox"], np.array(["red", "owl"])]
    assert_array_equal(PLAIN.embed(iter(texts)), [[0.5, 2], [0, 4], [1, 0]])
    assert (PLAIN.embed([]).shape, PLAIN.embed([]).dtype) == ((0, 2), np.float32)


@pytest.mark.parametrize("threads", [1, 3])
def test_sif_weights_and_unseen_words(fit, sentences, threads):
    v = fit(sentences, wv.FastText, buckets=5000)
    shares = dict(zip(v.words, v.counts / v.counts.sum(), strict=True))
    texts = [[*sentence, "animals"] for sentence in sentences[:500]]
    weights = [[1e-3 / (1e-3 + shares.get(word, 0)) for word in text] for text in texts]
    expected = [w @ v[text] / len(text) for w, text in zip(weights, texts, strict=True)]
    ours = v.embed(map(" ".join, texts), pooling="sif", threads=threads)
    assert_allclose(ours, expected, atol=1e-6)


def test_texts_without_a_known_word_are_zeros_and_counted_once(fit, sentences):
    with pytest.warns(wv.WordvecWarning, match="3 of 4 texts, the first of them 1") as caught:
        assert_array_equal(PLAIN.embed(["fox", "owl", "", []]), [[0, 4], [0, 0], [0, 0], [0, 0]])
    assert len(caught) == 1
    centred = fit(sentences, wv.FastText).remove_components()
    with pytest.warns(wv.WordvecWarning, match="1 of 2"):
        assert_array_equal(centred.embed(["жук", "жук animal1"]), [[0] * 8, centred["animal1"]])


def test_the_models_tokeniser_stop_words_and_phrases_apply(fit):
    texts = [f"The New York, w{i} w{i + 1}." for i in range(40)]
    phrases = wv.Phrases(scoring="npmi", threshold=0.9)
    v = fit(wv.Corpus.from_texts(texts, stop_words=["the"], phrases=phrases))
    assert_allclose(v.embed(["THE New York; w3!"])[0], v[["new_york", "w3"]].mean(0), atol=1e-7)


def test_a_model_cut_by_a_function_asks_for_it(fit):
    def letters(line):
        return list(line)

    v = fit(wv.Corpus.from_texts(["日本語", "本日"] * 20, tokenizer=letters))
    with pytest.raises(wv.SettingError, match="letters"):
        v.embed(["日本"])
    assert_allclose(v.embed(["日本"], tokenizer=letters)[0], v[["日", "本"]].mean(0), atol=1e-7)
    with pytest.raises(ZeroDivisionError):
        v.embed(["日本"], tokenizer=lambda _: 1 / 0)


def test_missing_texts_are_zeros():
    with pytest.warns(wv.WordvecWarning, match="2 of 3 texts") as caught:
        assert_array_equal(PLAIN.embed(["fox", None, float("nan")]), [[0, 4], [0, 0], [0, 0]])
    assert len(caught) == 1


def test_ids():
    v = wv.Vectors([7, 2**40], [[2, 0], [0, 2]])
    assert_array_equal(v.embed([[7, 2**40, 0], np.array([7])]), [[1, 1], [2, 0]])
    with pytest.raises(wv.InputTypeError, match="integer ids"):
        v.embed(["7"])


@pytest.mark.parametrize(
    ("texts", "options", "error", "message"),
    [
        ("red fox", {}, wv.InputTypeError, "must be a list"),
        ({"text": ["red"]}, {}, wv.InputTypeError, "must be a list"),
        (["red", 1.5], {}, wv.InputTypeError, r"texts\[1\]"),
        ([{"red": 1}], {}, wv.InputTypeError, r"texts\[0\]"),
        ([["red", 1.5]], {}, wv.InputTypeError, "1.5"),
        (["red"], {"pooling": "idf"}, wv.SettingError, "pooling"),
        (["red"], {"pooling": "sif"}, wv.DataError, "counts"),
        (["red"], {"tokenizer": "words"}, wv.SettingError, "tokenizer"),
        (["red"], {"threads": 0}, wv.SettingError, "threads"),
    ],
)
def test_bad_input(texts, options, error, message):
    with pytest.raises(error, match=message):
        PLAIN.embed(texts, **options)
