"""The two softmaxes, and the neural language model."""

import pickle
import random

import numpy as np
import pytest

import wordvec as wv


@pytest.mark.parametrize("trainer", [wv.SkipGram, wv.CBOW])
@pytest.mark.parametrize("loss", ["hierarchical", "softmax"])
def test_probabilities_sum_to_one_and_match_the_text(fit, sentences, topics, trainer, loss):
    v = fit(sentences, trainer, loss=loss, negatives=0, epochs=5)
    shares = dict(v.predict(topics[0][:4], k=len(v)))
    assert sum(shares.values()) == pytest.approx(1, abs=1e-5)
    assert [shares[word] for word in topics[0]] == pytest.approx([1 / 20] * 20, abs=0.02)
    assert v.history[-1].loss == pytest.approx(np.log(20), abs=0.1)
    assert dict(pickle.loads(pickle.dumps(v)).predict(topics[0][:4], k=len(v))) == shares


def test_a_tree_needs_two_words(fit):
    with pytest.raises(wv.DataError, match="need at least 2 words"):
        fit([["a"] * 4], loss="hierarchical")


def test_the_exact_softmax_says_when_it_is_slow(fit):
    with pytest.warns(wv.WordvecWarning) as caught:
        fit([[f"w{i}" for i in range(3001)]], loss="softmax", dim=2, epochs=1, window=1)
    assert any("softmax over 3001 words is slow" in str(item.message) for item in caught)


@pytest.fixture(scope="module")
def chain():
    """Lines in which each word follows from the one two places before it, up to a coin toss."""
    rng, lines = random.Random(0), []
    for _ in range(4000):
        line = [rng.randrange(30), rng.randrange(30)]
        while len(line) < 12:
            line.append((7 * line[-2] + rng.randrange(2)) % 30)
        lines.append([f"w{number}" for number in line])
    return lines


def test_nnlm_uses_word_order_and_reports_true_held_out_perplexity(chain):
    v = wv.NNLM(dim=16, hidden=32, window=3, epochs=4).fit(chain, threads=2)
    v = pickle.loads(pickle.dumps(v))
    assert {word for word, _ in v.predict(["w9", "w2", "w5"], k=2)} == {"w14", "w15"}

    held_out = chain[v.history[0].tokens // 12 :]
    assert 70 < len(held_out) <= 80
    # A line's first word has no context to ask with: it is one of 30.
    losses = [np.log(30)] * len(held_out)
    for line in held_out:
        losses += [-np.log(dict(v.predict(line[:i], k=30))[line[i]]) for i in range(1, 12)]
    assert v.history[-1].perplexity == pytest.approx(np.exp(np.mean(losses)), rel=0.02)
    best = np.exp((2 * np.log(30) + 10 * np.log(2)) / 12)
    assert best < v.history[-1].perplexity < 1.2 * best


def test_nnlm_repeats_on_one_thread_and_never_returns_nan(chain):
    first, second = (wv.NNLM(dim=4, hidden=4, epochs=1).fit(chain, threads=1) for _ in range(2))
    assert first.matrix.tobytes() == second.matrix.tobytes()
    with pytest.raises(wv.DivergenceError):
        wv.NNLM(dim=4, hidden=4, lr=1e6).fit(chain)
