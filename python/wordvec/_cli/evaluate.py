"""`wordvec evaluate` and `wordvec compare`."""

import io
from pathlib import Path
from typing import Any

import click

import wordvec as wv
from wordvec._base.errors import import_extra
from wordvec._base.files import write_file
from wordvec._base.reports import Report
from wordvec._cli.common import (
    PATH,
    check_output,
    dialect_options,
    json_option,
    progress_option,
    show,
    threads_option,
)
from wordvec._cli.sources import corpus_of, corpus_options


def show_report(report: Report, as_json: bool) -> None:
    """Print a table, or all its rows as JSON."""
    show(report.to_json() if as_json else repr(report))


@click.command()
@click.argument("models", type=PATH, nargs=-1, required=True, metavar="MODEL...")
@click.option("--analogies", multiple=True, metavar="SET", help="google, or a file; repeatable.")
@click.option(
    "--similarity", multiple=True, metavar="SET", help="wordsim353, simlex999, or a file."
)
@click.option("--sentences", type=PATH, help="Score one model on this file of rated texts instead.")
@click.option("--queries", type=PATH, help="Score one model's search on these queries instead.")
@click.option("--qrels", type=PATH, help="Their relevant documents, as BEIR or TREC lists them.")
@click.option("--limit", type=int, help="Know only this many first words.")
@click.option("--case-sensitive", is_flag=True, help="Match letter case.")
@click.option(
    "--method", type=click.Choice(["3cosadd", "3cosmul"]), default="3cosadd", show_default=True
)
@dialect_options
@click.option("--rating-column", metavar="NAME", help="The column of the ratings.")
@click.option(
    "--word-columns", multiple=True, metavar="NAME", help="A column of words; once for each."
)
@json_option
def evaluate(
    models: tuple[Path, ...],
    sentences: Path | None,
    queries: Path | None,
    qrels: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Score models side by side, on the questions that they all cover.

    With no set given, all three named sets are used, and fetched once.
    """
    if queries is not None or qrels is not None:
        has_others = len(models) > 1 or sentences or options["analogies"] or options["similarity"]
        if queries is None or qrels is None or has_others:
            raise click.UsageError(
                "--queries and --qrels go together, with one model and no other set"
            )
        model = wv.load(models[0])
        show_report(
            wv.evaluate.retrieval(model, queries, qrels, encoding=options["encoding"]), as_json
        )
        return
    if sentences is not None:
        if len(models) > 1 or options["analogies"] or options["similarity"]:
            raise click.UsageError("--sentences takes one model, and no other set")
        layout = {
            name: options[name] for name in ("separator", "header", "encoding", "rating_column")
        }
        columns = options["word_columns"] or None
        report = wv.evaluate.sentences(
            wv.load(models[0]), sentences, text_columns=columns, **layout
        )
        show_report(report, as_json)
        return
    if not (options["analogies"] or options["similarity"]):
        del options["analogies"], options["similarity"]
    loaded = {str(path): wv.load(path) for path in models}
    show_report(wv.evaluate.side_by_side(loaded, **options), as_json)


@click.command()
@click.argument("corpora", type=PATH, nargs=-1, required=True, metavar="CORPUS...")
@corpus_options
@click.option(
    "--cut", "cuts", multiple=True, help="A --label at which a period starts; repeatable."
)
@click.option("--word", "words", multiple=True, help="Judge only this word; repeatable.")
@click.option("--runs", type=int, help="Resampled runs, and as many shuffled.  [default: 20]")
@click.option("--min-count", type=int, help="Uses that a word needs in each.  [default: 20]")
@click.option("--seed", type=int, help="Decides all that is random.  [default: 1]")
@click.option("-k", type=click.IntRange(1), help="List only so many of the surest changes.")
@click.option("--plot", type=PATH, help="Also draw them, to this PNG, SVG or PDF file.")
@threads_option
@progress_option
@json_option
def compare(
    corpora: tuple[Path, ...], k: int | None, plot: Path | None, as_json: bool, **options: Any
) -> None:
    """List the words whose use changes from each corpus to the next.

    A single table is split into periods by its --label column.
    """
    if plot is not None:
        check_output(plot)
        if plot.suffix.lower() not in (".png", ".svg", ".pdf"):
            raise click.UsageError("--plot must end in .png, .svg or .pdf")
        axes = (
            import_extra("matplotlib.figure", "plot").Figure((7, 1.4 + 0.22 * (k or 20))).subplots()
        )
    sources = corpus_of([(path,) for path in corpora], options)
    options["words"] = options["words"] or None
    result = wv.compare(*sources, **options)
    show_report(result if k is None else result._first(k), as_json)
    for change in [] if as_json else result.findings[: k or 20]:
        show(f"\n{change.word}")
        for passage in change.passages:
            show(f"  {passage.period}, document {passage.document}: {passage.text}")
    if plot is not None:
        picture = io.BytesIO()
        wv.plot.changes(result, k or 20, ax=axes)
        axes.figure.savefig(picture, format=plot.suffix[1:].lower(), bbox_inches="tight")
        write_file(plot, picture.getvalue())
