"""Phrases are those of gensim, stay with the model, and are applied to new text."""

import pickle
import random
from collections import Counter
from itertools import chain

import pytest

import wordvec as wv

CONNECTORS = ("of", "the")
NAMES = ["new york", "new york city", "york city hall", "bank of the west", "new_york", "ha ha ha"]
SETTINGS = [
    {},
    {"min_count": 2, "threshold": 1.5, "connectors": CONNECTORS},
    {"min_count": 3, "threshold": 0.5, "passes": 2},
    {"scoring": "npmi", "threshold": 0.4},
    {"scoring": "npmi", "threshold": 0.3, "min_count": 1, "connectors": CONNECTORS, "passes": 2},
    {"scoring": "npmi", "threshold": -1, "min_count": 2, "passes": 3},
]


def prose(seed, count):
    """Lines of Zipfian words, with names that overlap and one that is already joined."""
    rng = random.Random(seed)
    parts = ["the", "of", *(f"w{i}" for i in range(900))]
    parts[20:20] = NAMES
    weights = [1 / rank for rank in range(1, len(parts) + 1)]
    return [
        " ".join(rng.choices(parts, weights, k=rng.randint(1, 20))).split() for _ in range(count)
    ]


@pytest.fixture(scope="module")
def lines():
    return prose(0, 4000)


def gensim_passes(lines, scoring="mikolov", connectors=(), passes=1, **settings):
    """A gensim model for each pass, and the lines after the last."""
    phrases, models = pytest.importorskip("gensim.models.phrases"), []
    scoring = "default" if scoring == "mikolov" else scoring
    for _ in range(passes):
        models.append(
            phrases.Phrases(lines, scoring=scoring, connector_words=connectors, **settings)
        )
        lines = [models[-1][line] for line in lines]
    return models, lines


def assert_holds(corpus, lines):
    assert dict(corpus.counts) == Counter(chain(*lines))
    assert list(corpus.pairs(1)) == list(wv.Corpus(lines).pairs(1))


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_text_is_joined_as_gensim_joins_it(lines, settings, fit):
    corpus = wv.Corpus(lines, phrases=wv.Phrases(**settings))
    _, joined = gensim_passes(lines, **settings)
    assert joined != lines
    assert_holds(corpus, joined)
    v = fit(corpus, epochs=1)
    assert v.tokenize("\n".join(map(" ".join, lines))) == list(chain(*joined))


@pytest.mark.parametrize("settings", [s | {"passes": 1} for s in SETTINGS], ids=str)
def test_scores_and_unseen_text_match_gensim(lines, settings, fit):
    # gensim's own list splits tokens at underscores, so it is right only without them.
    lines = [[word.replace("_", "") for word in line] for line in lines]
    corpus = wv.Corpus(lines, phrases=wv.Phrases(**settings))
    (model,), _ = gensim_passes(lines, **settings)
    assert corpus.phrases == pytest.approx(model.export_phrases(), rel=1e-12)
    assert list(corpus.phrases.values()) == sorted(corpus.phrases.values(), reverse=True)
    v = fit(corpus, epochs=1)
    for line in prose(1, 200):
        line = [word.replace("_", "") for word in line]
        assert v.tokenize(" ".join(line)) == model[line]


def test_a_score_on_the_threshold_is_not_joined():
    # (4 - 2) * 3 distinct words and pairs / (4 * 4)
    for threshold, expected in [(0.374, {"a_b": 0.375}), (0.375, {})]:
        phrases = wv.Phrases(min_count=2, threshold=threshold)
        assert wv.Corpus([["a", "b"]] * 4, phrases=phrases).phrases == expected


def test_one_line_longer_than_any_unit_of_work(lines):
    line = [*chain(*lines), *["ha"] * 40_001, *["of"] * 40_000, *chain(*lines)]
    settings = {"scoring": "npmi", "threshold": 0.3, "connectors": CONNECTORS}
    _, joined = gensim_passes([line], **settings)
    assert "ha_ha" in joined[0]
    assert_holds(wv.Corpus([line], phrases=wv.Phrases(**settings)), joined)


def test_threads_and_memory_change_nothing(tmp_path, fit):
    text = tmp_path / "text.txt"
    text.write_text("\n".join(map(" ".join, prose(2, 6000) * 5)))
    saved = set()
    for threads, memory in [(1, None), (3, None), (2, "200KB")]:
        corpus = wv.Corpus(text, phrases=wv.Phrases(passes=2, connectors=CONNECTORS))
        fit(corpus, epochs=1, threads=threads, memory=memory)
        assert "bank_of_the_west" in corpus.phrases
        corpus.save(tmp_path / "saved")
        saved.add((tmp_path / "saved").read_bytes())
    assert len(saved) == 1


@pytest.fixture(scope="module")
def raw_corpus(lines):
    phrases = wv.Phrases(connectors=["OF", "The"], scoring="npmi")
    texts = [" ".join(line).title() + "." for line in lines]
    return wv.Corpus.from_texts(texts, stop_words=["um"], phrases=phrases)


def test_the_model_keeps_its_tokeniser_and_phrases(raw_corpus, fit, tmp_path):
    trained = fit(raw_corpus)
    trained.save(tmp_path / "model.wv")
    wv.cooccurrence(raw_corpus).save(tmp_path / "counts")
    from_counts = wv.GloVe(dim=4, epochs=1).fit(wv.Cooccurrence.load(tmp_path / "counts"))
    for v in wv.load(tmp_path / "model.wv"), pickle.loads(pickle.dumps(trained)), from_counts:
        assert v.phrases == raw_corpus.phrases
        text = "The Bank of, um, the West! Zzz new\nYork; New York"
        assert v.tokenize(text) == ["the", "bank_of_the_west", "zzz", "new", "york", "new_york"]


def test_a_model_without_phrases(fit, sentences):
    v = fit(sentences)
    assert v.phrases == wv.Corpus(sentences).phrases == {}
    assert (v.tokenize("New York,\tcity"), v.tokenize("")) == (["New", "York,", "city"], [])
    with pytest.raises(wv.InputTypeError, match="text must be a str"):
        v.tokenize(["new", "york"])


def test_a_callable_tokeniser_is_named_and_passed_again(lines, fit):
    def at_bars(text):
        return text.split("|")

    v = fit(wv.Corpus.from_texts(map("|".join, lines), tokenizer=at_bars, phrases=True))
    with pytest.raises(wv.SettingError, match="at_bars"):
        v.tokenize("new|york")
    assert v.tokenize("a b|new|york", tokenizer=at_bars) == ["a b", "new_york"]
    with pytest.raises(wv.InputTypeError, match="list of str"):
        v.tokenize("new|york", tokenizer=str.lower)
    with pytest.raises(ZeroDivisionError):
        v.tokenize("new|york", tokenizer=lambda _: 1 / 0)


def test_ids_have_no_phrases_or_tokens(fit):
    with pytest.raises(wv.SettingError, match="integer ids"):
        wv.Corpus([[1, 2, 3]], phrases=True)
    with pytest.raises(wv.InputTypeError, match="integer ids"):
        fit([[1, 2, 3]] * 5).tokenize("1 2")


@pytest.mark.parametrize(
    "settings",
    [
        {"min_count": -1},
        {"min_count": 2.5},
        {"passes": 9},
        {"threshold": 0},
        {"threshold": "high"},
        {"threshold": float("nan")},
        {"threshold": 10, "scoring": "npmi"},
        {"scoring": "default"},
        {"connectors": "of"},
        {"connectors": [1]},
    ],
    ids=str,
)
def test_bad_settings_are_named(settings):
    with pytest.raises(wv.SettingError, match=next(iter(settings))):
        wv.Phrases(**settings)


@pytest.mark.parametrize("name", ["state-of-the-union.csv.xz", "wiki-raw.jsonl.xz"])
def test_united_states_is_a_phrase_in_real_text(shared, name):
    corpus = wv.Corpus(shared / "data" / "corpus" / name, column="text", phrases=True)
    v = wv.SkipGram(dim=8, epochs=1).fit(corpus)
    assert "united_states" in v.phrases
    assert "united_states" in v
    assert v.tokenize("United States!") == ["united_states"]
