"""GloVe, PPMI and LSA, and skip-gram's link to PMI."""

from itertools import islice

import numpy as np
import pytest
from scipy.sparse.linalg import svds

import wordvec as wv
from wordvec._cli import stdlib_text

MODELS = [wv.GloVe, wv.PPMI, wv.LSA]


@pytest.fixture(scope="module")
def prose():
    return wv.Corpus(islice(stdlib_text.sentences(), 4000))


@pytest.mark.parametrize("trainer", MODELS)
def test_topics_separate(trainer, sentences, topics):
    # GloVe learns nothing from empty cells, so the topics must meet now and then.
    mixed = [[a, b] for a in topics[0] for b in topics[1]]
    v = trainer(dim=2).fit(sentences + mixed)
    for topic in topics:
        assert {word for word, _ in v.similar(topic[0], k=19)} == set(topic[1:])
    assert all(0 < epoch.loss < np.inf and epoch.tokens == 20_800 for epoch in v.history)


@pytest.mark.parametrize("trainer", MODELS)
def test_threads_and_memory_change_no_bit(trainer, prose):
    model = trainer(dim=20, epochs=2, max_vocab=1000)
    first, *rest = (
        model.fit(prose, threads=threads, memory=memory)
        for threads, memory in [(1, None), (5, None), (2, "1MB")]
    )
    for other in rest:
        assert other.matrix.tobytes() == first.matrix.tobytes()
        assert other.history == first.history


@pytest.mark.parametrize("trainer", [wv.GloVe, wv.PPMI])
def test_counts_stand_in_for_the_corpus(trainer, sentences):
    x = wv.cooccurrence(sentences, window=3, weighting="uniform", min_count=1)
    direct = trainer(dim=4, window=3, weighting="uniform", min_count=1).fit(sentences)
    reused = trainer(dim=4).fit(x)
    assert (reused.matrix.tobytes(), reused.settings) == (direct.matrix.tobytes(), direct.settings)
    with pytest.raises(wv.SettingError, match="window is 7 here, but the counts were made with 3"):
        trainer(dim=4, window=7).fit(x)


@pytest.mark.parametrize("trainer", [wv.SkipGram, wv.LSA])
def test_other_trainers_refuse_counts(trainer, sentences):
    with pytest.raises(wv.InputTypeError, match="only GloVe and PPMI"):
        trainer(dim=4).fit(wv.cooccurrence(sentences))


def test_the_two_sides_of_glove_fit_the_log_counts_up_to_biases():
    rng = np.random.default_rng(0)
    x = wv.cooccurrence(
        [[f"w{(i + step) % 12}" for step in rng.poisson(3, 30)] for i in range(2400)]
    )
    v = wv.GloVe(dim=12, epochs=300).fit(x)

    def centred(m):
        return m - m.mean(axis=0) - m.mean(axis=1, keepdims=True) + m.mean()

    target = centred(np.log(x.to_scipy().toarray()))
    fitted = centred((v.matrix - v.context) @ v.context.T)
    assert np.abs(fitted - target).mean() < 0.1 * np.abs(target).mean()


def test_glove_with_a_wild_rate_says_so(sentences):
    with pytest.raises(wv.DivergenceError, match="lower lr"):
        wv.GloVe(dim=8, lr=1e6).fit(sentences)


def test_singular_values_agree_with_scipy(prose):
    x = wv.cooccurrence(prose, window=5, max_vocab=1500)
    v = wv.PPMI(dim=150, power=1).fit(x)
    expected = np.sort(svds(x.ppmi(smoothing=0.75), k=150, return_singular_vectors=False))[::-1]
    errors = np.abs(np.linalg.norm(v.matrix, axis=0) / expected - 1)
    assert errors[:100].max() < 0.01
    assert errors.max() < 0.05


def test_full_rank_ppmi_gives_back_its_matrix(sentences):
    x = wv.cooccurrence(sentences, symmetric=False)
    v = wv.PPMI(dim=40).fit(x)
    np.testing.assert_allclose(v.matrix @ v.context.T, x.ppmi(smoothing=0.75).toarray(), atol=0.01)


@pytest.mark.parametrize("copies", [1, 170], ids=["few documents", "several bands"])
def test_lsa_agrees_with_numpy(sentences, copies):
    lines = sentences[:200] * copies
    v = wv.LSA(dim=10, power=1).fit(lines)
    counts = np.array([[line.count(word) for line in lines] for word in v.words], float)
    shares = counts / counts.sum(axis=1, keepdims=True)
    entropy = -(shares * np.log(np.where(shares > 0, shares, 1))).sum(axis=1, keepdims=True)
    left, values, _ = np.linalg.svd(
        np.log1p(counts) * (1 - entropy / np.log(len(lines) + 1)), False
    )
    np.testing.assert_allclose(
        np.abs(v.matrix), np.abs(left[:, :10] * values[:10]), atol=2e-3 * copies**0.5
    )


def test_limits_of_the_svd_are_named():
    lines = [["a", "b"], ["c", "d"]]
    with pytest.raises(wv.SettingError, match="limit of 4, the number of words"):
        wv.PPMI(dim=10, min_count=1).fit(lines)
    with pytest.raises(wv.SettingError, match="limit of 2, the number of documents"):
        wv.LSA(dim=3, min_count=1).fit(lines)
    with pytest.raises(wv.DataError, match="matrix is empty"):
        wv.PPMI(dim=2, window=1, shift=5, smoothing=1, min_count=1).fit(lines)


@pytest.mark.parametrize("sharing", ["pool", "pair"])
def test_skipgram_learns_shifted_pmi(sharing):
    rng = np.random.default_rng(0)
    lines = [[f"w{(i + step) % 12}" for step in rng.poisson(4, 2)] for i in range(60_000)]
    settings = {"window": 1, "sample": 0, "noise_exponent": 1, "negative_sharing": sharing}
    v = wv.SkipGram(dim=24, negatives=3, epochs=10, **settings).fit(lines, threads=1)
    x = wv.cooccurrence(lines, window=1)
    pmi = np.array([[x.pmi(word, context) for context in v.words] for word in v.words])
    assert pmi.std() > 0.4
    assert np.abs(v.matrix @ v.context.T - (pmi - np.log(3))).mean() < 0.15


def test_default_counts_are_gloves_default_counts(sentences):
    trainer = wv.GloVe(dim=8, epochs=1)
    from_table = trainer.fit(wv.cooccurrence(sentences))
    assert from_table.settings == trainer.fit(sentences).settings


def test_glove_gives_the_same_bits_on_any_threads(sentences):
    few, many = (wv.GloVe(dim=8).fit(sentences, threads=threads) for threads in (1, 64))
    assert many.matrix.tobytes() == few.matrix.tobytes()
