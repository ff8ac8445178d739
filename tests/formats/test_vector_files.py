"""Vector files from other programs are read as meant, or refused with their cause."""

import io
import json
import sqlite3
import struct
import tarfile
import zipfile
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from gensim.models import KeyedVectors

import wordvec as wv
from wordvec._cli import main

EXPECTED = {"u": [0.5, -0.25], "v": [1.5, 2.0]}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "vectors"


@pytest.fixture
def load(path):
    def load(content, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        vectors = wv.load(path, **options)
        return dict(zip(vectors.words, vectors.matrix.tolist(), strict=True))

    return load


TABLES = {
    "to_frame": "word\t0\t1\nu\t.5\t-.25\nv\t1.5\t2\n",
    "to_frame, spaces": "word 0 1\nu .5 -.25\nv 1.5 2\n",
    "unnamed index": ",x0,x1\nu,.5,-.25\nv,1.5,2\n",
    "unnamed index, tabs": "\t0\t1\nu\t.5\t-.25\nv\t1.5\t2\n",
    "index and words": ",word,0,1\n0,u,.5,-.25\n1,v,1.5,2\n",
    "words last": "0,1,word\n.5,-.25,u\n1.5,2,v\n",
    "no header": "u,.5,-.25\nv,1.5,2\n",
    "spaces after commas": "u, .5, -.25\nv, 1.5, 2\n",
    "write.csv": '"","V1","V2"\n"u",0.5,-0.25\n"v",1.5,2\n',
    "write.csv2": '"";"V1";"V2"\n"u";0,5;-0,25\n"v";1,5;2\n',
    "write.table": '"V1" "V2"\n"u" 0.5 -0.25\n"v" 1.5 2\n',
    "write.table, no quotes": "V1 V2\nu 0.5 -0.25\nv 1.5 2\n",
    "write.table, no names": '"u" 0.5 -0.25\n"v" 1.5 2\n',
    "Excel": "\ufeffWord,x,y,\r\nu,0.5,-2.5E-01,\r\nv,1.5,2,\r\n,,,\r\n",
    "Excel, decimal commas": "sep=;\r\nu;0,5;-0,25\r\nv;1,5;2\r\n",
    "Excel, Unicode text": "word\tx\ty\r\nu\t0.5\t-0.25\r\nv\t1.5\t2\r\n".encode("utf-16"),
    "Excel, formatted names": "word\t0.00\t1.00\nu\t0.50\t-0.25\nv\t1.50\t2.00\n",
    "Excel on an old Mac": "u\t0.5\t-0.25\rv\t1.5\t2\r",
    "lists": 'word,vector\nu,"[0.5, -0.25]"\nv,"[1.5, 2.0]"\n',
    "arrays": ',word,vector\n0,u,"[ 0.5\n -0.25]"\n1,v,[1.5 2. ]\n',
    "UTF-16 word2vec": "2 2\nu .5 -.25\nv 1.5 2\n".encode("utf-16"),
}


@pytest.mark.parametrize("content", TABLES.values(), ids=TABLES)
def test_a_table_however_it_was_saved(load, content):
    assert load(content) == EXPECTED
    assert load(content, limit=1) == {"u": EXPECTED["u"]}


@pytest.mark.parametrize("separator", [",", ";", "\t", " "])
@pytest.mark.parametrize("dim", [2, 3, 300])
@pytest.mark.parametrize("index", ["word", None])
def test_what_pandas_writes_comes_back_bit_for_bit(path, separator, dim, index):
    words = ["red fox", '"', "a,b", "NA", "nan", "7", "1.5", "[CLS]", "word", "é"]
    ours = wv.Vectors(words, np.random.default_rng(0).normal(size=(len(words), dim)))
    ours.to_frame().rename_axis(index).to_csv(path, sep=separator)
    # Spaces leave no trace of an empty name.
    loaded = wv.load(path, **({} if index or separator != " " else {"header": True}))
    assert (loaded.words, loaded.matrix.tobytes()) == (words, ours.matrix.tobytes())


@pytest.mark.parametrize(
    "content",
    [
        "7 .5 1\n8 2 3\n",
        "7,.5,1\n8,2,3\n",
        ",0,1\n7,.5,1\n8,2,3\n",
        "id,x0,x1\n7,.5,1\n8,2,3\n",
        ",id,0,1\n0,7,.5,1\n1,8,2,3\n",
    ],
)
def test_integer_keys_are_words(load, content):
    assert load(content) == {"7": [0.5, 1], "8": [2, 3]}


@pytest.mark.parametrize("separator", [" ", "\t", ","])
def test_a_matrix_without_words_is_refused(path, separator):
    matrix = np.arange(6).reshape(2, 3) / 10
    np.savetxt(path, matrix, delimiter=separator)
    with pytest.raises(wv.DataError, match="matrix without words"):
        wv.load(path)
    pd.DataFrame(matrix).add_prefix("x").to_csv(path, sep=separator, index=False)
    with pytest.raises(wv.DataError, match="matrix without words"):
        wv.load(path)


def test_the_projectors_matrix_is_refused(path):
    wv.Vectors(["u", "v"], [[0.1, 0.2, 0.3], [0.4, 0.5, 0.6]]).save(path, format="projector")
    with pytest.raises(wv.DataError, match="matrix without words"):
        wv.load(path / "vectors.tsv")


@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        ("250.01 1 2\n401.9 3 4\n", {"header": False}, ["250.01", "401.9"]),
        ("id,0,1\nu,.5,1\n", {"header": True}, ["u"]),
        ("id,0,1\nu,.5,1\n", {"header": False}, ["id", "u"]),
        ("id\t0\t1\nu\t.5\t1\n", {"header": True}, ["u"]),
        ("id 0 1 2\nu .5 1 2\n", {"header": False}, ["id", "u"]),
        ("1 2 97\nu .5 1\n", {"header": True}, ["u"]),
        (",.5,1\nu,.5,1\n", {"header": False}, ["", "u"]),
    ],
)
def test_an_ambiguous_file_names_the_argument_that_settles_it(load, content, options, words):
    with pytest.raises(wv.DataError, match="set header"):
        load(content)
    assert list(load(content, **options)) == words


def test_a_small_example_is_not_taken_for_a_header(load):
    assert load("a 0 1\nb .5 .5\n") == {"a": [0, 1], "b": [0.5, 0.5]}


def test_quotes_are_text_unless_a_separator_is_given(load):
    assert list(load('"a" 1 2\nb 3 4\n')) == ['"a"', "b"]
    assert list(load('"a" 1 2\nb 3 4\n', separator=" ")) == ["a", "b"]
    assert load("a:1:2\n", separator=":") == {"a": [1, 2]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("word,count,V1,V2\nu,9,.5,1\n", 'column "count"'),
        ("word,pos,x,y\nu,NOUN,.5,1\n", 'column "pos"'),
        ("word,x,y\nu,.5,1\nv,NA,1\n", 'line 3.*"v".*column "x" has no value'),
        ("word,x,y\nu,.5,1\nv,1,\n", 'line 3.*column "y" has no value'),
        ('word,x,y\nu,.5,1\nv,"1,234",1\n', "line 3.*points and commas"),
        ('word,v\nu,"[1, 2]"\nv,"[1]"\n', "line 3.*expected 2 numbers"),
        ("word,v\nu,[1 ... 2]\n", r"line 2.*\.\.\."),
        ("word,x,y\n,.5,1\n,1,2\n", "without words"),
        ("word,x0,x1\nu,1,(2)\n", r'line 2.*"\(2\)"'),
        ("u,.5,\nv,1,2\nw,1,2\n", "line 1"),
        ("u,1,x,2\nv,1,2,3\n", "line 1"),
        ("red fox 1 0\nv 1 2\nw 1 2\n", "line 1"),
        ("u 1,5\nv 2,5\nw 3.5\n", "line"),
        ("Vectors 2024\nu 1 2\nv 3 4\n", "line 1.*title or a header"),
    ],
)
def test_a_bad_table_is_named_with_its_fault(load, content, message):
    with pytest.raises(wv.DataError, match=message):
        load(content)


def test_dl4js_header_and_words(load):
    assert load("2 3 97\nu 1 2 3\nv 4 5 6\n") == {"u": [1, 2, 3], "v": [4, 5, 6]}
    with pytest.raises(wv.DataError, match="expected 3, found 1"):
        load("3 3 97\nu 1 2 3\n")
    assert list(load("1 3 97\nB64:dGVh 1 2 3\n")) == ["tea"]


@pytest.mark.parametrize("word", ["green tea", "a b", "new york city", "café crème", "tea "])
@pytest.mark.parametrize("row", [0, 1, 2])
@pytest.mark.parametrize("dim", [4, 100])
def test_a_binary_word_with_a_space_is_named(path, word, row, dim):
    words = ["milk", "sugar"]
    words.insert(row, word)
    theirs = KeyedVectors(dim)
    theirs.add_vectors(words, np.random.default_rng(row).normal(size=(3, dim)))
    theirs.save_word2vec_format(str(path), binary=True)
    with pytest.raises(wv.DataError, match=f'row {row + 1}.*"{word}" has a space'):
        wv.load(path)


@pytest.mark.parametrize(
    ("dim", "dtype", "end"), [(9, "f4", b""), (20, "f8", b""), (20, "f4", b"\r\n")]
)
def test_binary_rows_that_do_not_line_up(load, dim, dtype, end):
    matrix = np.random.default_rng(0).normal(size=(50, 20)).astype(dtype)
    rows = b"".join(b"w%d %s%s" % (at, row.tobytes(), end) for at, row in enumerate(matrix))
    # Warnings are errors here.
    with pytest.raises((wv.DataError, wv.WordvecWarning), match="line up"):
        load(b"50 %d\n%s" % (dim, rows), limit=5)


@pytest.mark.parametrize("whole", ["2 2\nu 1 0.25\nv 3 0.75", "u,1,0.25\nv,3,0.75"])
def test_text_cut_inside_its_last_number_warns(load, whole):
    assert load(whole)["v"] == [3, 0.75]
    assert load(whole[:-1] + "\n")["v"] == pytest.approx([3, 0.7])
    for lost in 1, 3:
        with pytest.warns(wv.WordvecWarning, match="may be cut off"):
            load(whole[:-lost])


@pytest.mark.parametrize(
    ("word", "encoding"), [("café", "latin-1"), ("牛奶", "gbk"), ("表", "shift_jis")]
)
@pytest.mark.parametrize("format", ["word2vec", "word2vec-binary", "native", "glove"])
def test_words_in_another_encoding(path, word, encoding, format):
    stored = word.encode(encoding).decode("utf-8", "surrogateescape")
    wv.Vectors(["tea", stored], np.eye(2)).save(path, format=format)
    assert wv.load(path, encoding=encoding)[word].tolist() == [0, 1]
    with pytest.raises(wv.UnknownWordError, match=r'encoding="(.*?)"') as caught:
        wv.load(path)[word]
    suggested = str(caught.value).split('encoding="')[1].split('"')[0]
    assert word in wv.load(path, encoding=suggested)


def test_encodings_of_tables_and_words_that_do_not_decode(load):
    assert list(load("word;x\ncafé;1\n".encode("cp1252"), encoding="cp1252")) == ["café"]
    assert list(load("é 1\n".encode("utf-16-be"), encoding="utf-16-be")) == ["é"]
    assert list(load("é 1\n".encode("utf-8-sig"), encoding="cp1252")) == ["é"]
    with pytest.warns(wv.WordvecWarning, match="1 word.*not valid GBK"):
        assert list(load(b"\xc5\xa3 1\n\xc5 2\n", encoding="gbk")) == ["牛", "\udcc5"]


@pytest.mark.parametrize("options", [{"encoding": "klingon"}, {"encoding": 8}, {"separator": ""}])
def test_a_bad_option_is_named(load, options):
    with pytest.raises(wv.SettingError, match=next(iter(options))):
        load("u 1\n", **options)


def test_the_command_line_has_the_options(path, tmp_path):
    path.write_bytes("id:0:1\ncafé:.5:1\ntea:1:1\n".encode("latin-1"))
    options = ["--separator", ":", "--header", "--encoding", "latin-1"]
    assert CliRunner().invoke(main, ["similar", str(path), "tea", *options]).stdout[:5] == "café\t"
    CliRunner().invoke(main, ["convert", str(path), str(tmp_path / "out"), *options])
    assert wv.load(tmp_path / "out").words == ["café", "tea"]


def write_tar(path):
    with tarfile.open(path, "w:gz") as archive:
        member = tarfile.TarInfo("vectors.txt")
        member.size = 6
        archive.addfile(member, io.BytesIO(b"u 1 2\n"))


def write_sqlite(path):
    with closing(sqlite3.connect(path)) as database:
        database.execute("create table magnitude (key, dim_0)")


def write_safetensors(path):
    header = json.dumps({"embeddings": {"dtype": "F32", "shape": [1], "data_offsets": [0, 4]}})
    path.write_bytes(struct.pack("<Q", len(header)) + header.encode() + bytes(4))


def write_zip(path, member):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(member, "")


FOREIGN = {
    "tar archive": write_tar,
    "SQLite": write_sqlite,
    "safetensors": write_safetensors,
    "HDF5": lambda path: path.write_bytes(b"\x89HDF\r\n\x1a\n" + bytes(99)),
    "Parquet": pd.DataFrame({"x": [1]}).to_parquet,
    "Feather": pd.DataFrame({"x": [1]}).to_feather,
    "JSON": lambda path: path.write_text(json.dumps(EXPECTED)),
    "Excel": lambda path: write_zip(path, "xl/workbook.xml"),
    "PyTorch": lambda path: write_zip(path, "model/data.pkl"),
}


@pytest.mark.parametrize("name", FOREIGN)
def test_a_foreign_format_is_named(path, name):
    FOREIGN[name](path)
    with pytest.raises(wv.DataError, match=f"this is .*{name}"):
        wv.load(path)


@pytest.mark.parametrize(
    ("word", "key", "message"),
    [
        ("milk", "milk_NOUN", '"milk_NOUN" .*tag'),
        ("milk", "milk|NOUN", r'"milk\|NOUN" .*tag'),
        ("milk", "milk.n.01", '"milk.n.01" .*tag'),
        ("milk", "milk</w>", '"milk</w>" .*tag'),
        ("milk", "▁milk", '"▁milk" .*prefix'),
        ("milk", "Ġmilk", '"Ġmilk" .*prefix'),
        ("Ice cream", "/c/en/ice_cream", '"/c/en/ice_cream" .*prefix'),
        ("milk_NOUN", "milk", '"milk" .*tag'),
        ("tea", "B64:dGVh", '"B64:dGVh" .*Base64'),
        ("iphone", "iPhone", '"iPhone" .*case'),
        ("Milk", "milk", '"milk" .*case'),
        ("café", "cafe\u0301", r'"cafe\\u\{301\}" .*NFD'),
        ("cafe\u0301", "café", '"café" .*NFC'),
        ("ﬁsh", "fish", '"fish" .*NFKC'),
        ("5 kg", "5\xa0kg", r'"5\\u\{a0\}kg" .*white space'),
        ("milk\u3000", "milk", '"milk" .*white space'),
        ("milk", "milk\xa0", r'"milk\\u\{a0\}" .*white space'),
        ("milk", "\ufeffmilk", r'"\\u\{feff\}milk" .*invisible'),
        ("café", "cafÃ©", '"cafÃ©" .*wrong encoding'),
        ("café", "caf\udc82", "not UTF-8: load the file with encoding="),
        ("caf\udce9", "café", "it is not UTF-8"),
    ],
)
def test_a_failed_lookup_says_how_a_look_alike_differs(word, key, message):
    with pytest.raises(wv.UnknownWordError, match=message):
        wv.Vectors(["other", key], np.eye(2))[word]


def test_a_prefix_is_found_deep_in_a_large_vocabulary():
    words = [f"/c/{language}/w{n}" for language in ("de", "en", "fr") for n in range(30_000)]
    vectors = wv.Vectors([*words, "/c/en/milk"], np.ones((len(words) + 1, 1)))
    with pytest.raises(wv.UnknownWordError, match="/c/en/milk"):
        vectors["milk"]
    with pytest.raises(wv.UnknownWordError, match=r"vocabulary$"):
        vectors["bread"]
