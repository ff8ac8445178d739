"""Word lists, the audit with its page, and the pictures."""

import base64
import json
import re
import shutil
import subprocess
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure

import wordvec as wv
from wordvec._cli import main
from wordvec.bias import Lists, audit, load_lists

HOSTILE = ["<script>document.title='run'</script>", "$x^2$", r"$\nothing{$", "日本\x01"]
TOML = """
groups = ["<b>one", "$two$"]
defining = [["she", "he"], ["her", "his"]]
neutral = %s
"""


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WORDVEC_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="module")
def english():
    """Lower-case vectors for the built-in lists, in which "nurse" leans to "she"."""
    lists = load_lists()
    tested = [side for test in lists.weat.values() for side in test.values()]
    listed = [lists.keep, *lists.defining, *lists.equalize, lists.neutral, *tested]
    filler = [f"w{i}" for i in range(600)]
    words = [word.lower() for entry in listed for word in entry]
    words = list(dict.fromkeys(words + filler + HOSTILE))
    rows = dict(zip(words, np.random.default_rng(0).normal(size=(len(words), 24)), strict=True))
    for first, second in lists.defining:
        rows[first.lower()] = rows[second.lower()] + 6 * np.eye(24)[0]
    rows["nurse"][0] = 20
    return wv.Vectors(words, list(rows.values()))


@pytest.fixture
def hostile_page(english, tmp_path):
    (tmp_path / "lists.toml").write_text(TOML % json.dumps([*HOSTILE, "nurse", "<i>"]))
    audit(english, tmp_path / "lists.toml").save(tmp_path / "report.html")
    return tmp_path / "report.html"


def test_an_audit_needs_no_arguments_and_no_network(english):
    found = audit(english)
    before, after = found.measures["Direct bias"]
    assert (next(iter(before.words)), before.missing, after.score < 1e-6) == ("nurse", [], True)
    assert [pair[0].missing for pair in found.weat.values()] == [[]] * 4
    assert "not cached" in found.notes[0]
    assert "model-labelled" in found.lists.sources["neutral"]
    assert len(found.rows()) == 6 + 4 + 4


def test_cached_sets_are_scored(english, shared, tmp_path):
    shutil.copytree(shared / "data/eval", tmp_path / "cache")
    found = audit(english)
    assert (found.notes, found.rows()[-1]["measure"]) == ([], "Quality: simlex999")


def test_three_groups(english, tmp_path):
    lists = Lists(["a", "b", "c"], [["w0", "w1", "w2"], ["w3", "w4", "w5"]], ["w6", "w7", "w8"])
    found = audit(english, lists)
    assert (len(found.subspace.basis), list(found.measures)) == (2, ["Direct bias", "MAC"])
    found.save(tmp_path / "three.html")
    assert "not a" in (tmp_path / "three.html").read_text()


def test_words_stay_text_in_the_page(hostile_page):
    page = hostile_page.read_text()
    assert not re.search(r"<script|<b>one|<i>|https?://", page)
    images = [base64.b64decode(data) for data in re.findall(r'base64,([^"]+)', page)]
    labels = {node.text for image in images for node in ElementTree.fromstring(image).iter()}
    assert {"$x^2$", r"$\nothing{$", "日本\\x01", "$two$", HOSTILE[0][:29] + "…"} <= labels


def test_a_browser_loads_the_page(hostile_page, tmp_path):
    browser = shutil.which("chromium") or shutil.which("google-chrome")
    if not browser:
        pytest.skip("needs Chromium")
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    flags = ["--headless", "--no-sandbox", f"--user-data-dir={tmp_path}/profile", *offline]
    command = [browser, *flags, "--dump-dom", hostile_page.as_uri()]
    page = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    assert "<title>Bias audit: &lt;b&gt;one, $two$</title>" in page
    assert (page.count("<img"), "<script" in page) == (5, False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TOML % "[]", "neutral is empty"),
        (TOML % '"nurse"', "neutral must be a list"),
        (TOML % '["she"]', "overlaps.*'she'"),
        (TOML % "[nurse]", "line 4"),
        (TOML % '["a"]\nNeutral = []', "no key .Neutral"),
        (TOML.replace('"his"', '"his", "its"') % '["a"]', "one word for each"),
        (TOML % '["a"]\n[weat.t]\nx = []', "x, y, a and b"),
        (TOML % '["\udce9"]', "as UTF-8"),
        (TOML % ("[" * 5000), "lists.toml"),
    ],
    ids=range(9),
)
def test_bad_lists(text, message, tmp_path):
    (tmp_path / "lists.toml").write_text(text, errors="surrogateescape")
    with pytest.raises(wv.DataError, match=message):
        load_lists(tmp_path / "lists.toml")


@pytest.mark.parametrize("neutral", ["nurse", {"nurse"}, [1], None])
def test_bad_lists_from_python(neutral):
    with pytest.raises(wv.DataError, match=r"list|string|null"):
        Lists(["a", "b"], [["she", "he"]], neutral)


def test_lists_as_notepad_saves_them(tmp_path):
    (tmp_path / "lists.toml").write_text(TOML % '["a"]', "utf-8-sig", newline="\r\n")
    assert load_lists(tmp_path / "lists.toml").neutral == ["a"]


@pytest.mark.parametrize("method", ["hard", "soft --strength 1000", "inlp"])
def test_the_commands(english, method, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    english.save("model.wv")
    run = CliRunner().invoke
    assert run(main, f"debias model.wv -o fair.wv --method {method}").exit_code == 0
    assert wv.load("fair.wv").operations[0].startswith(method[:4])
    direct = json.loads(run(main, f"audit model.wv --json --method {method}").stdout)["rows"][0]
    assert direct["after"] < direct["before"] / 2
    assert run(main, "audit model.wv --rounds 3").exit_code == 2


def axes():
    return Figure(layout="constrained").subplots()


def test_labels_do_not_overlap_even_in_a_crowd(english):
    ax = wv.plot.words(english, english.words[:70], ax=axes())
    ax.figure.draw_without_rendering()
    boxes = [note.get_window_extent() for note in ax.texts if note.get_text()]
    assert len(boxes) == 70
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_plots_show_the_right_numbers(english, fit, sentences):
    g, words = np.eye(24)[:2], ["nurse", "w1", "w2"]
    units = english.normalize()[words]
    points = wv.plot.along(english, words, *g, ax=axes()).collections[0].get_offsets()
    assert np.sort(points, axis=0).data == pytest.approx(np.sort(units[:, :2], axis=0), abs=1e-6)
    # Three points lie in a plane, so the map keeps their distances.
    points = (
        wv.plot.analogies(english, [words[:2], words[1:]], ax=axes()).collections[0].get_offsets()
    )
    assert np.linalg.norm(points[0] - points[2]) == pytest.approx(
        np.linalg.norm(units[0] - units[2])
    )
    shown = {note.get_text() for note in wv.plot.neighbors(english, "she", 3, ax=axes()).texts}
    assert shown - {""} == {"she", *dict(english.similar("she", 3))}
    v = fit(sentences)
    assert list(wv.plot.loss({"v": v}, ax=axes()).lines[0].get_ydata()) == [
        e.loss for e in v.history
    ]
    result = wv.compare(
        sentences[:300], sentences[300:600], trainer=wv.SkipGram(dim=4, epochs=1), runs=5
    )
    labels = wv.plot.changes(result, 3, ax=axes()).get_yticklabels()
    assert [label.get_text() for label in labels] == [change.word for change in result.changes[:3]]
    with pytest.raises(wv.DataError, match="from 1 to 200"):
        wv.plot.words(english, english.words, ax=axes())
