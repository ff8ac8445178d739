"""Ratings, analogies and word lists, as other tools save them."""

import csv
import json
import unicodedata

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import wordvec as wv
from wordvec._cli import main
from wordvec.evaluate import analogies, similarity

FAN = wv.Vectors(
    ["x", "a", "b", "NA", "red, fox"], [[c, (1 - c * c) ** 0.5] for c in (1, 0.1, 0.2, 0.3, 0.4)]
)
PAIRS = pd.DataFrame({"one": "x", "two": FAN.words[1:], "score": [1.5, 2.5, 2.5, 3.5]})
SPEARMAN = pytest.approx(0.9487, abs=1e-4)
ROYAL = wv.Vectors(
    ["man", "king", "woman", "queen", "cat"],
    [[1, 0, 0], [1, 0, 1], [0, 1, 0], [0, 1, 1], [0, 0, -1]],
)
QUESTIONS = pd.DataFrame(
    [["man", "king", "woman", "queen"], ["woman", "queen", "man", "cat"]], columns=list("abcd")
)
SAVED = {
    "pandas": {},
    "no index": {"index": False},
    "no header": {"index": False, "header": False},
    "tabs": {"sep": "\t"},
    "excel": {"sep": ";", "decimal": ",", "index": False, "encoding": "utf-8-sig"},
    "utf-16": {"sep": "\t", "encoding": "utf-16"},
    "write.csv": {"quoting": csv.QUOTE_NONNUMERIC},
    "write.table": {"sep": " ", "quoting": csv.QUOTE_ALL, "index_label": False},
}
saved = pytest.mark.parametrize("how", SAVED.values(), ids=SAVED)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "set.txt"


@saved
def test_pairs_as_tools_save_them(path, how):
    PAIRS.to_csv(path, **how)
    report = similarity(FAN, path)
    assert (report.spearman, report.scored, report.skipped) == (SPEARMAN, 4, 0)


@saved
@pytest.mark.parametrize("names", [list("abcd"), ["Word1", "Word2", "Word3", "Word4"], range(4)])
def test_analogies_as_tools_save_them(path, how, names):
    QUESTIONS.set_axis(names, axis=1).to_csv(path, **how)
    report = analogies(ROYAL, path)
    assert (report.correct, report.scored, report.skipped) == (1, 2, 0)


def test_simlex_has_a_usual_name_for_its_ratings(path, tmp_path):
    columns = {"word1": "x", "word2": PAIRS.two, "POS": "N", "SimLex999": PAIRS.score}
    pd.DataFrame(columns | {"conc(w1)": [4, 3, 2, 1]}).to_csv(path, sep="\t", index=False)
    assert similarity(FAN, path).spearman == SPEARMAN
    with pytest.raises(wv.DataError, match='no column "mean"'):
        similarity(FAN, path, rating_column="mean")
    assert similarity(FAN, path, rating_column="SimLex999").spearman == SPEARMAN
    FAN.save(tmp_path / "v.wv")
    command = ["evaluate", f"{tmp_path}/v.wv", "--similarity", str(path), "--json", "--header"]
    shown = CliRunner().invoke(main, [*command, "--rating-column", "conc(w1)"]).stdout
    assert json.loads(shown)["rows"][0]["score"] == pytest.approx(-1)


def test_other_columns_are_passed_over_or_asked_about(path):
    for frame in PAIRS.assign(note="fine"), PAIRS[["score", "one", "two"]]:
        frame.to_csv(path)
        assert similarity(FAN, path).spearman == SPEARMAN
    PAIRS.assign(tag="a")[["tag", "one", "two", "score"]].to_csv(path, header=False, index=False)
    with pytest.raises(wv.AmbiguousInputError, match="set header"):
        similarity(FAN, path)
    assert (
        similarity(FAN, path, header=False, word_columns=[1, 2], rating_column=3).spearman
        == SPEARMAN
    )


@pytest.mark.parametrize("mark", ["", "NA", "NaN", "#N/A"])
@pytest.mark.parametrize("header", [True, False])
def test_missing_values_are_left_out_with_a_warning(path, mark, header):
    gaps = pd.DataFrame({"one": ["x", ""], "two": "a", "score": [np.nan, 9]})
    pd.concat([PAIRS[:1], gaps, PAIRS[1:]]).to_csv(path, na_rep=mark, index=False, header=header)
    with pytest.warns(wv.WordvecWarning, match=f"line {2 + header}: .*2 row.* missing value"):
        assert similarity(FAN, path).spearman == SPEARMAN


def test_sections_from_a_column_or_a_spreadsheets_lines(path):
    def right():
        return {name: tally.correct for name, tally in analogies(ROYAL, path).sections.items()}

    QUESTIONS.assign(category=["royal, old", "gram1"], id=[7, 8]).to_csv(path)
    assert right() == {"royal, old": 1, "gram1": 0}
    path.write_text('": royal, old",,,\nman,king,woman,queen\n: gram1,,,\nwoman,queen,man,cat\n')
    assert right() == {"royal, old": 1, "gram1": 0}


def test_a_plain_file_has_only_questions(path):
    path.write_text("e f g h\nman king\twoman  queen\n")
    assert analogies(ROYAL, path).skipped == 1
    assert analogies(ROYAL, path, header=True).skipped == 0
    path.write_text("man king woman\n" + "man king woman queen\n" * 3)
    with pytest.raises(wv.DataError, match=r"line 1: .*man king woman"):
        analogies(ROYAL, path)


def test_separator_and_header_settle_what_is_open(path):
    path.write_text("x:a:1\nx:b:2\nx:NA:3\n")
    assert similarity(FAN, path, separator=":").spearman == pytest.approx(1)
    path.write_text("0,1,2\n0,2,3\n0,3,4\n0,4,5\n")
    ids = wv.Vectors(range(5), FAN.matrix)
    with pytest.raises(wv.DataError, match=r"line 1: .*set header"):
        similarity(ids, path)
    assert [similarity(ids, path, header=header).scored for header in (True, False)] == [3, 4]
    for name in ("separator", "header", "rating_column", "word_columns"):
        with pytest.raises(wv.SettingError, match=name):
            similarity(ids, path, **{name: 3.5})


@pytest.mark.parametrize("ours", ["NFC", "NFD"])
@pytest.mark.parametrize("theirs", ["NFC", "NFD"])
def test_turkish_capitals_and_decomposed_accents_match(path, ours, theirs):
    keys = unicodedata.normalize(ours, "x izmir café \u0131rmak İstanbul").split()
    text = "x İzmir 1\nx CAFÉ 2\nx Irmak 3\nx istanbul 4"
    path.write_text(unicodedata.normalize(theirs, text), "utf-8")
    report = similarity(wv.Vectors(keys, FAN.matrix), path)
    assert (report.spearman, report.scored) == (pytest.approx(1), 4)


def words_left(path, *flags):
    """Which of a few words a model keeps when `path` has the stop words."""
    corpus, model = path.with_name("corpus.txt"), path.with_name("v.wv")
    corpus.write_text('the of , " word 0 7 cat dog\n' * 9)
    command = ["train", str(corpus), "-o", str(model), "--dim", "2", "--epochs", "1"]
    result = CliRunner().invoke(main, [*command, "--stop-words", str(path), *flags])
    return set(wv.load(model)) if result.exit_code == 0 else result.stderr


@pytest.mark.parametrize("how", [*SAVED.values(), None], ids=[*SAVED, "one line"])
def test_stop_words_as_tools_save_them(path, how):
    if how and how.get("header") is False:
        path.write_text("the,7\nof,0\n")
        assert "--stop-words-column" in words_left(path)
        assert "the" not in words_left(path, "--no-stop-words-header", "--stop-words-column", "0")
        return
    if how is None:
        path.write_text("the, of\n")
    else:
        pd.DataFrame({"word": ["the", "of"], "count": [7, 0]}).to_csv(path, **how)
    assert words_left(path) == {",", '"', "word", "0", "7", "cat", "dog"}


def test_plain_stop_words_may_be_punctuation_and_tables_may_need_a_column(path):
    path.write_text('the of\n,\n"\n0\nword\n')
    assert words_left(path) == {"7", "cat", "dog"}
    path.write_text("word\nthe\n")
    assert "word" in words_left(path, "--stop-words-header")
    pd.DataFrame({"en": ["the", "of"], "pets": ["cat", "dog"]}).to_csv(path)
    assert "--stop-words-column" in words_left(path)
    assert {"the", "cat"} & words_left(path, "--stop-words-column", "pets") == {"the"}
