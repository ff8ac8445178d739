"""Change over the periods of one table."""

import json
import random

import pandas as pd
import pytest
from click.testing import CliRunner

import wordvec as wv
from wordvec._cli import main

QUICK = {"trainer": wv.SkipGram(dim=4, epochs=3, sample=0), "runs": 8}


@pytest.fixture(scope="module")
def table():
    """From 2010 on, "a0" and "b0" have traded topics."""
    rng = random.Random(1)

    def row(number):
        year = rng.choice([998, 1995, 2005, 2015])
        words = [rng.randrange(10) for _ in range(8)]
        topics = ["ab"[(number + (year > 2010 and word == 0)) % 2] for word in words]
        return f"row{number}", year, " ".join(map("{}{}".format, topics, words))

    return pd.DataFrame(map(row, range(1000)), columns=["id", "year", "text"])


def test_a_change_is_found_in_its_period_with_passages(table):
    corpus = wv.Corpus(table, column="text", label="year", id="id")
    result = wv.compare(corpus, cuts=[2000, 2010], **QUICK)
    first = result.findings[:2]
    assert {(change.word, *change.periods) for change in first} == {
        (word, "from 2000", "from 2010") for word in ("a0", "b0")
    }
    assert len(result.changes) == 40
    assert len(first[0].passages) == 4
    for period, document, text in first[0].passages:
        source = table.set_index("id").loc[document]
        assert (text, period) == (source.text, f"from {source.year - 5}")
        assert first[0].word in text


def test_labels_are_periods_in_order_of_time_and_words_can_be_chosen(table):
    result = wv.compare(wv.Corpus(table, column="text", label="year"), words=["a0", "x"], **QUICK)
    steps = [("998", "1995"), ("1995", "2005"), ("2005", "2015")]
    assert {change.periods for change in result.changes} == set(steps)
    assert [change.periods for change in result.findings] == steps[-1:]
    assert result.too_few == {"x": (0, 0)}


@pytest.mark.parametrize(
    ("year", "cuts", "message"),
    [("1/2/2003", ["2003"], "no place in time"), (1, [2, 3], "no text"), (1, [3, 2], "rise")],
)
def test_cuts_that_do_not_fit_are_refused(table, year, cuts, message):
    with pytest.raises(ValueError, match=message):
        wv.compare(wv.Corpus(table.assign(year=year), column="text", label="year"), cuts=cuts)


def test_the_command_takes_a_seed_and_draws(table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table.to_csv("a.csv")
    command = "compare a.csv --column text --label year --cut 2010 --runs 5 -k 3 --json --seed"

    def rows(rest):
        return json.loads(CliRunner().invoke(main, f"{command} {rest}").stdout)["rows"]

    assert rows("1 --plot a.svg") == rows("1") != rows("2")
    assert len(rows("1")) == 3
    assert "<svg" in (tmp_path / "a.svg").read_text()
