"""Graphs of other libraries, as tables of edges."""

from typing import Any

from wordvec._base.errors import DataError, InputTypeError, show
from wordvec._input import tables


def edges_and_nodes(graph: Any, directed: bool, weight: str) -> tuple[tables.Table, list[str]]:
    """The nodes are listed where some may have no edge."""
    if hasattr(type(graph), "is_directed"):
        nodes = [str(node).strip() for node in graph]
        if len(set(nodes)) < len(nodes):
            raise DataError("two nodes have the same name as text, as 1 and '1' do: rename one")
        view = graph.to_directed(as_view=True) if directed else graph
        columns = {
            "source": (str(source) for source, _ in view.edges()),
            "target": (str(target) for _, target in view.edges()),
            weight: (value for _, _, value in view.edges(data=weight, default=1)),
        }
        return tables.of_columns(list(columns.items())), nodes
    if hasattr(graph, "tocoo"):
        if len(graph.shape) != 2 or graph.shape[0] != graph.shape[1]:
            raise DataError(f"a graph's matrix must be square, not of shape {graph.shape}")
        cells = graph.tocoo()
        # An edge that is stored in both directions is still one edge.
        is_doubled = not directed and (cells.tocsr() != cells.tocsr().T).nnz == 0
        kept = cells.row <= cells.col if is_doubled else slice(None)
        arrays = cells.row[kept], cells.col[kept], cells.data[kept].astype(float)
        named = list(zip(("source", "target", weight), arrays, strict=True))
        return tables.of_columns(named), list(map(str, range(graph.shape[0])))
    if tables.is_frame(graph):
        return tables.of_frame(graph), []
    kinds = "a file, a data frame, a SciPy sparse matrix or a NetworkX graph"
    raise InputTypeError(f"a graph is {kinds}, not {show(graph)}")
