"""Static sentence models, against model2vec, and rated sentence pairs."""

import csv
import pickle

import numpy as np
import pytest
import scipy.stats
from model2vec import StaticModel
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

import wordvec as wv

TOKENS = ["[UNK]", "a", "red", "fox", "owl", "##es", "##s", ",", "cafe", "."]
TEXTS = ["A red fox, owls.", "Foxes\tat  the CAFÉ", "red " * 700 + "owl " * 50, "a,a\x00 ☃ a"]


@pytest.fixture(params=["plain", "weighted", "mapped"])
def model(request, tmp_path):
    rng = np.random.default_rng(1)
    ids = {token: at for at, token in enumerate(TOKENS)}
    tokenizer = Tokenizer(models.WordPiece(ids, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    options = {
        "plain": {"max_length": None},
        "weighted": {"weights": rng.random(10), "normalize": True},
        "mapped": {"token_mapping": rng.integers(0, 10, 10), "max_length": 3},
    }[request.param]
    theirs = StaticModel(rng.standard_normal((10, 6), np.float32), tokenizer, **options)
    theirs.save_pretrained(tmp_path / "static")
    return theirs, wv.load(tmp_path / "static")


def test_embeddings_equal_model2vecs_also_after_saving(model, tmp_path):
    theirs, ours = model
    ours.save(tmp_path / "a.wv")
    ours.save(tmp_path / "again", format="sentence-transformers")
    copies = [wv.load(tmp_path / "a.wv"), wv.load(tmp_path / "again")]
    reordered = ours.subset(TOKENS[::-1])
    for v in ours, *copies, reordered, pickle.loads(pickle.dumps(ours)):
        assert v.embed(TEXTS) == pytest.approx(theirs.encode(TEXTS), abs=1e-5)
    assert ours.tokenize("Foxes") == ["fox", "##es"]
    with pytest.warns(wv.WordvecWarning, match="2 of 2"):
        assert not ours.embed([None, "zebra"]).any()


@pytest.mark.usefixtures("model")
@pytest.mark.parametrize("name", ["model.safetensors", "tokenizer.json", "config.json"])
def test_a_cut_file_is_named(name, tmp_path):
    file = tmp_path / "static" / name
    file.write_bytes(file.read_bytes()[:20])
    with pytest.raises(wv.DataError, match="static is damaged"):
        wv.load(file.parent)


def test_exported_words_are_not_cut_short(tmp_path):
    v, text = wv.Vectors(["a", "b"], np.eye(2)), "a " * 600 + "b " * 1800
    v.save(tmp_path, format="sentence-transformers")
    for embed in wv.load(tmp_path).embed, StaticModel.from_pretrained(tmp_path).encode:
        assert embed([text])[0] == pytest.approx([0.25, 0.75])


@pytest.mark.usefixtures("model")
def test_a_model_of_sentence_transformers_stays_one_or_is_refused(tmp_path):
    folder = tmp_path / "static"
    (folder / "config.json").unlink()
    ours = wv.load(folder)
    ours.save(tmp_path / "again", format="sentence-transformers")
    assert wv.load(tmp_path / "again").embed(TEXTS) == pytest.approx(ours.embed(TEXTS), abs=1e-6)
    for name in "truncate_dim", "default_prompt_name":
        (folder / "config_sentence_transformers.json").write_text(f'{{"{name}": 2}}')
        with pytest.raises(wv.DataError, match=name):
            wv.load(folder)
    (tmp_path / "again/modules.json").write_text('[{"type": "models.Dense"}]')
    with pytest.raises(wv.DataError, match="Dense"):
        wv.load(tmp_path / "again")


def test_rated_sentences_score_as_scipy_has_it_and_noise_as_noise(sentences, fit, tmp_path):
    v = fit(sentences)
    texts = ["# " + ", ".join(words).replace(",", " ,") for words in sentences[:400]]
    a, b = v.embed(texts[::2]), v.embed(texts[1::2])
    cosines = (a * b).sum(1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)
    noise = np.random.default_rng(1).random(200)
    for ratings, is_real in (noise + cosines, True), (noise, False):
        with open(path := tmp_path / "pairs.csv", "w", newline="") as file:
            csv.writer(file).writerows(zip(texts[::2], texts[1::2], ratings, strict=True))
        report = wv.evaluate.sentences(v, path)
        assert report.spearman == pytest.approx(scipy.stats.spearmanr(cosines, ratings)[0], 0, 1e-3)
        assert (report.scored, report.interval[0] > 0) == (200, is_real)
