"""Commands for what is not a word: `walk`, `recommend`, `find` and `embed`."""

import io
from pathlib import Path
from typing import Any

import click
import numpy as np

import wordvec as wv
from wordvec._base.errors import warn
from wordvec._base.files import write_file
from wordvec._cli.common import (
    PATH,
    check_name,
    check_output,
    dialect_options,
    given,
    json_option,
    missing_option,
    show,
    threads_option,
)
from wordvec._cli.query import key_of, model_argument, show_neighbors
from wordvec._cli.sources import record_options, take_reading
from wordvec._corpus.reading import reading


@click.command()
@click.argument("graph", type=PATH)
@click.option("-o", "--output", type=PATH, required=True, help="Where to save the walks.")
@click.option("--format", type=click.Choice(["edges", "adjacency"]), help="[default: edges]")
@click.option("--walks", type=int, help="How many start at each node.  [default: 10]")
@click.option("--length", type=int, help="The nodes in each.  [default: 80]")
@click.option("-p", type=float, help="Divides the weight of a step back.  [default: 1]")
@click.option("-q", type=float, help="Divides the weight of a step away.  [default: 1]")
@click.option("--directed", is_flag=True, help="Edges lead from the first node to the second.")
@click.option("--seed", type=int, help="[default: 1]")
@click.option("--source", help="The column of each edge's first node.")
@click.option("--target", help="The column of its second node.")
@click.option("--weight", help="The column of its weight.")
@click.option("--no-weight", is_flag=True, help="Give every edge the same weight.")
@dialect_options
@missing_option
@threads_option
@click.option("--memory", metavar="SIZE", help="Budget past which walks spill, as in 256MB.")
def walk(graph: Path, output: Path, no_weight: bool, **options: Any) -> None:
    """Walk a graph at random, and save the walks as a corpus for `train`."""
    check_output(output)
    check_name(output, None)
    if no_weight:
        options["weight"] = False
    corpus = wv.Corpus.from_graph(graph, **given(options))
    corpus.save(output)
    show(f"{output}: {corpus.lines:,} walks on {len(corpus.counts):,} nodes")


@click.command()
@model_argument
@click.argument("history", nargs=-1, required=True, metavar="ITEM...")
@click.option("-k", type=int, default=10, show_default=True, help="How many items.")
@json_option
def recommend(model: Path, history: tuple[str, ...], k: int, as_json: bool) -> None:
    """List the items that are likeliest to follow these, which are given oldest first."""
    vectors = wv.load(model)
    hits = vectors.recommend([[key_of(vectors, item) for item in history]], k)
    if hits.missing:
        warn(f"passed over unknown items: {', '.join(map(str, hits.missing))}")
    show_first(hits, as_json)


@click.command()
@model_argument
@click.argument("query", nargs=-1, required=True, metavar="TEXT...")
@click.option("-k", type=int, default=10, show_default=True, help="How many documents.")
@json_option
def find(model: Path, query: tuple[str, ...], k: int, as_json: bool) -> None:
    """List the documents that match a text best."""
    hits = wv.load(model).find([" ".join(query)], k)
    if hits.missing:
        warn(f"no document has these words: {', '.join(map(str, hits.missing))}")
    show_first(hits, as_json)


def show_first(hits: wv.SearchResult, as_json: bool) -> None:
    """Print the hits of the first query."""
    found = map(wv.Neighbor, hits.words[0, : hits.found[0]].tolist(), hits.scores[0].tolist())
    show_neighbors(found, as_json)


@click.command()
@model_argument
@click.argument("texts", type=PATH)
@click.option("-o", "--output", type=PATH, required=True, help="The NumPy .npy file to write.")
@record_options
@threads_option
def embed(model: Path, texts: Path, output: Path, threads: int | None, **options: Any) -> None:
    """Save a vector for each line or row of TEXTS. A model of documents infers them."""
    check_output(output)
    if output.suffix.lower() not in ("", ".npy"):
        raise click.UsageError(f"{output} would hold a NumPy array: end its name in .npy")
    vectors = wv.load(model)
    method = vectors.embed if vectors.word_vectors is None else vectors.infer
    records: list[tuple[Any, Any, bytes]] = []
    reading(take_reading(options)).each_batch(texts, records.extend)
    rows = method([text for text, _, _ in records if text is not None], threads=threads)
    content = io.BytesIO()
    np.save(content, rows)
    write_file(output, content.getvalue())
    show(f"{output}: {len(rows):,} texts, dim {vectors.dim}")
