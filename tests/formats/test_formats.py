"""Vector files: odd and broken ones, round trips, and the files of other programs."""

import bz2
import gzip
import lzma
import pickle
import struct
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import wordvec as wv

FORMATS = ["native", "word2vec", "word2vec-binary"]
pytestmark = pytest.mark.filterwarnings("error::wordvec.WordvecWarning", "ignore:too little text")


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("my data") / "vëctors"


@pytest.fixture(scope="module")
def load(path):
    def load(content, **options):
        path.unlink(missing_ok=True)  # Earlier vectors may still map the old file.
        path.write_bytes(content)
        return wv.load(path, **options)

    return load


@pytest.fixture(scope="module")
def saved(path):
    def saved(vectors, format):
        vectors.save(path, format=format)
        return path.read_bytes()

    return saved


def table(vectors):
    return dict(zip(vectors.words, vectors.matrix.tolist(), strict=True))


def assert_same(ours, theirs):
    assert list(ours.words) == list(theirs.words)
    assert_array_equal(ours.matrix.view(np.uint32), theirs.matrix.view(np.uint32))


def random_vectors(size, dim):
    matrix = np.random.default_rng(0).normal(size=(size, dim))
    return wv.Vectors([f"wörd{row}" for row in range(size)], matrix)


def test_only_ascii_white_space_separates(load):
    assert load(b"2 2\n\xc2\xa0 1 0\n5\xc2\xa0kg 0 1\n").words == ["\xa0", "5\xa0kg"]


def test_words_that_are_not_utf8_survive(load, saved):
    vectors = load(b"2 1\nab\xc3 1\nab\xc4 2\n")
    assert (vectors["ab\udcc3"], vectors["ab\udcc4"]) == (1, 2)
    assert saved(vectors, "word2vec") == b"2 1\nab\xc3 1.0\nab\xc4 2.0\n"


def test_words_with_spaces_warn_once(load):
    with pytest.warns(wv.WordvecWarning, match="line 2.*red fox") as caught:
        vectors = load(b"2 2\nred fox 1 0\nrow 7 0 1\n")
    assert (table(vectors), len(caught)) == ({"red fox": [1, 0], "row 7": [0, 1]}, 1)


def test_the_first_duplicate_wins(load):
    with pytest.warns(wv.WordvecWarning, match='duplicate.*"x"') as caught:
        vectors = load(b"3 1\nx 1\nx 2\ny 3\n")
    assert (table(vectors), len(caught)) == ({"x": [1], "y": [3]}, 1)


@pytest.mark.parametrize(
    ("word", "format", "shown"),
    [
        ("a\nb", "word2vec", r"a\\nb"),
        ("a ", "word2vec", '"a "'),
        ("a b", "word2vec-binary", "a b"),
        ("\na", "word2vec-binary", r"\\na"),
    ],
)
def test_a_word_that_a_format_cannot_hold_is_named(load, saved, tmp_path, word, format, shown):
    vectors = wv.Vectors(["fine", word], np.eye(2))
    with pytest.raises(wv.DataError, match=shown):
        vectors.save(tmp_path / "out", format=format)
    assert list(tmp_path.iterdir()) == []
    assert_same(load(saved(vectors, "native")), vectors)


@pytest.mark.parametrize("format", FORMATS)
def test_odd_words_and_numbers_come_back_bit_for_bit(load, saved, format):
    words = ["é" * 400, "<unk>", "</s>", "", "7", "ab\udcc3", "\0"]
    vectors = wv.Vectors(words, [[1e-30, -0.0, 0.1, 1e-45, 3e38]] * len(words))
    assert_same(load(saved(vectors, format)), vectors)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("shape", [(1, 1), (3, 2), (5000, 1), (9000, 100), (2, 150_000)], ids=str)
def test_round_trip(load, saved, format, shape):
    vectors = random_vectors(*shape)
    assert_same(load(saved(vectors, format)), vectors)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("codec", [gzip, bz2, lzma], ids=lambda codec: codec.__name__)
def test_compression_is_told_by_content(load, saved, format, codec):
    vectors = random_vectors(50, 3)
    packed = codec.compress(saved(vectors, format))
    assert_same(load(packed), vectors)
    with pytest.raises(wv.DataError, match="cut off"):
        load(packed[:-20])


@pytest.mark.parametrize("header", [b"", b"2 2\n"])
@pytest.mark.parametrize(
    "change",
    [
        lambda text: text,
        lambda text: b"\xef\xbb\xbf" + text,
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: text.replace(b"\n", b" \n") + b"  ",
        lambda text: text.replace(b" ", b"\t"),
        lambda text: text.replace(b" ", b"  "),
        lambda text: b"\n" + text.replace(b"\n", b"\n\n") + b"\n\n",
        gzip.compress,
    ],
)
def test_text_however_it_was_saved(load, header, change):
    assert table(load(change(header + b"u 1 2\nv 3 4"))) == {"u": [1, 2], "v": [3, 4]}


def test_two_integers_are_a_header_unless_told_otherwise(load):
    assert table(load(b"1 1\n7 3\n")) == {"7": [3]}
    assert table(load(b"1 1\n7 3\n", header=False)) == {"1": [1], "7": [3]}
    with pytest.raises(wv.DataError, match="header"):
        load(b"u 1\n", header=True)


def test_gloves_uncounted_last_row_is_kept(load):
    assert table(load(b"1 1\nu 1\n<unk> 2\n")) == {"u": [1], "<unk>": [2]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"3 1\nu 1\nv 2\n", "expected 3, found 2"),
        (b"1 1\nu 1\nv 2\n", "expected 1, found 2"),
        (b"1 1\n<unk> 1\nv 2\n", "expected 1, found 2"),
        (b"1 1\nu \0\0\0\0v \0\0\0\0", "expected 1, found 2"),
        (b"2 2\nu 1 2\nv 3\n", "line 3: expected 2 numbers"),
        (b"u 1 2\n\nv 3\n", "line 3: expected 2 numbers"),
        (b"2 2\nu 1 2\nv nan 4\n", "line 3.*NaN"),
        (b"2 2\nu 1 2\nv 3 1e99\n", "line 3.*finite"),
        (b"2 2\nu 1 2\nv 1,5 4\n", 'line 3: "1,5"'),
        (b"2 2\nu 1 2\nv 3-4\n", "line 3"),
        (b"2 1\nu 1,50\nv 2,50\n", 'line 2: "1,50"'),
        (b"u 1,5 2\n", "line 1.*set header.*1,5"),
        (b"1 2\nu 3e38 3e38\n", "line 2.*too large"),
        (b"1 1\nu " + struct.pack("<f", np.inf), "row 1.*finite"),
        (b"99999999999 300\nu 1\n", "line 2"),
        (b"1 99999999999999\nu 1\n", "line 2"),
        (b"99999999999 9999999999999999999\nu \0\0\0\0", "cut off"),
        (b"2 0\nu\nv\n", "dim 0"),
        (b"0 300\n", "no vectors"),
        (b"", "empty"),
        (b"1 2 3\r4 5\r", "line 2: the row has 2 cell"),
        (b"\n<!DOCTYPE html>\n<html>", "HTML"),
        (pickle.dumps({"u": [1.0]}, protocol=4), "pickle.*save_word2vec_format"),
        (struct.pack("<3i", 793712314, 12, 100), "fastText"),
        ("u 1 2\n".encode("utf-16-le"), "UTF-16.*encoding"),
        (b"we sat on the bank\n", "no vector file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_fault(load, content, message):
    with pytest.raises(wv.DataError, match=f"vëctors.*{message}"):
        load(content)


def test_line_numbers_hold_deep_in_a_large_file(load):
    rows = b"".join(b"w%d%s\n" % (row, b" 0.12345678" * 20) for row in range(50_000))
    with pytest.raises(wv.DataError, match="line 50001:"):
        load(rows + b"short 1\n")


@pytest.mark.parametrize("end", [b"", b"\n"])
@pytest.mark.parametrize("floats", [b"\n  ? \n\n\xbf", b"1\n\0?2 3@", b"333?fff?"])
def test_binary_with_and_without_line_feeds(load, end, floats):
    vectors = load(b"2 2\nu " + floats + end + b"v " + floats + end)
    assert (vectors.words, vectors.matrix.tobytes()) == (["u", "v"], floats * 2)


@pytest.mark.parametrize("format", ["native", "word2vec-binary"])
def test_a_file_cut_anywhere_is_an_error(load, saved, format):
    content = saved(random_vectors(3, 4), format)
    optional_line_feed = format == "word2vec-binary"
    for length in range(len(content) - optional_line_feed):
        with pytest.raises(wv.DataError):
            load(content[:length])


@pytest.mark.parametrize("format", FORMATS)
@given(data=st.data())
def test_a_changed_byte_gives_an_error_or_usable_vectors(load, saved, format, data):
    content = bytearray(saved(random_vectors(4, 3), format))
    content[data.draw(st.integers(0, len(content) - 1))] ^= data.draw(st.integers(1, 255))
    try:
        with warnings.catch_warnings(action="ignore"):
            vectors = load(content)
    except wv.DataError:
        return
    assert format != "native", "the checksum covers every byte"
    assert np.isfinite(vectors.matrix).all()


def test_the_native_format_keeps_everything(load, saved, fit, sentences):
    trained = fit(sentences)
    content = saved(trained, "native")
    for copy in load(content), pickle.loads(pickle.dumps(trained)):
        assert_same(copy, trained)
        assert_array_equal(copy.context, trained.context)
        assert_array_equal(copy.counts, trained.counts)
        assert (copy.settings, copy.history) == (trained.settings, trained.history)
        assert copy.similar("animal1") == trained.similar("animal1")
        assert saved(copy, "native") == content


def test_integer_keys_stay_integers_only_in_the_native_format(load, saved):
    vectors = wv.Vectors([2**63, 5], np.eye(2))
    assert load(saved(vectors, "native")).words == [2**63, 5]
    assert load(saved(vectors, "word2vec")).words == [str(2**63), "5"]


def test_a_file_of_format_version_1_still_loads():
    vectors = wv.load(Path(__file__).parents[1] / "data" / "version-1.wv")
    assert dict(zip(vectors.words, vectors.counts, strict=True)) == {"the": 40, "bank": 20, "é": 20}
    assert (vectors.settings["model"], vectors.history[-1].tokens) == ("skipgram", 80)
    assert_allclose(vectors["é"], [1.1625098, 0.5216728], rtol=1e-6)
    assert_allclose(vectors.context[0], [-1.0024624, -0.68150026], rtol=1e-6)
    assert vectors.similar(vectors["é"], k=1) == [("é", pytest.approx(1))]


def test_a_newer_format_version_asks_for_an_upgrade(load, saved):
    content = saved(random_vectors(2, 2), "native")
    with pytest.raises(wv.DataError, match=r"version 3.*upgrade"):
        load(content.replace(rb"\"version\":2", rb"\"version\":3"))


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX limits and renaming")
@pytest.mark.parametrize("format", FORMATS)
def test_a_failed_write_leaves_the_old_file(python, tmp_path, format):
    old, path = random_vectors(3, 2), tmp_path / "model"
    old.save(path)
    code = """
        import resource, numpy as np
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
        try:
            wv.Vectors(range(1000), np.ones((1000, 50))).save(sys.argv[1], format=sys.argv[2])
        except wv.FileError as error:
            print(error)
    """
    assert "cannot write" in python(code, path, format)
    assert list(tmp_path.iterdir()) == [path]
    mapped = wv.load(path)
    random_vectors(9, 9).save(path, format=format)
    assert_same(mapped, old)


def test_a_missing_file_and_an_unknown_format(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        wv.load(tmp_path / "absent")
    with pytest.raises(wv.SettingError, match="word2vec-binary"):
        random_vectors(2, 2).save(tmp_path / "out", format="bin")


@pytest.mark.parametrize(
    ("words", "matrix", "message"),
    [
        (["a", "a"], np.eye(2), '"a".*distinct'),
        (["a", 1], np.eye(2), "integers"),
        (["a"], np.eye(2), "1 words but 2 rows"),
        (["a", "b"], [[1, 0], [0, np.nan]], '"b".*NaN'),
        (["a"], np.empty((1, 0)), "dim is 0"),
        ([], np.empty((0, 2)), "no words"),
    ],
)
def test_vectors_that_no_file_could_hold_are_refused(words, matrix, message):
    with pytest.raises(wv.Error, match=message):
        wv.Vectors(words, matrix)


@pytest.mark.parametrize("binary", [False, True])
def test_gensim_reads_our_files_and_we_read_its(fit, sentences, tmp_path, binary):
    models = pytest.importorskip("gensim.models")
    ours, path = fit(sentences, dim=20), tmp_path / "vectors"
    ours.save(path, format="word2vec-binary" if binary else "word2vec")
    theirs = models.KeyedVectors.load_word2vec_format(str(path), binary=binary)
    assert theirs.index_to_key == ours.words
    assert_array_equal(theirs.vectors, ours.matrix)
    theirs.save_word2vec_format(str(path), binary=binary)
    assert_same(wv.load(path), ours)


@pytest.mark.parametrize("binary", [False, True])
def test_gensim_gives_the_same_neighbours(tmp_path, binary):
    models = pytest.importorskip("gensim.models")
    ours, path = random_vectors(500, 20), tmp_path / "vectors"
    ours.save(path, format="word2vec-binary" if binary else "word2vec")
    theirs = models.KeyedVectors.load_word2vec_format(str(path), binary=binary)
    for a, b, c in np.reshape(ours.words[:30], (-1, 3)).tolist():
        for found, expected in [
            (ours.similar(a), theirs.most_similar(a)),
            (ours.analogy(a, b, c, k=10), theirs.most_similar([b, c], [a])),
        ]:
            assert found == [(word, pytest.approx(score, abs=1e-5)) for word, score in expected]
