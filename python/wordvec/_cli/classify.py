"""`wordvec test` and `wordvec predict`."""

import json
from pathlib import Path
from typing import Any, Literal

import click

import wordvec as wv
from wordvec._cli.common import PATH, as_cell, json_option, threads_option
from wordvec._cli.evaluate import show_report
from wordvec._cli.sources import corpus_of, corpus_options, record_options, take_reading
from wordvec._corpus.reading import reading

k_option = click.option(
    "-k", type=int, help="Labels for each text; -1 is all. By default as in Classifier.predict."
)
threshold_option = click.option(
    "--threshold",
    default="0",
    type=lambda text: text if text == "auto" else float(text),
    metavar="FLOAT|auto",
    help="The least probability of a label; auto gives each text its own set of labels.",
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
    k: int | None,
    threshold: float | Literal["auto"],
    threads: int | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Score a classifier on labelled texts."""
    (source,) = corpus_of([corpus], options)
    show_report(wv.load_classifier(model).test(source, k, threshold, threads=threads), as_json)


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
@record_options
@threads_option
@json_option
def predict(
    *,
    model: Path,
    texts: Path,
    k: int | None,
    threshold: float | Literal["auto"],
    keep: tuple[str, ...],
    threads: int | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Print the labels of each line or row, in order, as it is read.

    TEXTS is any file that `train` reads, or by default standard input.
    """
    classifier = wv.load_classifier(model)
    if unknown := set(keep) - set(map(str, classifier.labels)):
        raise click.UsageError(
            f"the model has no label {min(unknown)!r}; it has {classifier.labels!r:.200}"
        )

    def answer(records: list[tuple[Any, Any, bytes]]) -> None:
        found = classifier.predict([text for text, _, _ in records], k, threshold, threads=threads)
        rows = zip(found.labels.tolist(), found.probabilities.tolist(), found.found, strict=True)
        lines = []
        for (text, id, written), (labels, shares, count) in zip(records, rows, strict=True):
            own = dict(zip(map(str, labels[:count]), shares, strict=False))
            if not keep and text is not None:
                lines.append(_line(id, own, as_json).encode("utf-8", "surrogateescape"))
            elif keep and (text is None or own.keys() & keep):
                if text is not None and not written:
                    raise click.UsageError("--keep needs a file of text, and not Parquet")
                lines.append(written)
        click.echo(b"".join(lines), nl=False)

    reading(take_reading(options)).each_batch(texts, answer)


def _line(id: object, answer: dict[str, float], as_json: bool) -> str:
    if as_json:
        fields = {"labels": list(answer), "probabilities": list(answer.values())}
        return json.dumps(fields if id is None else {"id": id, **fields}) + "\n"
    cells = [f"{as_cell(label)}\t{share:.4f}" for label, share in answer.items()]
    return "\t".join(cells if id is None else [as_cell(id), *cells]) + "\n"
