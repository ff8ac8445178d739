"""`wordvec audit` and `wordvec debias`."""

from pathlib import Path
from typing import Any

import click

import wordvec as wv
from wordvec._base.errors import import_extra
from wordvec._cli.common import (
    PATH,
    VECTOR_ENDINGS,
    check_name,
    check_output,
    format_option,
    json_option,
    options,
    show,
    show_json,
)
from wordvec._cli.evaluate import show_report
from wordvec.bias._audit import METHODS
from wordvec.bias._measures import LIMIT

remedy_options = options(
    click.option("--lists", type=PATH, help="A TOML file of words.  [default: English, gender]"),
    click.option("--method", type=click.Choice(METHODS), default="hard", show_default=True),
    click.option("--strength", type=float, help="For soft.  [default: what leaves a tenth]"),
    click.option("--rounds", type=int, help="For inlp.  [default: by dim]"),
    click.option(
        "--limit",
        type=click.IntRange(1),
        default=LIMIT,
        show_default=True,
        help="Rank and test this many first words.",
    ),
    json_option,
)


@click.command()
@click.argument("model", type=PATH)
@click.option("-o", "--output", type=PATH, help="Where to save the report, as HTML.")
@remedy_options
def audit(model: Path, output: Path | None, as_json: bool, **how: Any) -> None:
    """Test a model for bias beyond chance, before and after a remedy, offline."""
    if output:
        check_output(output)
        check_name(output, None, ".html")
        import_extra("matplotlib", "plot")
    found = wv.bias.audit(wv.load(model), **how)
    if output:
        found.save(output)
    show_report(found, as_json)


@click.command()
@click.argument("model", type=PATH)
@click.option("-o", "--output", type=PATH, required=True, help="Where to save the vectors.")
@format_option
@remedy_options
def debias(model: Path, output: Path, file_format: str | None, as_json: bool, **how: Any) -> None:
    """Apply a remedy to a model. `wordvec audit` shows what it leaves behind."""
    check_output(output, file_format)
    check_name(output, file_format, *VECTOR_ENDINGS)
    vectors = wv.bias.debias(wv.load(model), **how)
    vectors.save(output, format=file_format)
    if as_json:
        show_json({"output": str(output), "operation": vectors.operations[-1]})
    else:
        show(f"{output}: {vectors.operations[-1]}")
