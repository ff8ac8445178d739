"""Other libraries take our vectors and return our numbers. `-m heavy` runs the large ones."""

import copy
import json
import os
import pickle
import random
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from gensim.models import FastText, KeyedVectors, Word2Vec
from gensim.models.fasttext import load_facebook_model
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import wordvec as wv
from wordvec._model.vectors import FORMATS
from wordvec.sklearn import Embedder

STATIC = "sentence-transformers"
SMALL = {"vector_size": 8, "min_count": 1, "epochs": 1, "workers": 1}


def random_vectors(words, dim=8):
    return wv.Vectors(words, np.random.default_rng(0).normal(size=(len(words), dim)))


def assert_same_hits(ours, theirs):
    assert [word for word, _ in ours] == [word for word, _ in theirs]
    assert_allclose([score for _, score in ours], [score for _, score in theirs], atol=1e-5)


@pytest.fixture(scope="module")
def v(fit, sentences):
    return fit(sentences)


@pytest.fixture(scope="module")
def labelled(sentences):
    return [" ".join(words) for words in sentences[:400]], [w[0][0] for w in sentences[:400]]


def test_vectors_take_counts_and_context():
    v = wv.Vectors(["a", "b"], np.eye(2), counts=[5 * 10**9, 0], context=[[0, 9], [9, 0]])
    v = pickle.loads(pickle.dumps(v))
    assert v.counts.tolist() == [5 * 10**9, 0]
    assert v.predict(["a"], k=1)[0].word == "b"


@pytest.mark.parametrize(
    ("part", "message"),
    [
        ({"counts": [1]}, "2 words but 1 counts"),
        ({"counts": [1, -1]}, "counts must be"),
        ({"counts": [1.5, 2]}, "counts must be"),
        ({"counts": [[1], [1, 2]]}, "counts must be"),
        ({"context": [[1, 2, 3, 4]]}, r"shape of matrix"),
        ({"context": [[1, 2], [3, np.nan]]}, r"context: .*row 1"),
    ],
)
def test_bad_counts_and_context(part, message):
    with pytest.raises(wv.DataError, match=message):
        wv.Vectors(["a", "b"], np.eye(2), **part)


@pytest.mark.filterwarnings("ignore:Call to deprecated `init_sims`")  # Inside gensim.
@pytest.mark.parametrize("direction", ["to", "from"])
def test_gensim_gives_the_same_answers(direction):
    v = random_vectors([f"w{i}" for i in range(300)])
    if direction == "to":
        keyed = v.to_gensim()
    else:
        keyed = KeyedVectors(v.dim)
        keyed.add_vectors(list(v), v.matrix)
        v = wv.from_gensim(keyed)
    for a, b, c, d in np.array(list(v)[:40]).reshape(-1, 4).tolist():
        assert_same_hits(v.similar(a), keyed.most_similar(a))
        assert_same_hits(v.similar(v[a]), keyed.similar_by_vector(keyed[a]))
        assert_same_hits(v.nearest([a, b], [c]), keyed.most_similar([a, b], [c]))
        assert_same_hits(v.nearest({a: 2, b: 0.5}), keyed.most_similar([(a, 2), (b, 0.5)]))
        cosmul = keyed.most_similar_cosmul([a, b])
        assert_same_hits(v.nearest([a, b], method="3cosmul"), cosmul)
        assert v.odd_one_out([a, b, c, d]) == keyed.doesnt_match([a, b, c, d])
        mean = v.normalize()[[a, b]].mean(axis=0)
        assert_allclose(mean, keyed.get_mean_vector([a, b]), atol=1e-6)


def test_a_whole_gensim_model_predicts_and_trains_on(sentences):
    model = Word2Vec(sentences, sg=1, sample=0, **SMALL)
    v = wv.from_gensim(model)
    assert v.words == model.wv.index_to_key
    assert_array_equal(v.matrix, model.wv.vectors)
    assert_array_equal(v.context, model.syn1neg)
    assert v.counts.tolist() == [sum(s.count(word) for s in sentences) for word in v]
    assert (v.settings["model"], v.settings["lr"]) == ("skipgram", 0.025)
    assert_same_hits(v.predict(["animal1"], k=3), model.predict_output_word(["animal1"], 3))
    # Context vectors that had to start afresh would warn.
    assert "zebu" in wv.SkipGram(dim=8, sample=0).fit([["zebu", "animal1"]] * 9, init=v)
    assert wv.from_gensim(model.wv).context is None
    assert wv.from_gensim(Word2Vec(sentences[:50], hs=1, negative=0, **SMALL)).context is None


def test_counts_cross_but_made_up_ones_do_not(v, tmp_path):
    keyed = v.to_gensim()
    assert keyed.get_vecattr(v.words[3], "count") == v.counts[3]
    assert_array_equal(wv.from_gensim(keyed).counts, v.counts)
    keyed.save_word2vec_format(str(tmp_path / "v.txt"))
    assert wv.from_gensim(KeyedVectors.load_word2vec_format(tmp_path / "v.txt")).counts is None
    keyed.add_vectors(["new"], np.ones((1, v.dim)))
    assert wv.from_gensim(keyed)["new"].all()


def test_rows_that_gensim_only_reserved_are_left_out():
    keyed = KeyedVectors(2, count=3)
    keyed.add_vector("a", [1, 2])
    assert wv.from_gensim(keyed).matrix.tolist() == [[1, 2]]


@pytest.mark.parametrize("whole", [True, False])
def test_subwords_come_from_gensim(sentences, whole):
    model = FastText([*sentences[:200], ["</s>", "né"]], bucket=500, min_n=2, max_n=4, **SMALL)
    v = wv.from_gensim(model if whole else model.wv)
    assert_array_equal(v.matrix, model.wv.vectors)
    assert (v.context is not None, v.settings["maxn"]) == (whole, 4)
    for unseen in ["animalish", "née", "日本語"]:
        assert_allclose(v[unseen], model.wv[unseen], atol=1e-6)
    assert_same_hits(v.similar("colourful", k=3), model.wv.most_similar("colourful", topn=3))


def test_subwords_go_to_gensim(fit, sentences):
    v = fit([*sentences[:200], ["</s>", "né", "ab\udcc3"]], wv.FastText, buckets=500)
    keyed = v.to_gensim()
    assert_array_equal(keyed[list(v)], v.matrix)
    assert_allclose(keyed["animalé"], v["animalé"], atol=1e-6)
    back = wv.from_gensim(keyed)
    assert back.words == v.words
    assert_array_equal(back["animalé"], v["animalé"])
    with pytest.raises(wv.DataError, match="gensim cannot take these n-grams: fastText"):
        v.normalize().to_gensim()
    assert type(v.normalize().prune(ngrams=0).to_gensim()) is KeyedVectors


@pytest.mark.parametrize("odd", ["</s>", "ab\udcc3"])
def test_subwords_survive_gensims_save_and_load(fit, sentences, odd, tmp_path):
    v = fit([*sentences[:200], [odd, "né"]], wv.FastText, buckets=500)
    v.to_gensim().save(str(tmp_path / "v.kv"))
    keyed = KeyedVectors.load(str(tmp_path / "v.kv"))
    assert keyed.index_to_key == v.words
    assert_allclose(keyed.vectors, v.matrix, atol=1e-6)
    assert_allclose(keyed["animalé"], v["animalé"], atol=1e-6)


def test_subwords_go_to_gensim_with_a_count_of_zero(sentences):
    model = FastText(sentences[:50], bucket=50, **SMALL)
    model.wv.set_vecattr(model.wv.index_to_key[-1], "count", 0)
    keyed = wv.from_gensim(model).to_gensim()
    assert_array_equal(keyed.expandos["count"], model.wv.expandos["count"])
    assert_allclose(keyed["animalé"], model.wv["animalé"], atol=1e-6)


def test_subwords_without_counts_gain_none_through_gensim(sentences):
    keyed = FastText(sentences[:50], bucket=50, **SMALL).wv
    keyed.expandos.clear()
    assert wv.from_gensim(wv.from_gensim(keyed).to_gensim()).counts is None


@pytest.mark.parametrize("saved", [False, True])
def test_tree_nodes_are_not_context_vectors(fit, sentences, saved, tmp_path):
    v = fit(sentences[:200], wv.FastText, buckets=50, loss="hierarchical")
    v.save(tmp_path / "v.bin", format="fasttext")
    model = load_facebook_model(tmp_path / "v.bin")
    if saved:
        model.save(str(tmp_path / "model"), sep_limit=0)
        model = FastText.load(str(tmp_path / "model"))
    back = wv.from_gensim(model)
    assert back.context is None
    assert back.settings["loss"] == "hierarchical"


def test_a_model_with_both_losses_has_context_vectors(sentences):
    model = Word2Vec(sentences[:200], hs=1, negative=5, **SMALL)
    assert_array_equal(wv.from_gensim(model).context, model.syn1neg)


@pytest.mark.filterwarnings("ignore:Adding single vectors")
@pytest.mark.parametrize("words", ["abc", "abac"])
def test_ranks_are_not_counts_after_a_repeated_or_added_word(words, tmp_path):
    (tmp_path / "v.txt").write_text(f"{len(words)} 1\n" + "".join(f"{w} 1\n" for w in words))
    keyed = KeyedVectors.load_word2vec_format(tmp_path / "v.txt")
    if words == "abc":
        keyed.add_vector("d", [1])
    assert wv.from_gensim(keyed).counts is None
    real = wv.Vectors(["a", "b"], np.eye(2), counts=[9, 8])
    assert wv.from_gensim(real.to_gensim()).counts.tolist() == [9, 8]


def test_ids_are_never_rows():
    v = random_vectors([2, 0, 2**63 + 5, 70])
    keyed = pickle.loads(pickle.dumps(v.to_gensim()))
    assert_array_equal(keyed[0], v.matrix[1])
    assert_same_hits(v.similar(2), keyed.most_similar(2))
    assert 1 not in keyed
    with pytest.raises(KeyError):
        keyed[1]
    model = Word2Vec([[2, 2, 2, 0, 0, 70]], **SMALL)
    assert_array_equal(wv.from_gensim(model)[0], model.wv.vectors[1])
    assert 1 not in wv.from_gensim(model)
    assert_array_equal(v.to_frame().loc[2**63 + 5], v.matrix[2])


def test_gensim_mistakes_are_explained():
    with pytest.raises(wv.InputTypeError, match="with gensim"):
        wv.from_gensim("old.model")
    with pytest.raises(wv.DataError, match="train it first"):
        wv.from_gensim(Word2Vec())
    for theirs, ours in {"vector_size": "dim", "workers": "threads", "alpha": "lr"}.items():
        with pytest.raises(wv.SettingError, match=ours):
            wv.CBOW(**{theirs: 1})


@pytest.mark.parametrize("words", [["a", "nan", ""], ["a", "ab\udcc3"]])
def test_a_frame_is_a_copy_by_word(words):
    v = random_vectors(words)
    frame = v.to_frame()
    assert list(frame.index) == words
    assert_array_equal(frame.loc[words[1]], v[words[1]])
    frame.iloc[0, 0] = 99
    assert v.matrix[0, 0] != 99


def test_extras_load_late_and_are_named(python):
    code = """
        assert not {"gensim", "pandas", "sklearn", "torch"} & set(sys.modules)
        sys.modules["torch"] = None
        try:
            wv.Vectors(["a"], [[1]]).to_torch()
        except wv.MissingExtraError as error:
            print(error)
    """
    assert "[torch]" in python(code)


def test_embedder_gives_means_after_clone_and_pickle(v, sentences, labelled, tmp_path):
    means = [v[words].mean(axis=0) for words in sentences[:400]]
    v.save(tmp_path / "v.wv")
    for source in (v, tmp_path / "v.wv"):
        fitted = pickle.loads(pickle.dumps(clone(Embedder(source)).fit(labelled[0])))
        assert_allclose(fitted.transform(labelled[0]), means, atol=1e-6)
    assert clone(Embedder(v)).vectors is copy.deepcopy(v) is v
    sif = Embedder(v).set_params(pooling="sif").fit_transform(iter(labelled[0]))
    assert_array_equal(sif, v.embed(labelled[0], pooling="sif"))


@pytest.mark.parametrize("tokenizer", [None, str.split])
def test_embedder_trains_in_a_pipeline(labelled, tokenizer):
    trainer = wv.SkipGram(dim=8, sample=0, epochs=3)
    embedder = Embedder(trainer, tokenizer=tokenizer, threads=1)
    pipeline = pickle.loads(pickle.dumps(make_pipeline(embedder, LogisticRegression())))
    assert cross_val_score(pipeline, *labelled, cv=2).min() > 0.95


def test_embedder_takes_one_column(v, labelled):
    table = pd.DataFrame({"text": labelled[0]})
    columns = make_column_transformer((Embedder(v), "text")).set_output(transform="pandas")
    features = columns.fit_transform(table)
    assert features.columns[-1] == "embedder__embedder7"
    assert_array_equal(features, v.embed(labelled[0]))
    with pytest.raises(wv.InputTypeError, match="one column"):
        Embedder(v).fit_transform(table)
    with pytest.raises(wv.InputTypeError, match="a trainer"):
        Embedder(wv.SkipGram).fit(["a"])
    with pytest.raises(NotFittedError):
        Embedder(v).transform(["a"])


def test_static_folder_has_a_zero_row_of_its_own(tmp_path):
    v = random_vectors(["[UNK]", "é"])
    v.save(tmp_path / "out", format=STATIC)
    model = json.loads((tmp_path / "out/tokenizer.json").read_bytes())["model"]
    assert model["vocab"] == {"[UNK]": 0, "é": 1, model["unk_token"]: 2}
    data = (tmp_path / "out/model.safetensors").read_bytes()
    rows = np.frombuffer(data, "<f4", offset=8 + int.from_bytes(data[:8], "little"))
    assert_array_equal(rows.reshape(3, -1), [*v.matrix, np.zeros(v.dim)])
    assert STATIC in FORMATS
    with pytest.raises(wv.SettingError, match=STATIC):
        v.save(tmp_path / "out", format="sentence")


def test_static_folder_warns_of_what_it_loses(fit, sentences, tmp_path):
    phrases = wv.Phrases(min_count=1, threshold=0.01)
    models = {
        "phrases": fit(wv.Corpus(sentences[:50], phrases=phrases)),
        "subwords": fit(sentences[:50], wv.FastText, buckets=50),
        "white space": fit(wv.Corpus.from_texts(["a b c"] * 9, tokenizer=str.split)),
        "UTF-8": random_vectors(["ab\udcc3"]),
    }
    for loss, model in models.items():
        with pytest.warns(wv.WordvecWarning, match=loss):
            model.save(tmp_path, format=STATIC)
    with pytest.raises(wv.InputTypeError, match="integer ids"):
        random_vectors([1]).save(tmp_path, format=STATIC)


def test_an_exported_folder_has_the_usual_rights(v, tmp_path):
    v.save(tmp_path / "out", format=STATIC)
    (tmp_path / "plain").mkdir()
    (tmp_path / "plain/file").touch()
    assert (tmp_path / "out").stat().st_mode == (tmp_path / "plain").stat().st_mode
    modes = {file.stat().st_mode for file in (tmp_path / "out").iterdir()}
    assert modes == {(tmp_path / "plain/file").stat().st_mode}


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
def test_a_failed_export_changes_nothing(v, tmp_path, python):
    def contents():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    random_vectors(["old"]).save(tmp_path / "old", format=STATIC)
    before = contents()
    with pytest.raises(FileNotFoundError, match="missing") as caught:
        v.save(tmp_path / "missing/new", format=STATIC)
    assert isinstance(caught.value, wv.FileError)
    with pytest.raises(wv.FileError, match=r"config\.json"):
        v.save(tmp_path / "old/config.json", format=STATIC)
    code = """
        import resource, numpy as np, pytest
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
        for folder in sys.argv[1:]:
            with pytest.raises(wv.FileError, match="too large"):
                wv.Vectors(["new"], np.ones((1, 999))).save(folder, "sentence-transformers")
    """
    python(code, tmp_path / "old", tmp_path / "new")
    assert contents() == before


@pytest.mark.heavy
@pytest.mark.filterwarnings("default")
class TestLargeLibraries:
    @pytest.fixture(autouse=True)
    def offline(self, monkeypatch):
        monkeypatch.setenv("HF_HUB_OFFLINE", "1")

    def test_torch(self, v):
        import torch

        frozen, index = v.to_torch()
        assert_array_equal(frozen(torch.tensor(index["animal3"])), v["animal3"])
        assert not frozen.weight.requires_grad
        layer, index = v.to_torch(freeze=False, padding=True)
        layer(torch.tensor([0, layer.padding_idx])).sum().backward()
        torch.optim.SGD(layer.parameters(), lr=1).step()
        assert_allclose(layer.weight.detach()[0], v.matrix[0] - 1, atol=1e-6)
        assert not layer.weight[len(v)].any()

    @pytest.mark.parametrize("tokenizer", ["words", "whitespace"])
    def test_sentence_transformers(self, fit, tmp_path, tokenizer):
        from sentence_transformers import SentenceTransformer

        texts = ["The owl's nest, 3.5 km off.", "ΟΔΟΣ cafe\u0301 5\xa0kg", "किताबें 東京 ロボット"]
        v = fit(wv.Corpus.from_texts(texts * 9, tokenizer=tokenizer, stop_words=["off"]))
        v.save(tmp_path / "static", format=STATIC)
        model = SentenceTransformer(str(tmp_path / "static"), device="cpu", local_files_only=True)
        assert_allclose(model.encode(texts[1:]), v.embed(texts[1:]), atol=1e-6)
        texts.append("km unseen off\tThe")
        ours = v.embed(texts)
        ours /= np.linalg.norm(ours, axis=1, keepdims=True)
        assert_allclose(model.encode(texts, normalize_embeddings=True), ours, atol=1e-5)
        assert not model.encode(["unseen"]).any()

    def test_the_exported_tokenizer_cuts_as_ours(self, fit, tmp_path):
        from tokenizers import Tokenizer

        v = fit(wv.Corpus.from_texts(["a b"] * 9))
        v.save(tmp_path, format=STATIC)
        theirs, rng = Tokenizer.from_file(str(tmp_path / "tokenizer.json")), random.Random(0)
        parts = [*"aBé3.,:;'\u2019-_ \n\xa0日のж한ก½😀", "e\u0301", "कि", " ロー ", " ΟΣ "]
        for _ in range(5000):
            text = "".join(rng.choices(parts, k=10))
            cut = theirs.pre_tokenizer.pre_tokenize_str(theirs.normalizer.normalize_str(text))
            assert [token for token, _ in cut if token.strip("_")] == v.tokenize(text), text

    def test_spacy(self, tmp_path):
        import spacy

        v = random_vectors(["owl", "né", "東京", "5\xa0kg", "7"])
        v.save(tmp_path / "v.txt", format="spacy")
        command = [sys.executable, "-m", "spacy", "init", "vectors", "xx", "v.txt", "pipeline"]
        subprocess.run(command, cwd=tmp_path, check=True)
        vocab = spacy.load(tmp_path / "pipeline").vocab
        assert_array_equal([vocab[word].vector for word in v], v.matrix)

    def test_projector(self, tmp_path):
        from tensorboard.plugins.base_plugin import TBContext
        from tensorboard.plugins.projector.projector_plugin import ProjectorPlugin
        from werkzeug.test import Client

        v = random_vectors(["owl", "né", "a\tb", "c\nd", " "])
        v.save(tmp_path / "logs", format="projector")
        routes = ProjectorPlugin(TBContext(logdir=str(tmp_path / "logs"))).get_plugin_apps()
        (embedding,) = Client(routes["/info"]).get("/?run=.").json["embeddings"]
        query = {"run": ".", "name": embedding["tensorName"]}
        tensor = Client(routes["/tensor"]).get(query_string=query).data
        assert_array_equal(np.frombuffer(tensor, "<f4").reshape(-1, v.dim), v.matrix)
        labels = Client(routes["/metadata"]).get(query_string=query).text.split("\n")
        assert labels[:2] == ["owl", "né"]
        assert sum(bool(label.strip()) for label in labels) == len(v)
