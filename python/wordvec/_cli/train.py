"""`wordvec train`, with an option for each setting of each trainer."""

import time
from collections import defaultdict
from contextlib import nullcontext
from inspect import signature
from pathlib import Path
from typing import Any

import click

import wordvec as wv
from wordvec._base.errors import import_extra
from wordvec._cli.common import (
    CLASSIFIER_ENDINGS,
    PATH,
    VECTOR_ENDINGS,
    check_name,
    check_output,
    format_option,
    json_option,
    progress_option,
    show,
    show_json,
    threads_option,
)
from wordvec._cli.query import size_of, summarize
from wordvec._cli.sources import corpus_of, corpus_options
from wordvec._train.effort import EFFORTS
from wordvec._train.fitting import MODELS, describe

TYPES = {"int": int, "float": float, "bool": bool, "str": str}


def flag(setting: str) -> str:
    """The option that stands for a setting."""
    return "--" + setting.replace("_", "-")


def setting_option(name: str, by_model: dict[str, Any]) -> click.Option:
    """One option for all models that have this setting. Left out, the model's default holds."""
    models_by_default = defaultdict(list)
    for model, setting in by_model.items():
        if setting["default"] is not None:
            models_by_default[str(setting["default"]).lower()].append(model)
    notes = [] if len(by_model) == len(MODELS) else [f"for {', '.join(by_model)}"]
    for default, models in models_by_default.items():
        which = "" if len(models) == len(by_model) else f" ({', '.join(models)})"
        notes.append(f"default: {default}{which}")
    first = next(iter(by_model.values()))
    spelling = f"{flag(name)}/{flag('no_' + name)}" if first["kind"] == "bool" else flag(name)
    text = first["doc"] + (f"  [{'; '.join(notes)}]" if notes else "")
    return click.Option([spelling], type=TYPES[first["kind"]], default=None, help=text)


def setting_options() -> list[click.Option]:
    """The options for every trainer's settings, in the order of their declaration."""
    settings: dict[str, dict[str, Any]] = defaultdict(dict)
    for model in MODELS:
        for setting in describe(model):
            settings[setting["name"]][model] = setting
    return [setting_option(name, by_model) for name, by_model in settings.items()]


def given_settings(model: str, options: dict[str, Any]) -> dict[str, Any]:
    """The settings that the user gave, all of which the model must have."""
    given = {name: value for name, value in options.items() if value is not None}
    if foreign := given.keys() - {setting["name"] for setting in describe(model)}:
        raise click.UsageError(f"--model {model} takes no {', '.join(map(flag, sorted(foreign)))}")
    return given


def usual_model(options: dict[str, Any]) -> str:
    """What these options ask for. Events with settings of skip-gram's alone get skip-gram."""
    if options["label"]:
        return "supervised"
    own, others = ({s["name"] for s in describe(model)} for model in ("recommender", "skipgram"))
    is_for_events = options["group"] and all(options[name] is None for name in others - own)
    return "recommender" if is_for_events else "skipgram"


def connect(address: str) -> Any:
    """A client of the Dask scheduler there."""
    distributed = import_extra("distributed", "dask")
    try:
        return distributed.Client(address)
    except ValueError as error:
        raise click.UsageError(f"--scheduler must be like tcp://host:8786: {error}") from None


@click.command()
@click.argument("corpus", type=PATH, nargs=-1, required=True)
@click.option("-o", "--output", type=PATH, required=True, help="Where to save the vectors.")
@click.option(
    "--model",
    type=click.Choice(list(MODELS)),
    help="What to train.  [default: supervised by --label, recommender by --group, or skipgram]",
)
@click.option(
    "--effort",
    type=click.Choice(EFFORTS),
    help="Choose the model and its settings from the corpus.",
)
@click.option(
    "--documents", is_flag=True, help="Train a vector for each document, as train_documents does."
)
@format_option
@click.option(
    "--size", "most_bytes", metavar="SIZE", help="Shrink a classifier to this, as in 2MB."
)
@corpus_options
@click.option("--checkpoint", type=PATH, help="A folder to keep the state in and resume from.")
@click.option("--checkpoint-seconds", type=float, help="How often to save it.  [default: 300]")
@click.option("--init", type=PATH, help="A model to go on from.")
@click.option(
    "--init-weight", default=1.0, show_default=True, help="What its text counts for beside CORPUS."
)
@click.option("--freeze", is_flag=True, help="Train only the words that --init lacks.")
@click.option("--deterministic", is_flag=True, help="Repeat bit for bit on any threads.")
@click.option("--scheduler", metavar="ADDRESS", help="Train on this Dask cluster.")
@click.option("--replicas", type=int, help="How many replicas to merge, at some cost in quality.")
@click.option("--round-tokens", type=int, help="Tokens between merges of replicas.")
@threads_option
@click.option("--memory", metavar="SIZE", help="Budget past which data spills, as in 256MB.")
@progress_option
@json_option
def train(
    *,
    corpus: tuple[Path, ...],
    output: Path,
    model: str | None,
    effort: Any,
    documents: bool,
    file_format: str | None,
    most_bytes: str | None,
    init: Path | None,
    scheduler: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Train vectors or a classifier on text, and save the result.

    CORPUS is one or more files or folders, or - for standard input. No window crosses the end
    of a line.
    """
    is_named = model is not None
    effort = effort or ("good" if documents else None)
    model = model or (
        "skipgram" if effort or (scheduler and not options["label"]) else usual_model(options)
    )
    (source,) = corpus_of([corpus], options)
    how = {
        name: options.pop(name) for name in signature(wv.Trainer.fit).parameters & options.keys()
    }
    has_settings = any(options[own.name] is not None for own in SETTINGS if own.name)
    if effort is not None and (is_named or has_settings):
        option = "--documents" if documents else "--effort"
        raise click.UsageError(f"{option} chooses the model and its settings: leave them out")
    trainer = MODELS[model](**given_settings(model, options))
    is_classifier = model == "supervised"
    if is_classifier and file_format not in (None, "native", "fasttext"):
        raise click.UsageError("a classifier's --format is native or fasttext")
    is_for_fasttext = file_format == "fasttext" or output.suffix.lower() == ".ftz"
    if is_classifier and is_for_fasttext and options["weighting"] != "mean" and init is None:
        raise click.UsageError("fastText's format holds only a classifier of --weighting mean")
    if most_bytes and not is_classifier:
        raise click.UsageError("--size is for --model supervised")
    check_output(output, file_format)
    check_name(output, file_format, *(CLASSIFIER_ENDINGS if is_classifier else VECTOR_ENDINGS))
    start = time.perf_counter()
    with connect(scheduler) if scheduler else nullcontext() as client:
        how |= {"init": None if init is None else wv.load(init), "client": client}
        plain = wv.train_documents if documents else wv.train
        fitted: Any = plain(source, effort, **how) if effort else trainer.fit(source, **how)
    seconds = time.perf_counter() - start
    if most_bytes:
        fitted = fitted.quantize(most_bytes)
    fitted.save(output, format=file_format)
    if as_json:
        show_json({"output": str(output), "seconds": seconds, **summarize(fitted)})
    else:
        show(f"{output}: {size_of(fitted)}, trained in {seconds:.1f} s")


SETTINGS = setting_options()
train.params.extend(SETTINGS)
