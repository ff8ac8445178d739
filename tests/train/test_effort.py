"""One-call training, and the search for settings."""

import numpy as np
import pytest
from click.testing import CliRunner

import wordvec as wv
from wordvec import _native
from wordvec._cli import main
from wordvec._corpus.corpus import read
from wordvec._train.fitting import TRAINERS


@pytest.fixture(scope="module")
def prose(sentences):
    """Unlike items, prose is full of words that occur once."""
    return [[*words, f"rare{at}"] for at, words in enumerate(sentences)]


@pytest.mark.parametrize("effort", ["quick", "good", "best"])
def test_an_effort_is_announced_and_its_settings_repeat_the_run(effort, prose, capsys):
    v = wv.train(iter(prose), effort, threads=1)
    assert v.settings["model"] == "cbow"
    assert f"epochs={v.settings['epochs']}" in capsys.readouterr().err
    assert all(hit.word.startswith("animal") for hit in v.similar("animal1"))
    settings = v.settings
    again = TRAINERS[settings.pop("model")](**settings).fit(prose, threads=1)
    assert np.array_equal(again.matrix, v.matrix)


def test_items_get_a_recommender_and_numbered_words_get_skip_gram(sentences, capsys):
    for items in sentences, [[len(word) for word in words] for words in sentences]:
        assert wv.train(items, "quick", progress=False).settings["model"] == "recommender"
    numbered = np.random.default_rng(1).zipf(1.2, (3000, 20)).tolist()
    assert wv.train(numbered, "quick", progress=False).settings["model"] == "skipgram"
    assert not capsys.readouterr().err


def test_the_command_takes_an_effort_alone(corpus_file, tmp_path):
    command = ["train", str(corpus_file), "-o", str(tmp_path / "m.wv"), "--effort", "quick"]
    assert "tokens: about" in CliRunner().invoke(main, command).stderr
    assert len(wv.load(tmp_path / "m.wv")) == 40
    for extra in ["--dim", "9"], ["--model", "skipgram"]:
        assert CliRunner().invoke(main, command + extra).exit_code == 2


def test_settings_change_smoothly_with_the_corpus_and_grow_with_the_effort():
    def plan(tokens, effort):
        text = ([f"rare{at}", *["the", "cat", "sat"] * 3333] for at in range(tokens // 10_000))
        return _native.plan_effort(effort, read(text, None), None, 2, False)[1:]

    for effort in "quick", "good", "best":
        (less, _), (more, _) = (plan(tokens, effort) for tokens in (4_900_000, 5_100_000))
        changed = [name for name in less if more[name] != less[name]]
        assert all(0.85 < more[name] / less[name] < 1.15 for name in changed)
    seconds = [plan(500_000, effort)[1] for effort in ("quick", "good", "best")]
    assert seconds == sorted(set(seconds))


def test_tuning_keeps_given_settings_and_returns_its_best(sentences):
    found = wv.tune(
        wv.SkipGram(epochs=1), iter(sentences), score=lambda v: -abs(v.dim - 50), seconds=1
    )
    assert found.trials[0].trainer == wv.SkipGram(epochs=1)
    assert {trial.trainer.epochs for trial in found.trials} == {1}
    assert found.score == max(trial.score for trial in found.trials) == -abs(found.vectors.dim - 50)
    assert found.trainer.dim == found.vectors.dim


def test_tuning_refuses_a_score_that_is_no_number(sentences):
    with pytest.raises(wv.DataError, match="finite number"):
        wv.tune(wv.CBOW(), sentences, score=lambda v: np.nan)


def test_a_fasttext_model_goes_on_with_a_few_lines(sentences):
    old = wv.FastText(dim=16, sample=1e-5, epochs=1, buckets=1000, window=3).fit(sentences * 10)
    later = wv.train([["a", "zebu", "grazes"]] * 5, init=old, progress=False)
    assert "zebu" in later
    assert (later.settings["model"], later.settings["window"]) == ("fasttext", 3)
