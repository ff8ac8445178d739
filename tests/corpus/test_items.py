"""Integer ids as keys, and Parquet files and data frames as sources."""

import pickle
import sys
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_array_equal

import wordvec as wv

IDS = 2**62 + 7919 * np.arange(40)


@pytest.fixture(scope="module")
def sessions():
    """3,000 sessions of 8 ids, each from one half of `IDS`."""
    rng = np.random.default_rng(0)
    return IDS[rng.integers(20, size=(3000, 8)) + 20 * rng.integers(2, size=(3000, 1))]


@pytest.fixture
def parquet(tmp_path):
    def parquet(name="data.parquet", **columns):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        pq.write_table(pa.table(columns), tmp_path / name, row_group_size=700)
        return tmp_path / name

    return parquet


def content(corpus):
    return list(corpus.counts.items()), list(corpus.pairs(window=1))


@pytest.mark.parametrize(
    "form",
    [np.asarray, np.asfortranarray, list, lambda a: a.astype("u8"), lambda a: a.astype(">i8")],
)
def test_arrays_equal_lists(sessions, form):
    corpus = wv.Corpus(form(sessions))
    assert dict(corpus.counts) == Counter(sessions.ravel().tolist())
    assert content(corpus) == content(wv.Corpus(sessions.tolist()))


def test_a_flat_array_is_one_sequence():
    assert content(wv.Corpus(np.array([5, 6, 5], "i4"))) == content(wv.Corpus([[5, 6, 5]]))


def test_ties_are_ordered_by_number_over_the_whole_range():
    ids = [10, 2**64 - 1, 9, -1, -(2**63), 0, -20]
    assert list(wv.Corpus([ids]).counts) == sorted(ids)
    assert list(wv.Corpus(np.array([[2**64 - 1, 3]], "u8")).counts) == [3, 2**64 - 1]


@pytest.mark.parametrize("trainer", [wv.SkipGram, wv.CBOW, wv.GloVe, wv.PPMI, wv.LSA, wv.NNLM])
def test_integers_come_back(sessions, trainer, tmp_path):
    trained = trainer(dim=4).fit(sessions[:300])
    trained.save(tmp_path / "items.wv")
    for vectors in (trained, wv.load(tmp_path / "items.wv")):
        assert set(vectors.words) == set(IDS.tolist())
        hits = vectors.similar(IDS[0], k=3) + vectors.analogy(*IDS[:3])
        assert {type(hit.word) for hit in hits} == {int}
        assert str(IDS[0]) not in vectors
        with pytest.raises(wv.UnknownWordError):
            vectors[0]


def test_whole_sessions_with_a_negative_exponent(fit, sessions):
    whole = {"shrink_window": False, "noise_exponent": -0.5}
    vectors = fit(sessions, window=10**9, **whole)
    assert {hit.word for hit in vectors.similar(IDS[0], k=19)} == set(IDS[1:20].tolist())
    assert_array_equal(vectors.matrix, fit(sessions, window=8, **whole).matrix)


@pytest.mark.parametrize("source", [[[1, "a"]], [["a"], [1]], [np.arange(2), ["a"]]], ids=repr)
def test_words_and_ids_do_not_mix(source):
    with pytest.raises(wv.InputTypeError, match=f"sentence {len(source) - 1} mixes"):
        wv.Corpus(source)


@pytest.mark.parametrize("token", [1.0, True, 2**64, -(2**63) - 1])
def test_what_is_no_id_is_located(token):
    with pytest.raises(wv.InputTypeError, match="sentence 0, position 1"):
        wv.Corpus([[1, token]])


@pytest.mark.parametrize("kind", ["text", "tokens", "ids"])
def test_tables_equal_the_list(parquet, sentences, sessions, kind):
    lists = {"text": sentences, "tokens": [*sentences, ["Mr. X", "y"]], "ids": sessions.tolist()}[
        kind
    ]
    cells = [" ".join(words).title() + "." for words in lists] if kind == "text" else lists
    cells = [None, *cells[:5], None, cells[0][:0], *cells[5:]]
    columns = {"n": range(len(cells)), "Body": cells}
    parquet("parts/b.parquet", Body=cells[900:])
    folder = parquet("parts/a.parquet", Body=cells[:900]).parent
    (folder / "_SUCCESS").touch()
    table = pa.table(columns)
    frames = [table, table.to_reader(), table.to_pandas(), pd.DataFrame(columns)]
    frames.append(pd.Series(cells, name="body"))
    expected = content(wv.Corpus(lists))
    for source in [parquet(**columns), parquet("no-suffix", **columns), folder, *frames]:
        assert content(wv.Corpus(source, column="body")) == expected


def test_polars_frames():
    polars = pytest.importorskip("polars")
    frame = polars.DataFrame({"text": ["A b.", None], "ids": [None, [7, None, 8]]})
    assert list(wv.Corpus(frame, column="text").counts) == ["a", "b"]
    assert list(wv.Corpus.from_texts(frame["text"]).counts) == ["a", "b"]
    assert list(wv.Corpus(frame, column="ids").counts) == [7, 8]


def test_a_parquet_corpus_is_pickled_as_its_recipe(parquet):
    corpus = wv.Corpus(
        parquet(n=[1], ids=pa.array([[2**64 - 1]], pa.list_(pa.uint64()))), column="ids"
    )
    assert list(pickle.loads(pickle.dumps(corpus)).counts) == [2**64 - 1]


@pytest.mark.parametrize("column", ["txt", None])
def test_a_missing_column_lists_the_columns(parquet, column):
    columns = {"year": [1], "speech": ["a b"]}
    for source in (parquet(**columns), pd.DataFrame(columns)):
        with pytest.raises(wv.DataError, match='"year", "speech"'):
            _ = wv.Corpus(source, column=column).tokens


def test_a_column_of_numbers_is_refused(parquet):
    with pytest.raises(wv.DataError, match=r"data\.parquet, line 1: .* holds a number"):
        _ = wv.Corpus(parquet(year=[1]), column="year").tokens


def test_a_cut_off_parquet_file_is_named(parquet):
    path = parquet(text=["a b"])
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(wv.DataError, match=r"data\.parquet"):
        _ = wv.Corpus(path).tokens


def test_the_missing_extra_is_named(parquet, monkeypatch):
    path = parquet(text=["a b"])
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(wv.MissingExtraError, match=r"\[arrow\]"):
        _ = wv.Corpus(path).tokens
