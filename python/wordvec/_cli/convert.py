"""The command that rewrites a model in another format."""

from pathlib import Path
from typing import Any

import click

import wordvec as wv
from wordvec._cli.common import (
    PATH,
    VECTOR_ENDINGS,
    check_output,
    format_option,
    json_option,
    load_model,
    loading_options,
    show,
    show_json,
)
from wordvec._cli.query import size_of, summarize


@click.command()
@click.argument("source")
@click.argument("output", type=PATH)
@format_option
@click.option("--limit", type=int, help="Keep only this many rows, from the first.")
@loading_options
@click.option("--sha256", help="The SHA-256 that SOURCE must have. An address needs it.")
@json_option
def convert(
    source: str, output: Path, file_format: str | None, as_json: bool, **options: Any
) -> None:
    """Rewrite SOURCE, a file or an address, in another format.

    A classifier stays one, unless the format holds only vectors.
    """
    check_output(output, file_format, Path(source))
    if file_format is None:
        needs_labels = output.suffix.lower() not in VECTOR_ENDINGS
    else:
        needs_labels = file_format in ("native", "fasttext")
    model = load_model(source, needs_labels, **options)
    if isinstance(model, wv.Classifier) and not needs_labels:
        model = model.vectors
    model.save(output, format=file_format)  # type: ignore[arg-type]
    if as_json:
        show_json({**summarize(model), "output": str(output)})
    else:
        show(f"wrote {size_of(model)} to {output}")
