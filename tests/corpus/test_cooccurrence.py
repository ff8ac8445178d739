"""Counting, what the counts say, and the memory budget."""

import math
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordvec as wv

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's resource limits")


def count(text, **settings):
    return wv.cooccurrence(
        [line.split() for line in text.splitlines()], **{"min_count": 1} | settings
    )


def cells(x):
    return {(word, context): value for word in x.words for context, value in x.row(word).items()}


def test_the_worked_row_of_bank():
    text = "we sat on the bank of the river"
    assert count(text, window=2, weighting="uniform").row("bank") == {"the": 2, "of": 1, "on": 1}
    assert count(text, window=2).row("bank") == {"the": 1.5, "of": 1, "on": 0.5}
    assert count(text, window=2, symmetric=False).row("bank") == {"the": 1, "on": 0.5}


def test_windows_stop_at_line_ends():
    x = count("a b c\nd e", window=2)
    assert (x["a", "b"], x["a", "c"], x["c", "a"], x["c", "d"]) == (1, 0.5, 0.5, 0)


def test_rare_words_go_before_windows_form():
    assert count("a z b\na b", window=1, min_count=2)["a", "b"] == 2


@given(
    lines=st.lists(st.lists(st.sampled_from("abcdefg"), max_size=90), max_size=12),
    window=st.integers(1, 100),
    harmonic=st.booleans(),
    symmetric=st.booleans(),
    min_count=st.integers(1, 3),
    memory=st.sampled_from([1, None]),
)
def test_counts_equal_a_plain_loop(lines, window, harmonic, symmetric, min_count, memory):
    lines = [*lines, list("xy" * 3)]
    totals, expected = Counter(word for line in lines for word in line), Counter()
    for line in lines:
        kept = [word for word in line if totals[word] >= min_count]
        for i, word in enumerate(kept):
            for j, context in enumerate(kept):
                if 0 < (abs(i - j) if symmetric else i - j) <= window:
                    expected[word, context] += 1 / abs(i - j) if harmonic else 1
    settings = {"window": window, "symmetric": symmetric, "min_count": min_count, "memory": memory}
    x = wv.cooccurrence(lines, weighting="harmonic" if harmonic else "uniform", **settings)
    assert cells(x) == pytest.approx(dict(expected), rel=1e-6)


def test_probabilities_ratios_and_pmi_agree_with_numpy(sentences):
    x = wv.cooccurrence(sentences, window=3, symmetric=False)
    dense = x.to_scipy().toarray().astype(float)
    conditional = dense / dense.sum(axis=1, keepdims=True)
    a, b, k = (x.words.index(word) for word in ("animal1", "animal2", "animal3"))
    assert x.probability("animal3", given="animal1") == pytest.approx(conditional[a, k])
    ratio = x.ratio("animal3", "animal1", "animal2")
    assert ratio == pytest.approx(conditional[a, k] / conditional[b, k])
    overall = dense[:, k].sum() / dense.sum()
    assert x.pmi("animal1", "animal3") == pytest.approx(np.log(conditional[a, k] / overall))
    assert x.pmi("animal1", "colour1") == -math.inf
    assert x.ratio("animal3", "animal1", "colour1") == math.inf
    with pytest.raises(wv.DataError, match="near neither"):
        x.ratio("animal3", "colour1", "colour2")

    smoothed = dense.sum(axis=0) ** 0.75
    expected = np.log(np.maximum(conditional / (smoothed / smoothed.sum()) / 2, 1))
    np.testing.assert_allclose(x.ppmi(shift=2, smoothing=0.75).toarray(), expected, atol=1e-6)


def test_contrast_prefers_evidence_to_chance():
    lines = ["ice solid"] * 40 + ["ice water", "steam water"] * 50 + ["steam gas"] * 40
    x = count("\n".join([*lines, "steam solid", "ice fluke"]), window=1)
    assert x.contrast("ice", "steam") == [("solid", 40), ("fluke", math.inf)]
    assert x.contrast("steam", "ice", k=1)[0].word == "gas"


def test_the_worked_ppmi():
    x = count("a b\nc d", window=1)
    assert x.ppmi(smoothing=1).toarray()[0] == pytest.approx([0, math.log(4), 0, 0])
    with pytest.raises(wv.DataError, match="matrix is empty"):
        x.ppmi(shift=5, smoothing=1)


def test_saved_counts_reopen_and_damaged_ones_do_not(tmp_path):
    x, path = count("a b c\nd e", window=2), tmp_path / "x.counts"
    x.save(path)
    loaded = wv.Cooccurrence.load(path)
    assert (cells(loaded), loaded.settings) == (cells(x), x.settings)
    with pytest.raises(wv.DataError, match="cooccurrence file"):
        wv.load(path)
    data = path.read_bytes()
    for end in range(0, len(data), 7):
        (tmp_path / "cut").write_bytes(data[:end])
        with pytest.raises(wv.DataError):
            wv.Cooccurrence.load(tmp_path / "cut")


def test_counts_of_format_version_1_still_open():
    x = wv.Cooccurrence.load(Path(__file__).parents[1] / "data" / "version-1.counts")
    assert x.row("bank") == {"the": 1.5, "of": 1, "on": 0.5}


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"window": 0}, "window"), ({"weighting": "flat"}, "weighting"), ({"dim": 3}, "dim")],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(wv.SettingError, match=message):
        count("a b", **settings)


def test_lines_of_one_word_have_no_pairs():
    with pytest.raises(wv.DataError, match="no context pairs"):
        count("a\nb\nc")


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "scipy.sparse", None)
    with pytest.raises(wv.MissingExtraError, match=r"pip install.*scipy"):
        count("a b").to_scipy()


@linux_only
def test_hundreds_of_spilled_slices_need_few_files_and_do_not_clash(python, corpus_file, tmp_path):
    code = """
        import resource
        from concurrent.futures import ThreadPoolExecutor
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
        corpus = wv.Corpus([sys.argv[1]] * 4)  # 88,000 positions, in slices of 256
        with ThreadPoolExecutor() as pool:
            runs = list(pool.map(lambda m: wv.cooccurrence(corpus, memory=m), [None, 1, 1]))
        print([(runs[0].to_scipy() != x.to_scipy()).nnz for x in runs[1:]])
    """
    assert python(code, corpus_file, TMPDIR=tmp_path) == "[0, 0]"
    assert not list(tmp_path.iterdir())


@linux_only
@pytest.mark.parametrize("fault", ["full", "missing"])
def test_a_folder_that_cannot_take_the_spill_is_named(python, corpus_file, tmp_path, fault):
    code = """
        import resource
        corpus = wv.Corpus(sys.argv[1])
        corpus.tokens
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
        try:
            wv.GloVe(dim=4).fit(corpus, memory=1)
        except wv.FileError as error:
            print(error)
    """
    folder = tmp_path if fault == "full" else tmp_path / "absent"
    assert str(folder) in python(code, corpus_file, TMPDIR=folder)
    assert not list(tmp_path.iterdir())


@linux_only
def test_a_large_budget_is_not_allocated(python):
    code = """
        import resource
        resource.setrlimit(resource.RLIMIT_AS, (8 << 30, 8 << 30))
        print(wv.cooccurrence([["a", "b"]], min_count=1, memory="64GB", threads=2)["a", "b"])
    """
    assert python(code, OPENBLAS_NUM_THREADS=1) == "1.0"
