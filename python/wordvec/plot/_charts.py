"""Plots whose axes have units."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np

from wordvec._analysis.compare import Comparison
from wordvec._base.errors import DataError, InputTypeError, UnknownWordError, require, show
from wordvec._base.types import Key
from wordvec._model.classifier import ClassifierReport
from wordvec._model.vectors import Vectors, core
from wordvec.bias._measures import rank
from wordvec.bias._results import Along

from ._labels import (
    COLOURS,
    MARKERS,
    PLAIN,
    axes_or_new,
    label,
    legend,
    listed,
    require_readable,
    text,
)


def _row_for_each(ax: Any, words: Sequence[Key]) -> Any:
    require_readable(len(words))
    ax = axes_or_new(ax, 1.4 + 0.22 * len(words))
    ax.set_yticks(range(len(words)), list(map(text, words)), **PLAIN)
    ax.set_ylim(len(words) - 0.4, -0.6)
    return ax


def _axis_name(sides: Sequence[str] | None) -> str:
    return (
        f"{text(sides[1])}  ←  cosine  →  {text(sides[0])}"
        if sides
        else "cosine with the direction"
    )


def along(
    vectors: Vectors,
    words: Iterable[Key],
    x: Along,
    y: Along | None = None,
    *,
    labels: Sequence[Any] = (),
    ax: Any = None,
) -> Any:
    """Words by their cosine with one direction, or with two.

    `labels` names the two ends of each, with the one that it points to first: [("she", "he")].

    Args:
        vectors: The model.
        words: The words to show.
        x: The direction across.
        y: The direction up, if any.
        labels: The names of each direction's two ends.
        ax: The matplotlib axes to draw on. By default, those of a new figure.

    Returns:
        The axes.

    Raises:
        UnknownWordError: A word has no vector.
        MissingExtraError: matplotlib is not installed.
    """
    words = listed(words)
    ends: list[Any] = [labels] if any(isinstance(end, str) for end in labels) else list(labels)
    if any(len(listed(pair)) != 2 for pair in ends):
        raise InputTypeError(f"labels must be pairs such as [('she', 'he')], not {show(labels)}")
    ranked, (x_ends, y_ends, *_) = rank(vectors, words, x), [*ends, None, None]
    if ranked.missing:
        raise UnknownWordError(f"{show(ranked.missing)} have no vector: leave them out")
    # Words that tie but for rounding, as after hard debiasing, stay in the given order.
    place = {word: at for at, word in enumerate(words)}
    known = sorted(ranked.words, key=lambda w: (-round(ranked.words[w], 5), place.get(w, 0)))
    values = [ranked.words[word] for word in known]
    if y is None:
        ax, colours = _row_for_each(ax, known), [COLOURS[value < -1e-6] for value in values]
        ax.hlines(range(len(known)), 0, values, colors=colours)
        ax.scatter(values, range(len(known)), s=16, color=colours)
    else:
        require_readable(len(known))
        ax, heights = axes_or_new(ax), rank(vectors, known, y).words
        points = np.column_stack([values, [heights[word] for word in known]])
        ax.scatter(*points.T, s=16, color=COLOURS[0])
        ax.axhline(0, color="#bbbbbb", linewidth=0.8, zorder=0)
        ax.set_ylabel(_axis_name(y_ends), **PLAIN)
    ax.axvline(0, color="#bbbbbb", linewidth=0.8, zorder=0)
    ax.set_xlabel(_axis_name(x_ends), **PLAIN)
    if y is not None:
        label(ax, points, known, [COLOURS[0]] * len(known))
    return ax


def loss(models: Vectors | Mapping[str, Vectors], *, ax: Any = None) -> Any:
    """The loss of each epoch, of one model or of several by name.

    Args:
        models: Vectors, or a dict of several by name.
        ax: The matplotlib axes to draw on. By default, those of a new figure.

    Returns:
        The axes.

    Raises:
        DataError: A model has no history.
        MissingExtraError: matplotlib is not installed.
    """
    ax, lines = axes_or_new(ax), []
    named = models if isinstance(models, Mapping) else {"the model": models}
    for (name, vectors), colour, marker in zip(named.items(), cycle(COLOURS), cycle(MARKERS)):
        core(vectors)
        if not (history := vectors.history):
            raise DataError(f"{name} has no history: only the native format keeps the loss")
        numbers, losses = [epoch.number for epoch in history], [epoch.loss for epoch in history]
        lines += ax.plot(numbers, losses, color=colour, marker=marker, markersize=4)
    ax.set_xlabel("epoch", **PLAIN)
    ax.set_ylabel("mean loss", **PLAIN)
    ax.xaxis.get_major_locator().set_params(integer=True)
    if isinstance(models, Mapping):
        legend(ax, lines, list(named))
    return ax


def changes(comparison: Comparison, k: int = 20, *, ax: Any = None) -> Any:
    """The `k` surest changes that `compare` found, with intervals, baselines and q-values.

    Args:
        comparison: The result of `compare`.
        k: How many.
        ax: The matplotlib axes to draw on. By default, those of a new figure.

    Returns:
        The axes.

    Raises:
        MissingExtraError: matplotlib is not installed.
    """
    require(comparison, Comparison, "the result of wv.compare")
    shown = comparison.changes[:k]
    has_steps = len(comparison.tokens) > 2
    names = [f"{c.word} ({c.periods[1]})" if has_steps else c.word for c in shown]
    ax = _row_for_each(ax, names)
    rows = range(len(shown))
    ax.hlines(
        rows, *np.transpose([change.interval for change in shown]), color=COLOURS[0], alpha=0.5
    )
    seen = ax.scatter([change.change for change in shown], rows, s=20, color=COLOURS[0])
    chance = ax.scatter(
        [change.baseline for change in shown], rows, s=20, color=COLOURS[4], marker="x"
    )
    q_values = [f"q = {change.q_value:.2g}" for change in shown]
    ax.secondary_yaxis("right").set_yticks(rows, q_values)
    ax.set_xlabel("1 - cosine of the aligned vectors", **PLAIN)
    ax.set_xlim(left=0)
    legend(ax, [seen, chance], ["change, with 95% of runs", "shuffled corpora"])
    return ax


def confusion(report: ClassifierReport, *, top: int = 30, ax: Any = None) -> Any:
    """Which labels a classifier takes for which, among the `top` commonest of a test.

    Args:
        report: The result of `Classifier.test`.
        top: How many labels.
        ax: The matplotlib axes to draw on. By default, those of a new figure.

    Returns:
        The axes.

    Raises:
        MissingExtraError: matplotlib is not installed.
    """
    require(report, ClassifierReport, "the result of Classifier.test")
    names = list(report.by_label)
    shown = sorted(range(len(names)), key=lambda at: -report.by_label[names[at]].support)[:top]
    counts = report.confusion[shown]
    shares = counts[:, shown] / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    ax = _row_for_each(ax, [names[at] for at in shown])
    image = ax.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    ax.set_xticks(range(len(shown)), [text(names[at]) for at in shown], rotation=90, **PLAIN)
    ax.set(xlabel="predicted", ylabel="true")
    ax.figure.colorbar(image, ax=ax, label="share of the true label's texts")
    return ax
