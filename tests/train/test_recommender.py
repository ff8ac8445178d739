"""A model of what comes next: its choices, its pairs and its rule."""

import pickle
import random

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import wordvec as wv
from wordvec._cli import main

RULE = {"recency": 1.0, "popularity": 0.5, "pair_weight": 2.0, "backward": 0.25}


def chains(count, seed, items=300, first=0):
    """Each item is followed by one of the next three."""
    rng = random.Random(seed)
    steps = ([rng.randrange(items), *rng.choices([1, 2, 3], k=5)] for _ in range(count))
    return [(first + np.cumsum(own) % items).tolist() for own in steps]


def tastes(count, seed):
    """The first item shows a taste, which the last one follows. Those between are noise."""
    rng = random.Random(seed)
    kinds = [rng.randrange(40) for _ in range(count)]
    noise = lambda: rng.sample(range(1000, 1200), 4)  # noqa: E731
    return [[5 * kind, *noise(), 5 * kind + rng.randrange(1, 5)] for kind in kinds]


@pytest.fixture(scope="module")
def model():
    return wv.train(chains(2000, 0), progress=False)


def test_the_plain_call_learns_the_direction(model):
    assert model.settings["model"] == "recommender"
    assert set(model.recommend([[100]], k=3).words[0]) == {101, 102, 103}
    assert wv.evaluate.next_item(model, chains(500, 1), k=3).recall > 0.97


def test_the_weight_of_recency_follows_the_data(model):
    slow = wv.train(tastes(3000, 0), progress=False)
    assert slow.settings["recency"] < 1 < model.settings["recency"]
    assert wv.evaluate.next_item(slow, tastes(500, 1), k=4).recall > 0.8


def test_noise_is_recommended_no_better_than_by_chance():
    rng = random.Random(1)
    train, test = wv.Corpus([rng.sample(range(200), 6) for _ in range(3000)]).split_last()
    low, high = wv.evaluate.next_item(wv.train(train, progress=False), test).interval
    assert low < 10 / 195 < high


def test_a_score_is_as_documented():
    lists = chains(200, 0, items=40)
    v = wv.Recommender(dim=8, window=1, **RULE).fit(lists)
    after = np.zeros((40, 40))
    for items in lists:
        for gap in 1, 2:
            np.add.at(after, (items[:-gap], items[gap:]), gap**-0.75)
    totals = np.bincount(np.concatenate(lists))
    history, shares = [3, 20], np.array([1 / 3, 2 / 3])
    near = shares @ ((after + 0.25 * after.T) / np.sqrt(1 + totals)[:, None])[history]
    rows, query = v[list(range(40))], shares @ v[history]
    cosines = rows @ query / np.linalg.norm(rows, axis=1) / np.linalg.norm(query)
    scores = cosines / 0.12 + 0.5 * np.log1p(totals) + 2 * np.log1p(near / 0.003)
    scores[[*history, 21]] = -np.inf
    for batch in [history], [history] * 9:
        hits = v.recommend(batch, k=7, deny=[21])
        assert hits.words[0].tolist() == np.argsort(-scores)[:7].tolist()
        assert hits.scores[0] == pytest.approx(np.sort(scores)[::-1][:7], abs=1e-4)


def test_any_threads_and_memory_and_the_settings_give_the_same_bits():
    lists = chains(20_000, 0)
    first = wv.Recommender(dim=8, epochs=1).fit(lists, threads=1)
    other = wv.Recommender(dim=8, epochs=1).fit(lists, threads=16, memory="100kB")
    for v in other, wv.Recommender(**first.settings).fit(lists):
        assert v.settings == first.settings
        assert np.array_equal(v.recommend(lists[:9]).scores, first.recommend(lists[:9]).scores)


def test_it_is_saved_cut_down_and_goes_on(model, tmp_path):
    model.save(tmp_path / "m.wv")
    loaded, asked = wv.load(tmp_path / "m.wv"), [[7, 9], [250]]
    expected = model.recommend(asked, k=3)
    for own in loaded, pickle.loads(pickle.dumps(model)), model.subset(range(299, 5, -1)):
        assert np.array_equal(own.recommend(asked, k=3).scores, expected.scores)
    later = wv.train(chains(300, 1, items=50, first=500), init=loaded, progress=False)
    assert np.array_equal(later[model.words], model.matrix)
    assert np.array_equal(later.recommend(asked, k=3).words, expected.words)
    assert set(later.recommend([[510]], k=3).words[0]) == {511, 512, 513}


def test_a_run_of_one_item_is_one_event():
    def clicks(lists):
        return [np.repeat(items, 15).tolist() for items in lists]

    v = wv.train(clicks(tastes(3000, 0)), progress=False)
    asked = tastes(300, 1)
    hits = v.recommend(clicks(items[:-1] for items in asked), k=4).words
    assert np.mean([items[-1] in own for items, own in zip(asked, hits, strict=True)]) > 0.8


def test_lists_of_codes_are_items_though_most_are_rare():
    rng = random.Random(1)
    lists = [sorted({f"sku{int(rng.paretovariate(0.3))}" for _ in range(4)}) for _ in range(3000)]
    assert wv.train(lists, "quick", progress=False).settings["model"] == "recommender"


@pytest.fixture
def ratings():
    """After tea, most take soap and rate it low. The others take a mug and rate it high."""
    rows = []
    for user in range(200):
        then = ("soap", 1) if user % 5 < 3 else ("mug", 5)
        rows += [(user, f"other{user % 7}", 3), (user, "tea", 3), (user, *then)]
    return pd.DataFrame(rows, columns=["user", "item", "stars"])


def test_events_count_by_their_weights(ratings, tmp_path):
    def first(corpus):
        return wv.train(corpus, progress=False).recommend([["tea"]], k=1).words[0, 0]

    weighted = wv.Corpus(ratings, group="user", weight="stars")
    weighted.save(tmp_path / "events.wv")
    assert first(wv.Corpus(ratings, group="user")) == "soap"
    assert first(weighted) == first(tmp_path / "events.wv") == "mug"
    ends = pd.DataFrame({"user": range(200), "item": "end", "stars": 9})
    train, _ = wv.Corpus(pd.concat([ratings, ends]), group="user", weight="stars").split_last()
    assert first(train) == "mug"
    wv.train(weighted, checkpoint=tmp_path / "run", progress=False)
    with pytest.raises(wv.SettingError, match="another corpus"):
        wv.train(wv.Corpus(ratings, group="user"), checkpoint=tmp_path / "run", progress=False)
    with pytest.raises(wv.SettingError, match="skipgram cannot weigh events"):
        wv.SkipGram().fit(weighted)


def test_events_without_a_weight_are_left_out(ratings):
    ratings.loc[ratings.item == "soap", "stars"] = -1
    with pytest.warns(wv.WordvecWarning, match="120 of 600 rows, which have a weight of zero"):
        assert "soap" not in wv.Corpus(ratings, group="user", weight="stars").counts
    with pytest.raises(wv.DataError, match="weight"):
        wv.Corpus(ratings, group="user", weight="item")
    with pytest.raises(wv.SettingError, match="weight needs group"):
        wv.Corpus(ratings, column="item", weight="stars")


def test_split_last_hides_each_last_item():
    train, test = wv.Corpus([[1, 2, 3], [4], [], [2, 5]]).split_last()
    assert [own.tokens for own in train.iter_documents() if own.tokens] == [[1, 2], [2]]
    assert (dict(train.counts), test.tokens) == ({2: 2, 1: 1}, 6)
    with pytest.raises(wv.DataError, match="no sequence has two items"):
        wv.Corpus([[1], [2]]).split_last()


def test_the_command_trains_it_on_events(ratings, tmp_path):
    ratings.to_csv(tmp_path / "r.csv", index=False)
    output = str(tmp_path / "m.wv")
    command = ["train", str(tmp_path / "r.csv"), "--group", "user", "-o", output]
    assert CliRunner().invoke(main, [*command, "--weight", "stars"]).exit_code == 0
    assert "mug" in CliRunner().invoke(main, ["recommend", output, "tea", "-k", "1"]).stdout
    assert CliRunner().invoke(main, [*command, "--sample", "0"]).exit_code == 0
    assert wv.load(output).settings["model"] == "skipgram"
