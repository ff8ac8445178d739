"""Analogy and similarity scores, their files, and models side by side."""

import json
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from threading import Thread

import numpy as np
import pytest
from click.testing import CliRunner
from gensim.test.utils import datapath
from scipy import stats

import wordvec as wv
from wordvec._cli import main
from wordvec.evaluate import _sets, analogies, side_by_side, similarity

GOOGLE, WORDSIM = datapath("questions-words.txt"), datapath("wordsim353.tsv")
PAIRS = [("x", "a", "1.5"), ("x", "b", "2.5"), ("x", "c", "2.5"), ("x", "d", "3.5")]
ROYAL = wv.Vectors(
    ["man", "king", "woman", "queen", "Queen", "cat"],
    [[1, 0, 0], [1, 0, 1], [0, 1, 0], [0, 1, 1], [0, 1, 0.9], [0, 0, -1]],
)
FAN = wv.Vectors(
    ["x", "a", "b", "c", "d"], [[c, (1 - c * c) ** 0.5] for c in (1, 0.1, 0.2, 0.3, 0.4)]
)


@pytest.fixture
def write(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "set.txt").write_bytes(text.encode(encoding))
        return tmp_path / "set.txt"

    return write


def planted(noise, seed):
    """Vectors for the public sets, in which a section's pairs differ by about one offset."""
    rng, rows = np.random.default_rng(0), {}
    for line in Path(GOOGLE).read_text().splitlines():
        if line.startswith(":"):
            offset = rng.normal(size=20)
        else:
            a, b, *_ = line.split()
            rows.setdefault(b, rows.setdefault(a, rng.normal(size=20)) + offset)
    for word in Path(WORDSIM).read_text().split():
        rows.setdefault(word, rng.normal(size=20))
    matrix = np.array(list(rows.values()))
    return wv.Vectors(rows, matrix + np.random.default_rng(seed).normal(0, noise, matrix.shape))


@pytest.mark.parametrize(("limit", "case_sensitive"), [(10**6, False), (700, True)])
def test_counts_equal_gensims_section_by_section(limit, case_sensitive):
    v = planted(0.7, 1)
    policy = {"restrict_vocab": limit, "case_insensitive": not case_sensitive}
    _, sections = v.to_gensim().evaluate_word_analogies(GOOGLE, **policy)
    ours = analogies(v, GOOGLE, limit, case_sensitive)
    expected = {s["section"]: (len(s["correct"]), len(s["incorrect"])) for s in sections[:-1]}
    assert {
        name: (t.correct, t.scored - t.correct) for name, t in ours.sections.items()
    } == expected
    assert 0.1 < ours.accuracy < 0.9
    assert [t.scored + t.skipped for t in (ours.semantic, ours.syntactic)] == [8869, 10675]
    wilson = stats.binomtest(ours.correct, ours.scored).proportion_ci(method="wilson")
    assert ours.interval == pytest.approx(wilson)


def test_correlations_equal_gensims():
    v = planted(0.7, 1)
    pearson, spearman, _ = v.to_gensim().evaluate_word_pairs(WORDSIM)
    ours = similarity(v, WORDSIM)
    assert (ours.pearson, ours.spearman) == pytest.approx((pearson[0], spearman[0]), abs=1e-4)
    # With next to no correlation, the standard error is 1 / sqrt(pairs - 1).
    assert ours.interval == pytest.approx(
        ours.spearman + np.array([-1.96, 1.96]) / 352**0.5, abs=0.02
    )


@pytest.mark.parametrize("method", ["3cosadd", "3cosmul"])
def test_mistakes_are_the_single_queries_answers(method):
    v = planted(0.7, 1)
    report = analogies(v, GOOGLE, case_sensitive=True, method=method)
    assert len(report.mistakes) == report.scored - report.correct
    for _, a, b, c, expected, answer in report.mistakes[::50]:
        assert v.analogy(a, b, c, method=method)[0].word == answer != expected


def test_accuracy_and_coverage(write):
    path = write(": s\nMAN king woman queen\nman king woman cat\nman king x y\nx y man king\n")
    report = analogies(ROYAL, path)
    assert (report.accuracy, report.coverage, report.mistakes[0].answer) == (0.5, 0.5, "Queen")
    assert "all words, case ignored" in repr(report)
    assert analogies(ROYAL, path, case_sensitive=True).scored == 1
    assert analogies(ROYAL, write("man man queen queen")).accuracy == 0
    with pytest.raises(
        wv.DataError, match="each of the 1 questions has an unknown word: raise limit"
    ):
        analogies(ROYAL, path, limit=2)
    with pytest.raises(wv.DataError, match=r"line 3: .*man king woman"):
        analogies(ROYAL, write(": s\r\n\r\nman king woman\r\n"))


def test_the_first_spelling_stands_for_all_but_sharp_s_is_not_ss(write):
    v = wv.Vectors(
        ["x", "Bath", "bath", "Maße", "Masse"], [[1, 0], [1, 1], [-1, 0], [0, 1], [1, 0]]
    )
    assert similarity(v, write("x maße 1\nx bath 2\nx masse 3")).spearman == pytest.approx(1)


@pytest.mark.parametrize("separator", ["\t", ",", ";", " ", "   ", ", ", "|"])
@pytest.mark.parametrize(
    "start", ["", "\ufeff", "# a comment\n\n", "My ratings\nWord 1{0}Word 2{0}Score\n"]
)
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_pair_files_as_people_save_them(write, separator, start, end):
    lines = [separator.join(pair) for pair in [*PAIRS, ("x", "unknown", "1")]]
    text = start.format(separator) + "\n".join([*lines, separator * 2, ""])
    text = text if "," in separator else text.replace(".5", ",5")
    path = write(text.replace("\n", end))
    if separator.isspace() and separator != "\t" and start.startswith("My"):
        # Spaces also stand inside the title and the names, so no row holds the columns.
        with pytest.raises(wv.AmbiguousInputError, match="My ratings"):
            similarity(FAN, path)
        return
    report = similarity(FAN, path)
    assert (round(report.spearman, 4), report.scored, report.skipped) == (0.9487, 4, 1)
    assert len(report.preamble) == 2 * start.startswith("My")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x a 1\nx b\nx c 3", "line 2: the row has 2 cell"),
        ("x,a,1,5\nx,b,2,5", "line 1: .*name the columns"),
        ("x a 1\nx b inf\nx c 3", "line 2"),
        ("x a 1\nx b 1\nx c 1", "all ratings or all cosines are equal"),
        ("p q 1\nx a 2", "only 1 of 2 pairs"),
        ("x a 1\ncafé a 2", "line 2: .*not valid UTF-8"),
        ("# nothing", "no rows"),
    ],
)
def test_bad_pair_files_say_why(write, text, message):
    with pytest.raises(wv.DataError, match=message):
        similarity(FAN, write(text, "latin-1"))


def test_side_by_side_tells_a_difference_from_none():
    good = planted(0.5, 1)
    models = {"good": good, "<b>part": good.subset(good.words[100:]), "bad": planted(0.9, 2)}
    table = side_by_side(models, [GOOGLE], [WORDSIM])
    first, _, bad, *pairs = table.rows()
    assert (first["scored"], first["difference"]) == (bad["scored"], None)
    assert first["scored"] == analogies(models["<b>part"], GOOGLE).scored < 19_000
    assert bad["difference"] == pytest.approx(bad["score"] - first["score"])
    assert bad["paired_interval"][0] < bad["difference"] < bad["paired_interval"][1] < 0
    assert pairs[2]["paired_interval"][0] < 0 < pairs[2]["paired_interval"][1]
    assert "&lt;b&gt;part" in table._repr_html_()
    assert table.to_frame().shape == (6, 8)


def test_the_command_prints_the_table(tmp_path, write):
    FAN.save(tmp_path / "fan.wv")
    command = [
        "evaluate",
        str(tmp_path / "fan.wv"),
        "--similarity",
        str(write("x a 1\nx c 2\nx b 3")),
    ]
    assert "0.500" in CliRunner().invoke(main, command).stdout
    (row,) = json.loads(CliRunner().invoke(main, [*command, "--json"]).stdout)["rows"]
    assert row["score"] == pytest.approx(0.5)


def test_named_sets_are_fetched_once_and_offline_errors_say_where_to_put_them(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("WORDVEC_CACHE", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    v, handler = planted(0.7, 1), partial(SimpleHTTPRequestHandler, directory=Path(GOOGLE).parent)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(
            "wordvec.evaluate._sets.BASE_URL", f"http://127.0.0.1:{server.server_port}/"
        )
        assert len(side_by_side({"v": v}, similarity=["wordsim353"]).rows()) == 2
        server.shutdown()
    assert similarity(v, "wordsim353") == similarity(v, WORDSIM)
    with pytest.raises(wv.FileError, match=r"simlex999\.txt.* as .*simlex999\.txt"):
        similarity(v, "simlex999")
    (tmp_path / "simlex999.txt").write_bytes(Path(datapath("simlex999.txt")).read_bytes())
    assert similarity(v, "simlex999").scored > 0


def test_a_tilde_in_the_cache_folder_is_the_home_folder(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("WORDVEC_CACHE", "~")
    (tmp_path / "wordsim353.tsv").write_bytes(Path(WORDSIM).read_bytes())
    assert _sets.is_cached(_sets.SIMILARITIES["wordsim353"])


@pytest.mark.parametrize("rating", ["inf", "high", "?", "\uff14"])
def test_a_bad_first_rating_is_not_taken_for_a_title(write, rating):
    with pytest.raises(wv.DataError, match="line 2"):
        wv.evaluate.similarity(FAN, write(f"one,two,score\nx,a,{rating}\nx,b,2\nx,c,2\nx,d,3\n"))
