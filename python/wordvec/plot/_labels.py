"""Axes, and labels that stay text and keep out of each other's way."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordvec._base.errors import DataError, InputTypeError, import_extra, show
from wordvec._base.types import Key

# Safe for colour-blind readers, and dark enough for text (after Okabe and Ito).
COLOURS = ["#0072b2", "#c44f00", "#007a5a", "#a0508a", "#555555"]
MARKERS = "os^Dv"
# Without these, matplotlib would typeset a word such as $x^2$.
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False, "fontsize": 9}
MOST_LABELS = 200
_LONGEST = 30
_RINGS = np.arange(4, 130, 7)
_ANGLES = np.linspace(0, 2 * np.pi, 16, endpoint=False)


def axes_or_new(ax: Any, height: float = 4.8) -> Any:
    """`ax`, or those of a new figure, without the top and right of their frame."""
    if ax is None:
        pyplot = import_extra("matplotlib.pyplot", "plot")
        ax = pyplot.subplots(figsize=(6.4, height), layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    ax.tick_params(labelsize=9)
    return ax


def text(word: object) -> str:
    """A word as a label: short, with escapes for what cannot be printed."""
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(word)[: _LONGEST + 1])
    return shown if len(shown) <= _LONGEST else shown[: _LONGEST - 1] + "…"


def listed(words: Iterable[Key]) -> list[Key]:
    """Any iterable of words but a bare string."""
    if isinstance(words, str | bytes) or not isinstance(words, Iterable):
        raise InputTypeError(f"expected a list of words, such as ['red', 'fox'], not {show(words)}")
    return list(words)


def require_readable(count: int) -> None:
    """Refuse a plot without words, or with more than can be read."""
    if not 0 < count <= MOST_LABELS:
        raise DataError(f"a plot takes from 1 to {MOST_LABELS} words, not {count}")


def label(
    ax: Any,
    points: NDArray[Any],
    words: Sequence[object],
    colours: Sequence[str],
    avoid: Sequence[Any] = (),
) -> None:
    """Put each word at the nearest place that covers no point, `avoid` too, and no other word."""
    ax.margins(0.14)
    ax.figure.draw_without_rendering()
    per_point = ax.figure.dpi / 72
    centres = ax.transData.transform(points) / per_point
    low, high = ax.get_window_extent().get_points() / per_point
    # Boxes are rows of (left, bottom, right, top), in points.
    marks = ax.transData.transform(np.vstack([points, *avoid])) / per_point
    taken = np.hstack([marks - 3, marks + 3])
    ways = np.tile(np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]), (len(_RINGS), 1))
    distances = np.repeat(_RINGS, len(_ANGLES))[:, None]
    for point, centre, word, colour in zip(points, centres, words, colours, strict=True):
        style = {"textcoords": "offset points", "ha": "center", "va": "center", "color": colour}
        note = ax.annotate(text(word), point, (0, 0), **style, **PLAIN)
        note.set_in_layout(False)
        half = note.get_window_extent().size / per_point / 2 + [2, 0.5]
        offsets = ways * distances + np.clip(2 * ways, -1, 1) * half
        boxes = np.hstack([centre + offsets - half, centre + offsets + half])
        shared = np.minimum(boxes[:, None, 2:], taken[:, 2:]) - np.maximum(
            boxes[:, None, :2], taken[:, :2]
        )
        outside = np.maximum(low - boxes[:, :2], 0) + np.maximum(boxes[:, 2:] - high, 0)
        best = np.argmin(np.maximum(shared, 0).prod(axis=2).sum(axis=1) + 20 * outside.sum(axis=1))
        note.set_position(offsets[best])
        taken = np.vstack([taken, boxes[best]])
        if distances[best, 0] > _RINGS[0]:
            line = {"arrowstyle": "-", "color": colour, "alpha": 0.4, "linewidth": 0.6}
            end = ways[best] * (distances[best] + 3)
            ax.annotate(
                "", point, end, textcoords="offset points", arrowprops=line | {"shrinkA": 0}
            )


def legend(ax: Any, handles: Sequence[Any], names: Sequence[object]) -> None:
    """Name the series below the axes, where the names cover nothing."""
    place = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "borderaxespad": 3.0}
    key = ax.legend(handles, [""] * len(names), ncols=3, frameon=False, **place)
    for entry, name in zip(key.get_texts(), names, strict=True):
        entry.set(text=text(name), **PLAIN)
