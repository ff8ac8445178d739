"""Trainers as values, and the settings and corpora that they refuse."""

import math
import pickle

import pytest

import wordvec as wv

pytestmark = pytest.mark.parametrize("trainer", [wv.SkipGram, wv.CBOW])


def test_a_trainer_is_a_frozen_value(trainer):
    made = trainer(dim=7, window=3)
    assert (made.dim, made.window, made.negatives) == (7, 3, 5)
    assert made == trainer(**made.settings) == pickle.loads(pickle.dumps(made)) != trainer()
    with pytest.raises(AttributeError):
        made.dim = 8


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("dim", 0),
        ("dim", -1),
        ("dim", 2.5),
        ("dim", "ten"),
        ("dim", 10**9),
        ("dim", 10**30),
        ("window", 0),
        ("negatives", 0),
        ("epochs", 0),
        ("lr", 0),
        ("lr", math.nan),
        ("lr", math.inf),
        ("sample", -1),
        ("sample", math.nan),
        ("negative_sharing", "never"),
    ],
)
def test_a_bad_setting_is_named_at_once(trainer, name, value):
    with pytest.raises(wv.SettingError, match=name) as caught:
        trainer(**{name: value})
    assert isinstance(caught.value, ValueError)


@pytest.mark.parametrize(
    ("given", "meant"), [("windwo", "window"), ("vector_size", "dim"), ("workers", "threads")]
)
def test_an_unknown_setting_points_to_the_right_one(trainer, given, meant):
    with pytest.raises(wv.SettingError, match=f"{given}.*{meant}"):
        trainer(**{given: 3})


@pytest.mark.parametrize(
    ("name", "value"),
    [("threads", 0), ("threads", -1), ("threads", 10**6), ("memory", -1), ("memory", "plenty")],
)
def test_a_bad_way_to_run_is_named(trainer, sentences, name, value):
    with pytest.raises(wv.SettingError, match=name):
        trainer().fit(sentences, **{name: value})


@pytest.mark.parametrize(
    ("text", "min_count", "message"),
    [
        ("", 5, "min_count.*highest count is 0"),
        ("a b", 5, "min_count=5.*highest count is 1"),
        ("a a a a", 1, "need at least 2 words"),
        ("a\nb\nc\n", 1, "no context pairs"),
        ("a x\nb y\na\nb\n", 2, "no context pairs"),
    ],
)
def test_text_with_nothing_to_learn_is_an_error(trainer, tmp_path, text, min_count, message):
    (tmp_path / "corpus.txt").write_text(text)
    with pytest.raises(wv.DataError, match=message):
        trainer(min_count=min_count).fit(tmp_path / "corpus.txt")


def test_500_tokens_train_with_a_warning(trainer, sentences):
    with pytest.warns(wv.WordvecWarning, match="too little text"):
        vectors = trainer().fit(sentences[:50])
    assert vectors.history[-1].loss < vectors.history[0].loss
    assert vectors.settings["epochs"] == len(vectors.history)
    assert vectors.settings["sample"] is not None


def test_the_vocabulary_keeps_the_commonest_words(trainer, fit):
    text = [list("dddccbba")]
    vectors = fit(text, trainer, min_count=2)
    assert (list(vectors.words), vectors.counts.tolist()) == (["d", "b", "c"], [3, 2, 2])
    assert list(fit(text, trainer, max_vocab=2).words) == ["d", "b"]
