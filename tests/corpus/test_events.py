"""Tables of events to sequences, and sequences to recommendations."""

import json
import random
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner

import wordvec as wv
from wordvec._cli import main

ROWS = [
    ("u2", "007", "2024-02-01 09:00"),
    ("u1", "Red Pen", "2024-01-10 10:05"),
    ("u1", "ink", "2024-01-09 10:00"),
    ("u2", "7", "2024-02-01 12:00"),
    ("u1", "007", "2024-01-10 10:20"),
]
OPTIONS = {"column": "item", "group": "user", "order": "when"}
SORTED = [["007", "7"], ["ink", "Red Pen", "007"]]


def table(rows=ROWS):
    return pd.DataFrame(rows, columns=["user", "item", "when"])


def sequences(source, **options):
    return [d.tokens for d in wv.Corpus(source, **OPTIONS | options).iter_documents()]


def sources(folder):
    table().to_csv(folder / "a.csv", index=False)
    table().to_csv(folder / "b.csv", sep=";", lineterminator="\r\n")
    table().to_json(folder / "a.jsonl", orient="records", lines=True)
    dated = table().assign(when=lambda rows: pd.to_datetime(rows.when))
    dated.to_parquet(folder / "a.parquet")
    return [*sorted(folder.iterdir()), table(), dated, pl.from_pandas(dated)]


def test_every_source_gives_the_same_sequences(tmp_path):
    for source in sources(tmp_path):
        assert sequences(source) == SORTED
        assert sequences(source, order=None) == [["007", "7"], ["Red Pen", "ink", "007"]]
        for gap in "30min", "0.5 hours", 1800, timedelta(minutes=30):
            assert sequences(source, gap=gap) == [["007"], ["7"], ["ink"], ["Red Pen", "007"]]


def test_a_date_that_could_be_read_two_ways_needs_its_format(tmp_path):
    rows = [("u", "b", "02/01/2024"), ("u", "a", "01/02/2024")]
    table(rows).to_csv(path := tmp_path / "a.csv", index=False)
    with pytest.raises(wv.DataError, match=r"line 2.*date_format"):
        sequences(path)
    assert sequences(path, date_format="%d/%m/%Y") == [["b", "a"]]
    assert sequences(path, date_format="%m/%d/%Y") == [["a", "b"]]


def test_numbers_sort_as_numbers_and_integer_items_stay_integers():
    assert sequences(table([(1, 5, 10), (1, 6, 9), (1, 7, 100)])) == [[6, 5, 7]]


def test_incomplete_rows_are_counted(tmp_path):
    rows = table([*ROWS, (None, "x", "2024-01-01"), ("u1", None, "2024-01-01")])
    rows.to_csv(tmp_path / "a.csv", index=False)
    for source in rows, tmp_path / "a.csv":
        with pytest.warns(wv.WordvecWarning, match="left out 2 of 7 rows"):
            assert sequences(source) == SORTED


def test_a_small_budget_changes_nothing(tmp_path, fit):
    rng = random.Random(1)
    start = datetime(2024, 1, 1)
    times = [start + timedelta(minutes=minute) for minute in rng.sample(range(10**5), 9000)]
    rows = table([(rng.randrange(500), f"i{rng.randrange(50)}", time) for time in times])
    rows.to_csv(path := tmp_path / "a.csv", index=False)
    expected = rows.sort_values("when").groupby("user").item.agg(list)[rows.user.unique()]
    assert sequences(path) == list(expected)
    models = [fit(wv.Corpus(path, **OPTIONS), memory=memory) for memory in (None, 1000)]
    assert np.array_equal(models[0].matrix, models[1].matrix)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"gap": "soon"}, "30min"), ({"gap": "5m"}, "30min"), ({"group": None}, "order needs group")],
)
def test_options_at_odds_are_named(options, message):
    with pytest.raises(wv.SettingError, match=message):
        sequences(table(), **options)


@pytest.fixture(scope="module")
def shop():
    """Each basket walks along a shelf of 200 items, in small steps."""
    rng = np.random.default_rng(1)
    steps = rng.integers(1, 4, (3000, 6)).cumsum(axis=1) + rng.integers(0, 200, (3000, 1))
    baskets = (steps % 200).tolist()
    return baskets, wv.SkipGram(dim=32).fit([items[:-1] for items in baskets], threads=1)


def test_recommendations_follow_the_documented_rule(shop):
    _, v = shop
    history = [3, 5, 8]
    rows = [v.words.index(item) for item in history]
    weights = np.array([3, 2, 1]) ** -1.5
    both = v.matrix[rows] @ v.context.T + v.context[rows] @ v.matrix.T
    scores = weights @ both / 2 / weights.sum() + 0.6 * np.log(v.counts)
    scores[rows] = -np.inf
    hits = v.recommend([[999, *history], []], k=5)
    assert hits.rows[0].tolist() == np.argsort(-scores)[:5].tolist()
    assert hits.scores[0] == pytest.approx(np.sort(scores)[::-1][:5], abs=1e-4)
    assert hits.missing == [999]
    assert hits.rows[1].tolist() == [0, 1, 2, 3, 4], "an empty history gets the commonest"
    allowed = v.recommend([history], allow=v.filter([8, 9, 100]))
    assert allowed.words[0, : allowed.found[0]].tolist() == [9, 100]


def test_the_next_item_is_found_but_not_in_noise(shop):
    baskets, v = shop
    report = wv.evaluate.next_item(v, baskets, k=10)
    assert report.interval[0] < report.recall <= report.interval[1]
    assert report.recall > 0.8 > report.mrr > 0.1 > report.popularity
    noise = np.random.default_rng(2).integers(0, 200, (3000, 6)).tolist()
    low, high = wv.evaluate.next_item(v, noise, k=10).interval
    assert low < 10 / 200 < high


def test_the_shell_goes_from_a_table_to_recommendations(shop, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [(user, item, at) for user, items in enumerate(shop[0]) for at, item in enumerate(items)]
    table(rows).to_csv("a.csv", index=False)
    CliRunner().invoke(main, "train a.csv -o m.wv --column item --group user --order when")
    found = json.loads(CliRunner().invoke(main, "recommend m.wv 50 52 -k 3 --json").stdout)
    assert [abs(int(hit["word"]) - 52) < 9 for hit in found] == [True] * 3


def test_a_space_after_each_separator_is_no_part_of_a_code(tmp_path):
    (tmp_path / "events.csv").write_text("user, item\n1, a b\n1,  c\n")
    corpus = wv.Corpus(tmp_path / "events.csv", column="item", group="user")
    assert [events.tokens for events in corpus.iter_documents()] == [["a b", "c"]]
