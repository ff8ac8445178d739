"""Commands that look into a saved model: `similar`, `analogy` and `info`."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

import wordvec as wv
from wordvec._cli.common import (
    PATH,
    as_cell,
    json_option,
    load_model,
    loading_options,
    scored,
    show,
    show_fields,
    show_json,
)
from wordvec._formats.loading import verify

model_argument = click.argument("model", type=PATH)


def show_neighbors(neighbors: Iterable[wv.Neighbor], as_json: bool) -> None:
    """Print a word, a tab and a cosine on each line, or all as JSON."""
    if as_json:
        show_json(scored(neighbors))
    else:
        for word, score in neighbors:
            show(f"{as_cell(word)}\t{score:.4f}")


def key_of(vectors: wv.Vectors, word: str) -> str | int:
    """An argument as the kind of key that the model has."""
    is_id = isinstance(vectors.words[0], int) and re.fullmatch(r"-?[0-9]{1,20}", word)
    return int(word) if is_id else word


def summarize(model: wv.Vectors | wv.Classifier) -> dict[str, Any]:
    """A model's size, settings and loss history, as JSON values."""
    facts = {"settings": model.settings, "history": [epoch._asdict() for epoch in model.history]}
    if isinstance(model, wv.Classifier):
        return {"labels": model.labels, **facts}
    return {"words": len(model), "dim": model.dim, **facts}


def size_of(model: wv.Vectors | wv.Classifier) -> str:
    """A model's size, in words."""
    if isinstance(model, wv.Classifier):
        return f"{len(model.labels):,} labels"
    return f"{len(model):,} words, dim {model.dim}"


@click.command()
@model_argument
@click.argument("word")
@click.option("-k", type=int, default=10, show_default=True, help="How many words.")
@loading_options
@json_option
def similar(model: Path, word: str, k: int, as_json: bool, **loading: Any) -> None:
    """List the words nearest to WORD, by cosine."""
    vectors = wv.load(model, **loading)
    show_neighbors(vectors.similar(key_of(vectors, word), k=k), as_json)


@click.command()
@model_argument
@click.argument("words", nargs=3, metavar="A B C")
@click.option("-k", type=int, default=1, show_default=True, help="How many answers.")
@loading_options
@json_option
def analogy(
    model: Path, words: tuple[str, str, str], k: int, as_json: bool, **loading: Any
) -> None:
    """Answer: A is to B as C is to what?"""
    vectors = wv.load(model, **loading)
    a, b, c = (key_of(vectors, word) for word in words)
    show_neighbors(vectors.analogy(a, b, c, k=k), as_json)


@click.command()
@model_argument
@loading_options
@click.option("--verify", "check", is_flag=True, help="Check every byte against the checksum.")
@json_option
def info(model: Path, check: bool, as_json: bool, **loading: Any) -> None:
    """Show a model's size, settings and loss."""
    if check and (str(model) == "-" or model.is_fifo()):
        raise click.UsageError("--verify needs a file, not a pipe")
    verified = check and verify(model, loading["member"])
    found = load_model(model, **loading)
    if as_json:
        show_json(summarize(found) | ({"verified": verified} if check else {}))
        return
    fields: dict[str, object]
    if isinstance(found, wv.Classifier):
        fields = {"labels": f"{len(found.labels):,}: {found.labels!r:.200}", **found.settings}
    else:
        fields = {"words": len(found), "dim": found.dim, **found.settings}
    if found.history:
        fields["loss by epoch"] = " ".join(f"{epoch.loss:.4f}" for epoch in found.history)
        if perplexity := found.history[-1].perplexity:
            fields["held-out perplexity"] = f"{perplexity:.1f}"
    if check:
        fields["checksum"] = "matches" if verified else "none in this format; every row was read"
    show_fields(fields)
