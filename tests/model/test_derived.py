"""All that a derived model carries is still right, or is refused by name."""

import random
import warnings
from functools import cache

import gensim
import numpy as np
import pytest

import wordvec as wv

TOPICS = [[f"{topic}{n}" for n in range(20)] for topic in ("animal", "colour")]
KINDS = {
    "skipgram": wv.SkipGram(dim=8),
    "tree": wv.CBOW(dim=8, loss="hierarchical"),
    "fasttext": wv.FastText(dim=8, buckets=2000, epochs=5),
    "glove": wv.GloVe(dim=8),
    "ppmi": wv.PPMI(dim=8),
    "nnlm": wv.NNLM(dim=8, epochs=1),
    "doc2vec": wv.Doc2Vec(dim=8),
}
OPERATIONS = {
    "prune": lambda v: v.prune(len(v) - 1),
    "subset": lambda v: v.subset(v.words[:-1]),
    "normalize": lambda v: v.normalize(),
    "astype": lambda v: v.astype("float16"),
    "reduce": lambda v: v.reduce(8),
}


def prose(seed=0, count=1500):
    rng = random.Random(seed)
    words = (" ".join(rng.choices(rng.choice(TOPICS), k=10)) for _ in range(count))
    return [f"{own}." if n % 2 else f"Trust fund, {own}." for n, own in enumerate(words)]


@cache
def trained(kind):
    phrases = wv.Phrases(scoring="npmi", threshold=0.9)
    return KINDS[kind].fit(wv.Corpus.from_texts(prose(), phrases=phrases), threads=1)


def top(result):
    return result.words[0].tolist()


CALLS = {
    "embed": lambda v: v.embed(["The Trust Fund"])[0].any(),
    "infer": lambda v: v.infer(["animal1 animal2"]).any(),
    "recommend": lambda v: v.recommend([v.words[:2]], k=1).scores[0, 0],
    "predict": lambda v: np.divide(*(one.probability for one in v.predict(v.words[:2], k=2))),
}


@pytest.mark.parametrize("operation", OPERATIONS)
@pytest.mark.parametrize("kind", KINDS)
def test_each_call_is_right_or_refused(kind, operation, tmp_path):
    whole = trained(kind)
    OPERATIONS[operation](whole).save(tmp_path / "model")
    derived = wv.load(tmp_path / "model")
    for name, call in CALLS.items():
        try:
            found = call(derived)
        except wv.Error as error:
            if operation not in str(error) or operation == "astype":
                with pytest.raises(wv.Error):
                    call(whole)
            continue
        is_same_space = operation != "reduce" or name != "recommend"
        assert not is_same_space or found == pytest.approx(call(whole), rel=0.05), name


def test_recommend_names_the_operation_that_took_its_context():
    with pytest.raises(wv.SettingError, match=r"context vectors.*normalize\(\)"):
        trained("skipgram").normalize().recommend([["animal1"]])


def test_a_phrase_goes_with_its_row(tmp_path):
    whole = trained("skipgram")
    whole.subset(["animal1"]).save(tmp_path / "model")
    assert b"trust" not in (tmp_path / "model").read_bytes()
    v = wv.SkipGram(dim=4).fit(
        wv.Corpus(
            [["trust", "fund"]] * 30 + [["fund", "x"], ["trust", "y"], *TOPICS] * 6,
            phrases=wv.Phrases(scoring="npmi", threshold=0.7, min_count=20),
        )
    )
    small = v.subset(["trust", "fund"])
    assert (list(v.phrases), small.phrases) == (["trust_fund"], {})
    np.testing.assert_allclose(small.embed(["trust fund"])[0], small.matrix.mean(axis=0), 1e-5)


def test_a_long_phrase_keeps_the_steps_towards_it():
    lines = [["new", "york", "city"]] * 30 + TOPICS * 6
    how = wv.Phrases(scoring="npmi", passes=2, min_count=20)
    v = wv.SkipGram(dim=4).fit(wv.Corpus(lines, phrases=how)).subset(["new_york_city"])
    assert v.tokenize("new york city") == ["new_york_city"]


@pytest.mark.parametrize("route", ["file", "read file", "texts", "tokens"])
def test_going_on_keeps_the_tokeniser_and_phrases(route, tmp_path):
    (tmp_path / "more.txt").write_text("Trust Fund Zebu\n" * 9)
    read = wv.Corpus(tmp_path / "more.txt")
    assert "Zebu" in read.counts
    source = {
        "file": tmp_path / "more.txt",
        "read file": read,
        "texts": wv.Corpus.from_texts(["Trust Fund Zebu"] * 9),
        "tokens": [["Trust", "Fund", "Zebu"]] * 9,
    }[route]
    old = trained("skipgram")
    new = wv.SkipGram(dim=8).fit(source, init=old)
    assert set(new) - set(old) == {"zebu"}
    assert new.embed(["Trust fund."]).tobytes() == new["trust_fund"].tobytes()


@pytest.mark.parametrize("texts", [["The Zebu ran.", "", "A gnu"], ["85123A 22633B", "", "84029G"]])
def test_a_corpus_in_memory_is_cut_as_a_file_would_be(texts, tmp_path):
    old = wv.SkipGram(dim=8).fit(wv.Corpus.from_texts(prose(), stop_words=["the"]))
    (tmp_path / "more.txt").write_text("\n".join(texts * 9))
    sources = tmp_path / "more.txt", wv.Corpus.from_texts(texts * 9)
    from_file, from_memory = (wv.SkipGram(dim=8).fit(own, init=old) for own in sources)
    assert from_memory.words == from_file.words
    assert from_memory.tokenize("The Animal1.") == ["animal1"]


def test_a_corpus_that_has_lost_inits_capitals_is_refused():
    old = wv.SkipGram(dim=8).fit(wv.Corpus.from_texts(prose(), lowercase=False))
    with pytest.raises(wv.SettingError, match="lowercase=false"):
        wv.SkipGram(dim=8).fit(wv.Corpus.from_texts(prose(1)), init=old)


@pytest.mark.parametrize("zebu", ["zebu", "Zebu"])
def test_raw_prose_goes_on_from_clean_text(zebu, sentences, tmp_path):
    old = wv.SkipGram(dim=8).fit([*sentences, *[[zebu, "animal1"]] * 9])
    (tmp_path / "more.txt").write_text("Zebu, gnu and animal1.\n" * 9)
    new = wv.SkipGram(dim=8).fit(tmp_path / "more.txt", init=old)
    assert set(new) - set(old) == {"gnu", "and"}


def test_the_words_of_documents_go_on_as_words():
    words = trained("doc2vec").word_vectors
    assert "animal1" in wv.train(wv.Corpus.from_texts(prose(1)), init=words, progress=False)


def test_a_new_word_joins_the_topic_of_a_text_that_has_only_that(sentences, topics):
    rng, old = random.Random(0), wv.CBOW(dim=8).fit(sentences * 5, threads=1)
    more = [rng.choices([*topics[0], "zebu", "zebu"], k=10) for _ in range(50)]
    new = wv.CBOW(dim=8).fit(more, init=old, threads=1)
    assert new.similarity("zebu", "animal1") > 0.8


@pytest.mark.parametrize("kind", KINDS)
def test_settings_repeat_a_run(kind):
    corpus = wv.Corpus.from_texts(prose(count=200))
    first = KINDS[kind].fit(corpus, threads=1)
    again = type(KINDS[kind])(**first.settings).fit(corpus, threads=1)
    assert again.matrix.tobytes() == first.matrix.tobytes()
    with pytest.raises(wv.SettingError, match=first.settings["model"]):
        wv.LSA(**first.settings)


@pytest.mark.parametrize("effort", ["quick", "good"])
def test_the_plain_call_goes_on_from_its_own_result(effort):
    old = wv.train(wv.Corpus.from_texts(prose(count=300)), effort, progress=False)
    more = wv.Corpus.from_texts([text.replace("animal3", "zebu") for text in prose(1, 100)])
    new = wv.train(more, init=old, progress=False)
    assert (new.dim, new.settings["model"]) == (old.dim, old.settings["model"])
    assert new.similarity("zebu", "animal1") > new.similarity("zebu", "colour1")
    assert np.corrcoef(new[old.words].ravel(), old.matrix.ravel())[0, 1] > 0.8


def test_new_documents_come_after_the_old():
    old = trained("doc2vec")
    new = wv.Doc2Vec(dim=8).fit(wv.Corpus.from_texts(prose(1, 10)), init=old)
    assert list(new) == list(range(len(old) + 10))
    assert new.matrix[: len(old)].tobytes() == old.matrix.tobytes()
    with pytest.raises(wv.InputTypeError, match="ids"):
        wv.Doc2Vec(dim=8).fit(wv.Corpus.from_texts(prose(1, 2), ids=["a", "b"]), init=old)


@pytest.mark.parametrize("dm", [0, 1])
def test_gensims_documents_come_along(dm, sentences):
    tagged = [gensim.models.doc2vec.TaggedDocument(s, [f"d{n}"]) for n, s in enumerate(sentences)]
    theirs = gensim.models.Doc2Vec(
        tagged[:500], dm=dm, vector_size=8, epochs=20, sample=0, workers=1
    )
    ours = wv.from_gensim(theirs)
    assert ours["d7"].tobytes() == theirs.dv["d7"].tobytes()

    def likeness(inferred):
        centred = [own - np.mean(own, axis=0) for own in (inferred, theirs.dv.vectors)]
        return np.corrcoef(*map(np.ravel, centred))[0, 1]

    # Inference is random, so each is measured by how near it comes to the stored documents.
    expected = likeness([theirs.infer_vector(tokens) for tokens in sentences[:500]])
    assert likeness(ours.infer(sentences[:500])) > 0.9 * expected > 0.1


def test_weights_in_a_history_count():
    v = trained("skipgram")
    for heavy, light in (TOPICS, TOPICS[::-1]):
        found = top(v.recommend([{heavy[0]: 5, light[0]: 1}], k=3))
        assert set(found) < {*heavy, "trust_fund"}


def test_items_are_never_too_little_text():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        wv.SkipGram(dim=4).fit([[1, 2, 3]] * 50)
        with pytest.raises(wv.WordvecWarning, match="too little"):
            wv.SkipGram(dim=4).fit([list("abc")] * 50)
