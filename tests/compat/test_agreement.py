"""Where the adapters once differed from gensim and fastText in silence."""

import gzip
import random

import fasttext
import numpy as np
import pytest

import wordvec as wv
from wordvec.compat import fasttext as adapter
from wordvec.compat.gensim.models import Doc2Vec, KeyedVectors, Word2Vec
from wordvec.compat.gensim.models.callbacks import CallbackAny2Vec


@pytest.mark.parametrize("sg", [0, 1])
def test_a_new_word_joins_its_topic(sg, sentences, topics):
    rng = random.Random(0)
    model = Word2Vec(sentences, vector_size=16, sg=sg, workers=1)
    more = [rng.choices([*topics[0], "zebu", "zebu"], k=10) for _ in range(50)]
    model.build_vocab(more, update=True)
    model.train(more, total_examples=50, epochs=model.epochs)
    assert {word for word, _ in model.wv.most_similar("zebu")} < set(topics[0])


def test_a_callbacks_changes_hold(sentences):
    class Stop(CallbackAny2Vec):
        def on_epoch_end(self, model):
            if model.alpha > 0.01:
                model.alpha = model.min_alpha = 1e-12
                model.wv.vectors[0] = 3

    model = Word2Vec(sentences, vector_size=4, callbacks=[Stop()])
    np.testing.assert_allclose(model.wv.vectors[0], 3, atol=1e-3)


def test_arguments_are_coerced_as_gensim_does(sentences):
    how = {"seed": np.int64(3), "sample": None, "shrink_windows": 0, "negative": 5.0}
    assert len(Word2Vec(sentences, vector_size=4, epochs=1, **how).wv) == 40
    assert Doc2Vec(dm_mean=0).cbow_mean == 1


def test_paths_and_wide_numbers(tmp_path, monkeypatch):
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(tmp_path))
    keyed = KeyedVectors(1, dtype=np.float64)
    keyed.add_vectors(["a"], np.array([[1 / 3]]))
    keyed.save_word2vec_format("~/v.GZ")
    assert gzip.decompress((tmp_path / "v.GZ").read_bytes()) == b"1 1\na 0.3333333333333333\n"
    assert KeyedVectors.load_word2vec_format("~/v.GZ").index_to_key == ["a"]
    with pytest.raises(wv.SettingError, match="float64"):
        keyed.save("~/v")
    with pytest.raises(wv.SettingError, match="zstd"):
        keyed.save_word2vec_format("~/v.zst")


def test_a_failed_save_keeps_the_old_file(tmp_path):
    keyed = KeyedVectors(1)
    keyed.add_vectors(["a", "\ud800"], np.ones((2, 1)))
    (tmp_path / "v").write_text("old")
    with pytest.raises(UnicodeEncodeError):
        keyed.save_word2vec_format(tmp_path / "v")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("prefix", ["#", "__label__"])
def test_labels_keep_their_spelling_and_unknown_ones_are_left_out(prefix, tmp_path):
    train, test, first, second = (str(tmp_path / name) for name in ("train.csv", "t", "1", "2"))
    lines = f"{prefix}a hot tea\n{prefix}b cold soap\n" * 50
    (tmp_path / "train.csv").write_text(lines)
    (tmp_path / "t").write_text(lines + "__label__new hot tea\n" * 100)
    fasttext.train_supervised(train, label=prefix, epoch=50, thread=12, verbose=0).save_model(first)
    theirs, ours = fasttext.load_model(first), adapter.load_model(first)
    assert ours.predict("tea")[0] == (f"{prefix}a",)
    assert ours.test(test) == theirs.test(test) == (100, 1, 1)
    ours.save_model(second)
    assert fasttext.load_model(second).labels == theirs.labels


def test_word_vectors_have_no_labels_and_answer_any_word(tmp_path):
    (tmp_path / "t.csv").write_text("__label__a hot tea now\n" * 50)
    model = adapter.train_unsupervised(tmp_path / "t.csv", maxn=0, t=1, verbose=0)
    assert sorted(model.words) == ["hot", "now", "tea"]
    assert [score for score, _ in model.get_nearest_neighbors("zzz", k=2)] == [0, 0]
    assert (model.label, model.ws, adapter.BOW + adapter.EOW) == ("__label__", 5, "<>")
    assert adapter.train_unsupervised(tmp_path / "t.csv", minn=0, bucket=99, t=1)["teas"].any()


def test_pruned_ngrams_are_left_out_of_a_mean(tmp_path, sentences):
    lines = "".join(f"__label__{words[0][0]} {' '.join(words)}\n" for words in sentences)
    (tmp_path / "t").write_text(lines)
    how = {"minn": 2, "maxn": 4, "bucket": 5000, "dim": 8, "thread": 12, "verbose": 0}
    theirs = fasttext.train_supervised(str(tmp_path / "t"), **how)
    theirs.quantize(cutoff=300)
    theirs.save_model(str(tmp_path / "m.ftz"))
    wv.load(tmp_path / "m.ftz").save(tmp_path / "m.wv")
    np.testing.assert_allclose(
        wv.load(tmp_path / "m.wv")["animalzq"], theirs["animalzq"], atol=1e-6
    )
