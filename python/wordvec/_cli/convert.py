"""The command that rewrites a model in another format."""

from pathlib import Path
from typing import Any

import click

import wordvec as wv
from wordvec._cli.common import (
    PATH,
    check_output,
    format_option,
    json_option,
    loading_options,
    show,
    show_json,
)


@click.command()
@click.argument("source")
@click.argument("output", type=PATH)
@format_option
@click.option("--limit", type=int, help="Keep only this many rows, from the first.")
@loading_options
@click.option("--sha256", help="The SHA-256 that SOURCE must have. An address needs it.")
@json_option
def convert(source: str, output: Path, file_format: str, as_json: bool, **options: Any) -> None:
    """Rewrite SOURCE, a file or an address, in another format."""
    check_output(output, file_format)
    vectors = wv.load(source, **options)
    vectors.save(output, format=file_format)
    if as_json:
        show_json({"words": len(vectors), "dim": vectors.dim, "output": str(output)})
    else:
        show(f"wrote {len(vectors):,} words of dim {vectors.dim} to {output}")
