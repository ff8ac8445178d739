"""Vectors of documents, and distances between texts."""

import pickle

import numpy as np
import pytest
from click.testing import CliRunner

import wordvec as wv
from wordvec._cli import main

KINDS = [{}, {"train_words": True, "epochs": 50}, {"architecture": "dm"}]


@pytest.fixture(scope="module", params=KINDS, ids=str)
def documents(request, sentences):
    texts = [" ".join(words) for words in sentences[:400]]
    corpus = wv.Corpus.from_texts(texts, ids=[f"{text[0]}{at}" for at, text in enumerate(texts)])
    return wv.Doc2Vec(dim=16, sample=0, **{"epochs": 100} | request.param).fit(corpus, threads=1)


def test_documents_find_themselves_and_their_topic(documents, sentences):
    nearest = documents.search(documents.infer(sentences[:100]), k=10).rows
    assert np.mean([row in nearest[row] for row in range(100)]) > 0.8
    assert len(documents.word_vectors) == 40
    # Under "dm" the words around tell the topic, so the document need not.
    if documents.settings["architecture"] == "dbow":
        first = documents.words[0]
        assert {hit.word[0] for hit in documents.similar(first)} == {first[0]}


def test_inference_repeats_alone_in_batches_and_after_saving(documents, sentences, tmp_path):
    texts = sentences[400:500]
    expected = documents.infer(texts, threads=2)
    assert np.array_equal(documents.infer(texts[7:8], threads=1)[0], expected[7])
    documents.save(tmp_path / "d.wv")
    for copy in wv.load(tmp_path / "d.wv"), pickle.loads(pickle.dumps(documents)):
        assert np.array_equal(copy.infer(texts), expected)
    with pytest.warns(wv.WordvecWarning, match="no known word in 1 of 1"):
        assert not documents.infer(["zebra"]).any()


def test_the_lines_of_a_file_are_documents_keyed_by_position(corpus_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    CliRunner().invoke(main, ["train", str(corpus_file), "-o", "d.wv", "--model", "doc2vec"])
    assert wv.load("d.wv").words == list(range(2000))
    (tmp_path / "new.txt").write_text("animal1 animal2\n")
    CliRunner().invoke(main, "embed d.wv new.txt -o out.npy")
    assert np.array_equal(np.load("out.npy"), wv.load("d.wv").infer(["animal1 animal2"]))


def test_words_cannot_infer_and_documents_cannot_embed(documents):
    with pytest.raises(wv.SettingError, match="embed"):
        documents.word_vectors.infer(["animal1"])
    with pytest.raises(wv.SettingError, match="infer"):
        documents.embed(["animal1"])


@pytest.mark.parametrize("normalize", [True, False])
def test_word_movers_distance_equals_gensims(normalize, sentences, fit):
    v = fit(sentences)
    theirs = v.to_gensim()
    for a, b in zip(sentences[:20], sentences[20:], strict=False):
        ours = v.word_movers_distance(" ".join([*a, "zebra"]), b, normalize=normalize)
        assert ours == pytest.approx(theirs.wmdistance(a, b, norm=normalize), abs=1e-5)
    assert v.word_movers_distance(sentences[0], sentences[0][::-1]) == 0
    with pytest.warns(wv.WordvecWarning, match="infinite"):
        assert v.word_movers_distance("zebra", "animal1") == np.inf
