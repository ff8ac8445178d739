"""Options and output that several commands share."""

import json
import os
from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from pathlib import Path
from typing import Any

import click

from wordvec._model.vectors import FORMATS

Decorator = Callable[[Any], Any]
# Unchecked here: a missing file is a failure that the library words, not wrong usage.
PATH = click.Path(path_type=Path, readable=False)
FOLDER_FORMATS = ("projector", "sentence-transformers")

format_option = click.option(
    "--format",
    "file_format",
    type=click.Choice(FORMATS),
    default="native",
    show_default=True,
    help="The format to write.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")
progress_option = click.option(
    "--progress/--no-progress", default=None, help="A bar.  [default: on a terminal]"
)
threads_option = click.option("--threads", type=int, help="Worker threads.  [default: all cores]")


def options(*each: Decorator) -> Decorator:
    """One decorator for several options, which keep their order."""
    return lambda command: reduce(lambda done, option: option(done), reversed(each), command)


def given(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Those that were not left out."""
    return {name: value for name, value in arguments.items() if value not in (None, ())}


dialect_options = options(
    click.option("--separator", help=r"What stands between a table's cells; \t is a tab."),
    click.option("--header/--no-header", default=None, help="Whether a table names its columns."),
    click.option("--encoding", help="The file's encoding, such as latin-1 or gbk."),
)
missing_option = click.option(
    "--missing",
    multiple=True,
    metavar="CELL",
    help="A cell that means no value, such as NA; repeatable. With '', only empty ones do.",
)
loading_options = options(
    dialect_options, click.option("--member", help="The file to read, in a zip that holds several.")
)


def show(line: str = "") -> None:
    """Print a line as UTF-8, with words that are not UTF-8 as the bytes they were read from."""
    click.echo(line.encode("utf-8", "surrogateescape"))


def show_json(value: object) -> None:
    """Print one line of JSON. A byte that is not UTF-8 becomes an escape from `udc80` up."""
    click.echo(json.dumps(value, ensure_ascii=False).encode("utf-8", "backslashreplace"))


def show_fields(fields: Mapping[str, object]) -> None:
    """Print names and values in two columns."""
    width = max(map(len, fields))
    for name, value in fields.items():
        show(f"{name:<{width}}  {value}")


def scored(results: Iterable[tuple[object, float]]) -> list[dict[str, object]]:
    """Words and their scores as JSON objects."""
    return [{"word": word, "score": score} for word, score in results]


def check_output(path: Path, file_format: str = "native") -> None:
    """Fail now if `path` cannot be written, and not after hours of work."""
    if path.exists() and path.is_dir() != (file_format in FOLDER_FORMATS):
        fault = "it is a folder; name a file" if path.is_dir() else "it is a file; name a folder"
    elif not path.parent.is_dir():
        fault = f"the folder {path.parent} does not exist"
    elif not os.access(path if path.exists() else path.parent, os.W_OK):
        fault = "permission denied"
    else:
        return
    raise click.ClickException(f"cannot write {path}: {fault}")
