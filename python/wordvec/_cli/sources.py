"""The options that say how text is read."""

from collections.abc import Iterable
from inspect import signature
from pathlib import Path
from typing import Any

import click

import wordvec as wv
from wordvec import _native
from wordvec._cli.common import PATH, dialect_options, given, missing_option, options
from wordvec._corpus.reading import DIALECT

record_options = options(
    click.option("--column", help="The column of a table that holds the text.  [default: text]"),
    click.option("--id", help="The column of each row's id."),
    dialect_options,
    missing_option,
    click.option("--source-format", help="text, csv, jsonl or baskets.  [default: by file name]"),
)
corpus_options = options(
    record_options,
    click.option("--label", multiple=True, help="The column of labels; or each column of 0 and 1."),
    click.option("--label-separator", help="What stands between the labels in one cell."),
    click.option("--group", help="The column that joins rows of one item each into sequences."),
    click.option("--order", help="The column of numbers or dates that sorts each group."),
    click.option("--weight", help="The column that says how much each event counts."),
    click.option("--gap", help="End a sequence at a longer pause, as in 30min."),
    click.option("--time-unit", help="What --order counts: s, ms, us or ns."),
    click.option("--date-format", help="How dates are written, as in '%d/%m/%Y %H:%M'."),
    click.option("--tokenizer", help="whitespace or words.  [default: by the text]"),
    click.option("--lowercase/--no-lowercase", default=None, help="[default: under words]"),
    click.option(
        "--stop-words", type=PATH, metavar="FILE", help="A file or table of words to drop."
    ),
    click.option("--stop-words-separator", help="The character between that file's cells."),
    click.option(
        "--stop-words-header/--no-stop-words-header",
        default=None,
        help="Whether that file names its columns.",
    ),
    click.option("--stop-words-encoding", help="That file's encoding."),
    click.option("--stop-words-column", multiple=True, help="Its column that holds the words."),
    click.option("--split", help="Where a window ends: line, paragraph, sentence or document."),
    click.option("--phrases", is_flag=True, default=None, help="Join pairs such as new_york."),
)


def take_reading(arguments: dict[str, Any]) -> dict[str, Any]:
    """The keywords of `Corpus`, which are taken out of a command's arguments."""
    chosen = {name: arguments.pop(name, None) for name in signature(wv.Corpus).parameters}
    layout = {name: arguments.pop(f"stop_words_{name}", None) for name in DIALECT}
    layout["word_columns"] = arguments.pop("stop_words_column", None)
    if chosen["stop_words"] is not None:
        try:
            chosen["stop_words"] = _native.read_words((chosen["stop_words"], layout))
        except wv.AmbiguousInputError as error:
            error.argument = "stop_words_" + error.argument.replace("word_columns", "column")
            raise
    return given(chosen | {"format": arguments.pop("source_format")})


def corpus_of(groups: Iterable[Iterable[Path]], arguments: dict[str, Any]) -> list[wv.Corpus]:
    """A corpus, as yet unread, for each group of paths."""
    reading = take_reading(arguments)
    return [wv.Corpus(list(paths), **reading) for paths in groups]
