"""`wordvec evaluate` and `wordvec compare`."""

from pathlib import Path
from typing import Any

import click

import wordvec as wv
from wordvec._cli.common import PATH, json_option, progress_option, show, threads_option
from wordvec._cli.sources import corpus_of, corpus_options
from wordvec._reports import Report


def show_report(report: Report, as_json: bool) -> None:
    """Print a table, or all its rows as JSON."""
    show(report.to_json() if as_json else repr(report))


@click.command()
@click.argument("models", type=PATH, nargs=-1, required=True, metavar="MODEL...")
@click.option("--analogies", multiple=True, metavar="SET", help="google, or a file; repeatable.")
@click.option(
    "--similarity", multiple=True, metavar="SET", help="wordsim353, simlex999, or a file."
)
@click.option("--limit", type=int, help="Know only this many first words.")
@click.option("--case-sensitive", is_flag=True, help="Match letter case.")
@click.option(
    "--method", type=click.Choice(["3cosadd", "3cosmul"]), default="3cosadd", show_default=True
)
@click.option("--separator", help="The character between a file's cells.  [default: by content]")
@click.option("--header/--no-header", default=None, help="Whether a file names its columns.")
@click.option("--rating-column", metavar="NAME", help="The column of the ratings.")
@click.option(
    "--word-columns", multiple=True, metavar="NAME", help="A column of words; once for each."
)
@json_option
def evaluate(models: tuple[Path, ...], as_json: bool, **options: Any) -> None:
    """Score models side by side, on the questions that they all cover.

    With no set given, all three named sets are used, and fetched once.
    """
    if not (options["analogies"] or options["similarity"]):
        del options["analogies"], options["similarity"]
    loaded = {str(path): wv.load(path) for path in models}
    show_report(wv.evaluate.side_by_side(loaded, **options), as_json)


@click.command()
@click.argument("corpora", type=PATH, nargs=2, metavar="A B")
@corpus_options
@click.option("--runs", type=int, help="Resampled runs, and as many shuffled.  [default: 20]")
@click.option("--min-count", type=int, help="Uses that a word needs in each.  [default: 20]")
@threads_option
@progress_option
@json_option
def compare(corpora: tuple[Path, Path], as_json: bool, **options: Any) -> None:
    """List the words that are used differently in two corpora."""
    a, b = corpus_of([(path,) for path in corpora], options)
    show_report(wv.compare(a, b, **options), as_json)
