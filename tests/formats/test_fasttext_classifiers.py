"""fastText's classifiers run here as they do there, and ours there as they do here."""

import numpy as np
import pytest

import wordvec as wv
from wordvec.compat import fasttext as adapter

SETTINGS = {"dim": 7, "epoch": 20, "lr": 0.5, "minn": 1, "maxn": 3, "wordNgrams": 2, "bucket": 3000}
HOW = {"thread": 1, "verbose": 0}
TEXTS = ["é1 é2 a3", "日本1\tunseen", "", "__label__a c1 c1 c1", "a1 </s> b1", "zzz"]


@pytest.fixture(scope="module")
def fasttext():
    return pytest.importorskip("fasttext", reason="needs the package fasttext-wheel")


@pytest.fixture(scope="module")
def lines(tmp_path_factory):
    rng = np.random.default_rng(0)
    labels = rng.permutation(np.repeat(["a", "b", "c", "é", "日本"], [100, 100, 200, 200, 400]))
    path = tmp_path_factory.mktemp("labelled") / "train.txt"
    words = lambda label: " ".join(f"{label}{n}" for n in rng.integers(90, size=4))  # noqa: E731
    path.write_text("".join(f"__label__{label} {words(label)} any\n" for label in labels), "utf-8")
    return str(path)


def assert_same_answers(ours, theirs):
    for text in TEXTS:
        own = dict(zip(*ours.predict(text, k=-1), strict=True))
        expected = {label: share for share, label in theirs.f.predict(text + "\n", -1, 0, "strict")}
        assert own == pytest.approx(expected, abs=1e-4)
        assert list(ours.predict(text)[0]) == theirs.predict([text])[0][0]
        np.testing.assert_allclose(
            ours.get_sentence_vector(text), theirs.get_sentence_vector(text), atol=1e-5
        )


@pytest.mark.parametrize("loss", ["softmax", "hs", "ns", "ova"])
def test_their_files_give_their_answers(fasttext, lines, loss, tmp_path):
    path = str(tmp_path / "model")
    theirs = fasttext.train_supervised(lines, loss=loss, **SETTINGS, **HOW)
    for is_small in False, True:
        if is_small:
            theirs.quantize(cutoff=600 * (loss != "ns"), qnorm=loss == "hs")
        theirs.save_model(path)
        ours = adapter.load_model(path)
        assert_same_answers(ours, theirs)
        assert (ours.labels, ours.words, ours.is_quantized()) == (
            theirs.labels,
            theirs.get_words(),
            is_small,
        )
        assert ours.test(lines) == pytest.approx(theirs.test(lines))
        np.testing.assert_allclose(wv.load(path)[ours.words[9]], theirs[ours.words[9]], atol=1e-5)


@pytest.mark.parametrize("loss", ["softmax", "hs", "ns", "ova"])
def test_our_files_give_them_our_answers(fasttext, lines, loss, tmp_path):
    path = str(tmp_path / "model")
    ours = adapter.train_supervised(lines, loss=loss, **SETTINGS, **HOW)
    for model in ours.wordvec, ours.wordvec.quantize("25kB"):
        model.save(path, format="fasttext")
        assert_same_answers(adapter.FastText._FastText(model=model), fasttext.load_model(path))


@pytest.mark.filterwarnings("ignore::wordvec.WordvecWarning")
def test_the_adapter_serves_word_vectors_and_names_what_it_lacks(lines, tmp_path):
    adapter.train_unsupervised(lines, dim=4, bucket=99, **HOW).save_model(tmp_path / "m")
    model = adapter.load_model(tmp_path / "m")
    assert (model["unseen"].shape, model.dim, len(model.get_nearest_neighbors("any", k=3))) == (
        (4,),
        4,
        3,
    )
    with pytest.raises(ValueError, match="supervised"):
        model.predict("any")
    with pytest.raises(AttributeError, match="adapter has no get_subwords"):
        model.get_subwords("any")
    with pytest.raises(wv.SettingError, match="autotuneMetric"):
        adapter.train_supervised(
            lines, autotuneValidationFile=lines, autotuneMetric="recallAtPrecision:30"
        )
