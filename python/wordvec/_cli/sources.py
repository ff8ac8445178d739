"""The options that say how text is read."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

import wordvec as wv
from wordvec import _native
from wordvec._progress import running
from wordvec.evaluate._sets import Layout

_OPTIONS = [
    click.option("--column", help="The column of a CSV, TSV, JSON Lines or Parquet file."),
    click.option("--label", help="The column of each row's label."),
    click.option("--id", help="The column of each row's id."),
    click.option("--group", help="The column that joins rows of one item each into sequences."),
    click.option("--order", help="The column of numbers or dates that sorts each group."),
    click.option("--gap", help="End a sequence at a longer pause, as in 30min."),
    click.option("--date-format", help="How dates are written, as in '%d/%m/%Y %H:%M'."),
    click.option("--separator", help="The character between cells.  [default: from the header]"),
    click.option(
        "--header/--no-header", default=None, help="Without one, --column is a position from 0."
    ),
    click.option("--source-format", help="text, csv or jsonl.  [default: by file name]"),
    click.option("--encoding", help="The text's encoding.  [default: UTF-8]"),
    click.option("--tokenizer", help="whitespace or words.  [default: words for a column]"),
    click.option("--lowercase/--no-lowercase", default=None, help="[default: under words]"),
    click.option(
        "--stop-words",
        type=click.Path(exists=True, dir_okay=False, allow_dash=True),
        help="A file or table of words to drop.",
    ),
    click.option("--stop-words-separator", help="The character between that file's cells."),
    click.option(
        "--stop-words-header/--no-stop-words-header",
        default=None,
        help="Whether that file names its columns.",
    ),
    click.option("--stop-words-column", help="The column of that file that holds the words."),
    click.option("--split", help="Where a window ends: line, paragraph, sentence or document."),
    click.option("--phrases", is_flag=True, default=None, help="Join pairs such as new_york."),
]


def corpus_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options that `corpus_of` takes."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def corpus_of(groups: Iterable[Iterable[Path]], options: dict[str, Any]) -> list[wv.Corpus]:
    """A corpus, as yet unread, for each group of paths. Takes its options out of `options`."""
    names = [
        "column",
        "label",
        "id",
        "group",
        "order",
        "gap",
        "date_format",
        "separator",
        "header",
        "encoding",
        "tokenizer",
        "lowercase",
        "split",
        "phrases",
    ]
    chosen = {name: options.pop(name) for name in names} | {"format": options.pop("source_format")}
    chosen["stop_words"] = _stop_words(options)
    given = {name: value for name, value in chosen.items() if value is not None}
    return [wv.Corpus(list(paths), **given) for paths in groups]


def _stop_words(options: dict[str, Any]) -> list[str] | None:
    file = options.pop("stop_words")
    column = options.pop("stop_words_column")
    layout = Layout(
        separator=options.pop("stop_words_separator"),
        header=options.pop("stop_words_header"),
        word_columns=None if column is None else [column],
    )
    if file is None:
        return None
    with running(progress=False) as run:
        return _native.read_words(file, layout, run)
