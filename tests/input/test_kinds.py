"""Edge lists, event logs and labelled tables as their makers write them: read rightly, or named."""

import ast
import gzip
import io
import json
import lzma
import subprocess
import sys
import zipfile
from collections import Counter
from itertools import pairwise

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.io
import scipy.sparse

import wordvec as wv


@pytest.fixture
def write(tmp_path):
    def write(content, name="table.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


def asks(argument, call):
    with pytest.raises(wv.AmbiguousInputError, match=argument) as caught:
        call()
    assert caught.value.argument == argument
    return caught.value


def sequences(source, **options):
    return [document.tokens for document in wv.Corpus(source, **options).iter_documents()]


def steps(graph, **options):
    """How often each edge starts a walk."""
    walks = wv.Corpus.from_graph(graph, walks=400, length=2, **options)
    return Counter(step for walk in walks.iter_documents() for step in pairwise(walk.tokens))


def edges(graph, **options):
    return {"-".join(sorted(step)) for step in steps(graph, **options)}


def share(graph, **options):
    """Of the steps from node 1, those that go to 2."""
    taken = steps(graph, **options)
    return round(taken["1", "2"] / (taken["1", "2"] + taken["1", "3"]), 1)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Id,Source,Target\n0,7,8\n", "7-8"),
        ("Source,Target,Type\na,b,Undirected\n", "a-b"),
        ("#" + ",".join([*"ABCDEFGHIJK", "source", "target"]) + "\n" + "0," * 11 + "a,b\n", "a-b"),
        ("% sym posweighted\n1 2 1 1082040961\n2 3 1 1082155839\n", "1-2 2-3"),
        ("%%MatrixMarket matrix coordinate pattern symmetric\n% a\n3 3 2\n2 1\n3 2\n", "1-2 2-3"),
        ("%%MatrixMarket matrix coordinate real general\n3 3 2\n2 1 .5\n3 2 2\n", "1-2 2-3"),
        ("ash elm\nelm oak\n7up oak\n", "ash-elm elm-oak 7up-oak"),
        ("1 2\n# part two\n2 3\n", "1-2 2-3"),
        ("# FromNodeId\tToNodeId\n1\t2\n", "1-2"),
    ],
)
def test_edge_lists(write, text, expected):
    assert edges(write(text, "edges.txt")) == set(expected.split())


@pytest.mark.parametrize("names", ['"V1","V2"', "name1,name2"])
def test_unusual_names_above_names_are_asked_about(write, names):
    path = write(f"{names}\nash,elm\n")
    assert names.replace('"', '\\"') in asks("header", lambda: edges(path)).row
    assert edges(path, header=True) == {"ash-elm"}


def test_columns_of_edges_by_name_or_position(write):
    path = write("n,boss,clerk,hours\n0,1,2,9\n1,1,3,1\n")
    for graph in path, pd.read_csv(path), pl.scan_csv(path):
        assert share(graph, source="boss", target="clerk", weight="hours") == 0.9
    assert share(path, source=1, target=2, weight=3, header=True) == 0.9


@pytest.mark.parametrize(
    ("name", "expected"),
    [("weight", 0.9), ("value", 0.9), ("count", 0.9), ("timestamp", 0.5), ("hours", None)],
)
def test_a_file_and_a_frame_agree_on_the_third_column(write, name, expected):
    frame = pd.DataFrame({"source": 1, "target": [2, 3], name: [9, 1]})
    for graph in frame, pl.from_pandas(frame), write(frame.to_csv(index=False)):
        if expected is None:
            asks("weight", lambda graph=graph: share(graph))
            assert (share(graph, weight=name), share(graph, weight=False)) == (0.9, 0.5)
        else:
            assert share(graph) == expected


def test_times_without_a_header_are_no_weights(write):
    path = write("1 2 1700000000\n1 3 100000000\n", "snap.txt")
    asks("weight", lambda: share(path))
    assert share(path, weight=False) == 0.5


def test_the_files_of_networkx_and_scipy(tmp_path):
    graph = nx.Graph([(1, 2, {"weight": 9}), (1, 3, {"weight": 1, "kind": "a b"})])
    nx.write_edgelist(graph, tmp_path / "edges")
    scipy.io.mmwrite(tmp_path / "m.mtx", scipy.sparse.coo_array(nx.to_numpy_array(graph)))
    assert share(graph) == share(tmp_path / "edges") == share(tmp_path / "m.mtx") == 0.9
    assert edges(tmp_path / "m.mtx") == {"1-2", "1-3"}


def test_an_adjacency_list_with_a_comma_in_a_name(write):
    path = write("Lee, J\tash\telm\nash\telm\n", "graph.txt")
    assert edges(path, format="adjacency") == {"Lee, J-ash", "Lee, J-elm", "ash-elm"}


EVENTS = {"group": "user", "order": "time"}


def log(*times):
    return pd.DataFrame({"user": 1, "item": list("abc")[: len(times)], "time": list(times)})


@pytest.mark.parametrize(
    ("times", "fix"),
    [
        ([1_700_000_000_000, 1_700_000_060_000, 1_700_200_000_000], {"time_unit": "ms"}),
        ([20240131, 20240131, 20240202], {"date_format": "%Y%m%d"}),
    ],
)
def test_a_duration_needs_the_unit_of_numbers(write, times, fix):
    for source in log(*times), write(log(*times).to_csv()):
        asks("time_unit", lambda source=source: sequences(source, **EVENTS, gap="30min"))
        assert sequences(source, **EVENTS, gap="30min", **fix) == [["a", "b"], ["c"]]


@pytest.mark.parametrize(
    ("times", "date_format"),
    [
        (["01/02/2024 10:00:00.5", "01/02/2024 10:00:00.25"], "%d/%m/%Y %H:%M:%S.%f"),
        (["2024-02-01 11", "2024-02-01 09"], "%Y-%m-%d %H"),
        (["2024-02-01 01 PM", "2024-02-01 09 AM"], "%Y-%m-%d %I %p"),
        ([1700000000000000100, 1700000000000000001], None),
        (["2024-02-01 12:00:01 UTC", "2024-02-01 12:00:00 UTC"], None),
    ],
)
def test_orders_are_exact(write, times, date_format):
    for source in log(*times), write(log(*times).to_csv()):
        assert sequences(source, **EVENTS, date_format=date_format) == [["b", "a"]]


@pytest.mark.parametrize("date_format", ["%Y-%m-%d %I", "%Y-%m-%d %H:%M %Z"])
def test_a_format_that_loses_part_of_the_time_is_refused(date_format):
    with pytest.raises(wv.SettingError, match="date_format"):
        sequences(log("2024-02-01 11"), **EVENTS, date_format=date_format)


@pytest.mark.parametrize("gap", ["36h", np.timedelta64(36 * 3600 * 10**9, "ns")], ids=str)
def test_the_times_of_data_frames(gap, tmp_path):
    days = pd.to_timedelta([1, 0, 3], "D")
    dates = pd.Timestamp("2024-02-01") + days
    zoned = log(*dates.tz_localize("Asia/Tokyo"))
    zoned.to_parquet(tmp_path / "log.parquet")
    frames = [log(*times) for times in (days, dates, dates.date, dates.to_period("D"))]
    frames += [zoned, pl.from_pandas(zoned).lazy(), pl.from_pandas(frames[0])]
    for source in *frames, tmp_path / "log.parquet":
        assert sequences(source, **EVENTS, gap=gap) == [["b", "a"], ["c"]]


def test_movielens(write):
    path = write("1::20::4::200\n1::30::5::100\n", "ratings.dat")
    assert sequences(path, separator="::", header=False, column=1, group=0, order=3) == [
        ["30", "20"]
    ]


def test_baskets(write):
    path = write("tea,whole milk,jam\nsoap\ntea ,jam,,\n")
    assert sequences(path, format="baskets") == [
        ["tea", "whole milk", "jam"],
        ["soap"],
        ["tea", "jam"],
    ]


@pytest.mark.parametrize(
    "text",
    [
        "# Exported today\ntea,jam\nsoap\n",
        "Item 1,Item 2,Item 3\ntea,jam\nsoap\n",
        pd.DataFrame([["tea", "jam"], ["soap", None]]).to_csv(),
        pd.DataFrame([["tea", "jam"], ["soap", None]]).to_csv(index=False),
    ],
)
def test_what_stands_around_baskets_is_no_item(write, text):
    assert sequences(write(text), format="baskets") == [["tea", "jam"], ["soap"]]


def test_baskets_that_spaces_or_commas_could_cut(write):
    path = write("whole milk,tea\nwhole milk\nrye bread\nsour cream,jam\n")
    asks("separator", lambda: sequences(path, format="baskets"))
    assert sequences(path, format="baskets", separator=",")[0] == ["whole milk", "tea"]
    with pytest.raises(wv.DataError, match="column="):
        sequences(write('{"items": ["a", "b"]}\n', "t.jsonl"), format="baskets")


@pytest.mark.parametrize(
    "text",
    [
        "source,target,2020\n1,2,1\n2,3,1\n",
        "Exported,2024\nsource,target\n1,2\n2,3\n",
        "My graph\nsource target\n1 2\n2 3\n",
    ],
)
@pytest.mark.filterwarnings("ignore:.*above the header")
def test_a_header_that_could_be_an_edge(write, text):
    asks("header", lambda: wv.Corpus.from_graph(write(text)))
    assert set(wv.Corpus.from_graph(write(text), header=True).counts) == {"1", "2", "3"}


@pytest.mark.parametrize("text", ["gene1 gene2\na b\nb c\n", "a\tb\t\nb\tc\t\n"])
def test_numbered_names_and_padding_are_no_nodes(write, text):
    header = False if "\t" in text else None
    assert set(wv.Corpus.from_graph(write(text), header=header).counts) == set("abc")


def test_an_id_before_the_nodes_is_no_node(write):
    asks("source", lambda: wv.Corpus.from_graph(write("id,parent,child\n0,5,6\n1,6,7\n")))


def test_a_cell_that_equals_a_usual_name_is_no_header(write):
    asks(
        "column",
        lambda: wv.Corpus(write("id,type,body\n1,text,hello there\n2,image,a cat\n")).tokens,
    )


@pytest.mark.parametrize(
    "spelling", ["%d %b %Y %H:%M", "%d-%b-%Y %H:%M", "%B %d, %Y %I:%M %p", "%Y-%m-%d %I:%M %p"]
)
def test_dates_that_leave_no_doubt_need_no_format(write, spelling):
    times = pd.to_datetime(["2024-10-01 13:00", "2024-10-01 02:00", "2024-02-20 00:00"])
    log = pd.DataFrame({"user": 1, "item": list("abc"), "time": times.strftime(spelling)})
    assert sequences(write(log.to_csv()), group="user", order="time") == [list("cba")]


def test_an_order_with_a_comma_for_thousands_is_refused(write):
    with pytest.raises(wv.DataError, match=r"line 2.*decimal or not"):
        sequences(write('user,item,n\nu,a,"1,000"\nu,b,900\n'), group="user", order="n")


def test_a_code_that_could_be_a_missing_value(write):
    path = write("user,item\n1,tea\n1,NA\n1,tea \n")
    assert asks("missing", lambda: sequences(path, group="user")).line == 3
    assert sequences(path, group="user", missing=[]) == [["tea", "NA", "tea"]]
    with pytest.warns(wv.WordvecWarning, match="left out 1 of 3 rows"):
        assert sequences(path, group="user", missing=["NA"]) == [["tea", "tea"]]


def test_several_labels_in_a_cell(write):
    frame = pd.DataFrame({"text": ["red fox", "owl"], "label": [["a", "b"], ["b"]]})
    expected = {"b": 2, "a": 1}
    assert wv.Corpus(frame).labels == wv.Corpus(write(frame.to_csv())).labels == expected
    for separator in "|,; ":
        path = write(frame.assign(label=frame.label.str.join(separator)).to_csv())
        asks("label_separator", lambda path=path: wv.Corpus(path).labels)
        assert wv.Corpus(path, label_separator=separator).labels == expected
        assert len(wv.Corpus(path, label_separator="").labels) == 2


def test_labels_as_zeros_and_ones(write):
    texts, flags = ["red fox", "owl", "hen"], np.eye(3, dtype=int)
    for labels in flags, flags.tolist(), scipy.sparse.csr_array(flags):
        assert wv.Corpus.from_texts(texts, labels=labels).labels == {0: 1, 1: 1, 2: 1}
    frame = pd.DataFrame({"text": texts, "calm": [1, 0, 1], "glad": [True, False, False]})
    expected = {"calm": 2, "glad": 1}
    for source in frame, write(frame.to_csv()):
        assert wv.Corpus(source, label=["calm", "glad"]).labels == expected
    assert wv.Corpus.from_texts(texts, labels=frame[["calm", "glad"]]).labels == expected


def test_a_comma_between_fasttexts_labels_is_named(write):
    with pytest.raises(wv.DataError, match='"a," runs into'):
        wv.Supervised().fit(write("__label__a, __label__b red fox\n__label__a owl\n" * 9, "t.txt"))


def test_an_empty_line_keeps_its_position(write):
    trainer = wv.Doc2Vec(dim=4, min_count=1, sample=0)
    assert trainer.fit(write("red fox\n\nblue owl\n", "t.txt")).words == [0, 2]


def test_lsa_takes_each_row_for_a_document(sentences):
    def fit(joint):
        texts = [joint.join(words) for words in sentences[:200]]
        return wv.LSA(dim=2).fit(pd.DataFrame({"text": texts}), threads=1).matrix

    np.testing.assert_allclose(fit("\n"), fit(" "), atol=1e-5)


def run(*arguments, stdin=None):
    command = [sys.executable, "-m", "wordvec", *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, timeout=60)


TEXTS = ["red fox", "blue owl"] * 1500
LINES = "\n".join([*TEXTS, ""])


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    wv.Supervised().fit(wv.Corpus.from_texts(TEXTS, labels=["r", "b"] * 1500)).save(folder / "c")
    wv.Vectors(["red", "blue"], [[1], [2]]).save(folder / "v")
    return folder


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.txt.xz", lzma.compress(LINES.encode())),
        ("-", gzip.compress(LINES.encode())),
        ("t.txt", LINES.encode("utf-16")),
        ("t.csv", ("Reviews\n\n" + pd.DataFrame({"Text": TEXTS}).to_csv(sep=";")).encode()),
        ("t.parquet", pd.DataFrame({"text": TEXTS}).to_parquet()),
    ],
    ids=["xz", "stdin", "utf-16", "csv", "parquet"],
)
def test_predict_and_embed_read_what_training_reads(write, models, tmp_path, name, content):
    path = name if name == "-" else write(content, name)
    assert (
        run("predict", models / "c", path, stdin=content).stdout.split()[::2] == [b"r", b"b"] * 1500
    )
    run("embed", models / "v", path, "-o", tmp_path / "out.npy", stdin=content)
    assert np.load(tmp_path / "out.npy").tolist() == [[1], [2]] * 1500


def test_a_cut_archive_fails_with_its_cause(write, models):
    done = run("predict", models / "c", write(gzip.compress(LINES.encode())[:-20], "t.gz"))
    assert (done.returncode, done.stderr.count(b"\n")) == (1, 1)
    assert b"cut off" in done.stderr


@pytest.mark.parametrize("text", [json.dumps(["red", "owl"], indent=1), "['red', 'owl']"])
def test_stop_words_as_a_list(write, tmp_path, text):
    stop = write(text, "stop.json")
    run(
        "train",
        write("red fox blue owl\n" * 999, "t.txt"),
        "-o",
        tmp_path / "v",
        "--dim",
        2,
        "--stop-words",
        stop,
    )
    assert set(wv.load(tmp_path / "v")) == set(LINES.split()) - set(ast.literal_eval(text))


def test_a_workbook_is_named(write):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
        archive.writestr("xl/workbook.xml", "<workbook/>")
    with pytest.raises(wv.DataError, match=r"Excel workbook.*CSV"):
        sequences(write(content.getvalue(), "t.xlsx"))


def test_errors_carry_their_data(write):
    path = write("text,label\na,b\nc\n")
    with pytest.raises(wv.DataError) as ragged:
        sequences(path)
    assert (ragged.value.path, ragged.value.line) == (str(path), 3)
    with pytest.raises(wv.UnknownWordError) as unknown:
        wv.Vectors(["red"], [[1]])["rde"]
    assert unknown.value.word == "rde"
