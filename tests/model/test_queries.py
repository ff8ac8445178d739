"""Lookup, neighbours, analogies and prediction, against NumPy."""

import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import wordvec as wv


def make(**rows):
    return wv.Vectors(list(rows), np.array(list(rows.values()), dtype=np.float32))


def unit(rows):
    rows = np.asarray(rows, dtype=np.float64)
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)


def assert_top_k(found, scores, left_out, k):
    """The found scores are the best ones, and each belongs to its word, which is a row number."""
    rows = [int(neighbor.word) for neighbor in found]
    assert len(set(rows) - set(left_out)) == len(rows)
    best = np.sort(np.delete(scores, left_out))[::-1][:k]
    assert_allclose([neighbor.score for neighbor in found], best, atol=1e-5)
    assert_allclose(scores[rows], best, atol=1e-5)


@pytest.fixture
def abc():
    return make(a=(1, 0), b=(0, 1), c=(8, 6))


@given(st.sampled_from([4, 17, 300, 5000]), st.integers(2, 70), st.integers(0, 40))
def test_neighbours_and_analogies_match_a_full_sort(size, dim, k):
    rng = np.random.default_rng([size, dim, k])
    matrix = (rng.normal(size=(size, dim)) * rng.uniform(0.1, 9, (size, 1))).astype(np.float32)
    vectors, rows = wv.Vectors(list(map(str, range(size))), matrix), unit(matrix)
    assert_top_k(vectors.similar("1", k=k), rows @ rows[1], [1], k)
    assert_top_k(vectors.similar(matrix[1], k=k), rows @ rows[1], [], k)
    target = unit(rows[1] - rows[0] + rows[2])
    assert_top_k(vectors.analogy("0", "1", "2", k=k), rows @ target, [0, 1, 2], k)
    assert vectors.similarity("0", "3") == pytest.approx(rows[0] @ rows[3], abs=1e-5)


def test_lookup_is_a_one_hot_row_times_the_matrix(abc):
    assert_array_equal(abc["c"], np.array([0, 0, 1], np.float32) @ abc.matrix, strict=True)
    assert_array_equal(abc[["c", "a"]], np.array([[8, 6], [1, 0]], np.float32), strict=True)
    assert abc.similarity("a", "b") == 0
    assert (len(abc), abc.dim, "a" in abc, "z" in abc) == (3, 2, True, False)


def test_derived_vectors_have_their_own_norms():
    first = make(a=(1, 0), b=(0, 1))
    assert first.similar("a") == [("b", 0)]
    derived = wv.Vectors([*first.words, "c"], np.vstack([first.matrix, [8, 6]]))
    assert derived.similar("a")[0] == ("c", pytest.approx(0.8))


def test_neither_queries_nor_edits_change_the_vectors():
    source = np.array([[1, 0], [0, 1], [8, 6]], np.float32)
    vectors, original = wv.Vectors(["a", "b", "c"], source), source.copy()
    before = vectors.similar("a")
    for array in source, vectors["c"], vectors[["a", "c"]], vectors.matrix:
        with contextlib.suppress(ValueError):  # Read-only is as good as a copy.
            array[...] = -3
    assert vectors.similar("a") == before
    assert_array_equal(vectors.matrix, original)


def test_a_zero_vector_is_like_nothing():
    vectors = make(a=(1, 0), z=(0, 0))
    assert vectors.similarity("a", "z") == vectors.similarity("z", "z") == 0
    assert vectors.similar("a") == [("z", 0)]
    with pytest.raises(wv.DataError, match="zero"):
        vectors.similar("z")


@pytest.mark.parametrize("query", [[], [0.0, 0.0], [np.nan, 1.0], [np.inf, 1.0]], ids=str)
def test_a_query_without_a_direction_is_an_error(abc, query):
    with pytest.raises(wv.Error):
        abc.similar(query)


def test_k_is_a_limit(abc):
    assert abc.similar("a", k=0) == []
    assert len(abc.similar("a", k=99)) == len(abc.similar("a", k=2**62)) == 2
    with pytest.raises(wv.SettingError, match=r"\bk\b"):
        abc.similar("a", k=-1)


def test_ties_come_in_row_order():
    words = [f"w{i}" for i in reversed(range(3000))]
    found = wv.Vectors(words, np.ones((3000, 3))).similar(words[2], k=5)
    assert [neighbor.word for neighbor in found] == words[:2] + words[3:6]


@pytest.mark.parametrize(
    "ask",
    [
        lambda v: v["rivre"],
        lambda v: v[["bank", "rivre"]],
        lambda v: v.similar("rivre"),
        lambda v: v.similarity("bank", "rivre"),
        lambda v: v.analogy("bank", "river", "rivre"),
    ],
)
def test_an_unknown_word_is_named_with_a_near_spelling(ask):
    with pytest.raises(KeyError, match=r"rivre.*river") as caught:
        ask(make(bank=(1, 0), river=(0, 1)))
    assert isinstance(caught.value, wv.UnknownWordError)


def test_a_vector_of_the_wrong_length_gives_both_sizes(abc):
    with pytest.raises(wv.DataError, match=r"3.*2|2.*3"):
        abc.similar(np.ones(3))


@pytest.mark.parametrize("trainer", [wv.SkipGram, wv.CBOW])
def test_predict_is_the_softmax_of_the_output_layer(fit, sentences, trainer):
    vectors, context = fit(sentences, trainer), ["animal1", "animal2", "animal7"]
    weights = np.exp(vectors.context.astype(np.float64) @ vectors[context].mean(axis=0))
    expected = dict(zip(vectors.words, weights / weights.sum(), strict=True))
    found = vectors.predict(context, k=len(vectors))
    assert dict(found) == pytest.approx(expected, rel=1e-4)
    assert found == sorted(found, key=lambda prediction: -prediction.probability)
    assert vectors.predict(context, k=3) == found[:3]
    assert found[0].word.startswith("animal")


def test_predict_needs_words_and_an_output_layer(fit, sentences, abc):
    with pytest.raises(wv.Error, match=r"context|output"):
        abc.predict(["a"])
    with pytest.raises(wv.Error, match="word"):
        fit(sentences).predict([])
