"""`wordvec test` and `wordvec predict`."""

import csv
import gzip
import io
import json
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple

import click

import wordvec as wv
from wordvec._cli.common import PATH, json_option, threads_option
from wordvec._cli.evaluate import show_report
from wordvec._cli.sources import corpus_of, corpus_options

_BATCH = 2048
_LONGEST_CELL = 64 << 20

k_option = click.option("-k", default=1, show_default=True, help="Labels for each text; -1 is all.")
threshold_option = click.option(
    "--threshold", default=0.0, help="The least probability of a label."
)


@click.command("test")
@click.argument("model", type=PATH)
@click.argument("corpus", type=PATH, nargs=-1, required=True)
@k_option
@threshold_option
@corpus_options
@threads_option
@json_option
def score(
    *,
    model: Path,
    corpus: tuple[Path, ...],
    k: int,
    threshold: float,
    threads: int | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Score a classifier on labelled texts."""
    (source,) = corpus_of([corpus], options)
    show_report(wv.load_classifier(model).test(source, k, threshold, threads=threads), as_json)


class _Record(NamedTuple):
    text: str
    # As it was read, with its line end.
    raw: str


def _open(path: Path) -> AbstractContextManager[IO[str]]:
    raw: Any = (
        sys.stdin.buffer
        if str(path) == "-"
        else (gzip.open if path.suffix == ".gz" else open)(path, "rb")
    )
    return io.TextIOWrapper(raw, encoding="utf-8-sig", errors="surrogateescape", newline="")


def _json_lines(lines: IO[str], column: str) -> Iterator[_Record]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            text = json.loads(line)[column]
        except (ValueError, LookupError, TypeError):
            fault = f"line {number} is not a JSON object with the key {column!r}"
            raise wv.DataError(f"{fault}: check --column and --source-format") from None
        yield _Record(text, line)


def _rows(lines: IO[str], column: str, separator: str) -> Iterator[_Record]:
    """The header comes first."""
    taken: list[str] = []

    def take() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    csv.field_size_limit(_LONGEST_CELL)
    reader = csv.reader(take(), delimiter=separator, strict=True)
    names: list[str] = []
    try:
        for cells in filter(any, reader):
            names = names or [name.strip().casefold() for name in cells]
            if column.casefold() not in names or len(cells) != len(names):
                raise csv.Error(f"expected {len(names)} cells, one of them under {column!r}")
            yield _Record(cells[names.index(column.casefold())], "".join(taken))
            taken.clear()
    except csv.Error as error:
        raise wv.DataError(
            f"line {reader.line_num}: {error}: check --column and --separator"
        ) from None


@click.command()
@click.argument("model", type=PATH)
@click.argument("texts", type=PATH, default="-")
@k_option
@threshold_option
@click.option(
    "--keep",
    multiple=True,
    metavar="LABEL",
    help="Print the records of this label instead; repeatable.",
)
@click.option("--column", help="The column of a CSV file, or the key of JSON Lines, with the text.")
@click.option("--separator", help="The character between cells.  [default: by file name]")
@click.option(
    "--source-format", type=click.Choice(["text", "csv", "jsonl"]), help="[default: by file name]"
)
@threads_option
@json_option
def predict(
    *,
    model: Path,
    texts: Path,
    k: int,
    threshold: float,
    keep: tuple[str, ...],
    column: str | None,
    separator: str | None,
    source_format: str | None,
    threads: int | None,
    as_json: bool,
) -> None:
    """Print the labels of each line or record, in order, as it is read.

    TEXTS is a UTF-8 file, which may be gzipped, or by default standard input.
    """
    classifier = wv.load_classifier(model)
    if unknown := set(keep) - set(map(str, classifier.labels)):
        raise click.UsageError(
            f"the model has no label {min(unknown)!r}; it has {classifier.labels!r:.200}"
        )
    suffix = Path(texts.name.lower().removesuffix(".gz")).suffix
    by_name = {
        ".csv": "csv",
        ".tsv": "csv",
        ".jsonl": "jsonl",
        ".ndjson": "jsonl",
        ".json": "jsonl",
    }
    kind = source_format or by_name.get(suffix, "text")
    if (kind == "text") != (column is None):
        raise click.UsageError("--column goes with a table or JSON Lines: see --source-format")
    separator = (separator or ("\t" if suffix == ".tsv" else ",")).replace("\\t", "\t")
    if len(separator) != 1:
        raise click.UsageError("--separator must be one character")
    with _open(texts) as lines:
        records: Iterator[_Record] = (_Record(line, line) for line in lines)
        if column is not None:
            records = (
                _json_lines(lines, column) if kind == "jsonl" else _rows(lines, column, separator)
            )
        header = list(islice(records, int(kind == "csv")))
        _write(record.raw for record in header if keep)
        while batch := list(islice(records, _BATCH)):
            found = classifier.predict(
                [record.text for record in batch], k, threshold, threads=threads
            )
            answers = [
                dict(zip(map(str, labels[:count]), shares, strict=False))
                for labels, shares, count in zip(
                    found.labels.tolist(), found.probabilities.tolist(), found.found, strict=True
                )
            ]
            if keep:
                _write(
                    record.raw
                    for record, own in zip(batch, answers, strict=True)
                    if own.keys() & keep
                )
            else:
                _write(_line(own, as_json) for own in answers)


def _line(answer: dict[str, float], as_json: bool) -> str:
    if as_json:
        return json.dumps({"labels": list(answer), "probabilities": list(answer.values())}) + "\n"
    return "\t".join(f"{label}\t{share:.4f}" for label, share in answer.items()) + "\n"


def _write(parts: Iterator[str]) -> None:
    click.echo("".join(parts).encode("utf-8", "surrogateescape"), nl=False)
