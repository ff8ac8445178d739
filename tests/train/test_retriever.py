"""Vectors for documents, the search by a text, and its scores."""

import json
import pickle
import random

import numpy as np
import pytest
from click.testing import CliRunner
from sklearn.metrics import ndcg_score

import wordvec as wv
from wordvec._cli import main


def texts(count, seed, topics=range(10)):
    """Each has ten words of its topic, five of any, and one of its own."""
    rng = random.Random(seed)
    return [
        " ".join(
            [f"t{topics[at % len(topics)]}w{rng.randrange(30)}" for _ in range(10)]
            + [f"any{rng.randrange(99)}" for _ in range(rng.randrange(10))]
            + [f"own{seed}x{at}"]
        )
        for at in range(count)
    ]


def corpus(count, seed, **topics):
    ids = [f"d{seed}x{at}" for at in range(count)]
    return wv.Corpus.from_texts(texts(count, seed, **topics), ids=ids)


@pytest.fixture(scope="module")
def model():
    return wv.Retriever(dim=16, mix=0.4).fit(corpus(300, 0))


def test_scores_are_those_of_bm25_and_an_exact_svd():
    d = wv.Retriever(dim=10, mix=0.4, epochs=20).fit(corpus(300, 0))
    lists = [text.split() for text in [*texts(300, 0), "t3w1 t3w1 t4w2 own0x7 any3"]]
    terms = sorted({word for words in lists for word in words})
    counts = np.array([[words.count(term) for term in terms] for words in lists], float)
    seen, lengths = (counts[:-1] > 0).sum(0), counts[:-1].sum(1, keepdims=True)
    rarity = np.log(1 + (300 - seen + 0.5) / (seen + 0.5))
    damped = counts[:-1] / (counts[:-1] + 1.2 * (0.25 + 0.75 * lengths / lengths.mean()))
    bm25 = damped @ (rarity * counts[-1])

    def unit(rows):
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    weighted = unit((counts > 0) * (1 + np.log(np.maximum(counts, 1))) * rarity * (seen > 1))
    rows = unit(weighted @ np.linalg.svd(weighted[:-1])[2][:10].T)
    scores = 0.6 * bm25 / bm25.max() + 0.4 * rows[:-1] @ rows[-1]
    scores[13] = -np.inf
    for batch in lists[-1:], lists[-1:] * 9:
        hits = d.find(batch, k=20, deny=["d0x13"])
        assert hits.rows[0].tolist() == np.argsort(-scores)[:20].tolist()
        assert hits.scores[0] == pytest.approx(np.sort(scores)[::-1][:20], abs=1e-3)


def test_a_document_is_inferred_to_its_own_vector(model):
    assert model.infer(texts(300, 0)) == pytest.approx(model.matrix, abs=1e-6)
    assert model.word_vectors.similar("t3w1", k=1)[0].word.startswith("t3")


def test_a_word_of_one_document_is_found_and_an_unknown_one_is_not(model):
    hits = model.find(["Own0x17?", "zebu", ""])
    assert (hits.words[0, 0], hits.found.tolist(), hits.missing) == ("d0x17", [1, 0, 0], ["zebu"])


@pytest.mark.parametrize(
    ("language", "lines", "query"),
    [
        ("english", ["The cats are in the house.", "He was running to the ships."], "runs ship"),
        ("english", ["A cat purrs.", "The engines roar."], "roaring"),
        ("german", ["Die Katze ist in dem Haus.", "Er hat die Zeitungen gelesen."], "Zeitung"),
        ("finnish", ["Se on kissa ja koira.", "Hän on talossa ja ei ole."], "talosta"),
    ],
)
def test_words_are_stemmed_in_the_language_of_the_text(language, lines, query):
    d = wv.train_documents(wv.Corpus.from_texts(lines), progress=False)
    assert (d.settings["language"], d.find([query], k=1).words[0, 0]) == (language, 1)
    assert wv.Retriever(language="none").fit(wv.Corpus.from_texts(lines)).find([query]).missing


@pytest.mark.parametrize(
    ("language", "lines", "query"),
    [
        ("german", ["Er freut sich und ärgert sich.", "Die Sicherheit der Anlage."], "Sicherheit"),
        ("french", ["La mer est belle.", "C'est l\u2019économie."], "économies"),
        ("english", ["The laws of chance.", "Newton\u2019s laws of motion."], "newton"),
        ("turkish", ["Bu bir kedi.", "Ankara'da bir ev."], "Ankara"),
    ],
)
def test_a_word_is_told_from_stop_words_and_from_what_is_joined_to_it(language, lines, query):
    hits = wv.Retriever(language=language, mix=0).fit(wv.Corpus.from_texts(lines)).find([query])
    assert hits.rows.tolist() == [[1, -1]]


def test_files_are_keyed_by_their_paths(tmp_path):
    for name in "cats", "ships", "trees":
        (tmp_path / f"{name}.txt").write_text(f"All about {name}.\nThe end.")
    first = wv.train_documents([tmp_path / "cats.txt", tmp_path / "ships.txt"], progress=False)
    for more in tmp_path, tmp_path / "trees.txt":
        d = wv.train_documents(more, init=first, progress=False)
        assert (len(d), d.find(["tree"], k=1).words[0, 0]) == (3, str(tmp_path / "trees.txt"))
    assert wv.train_documents(tmp_path / "cats.txt", progress=False).words == [0, 1]


def test_the_mix_leans_to_the_score_that_finds_documents():
    rng = random.Random(1)
    # Only a word of its own tells a document from the others, and that word has no vector.
    repeated = [
        rng.sample([f"own{at}"] * 4 + [f"w{n}" for n in rng.sample(range(200), 20)], 24)
        for at in range(1000)
    ]
    # No word comes twice in a document, and the stray ones lead to other documents.
    topical = [
        [f"t{at % 100}w{word}" for word in rng.sample(range(20), 6)]
        + [f"stray{word}" for word in rng.sample(range(9000), 18)]
        for at in range(1000)
    ]
    assert wv.Retriever(dim=50).fit(repeated).settings["mix"] < 0.5
    assert wv.Retriever(dim=100).fit(topical).settings["mix"] > 0.5


def test_any_threads_and_memory_and_the_settings_give_the_same_bits():
    first = wv.train_documents(corpus(500, 0), threads=1, progress=False)
    other = wv.train_documents(corpus(500, 0), threads=16, memory="10kB", progress=False)
    for d in other, wv.Retriever(**first.settings).fit(corpus(500, 0)):
        assert (d.settings, d.matrix.tobytes()) == (first.settings, first.matrix.tobytes())


def test_it_is_saved_and_cut_down(model, tmp_path):
    model.save(tmp_path / "d.wv")
    expected = model.find(["t3w1 own0x3"], k=3)
    cut = model.subset(reversed(model.words[3:]))
    for own in wv.load(tmp_path / "d.wv"), pickle.loads(pickle.dumps(model)), cut:
        hits = own.find(["t3w1 own0x3"], k=3)
        assert (hits.words == expected.words).all()
        assert (hits.scores == expected.scores).all()
    assert b"own0x1" not in pickle.dumps(model.subset(["d0x2"]))
    with pytest.raises(wv.SettingError, match="lost in reduce"):
        model.reduce(4).find(["t3w1"])
    with pytest.raises(wv.SettingError, match="vectors of documents"):
        model.word_vectors.find(["t3w1"])


def test_new_documents_join_the_old_which_stay_in_place(model):
    more = corpus(60, 1, topics=[20, 21])
    later = wv.train_documents(more, init=model, progress=False)
    assert later.words[:300] == model.words
    assert len(later) == 360
    assert np.median((later.matrix[:300] * model.matrix).sum(axis=1)) > 0.95
    assert later.find(["own0x5", "own1x5"], k=1).words[:, 0].tolist() == ["d0x5", "d1x5"]
    assert later.similarity("d1x0", "d1x2") > later.similarity("d1x0", "d1x1") + 0.3

    frozen = wv.train_documents(more, init=model, freeze=True, progress=False)
    assert np.array_equal(frozen.matrix[:300], model.matrix)
    assert frozen.find(["own1x5"], k=1).words[0, 0] == "d1x5"

    again = wv.Corpus.from_texts(["zebu"], ids=["d0x5"])
    assert "t20w1" in wv.train_documents(again, init=frozen, progress=False).word_vectors
    hits = wv.train_documents(again, init=model, progress=False).find(["zebu", "own0x5"])
    assert (hits.words[0, 0], hits.found[1]) == ("d0x5", 0)
    with pytest.raises(wv.SettingError, match="model of documents"):
        wv.train_documents(more, init=model.word_vectors, progress=False)


@pytest.fixture
def beir(tmp_path):
    """A collection whose ids start at 1, with a grade for each document and query."""
    rows = [
        {"_id": str(at), "title": f"title{at}", "text": text}
        for at, text in enumerate(texts(60, 0), 1)
    ]
    queries = [
        {"_id": f"q{at}", "text": " ".join(f"t{at}w{n}" for n in range(9))} for at in range(10)
    ]
    for name, own in ("corpus", rows), ("queries", [*queries, {"_id": "q99", "text": "any1"}]):
        (tmp_path / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in own))
    grades = np.random.default_rng(1).choice([0, 0, 0, 1, 2], (10, 60))
    lines = [f"q{query}\t{at + 1}\t{grade}\n" for (query, at), grade in np.ndenumerate(grades)]
    (tmp_path / "qrels.tsv").write_text("".join(["query-id\tcorpus-id\tscore\n", *lines]))
    (tmp_path / "trec.txt").write_text(
        "".join(own.replace("\t", " 0 ", 1) for own in lines).replace("\t", " ")
    )
    return tmp_path, [query["text"] for query in queries], grades


def test_a_collection_is_scored_as_by_scikit_learn(beir):
    folder, queries, grades = beir
    d = wv.Retriever(dim=10).fit(folder / "corpus.jsonl")
    assert d.find(["title7"], k=1).words[0, 0] == "7"
    places = np.argsort(d.find(queries, k=60).rows, axis=1)
    for name in "qrels.tsv", "trec.txt":
        report = wv.evaluate.retrieval(d, folder / "queries.jsonl", folder / name, k=5)
        assert report.ndcg == pytest.approx(ndcg_score(grades, -places, k=5))
        recalls = ((grades > 0) & (places < 5)).sum(axis=1) / (grades > 0).sum(axis=1)
        assert (report.recall, report.skipped) == (pytest.approx(recalls.mean()), 1)
        assert report.interval[0] < report.ndcg < report.interval[1]


def test_documents_without_their_ids_are_not_scored(beir):
    folder = beir[0]
    files = folder / "queries.jsonl", folder / "qrels.tsv"
    numbered = wv.train_documents(wv.Corpus.from_texts(texts(60, 0)), progress=False)
    with pytest.raises(wv.DataError, match=r'no document "60".*id='):
        wv.evaluate.retrieval(numbered, *files)
    with pytest.warns(wv.WordvecWarning, match="too little text"):
        d = wv.Doc2Vec(min_count=1).fit(wv.Corpus(folder / "corpus.jsonl", id="_id"))
    assert wv.evaluate.retrieval(d, *files).scored == 10


def test_tuning_keeps_the_ids(beir):
    def score(d):
        return wv.evaluate.retrieval(d, beir[0] / "queries.jsonl", beir[0] / "qrels.tsv").ndcg

    assert "60" in wv.tune(wv.Retriever(), beir[0] / "corpus.jsonl", score=score, seconds=0).model


def test_the_commands_train_find_and_score(beir, monkeypatch):
    def run(command):
        result = CliRunner().invoke(main, command.split(), catch_exceptions=False)
        assert result.exit_code == 0
        return result.stdout

    monkeypatch.chdir(beir[0])
    run("train corpus.jsonl --documents -o d.wv")
    assert json.loads(run("find d.wv title7 -k 1 --json"))[0]["word"] == "7"
    assert "ndcg" in run("evaluate d.wv --queries queries.jsonl --qrels qrels.tsv")
