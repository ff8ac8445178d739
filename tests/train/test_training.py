"""What training learns, and that it repeats."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import wordvec as wv

each_trainer = pytest.mark.parametrize("trainer", [wv.SkipGram, wv.CBOW])


def assert_topics_separate(vectors, topics):
    """Each word is far nearer to the rest of its topic, on average, than to the other topic."""
    for own, other in topics, topics[::-1]:
        for word in own:
            within = np.mean([vectors.similarity(word, mate) for mate in own if mate != word])
            across = np.mean([vectors.similarity(word, stranger) for stranger in other])
            assert within > across + 0.3, word


@each_trainer
@pytest.mark.parametrize("sharing", ["pool", "window", "pair"])
def test_topics_separate_and_the_loss_falls(fit, sentences, topics, trainer, sharing):
    vectors = fit(sentences, trainer, negative_sharing=sharing, epochs=4)
    assert_topics_separate(vectors, topics)
    losses = [epoch.loss for epoch in vectors.history]
    assert 0 < losses[-1] < losses[0] < 6 * np.log(2)


@each_trainer
@pytest.mark.parametrize("negatives", [1, 5, 23])
def test_an_untrained_model_loses_log_2_for_each_score(fit, sentences, trainer, negatives):
    vectors = fit(sentences, trainer, negatives=negatives, lr=1e-12, epochs=1, threads=2)
    assert vectors.history[0].loss == pytest.approx((1 + negatives) * np.log(2), abs=1e-3)


@each_trainer
def test_32_threads_learn_what_one_does(fit, sentences, topics, trainer):
    runs = [fit(sentences, trainer, dim=32, epochs=20, threads=threads) for threads in (1, 32)]
    one, many = (np.median(np.linalg.norm(vectors.matrix, axis=1)) for vectors in runs)
    assert 0.5 < many / one < 2
    for vectors in runs:
        assert_topics_separate(vectors, topics)


@each_trainer
@pytest.mark.parametrize("lr", [10, 1e6, 1e12])
def test_a_huge_rate_never_returns_nan(fit, sentences, trainer, lr):
    try:
        vectors = fit(sentences[:20], trainer, lr=lr)
    except wv.DivergenceError as error:
        message = str(error)
    else:
        assert np.isfinite(vectors.matrix).all()
        assert np.isfinite(vectors.context).all()
        return
    assert "epoch" in message
    assert "lower lr" in message


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 2},
        {"window": 2},
        {"shrink_window": False},
        {"negatives": 6},
        {"noise_exponent": 0},
        {"sample": 1e-3},
        {"lr": 0.01},
    ],
    ids=str,
)
def test_each_setting_has_an_effect_and_is_recorded(fit, sentences, change):
    changed = fit(sentences[:100], **change)
    assert change.items() <= changed.settings.items()
    assert not np.array_equal(changed.matrix, fit(sentences[:100]).matrix)
    assert changed.history[0].tokens == 1000


def test_each_way_to_share_negatives_has_an_effect_among_many_words(fit):
    lines = np.random.default_rng(0).integers(2000, size=(400, 25)).tolist()
    ways = ["pool", "window", "pair"]
    fits = [fit(lines, negative_sharing=way) for way in ways]
    assert [v.settings["negative_sharing"] for v in fits] == ways
    assert len({v.matrix.tobytes() for v in fits}) == 3


def test_two_processes_write_the_same_bytes(python, tmp_path):
    code = """
        tied = [[f"w{(line * 7 + i) % 30}" for i in range(30)] for line in range(50)]
        wv.SkipGram(dim=8, seed=7, epochs=2).fit(tied, threads=1).save(sys.argv[1])
    """
    for hash_seed in "12":
        python(code, tmp_path / hash_seed, PYTHONHASHSEED=hash_seed)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()


@each_trainer
def test_spilling_changes_no_bit(fit, sentences, corpus_file, trainer):
    expected = fit(sentences, trainer).matrix
    assert_array_equal(fit(sentences, trainer, memory=1000).matrix, expected)
    assert_array_equal(fit(corpus_file, trainer, memory="1KB").matrix, expected)


def test_the_portable_kernels_agree_with_the_fastest(python, corpus_file, tmp_path):
    if wv.simd_level() == "portable":
        pytest.skip("this CPU has no other level")
    code = """
        import numpy as np
        text = [line.split() for line in open(sys.argv[1])][:200]
        tables = {}
        for trainer in wv.SkipGram, wv.CBOW:
            for dim in 1, 7, 33:
                v = trainer(dim=dim, epochs=1, sample=0).fit(text, threads=1)
                tables[f"{trainer.__name__} {dim}"] = [v.matrix, v.context]
        np.savez(sys.argv[2], **tables)
        print(wv.simd_level())
    """
    for level in "portable", wv.simd_level():
        assert python(code, corpus_file, tmp_path / level, WORDVEC_SIMD=level) == level
    with np.load(tmp_path / "portable.npz") as plain, np.load(tmp_path / f"{level}.npz") as fast:
        assert len(plain) == 6
        for name in plain:
            assert_allclose(fast[name], plain[name], atol=1e-4, err_msg=name)


def test_training_needs_numpy_alone(python, corpus_file):
    code = """
        wv.SkipGram(dim=4, epochs=1).fit(sys.argv[1]).similar("animal0")
        print(*{name.partition(".")[0] for name in sys.modules})
    """
    loaded = set(python(code, corpus_file).split())
    assert "numpy" in loaded
    assert not loaded & {"scipy", "pandas", "matplotlib", "gensim", "click", "tqdm"}
