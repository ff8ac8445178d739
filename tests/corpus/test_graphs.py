"""Walks on graphs."""

from collections import Counter

import networkx as nx
import pandas as pd
import pytest
import scipy.stats
from click.testing import CliRunner

import wordvec as wv
from wordvec._cli import main

EDGES = [(0, 1, 1.0), (0, 2, 3.0), (1, 2, 0.5), (1, 3, 2.0), (3, 4, 1.0), (1, 4, 1.0)]


def graph(kind=nx.Graph):
    made = kind()
    made.add_weighted_edges_from(EDGES)
    return made


def walks(source, **options):
    return [d.tokens for d in wv.Corpus.from_graph(source, **options).iter_documents()]


def fit_of_steps(found, p, q):
    """The p-value of a chi-squared test against node2vec's transition probabilities."""
    g = nx.relabel_nodes(graph(), str)
    counts = Counter(step for walk in found for step in zip(walk, walk[1:], walk[2:], strict=False))
    statistic = freedom = 0
    for before, here in g.to_directed().edges:
        bias = {x: 1 / p if x == before else 1 if x in g[before] else 1 / q for x in g[here]}
        weights = {x: bias[x] * g[here][x]["weight"] for x in g[here]}
        total = sum(counts[before, here, x] for x in weights)
        expected = {x: total * weight / sum(weights.values()) for x, weight in weights.items()}
        statistic += sum((counts[before, here, x] - e) ** 2 / e for x, e in expected.items())
        freedom += len(weights) - 1
    return scipy.stats.chi2.sf(statistic, freedom)


@pytest.mark.parametrize(("p", "q"), [(1, 1), (0.25, 4), (4, 0.5), (0.05, 20), (20, 0.2)])
def test_steps_have_the_probabilities_of_node2vec(p, q):
    found = walks(graph(), walks=400, length=50, p=p, q=q)
    assert fit_of_steps(found, p, q) > 0.01
    assert fit_of_steps(found, p * (1.2 if p < 10 else 2), q) < 1e-6


@pytest.mark.parametrize(
    "form",
    ["0 1 1\n", "0\t1\t1\r\n", "source,target,weight\n0,1,1\n", "# a remark\n0;1;1\n\n"],
)
def test_files_as_people_save_them_give_the_same_walks(form, tmp_path):
    line = form[form.index("0") :].replace("0", "{}").replace("1", "{}")
    text = form + "".join(line.format(*edge) for edge in EDGES[1:])
    (tmp_path / "edges.txt").write_bytes(text.encode())
    assert walks(tmp_path / "edges.txt", threads=1) == walks(graph(), threads=2)


def test_named_columns_may_stand_anywhere_among_others(tmp_path):
    rows = "".join(f"{weight},note,{b},{a}\n" for a, b, weight in EDGES)
    (tmp_path / "edges.csv").write_text("Weight,Type,Target,Source\n" + rows)
    assert walks(tmp_path / "edges.csv") == walks(graph())
    (tmp_path / "edges.csv").write_text(f"Weight,Type,Target,Source\n{rows}1,note\n")
    with pytest.raises(wv.DataError, match=f"line {len(EDGES) + 2}"):
        walks(tmp_path / "edges.csv")


def test_frames_and_matrices_give_the_same_walks():
    expected = walks(graph())
    assert walks(pd.DataFrame(EDGES)) == expected
    assert walks(nx.to_pandas_edgelist(graph()).assign(note="x").iloc[:, ::-1], length=2)
    assert walks(nx.to_scipy_sparse_array(graph())) == expected
    assert walks(graph(), seed=2) != expected


def test_directed_walks_end_where_no_edge_leads_on():
    found = walks(graph(nx.DiGraph))
    assert {walk[-1] for walk in found} == {"2", "4"}
    assert found == walks(pd.DataFrame(EDGES), directed=True)


def test_an_isolated_node_gets_a_vector_also_from_the_shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lists.txt").write_text("a b c\nb c\nalone\n")
    CliRunner().invoke(main, "walk lists.txt -o walks.wv --format adjacency --walks 2")
    CliRunner().invoke(main, "train walks.wv -o m.wv")
    assert sorted(wv.load("m.wv")) == ["a", "alone", "b", "c"]


@pytest.mark.parametrize("line", ["c d -1", "c", "c d 1 1", "c d heavy", "c d"])
def test_a_bad_line_is_named(line, tmp_path):
    (tmp_path / "edges.txt").write_text(f"# remark\na b 1\nb c 2\nb d 2\n{line}\n")
    with pytest.raises(wv.DataError, match="line 5"):
        walks(tmp_path / "edges.txt")


@pytest.mark.parametrize("edges", [[(1, 2, -1)], [(1, None, 1)], [(1, 2, "x")], [(1, 2, 1, 1)]])
def test_a_bad_frame_is_refused(edges):
    with pytest.raises(wv.DataError, match=r"row 0: .*(weight|nodes)|set source"):
        walks(pd.DataFrame(edges))
