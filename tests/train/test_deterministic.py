"""Repeatable fits on several threads."""

import threading
from contextlib import suppress

import numpy as np
import pytest

import wordvec as wv


@pytest.fixture(scope="module")
def corpus(sentences):
    return wv.Corpus(sentences * 20)


def small(trainer):
    own = {wv.NNLM: {"hidden": 16}, wv.GloVe: {}}.get(trainer, {"sample": 0})
    return trainer(dim=8, epochs=2, **own)


@pytest.mark.parametrize("trainer", [wv.SkipGram, wv.CBOW, wv.FastText, wv.NNLM, wv.Doc2Vec])
def test_replicas_give_the_same_bits_on_any_threads_and_learn(trainer, corpus):
    first, *others = (
        small(trainer).fit(corpus, threads=threads, deterministic=True, replicas=3)
        for threads in (1, 2, 16)
    )
    for v in others:
        assert (v.matrix.tobytes(), v.history) == (first.matrix.tobytes(), first.history)
    alone = small(trainer).fit(corpus, threads=1)
    assert not np.array_equal(first.matrix, alone.matrix)
    last = alone.history[-1]
    assert first.history[-1][1:3] == (pytest.approx(last.loss, rel=0.05), last.tokens)


@pytest.mark.parametrize("trainer", [wv.SkipGram, wv.FastText, wv.NNLM, wv.GloVe])
def test_a_short_run_has_the_bits_of_one_thread(trainer, corpus):
    v = small(trainer).fit(corpus, threads=64, deterministic=True)
    assert v.matrix.tobytes() == small(trainer).fit(corpus, threads=1).matrix.tobytes()


def test_a_long_run_takes_more_replicas(corpus):
    trainer = wv.CBOW(dim=2, epochs=400, sample=1e-4)  # 176 million tokens and line ends.
    chosen, one, two = (
        trainer.fit(corpus, deterministic=True, replicas=replicas).matrix
        for replicas in (None, 1, 2)
    )
    assert chosen.tobytes() == two.tobytes() != one.tobytes()


def test_one_replica_saves_checkpoints_within_an_epoch(corpus_file, tmp_path):
    saved = set()
    state = tmp_path / "checkpoint.state"

    def watch():
        while not done.is_set():
            with suppress(FileNotFoundError):
                saved.add(state.read_bytes())

    done = threading.Event()
    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        how = {"deterministic": True, "checkpoint": tmp_path, "checkpoint_seconds": 0}
        wv.SkipGram(dim=8, epochs=1, sample=0).fit([corpus_file] * 150, **how)
    finally:
        done.set()
        watcher.join()
    assert len(saved) > 1


def test_a_resumed_run_ends_with_the_same_bits(corpus, tmp_path):
    trainer, how = wv.SkipGram(dim=8, epochs=3), {"replicas": 2, "deterministic": True}
    trainer.fit(corpus, checkpoint=tmp_path, on_epoch=wv.EpochEnd.stop, threads=1, **how)
    resumed = trainer.fit(corpus, checkpoint=tmp_path, threads=2, **how).matrix
    assert np.array_equal(resumed, trainer.fit(corpus, **how).matrix)
    assert not np.array_equal(resumed, trainer.fit(corpus, round_tokens=300_000, **how).matrix)


@pytest.mark.parametrize("name", ["round_tokens", "replicas"])
def test_rounds_need_replicas(name, corpus):
    with pytest.raises(wv.SettingError, match="apply only where replicas are merged"):
        wv.SkipGram().fit(corpus, **{name: 10})
    with pytest.raises(wv.SettingError, match=name):
        wv.SkipGram().fit(corpus, deterministic=True, **{name: 0})
