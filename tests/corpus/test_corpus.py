"""Sources of text: what is read from them, and what is refused."""

import bz2
import gzip
import lzma
import sys
import zipfile
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import wordvec as wv

token_lists = st.lists(st.lists(st.sampled_from("abcdé"), max_size=12), max_size=8).filter(any)


@pytest.fixture
def write(tmp_path):
    def write(content, name="corpus.txt"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
        return path

    return write


def tokens_per_epoch(vectors):
    return [epoch.tokens for epoch in vectors.history]


def test_the_worked_sentence_has_26_pairs():
    pairs = list(
        wv.Corpus([["we", "sat", "on", "the", "bank", "of", "the", "river"]]).pairs(window=2)
    )
    assert len(pairs) == 26
    assert [context for centre, context in pairs if centre == "bank"] == ["on", "the", "of", "the"]


@given(token_lists, st.integers(1, 4))
def test_counts_and_pairs_match_plain_python(lines, window):
    corpus = wv.Corpus(lines)
    counts = Counter(word for line in lines for word in line)
    assert list(corpus.counts.items()) == sorted(counts.items(), key=lambda c: (-c[1], c[0]))
    assert (corpus.tokens, corpus.lines) == (counts.total(), sum(map(bool, lines)))
    assert list(corpus.pairs(window=window)) == [
        (centre, context)
        for line in lines
        for i, centre in enumerate(line)
        for j, context in enumerate(line)
        if 0 < abs(i - j) <= window
    ]


def test_a_generator_is_read_once_and_fully_trained(fit):
    lines = [["a", "b", "c"], ["b", "c"], ["c", "a"]]
    generator = (line for line in lines)
    vectors = fit(generator)
    assert tokens_per_epoch(vectors) == [7, 7]
    assert_array_equal(vectors.matrix, fit(lines).matrix)
    with pytest.raises(wv.DataError, match="no sentences"):
        fit(generator)


def test_a_corpus_serves_many_fits(fit, sentences):
    corpus = wv.Corpus(iter(sentences))
    assert len(fit(corpus, max_vocab=10)) == 10
    assert_array_equal(fit(corpus, wv.CBOW).matrix, fit(sentences, wv.CBOW).matrix)


def test_a_list_of_strings_is_taken_for_paths(fit):
    with pytest.raises(wv.FileError, match=r"red fox.*from_texts"):
        fit(["red fox", "blue owl"])


def test_a_missing_file_is_named(fit, tmp_path):
    with pytest.raises(wv.FileError, match=r"absent\.txt") as caught:
        fit(tmp_path / "absent.txt")
    assert isinstance(caught.value, OSError)


@pytest.mark.parametrize("source", [[{"text": "hi"}], 7, None, [["a", "b"], "c d"]], ids=repr)
def test_a_wrong_shape_shows_the_right_one(fit, source):
    with pytest.raises(wv.InputTypeError, match="list") as caught:
        fit(source)
    assert isinstance(caught.value, TypeError)


@pytest.mark.parametrize("wrap", [str, lambda t: [t], lambda t: [{"text": t}], lambda t: [[[t]]]])
def test_a_huge_input_is_not_echoed(fit, wrap):
    with pytest.raises(wv.Error) as caught:
        fit(wrap("red fox " * 100_000))
    assert len(str(caught.value)) < 1000


def test_untokenised_sentences_warn():
    with pytest.warns(wv.WordvecWarning, match="untokenised"):
        assert wv.Corpus([["red fox runs"], ["blue owl sits"]]).tokens == 2


def test_a_bad_token_is_located(fit):
    with pytest.raises(wv.InputTypeError, match=r"sentence 0\b") as caught:
        fit([["a", None]])
    assert caught.match(r"(position|token) 1\b")


def test_the_iterators_own_exception_passes_through(fit):
    error = LookupError("the database went away")

    def source():
        yield ["a", "b"]
        raise error

    with pytest.raises(LookupError) as caught:
        fit(source())
    assert caught.value is error


def test_a_sentence_has_no_length_limit(fit):
    assert tokens_per_epoch(fit([[f"w{i % 50}" for i in range(12_000)]])) == [12_000, 12_000]


@pytest.mark.parametrize("text", [b"a b c", b"a b\r\n\r\nc\r\n", b"\xef\xbb\xbf a\tb  c \n\n"])
def test_line_ends_and_spaces_make_no_words(fit, write, text):
    vectors = fit(write(text))
    assert list(vectors.words) == ["a", "b", "c"]
    assert tokens_per_epoch(vectors) == [3, 3]


def test_words_are_kept_byte_for_byte(write):
    words = [b"5\xc2\xa0kg", b"ab\xc3", b"ab\xc4", "é".encode() * 400, b"<unk>", b"</s>"]
    counts = wv.Corpus(write(b" ".join(words)), encoding="bytes").counts
    assert [word.encode("utf-8", "surrogateescape") for word in counts] == sorted(words)


@pytest.mark.parametrize("threads", [1, 2, 16])
def test_each_token_is_trained_once_on_any_threads(fit, write, threads):
    vectors = fit(write(b"a b c d e f\ng\nh\n"), threads=threads)
    assert tokens_per_epoch(vectors) == [8, 8]
    assert vectors.counts.tolist() == [1] * 8


@pytest.mark.skipif(sys.platform != "linux", reason="reads each thread's time from /proc")
def test_one_huge_line_keeps_both_threads_busy_in_bounded_memory(python, write):
    line = b"".join(b"word%05d " % (i % 500) for i in range(2000))
    printed = python(
        """
        from pathlib import Path

        def peak_bytes():
            return 1024 * int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])

        def report(epoch):
            stats = [(task / "stat").read_text() for task in Path("/proc/self/task").iterdir()]
            ticks = sorted(int(stat.rpartition(")")[2].split()[11]) for stat in stats[1:])
            print(epoch.tokens, peak_bytes() - before, *ticks[-2:])

        before = peak_bytes()
        wv.SkipGram(dim=32, epochs=1, sample=0).fit(sys.argv[1], threads=2, on_epoch=report)
        """,
        write(line * 3000),
        OPENBLAS_NUM_THREADS=1,
    )
    tokens, growth, second_busiest, busiest = map(int, printed.split())
    assert tokens == 6_000_000
    assert growth < len(line) * 3000
    assert second_busiest > busiest / 4


def two_gzip_members(text):
    return gzip.compress(text[:1001]) + gzip.compress(text[1001:])


@pytest.mark.parametrize(
    "pack", [bytes, gzip.compress, two_gzip_members, bz2.compress, lzma.compress]
)
def test_a_file_trains_like_the_list(fit, write, sentences, corpus_file, pack):
    from_file, from_list = fit(write(pack(corpus_file.read_bytes()))), fit(sentences)
    assert list(from_file.words) == list(from_list.words)
    assert_array_equal(from_file.matrix, from_list.matrix)


def test_a_folder_and_a_list_of_paths_train_like_one_file(fit, write, corpus_file):
    lines = corpus_file.read_bytes().splitlines()
    second = write(b"\n".join(lines[700:]), "my data/ü.txt")
    first = write(b"\n".join(lines[:700]), "my data/a.txt")
    write(b"not for reading", "my data/.hidden")
    expected = fit(str(corpus_file)).matrix
    assert_array_equal(fit(first.parent).matrix, expected)
    assert_array_equal(fit([str(first), second]).matrix, expected)


@pytest.mark.parametrize("kept", [5, 1000, -1])
def test_cut_off_gzip_is_an_error(fit, write, corpus_file, kept):
    with pytest.raises(wv.DataError, match=r"cut\.gz.*cut off"):
        fit(write(gzip.compress(corpus_file.read_bytes())[:kept], "cut.gz"))


def test_a_zip_of_one_file_is_read(corpus_file, tmp_path):
    with zipfile.ZipFile(tmp_path / "corpus.zip", "w") as archive:
        archive.write(corpus_file)
    assert wv.Corpus(tmp_path / "corpus.zip").counts == wv.Corpus(corpus_file).counts


def test_a_binary_file_is_an_error(fit, write):
    with pytest.raises(wv.DataError, match=r"line 2.*binary"):
        fit(write(b"a b\nc\0d"))
