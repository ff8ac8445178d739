"""Subword models, and fastText's files."""
# ruff: noqa: E501

import pickle
import struct

import numpy as np
import pytest
from gensim.models.fasttext import load_facebook_vectors

import wordvec as wv

UNSEEN = ["animal77", "žluťoučký", "日本語", "x"]


@pytest.fixture(scope="module")
def model(fit, sentences):
    return fit([*sentences, ["žlutý", "日本", "aaaaaaaa", "</s>"]], wv.FastText, buckets=5000)


@pytest.fixture(scope="module")
def tiny_file(fit, tmp_path_factory):
    path = tmp_path_factory.mktemp("fasttext") / "tiny.bin"
    fit([["ab", "cd", "ef"]] * 5, wv.FastText, dim=2, buckets=7).save(path, format="fasttext")
    return path


def test_the_worked_ngrams(fit):
    trigrams = fit([["where", "else"]], wv.FastText, maxn=3)
    assert trigrams.ngrams("where") == ["<wh", "whe", "her", "ere", "re>"]
    short = fit([["where", "else"]], wv.FastText, minn=1, maxn=2)
    assert short.ngrams("ab") == ["<a", "a", "ab", "b", "b>"]
    with pytest.raises(wv.DataError, match="only FastText"):
        fit([["where", "else"]]).ngrams("where")


@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
@pytest.mark.parametrize("loss", ["negative", "hierarchical", "softmax"])
def test_an_unseen_word_lands_in_its_topic(fit, sentences, topics, architecture, loss):
    v = fit(sentences, wv.FastText, architecture=architecture, loss=loss, threads=2)
    assert "animal77" not in v
    assert {word for word, _ in v.similar("animal77", k=20)} == set(topics[0])
    assert v.similarity("animal77", "animal1") > v.similarity("animal77", "colour1") + 0.3


def test_a_word_without_ngrams_is_zeros(fit, sentences):
    v = fit(sentences, wv.FastText, minn=5)
    assert not v["q"].any()
    assert v.similarity("q", "animal1") == 0
    with pytest.raises(wv.UnknownWordError):
        v[3]


def test_the_native_file_keeps_unseen_words_and_only_buckets_in_use(fit, sentences, tmp_path):
    v, path = fit(sentences, wv.FastText), tmp_path / "model.wv"
    v.save(path)
    assert v.settings["buckets"] == 2_000_000
    assert path.stat().st_size < 30_000
    for copy in wv.load(path), pickle.loads(pickle.dumps(v)):
        assert copy[UNSEEN].tobytes() == v[UNSEEN].tobytes()


def test_our_file_gives_our_vectors_here_and_in_gensim(model, tmp_path):
    model.save(tmp_path / "model.bin", format="fasttext")
    words = [word for word in model.words if word != "</s>"] + UNSEEN
    for other in wv.load(tmp_path / "model.bin"), load_facebook_vectors(tmp_path / "model.bin"):
        np.testing.assert_allclose(other[words], model[words], atol=1e-5)


def test_fasttext_itself_loads_our_file(model, fit, sentences, tmp_path):
    fasttext = pytest.importorskip("fasttext", reason="needs the package fasttext-wheel")
    for v in model, fit(sentences, loss="hierarchical"):
        v.save(tmp_path / "model.bin", format="fasttext")
        theirs = fasttext.load_model(str(tmp_path / "model.bin"))
        words = list(v.words) + (UNSEEN if v is model else [])
        np.testing.assert_allclose([theirs[word] for word in words], v[words], atol=1e-5)


# File, shape, and the first numbers of a known and an unseen word, as gensim or fastText give them.
PUBLISHED = [
    ("lee_fasttext.bin", (1762, 10), "the", [-0.659922, 0.209662], "rejection", [-0.219295, -0.537785]),
    ("non_ascii_fasttext.bin", (171, 2), "který", [-0.992111, 1.49967], "žluťoučký", [-0.051146, 0.135345]),
    ("cp852_fasttext.bin", (171, 2), "ji", [-0.791319, 1.96047], "rejection", [-0.477439, 1.29068]),
    ("cp852_fasttext.bin", (171, 2), "kter\udcec", [-0.908113, 1.64111], "rejection", [-0.477439]),
    ("lee_fasttext_new.bin", (1763, 10), "the", [-0.330222, -0.31812], "rejection", [-0.49112, -0.131228]),
    ("crime-and-punishment.bin", (291, 5), "и", [-0.111888, 0.121349], "хозяюшка", [0.0423552, -0.000279]),
    ("crime-and-punishment.bin", (291, 5), "</s>", [0.196481, 0.148838], "хозяюшка", [0.0423552]),
    ("toy-model.bin", (22, 5), "the", [0.0688109, 0.26619], "rejection", [0.0695353, 0.108967]),
    ("toy-model.bin.gz", (22, 5), "the", [0.0688109, 0.26619], "rejection", [0.0695353, 0.108967]),
    ("pang_lee_polarity_fasttext.bin", (1694, 100), "the", [0.00306746, 0.00568879], "zzzz", [0, 0]),
]  # fmt: skip


@pytest.mark.parametrize("case", PUBLISHED, ids=lambda case: case[0])
def test_files_that_fasttext_wrote(shared, case):
    name, shape, known, known_start, unseen, unseen_start = case
    v = wv.load(shared / "data" / "formats" / name)
    assert (v.matrix.shape, known in v, unseen in v) == (shape, True, False)
    assert v[known][: len(known_start)] == pytest.approx(known_start, abs=1e-5)
    assert v[unseen][: len(unseen_start)] == pytest.approx(unseen_start, abs=1e-5)


@pytest.mark.parametrize("name", ["lee_fasttext", "crime-and-punishment", "toy-model"])
def test_every_word_matches_fasttexts_own_export(shared, name):
    whole, export = (
        wv.load(shared / "data" / "formats" / f"{name}.{end}") for end in ("bin", "vec")
    )
    np.testing.assert_allclose(whole[list(export.words)], export.matrix, atol=1e-4)


def test_a_file_cut_at_any_byte_is_an_error(tiny_file, tmp_path):
    data, path = tiny_file.read_bytes(), tmp_path / "cut.bin"
    for end in range(len(data)):
        path.write_bytes(data[:end])
        with pytest.raises(wv.DataError):
            wv.load(path)


@pytest.mark.parametrize(
    ("offset", "patch", "message"),
    [
        (4, struct.pack("<i", 13), "newer"),
        (8, struct.pack("<i", 2**31 - 1), "out of range"),
        (40, struct.pack("<i", 2**31 - 1), "wrong shape"),
        (64, struct.pack("<2i", 2**31 - 1, 2**31 - 1), "damaged|cut off"),
        (84, struct.pack("<q", 0), "pruned dictionary but is not quantised"),
        (128, b"\x01", "damaged"),
        (145, struct.pack("<f", float("nan")), "not finite"),
    ],
)
def test_what_the_file_cannot_hold_is_refused(tiny_file, tmp_path, offset, patch, message):
    data = bytearray(tiny_file.read_bytes())
    data[offset : offset + len(patch)] = patch
    (tmp_path / "bad.bin").write_bytes(data)
    with pytest.raises(wv.DataError, match=message):
        wv.load(tmp_path / "bad.bin")


@pytest.mark.parametrize(("quantised", "message"), [(0, "not quantised"), (1, "damaged")])
def test_the_flag_after_a_pruned_index_tells_a_quantised_model(
    tiny_file, tmp_path, quantised, message
):
    data = bytearray(tiny_file.read_bytes())
    data[84:92] = struct.pack("<q", 1)
    data[128:129] = struct.pack("<2iB", 1 - quantised, 0, quantised)
    (tmp_path / "pruned.bin").write_bytes(data)
    with pytest.raises(wv.DataError, match=message):
        wv.load(tmp_path / "pruned.bin")


def test_gensim_reads_our_file_with_a_count_of_zero(tmp_path):
    wv.Vectors(["a", "b"], np.eye(2), counts=[3, 0]).save(tmp_path / "zero.bin", format="fasttext")
    np.testing.assert_array_equal(
        load_facebook_vectors(tmp_path / "zero.bin")[["a", "b"]], np.eye(2)
    )


def test_gensim_reads_our_file_of_a_model_with_buckets_but_no_ngrams(tiny_file, tmp_path):
    data, path = bytearray(tiny_file.read_bytes()), tmp_path / "model.bin"
    data[48:52] = struct.pack("<i", 0)  # maxn
    path.write_bytes(data)
    v = wv.load(path)
    v.save(path, format="fasttext")
    np.testing.assert_array_equal(load_facebook_vectors(path)[list(v.words)], v.matrix)


def test_ngram_lengths_must_be_in_order():
    with pytest.raises(wv.SettingError, match="minn=5 is above maxn=3"):
        wv.FastText(minn=5, maxn=3)


@pytest.mark.parametrize(("architecture", "lr"), [("skipgram", 0.025), ("cbow", 0.05)])
def test_the_default_rate_follows_the_architecture(fit, sentences, architecture, lr):
    chosen = fit(sentences, wv.FastText, architecture=architecture, threads=1)
    given = fit(sentences, wv.FastText, architecture=architecture, lr=lr, threads=1)
    assert chosen.settings["lr"] == lr
    assert np.array_equal(chosen.matrix, given.matrix)
