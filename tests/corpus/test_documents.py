"""A corpus keeps each document's id and labels, by every route."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import wordvec as wv

FRAME = pd.DataFrame(
    {
        "key": list("abcd"),
        "text": ["The cat", None, "a dog", "..."],
        "kind": ["pet", "x", None, "x"],
    }
)
EXPECTED = [
    ("a", ["pet"], ["the", "cat"]),
    ("b", ["x"], []),
    ("c", [], ["a", "dog"]),
    ("d", ["x"], []),
]
COLUMNS = {"column": "text", "label": "kind", "id": "key"}


@pytest.fixture(params=["csv", "jsonl", "parquet"])
def file(request, tmp_path):
    path = tmp_path / f"rows.{request.param}"
    if request.param == "jsonl":
        FRAME.to_json(path, orient="records", lines=True)
    else:
        getattr(FRAME, f"to_{request.param}")(path)
    return path


def test_a_file_keeps_them_through_pickling_and_saving(file, tmp_path):
    corpus = pickle.loads(pickle.dumps(wv.Corpus(file, **COLUMNS)))
    corpus.save(tmp_path / "saved")
    for read in corpus, wv.Corpus(tmp_path / "saved"):
        assert list(read.iter_documents()) == EXPECTED
        assert (read.labels, read.documents) == ({"x": 2, "pet": 1}, 2)


def test_a_part_of_a_cluster_has_them(file):
    from wordvec._train.cluster import worker

    held = worker.Holdings(worker.Fit("", "", "skipgram", {}, COLUMNS, 1, None), 1)
    (pieces,) = worker.divide(held, [str(file)], 2)
    worker.read(held, 0, pieces)
    assert list(held.corpora[0].iter_documents()) == EXPECTED


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: frame,
        lambda frame: frame.astype(object),
        pl.from_pandas,
        lambda frame: pa.table(frame).to_reader(1),
    ],
    ids=["pandas", "objects", "polars", "reader"],
)
def test_frames_have_them(convert):
    assert list(wv.Corpus(convert(FRAME), **COLUMNS).iter_documents()) == EXPECTED


def test_texts_take_a_label_or_several():
    corpus = wv.Corpus.from_texts(FRAME.text, labels=FRAME.kind, ids=FRAME.key)
    assert list(corpus.iter_documents()) == EXPECTED
    corpus = wv.Corpus.from_texts(["a", "b", "c"], labels=[[1, 2, 1], np.nan, 2.0])
    assert list(corpus.iter_documents()) == [(0, [1, 2], ["a"]), (1, [], ["b"]), (2, [2], ["c"])]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": ["x"]}, "differ in length, since one ends after 1"),
        ({"ids": [1, 2, 3]}, "differ in length, since one ends after 2"),
        ({"ids": ["x", "x"]}, 'documents 0 and 1 both have the id "x"'),
        ({"ids": ["x", None]}, "row 1: the row has no id"),
        ({"labels": ["x", 1]}, "another kind"),
        ({"labels": "xy"}, "one for each text"),
        ({"labels": [0.5, 1]}, "row 0: a label must be"),
    ],
)
def test_tags_that_do_not_fit_are_named(options, message):
    with pytest.raises(wv.Error, match=message):
        wv.Corpus.from_texts(["a", "b"], **options)


def test_a_repeated_id_or_a_missing_column_is_named_with_its_place(file):
    with pytest.raises(wv.DataError, match="colour"):
        _ = wv.Corpus(file, column="text", label="colour").tokens
    file.with_name("twice.csv").write_text("id,text\n7,a\n7,b\n")
    with pytest.raises(wv.DataError, match=r"twice.csv, line 3: .* both have the id"):
        _ = wv.Corpus(file.with_name("twice.csv"), column="text", id="id").tokens
