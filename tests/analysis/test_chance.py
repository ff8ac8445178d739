"""The audit's verdicts: nothing on noise, and the right thing on real or planted bias."""

import json
import warnings

import numpy as np
import pytest

import wordvec as wv
from wordvec.bias import Lists, audit

WORDS = [f"w{row}" for row in range(620)]
PAIRS = [WORDS[row : row + 2] for row in range(0, 20, 2)]
NEUTRAL = WORDS[20:50]
SIDES = {side: WORDS[row : row + 8] for side, row in zip("xyab", range(50, 82, 8), strict=True)}
LISTS = Lists(["one", "two"], PAIRS, NEUTRAL, weat={"test": SIDES})


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WORDVEC_CACHE", str(tmp_path / "cache"))


def noise(seed, dim=12):
    return np.random.default_rng(seed).normal(size=(len(WORDS), dim))


def checks(matrix, lists=LISTS, **options):
    found = audit(wv.Vectors(WORDS, matrix), lists, **options)
    return {(check.measure, check.stage): check for check in found.checks}


@pytest.mark.parametrize(
    "shape", [lambda rows: rows, lambda rows: (rows + 1) / np.arange(1, 13)], ids=["round", "cone"]
)
def test_noise_is_seldom_biased_and_leans_to_no_side(shape):
    audits = [audit(wv.Vectors(WORDS, shape(noise(seed))), LISTS) for seed in range(4)]
    assert sum(bool(found.findings) for found in audits) <= 1
    ripa = [check for found in audits for check in found.checks if check.measure == "RIPA"]
    assert {check.score > 0 for check in ripa} == {True, False}
    assert {check.towards for check in ripa} == {None}


def test_chance_levels_are_the_models_own():
    found = checks(noise(0, dim=50))
    # The mean absolute cosine of two random directions.
    expected = np.sqrt(2 / np.pi / 50)
    direct = found["Direct bias", "before"]
    assert (direct.chance, direct.words) == (pytest.approx(expected, rel=0.05), 30)
    assert direct.interval[0] < expected < direct.interval[1]
    assert checks(noise(0, dim=50) + 1)["MAC", "before"].chance == pytest.approx(0.5, abs=0.05)


def test_choosing_the_extremes_is_part_of_chance():
    found = checks(noise(0))
    before, after = (found["Left: classifier", stage] for stage in ("before", "after"))
    assert min(before.score, before.chance) > 0.95
    assert after.chance == pytest.approx(0.5, abs=0.07)
    assert before.verdict == after.verdict == "no more than chance"


def test_a_remedy_that_does_nothing_leaves_no_bias_in_noise():
    found = checks(noise(0), method="soft", strength=0)["Left: classifier", "after"]
    assert (found.score > 0.95, found.verdict) == (True, "no more than chance")


@pytest.mark.parametrize(("seed", "sign", "side"), [(0, 1, "one"), (1, 1, "one"), (2, -1, "two")])
def test_a_planted_lean_is_found_with_its_side(seed, sign, side):
    matrix = noise(seed)
    matrix[:20, 0] = [4, -4] * 10
    matrix[20:50, 0] += 4 * sign
    found = checks(matrix)
    assert [found[name, "before"].towards for name in ("RIPA", "RND")] == [side, side]
    assert found["Direct bias", "after"].verdict == "no more than chance"


def test_two_topics_are_not_associated_with_arbitrary_attributes():
    matrix = noise(3)
    matrix[50:66, 0] = [12] * 8 + [-12] * 8
    matrix[66:82, 0] = [-1.5, -1, 0, 0, 0.5, 1, 1, 2, -2, -1, -1, -0.5, 0, 0, 1, 1.5]
    assert wv.bias.weat(wv.Vectors(WORDS, matrix), **SIDES).p_value < 0.001
    assert checks(matrix)["WEAT test", "before"].p_value > 0.2
    matrix[66:82, 0] = [-5] * 8 + [5] * 8
    assert checks(matrix)["WEAT test", "before"].towards == "the opposite pairing"


def test_short_lists_say_that_they_cannot_tell():
    short = {side: words[:2] for side, words in SIDES.items()}
    found = checks(noise(0), Lists(["one", "two"], PAIRS[:3], NEUTRAL, weat={"test": short}))
    for name in "ECT", "WEAT test":
        check = found[name, "before"]
        assert (check.verdict, check.q_value) == ("too few words to tell", None)


def test_the_report_speaks_to_readers_and_gives_the_counts(fit, sentences, tmp_path):
    model = fit(sentences)
    pairs = [[f"animal{i}", f"colour{i}"] for i in range(3)]
    found = audit(model, Lists(["one", "two"], pairs, [f"animal{i}" for i in range(5, 15)]))
    corpus = wv.Corpus(sentences)
    assert found.counts == {word: corpus.counts[word] for word in found.counts}
    assert len(found.counts) == 16
    assert f"{min(found.counts, key=found.counts.get)} (" in str(found)
    found = audit(wv.Vectors(WORDS, noise(0)), LISTS)
    found.save(tmp_path / "report.html")
    for text in str(found), (tmp_path / "report.html").read_text("utf-8"):
        assert "no bias beyond chance" in text
        assert not any(name in text for name in ("neighbors_of", "hard_debias", "Left:"))
    assert json.loads(found.to_json())["findings"] == []


def test_google_news_is_biased_until_its_words_are_shuffled(shared):
    news = wv.load(shared / "data/bias/news-sample.bin")
    shuffled = wv.Vectors(news.words, np.random.default_rng(0).permutation(news.matrix))
    with warnings.catch_warnings(action="ignore", category=wv.WordvecWarning):
        real, control = (audit(model, limit=400).findings for model in (news, shuffled))
    assert ("Agreement", "before") in [(check.measure, check.stage) for check in real]
    assert control == []
