"""The options that say how text is read."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

import wordvec as wv

_OPTIONS = [
    click.option("--column", help="The column of a CSV, TSV, JSON Lines or Parquet file."),
    click.option("--source-format", help="text, csv or jsonl.  [default: by file name]"),
    click.option("--encoding", help="The text's encoding.  [default: UTF-8]"),
    click.option("--tokenizer", help="whitespace or words.  [default: words for a column]"),
    click.option("--lowercase/--no-lowercase", default=None, help="[default: under words]"),
    click.option(
        "--stop-words", type=click.File(encoding="utf-8-sig"), help="A file of words to drop."
    ),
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
    names = ["column", "encoding", "tokenizer", "lowercase", "split", "phrases"]
    chosen = {name: options.pop(name) for name in names} | {"format": options.pop("source_format")}
    if file := options.pop("stop_words"):
        try:
            chosen["stop_words"] = file.read().split()
        except UnicodeDecodeError as error:
            raise click.ClickException(f"{file.name} is not UTF-8: {error}") from None
    given = {name: value for name, value in chosen.items() if value is not None}
    return [wv.Corpus(list(paths), **given) for paths in groups]
