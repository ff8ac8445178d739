"""Random records give the same corpus however they are written, and by whichever way they come."""

import bz2
import csv
import gzip
import io
import lzma
import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

import wordvec as wv

COMPRESSIONS = [
    bytes,
    gzip.compress,
    bz2.compress,
    lzma.compress,
    lambda data: pa.compress(data, "zstd", asbytes=True),
]
WORDS = st.sampled_from(
    ["red", "Fox", "é", "a,b", "c;d", "e|f", '"', "it's", "7", "#x", "\n", "\t"]
)
TEXTS = st.lists(WORDS, max_size=5).map(lambda words: " ".join(["word", *words]))
RECORDS = st.lists(st.tuples(TEXTS, st.sampled_from(["pos", "très bon"])), min_size=1, max_size=8)
LAYOUTS = st.fixed_dictionaries(
    {
        "delimiter": st.sampled_from(",;\t|"),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
        "end": st.sampled_from(["\n", "\r\n", "\r"]),
        "title": st.sampled_from([None, "Reviews", "Sales, by text; 2024"]),
        "empty": st.sampled_from([None, [], ["", "", ""]]),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
        "compress": st.sampled_from(COMPRESSIONS),
    }
)


def written(records, *, end, title, empty, encoding, compress, **dialect):
    rows = [[title]] if title else []
    for row in [("n", "Text", "kind"), *((n, *record) for n, record in enumerate(records))]:
        rows += [row] if empty is None else [empty, row]
    lines = []
    for row in rows:
        csv.writer(line := io.StringIO(), **dialect).writerow(row)
        lines.append(line.getvalue().removesuffix("\r\n") + end)
    return compress("".join(lines).encode(encoding))


@contextmanager
def as_standard_input(path):
    own = os.dup(0)
    try:
        with open(path, "rb") as file:
            os.dup2(file.fileno(), 0)
            yield "-"
    finally:
        os.dup2(own, 0)
        os.close(own)


def documents(source):
    corpus = wv.Corpus(source, column="text", label="kind", tokenizer="whitespace")
    return [(document.tokens, document.labels) for document in corpus.iter_documents()]


@settings(max_examples=300)
@given(RECORDS, LAYOUTS)
def test_a_file_standard_input_and_a_frame_give_the_same_corpus(records, layout):
    expected = [(text.split(), [label]) for text, label in records]
    frame = pd.DataFrame(records, columns=["Text", "kind"])
    assert documents(frame) == documents(pl.from_pandas(frame)) == expected
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "records")
        path.write_bytes(written(records, **layout))
        assert documents(path) == expected
        with as_standard_input(path) as source:
            assert documents(source) == expected
