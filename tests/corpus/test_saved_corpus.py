"""A corpus describes itself, and is the same after saving and mapping."""

import pickle
from pathlib import Path

import numpy as np
import pytest

import wordvec as wv

TEXTS = ["We saw New York.\nNew York is big!", "", "In New York, we saw um."]


@pytest.fixture
def corpus():
    phrases = wv.Phrases(min_count=3, scoring="npmi")
    return wv.Corpus.from_texts(TEXTS, stop_words=["um"], phrases=phrases)


@pytest.fixture
def saved(corpus, tmp_path):
    corpus.save(tmp_path / "saved")
    return (tmp_path / "saved").rename(tmp_path / "saved.txt")


def describe(corpus):
    sizes = corpus.tokens, corpus.lines, corpus.documents
    return sizes, list(corpus.counts.items()), corpus.phrases, list(corpus.pairs())


def test_a_corpus_describes_itself(corpus):
    assert (corpus.tokens, corpus.lines, corpus.documents) == (10, 3, 2)
    assert dict(corpus.counts) == {"new_york": 3, "saw": 2, "we": 2, "big": 1, "in": 1, "is": 1}
    assert [corpus.dropped(min_count) for min_count in (1, 2, 3, 4)] == [0, 0.3, 0.7, 1]
    with pytest.raises(wv.SettingError, match="min_count"):
        corpus.dropped(-1)


def test_a_saved_corpus_is_known_by_content_and_trains_the_same(corpus, saved, fit):
    again = pickle.loads(pickle.dumps(wv.Corpus(saved)))
    assert describe(again) == describe(corpus)
    v = fit(saved)
    np.testing.assert_array_equal(v.matrix, fit(corpus).matrix)
    assert v.tokenize("New, um, York!") == ["new_york"]


def test_a_mapped_corpus_can_be_saved_over_itself(saved):
    saved = saved.rename(saved.with_suffix(""))
    before, mapped = saved.read_bytes(), wv.Corpus(saved)
    mapped.save(saved)
    assert (saved.read_bytes(), mapped.counts["new_york"]) == (before, 3)


def test_integer_ids_come_back(tmp_path):
    wv.Corpus([[7, -2, 7]]).save(tmp_path / "ids")
    assert dict(wv.Corpus(tmp_path / "ids").counts) == {7: 2, -2: 1}


def test_format_version_1_still_opens(corpus):
    old = wv.Corpus(Path(__file__).parents[1] / "data" / "version-1.corpus")
    assert (old.tokens, old.documents, list(old.pairs())) == (10, 2, list(corpus.pairs()))
    assert old.phrases == {"new_york": pytest.approx(1)}


def test_format_version_2_keeps_the_kind_of_source():
    walks = wv.Corpus(Path(__file__).parents[1] / "data" / "version-2.corpus")
    assert dict(walks.counts) == {"a": 2, "b": 2}
    assert wv.SkipGram(dim=2, sample=0).fit(walks).settings["min_count"] == 1


@pytest.mark.parametrize("option", [{"phrases": True}, {"lowercase": True}, {"column": "text"}])
def test_text_options_are_refused(saved, option):
    with pytest.raises(wv.SettingError, match=r"saved\.txt is a saved corpus.*options"):
        _ = wv.Corpus(saved, **option).tokens


def test_other_sources_are_refused(saved, corpus_file):
    for source in [saved, corpus_file], [corpus_file, saved], [saved, saved], saved.parent:
        with pytest.raises(wv.DataError, match=r"saved\.txt.*saved corpus.*alone"):
            _ = wv.Corpus(source).tokens


def test_a_model_is_no_corpus(corpus, fit, tmp_path):
    fit(corpus).save(tmp_path / "model.wv")
    with pytest.raises(wv.DataError, match="vectors file, not a corpus"):
        fit(tmp_path / "model.wv")


def test_a_cut_or_changed_file_is_refused(saved):
    data = saved.read_bytes()
    for at in range(64, len(data), 23):
        for damaged in data[:at], data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]:
            saved.write_bytes(damaged)
            with pytest.raises(wv.DataError, match=r"saved\.txt"):
                _ = wv.Corpus(saved).tokens
