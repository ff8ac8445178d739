"""Derived and shrunk vectors against NumPy, unseen words included."""

import pickle
from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import wordvec as wv

# Each has n-grams that training saw, and others whose buckets are absent.
UNSEEN = ["animals", "colourful", "xanimal1"]
ROWS = (np.random.default_rng(0).normal(size=(1500, 37)) * np.linspace(3, 1, 37) + 1).astype("f4")


@pytest.fixture(scope="module")
def plain():
    return wv.Vectors([f"w{i}" for i in range(len(ROWS))], ROWS)


@pytest.fixture(scope="module")
def subwords(fit, sentences):
    return fit(sentences, wv.FastText)


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def in_numpy(name, arguments, known, rows):
    """What an operation on the `known` rows makes of `rows`."""
    if name == "normalize":
        return unit(rows)
    axes = np.linalg.svd(known - known.mean(0), full_matrices=False)[2][: arguments[0]]
    axes *= np.sign(np.take_along_axis(axes, abs(axes).argmax(1)[:, None], 1))
    rows = rows - known.mean(0)
    return rows @ axes.T if name == "reduce" else rows - rows @ axes.T @ axes


def reloaded(v, tmp_path, format="native"):
    v.save(tmp_path / "model", format=format)
    return wv.load(tmp_path / "model")


def size(v):
    return len(pickle.dumps(v))


@pytest.mark.parametrize(
    "step", [("normalize",), ("reduce", 5), ("remove_components", 0), ("remove_components", 3)]
)
def test_operations_agree_with_numpy(plain, step):
    name, *arguments = step
    rows = ROWS.astype(float)
    ours = getattr(plain, name)(*arguments)
    assert_allclose(ours.matrix, in_numpy(name, arguments, rows, rows), atol=1e-4)
    assert_array_equal(plain.matrix, ROWS)


@pytest.mark.filterwarnings("ignore:the n-gram rows keep")
@pytest.mark.parametrize(
    "steps",
    [
        [("normalize",)],
        [("reduce", 3)],
        [("remove_components", 0)],
        [("remove_components", 1), ("reduce", 3), ("normalize",)],
        [("normalize",), ("reduce", 3), ("remove_components", 1)],
    ],
)
def test_unseen_words_follow_also_after_loading(subwords, steps, tmp_path):
    v, words = subwords, [*subwords.words, *UNSEEN]
    for name, *arguments in steps:
        expected = in_numpy(name, arguments, v.matrix.astype(float), v[words].astype(float))
        v = getattr(v, name)(*arguments)
        assert_allclose(v[words], expected, atol=1e-4)
    again = reloaded(v, tmp_path)
    assert_array_equal(again[words], v[words])
    assert [done.partition("(")[0] for done in again.operations] == [step[0] for step in steps]
    assert (again.context, subwords.operations) == (None, ())
    assert_array_equal(again["жук"], np.zeros(v.dim))


def test_reduce_narrows_the_ngram_rows_or_says_why_not(fit, sentences):
    v = fit(sentences, wv.FastText, dim=64).prune()
    assert size(v.reduce(8)) < size(v) / 3
    with pytest.warns(wv.WordvecWarning, match="reduce before normalize"):
        v.normalize().reduce(8)


def test_float16_is_numpys_for_every_finite_value(plain):
    halves = np.arange(2**16, dtype="u2").view("f2")
    every = halves[np.isfinite(halves)].astype("f4").reshape(-1, 31)
    assert (
        wv.Vectors(range(len(every)), every).astype(np.float16).matrix.tobytes() == every.tobytes()
    )
    assert_array_equal(plain.astype("float16").matrix, ROWS.astype("f2"))


def test_int8_is_within_half_a_step(plain):
    errors = abs(plain.astype("int8").matrix - ROWS) / (abs(ROWS).max(1, keepdims=True) / 127)
    assert 0.49 < errors.max() < 0.501


@pytest.mark.parametrize(("dtype", "width"), [("float16", 2), ("int8", 1)])
def test_small_types_are_saved_and_searched_as_they_are(plain, dtype, width, tmp_path):
    small = plain.astype(dtype)
    v = reloaded(small, tmp_path)
    assert (v.dtype, v.matrix.dtype, v.reduce(2).dtype) == (dtype, np.float32, dtype)
    assert size(plain) - size(v) == pytest.approx(ROWS.size * (4 - width), rel=0.05)
    assert_array_equal(v.matrix, small.matrix)
    assert_array_equal(v.subset(["w9", "w2"]).matrix, v.matrix[[9, 2]])
    cosines = unit(v.matrix.astype(float)) @ unit(v.matrix[:1].astype(float))[0]
    best = np.argsort(-cosines)[1:11]
    assert [word for word, _ in v.similar("w0")] == [f"w{row}" for row in best]
    assert_allclose([score for _, score in v.similar("w0")], cosines[best], atol=1e-6)
    found = v.search(["w0"], k=10)
    assert_array_equal(found.rows[0], best)
    assert_allclose(found.scores[0], cosines[best], atol=1e-6)


@pytest.mark.parametrize("loss", ["negative", "hierarchical"])
def test_astype_keeps_unseen_words_and_predictions(fit, sentences, loss, tmp_path):
    v = fit(sentences, wv.FastText, loss=loss)
    small = reloaded(v.astype("int8"), tmp_path)
    assert 0 < abs(small[UNSEEN] - v[UNSEEN]).max() < 0.01
    before, after = (dict(model.predict(["animal1"], k=40)) for model in (v, small))
    assert after == pytest.approx(before, abs=0.005)
    assert len(reloaded(v.subset(["animal1"]), tmp_path)) == 1


def test_zeros_stay_zeros_and_overflow_is_an_error():
    v = wv.Vectors(["zero", "big"], [[0, 0], [7e4, 0]])
    assert_allclose(v.normalize().astype("int8").matrix, [[0, 0], [1, 0]], atol=1e-6)
    with pytest.raises(wv.DataError, match=r"big.*too large for float16"):
        v.astype("float16")


def test_subset_keeps_order_counts_context_and_ngrams(subwords):
    v = subwords.subset(subwords.words[row] for row in (9, 0, 30))
    for field in ("matrix", "context", "counts"):
        assert_array_equal(getattr(v, field), getattr(subwords, field)[[9, 0, 30]])
    assert_array_equal(v[UNSEEN], subwords[UNSEEN])
    assert v.prune(words=2).words == [subwords.words[9], subwords.words[0]]


def test_prune_keeps_the_commonest_words(plain, subwords):
    assert plain.prune(words=2).words == ["w0", "w1"]
    assert len(plain.prune(words=10**9, ngrams=5)) == len(plain)
    v = subwords.prune(words=5, ngrams=20)
    assert_array_equal(v.matrix, subwords.matrix[:5])
    assert (v.context, v.operations) == (None, ("prune(words=5, ngrams=20)",))
    with pytest.raises(wv.UnknownWordError):
        subwords.prune(ngrams=0)["animals"]


def test_prune_keeps_the_most_useful_ngrams_and_exports_them(fit, sentences, tmp_path):
    gensim = pytest.importorskip("gensim.models.fasttext")
    v = fit(sentences, wv.FastText, buckets=1000)
    v.save(tmp_path / "all.bin", format="fasttext")
    rows = gensim.load_facebook_vectors(str(tmp_path / "all.bin")).vectors_ngrams
    buckets = {word: gensim.ft_ngram_hashes(word, 3, 6, 1000) for word in [*v.words, *UNSEEN]}
    uses = Counter(bucket for word in v.words for bucket in buckets[word])
    scores = [uses[bucket] * (row.astype(float) ** 2).sum() for bucket, row in enumerate(rows)]
    rows[np.argsort(scores)[:-25]] = 0
    expected = [rows[buckets[word]].mean(0) for word in UNSEEN]
    pruned = v.prune(ngrams=25)
    assert_allclose(pruned[UNSEEN], expected, atol=1e-6)
    assert_allclose(reloaded(pruned, tmp_path, "fasttext")[UNSEEN], expected, atol=1e-6)


def test_ngrams_that_need_further_steps_are_not_passed_on(subwords, sentences, tmp_path):
    v = subwords.normalize()
    with pytest.raises(wv.DataError, match="unseen words"):
        v.save(tmp_path / "model.bin", format="fasttext")
    assert list(tmp_path.iterdir()) == []
    with pytest.warns(wv.WordvecWarning) as caught:
        new = wv.FastText(dim=8, epochs=1).fit(sentences, init=v, freeze=True)
    assert any("n-grams are not used" in str(warning.message) for warning in caught)
    assert_array_equal(new[v.words], v.matrix)


@pytest.mark.parametrize(
    ("name", "argument", "error", "message"),
    [
        ("reduce", 0, wv.SettingError, "dim"),
        ("reduce", 38, wv.SettingError, "1 to 37"),
        ("remove_components", 37, wv.SettingError, "less than dim"),
        ("remove_components", -1, wv.SettingError, "n must"),
        ("astype", "int4", wv.SettingError, "int4"),
        ("astype", np.float64, wv.SettingError, "float64"),
        ("prune", 0, wv.SettingError, "words"),
        ("subset", [], wv.DataError, "no words"),
        ("subset", ["w1", "w1"], wv.DataError, "twice"),
        ("subset", ["owl"], wv.UnknownWordError, "owl"),
        ("subset", "w1", wv.InputTypeError, "list of words"),
    ],
)
def test_bad_input(plain, name, argument, error, message):
    with pytest.raises(error, match=message):
        getattr(plain, name)(argument)
