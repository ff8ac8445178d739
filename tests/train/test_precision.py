"""Training in 16-bit fixed point: it learns what floats do, and its range follows its values."""

import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import wordvec as wv

# Replicas are merged in floats. With rounds of one step they hardly differ from one model.
IN_FLOATS = {"deterministic": True, "replicas": 2, "round_tokens": 1}


def is_fixed(matrix):
    return np.array_equal(matrix * 4096, np.round(matrix * 4096))


@pytest.fixture(scope="module")
def corpus():
    """2,000 words in 100 groups, and lines of one group each."""
    rng = np.random.default_rng(0)
    words = 20 * rng.integers(100, size=(20_000, 1)) + rng.integers(20, size=(20_000, 10))
    return wv.Corpus(words.astype(str).tolist())


def purity(v):
    groups = np.array(v.words).astype(int) // 20
    unit = v.normalize().matrix
    return np.mean(groups[(unit @ unit.T - 2 * np.eye(len(v))).argmax(axis=1)] == groups)


@pytest.mark.parametrize("trainer", [wv.SkipGram, wv.CBOW, wv.FastText, wv.Doc2Vec])
def test_the_result_is_float32_however_it_is_read(trainer, corpus, tmp_path):
    v = trainer(dim=20, epochs=1).fit(corpus)
    words = v.word_vectors if trainer is wv.Doc2Vec else v
    row = v[v.words[3]]
    v.save(tmp_path / "v.wv")
    loaded = wv.load(tmp_path / "v.wv")
    assert is_fixed(words.context)
    assert v.matrix.dtype == loaded.matrix.dtype == np.float32
    assert np.array_equal(v.matrix, loaded.matrix)
    assert np.array_equal(row, v.matrix[3])
    assert np.shares_memory(v.matrix, v.matrix)


@pytest.mark.parametrize("dim", [8, 33, 1000])
@pytest.mark.parametrize(
    ("trainer", "settings"),
    [
        (wv.SkipGram, {}),
        (wv.CBOW, {}),
        (wv.CBOW, {"window": 50}),
        (wv.FastText, {"architecture": "cbow", "minn": 5}),
        (wv.SkipGram, {"loss": "hierarchical"}),
    ],
    ids=str,
)
def test_any_dim_learns(trainer, settings, dim, corpus):
    v = trainer(dim=dim, epochs=4, **settings).fit(corpus)
    assert purity(v) > 0.95


def test_one_dimension_follows_floats(corpus):
    trainer = wv.SkipGram(dim=1, epochs=3)
    fixed, floats = trainer.fit(corpus, threads=1), trainer.fit(corpus, **IN_FLOATS)
    assert is_fixed(fixed.matrix)
    assert not is_fixed(floats.matrix)
    assert fixed.history[-1].loss == pytest.approx(floats.history[-1].loss, rel=0.01)


def test_every_level_gives_the_same_bits(python, corpus_file):
    code = """
        import hashlib, warnings
        warnings.simplefilter("ignore")
        for trainer in wv.SkipGram, wv.CBOW, wv.FastText:
            v = trainer(dim=40, epochs=1).fit(sys.argv[1], threads=1)
            print(hashlib.sha256(v.matrix).hexdigest())
    """
    assert python(code, corpus_file, WORDVEC_SIMD="portable") == python(code, corpus_file)


def test_the_range_grows_with_the_values():
    """With nothing to hold them back, the rows of words that always meet grow without end."""
    lines = [[f"a{n}", f"b{n}"] for n in range(2)] * 50
    v = wv.SkipGram(dim=2, epochs=3000, sample=0, lr=0.2, negatives=1).fit(lines, threads=1)
    assert is_fixed(v.matrix)
    assert np.abs(v.matrix).max() > 4
    assert np.array_equal(v.matrix * 2048, np.round(v.matrix * 2048))


@pytest.mark.parametrize("size", [3, 30, 3000])
def test_rows_that_training_leaves_alone_keep_their_bits(size, sentences):
    rng = np.random.default_rng(1)
    first = wv.SkipGram(dim=8, epochs=1).fit([*sentences, *[["zebu", "yak"]] * 9])
    matrix = first.matrix + rng.normal(0, 1e-3, first.matrix.shape)
    matrix[first.words.index("zebu")] *= size / np.abs(first["zebu"]).max()
    old = wv.Vectors(first.words, matrix)
    with pytest.warns(wv.WordvecWarning, match="start afresh"):
        new = wv.SkipGram(dim=8, epochs=3).fit(sentences, init=old, init_weight=0)
    assert new[["zebu", "yak"]].tobytes() == old[["zebu", "yak"]].tobytes()
    assert not np.allclose(new["animal1"], old["animal1"], atol=0.01)
    assert is_fixed(new.context) == (size < 100)


def test_values_that_outrun_the_range_give_the_result_of_floats(corpus):
    trainer = wv.FastText(dim=4, epochs=2, lr=0.15, minn=2, maxn=2)
    v = trainer.fit(corpus, threads=1)
    assert not is_fixed(v.context)
    assert [epoch.tokens for epoch in v.history] == [200_000] * 2
    assert v.history[-1].loss < 2  # A model that knows only the odds of noise has 2.70.


def test_a_checkpoint_of_format_version_2_resumes(tmp_path):
    stored = Path(__file__).parents[1] / "data" / "checkpoints-2" / "FastText.state"
    shutil.copy(stored, tmp_path / "checkpoint.state")
    lines, seen = [["red", "green", "blue"], ["oak", "ash", "elm"]] * 30, []
    trainer = wv.FastText(dim=4, epochs=4, sample=0, minn=4, maxn=4)
    v = trainer.fit(lines, checkpoint=tmp_path, on_epoch=seen.append, threads=1)
    assert [(e.number, e.loss) for e in seen] == [(4, pytest.approx(2.6156, rel=0.03))]
    assert is_fixed(v.context)


@pytest.mark.parametrize(
    "trainer",
    [wv.CBOW(dim=1000), wv.CBOW(dim=300), wv.FastText(), wv.FastText(dim=300, architecture="cbow")],
    ids=str,
)
def test_new_words_beside_given_vectors_learn_in_all_coordinates(trainer, corpus):
    old = trainer.fit([["zebu", "yak", "gaur"]] * 4000, threads=1)
    v = trainer.fit(corpus, init=old, threads=1).subset(corpus.counts)
    squares = np.sort((v.matrix**2).sum(axis=0))
    assert squares[-2:].sum() < 0.2 * squares.sum()
    assert purity(v) > 0.9


@pytest.mark.skipif(sys.platform != "linux", reason="limits the address space")
def test_a_matrix_that_does_not_fit_is_an_error(python):
    code = """
        import resource, warnings
        warnings.simplefilter("ignore")
        lines = [[str(n), str(n + 1)] for n in range(50_000)]
        v = wv.SkipGram(dim=1000, epochs=1, min_count=1).fit(lines, threads=1)
        pages = int(open("/proc/self/statm").read().split()[0])
        resource.setrlimit(resource.RLIMIT_AS, (4096 * pages + 10**8, -1))
        try:
            v.matrix
        except wv.OutOfMemoryError:
            print("refused", v["7"].shape)
    """
    assert python(code).strip() == "refused (1000,)"
