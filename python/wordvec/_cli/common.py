"""Options and output that several commands share."""

import json
import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import reduce
from itertools import chain
from pathlib import Path
from typing import Any

import click

import wordvec as wv
from wordvec import _native
from wordvec._base.errors import WrongKindError
from wordvec._base.types import StrPath
from wordvec._model.vectors import FORMATS

Decorator = Callable[[Any], Any]
# Unchecked here: a missing file is a failure that the library words, not wrong usage.
PATH = click.Path(path_type=Path, readable=False)
VECTOR_ENDINGS, CLASSIFIER_ENDINGS = (".txt", ".vec"), (".ftz",)
FOLDER_FORMATS = ("projector", "sentence-transformers")
FOLDER_FILES = {"metadata.tsv", "vectors.tsv", "projector_config.pbtxt"}
FOLDER_FILES |= {"config.json", "modules.json", "tokenizer.json", "model.safetensors"}

format_option = click.option(
    "--format",
    "file_format",
    type=click.Choice(FORMATS),
    help="The format to write.  [default: word2vec for .txt and .vec, else native]",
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


def as_cell(value: object) -> str:
    """A word or label for a table of tabs, where a spreadsheet must not take it for a formula."""
    text = re.sub(r"[\t\r\n]", lambda found: repr(found[0])[1:-1], str(value))
    is_formula = re.match(r"[-+=@].", text) and not re.fullmatch(r"[-+][\d.]+", text)
    return f"'{text}" if is_formula else text


def check_output(path: Path, file_format: str | None = None, *inputs: Path) -> None:
    """Fail now if `path` cannot be written, and not after hours of work; or if it is an input."""
    if path.exists() and path.is_dir() != (file_format in FOLDER_FORMATS):
        fault = "it is a folder; name a file" if path.is_dir() else "it is a file; name a folder"
    elif not path.parent.is_dir():
        fault = f"the folder {path.parent} does not exist"
    elif not os.access(path if path.exists() else path.parent, os.W_OK):
        fault = "permission denied"
    elif _is_input(path, inputs):
        fault = "this command reads it; name another output"
    else:
        return
    raise click.ClickException(f"cannot write {path}: {fault}")


def _is_input(output: Path, inputs: Iterable[Path]) -> bool:
    """Whether another path of the running command is this one, holds it, or is written in it."""
    if not output.exists():
        return False
    given = click.get_current_context().params
    arguments = (own for name, own in given.items() if name != "checkpoint")
    paths = chain.from_iterable(own if isinstance(own, tuple) else [own] for own in arguments)
    for path in chain(inputs, paths):
        if isinstance(path, Path) and path is not output:
            with suppress(OSError, ValueError):
                if str(path) == "-":
                    overlaps = os.path.samestat(os.fstat(0), output.stat())
                else:
                    is_replaced = path.name in FOLDER_FILES and _holds(output, path)
                    overlaps = is_replaced or _holds(path, output)
                if overlaps:
                    return True
    return False


def _holds(outer: Path, inner: Path) -> bool:
    return any(map(outer.samefile, (inner, *inner.resolve().parents)))


def check_name(path: Path, file_format: str | None, *own_endings: str) -> None:
    """Fail now if the name promises other content than the command is going to write."""
    if path.suffix.lower() not in own_endings:
        _native.check_name(path, file_format is None)


def load_model(
    path: StrPath, needs_labels: bool = True, **options: Any
) -> wv.Vectors | wv.Classifier:
    """Vectors, or a classifier if the file holds one and vectors alone will not do."""
    try:
        vectors = wv.load(path, **options)
        is_fasttext = vectors.settings.get("model") == "supervised" and not vectors.history
        if not (is_fasttext and needs_labels):
            return vectors
    except WrongKindError as error:
        if error.found != "classifier":
            raise
        vectors = None
    if not os.path.isfile(path) or options.get("member") or options.get("limit"):
        raise click.ClickException(
            f"{path} holds a classifier, which is read whole from a file of its own: "
            "save or unpack it first, and leave out --limit and --member"
        )
    try:
        return wv.load_classifier(path)
    except WrongKindError:
        if vectors is None:
            raise
        return vectors
