"""The same text gives the same tokens, whichever way it comes in."""

import json
import pickle
import random
from collections import Counter

import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

import wordvec as wv
from wordvec.sklearn import Embedder

PARTS = ["New York", "New York City", "Bank of America", "um", "of", *map("w{}".format, range(60))]
PHRASES = wv.Phrases(scoring="npmi", connectors=["of"], passes=2)
OPTIONS = {"lowercase": True, "stop_words": ["um"]}
TRAINER = wv.SkipGram(dim=4, epochs=1, min_count=1)

pytestmark = pytest.mark.filterwarnings("ignore:.*little text")


def texts_of(seed):
    rng = random.Random(seed)
    return [" ".join(rng.choices(PARTS, k=12)) for _ in range(300)]


TEXTS, NEW = texts_of(1), texts_of(2)


@pytest.fixture(scope="module")
def corpus():
    return wv.Corpus.from_texts(TEXTS, phrases=PHRASES, **OPTIONS)


@pytest.fixture(scope="module")
def model(corpus):
    return TRAINER.fit(corpus, threads=1)


def routes(texts, folder, **options):
    lists = [text.split() for text in texts]
    (folder / "a.txt").write_text("\n".join(texts))
    (folder / "a.jsonl").write_text("\n".join(json.dumps({"text": row}) for row in lists))
    pd.DataFrame({"text": [*texts, None]}).to_csv(folder / "a.csv")
    yield wv.Corpus.from_texts([None, *texts, float("nan"), pd.NA], **options)
    yield wv.Corpus([None, *lists], **options)
    yield wv.Corpus([text.replace(" ", "  ").split(" ") for text in texts], **options)
    yield pickle.loads(pickle.dumps(wv.Corpus(folder / "a.txt", **options)))
    for table in folder / "a.csv", folder / "a.jsonl", pd.DataFrame({"text": lists}):
        yield wv.Corpus(table, column="text", **options)


@pytest.mark.parametrize("is_learnt", [False, True])
def test_every_route_gives_the_same_lines(corpus, tmp_path, is_learnt):
    assert {"new_york", "new_york_city", "bank_of_america"} <= set(corpus.counts)
    phrases = corpus.phrases if is_learnt else PHRASES
    for other in routes(TEXTS, tmp_path, phrases=phrases, **OPTIONS):
        assert list(other.pairs(1)) == list(corpus.pairs(1))
        assert other.phrases == corpus.phrases


def test_a_models_phrases_join_new_text_as_it_does_itself(model, tmp_path):
    expected = Counter(token for text in NEW for token in model.tokenize(text))
    for other in routes(NEW, tmp_path, phrases=model.phrases, **OPTIONS):
        assert dict(other.counts) == expected
    once = wv.Corpus([["new", "york", "w1"]], phrases=model.phrases)
    assert set(once.counts) == {"new_york", "w1"}


def test_phrases_that_were_not_learnt_are_refused(corpus):
    edited = corpus.phrases
    del edited["new_york"]
    for phrases in edited, {"new_york": 1.0}:
        with pytest.raises(wv.SettingError, match="phrases"):
            wv.Corpus([["a"]], phrases=phrases)


def test_embed_reads_lists_as_it_reads_text(model):
    expected = model.embed(NEW)
    assert_array_equal(model.embed(text.split() for text in NEW), expected)
    assert_array_equal(model.embed(map(model.tokenize, NEW)), expected)
    assert_array_equal(model.embed(NEW, tokenizer=str.split), expected)


@pytest.mark.filterwarnings("ignore:no known word in 1 of")
@pytest.mark.parametrize("wrap", [list, iter, pd.Series])
def test_embedder_takes_lists_as_it_takes_text(wrap):
    texts = [text.lower() for text in TEXTS]
    embedder = Embedder(TRAINER, threads=1)
    expected = embedder.fit_transform(wrap([None, *texts]))
    assert_array_equal(embedder.fit_transform(wrap([None, *map(str.split, texts)])), expected)


def test_a_trainers_settings_are_parameters_of_the_embedder(model):
    pipeline = make_pipeline(Embedder(TRAINER))
    wider = clone(pipeline).set_params(embedder__vectors__dim=6)
    assert wider.fit_transform(TEXTS).shape == (300, 6)
    assert [each.get_params()["embedder__vectors__dim"] for each in (pipeline, wider)] == [4, 6]
    with pytest.raises(wv.SettingError, match="dims"):
        Embedder(TRAINER).set_params(vectors__dims=6)
    with pytest.raises(wv.SettingError, match="needs a trainer"):
        Embedder(model).set_params(vectors__dim=6)


def test_min_count_0_keeps_everything(corpus):
    def phrases(min_count):
        return wv.Corpus.from_texts(
            NEW, phrases=wv.Phrases(scoring="npmi", min_count=min_count)
        ).phrases

    assert phrases(0) == phrases(1) != {}
    assert wv.cooccurrence(corpus, min_count=0).words == wv.cooccurrence(corpus, min_count=1).words
    zero, one = (wv.compare(corpus, corpus, runs=5, min_count=least) for least in (0, 1))
    assert repr(zero) == repr(one)
