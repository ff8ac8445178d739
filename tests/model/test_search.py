"""Batch search, and questions of several words."""

import sys

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st

import wordvec as wv


@pytest.fixture(scope="module")
def v():
    matrix = np.random.default_rng(0).normal(size=(3000, 12))
    return wv.Vectors([f"w{row}" for row in range(3000)], matrix)


@given(
    seed=st.integers(0, 99),
    size=st.sampled_from([1, 7, 900, 2000]),
    asked=st.sampled_from([0, 1, 600]),
    k=st.sampled_from([0, 1, 20, 5000]),
    metric=st.sampled_from(["cosine", "dot"]),
    share=st.sampled_from([0.01, 0.5, 1]),
)
def test_search_equals_a_full_sort(seed, size, asked, k, metric, share):
    rng = np.random.default_rng(seed)
    ids, matrix = rng.choice(2**62, size, replace=False), rng.normal(size=(size, 5))
    asked = min(asked, 3) if k > 20 else asked
    queries, own = rng.integers(size, size=asked), rng.integers(size, size=(asked, 4))
    allowed, denied = rng.random(size) < share, rng.random(size) < 0.1
    r = wv.Vectors(ids, matrix).search(
        ids[queries], k, metric=metric, allow=ids[allowed], deny=ids[denied], deny_each=ids[own]
    )
    if metric == "cosine":
        matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)
    scores = np.where(allowed & ~denied, matrix[queries] @ matrix.T, -np.inf)
    np.put_along_axis(scores, np.column_stack([queries, own]), -np.inf, axis=1)
    expected = -np.sort(-scores, axis=1)[:, :k]
    np.testing.assert_allclose(r.scores, expected, atol=1e-5)
    real = np.isfinite(expected)
    np.testing.assert_allclose(
        np.take_along_axis(scores, r.rows, 1)[real], expected[real], atol=1e-5
    )
    assert (r.found == real.sum(axis=1)).all()
    assert np.ma.compressed(r.words).tolist() == ids[r.rows[real]].tolist()


def test_a_batch_equals_single_queries(v):
    words = v.words[:700]
    for r in v.search(words, k=5), v.search(words, k=5, threads=1):
        for word, found, scores in zip(words, r.words, r.scores, strict=True):
            assert list(zip(found, scores, strict=True)) == v.similar(word, k=5)
    assert v.search(v[words], k=1).words[:, 0].tolist() == words
    assert v.search(words, k=1, keep_query=True).words[:, 0].tolist() == words


def test_ties_come_in_row_order():
    same = wv.Vectors(range(2000), np.ones((2000, 3)))
    assert same.search([1, 1999], k=3).words.tolist() == [[0, 2, 3], [0, 1, 2]]


def test_unknown_ids_are_reported_and_never_taken_for_rows():
    items = wv.Vectors([2**63 + 1, 70, 80], [[1, 0], [8, 6], [0, 1]])
    r = items.search([70, 1], k=9)
    assert (r.missing, r.found.tolist(), r.words.dtype) == ([1], [2, 0], np.uint64)
    assert r.words.tolist() == [[2**63 + 1, 80, None], [None] * 3]


def test_context_vectors_can_be_searched(fit, sentences, v):
    model = fit(sentences)
    r = model.search(["animal1"], k=40, metric="dot", against="context", keep_query=True)
    np.testing.assert_allclose(
        r.scores[0], np.sort(model.context @ model["animal1"])[::-1], atol=1e-5
    )
    with pytest.raises(wv.DataError, match="no context vectors"):
        v.search(["w1"], against="context")


@pytest.mark.parametrize(
    ("queries", "options", "error", "message"),
    [
        ("w1", {}, wv.InputTypeError, "list of words"),
        (np.ones((1, 3)), {}, wv.DataError, "query 0 has 3 numbers, but these vectors have 12"),
        (np.full((1, 12), np.nan), {}, wv.DataError, "query 0.*not a finite"),
        (["w1"], {"metric": "l2"}, wv.SettingError, "metric.*cosine"),
        (["w1"], {"deny_each": [[], []]}, wv.DataError, "2 lists for 1 queries"),
        (["w1"], {"deny": [3]}, wv.InputTypeError, "keys are text"),
    ],
)
def test_bad_searches_are_named(v, queries, options, error, message):
    with pytest.raises(error, match=message):
        v.search(queries, **options)


@pytest.mark.filterwarnings("ignore:Call to deprecated")
def test_questions_agree_with_gensim(v):
    theirs = KeyedVectors(v.dim)
    theirs.add_vectors(list(v.words), v.matrix)
    weighted = theirs.most_similar([("w1", 2.0), ("w2", 0.5)], [("w3", -1.5)])
    for ours, expected in [
        (v.nearest({"w1": 2, "w2": 0.5}, {"w3": 1.5}), weighted),
        (v.nearest(["w1", "w2"], ["w3"]), theirs.most_similar(["w1", "w2"], ["w3"])),
        (
            v.analogy("w3", "w1", "w2", k=10, method="3cosmul"),
            theirs.most_similar_cosmul(["w1", "w2"], ["w3"]),
        ),
    ]:
        assert dict(ours) == pytest.approx(dict(expected), rel=1e-5)
    for start in range(0, 50, 5):
        assert v.odd_one_out(v.words[start : start + 5]) == theirs.doesnt_match(
            v.words[start : start + 5]
        )


def test_the_questions_words_can_be_answers(v):
    assert v.analogy("w1", "w1", "w2", keep_query=True)[0].word == "w2"
    assert v.analogy("w1", "w1", "w2")[0].word != "w2"
    with pytest.raises(wv.DataError, match="at least one word"):
        v.nearest([])
    with pytest.raises(wv.DataError, match="at least 3"):
        v.odd_one_out(["w1", "w2"])


def test_a_zero_vector_never_drops_out_of_a_question():
    v = wv.Vectors(["a", "b", "c", "z"], [[1, 0], [0, 1], [1, 1], [0, 0]])
    for ask in lambda: v.analogy("a", "b", "z"), lambda: v.odd_one_out(["a", "b", "z"]):
        with pytest.raises(wv.DataError, match='"z" is zero'):
            ask()


def test_a_filter_is_its_lists_looked_up_once():
    v = wv.Vectors(range(50), np.random.default_rng(0).normal(size=(50, 4)))
    lists = {"allow": range(0, 60, 2), "deny": [4, 6]}
    made = v.filter(**lists)
    assert len(made) == 23
    for queries in [2], list(range(10)):
        expected = v.search(queries, **lists).rows
        assert (v.normalize().search(queries, allow=made).rows == expected).all()
    with pytest.raises(wv.SettingError, match="other words"):
        v.subset(range(9)).search([2], allow=made)


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_repeated_queries_agree_across_threads_and_fork(python):
    code = """
        import os, numpy as np
        from concurrent.futures import ThreadPoolExecutor
        v = wv.Vectors(range(70_000), np.random.default_rng(0).integers(-2, 3, (70_000, 32)))
        first = v.similar(1)
        with ThreadPoolExecutor(4) as pool:
            assert all(hits == first for hits in pool.map(v.similar, [1] * 60))
        if not os.fork():
            os._exit(v.similar(1) != first)
        print(os.wait()[1])
    """
    assert python(code) == "0"
