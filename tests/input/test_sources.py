"""The same text gives the same corpus from every kind of file, and a bad file names its line."""

import bz2
import csv
import gzip
import io
import json
import lzma
import subprocess
import sys
import unicodedata
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordvec as wv

TEXTS = ['The fox said "café", twice;\nthe owl | left', "Naïve owls, naïve foxes", "the end"]
WORDS = "the fox said café twice the owl left naïve owls naïve foxes the end"
COUNTS = Counter(WORDS.split())
BLOCK = 1 << 18


def zstd(data):
    """A frame of one uncompressed block, as RFC 8878 lays it out."""
    return b"\x28\xb5\x2f\xfd\x00\x58" + (len(data) << 3 | 1).to_bytes(3, "little") + data


CODECS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zst": zstd}


def table(texts=TEXTS, header=("id", "text", "year"), **dialect):
    out = io.StringIO()
    rows = [header, *((at, text, 1990) for at, text in enumerate(texts))]
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def json_lines(cells=TEXTS):
    return "".join(json.dumps({"id": at, "text": cell}) + "\n" for at, cell in enumerate(cells))


FORMATS = {"txt": "\n".join(TEXTS), "csv": table(), "jsonl": json_lines()}


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        if ".txt" not in name:
            options.setdefault("column", "text")
        corpus = wv.Corpus(path, **options)
        assert corpus.tokens
        return corpus

    return read


def test_a_list_of_texts_gives_the_counts():
    assert dict(wv.Corpus.from_texts(TEXTS).counts) == COUNTS


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("codec", [None, *CODECS])
def test_every_format_in_every_compression(read, kind, codec):
    data, name, pack = FORMATS[kind].encode(), f"a.{kind}.{codec or kind}", CODECS.get(codec, bytes)
    for content in pack(data), pack(data[:30]) + pack(data[30:]):
        corpus = read(name, content, tokenizer="words")
        assert (dict(corpus.counts), corpus.lines) == (COUNTS, 4)


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("codec", CODECS)
def test_a_cut_off_archive(read, kind, codec):
    packed = CODECS[codec](FORMATS[kind].encode())
    for content in packed[:-1], packed + packed[: len(packed) // 2]:
        with pytest.raises(wv.DataError, match=rf"a\.{kind}\.{codec}, line \d+: .*cut off"):
            read(f"a.{kind}.{codec}", content)


TABLES = {
    "semicolons": table(delimiter=";"),
    "tabs": table(delimiter="\t"),
    "sep line": "sep=;\n" + table(delimiter=";"),
    "bars": table(delimiter="|"),
    "bom": "\ufeff" + table(quoting=csv.QUOTE_ALL),
    "lf": table(lineterminator="\n"),
    "cr": table().replace("\r\n", "\r"),
    "no last line end": table().rstrip(),
    "empty rows": "\n" + table([*TEXTS, "", " "]).replace("\r\n", "\r\n\r\n,,\r\n"),
    "padded": table().replace("\r\n", ",,\r\n"),
    "letter case": table(header=("ID", " Text ", "Year")),
    "exact name wins": table(header=("TEXT", "text", "Text")),
    "nfd": unicodedata.normalize("NFD", table()),
    "utf-16": table(delimiter="\t").encode("utf-16"),
    "one column": 'text\n"' + TEXTS[0].replace('"', '""') + '"\n' + "\n".join(TEXTS[1:]),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", TABLES)
def test_tables_as_people_save_them(read, form):
    assert dict(read("a.csv", TABLES[form]).counts) == COUNTS


@pytest.mark.parametrize("title", ["Tales\n\n", "Tales,,\n", "Text\n", "Tales, 1990\n"])
def test_a_title_above_the_header(read, title):
    assert dict(read("a.csv", title + table()).counts) == COUNTS


def test_joined_tables(read):
    with pytest.warns(wv.WordvecWarning, match=r"1 row\(s\) that repeat the header"):
        assert dict(read("a.csv", table() * 2).counts) == COUNTS + COUNTS


def test_quotes_in_unquoted_tsv_are_text(read):
    corpus = read("a.tsv", 'id\ttext\n1\t"Go" she said\n', tokenizer="whitespace")
    assert set(corpus.counts) == {'"Go"', "she", "said"}


@pytest.mark.filterwarnings("ignore")
@given(st.lists(st.text('ab ,;|\t"\r\n', max_size=12), max_size=6), st.sampled_from(",;|\t"))
def test_whatever_python_writes_is_read(tmp_path_factory, texts, separator):
    texts, path = [*texts, "end"], tmp_path_factory.mktemp("tables") / "a.csv"
    path.write_bytes(table(texts, delimiter=separator).encode())
    counts = wv.Corpus(path, column="text", tokenizer="whitespace").counts
    assert dict(counts) == Counter(" ".join(texts).split())


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("rows", "fault"),
    [
        ("2,a, b\n", "3 cell"),
        ("2\n", "1 cell"),
        ('2,"never closed\n3,c\n', "quote"),
        ('2,"closed by the next\n3,"c"\n4,d\n', "quote"),
        ('2,"cut off ""', "quote"),
        ('2,"', "quote"),
    ],
)
def test_a_broken_row(read, rows, fault, end):
    content = "id,text\n" + '1,"a\nb"\n\n' * 40_000 + rows
    with pytest.raises(wv.DataError, match=rf"a\.csv, line 120002: .*{fault}"):
        read("a.csv", content.replace("\n", end))


@pytest.mark.parametrize("kind", ["csv", "jsonl"])
def test_a_missing_column_lists_the_columns(read, kind):
    with pytest.raises(wv.DataError, match=r'no column "the end".*"id", "text"'):
        read(f"a.{kind}", FORMATS[kind], column="the end")
    packed = gzip.compress(FORMATS[kind].encode())
    usual = read(f"a.{kind.upper()}.gz", packed, column=None)
    assert usual.counts == read(f"a.{kind}", FORMATS[kind]).counts
    corpus = read(f"a.{kind}.gz", packed, column=None, format="text", tokenizer="words")
    assert "id" in corpus.counts


def test_an_empty_column_is_named(read):
    with pytest.warns(wv.WordvecWarning, match='"text" is empty'), pytest.raises(wv.DataError):
        read("a.csv", table(["", " "]))


def test_a_json_array_is_told_from_json_lines(read):
    with pytest.raises(wv.DataError, match="line 1: this is an array"):
        read("a.json", json.dumps([{"text": "a"}], indent=1))


def test_a_column_named_twice(read):
    with pytest.raises(wv.DataError, match="several columns"):
        read("a.csv", table(header=("id", "text", "text")))


@pytest.mark.filterwarnings("error")
def test_json_lists_and_empty_cells(read):
    lists = json_lines([["New York", "Fox"], None, "", [], ["Fox"]]) + "\n"
    assert dict(read("a.jsonl", lists, lowercase=False).counts) == {"Fox": 2, "New York": 1}
    ids = json_lines([[2**64 - 1, -5], [-5]])
    assert dict(read("a.jsonl", ids).counts) == {-5: 2, 2**64 - 1: 1}


def test_rows_without_the_key_are_counted(read):
    with pytest.warns(wv.WordvecWarning, match="skipped 2 of 5 rows.*line 4"):
        assert dict(read("a.jsonl", json_lines() + '{"id": 1}\n' * 2).counts) == COUNTS


@pytest.mark.parametrize(
    "row", ['{"text": "a', "[1]", *json_lines([7, {"a": 1}, [1.5], [["a"]], [1]]).splitlines()]
)
def test_a_bad_json_row(read, row):
    with pytest.raises(wv.DataError, match=r"a\.jsonl, line 5: "):
        read("a.jsonl", json_lines() + "\n" + row)


@pytest.mark.parametrize(("kind", "start"), [("csv", 'text\n"'), ("jsonl", '\n{"text": "')])
def test_the_limits_of_a_row_and_a_token(read, kind, start):
    with pytest.raises(wv.DataError, match="line 2: a row of over 64 MiB"):
        read(f"a.{kind}.gz", gzip.compress(start.encode()) + gzip.compress(b"a " * 2**19) * 65)
    with pytest.raises(wv.DataError, match=r"line 2: .*without white space"):
        read(f"a.{kind}", start + "a" * (2**20 + 1) + '"' + "}" * (kind == "jsonl"))


def test_a_folder_of_tables(tmp_path):
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep" / "a.jsonl.gz").write_bytes(gzip.compress(json_lines().encode()))
    (tmp_path / "b.tsv").write_bytes(table(delimiter="\t").encode())
    (tmp_path / "empty.csv").touch()
    (tmp_path / "README.md").write_text("About these files")
    with pytest.warns(wv.WordvecWarning, match=r"skipped 1 file.*README"):
        assert dict(wv.Corpus(tmp_path, column="text").counts) == COUNTS + COUNTS


@pytest.mark.parametrize("kind", ["csv", "jsonl"])
def test_a_table_on_standard_input(kind):
    code = "import json, wordvec as wv; print(json.dumps({**wv.Corpus('-', column='text').counts}))"
    packed = gzip.compress(FORMATS[kind].encode())
    printed = subprocess.check_output([sys.executable, "-c", code], input=packed, timeout=60)
    assert json.loads(printed) == COUNTS


def test_binary_files(read):
    with pytest.raises(wv.DataError, match=r"a\.csv, line 2: this is no text"):
        read("a.csv", b"text\n\xff\x00")
    with pytest.raises(wv.DataError, match="this is Parquet"):
        read("a.gz", gzip.compress(b"PAR1\x15\x04\x00"))


@pytest.mark.parametrize(
    ("word", "names"),
    [
        ("café", "latin-1 latin_1 ISO-8859-1 iso8859_15 cp1252 mac_roman utf_8 utf-8-sig"),
        ("café", "utf-16 utf_16_le utf-16-be"),
        ("лиса", "cp1251 koi8_r cp866"),
        ("日本", "shift_jis cp932 euc_jp iso2022_jp gbk gb18030 big5 cp949"),
    ],
)
def test_encodings_by_their_python_names(read, word, names):
    for name in names.split():
        content = f"text\n{word}\n".encode(name)
        assert list(read("a.csv", content, encoding=name, tokenizer="whitespace").counts) == [word]


@pytest.mark.parametrize(
    "options", [{"tokenizer": "words"}, {"encoding": "utf-8"}, {"encoding": "shift_jis"}]
)
@pytest.mark.parametrize("tail", [b"caf\xe9 au lait\n", b"caf\xe9"])
def test_text_that_does_not_decode(read, options, tail):
    with pytest.raises(wv.DataError, match=r"a\.txt, line 200001: .*not valid.*encoding"):
        read("a.txt", b"a\r\n" * 200_000 + tail, **options)


def test_an_unknown_encoding(read):
    with pytest.raises(wv.SettingError, match="klingon"):
        read("a.txt", "a b", encoding="klingon")


def test_bytes_that_are_not_utf8_can_be_kept(read):
    assert list(read("a.csv", b"text\ncaf\xe9", encoding="bytes").counts) == ["caf\udce9"]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("unit", "split", "lines"),
    [
        ("Él ran, etc. and\nhid. Go! ", "sentence", 2),
        ("a 🦊\r\nc\r\n \r\n", "paragraph", 1),
        ("a 🦊\r\nc\n", "line", 2),
    ],
)
def test_blocks_neither_lose_nor_invent_a_boundary(read, unit, split, lines):
    size = len(unit.encode())
    repeats = BLOCK // size + 5
    for shift in range(size):
        corpus = read("a.txt", " " * shift + unit * repeats, split=split, encoding="utf-8")
        assert (corpus.lines, corpus.tokens) == (lines * repeats, len(unit.split()) * repeats)
