"""Repeatable fits on several threads."""

import numpy as np
import pytest

import wordvec as wv


@pytest.fixture(scope="module")
def corpus(sentences):
    return wv.Corpus(sentences * 20)


@pytest.mark.parametrize("trainer", [wv.SkipGram, wv.CBOW, wv.FastText, wv.NNLM, wv.GloVe])
def test_three_threads_repeat_and_learn(trainer, corpus):
    own = {wv.NNLM: {"hidden": 16}, wv.GloVe: {}}.get(trainer, {"sample": 0})
    chosen = trainer(dim=8, epochs=2, **own)
    v, again = (chosen.fit(corpus, threads=3, deterministic=True) for _ in range(2))
    assert (v.matrix.tobytes(), v.history) == (again.matrix.tobytes(), again.history)
    alone = chosen.fit(corpus, threads=1).history[-1]
    assert v.history[-1][1:3] == (pytest.approx(alone.loss, rel=0.05), alone.tokens)


def test_a_resumed_run_ends_with_the_same_bits(corpus, tmp_path):
    trainer, how = wv.SkipGram(dim=8, epochs=3), {"threads": 2, "deterministic": True}
    trainer.fit(corpus, checkpoint=tmp_path, on_epoch=wv.EpochEnd.stop, **how)
    resumed = trainer.fit(corpus, checkpoint=tmp_path, **how).matrix
    assert np.array_equal(resumed, trainer.fit(corpus, **how).matrix)
    assert not np.array_equal(resumed, trainer.fit(corpus, round_tokens=300_000, **how).matrix)


def test_rounds_need_replicas(corpus):
    with pytest.raises(wv.SettingError, match="round_tokens applies only"):
        wv.SkipGram().fit(corpus, round_tokens=10)
