"""Alignment, and change between corpora."""

import json
import random

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.linalg import orthogonal_procrustes
from scipy.stats import false_discovery_control, ortho_group

import wordvec as wv
from wordvec._cli import main

WORDS = [f"w{row}" for row in range(400)]
MATRIX = np.random.default_rng(0).normal(size=(400, 20))
SMALL = wv.SkipGram(dim=8, epochs=8, sample=0)


def unit(matrix):
    return matrix / np.linalg.norm(matrix, axis=1, keepdims=True)


def test_a_known_rotation_is_recovered_from_shared_words_or_a_dictionary():
    turned = wv.Vectors(WORDS, MATRIX @ ortho_group.rvs(20, random_state=0))
    shared = wv.align(turned, wv.Vectors(WORDS[::-2], MATRIX[::-2]))
    by_pairs = wv.align(
        turned, wv.Vectors(range(400), MATRIX), zip(WORDS[:50], range(50), strict=True)
    )
    for aligned in shared, by_pairs:
        np.testing.assert_allclose(aligned.matrix, MATRIX, atol=1e-4)


def test_alignment_and_csls_agree_with_scipy_and_numpy():
    other = MATRIX[:, ::-1] + np.random.default_rng(1).normal(size=MATRIX.shape)
    target = wv.Vectors(WORDS, other)
    aligned = wv.align(wv.Vectors(WORDS, MATRIX), target)
    expected = MATRIX @ orthogonal_procrustes(unit(MATRIX), unit(other))[0]
    np.testing.assert_allclose(aligned.matrix, expected, atol=1e-4)
    cosines = unit(expected) @ unit(other).T
    hubs = np.sort(cosines, 1)[:, -10:].mean(1)[:, None] + np.sort(cosines, 0)[-10:].mean(0)
    for scores, (best,) in zip(
        2 * cosines - hubs, wv.translate(aligned, target, WORDS), strict=True
    ):
        assert best == (WORDS[scores.argmax()], pytest.approx(scores.max(), abs=1e-4))


def test_unseen_words_turn_too(fit, sentences):
    v = fit(sentences, wv.FastText)
    rotation = ortho_group.rvs(v.dim, random_state=0)
    aligned = wv.align(v, wv.Vectors(v.words, v.matrix @ rotation))
    np.testing.assert_allclose(aligned["animals"], v["animals"] @ rotation, atol=1e-2)


def test_what_cannot_be_aligned_says_why():
    v = wv.Vectors(WORDS, MATRIX)
    with pytest.raises(wv.DataError, match="dim 20 and the target 2"):
        wv.align(v, wv.Vectors(["w1"], [[1, 0]]))
    with pytest.raises(wv.DataError, match="no pair"):
        wv.align(v, wv.Vectors(range(400), MATRIX))
    with pytest.warns(wv.WordvecWarning) as caught:
        wv.align(v, v, {"w1": "w1", "w2": "nothing"})
    assert [str(item.message)[:12] for item in caught] == ["1 of the dic", "1 pairs cann"]


@pytest.fixture(scope="module")
def periods(sentences):
    """In the later period, half the uses of an animal have become a colour."""
    later = [
        ["colour7" if (word, i % 2) == ("animal3", 1) else word for word in line]
        for i, line in enumerate(sentences[800:])
    ]
    return sentences[:800], [*later, ["rare", "animal1"]]


def test_a_planted_shift_comes_first_and_a_seed_repeats(periods):
    result = wv.compare(*periods, trainer=SMALL, runs=8, threads=2)
    top = result.changes[0]
    assert (top.word, result.tokens, result.unit) == ("colour7", (8000, 12_002), "documents")
    assert top.interval[0] > top.baseline
    assert top in result.findings
    assert "beyond chance (q < 0.05): ['colour7'" in str(result)
    expected = false_discovery_control([change.p_value for change in result.changes])
    assert [change.q_value for change in result.changes] == pytest.approx(expected)
    assert result.findings == result.changes[: sum(expected < 0.05)]
    assert all(word.startswith("colour") for word in top.neighbors_a)
    assert (top.count_a, result["colour7"]) == (wv.Corpus(periods[0]).counts["colour7"], top)
    assert result == wv.compare(*periods, trainer=SMALL, runs=8, threads=1)
    with pytest.raises(wv.DataError, match=r"too few uses.*0 and 1"):
        result["rare"]


def test_a_random_split_flags_few_words(sentences):
    result = wv.compare(sentences[::2], sentences[1::2], trainer=SMALL, runs=10)
    assert sum(change.p_value < 0.05 for change in result.changes) <= 4
    assert result.findings == []
    assert "0 of 40 words changed" in str(result)


def test_documents_of_unequal_length_raise_no_alarm(topics):
    rng = random.Random(0)
    short, long = ([rng.choices(rng.choice(topics), k=k) for _ in range(400)] for k in (8, 80))
    result = wv.compare(short, long, trainer=SMALL, runs=10)
    assert sum(change.p_value < 0.05 for change in result.changes) <= 6
    assert result.changes[0].word in result


def test_one_line_cannot_be_resampled():
    with pytest.raises(wv.DataError, match="one line"):
        SMALL.fit_resampled([["a", "b"] * 50])


def test_resampled_runs_differ_and_repeat(sentences):
    runs, again = (SMALL.fit_resampled(sentences, 3, threads=threads) for threads in (1, 2))
    assert [v.matrix.tobytes() for v in runs] == [v.matrix.tobytes() for v in again]
    assert len({tuple(v.counts) for v in runs}) == 3
    assert all(v.counts.sum() == 20_000 for v in runs)


def test_the_command_compares_two_files(periods, tmp_path):
    for name, lines in zip("ab", periods, strict=True):
        (tmp_path / name).write_text("\n".join(map(" ".join, lines)))
    result = CliRunner().invoke(
        main, ["compare", f"{tmp_path}/a", f"{tmp_path}/b", "--runs", "5", "--json"]
    )
    table = json.loads(result.stdout)
    assert "resampled by lines" in table["caption"]
    assert "colour7" in [row["word"] for row in table["rows"][:3]]


def test_too_little_to_compare_says_why(sentences):
    with pytest.raises(wv.SettingError, match="runs must be from 5"):
        wv.compare(sentences, sentences, runs=1)
    with pytest.raises(wv.DataError, match="no word occurs min_count=20"):
        wv.compare(sentences, [["x", "y"]])
