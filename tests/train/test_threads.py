"""Many threads learn as much as one. Two cores are enough to show it."""

import numpy as np
import pytest

import wordvec as wv

GROUPS, MEMBERS = 100, 20


@pytest.fixture(scope="module")
def corpus():
    """1.8 million tokens. About a third of each line's words are of one group."""
    rng = np.random.default_rng(0)
    shape = 150_000, 12
    groups = np.where(
        rng.random(shape) < 0.3,
        rng.integers(GROUPS, size=(shape[0], 1)),
        rng.integers(GROUPS, size=shape),
    )
    return wv.Corpus((groups * MEMBERS + rng.integers(MEMBERS, size=shape)).astype(str).tolist())


def purity(v):
    """How often a word's nearest neighbour is of its group."""
    groups = np.array(v.words).astype(int) // MEMBERS
    unit = v.normalize().matrix
    return np.mean(groups[(unit @ unit.T - 2 * np.eye(len(v))).argmax(axis=1)] == groups)


@pytest.mark.parametrize("deterministic", [False, True])
@pytest.mark.parametrize(
    "trainer",
    [
        wv.CBOW(dim=32, epochs=2),
        wv.SkipGram(dim=32, epochs=2, lr=0.025),
        wv.FastText(dim=32, epochs=2, minn=5),
    ],
    ids=lambda trainer: type(trainer).__name__,
)
def test_sixteen_threads_learn_as_much_as_one(trainer, deterministic, corpus):
    one = trainer.fit(corpus, threads=1)
    many = trainer.fit(corpus, threads=16, deterministic=deterministic)
    # An untrained model's loss is 4.16, and one that knows only the odds of noise has 2.70.
    assert many.history[-1].loss == pytest.approx(one.history[-1].loss, abs=0.01)
    assert purity(many) > 0.99


def test_a_classifier_with_a_layer_learns_as_much_on_sixteen_threads():
    rng = np.random.default_rng(0)
    labels = rng.integers(GROUPS, size=20_000)
    words = labels[:, None] * MEMBERS + rng.integers(MEMBERS, size=(len(labels), 6))
    texts = [
        [f"__label__{label}", *map(str, own)] for label, own in zip(labels, words, strict=True)
    ]
    one, many = (wv.Supervised(lr=0.3, epochs=2).fit(texts, threads=n) for n in (1, 16))
    assert many.history[-1].loss == pytest.approx(one.history[-1].loss, rel=0.02)
