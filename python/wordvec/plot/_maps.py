"""Words on the plane of their own first two principal components."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np

from wordvec._base.errors import InputTypeError, show
from wordvec._base.types import Floats, Key
from wordvec._model.vectors import Vectors, core

from ._labels import COLOURS, MARKERS, axes_or_new, label, legend, listed, require_readable


def _units(vectors: Vectors, words: Sequence[Key]) -> Floats:
    core(vectors)
    require_readable(len(words))
    return Vectors(range(len(words)), vectors[words]).normalize().matrix


def _plane(ax: Any, rows: Floats) -> Floats:
    ax.set(xticks=[], yticks=[])
    ax.set_xlabel("first principal component", fontsize=9)
    ax.set_ylabel("second", fontsize=9)
    # The column of zeros gives vectors of one dimension a second.
    return Vectors(range(len(rows)), np.pad(rows, [(0, 0), (0, 1)])).reduce(2).matrix


def words(
    vectors: Vectors, words: Iterable[Key] | Mapping[str, Iterable[Key]], *, ax: Any = None
) -> Any:
    """A map of up to 200 words. Given as a dict of named groups, each has its colour.

    Args:
        vectors: The model.
        words: The words, or a dict of lists of them.
        ax: The matplotlib axes to draw on. By default, those of a new figure.

    Returns:
        The axes.

    Raises:
        UnknownWordError: A word has no vector.
        MissingExtraError: matplotlib is not installed.
    """
    ax, is_grouped = axes_or_new(ax), isinstance(words, Mapping)
    given = words if isinstance(words, Mapping) else {"": words}
    groups = {name: listed(group) for name, group in given.items()}
    everything = [word for group in groups.values() for word in group]
    points, handles = _plane(ax, _units(vectors, everything)), []
    colours: list[str] = []
    for group, colour, marker in zip(groups.values(), cycle(COLOURS), cycle(MARKERS)):
        own = points[len(colours) : len(colours) + len(group)]
        handles.append(ax.scatter(*own.T, s=16, color=colour, marker=marker))
        colours += [colour] * len(group)
    if is_grouped:
        legend(ax, handles, list(groups))
    label(ax, points, everything, colours)
    return ax


def neighbors(vectors: Vectors, word: Key, k: int = 20, *, ax: Any = None) -> Any:
    """A map of a word and its `k` nearest.

    Args:
        vectors: The model.
        word: The word at the centre.
        k: How many.
        ax: The matplotlib axes to draw on. By default, those of a new figure.

    Returns:
        The axes.

    Raises:
        UnknownWordError: A word has no vector.
        MissingExtraError: matplotlib is not installed.
    """
    core(vectors)
    near = [neighbor.word for neighbor in vectors.similar(word, k)]
    return words(vectors, {"neighbours": near, "query": [word]}, ax=ax)


def analogies(vectors: Vectors, pairs: Iterable[tuple[Key, Key]], *, ax: Any = None) -> Any:
    """An arrow from the first word of each pair to the second. Their mean runs to the right.

    Args:
        vectors: The model.
        pairs: Pairs such as ("man", "king").
        ax: The matplotlib axes to draw on. By default, those of a new figure.

    Returns:
        The axes.

    Raises:
        UnknownWordError: A word has no vector.
        MissingExtraError: matplotlib is not installed.
    """
    ax, ends = axes_or_new(ax), [listed(pair) for pair in pairs]
    if odd := [pair for pair in ends if len(pair) != 2]:
        raise InputTypeError(f"expected pairs such as ('man', 'king'), not {show(odd[0])}")
    distinct = list(dict.fromkeys(word for pair in ends for word in pair))
    units, starts = _units(vectors, distinct), {start for start, _ in ends}
    way = np.diff([units[list(map(distinct.index, pair))] for pair in ends], axis=1).sum(
        axis=(0, 1)
    )
    way /= np.linalg.norm(way) or 1
    points = np.column_stack([units @ way, _plane(ax, units - np.outer(units @ way, way))[:, 0]])
    ax.set(xlabel="mean direction of the arrows", ylabel="first principal component of the rest")
    colours = [COLOURS[word in starts] for word in distinct]
    ax.scatter(*points.T, s=16, color=colours)
    arrows = [points[list(map(distinct.index, pair))] for pair in ends]
    for start, end in arrows:
        ax.annotate("", end, start, arrowprops={"arrowstyle": "->", "color": "#999999"})
    label(ax, points, distinct, colours, [np.linspace(start, end, 20) for start, end in arrows])
    return ax
