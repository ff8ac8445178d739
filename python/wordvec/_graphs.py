"""Graphs from files and other libraries, on their way to the core's walks."""

import os
from collections.abc import Iterator
from itertools import repeat
from typing import Any, NamedTuple

from . import _arrow, _native
from ._errors import DataError, InputTypeError, SettingError, require, show
from ._events import as_text
from ._settings import to_json

_Edges = Iterator[tuple[Any, Any, Any]]


class Layout(NamedTuple):
    format: str = "edges"
    separator: str | None = None
    header: bool | None = None


def walk(
    graph: Any, layout: Layout, directed: bool | None, settings: dict[str, Any], run: _native.Run
) -> _native.Corpus:
    if layout.format not in ("edges", "adjacency"):
        raise SettingError(f"format must be 'edges' or 'adjacency', not {show(layout.format)}")
    require(layout.separator, str | None, "a separator such as ','")
    require(layout.header, bool | None, "True, False or None for header")
    is_networkx = hasattr(type(graph), "is_directed")
    if directed is None:
        directed = is_networkx and graph.is_directed()
    walks = to_json(settings | {"directed": directed})
    if isinstance(graph, str | os.PathLike):
        is_adjacency = layout.format == "adjacency"
        return _native.walk_file(graph, is_adjacency, layout.separator, layout.header, walks, run)
    if layout != Layout():
        raise SettingError("format, separator and header describe a file: leave them out")
    if is_networkx:
        nodes, edges = _of_networkx(graph, directed)
    elif hasattr(graph, "tocoo"):
        nodes, edges = _of_matrix(graph, directed)
    elif hasattr(type(graph), "columns"):
        nodes, edges = [], _of_frame(graph)
    else:
        kinds = "a file, a data frame, a SciPy sparse matrix or a NetworkX graph"
        raise InputTypeError(f"a graph is {kinds}, not {show(graph)}")
    return _native.walk_edges(nodes, _named(edges), walks, run)


def _of_networkx(graph: Any, directed: bool) -> tuple[list[str], _Edges]:
    nodes = list(map(str, graph))
    if len(set(nodes)) < len(nodes):
        raise DataError("two nodes have the same name as text, as 1 and '1' do: rename one")
    edges = (graph.to_directed(as_view=True) if directed else graph).edges(data="weight", default=1)
    return nodes, ((str(a), str(b), weight) for a, b, weight in edges)


def _of_matrix(matrix: Any, directed: bool) -> tuple[list[str], _Edges]:
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        raise DataError(f"a graph's matrix must be square, not of shape {matrix.shape}")
    cells = matrix.tocoo()
    edges = zip(map(str, cells.row), map(str, cells.col), cells.data, strict=True)
    if not directed:
        # An edge that is stored in both directions is still one edge. A loop is stored once.
        is_symmetric = (matrix.tocsr() != matrix.tocsr().T).nnz == 0
        edges_once = (edge for edge in edges if not is_symmetric or int(edge[0]) <= int(edge[1]))
        return list(map(str, range(matrix.shape[0]))), edges_once
    return list(map(str, range(matrix.shape[0]))), edges


def _of_frame(frame: Any) -> _Edges:
    names = list(map(str, getattr(frame, "column_names", frame.columns)))
    by_role = {name.casefold(): name for name in names}
    if {"source", "target"} <= by_role.keys():
        names = [by_role[role] for role in ("source", "target", "weight") if role in by_role]
    if len(names) not in (2, 3):
        raise DataError(
            f"edges need two columns of nodes and perhaps one of weights: {show(names)}"
        )
    roles = dict(zip(("targets", "weights"), names[1:], strict=False))
    column = _arrow.read_frame(frame, names[0], roles)
    sources, targets = map(as_text, column.values()), map(as_text, column.beside["targets"])
    return zip(sources, targets, column.beside.get("weights", repeat(1)), strict=False)


def _named(edges: _Edges) -> Iterator[tuple[str, str, float]]:
    for index, (source, target, weight) in enumerate(edges):
        if not (source and target and hasattr(weight, "__float__")):
            edge = show((source, target, weight))
            raise DataError(f"edge {index} needs two nodes and a number as its weight: {edge}")
        yield source, target, float(weight)
